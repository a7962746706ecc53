#pragma once

// Which entities a round had, for how long, and what each costs to send.

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/analysis/scene.hpp>

#include <map>
#include <unordered_map>

namespace syncscope::recorder {

/// From the first batch that has an entity to the last. An id that is used again has several.
struct EntityLife {
    EntityId id;
    std::uint16_t kind = 0;
    Value label = Value::absent(); ///< The latest value of the field with that role.
    TimeRange time;
    TickRange ticks;
    bool ended = false; ///< Otherwise it is still there where the records end.
};

inline constexpr std::size_t kMostEntityLives = 500'000;

/// The lives in one layer of a round: the server's, or else the fullest that a client recorded.
class EntityLives {
public:
    EntityLives(const Match& round, ClientId client);

    /// Reads what it has not read yet of the same round, which may have grown. Throws Cancelled.
    void update(const Match& round, const Progress& progress = {});

    /// Nothing if no state was recorded.
    [[nodiscard]] std::optional<Layer> layer() const { return layer_; }
    /// By their start; the first kMostEntityLives.
    [[nodiscard]] const std::vector<EntityLife>& all() const { return lives_; }
    /// The index of an id's latest life that began by a moment, or else of its first.
    [[nodiscard]] std::optional<std::size_t> find(EntityId id, MatchTime time) const;

private:
    template <class Batch>
    void read(const Match& round, const Progress& progress);
    void note(const Match& round, EntityView entity, MatchTime time, Tick tick);

    ClientId client_;
    std::optional<Layer> layer_;
    std::map<std::uint64_t, std::size_t> slicesRead_; ///< By the side's uid.
    std::vector<EntityLife> lives_;
    std::unordered_map<EntityId, std::vector<std::uint32_t>> livesOfId_;
    std::vector<std::uint32_t> inLastBatch_; ///< Indices of lives, as is the next.
    std::vector<std::uint32_t> inThisBatch_;
};

/// The bytes of state that the server sent a client for each entity in a range. Packets state their
/// costs by kind and field, so this is an estimate whose sum for a kind is exact: a field's bytes
/// are shared among the entities by how often that field changed or was sent in full, in the
/// client's snapshots or else in the server's state. Nothing if no packet there states the cost of
/// any state.
std::optional<std::unordered_map<EntityId, double>> entityBytes(const Match& match, ClientId client,
                                                                TimeRange range);

} // namespace syncscope::recorder

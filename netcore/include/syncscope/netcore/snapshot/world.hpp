#pragma once

#include <syncscope/netcore/snapshot/format.hpp>
#include <syncscope/netcore/snapshot/quantiser.hpp>
#include <syncscope/schema/records/state.hpp>

#include <optional>
#include <span>
#include <vector>

namespace syncscope::netcore {

struct WorldEntity {
    EntityId id;
    Tick born;                    ///< When this life of the id was first published.
    Tick jumped;                  ///< Its latest teleport, or else `born`.
    std::uint32_t row = 0;        ///< Its place among the rows that were published.
    std::uint32_t firstValue = 0; ///< Where its values start among those that were published.
    std::uint32_t firstCode = 0;
    std::uint16_t kind = 0;
    /// How many of its codes, from the first, show no movement in a field with a threshold.
    std::uint16_t restingCodes = 0;
};

/// The server's entities at one tick, quantised once for all clients.
class SnapshotWorld {
public:
    explicit SnapshotWorld(SnapshotFormat format);

    /// Replaces the world with a batch, as in a ServerState record; rows in order of id are
    /// quickest. Publish every tick, also those without a snapshot, so that no flag is missed.
    ///
    /// An entity that is missing, or flagged kRemoved, is removed. A life starts with an id that
    /// was not there before, a change of kind, or kSpawned. kTeleported marks a jump.
    ///
    /// Throws an Error, and stays as it was, if the tick does not advance, an id is kNoEntity or
    /// occurs twice, the values do not fit the rows, or there are more than kMaxEntities.
    void publish(Tick tick, std::span<const EntityRow> rows, std::span<const Value> values);

    [[nodiscard]] Tick tick() const { return tick_.value_or(Tick{}); }

    /// In order of id.
    [[nodiscard]] std::span<const WorldEntity> entities() const { return entities_; }

    /// An entity's index in entities().
    [[nodiscard]] std::optional<std::uint32_t> find(EntityId id) const;

    /// For the codec's own use: the fields that may leave the server, in the order of the wire.
    [[nodiscard]] const Code* codes(const WorldEntity& entity) const {
        return codes_.data() + entity.firstCode;
    }

private:
    void list(Tick tick, std::span<const EntityRow> rows, std::size_t valueCount);

    SnapshotFormat format_;
    std::optional<Tick> tick_;
    std::vector<WorldEntity> entities_;
    std::vector<Code> codes_;
    std::vector<WorldEntity> nextEntities_;
    std::vector<Code> nextCodes_;
};

} // namespace syncscope::netcore

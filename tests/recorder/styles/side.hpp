#pragma once

// One side's clock and tap, and the game's state in the recorder's terms.

#include "recorder/styles/world.hpp"

#include <syncscope/netcore/sim/clock.hpp>
#include <syncscope/schema/tap.hpp>

#include <vector>

namespace syncscope::styles {

/// The fields of a skiff's row, in order. Those before Hull are predicted.
enum SkiffField : std::uint16_t { East, North, SpeedEast, SpeedNorth, Heading, BoostWaitMs, Hull };

inline constexpr EntityId kBargeId{40};

inline EntityId skiffId(std::size_t player) {
    return {701 + player};
}

std::vector<Value> rowOf(const Skiff& skiff);

struct Batch {
    std::vector<EntityRow> rows;
    std::vector<Value> values;

    void addSkiff(std::size_t player, const Skiff& skiff, std::uint8_t flags = 0);
    [[nodiscard]] std::uint32_t hash() const;
};

/// The whole world, with the skiffs first. Spawns and teleports are flagged against `before`.
Batch batchOf(const World& world, const std::optional<World>& before);

/// Of the server, or of a player's client.
SideInfo sideInfoOf(const Setup& setup, std::optional<std::size_t> player);

class Side {
public:
    /// With no tap it records nothing.
    Side(const Setup& setup, SideInfo info, Tap* tap)
        : setup_(setup), info_(std::move(info)), tap_(tap) {}

    void setClock(netcore::SimClock clock) { clock_ = clock; }

    /// True times count from the start of the map.
    void startMapAt(Micros trueTime) { mapStart_ = trueTime; }
    [[nodiscard]] Time timeOf(Micros trueTime) const { return clock_.read(mapStart_ + trueTime); }
    [[nodiscard]] bool isOnFirstMap() const { return mapStart_ == Micros(); }

    void advanceTo(Micros trueTime) { now_ = std::max(now_, timeOf(trueTime)); }
    /// Lets the clock pass within a frame.
    void spend(Micros work) { now_ += work; }
    [[nodiscard]] Time now() const { return now_; }
    [[nodiscard]] const netcore::SimClock& clock() const { return clock_; }
    [[nodiscard]] const Description& description() const { return info_.description; }

    [[nodiscard]] Epoch epochOf(ClientId client) const { return {client == rejoined_ ? 1U : 0U}; }
    /// At most one client rejoins, once.
    void noteRejoin(ClientId client) { rejoined_ = client; }

    /// Stamps the record, and drops it if the depth of recording leaves its kind out.
    template <class R>
    void record(R record) {
        if (tap_ != nullptr && info_.supplies.has(kKindOf<R>)) {
            record.time = now_;
            if constexpr (requires { record.epoch; }) {
                record.epoch = epochOf(record.client);
            }
            tap_->record(record);
        }
    }

    void recordInput(std::size_t player, const Input& input);
    /// Nothing where the depth of recording has no view hashes.
    [[nodiscard]] std::optional<std::uint32_t> hashOf(const World& view) const;

private:
    const Setup& setup_;
    SideInfo info_;
    Tap* tap_;
    netcore::SimClock clock_;
    Micros mapStart_{};
    Time now_;
    std::optional<ClientId> rejoined_;
};

} // namespace syncscope::styles

#pragma once

#include "wire/game_model.hpp"

#include <syncscope/netcore/server.hpp>

namespace syncscope::netcore {

/// The world after one step, in order of id. It also has the entities that this step removed.
struct WorldFrame {
    struct Place {
        std::size_t firstValue = 0;
        std::size_t width = 0;
        Exposure exposure;
    };

    std::vector<EntityRow> rows;
    std::vector<Place> places; ///< One for each row.
    std::vector<Value> values;

    void clear();
    Row add(const EntityRow& row, std::size_t width, const Exposure& exposure);

    [[nodiscard]] std::optional<std::size_t> find(EntityId id) const;
    [[nodiscard]] std::optional<std::size_t> findAlive(EntityId id) const;
    [[nodiscard]] bool isAlive(std::size_t index) const {
        return (rows[index].flags & EntityRow::kRemoved) == 0;
    }
    [[nodiscard]] ConstRow valuesOf(std::size_t index) const {
        return ConstRow(values).subspan(places[index].firstValue, places[index].width);
    }
};

/// The world states that the game published in the last second or so, for lag compensation.
class WorldHistory {
public:
    WorldHistory(const GameModel& model, Micros length);

    /// The row to fill in for the tick under way.
    Row stage(std::uint16_t kind, EntityId id, const Exposure& exposure);
    void markTeleported(EntityId id) { teleported_.push_back(id); }

    /// Makes what was staged the next tick. Throws an Error, and drops it, if an id is wrong.
    const WorldFrame& commit();

    [[nodiscard]] Tick newest() const { return newest_; }
    [[nodiscard]] Tick oldest() const;

    /// An entity between two ticks, as a client interpolates it. Valid until the next call.
    std::optional<ConstRow> rowAt(double tick, EntityId id, std::uint16_t kind);
    [[nodiscard]] std::optional<std::uint16_t> kindAt(double tick, EntityId id) const;

private:
    [[nodiscard]] const WorldFrame* frameAt(double tick) const;
    void sortStaged();

    const GameModel& model_;
    std::vector<WorldFrame> frames_; ///< A ring, by tick.
    Tick newest_;
    WorldFrame staged_;
    std::vector<std::size_t> order_;
    std::vector<EntityId> teleported_;
    std::vector<Value> blended_;
};

} // namespace syncscope::netcore

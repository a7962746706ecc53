#pragma once

#include <syncscope/netcore/members.hpp>
#include <syncscope/schema/records.hpp>

namespace syncscope::netcore {

struct ShownEntity {
    EntityId id;
    std::uint16_t kind = 0;
    DisplayMode mode = DisplayMode::None;
    std::span<const Value> values;
};

struct ShownEvent {
    EventId id;
    std::uint16_t type = 0;
    Tick tick;
    std::span<const Value> values;
    std::optional<ActionId> action; ///< If this client's own action caused it.
    bool late = false;              ///< The render time had passed its tick when it came.
};

/// An action of this client's whose animation should be playing.
struct PlayingAction {
    ActionId id;
    Time started;
    bool confirmed = false;
    std::vector<Value> intent;
};

/// What the server said of an action.
struct ActionUpdate {
    ActionId id;
    ActionPhase phase = ActionPhase::Confirmed;
    std::string reason;
};

/// What to draw in one frame. It is borrowed from the client until the next call that changes it.
struct Scene {
    double renderTick = 0;    ///< The server time of other entities and of events.
    double predictedTick = 0; ///< The server time of the client's own entity.
    EntityId own = kNoEntity;
    std::span<const ShownEntity> entities; ///< In order of id.
    std::span<const ShownEvent> events;    ///< Those due in this frame; each is in just one.
    std::span<const PlayingAction> actions;
    std::span<const ActionUpdate> actionUpdates; ///< Since the frame before.

    [[nodiscard]] const ShownEntity* find(EntityId id) const;

    template <class State>
    [[nodiscard]] std::optional<State> find(const Kind<State>& kind, EntityId id) const {
        const ShownEntity* entity = find(id);
        if (entity == nullptr || entity->kind != kind.index) {
            return std::nullopt;
        }
        return kind.read(entity->values);
    }

    /// Calls `visit(EntityId, const State&)` for each entity of a kind.
    template <class State, class Visit>
    void forEach(const Kind<State>& kind, Visit visit) const {
        for (const ShownEntity& entity : entities) {
            if (entity.kind == kind.index) {
                visit(entity.id, kind.read(entity.values));
            }
        }
    }

    /// Calls `visit(const T&)` for each event of a type.
    template <class T, class Visit>
    void forEach(const EventType<T>& type, Visit visit) const {
        for (const ShownEvent& event : events) {
            if (event.type == type.index) {
                visit(type.read(event.values));
            }
        }
    }
};

} // namespace syncscope::netcore

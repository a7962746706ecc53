#pragma once

#include "wire/game_model.hpp"

namespace syncscope::netcore {

/// Steps the entity that a client controls, and notices what else changed it.
class ControlledEntity {
public:
    explicit ControlledEntity(const GameModel& model);

    [[nodiscard]] EntityId id() const { return id_; }
    void assign(EntityId id);

    /// Steps the game's struct with `intent`. `sent` is what the client predicted with, which the
    /// game may have changed. Returns whether the entity teleported.
    bool step(Tick tick, std::uint16_t kind, std::span<const Binding> bindings, void* object,
              ConstRow intent, ConstRow sent);

    /// The changed intent of this tick is explained by a refusal, and so is no influence.
    void noteRefusal() { refused_ = true; }
    void explain(std::string_view reason, EntityId source);

    /// Takes the entity as it was published, reports any influence, and returns it snapped.
    ConstRow settle(Time now, Tick tick, const EntityRow& published, ConstRow values,
                    const Reporter& report);
    /// For a tick in which nobody predicts it.
    void forget();

private:
    void reportInfluence(Time now, Tick tick, const RowType& type, const Reporter& report);
    void startTick();

    const GameModel& model_;
    EntityId id_ = kNoEntity;
    std::optional<std::uint16_t> lastKind_;
    std::vector<Value> last_;     ///< As published in the tick before.
    std::vector<Value> before_;   ///< As the step found it,
    std::vector<Value> after_;    ///< left it,
    std::vector<Value> expected_; ///< and would have left it with the intent that was sent.
    std::vector<Value> current_;
    std::optional<std::uint16_t> steppedKind_;
    bool refused_ = false;
    std::string reason_;
    EntityId source_ = kNoEntity;
    std::vector<std::uint16_t> changed_;
};

} // namespace syncscope::netcore

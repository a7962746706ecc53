// Lag compensation: how far the server rewinds for an action, and the record of the hit test.

#include "server/core.hpp"

namespace syncscope::netcore {

Rewound Server::rewind(const ActionRef& action) const {
    Core& core = *core_;
    const GameModel& model = core.context.model;
    const auto present = static_cast<double>(core.tick.value);
    const double claimed = action.viewTick + static_cast<double>(core.tick - action.tick);
    Rewound moment{.action = action, .claimedTick = claimed, .usedTick = claimed};
    const auto limit = [&moment](double earliest, Clamp clamp) {
        if (moment.usedTick < earliest) {
            moment.usedTick = earliest;
            moment.clamp = clamp;
        }
    };
    limit(present - model.ticksIn(core.context.settings().maxRewind), Clamp::Cap);
    if (const ClientSlot* slot = core.connected(action.client)) {
        limit(present - model.ticksIn(slot->plausibleViewAge()), Clamp::RoundTrip);
    }
    limit(static_cast<double>(core.history.oldest().value), Clamp::History);
    if (const auto newest = static_cast<double>(core.history.newest().value);
        moment.usedTick > newest) {
        moment.usedTick = newest;
        moment.clamp = moment.clamp == Clamp::None ? Clamp::History : moment.clamp;
    }
    return moment;
}

std::optional<std::span<const Value>> Server::rowAt(double tick, EntityId id, std::uint16_t kind) {
    return core_->history.rowAt(tick, id, kind);
}

void Server::judge(const Rewound& moment, EntityId target, bool hit, std::optional<double> margin) {
    Core& core = *core_;
    const ActionRef& action = moment.action;
    const auto kind = core.history.kindAt(moment.usedTick, target);
    Reporter{core.context.tap, action.client, action.epoch}(
        Rewind{.time = core.now,
               .action = action.id,
               .intent = action.intent,
               .tick = core.tick,
               .claimedTick = moment.claimedTick,
               .usedTick = moment.usedTick,
               .clamp = moment.clamp,
               .target = target,
               .targetKind = kind.value_or(0),
               .targetValues = kind ? *rowAt(moment.usedTick, target, *kind) : ConstRow(),
               .hit = hit,
               .margin = margin});
}

} // namespace syncscope::netcore

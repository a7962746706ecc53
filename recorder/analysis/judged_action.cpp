#include <syncscope/recorder/analysis/judged_action.hpp>

#include "analysis/causes/casting.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <cmath>

namespace syncscope::recorder {
namespace {

using namespace causes;

std::optional<Sighting> sightingIn(const Match& match, SideId side, const Frame& frame,
                                   EntityId target, bool ownEntity) {
    const auto shown = match.rows().find(frame, target);
    const auto position = shown ? match.rows().position(*shown) : std::nullopt;
    if (!position) {
        return std::nullopt;
    }
    return Sighting{.time = match.side(side).clock.toMatch(frame.time),
                    .tick = ownEntity ? frame.predictedTick : frame.renderTick,
                    .position = *position,
                    .mode = shown->row->mode};
}

/// An action that is judged in a later step is held against the caster's screen of that much later.
std::optional<Sighting> casterSighting(const Inquiry& inquiry, const Rewind& rewind) {
    const auto casting = castingOf(inquiry, rewind);
    if (!casting) {
        return std::nullopt;
    }
    Held<Frame> frame = casting->seen;
    const Micros later =
        inquiry.spanOf(rewind.claimedTick - casting->intent->viewTick.value_or(rewind.claimedTick));
    if (later > 1ms) {
        const MatchTime time = inquiry.onClient(frame->time) + later;
        frame = inquiry.match.last<Frame>(
            *inquiry.own, TimeRange{time - 500ms, time + 500ms}, [&](const Frame& each) {
                return each.renderTick ? *each.renderTick <= rewind.claimedTick + 1e-3
                                       : inquiry.onClient(each.time) <= time;
            });
    }
    return frame ? sightingIn(inquiry.match, *inquiry.own, *frame, rewind.target, false)
                 : std::nullopt;
}

ClientId controllerOf(const Match& match, EntityId entity, MatchTime time) {
    for (const ClientInfo& client : match.clients()) {
        if (std::ranges::count(controlledBy(match, client.id, time), entity) > 0) {
            return client.id;
        }
    }
    return kNoClient;
}

std::string whyJudged(const Inquiry& inquiry, const JudgedAction& action, double slack) {
    const Micros back = inquiry.spanOf(static_cast<double>(action.tick.value) - action.usedTick);
    std::string why = fmt::format("The server rewound {} and found a {}{}.", spanText(back),
                                  action.hit ? "hit" : "miss",
                                  action.margin ? " by " + inquiry.length(*action.margin) : "");
    if (action.clamp != Clamp::None) {
        const char* limit = action.clamp == Clamp::Cap         ? "its rewind cap"
                            : action.clamp == Clamp::RoundTrip ? "the measured round trip"
                                                               : "its history";
        why += fmt::format(
            " It was kept {} from the caster's view time by {}.",
            spanText(std::chrono::abs(inquiry.spanOf(action.usedTick - action.claimedTick))),
            limit);
    }
    if (!action.rewound) {
        return why;
    }
    const auto weight = [&](double gap) {
        return !action.margin         ? ""
               : gap > *action.margin ? ", more than the margin, which may have changed the verdict"
                                      : ", too little to change the verdict";
    };
    if (!action.casterView) {
        why += " The caster's screen is not recorded, or did not show the target.";
    } else if (action.casterView->distance <= slack) {
        why += " That is where the caster saw the target.";
    } else {
        const DisplayMode mode = action.casterView->mode;
        why += fmt::format(" The caster saw the target {} from there{}{}.",
                           inquiry.length(action.casterView->distance),
                           mode == DisplayMode::Extrapolated || mode == DisplayMode::Held
                               ? " for want of a newer snapshot"
                               : "",
                           weight(action.casterView->distance));
    }
    const std::optional<Sighting>& now = action.targetView ? action.targetView : action.present;
    if (now && now->distance > slack) {
        why += fmt::format(" {} had by then moved on {}{}{}.",
                           action.targetView ? "On its own screen the target" : "The target",
                           inquiry.length(now->distance), weight(now->distance),
                           action.hit && now->distance > action.margin.value_or(HUGE_VAL)
                               ? ": a dodge after the rewound moment does not count"
                               : "");
    }
    return why;
}

JudgedAction judgedActionOf(const Match& match, Worlds& worlds, const Rewind& rewind,
                            MatchTime time, ClientId targetClient) {
    const Inquiry inquiry{
        match,       worlds, rewind.client, match.server(), match.sideOf(rewind.client, time),
        {time, time}};
    JudgedAction action{.caster = rewind.client,
                        .action = rewind.action,
                        .intent = rewind.intent ? std::optional(IntentRef{
                                                      rewind.client, rewind.epoch, *rewind.intent})
                                                : std::nullopt,
                        .tick = rewind.tick,
                        .time = time,
                        .target = rewind.target,
                        .targetClient = targetClient,
                        .hit = rewind.hit,
                        .clamp = rewind.clamp,
                        .claimedTick = rewind.claimedTick,
                        .usedTick = rewind.usedTick,
                        .margin = rewind.margin,
                        .casterView = casterSighting(inquiry, rewind)};
    for (const Action& each :
         inquiry.read<Action>(inquiry.server, TimeRange{time - 5s, time + 1s})) {
        if (each.id == rewind.action && each.epoch == rewind.epoch && !each.name.empty()) {
            action.name = each.name;
        }
    }
    if (const auto side = match.sideOf(targetClient, time)) {
        const auto frame = match.last<Frame>(*side, TimeRange{time - 500ms, time});
        action.targetView =
            frame ? sightingIn(match, *side, *frame, rewind.target, true) : std::nullopt;
    }
    if (const auto position = worlds.position(rewind.target, rewind.tick)) {
        action.present = Sighting{
            .time = time, .tick = static_cast<double>(rewind.tick.value), .position = *position};
    }
    if (const auto position = rewoundPosition(match, rewind)) {
        action.rewound = Sighting{.time = match.timeOfTick(rewind.usedTick),
                                  .tick = rewind.usedTick,
                                  .position = *position};
        for (std::optional<Sighting>* each :
             {&action.casterView, &action.targetView, &action.present, &action.rewound}) {
            if (*each) {
                Sighting& sighting = **each;
                sighting.distance = distance(sighting.position, *position);
                sighting.ahead =
                    sighting.tick ? std::optional(inquiry.spanOf(*sighting.tick - rewind.usedTick))
                                  : std::nullopt;
            }
        }
    }
    action.why = whyJudged(inquiry, action, inquiry.positionSlack(rewind.targetKind));
    return action;
}

} // namespace

std::vector<JudgedAction> judgedActions(const Match& match, TickRange ticks, ClientId client) {
    std::vector<JudgedAction> actions;
    Worlds worlds(match);
    for (const SideId server : serverSides(match)) {
        match.forEach<Rewind>(server, ticks, [&](const Rewind& rewind) {
            const MatchTime time = match.side(server).clock.toMatch(rewind.time);
            const ClientId targetClient = controllerOf(match, rewind.target, time);
            if (client == kNoClient || client == rewind.client || client == targetClient) {
                worlds.trim(rewind.tick);
                actions.push_back(judgedActionOf(match, worlds, rewind, time, targetClient));
            }
        });
    }
    return actions;
}

} // namespace syncscope::recorder

#include <syncscope/recorder/analysis/judged_action.hpp>

#include "analysis/ownership.hpp"
#include "diagnosis/facts/shooter_view.hpp"
#include "diagnosis/findings/wording.hpp"
#include "diagnosis/model/wire_precision.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder {
namespace {

using namespace diagnosis;

std::optional<Sighting> sightingIn(const Match& match, SideId side, const Frame& frame,
                                   EntityId target, bool ownEntity) {
    const auto shown = match.rows().find(frame, target);
    const auto position = shown ? worldPosition(match, frame, *shown) : std::nullopt;
    if (!position) {
        return std::nullopt;
    }
    return Sighting{.time = match.side(side).clock.toMatch(frame.time),
                    .tick = ownEntity ? frame.predictedTick : frame.renderTick,
                    .position = *position,
                    .mode = shown->row->mode};
}

/// An action that is judged in a later step is held against the shooter's screen of that much
/// later.
std::optional<Sighting> casterSighting(const AnalysisWindow& window, const Rewind& rewind) {
    const auto shooter = shooterViewOf(window, rewind);
    if (!shooter) {
        return std::nullopt;
    }
    Held<Frame> frame = screenOf(window, *shooter);
    const Micros later =
        window.spanOf(rewind.claimedTick - shooter->intent->viewTick.value_or(rewind.claimedTick));
    if (later > 1ms) {
        const MatchTime time = window.onClient(shooter->seen->time) + later;
        frame = window.match.last<Frame>(
            *window.own, TimeRange{time - 500ms, time + 500ms}, [&](const Frame& each) {
                return each.renderTick ? *each.renderTick <= rewind.claimedTick + 1e-3
                                       : window.onClient(each.time) <= time;
            });
    }
    return frame ? sightingIn(window.match, *window.own, *frame, rewind.target, false)
                 : std::nullopt;
}

ClientId controllerOf(const Match& match, EntityId entity, MatchTime time) {
    for (const ClientInfo& client : match.clients()) {
        const std::vector<EntityId> owned = ownedBy(match, client.id, time);
        if (std::ranges::count(owned.empty() ? controlledBy(match, client.id, time) : owned,
                               entity) > 0) {
            return client.id;
        }
    }
    return kNoClient;
}

std::string whyJudged(const AnalysisWindow& window, const JudgedAction& action, double slack) {
    const Micros back = window.spanOf(static_cast<double>(action.tick.value) - action.usedTick);
    std::string why = fmt::format(
        "The server rewound {} and found a {}{}.", spanText(back), action.hit ? "hit" : "miss",
        action.margin ? " by " + lengthText(window.match.description(), *action.margin) : "");
    if (action.clamp != Clamp::None) {
        const char* limit = action.clamp == Clamp::Cap         ? "its rewind cap"
                            : action.clamp == Clamp::RoundTrip ? "the measured round trip"
                                                               : "its history";
        why += fmt::format(
            " It was kept {} from the shooter's view time by {}.",
            spanText(std::chrono::abs(window.spanOf(action.usedTick - action.claimedTick))), limit);
    }
    if (!action.rewound) {
        return why;
    }
    const auto weight = [&](double gap) {
        return !action.margin         ? ""
               : gap > *action.margin ? ", more than the margin, which may have changed the result"
                                      : ", too little to change the result";
    };
    if (!action.casterView) {
        why += " The shooter's screen is not recorded, or did not show the target.";
    } else if (action.casterView->distance <= slack) {
        why += " That is where the shooter saw the target.";
    } else {
        const DisplayMode mode = action.casterView->mode;
        why += fmt::format(" The shooter saw the target {} from there{}{}.",
                           lengthText(window.match.description(), action.casterView->distance),
                           mode == DisplayMode::Extrapolated || mode == DisplayMode::Held
                               ? " as no newer snapshot had come"
                               : "",
                           weight(action.casterView->distance));
    }
    const std::optional<Sighting>& now = action.targetView ? action.targetView : action.present;
    if (now && now->distance > slack) {
        why += fmt::format(" {} had by then moved on {}{}.",
                           action.targetView ? "On its own screen the target" : "The target",
                           lengthText(window.match.description(), now->distance),
                           action.hit && now->distance > action.margin.value_or(HUGE_VAL)
                               ? ", but a dodge after the rewound moment does not count"
                               : "");
    }
    return why;
}

JudgedAction judgedActionOf(const Match& match, RecordIndex& index, const Rewind& rewind,
                            MatchTime time, ClientId targetClient) {
    const AnalysisWindow window(index, rewind.client, match.sideOf(rewind.client, time),
                                {time, time});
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
                        .casterView = casterSighting(window, rewind)};
    for (const Action& each : window.read<Action>(window.server, TimeRange{time - 5s, time + 1s})) {
        if (each.id == rewind.action && each.epoch == rewind.epoch && !each.name.empty()) {
            action.name = each.name;
        }
    }
    if (const auto side = match.sideOf(targetClient, time)) {
        const auto frame = match.last<Frame>(*side, TimeRange{time - 500ms, time});
        action.targetView =
            frame ? sightingIn(match, *side, *frame, rewind.target, true) : std::nullopt;
    }
    if (const auto position = index.states.position(rewind.target, rewind.tick)) {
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
                    sighting.tick ? std::optional(window.spanOf(*sighting.tick - rewind.usedTick))
                                  : std::nullopt;
            }
        }
    }
    action.why = whyJudged(window, action,
                           WirePrecision(match).positionSlack(rewind.targetKind, Viewer::Other));
    return action;
}

} // namespace

std::vector<JudgedAction> judgedActions(const Match& match, TickRange ticks, ClientId client) {
    std::vector<JudgedAction> actions;
    if (match.rounds().size() > 1) {
        for (const Round& round : match.rounds()) {
            std::ranges::move(judgedActions(match.round(round.number), ticks, client),
                              std::back_inserter(actions));
        }
        return actions;
    }
    RecordIndex index(match);
    for (const SideId server : serverSides(match)) {
        match.forEach<Rewind>(server, ticks, [&](const Rewind& rewind) {
            const MatchTime time = match.side(server).clock.toMatch(rewind.time);
            const ClientId targetClient = controllerOf(match, rewind.target, time);
            if (client == kNoClient || client == rewind.client || client == targetClient) {
                index.states.trim(rewind.tick);
                index.records.moveOnTo(time - kHorizon);
                actions.push_back(judgedActionOf(match, index, rewind, time, targetClient));
            }
        });
    }
    return actions;
}

} // namespace syncscope::recorder

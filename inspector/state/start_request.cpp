#include "state/start_request.hpp"
#include "state/navigation.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/text/strings.hpp>

namespace syncscope::inspector {
namespace {

template <class Batch>
bool hasRowOf(const Match& match, recorder::SideId side, TimeRange range, EntityId entity) {
    return match.first<Batch>(side, range, [&](const Batch& batch) {
        return match.rows().find(batch, entity).has_value();
    }) != nullptr;
}

bool mentionsEntity(const Match& match, TimeRange range, EntityId entity) {
    const auto controls = [&](const recorder::ClientInfo& client) {
        return std::ranges::count(recorder::controlledBy(match, client.id, range.last), entity) > 0;
    };
    const auto records = [&](const recorder::Side& side) {
        return hasRowOf<ServerState>(match, side.id, range, entity) ||
               hasRowOf<ReceivedState>(match, side.id, range, entity) ||
               hasRowOf<PredictedState>(match, side.id, range, entity) ||
               hasRowOf<Frame>(match, side.id, range, entity) ||
               match.first<Reconcile>(
                   side.id, range, [&](const Reconcile& each) { return each.entity == entity; }) ||
               match.first<Rewind>(side.id, range,
                                   [&](const Rewind& each) { return each.target == entity; });
    };
    return std::ranges::any_of(match.clients(), controls) ||
           std::ranges::any_of(match.sides(), records);
}

/// The whole match is read only for an entity that is not near the place.
bool hasEntityOf(const Match& match, const StartPosition& place) {
    const MatchTime time = place.tick ? momentOfTick(match, *place.tick) : match.range().first;
    constexpr Micros kNear = std::chrono::seconds(1);
    return mentionsEntity(match, recorder::widened({time, time}, kNear, kNear), *place.entity) ||
           mentionsEntity(match, match.range(), *place.entity);
}

void checkStartTick(const Match& match, const StartPosition& place) {
    const auto ticks = match.ticks();
    // A recording of packets alone has no ticks of its own, and goes by the tick rate.
    const auto has = [&](Tick tick) {
        const auto number = static_cast<double>(tick.value);
        return ticks ? ticks->contains(tick)
                     : number + 1 > match.tickAt(match.range().first) &&
                           number <= match.tickAt(match.range().last);
    };
    if (place.tick && !has(*place.tick)) {
        throw UsageError("there is no tick " + std::to_string(place.tick->value) +
                         (ticks ? "; the match has " + std::to_string(ticks->first.value) + " to " +
                                      std::to_string(ticks->last.value)
                                : " within the recording"));
    }
}

} // namespace

StartPosition startPositionIn(const Match& whole, const StartRequest& request) {
    const auto ticks =
        request.tick ? std::optional(TickRange{*request.tick, *request.tick}) : std::nullopt;
    StartPosition place{.tick = request.tick,
                        .round = recorder::chooseRound(whole, request.round, ticks)};
    const Match match = place.round ? whole.round(*place.round) : whole;
    checkStartTick(match, place);
    if (request.time) {
        const auto seconds = parseClock(QString::fromStdString(*request.time));
        if (!seconds || !whole.range().contains(timeAt(*seconds))) {
            throw UsageError("--time takes a time within the match, from 0:00 to " +
                             clockText(secondsOf(whole.range().last)).toStdString());
        }
        place.time = timeAt(*seconds);
    }
    if (request.mode) {
        if (request.mode != "tick" && request.mode != "moment") {
            throw UsageError("--mode takes tick or moment, not " +
                             recorder::excerpt(*request.mode));
        }
        place.alignment = request.mode == "tick" ? Alignment::SameTick : Alignment::SameMoment;
    }
    if (request.client) {
        place.client = recorder::findClient(match, *request.client);
        if (!place.client) {
            throw UsageError("there is no client " + recorder::excerpt(*request.client) +
                             "; `syncscope info` lists the match's clients");
        }
    }
    if (request.entity) {
        place.entity = recorder::entityMeant(match, *request.entity);
        if (!hasEntityOf(match, place)) {
            throw UsageError("there is no entity " + recorder::excerpt(*request.entity) +
                             " in the recording");
        }
    }
    return place;
}

} // namespace syncscope::inspector

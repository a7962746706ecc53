// event-doubled: the player was shown one event twice.

#include "diagnosis/rules/rule.hpp"

#include <memory_resource>
#include <unordered_map>

namespace syncscope::recorder::diagnosis {
namespace {

bool sameContent(const Event& a, const Event& b) {
    return a.type == b.type && a.tick == b.tick && std::ranges::equal(a.values, b.values);
}

/// A predicted event has an id and a tick of the client's making, but the action is the same.
bool sameAction(const Event& a, const Event& b) {
    return a.type == b.type && a.action && a.action == b.action && a.actionClient == b.actionClient;
}

/// Why two showings are of one happening.
struct Doubling {
    const char* how = "";
    Certainty certainty = Certainty::Firm;
    Sentence doubt;
};

/// Two showings of an event that the client made by itself. Several of one step, such as a
/// shotgun's pellets, are shown together. A step that runs again shows its events later.
std::optional<Doubling> predictedTwice(const Facts& facts, const Event& first, const Event& second,
                                       bool outnumbersServer) {
    if (second.time - first.time < kShownTogether) {
        return std::nullopt;
    }
    const bool sameId = first.id == second.id && second.id.value != 0;
    const bool oneCause = sameId || sameAction(first, second);
    const TimeRange then{facts.onClient(second.time), facts.onClient(second.time)};
    const bool inReplay = facts.first<PredictedState>(
                              facts.own, widened(then, kShownTogether, kShownTogether),
                              [](const PredictedState& each) { return each.replay; }) != nullptr;
    const char* how =
        inReplay ? "first as predicted and again in a replay" : "both times as the client's own";
    if (sameContent(first, second) && oneCause && (sameId || inReplay || outnumbersServer)) {
        return Doubling{how, Certainty::Clear};
    }
    if (inReplay && (sameContent(first, second) || (oneCause && outnumbersServer))) {
        return Doubling{how, Certainty::Likely,
                        "They may be two events that look alike. An id that stays the same in a "
                        "replay would settle it."};
    }
    return std::nullopt;
}

/// A happening is known by its id, by its tick and values, or by its action. It is doubled if the
/// client shows it more often than the server emitted it.
std::optional<Doubling> doubling(const Facts& facts, const Selection<Event>& shown,
                                 const Event& first, const Event& second) {
    // A game that numbers no events leaves the id at 0.
    const bool numbered = second.id.value != 0;
    const bool twins = first.id == second.id && sameContent(first, second);
    const TickRange both{std::min(first.tick, second.tick), std::max(first.tick, second.tick)};
    if (!facts.serverRecorded(RecordKind::Event, both)) {
        return twins && numbered ? std::optional(Doubling{"under the same id"}) : std::nullopt;
    }
    const TickRange ticks{both.first - facts.ticksIn(500ms), both.last + facts.ticksIn(500ms)};
    const auto emitted = facts.read<Event>(facts.server, ticks);
    const auto outnumbered = [&](auto alike) {
        const auto real = std::ranges::count_if(emitted, alike);
        return real > 0 && real < std::ranges::count_if(
                                      shown,
                                      [&](const Event& each) {
                                          return each.order <= second.order &&
                                                 ticks.contains(each.tick) && alike(each);
                                      });
    };
    const auto sameId = [](const Event& a, const Event& b) {
        return a.id == b.id && a.type == b.type;
    };
    const auto known = [&](const Event& event) {
        return std::ranges::any_of(emitted, [&](const Event& each) { return sameId(each, event); });
    };
    const auto sameHappening = [&](const Event& each) {
        return sameAction(each, second) || sameContent(each, second);
    };
    if (known(first) != known(second)) {
        return outnumbered(sameHappening)
                   ? std::optional(Doubling{"once as the client's own and once as the server's"})
                   : std::nullopt;
    }
    if (!known(second)) {
        return predictedTwice(facts, first, second, outnumbered(sameHappening));
    }
    if (first.id != second.id ||
        !(twins || (numbered && std::ranges::equal(first.values, second.values))) ||
        !outnumbered([&](const Event& each) { return sameId(each, second); })) {
        return std::nullopt;
    }
    return twins ? Doubling{"under the same id"}
                 : Doubling{"under the same id but with another tick", Certainty::Likely,
                            "The client may number its own events as the server numbers others. "
                            "Recording each with the tick of its origin would settle it."};
}

/// What is compared (id, content or action), the event's type, and two numbers.
using EventKey = std::tuple<int, std::uint16_t, std::int64_t, std::uint64_t>;

struct EventKeyHash {
    std::size_t operator()(const EventKey& key) const {
        const auto [compared, type, first, second] = key;
        return (static_cast<std::uint64_t>(first) * 0x9E3779B97F4A7C15 + second) *
                   0x9E3779B97F4A7C15 +
               std::uint64_t{type} * 3 + static_cast<std::uint64_t>(compared);
    }
};

void findDoubledEvents(const Facts& facts, Occurrences& found) {
    const auto shown = facts.read<Event>(facts.own, facts.around(kHorizon / 2));
    // Each key holds the latest event that has it, so that a busy match costs no more an event.
    std::pmr::monotonic_buffer_resource nodes;
    std::pmr::unordered_map<EventKey, const Event*, EventKeyHash> latest(3 * shown.size(), &nodes);
    for (const Event& event : shown) {
        std::uint64_t content = 0;
        for (const Value value : event.values) {
            content = content * 0x9E3779B97F4A7C15 + value.bits;
        }
        const std::array earlier{
            std::exchange(latest[{0, event.type, event.id.value, 0}], &event),
            std::exchange(latest[{1, event.type, event.tick.value, content}], &event),
            event.action
                ? std::exchange(
                      latest[{2, event.type, event.action->value, event.actionClient.value}],
                      &event)
                : nullptr};
        for (const Event* first : earlier) {
            const auto doubled = first != nullptr && facts.judgesOnClient(event.time)
                                     ? doubling(facts, shown, *first, event)
                                     : std::nullopt;
            if (!doubled) {
                continue;
            }
            const auto& types = facts.match.description().events;
            const Sentence name =
                say("{} {}", event.type < types.size() ? types[event.type].name : "event",
                    event.id.value);
            const MatchTime time = facts.onClient(event.time);
            const Micros apart = event.time - first->time;
            found.push_back({.cause = Cause::EventDoubled,
                             .certainty = doubled->certainty,
                             .ticks = {std::clamp(event.tick, facts.tickAt(time - kHorizon),
                                                  facts.tickAt(time)),
                                       facts.tickAt(time)},
                             .time = time,
                             .size = toMillis(apart),
                             .unit = "ms",
                             .text = say("{} of tick {} was shown twice, {} apart, {}.", name,
                                         event.tick.value, apart, doubled->how),
                             .evidence = {facts.cite(facts.own, *first,
                                                     say("event {} is shown", first->id.value)),
                                          facts.cite(facts.own, event,
                                                     say("event {} is shown", event.id.value))},
                             .doubt = doubled->doubt});
            break;
        }
    }
}

} // namespace

Rule eventDoubledRule() {
    return {.cause = Cause::EventDoubled,
            .name = "event-doubled",
            .causeClass = CauseClass::Bug,
            .fix = "Drop events whose id was shown, and show a predicted event or the server's, "
                   "never both. Show none again in a replay.",
            .needs = {{SideRole::Client, RecordKind::Event}},
            .scan = findDoubledEvents};
}

} // namespace syncscope::recorder::diagnosis

// event-doubled: the player was shown one event twice.

#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

bool sameContent(const Event& a, const Event& b) {
    return a.type == b.type && a.tick == b.tick && std::ranges::equal(a.values, b.values);
}

/// A predicted event has an id and a tick of the client's making, but the action is the same.
bool sameAction(const Event& a, const Event& b) {
    return a.type == b.type && a.action && a.action == b.action && a.actionClient == b.actionClient;
}

/// Why two showings are of one event; empty if they may be of two.
std::string_view doubling(const Facts& facts, const Selection<Event>& shown, const Event& first,
                          const Event& second) {
    const bool twins = first.id == second.id && sameContent(first, second);
    const TickRange ticks{std::min(first.tick, second.tick) - facts.ticksIn(500ms),
                          std::max(first.tick, second.tick) + facts.ticksIn(500ms)};
    if (!facts.serverRecorded(RecordKind::Event, {second.tick, second.tick})) {
        // A game that numbers no events leaves the id at 0.
        return twins && second.id.value != 0 ? "under the same id" : "";
    }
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
    if (twins) {
        return outnumbered([&](const Event& each) {
            return each.id == second.id && each.type == second.type;
        })
                   ? "under the same id"
                   : "";
    }
    const auto known = [&](const Event& event) {
        return std::ranges::any_of(emitted, [&](const Event& each) { return each.id == event.id; });
    };
    if (known(first) == known(second) ||
        !facts.serverRecorded(RecordKind::Event, {std::min(first.tick, second.tick),
                                                  std::max(first.tick, second.tick)})) {
        return {};
    }
    const bool doubled = outnumbered(
        [&](const Event& each) { return sameAction(each, second) || sameContent(each, second); });
    return doubled ? "once as the client's own and once as the server's" : "";
}

void findDoubledEvents(const Facts& facts, Occurrences& found) {
    const auto shown = facts.read<Event>(facts.own, facts.around(kHorizon / 2));
    // Each key holds the latest event that has it, so that a busy match costs no more an event.
    std::map<std::tuple<int, std::uint16_t, std::int64_t, std::uint64_t>, const Event*> latest;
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
            const std::string_view how = first != nullptr && facts.judgesOnClient(event.time)
                                             ? doubling(facts, shown, *first, event)
                                             : "";
            if (how.empty()) {
                continue;
            }
            const auto& types = facts.match.description().events;
            const Sentence name =
                say("{} {}", event.type < types.size() ? types[event.type].name : "event",
                    event.id.value);
            const MatchTime time = facts.onClient(event.time);
            const Micros apart = event.time - first->time;
            found.push_back(
                {.cause = Cause::EventDoubled,
                 .ticks = {std::clamp(event.tick, facts.tickAt(time - kHorizon),
                                      facts.tickAt(time)),
                           facts.tickAt(time)},
                 .time = time,
                 .size = toMillis(apart),
                 .unit = "ms",
                 .text = say("{} of tick {} was shown twice, {} apart, {}.", name, event.tick.value,
                             apart, how),
                 .evidence = {
                     facts.cite(facts.own, *first, say("event {} is shown", first->id.value)),
                     facts.cite(facts.own, event, say("event {} is shown", event.id.value))}});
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
                   "never both.",
            .needs = {{SideRole::Client, RecordKind::Event}},
            .scan = findDoubledEvents};
}

} // namespace syncscope::recorder::diagnosis

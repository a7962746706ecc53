// Finds where one side's ticks start again.

#include "read/match_parts.hpp"

#include <cmath>

namespace syncscope::recorder {
namespace {

/// Reordered snapshots and rollbacks go back by less, so their records need not be read.
constexpr double kLeastRestartSeconds = 0.5;
/// The new count must last this long, or half as long as it takes to reach the old one.
constexpr Micros kRestartProof = std::chrono::seconds(2);
constexpr std::size_t kTicksOfProof = 3;

/// Whether the ticks come from the server's own steps, and not from what it sent.
bool recordsSteps(const Side& side) {
    return side.info.role == SideRole::Server && (side.info.supplies.has(RecordKind::TickTiming) ||
                                                  side.info.supplies.has(RecordKind::ServerState));
}

template <class R>
void addSightings(const MatchParts& match, SideId side, std::size_t slice,
                  std::vector<TickSighting>& sightings) {
    const auto block = match.block<R>(side, slice);
    for (const R& record : block->records) {
        if constexpr (!std::is_same_v<R, Packet>) {
            sightings.push_back({record.order, record.time, record.tick});
        } else if (record.snapshotTick && record.direction == Direction::Down &&
                   record.fate != Fate::Refused) {
            sightings.push_back({record.order, record.time, *record.snapshotTick});
        }
    }
}

class RestartSearch {
public:
    RestartSearch(const MatchParts& match, SideId id)
        : match_(match), side_(match.sides[id.value]), rate_(side_.info.description.tickRate),
          slack_(std::llround(std::clamp(kLeastRestartSeconds * rate_, 1.0, 1e9))) {
        std::vector<std::size_t> ticked;
        for (std::size_t slice = 0; slice < side_.slices.size(); ++slice) {
            if (!side_.slices[slice].ticks.empty()) {
                ticked.push_back(slice);
            }
        }
        for (std::size_t at = 0; at < ticked.size(); ++at) {
            const SliceSummary& slice = side_.slices[ticked[at]];
            if (mayGoBack(slice, side_.slices[ticked[at > 0 ? at - 1 : 0]])) {
                const std::size_t last = std::min(at + kTicksOfProof, ticked.size() - 1);
                search(slice,
                       tickSightings(match, {id, ticked[at > 1 ? at - 2 : 0], ticked[last] + 1}));
            }
        }
    }

    std::vector<TickRestart> found;

private:
    [[nodiscard]] bool mayGoBack(const SliceSummary& slice, const SliceSummary& before) const {
        const TickMark& least = slice.ticks.front();
        return (&before != &slice && before.ticks.back().tick - least.tick > slack_) ||
               std::ranges::any_of(slice.ticks, [&](const TickMark& mark) {
                   return mark.tick - least.tick > slack_ && mark.time <= least.time;
               });
    }

    [[nodiscard]] bool isOfEarlierRound(const TickSighting& each) const {
        if (found.empty()) {
            return false;
        }
        const TickRestart& latest = found.back();
        return each.order < latest.first.order || (each.time - latest.first.time < kRoundInFlight &&
                                                   each.tick > latest.divide(each.time, rate_));
    }

    /// Whether the new count goes on, and the old one does not.
    [[nodiscard]] bool lasts(const TickRestart& restart,
                             std::span<const TickSighting> later) const {
        const double drop = static_cast<double>(restart.last.tick - restart.first.tick) / rate_;
        const Micros proof = fromSeconds(std::min(toSeconds(kRestartProof), drop / 2));
        std::size_t ticks = 1;
        TickSighting newest = restart.first;
        bool endsOld = false;
        for (const TickSighting& each : later) {
            const Micros elapsed = each.time - restart.first.time;
            endsOld = each.tick > restart.divide(each.time, rate_);
            if (endsOld && elapsed >= proof / 2) {
                return false;
            }
            if (!endsOld) {
                ticks += each.tick > newest.tick ? 1 : 0;
                newest = each.tick >= newest.tick ? each : newest;
            }
            if (elapsed >= proof && ticks >= kTicksOfProof) {
                break;
            }
        }
        return !endsOld && (ticks >= kTicksOfProof || recordsSteps(side_) ||
                            newest.time - restart.first.time >= proof);
    }

    void search(const SliceSummary& slice, std::span<const TickSighting> sightings) {
        std::optional<TickSighting> reached;
        std::optional<TickSighting> previous;
        for (std::size_t at = 0; at < sightings.size() && sightings[at].order <= slice.lastOrder;
             ++at) {
            const TickSighting& each = sightings[at];
            if (isOfEarlierRound(each)) {
                continue;
            }
            if (reached && reached->tick - each.tick > slack_ && each.order >= slice.firstOrder &&
                lasts({*reached, each}, sightings.subspan(at + 1))) {
                found.push_back({*reached, each});
                reached.reset();
                previous.reset();
            }
            // One stray tick is no count to go back from. A lead-in may hold only one.
            const bool follows = previous && each.tick > previous->tick &&
                                 static_cast<double>(each.tick - previous->tick - slack_) <=
                                     toSeconds(each.time - previous->time) * rate_ * 2;
            if ((follows || !match_.indices[side_.id.value].joined.covers(each.time)) &&
                (!reached || each.tick > reached->tick)) {
                reached = each;
            }
            previous = each;
        }
    }

    const MatchParts& match_;
    const Side& side_;
    double rate_;
    std::int64_t slack_;
};

} // namespace

Tick TickRestart::divide(Time time, double tickRate) const {
    const double passed = std::clamp(toSeconds(time - first.time) * tickRate, -1e15, 1e15);
    return first.tick + (last.tick - first.tick) / 2 + std::llround(passed);
}

std::vector<TickSighting> tickSightings(const MatchParts& match, SliceSpan span) {
    std::vector<TickSighting> sightings;
    for (std::size_t slice = span.first; slice < span.end; ++slice) {
        if (recordsSteps(match.sides[span.side.value])) {
            addSightings<TickTiming>(match, span.side, slice, sightings);
            addSightings<ServerState>(match, span.side, slice, sightings);
            // A lead-in has only snapshots.
            const Time start = match.sides[span.side.value].slices[slice].start;
            if (!match.indices[span.side.value].joined.covers(start)) {
                addSightings<Snapshot>(match, span.side, slice, sightings);
            }
        } else {
            addSightings<Packet>(match, span.side, slice, sightings);
            addSightings<Snapshot>(match, span.side, slice, sightings);
            addSightings<ReceivedState>(match, span.side, slice, sightings);
        }
    }
    std::ranges::sort(sightings, {}, &TickSighting::order);
    return sightings;
}

std::vector<TickRestart> findTickRestarts(const MatchParts& match, SideId side) {
    return RestartSearch(match, side).found;
}

} // namespace syncscope::recorder

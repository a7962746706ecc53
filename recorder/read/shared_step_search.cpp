// Narrows down where a client's lead over the server changes, reading few slices.

#include "read/clock_steps.hpp"
#include "read/shared_steps.hpp"

#include <bit>
#include <cmath>
#include <set>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Between 9 and 18 places are probed, however long the match.
constexpr std::size_t kMostEvenProbes = 18;
constexpr std::size_t kMostHints = 8;
/// A bad link raises suspicions that come to nothing. After these, only large changes are followed.
constexpr int kMostFalseAlarms = 6;
/// A step has been narrowed down once it lies within this many places.
constexpr std::size_t kNarrow = 4;

/// Places where the ticks come lastingly earlier or later. Two steps that cancel out between two
/// probes show only here.
std::vector<std::size_t> hintedPlaces(const SharedMessages& shared) {
    const Side& side = shared.client.side;
    std::vector<std::size_t> hints;
    std::array<double, 6> lags{};
    std::size_t seen = 0;
    for (std::size_t place = 0; place < shared.slices.size() && hints.size() < kMostHints;
         ++place) {
        const SliceSummary& slice = side.slices[shared.slices[place]];
        if (slice.ticks.empty()) {
            continue;
        }
        std::shift_left(lags.begin(), lags.end(), 1);
        lags.back() = HUGE_VAL;
        for (const TickMark& mark : slice.ticks) {
            lags.back() = std::min(lags.back(), toSeconds(mark.time.time_since_epoch()) -
                                                    static_cast<double>(mark.tick.value) /
                                                        side.info.description.tickRate);
        }
        if (++seen >= lags.size() &&
            std::abs(std::min({lags[0], lags[1], lags[2]}) -
                     std::min({lags[3], lags[4], lags[5]})) > toSeconds(kLeastSharedStep)) {
            hints.push_back(place);
            seen = 0;
        }
    }
    return hints;
}

class SharedStepSearch {
public:
    explicit SharedStepSearch(const SharedMessages& shared) : shared_(shared) {}

    void run() {
        const std::size_t count = shared_.slices.size();
        const std::size_t stride = std::bit_ceil(1 + count / kMostEvenProbes);
        const std::vector<std::size_t> hints = hintedPlaces(shared_);
        std::set<std::size_t> wanted(hints.begin(), hints.end());
        for (std::size_t place = 0; place < count; place += stride) {
            wanted.insert(place);
        }
        wanted.insert(count - 1);
        std::vector<std::size_t> places;
        for (const std::size_t place : wanted) {
            // The last seconds of a live client may not have reached the server's file yet.
            const auto known = knownNear(place, places.empty() ? 0 : places.back() + 1, count);
            if (known) {
                places.push_back(*known);
            }
        }
        estimateDrift(places);
        for (std::size_t i = 1; i < places.size(); ++i) {
            // The step may lie within a probed place, which then agrees with neither neighbour.
            if (!narrow(places[i - 1], places[i]) && i > 1 && differ(places[i - 2], places[i])) {
                narrowAround(places[i - 1]);
            }
        }
    }

private:
    const LeadBounds& bounds(std::size_t place) {
        const auto known = bounds_.find(place);
        return known != bounds_.end() ? known->second : bounds_[place] = shared_.boundsAt(place);
    }

    /// The nearest place that shares messages, among those from `from` to before `to`.
    std::optional<std::size_t> knownNear(std::size_t place, std::size_t from, std::size_t to) {
        for (std::size_t away = 0; away <= kNarrow; ++away) {
            for (const std::size_t each : {place - std::min(place, away), place + away}) {
                if (each >= from && each < to && bounds(each).most) {
                    return each;
                }
            }
        }
        return std::nullopt;
    }

    /// In microseconds a place. The median takes no notice of a few steps.
    void estimateDrift(const std::vector<std::size_t>& places) {
        constexpr std::size_t kLeastSlopes = 7;
        std::vector<double> slopes;
        for (std::size_t i = 1; i < places.size(); ++i) {
            const Micros change = *bounds(places[i]).most - *bounds(places[i - 1]).most;
            slopes.push_back(static_cast<double>(change.count()) /
                             static_cast<double>(places[i] - places[i - 1]));
        }
        if (slopes.size() >= kLeastSlopes) {
            std::ranges::sort(slopes);
            drift_ = slopes[slopes.size() / 2];
        }
    }

    bool differ(std::size_t from, std::size_t to) {
        const LeadBounds a = bounds(from);
        const LeadBounds b = bounds(to);
        if (!a.most || !b.most || falseAlarms_ > 4 * kMostFalseAlarms) {
            return false;
        }
        const Micros drift(std::llround(drift_ * static_cast<double>(to - from)));
        const Micros down = *b.most - *a.most - drift;
        if (!a.least || !b.least) {
            return std::chrono::abs(down) >= kLeastOneWayStep;
        }
        const Micros up = *b.least - *a.least - drift;
        const Micros least = falseAlarms_ < kMostFalseAlarms ? kLeastSharedStep * 2 / 3 : 1s;
        return std::min(down, up) >= least || std::max(down, up) <= -least;
    }

    /// Returns whether the two places differ.
    bool narrow(std::size_t from, std::size_t to) {
        if (!differ(from, to)) {
            return false;
        }
        const auto middle =
            to - from > kNarrow ? knownNear((from + to) / 2, from + 1, to) : std::nullopt;
        if (!middle) {
            tryToBridge(from, to);
        } else if (const bool early = narrow(from, *middle); !narrow(*middle, to) && !early) {
            narrowAround(*middle);
        }
        return true;
    }

    void narrowAround(std::size_t place) {
        const std::size_t from = place - std::min(place, kNarrow / 2);
        const std::size_t to = std::min(place + kNarrow / 2, shared_.slices.size() - 1);
        if (differ(from, to)) {
            tryToBridge(from, to);
        } else {
            ++falseAlarms_;
        }
    }

    void tryToBridge(std::size_t from, std::size_t to) {
        if (bridgeSharedStep(shared_, from, to)) {
            bounds_.clear();
            return;
        }
        // Two steps may lie close together.
        for (std::size_t place = from; place + 2 <= to && to - from > 2 && to - from <= kNarrow;
             ++place) {
            if (differ(place, place + 2) && bridgeSharedStep(shared_, place, place + 2)) {
                bounds_.clear();
            }
        }
        ++falseAlarms_;
    }

    const SharedMessages& shared_;
    std::map<std::size_t, LeadBounds> bounds_;
    double drift_ = 0;
    int falseAlarms_ = 0;
};

} // namespace

void findSharedSteps(const SharedMessages& shared) {
    if (shared.slices.empty()) {
        return;
    }
    for (const SideClockView* side : {&shared.server, &shared.client}) {
        for (const auto& [order, step] : side->bridge.steps) {
            if (!step.uncertainty) {
                measureSharedStep(shared, *side, order);
            }
        }
    }
    SharedStepSearch(shared).run();
}

} // namespace syncscope::recorder

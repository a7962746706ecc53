#pragma once

// What placing has found for one slice of a client. It outlives a refresh of a live match.

#include "read/clock_fit.hpp"
#include "read/ticks/tick_plan.hpp"

namespace syncscope::recorder {

/// A value for each record by its order, kept only where it changes.
template <class T>
class OrderTrack {
public:
    void set(std::uint64_t order, T value) { entries_.emplace_back(order, value); }

    /// Call it once everything is set.
    void finish() {
        std::ranges::stable_sort(entries_, {}, &Entry::first);
        const auto repeated = std::ranges::unique(entries_, {}, &Entry::second);
        entries_.erase(repeated.begin(), repeated.end());
        entries_.shrink_to_fit();
    }

    /// The last one set at or before an order.
    [[nodiscard]] std::optional<T> at(std::uint64_t order) const {
        const auto next = std::ranges::upper_bound(entries_, order, {}, &Entry::first);
        return next == entries_.begin() ? std::nullopt : std::optional((next - 1)->second);
    }

    /// For a track that is not finished, and was set in order.
    [[nodiscard]] std::optional<T> exactlyAt(std::uint64_t order) const {
        const auto found = std::ranges::lower_bound(entries_, order, {}, &Entry::first);
        return found != entries_.end() && found->first == order ? std::optional(found->second)
                                                                : std::nullopt;
    }

    [[nodiscard]] const auto& entries() const { return entries_; }

private:
    using Entry = std::pair<std::uint64_t, T>;
    std::vector<Entry> entries_;
};

/// A tick of the client's count, and the server's that it stands for.
struct TickPair {
    Tick own;
    Tick placed;
};

/// Where unnumbered predictions have come to. While they follow the server's ticks one by one, a
/// wrong one is placed by that count, and not where its values happen to fit.
struct PredictionCursor {
    Micros lag{};
    std::optional<TickPair> last{};
    int streak = 0; ///< Of moves that matched the next tick.
    int slips = 0;  ///< Of moves in a row that matched some other tick.
    bool locked = false;
};

struct PlacedSlice {
    /// How many records were placed, and how many of those for certain.
    struct Share {
        std::uint32_t all = 0;
        std::uint32_t confirmed = 0;
    };

    std::uint64_t stamp = 0;     ///< Of all that it was made from.
    std::uint64_t signature = 0; ///< Of what it gives.
    std::uint64_t firstOrder = 0;
    Time start{};

    OrderTrack<Tick> snapshots{};   ///< For packets, snapshots, received states and reconciles.
    OrderTrack<Tick> predictions{}; ///< For intents, predicted states, influences and actions.
    OrderTrack<Tick> others{};
    OrderTrack<Tick> newest{}; ///< The newest snapshot applied so far.
    OrderTrack<std::optional<Tick>> baselines{};
    OrderTrack<double> viewTicks{};    ///< Where the server has its own.
    std::vector<TickPair> heard{};     ///< Of applied snapshots, if the client counts.
    std::vector<TickPair> predicted{}; ///< Of first predictions and intents, likewise.

    std::optional<TickRange> ticks{};
    std::vector<TickMark> marks{};
    std::vector<ClockSample> clockSamples{};

    std::uint32_t byPackets = 0;
    std::uint32_t byValues = 0;
    Share arrivals{};
    Share numbered{};   ///< Predictions, placed by their inputs.
    Share unnumbered{}; ///< Predictions, placed by their values.
    Micros doubt{};     ///< How far values alone leave a snapshot open.
    Micros lagSpread{}; ///< Among the certain ones: how far its time does.
    Micros predictionDoubt{};
    std::optional<TickRange> offsets{};        ///< Own less placed, of certain snapshots.
    std::optional<std::int64_t> inputOffset{}; ///< The usual one of inputs.

    ArrivalCursor cursor{};
    PredictionCursor predictionCursor{};
    Micros inputLag{};
    std::optional<Tick> newestTick{};
};

using PlacedSlices = std::vector<std::shared_ptr<const PlacedSlice>>;

/// Places the slice that follows `before`. If `known` was made from the same records, returns that.
std::shared_ptr<const PlacedSlice> placeSlice(const MatchParts& match, const Side& client,
                                              const TickPlan& plan, std::size_t slice,
                                              const PlacedSlice* before,
                                              std::shared_ptr<const PlacedSlice> known);

/// Places a slice's intents and predictions, and what else names an input.
void placePredictions(const MatchParts& match, const Side& client, const TickPlan& plan,
                      std::size_t slice, ServerWindow& server, const SliceArrivals& arrivals,
                      PlacedSlice& placed);

/// The server's tick for one in the client's count, between the pairs of the slices around `index`.
std::optional<double> throughPairs(const PlacedSlices& slices, std::size_t index,
                                   std::vector<TickPair> PlacedSlice::* pairs, double own);

/// Those whose pairs throughPairs() uses, from `first` to before `second`.
std::pair<std::size_t, std::size_t> slicesAround(const PlacedSlices& slices, std::size_t index);

} // namespace syncscope::recorder

// A server without ticks: its n-th state becomes tick n.

#include "read/ticks/tick_adapters.hpp"
#include "read/ticks/tick_members.hpp"
#include "read/ticks/tick_placement.hpp"

namespace syncscope::recorder {
namespace {

struct NumberedSlice {
    std::uint64_t stamp = 0;
    std::uint64_t firstOrder = 0;
    std::vector<std::uint64_t> orders{}; ///< Of its states.
    std::vector<TickMark> marks{};       ///< The same states.
    Tick first;                          ///< Of its first state, or else of the next one.
};

using NumberedSlices = std::vector<std::shared_ptr<const NumberedSlice>>;

class StateNumbering final : public RecordAdapter {
public:
    explicit StateNumbering(std::shared_ptr<const NumberedSlices> slices)
        : slices_(std::move(slices)) {}

    void adapt(Record& record, Arena& /*arena*/) const override {
        std::visit([&](auto& each) { number(each); }, record);
    }

    void adapt(SliceSummary& summary, Arena& arena) const override {
        const NumberedSlice& slice = *(*slices_)[indexOf(summary.firstOrder)];
        summary.ticks = arena.copy<TickMark>(slice.marks);
        summary.leastTick = slice.first - 1;
        summary.greatestTick = slice.first + std::ssize(slice.marks);
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& slice) const override {
        const std::size_t index = indexOf(slice.firstOrder);
        return Digest()
            .add((*slices_)[index]->stamp,
                 (*slices_)[std::min(index + 1, slices_->size() - 1)]->stamp)
            .value;
    }

private:
    [[nodiscard]] std::size_t indexOf(std::uint64_t order) const {
        return sliceWithOrder(*slices_, order);
    }

    /// The time of a state of the slice at `index`, or of one beside it.
    [[nodiscard]] std::optional<Time> timeOfState(std::size_t index, Tick tick) const {
        for (std::size_t at = index > 0 ? index - 1 : 0; at <= index + 1 && at < slices_->size();
             ++at) {
            const NumberedSlice& slice = *(*slices_)[at];
            if (tick >= slice.first && tick - slice.first < std::ssize(slice.marks)) {
                return slice.marks[static_cast<std::size_t>(tick - slice.first)].time;
            }
        }
        return std::nullopt;
    }

    /// What a step does is recorded before its state, and what tells of a state after it.
    template <class R>
    void number(R& record) const {
        const std::size_t index = indexOf(record.order);
        const NumberedSlice& slice = *(*slices_)[index];
        const Tick next = slice.first + (std::ranges::lower_bound(slice.orders, record.order) -
                                         slice.orders.begin());
        const auto lastTime = timeOfState(index, next - 1);
        bool ofLast = false;
        if constexpr (std::is_same_v<R, Snapshot> || std::is_same_v<R, Packet>) {
            ofLast = lastTime == record.time || timeOfState(index, next) != record.time;
        } else if constexpr (std::is_same_v<R, TickTiming> || std::is_same_v<R, Event>) {
            ofLast = lastTime >= record.time;
        }
        visitOwnTick(record, [&](Tick& tick) { tick = ofLast ? next - 1 : next; });
        visitOtherTicks(record, [](auto& tick) { tick.reset(); });
        if constexpr (std::is_same_v<R, Intent>) {
            record.tick.reset();
        } else if constexpr (std::is_same_v<R, Rewind>) {
            record.claimedTick = record.usedTick = asNumber(record.tick);
        }
    }

    std::shared_ptr<const NumberedSlices> slices_;
};

NumberedSlices numberSlices(const MatchParts& match, const Side& server, Tick& next) {
    const auto known = match.cache->recall<NumberedSlices>(server.uid);
    NumberedSlices slices;
    for (const SliceSummary& summary : server.slices) {
        const std::size_t index = slices.size();
        const std::uint64_t stamp = Digest().add(stampOf(summary), next.value).value;
        if (known && index < known->size() && (*known)[index]->stamp == stamp) {
            slices.push_back((*known)[index]);
        } else {
            NumberedSlice slice{.stamp = stamp, .firstOrder = summary.firstOrder, .first = next};
            const auto states = match.block<ServerState>(server.id, index);
            for (const ServerState& state : states->records) {
                slice.marks.push_back({next + std::ssize(slice.orders), state.time});
                slice.orders.push_back(state.order);
            }
            slices.push_back(std::make_shared<const NumberedSlice>(std::move(slice)));
        }
        next = next + summary.count(RecordKind::ServerState);
    }
    return slices;
}

/// States a second, to three digits. Pauses are left out: stretches that are far slower than most.
std::optional<double> measuredRate(const NumberedSlices& slices) {
    struct Stretch {
        double states = 0;
        double seconds = 0;
    };
    std::vector<Stretch> stretches;
    std::vector<double> rates;
    const TickMark* from = nullptr;
    for (const auto& slice : slices) {
        if (slice->marks.empty()) {
            continue;
        }
        from = from == nullptr ? &slice->marks.front() : from;
        if (const TickMark& to = slice->marks.back(); to.time > from->time) {
            stretches.push_back(
                {static_cast<double>(to.tick - from->tick), toSeconds(to.time - from->time)});
            rates.push_back(stretches.back().states / stretches.back().seconds);
            from = &to;
        }
    }
    if (rates.empty()) {
        return std::nullopt;
    }
    const double usual = middleOf(rates);
    Stretch all;
    for (const Stretch each : stretches) {
        if (2 * each.states > usual * each.seconds) {
            all = {all.states + each.states, all.seconds + each.seconds};
        }
    }
    const double rate = std::min(all.states / all.seconds, kMaxTickRate);
    const double scale = std::pow(10.0, 2 - std::floor(std::log10(rate)));
    return std::round(rate * scale) / scale;
}

} // namespace

void numberServerStates(MatchParts& match) {
    for (Side& side : match.sides) {
        if (side.info.role != SideRole::Server || side.info.tickSource != TickSource::None ||
            side.slices.empty()) {
            continue;
        }
        Tick next{1};
        const auto slices = std::make_shared<const NumberedSlices>(numberSlices(match, side, next));
        match.cache->remember(side.uid, slices);
        if (next == Tick{1}) {
            match.adapt(side.id,
                        ticksByTime(side.slices.front().start, 1, side.info.description.tickRate));
            side.tickPlacement = {.basis = TickBasis::Times, .confirmed = 0, .uncertaintyTicks = 1};
            continue;
        }
        match.adapt(side.id, std::make_shared<StateNumbering>(slices));
        side.tickPlacement = {.basis = TickBasis::Times};
        if (const auto rate = measuredRate(*slices)) {
            for (Side& each : match.sides) {
                each.info.description.tickRate = *rate;
            }
        }
    }
}

} // namespace syncscope::recorder

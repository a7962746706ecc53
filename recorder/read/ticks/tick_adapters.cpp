#include "read/ticks/tick_adapters.hpp"

#include "read/ticks/tick_members.hpp"

#include <bit>

namespace syncscope::recorder {
namespace {

template <class R, class... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<R, Kinds> || ...);

void lessOffset(Tick& tick, std::int64_t offset) {
    tick = tick - offset;
}

void lessOffset(double& tick, std::int64_t offset) {
    tick -= static_cast<double>(offset);
}

class OffsetTicks final : public RecordAdapter {
public:
    explicit OffsetTicks(std::int64_t offset) : offset_(offset) {}

    void adapt(Record& record, Arena& /*arena*/) const override {
        std::visit(
            [&](auto& each) {
                visitOwnTick(each, [&](Tick& tick) { lessOffset(tick, offset_); });
                visitOtherTicks(each, [&](auto& tick) {
                    if (tick) {
                        lessOffset(*tick, offset_);
                    }
                });
            },
            record);
    }

    void adapt(SliceSummary& summary, Arena& arena) const override {
        std::vector<TickMark> marks(summary.ticks.begin(), summary.ticks.end());
        for (TickMark& mark : marks) {
            lessOffset(mark.tick, offset_);
        }
        summary.ticks = arena.copy<TickMark>(marks);
        if (summary.leastTick) {
            lessOffset(*summary.leastTick, offset_);
            lessOffset(*summary.greatestTick, offset_);
        }
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& /*slice*/) const override {
        return Digest().add(offset_).value;
    }

private:
    std::int64_t offset_;
};

class PlacedTicks final : public RecordAdapter {
public:
    PlacedTicks(std::shared_ptr<const PlacedClient> client, double tickRate)
        : client_(std::move(client)), slices_(client_->slices), tickRate_(tickRate) {}

    void adapt(Record& record, Arena& /*arena*/) const override {
        std::visit([&](auto& each) { place(each, sliceWithOrder(slices_, each.order)); }, record);
    }

    void adapt(SliceSummary& summary, Arena& arena) const override {
        const PlacedSlice& slice = *slices_[sliceWithOrder(slices_, summary.firstOrder)];
        summary.ticks = arena.copy<TickMark>(slice.marks);
        summary.leastTick = slice.ticks ? std::optional(slice.ticks->first) : std::nullopt;
        summary.greatestTick = slice.ticks ? std::optional(slice.ticks->last) : std::nullopt;
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& slice) const override {
        Digest digest;
        const auto [from, to] = slicesAround(slices_, sliceWithOrder(slices_, slice.firstOrder));
        for (std::size_t at = from; at < to; ++at) {
            digest.add(slices_[at]->signature);
        }
        return digest.add(client_->renderTicks, std::bit_cast<std::uint64_t>(tickRate_)).value;
    }

private:
    template <class R>
    void place(R& record, std::size_t index) const {
        const PlacedSlice& slice = *slices_[index];
        const OrderTrack<Tick>& track =
            kIsOneOf<R, Packet, Snapshot, ReceivedState, Reconcile>  ? slice.snapshots
            : kIsOneOf<R, Intent, PredictedState, Influence, Action> ? slice.predictions
                                                                     : slice.others;
        visitOwnTick(record, [&](Tick& tick) { tick = track.at(record.order).value_or(tick); });
        if constexpr (std::is_same_v<R, Snapshot>) {
            const auto sent = slice.baselines.at(record.order).value_or(std::nullopt);
            record.baseline = record.baseline && sent ? sent : heardAs(record.baseline, index);
        } else if constexpr (std::is_same_v<R, Ack>) {
            record.ackedSnapshot =
                record.ackedSnapshot ? slice.newest.at(record.order) : std::nullopt;
        } else if constexpr (std::is_same_v<R, Intent>) {
            record.viewTick = viewTickOf(record, index);
        } else if constexpr (std::is_same_v<R, Frame>) {
            record.renderTick = renderTickOf(record, slices_, client_->renderTicks, tickRate_);
            record.predictedTick =
                record.predictedTick
                    ? throughPairs(slices_, index, &PlacedSlice::predicted, *record.predictedTick)
                    : std::nullopt;
        }
    }

    [[nodiscard]] std::optional<Tick> heardAs(std::optional<Tick> own, std::size_t index) const {
        const auto tick =
            own ? throughPairs(slices_, index, &PlacedSlice::heard, asNumber(*own)) : std::nullopt;
        return tick ? std::optional(nearestTick(*tick)) : std::nullopt;
    }

    [[nodiscard]] std::optional<double> viewTickOf(const Intent& intent, std::size_t index) const {
        if (intent.viewTick && client_->renderTicks == RenderTicks::Stored) {
            return throughPairs(slices_, index, &PlacedSlice::heard, *intent.viewTick);
        }
        return intent.viewTick ? slices_[index]->viewTicks.exactlyAt(intent.order) : std::nullopt;
    }

    std::shared_ptr<const PlacedClient> client_;
    const PlacedSlices& slices_;
    double tickRate_;
};

class TicksByTime final : public RecordAdapter {
public:
    TicksByTime(Time start, double first, double tickRate)
        : start_(start), first_(first), tickRate_(tickRate) {}

    void adapt(Record& record, Arena& /*arena*/) const override {
        std::visit(
            [&](auto& each) {
                visitOwnTick(each, [&](Tick& tick) { tick = tickAt(each.time); });
                visitOtherTicks(each, [](auto& tick) { tick.reset(); });
            },
            record);
    }

    void adapt(SliceSummary& summary, Arena& arena) const override {
        const Tick first = tickAt(summary.start);
        const Tick last = tickAt(summary.end);
        summary.leastTick = first;
        summary.greatestTick = last;
        const std::array marks{TickMark{first, startOf(first, summary)},
                               TickMark{last, startOf(last, summary)}};
        summary.ticks = arena.copy<TickMark>(std::span(marks).first(last > first ? 2 : 1));
    }

    [[nodiscard]] std::uint64_t signature(const SliceSummary& /*slice*/) const override {
        return Digest()
            .add(start_.time_since_epoch().count(), std::bit_cast<std::uint64_t>(first_),
                 std::bit_cast<std::uint64_t>(tickRate_))
            .value;
    }

private:
    [[nodiscard]] Tick tickAt(Time time) const {
        return nearestTick(std::floor(first_ + toSeconds(time - start_) * tickRate_));
    }

    [[nodiscard]] Time startOf(Tick tick, const SliceSummary& slice) const {
        const Time start = start_ + fromSeconds((asNumber(tick) - first_) / tickRate_);
        return std::clamp(start, slice.start, slice.end);
    }

    Time start_;
    double first_;
    double tickRate_;
};

} // namespace

std::shared_ptr<const RecordAdapter> placedTicks(std::shared_ptr<const PlacedClient> client,
                                                 double tickRate) {
    if (client->offset) {
        return std::make_shared<OffsetTicks>(*client->offset);
    }
    return std::make_shared<PlacedTicks>(std::move(client), tickRate);
}

std::shared_ptr<const RecordAdapter> ticksByTime(Time start, double first, double tickRate) {
    return std::make_shared<TicksByTime>(start, first, tickRate);
}

} // namespace syncscope::recorder

#include "read/time_stamps.hpp"

#include "store/record_times.hpp"

#include <syncscope/schema/error.hpp>

#include <numeric>

namespace syncscope::recorder {
namespace {

template <class R>
TimeStamp timeStampOf(const R& record) {
    constexpr bool kMarksTick = RecordSet::of({RecordKind::TickTiming, RecordKind::ServerState,
                                               RecordKind::ReceivedState, RecordKind::Snapshot})
                                    .has(kKindOf<R>);
    constexpr bool kIsSteady = RecordSet::of({RecordKind::Packet, RecordKind::Intent,
                                              RecordKind::PredictedState, RecordKind::Frame})
                                   .has(kKindOf<R>);
    TimeStamp stamp{.order = record.order, .time = record.time, .isTick = kMarksTick};
    if constexpr (kMarksTick || kIsSteady) {
        stamp.stream = 1 + static_cast<std::uint64_t>(kKindOf<R>);
        if constexpr (requires { record.client; }) {
            stamp.stream |= std::uint64_t{record.client.value} << 16;
        }
    }
    if constexpr (kMarksTick) {
        stamp.counter = record.tick.value;
    } else if constexpr (std::is_same_v<R, Intent>) {
        stamp.counter = record.sequence.value;
    } else if constexpr (std::is_same_v<R, Packet>) {
        stamp.stream |= static_cast<std::uint64_t>(record.direction) << 8;
        if (record.sequence) {
            stamp.counter = record.sequence->value;
        }
    }
    return stamp;
}

} // namespace

std::shared_ptr<const Block<TimeStamp>> SideClockView::stamps(std::size_t slice) const {
    constexpr std::uint64_t kStampsSignature = 0x7374616D7073;
    const SliceSummary& summary = side.slices[slice];
    BlockKey key(side.uid, summary, RecordKind::Gap);
    key.records = std::reduce(summary.counts.begin(), summary.counts.end());
    key.adapters = kStampsSignature;
    if (auto cached = match.cache->find(key)) {
        return std::static_pointer_cast<const Block<TimeStamp>>(cached);
    }
    auto block = std::make_shared<Block<TimeStamp>>();
    RecordLog log;
    try {
        log = match.read(side.id, slice, RecordSet::all());
    } catch (const Error&) {
        return block; // Whoever asks for its records is told.
    }
    for (const Record& record : log.records()) {
        if (kindOf(record) != RecordKind::Gap && orderOf(record) < kFirstBookmarkOrder) {
            block->records.push_back(
                std::visit([](const auto& each) { return timeStampOf(each); }, record));
        }
    }
    match.cache->put(key, block, block->records.size() * sizeof(TimeStamp));
    return block;
}

std::vector<TimeStamp> SideClockView::stamps(std::size_t from, std::size_t to) const {
    std::vector<TimeStamp> all;
    for (std::size_t slice = from; slice < std::min(to, side.slices.size()); ++slice) {
        const auto block = stamps(slice);
        all.insert(all.end(), block->records.begin(), block->records.end());
    }
    return all;
}

std::size_t SideClockView::sliceOf(std::uint64_t order) const {
    const auto next = std::ranges::upper_bound(side.slices, order, {}, &SliceSummary::firstOrder);
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(next - side.slices.begin() - 1, 0));
}

} // namespace syncscope::recorder

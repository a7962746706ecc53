#include "store/slicer.hpp"

#include "store/slice_list.hpp"
#include "store/summary.hpp"

#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder {
namespace {

std::int64_t secondOf(const Record& record) {
    return std::chrono::floor<std::chrono::seconds>(timeOf(record).time_since_epoch()).count();
}

} // namespace

std::size_t EncodedSlice::bytes() const {
    std::size_t total = summary.size();
    for (const Bytes& chunk : chunks) {
        total += chunk.size();
    }
    return total;
}

RecordLog EncodedSlice::decode(RecordSet kinds, const RecordCheck& check) const {
    RecordLog log;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        const auto kind = static_cast<RecordKind>(index);
        if (kinds.has(kind) && !chunks[index].empty()) {
            Arena arena;
            for (const Record& record : ChunkReader(chunks[index], kind, check).read(0, arena)) {
                log.add(record);
            }
        }
    }
    log.sortByOrder();
    return log;
}

Slicer::Slicer(SideInfo side) : side_(std::move(side)), check_(side_.description) {}

std::string Slicer::faultOf(const Record& record) const {
    if (const std::size_t bytes = sizeOf(record); bytes > kMaxRecordBytes) {
        return fmt::format("a {} record of {} bytes; the limit is {}", nameOf(kindOf(record)),
                           bytes, kMaxRecordBytes);
    }
    return check_.faultOf(record);
}

bool Slicer::endsBefore(const Record& record) const {
    const std::int64_t second = secondOf(record);
    return bytes_ >= kFullSliceBytes ||
           (!empty() && (second > second_ || (behind_ && second > *behind_ && second < second_)));
}

void Slicer::add(const Record& record) {
    const std::int64_t second = secondOf(record);
    if (const bool farBehind = second + 1 < second_; farBehind && !empty()) {
        behind_ = second;
    } else {
        second_ = farBehind ? second : std::max(second_, second);
    }
    bytes_ += sizeOf(record);
    std::visit(
        [&]<class R>(R each) {
            if constexpr (IsBatch<R>) {
                columns_[record.index()].add(
                    {std::exchange(each.rows, {}), std::exchange(each.values, {})}, check_.rows());
            }
            log_.add(each);
        },
        record);
}

void Slicer::clear() {
    log_.clear();
    std::ranges::for_each(columns_, &ColumnWriter::clear);
    bytes_ = 0;
    behind_.reset();
}

EncodedSlice Slicer::encode(Effort effort) const {
    Arena arena;
    const SliceSummary summary = summarise(records(), second_, side_, arena);
    EncodedSlice slice{.start = summary.start,
                       .end = summary.end,
                       .summary = encodeSummary(summary),
                       .recordBytes = bytes_};

    std::array<std::vector<const Record*>, kRecordKinds> byKind;
    for (const Record& record : records()) {
        byKind[record.index()].push_back(&record);
    }
    for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
        if (!byKind[kind].empty()) {
            slice.chunks[kind] = encodeChunk(byKind[kind], columns_[kind], check_, effort);
        }
    }
    return slice;
}

EncodedSlice encodeSlice(const SideInfo& side, std::span<const Record> records,
                         std::int64_t second) {
    Slicer slicer(side);
    for (const Record& record : records) {
        slicer.add(record);
    }
    slicer.second_ = second;
    return slicer.encode();
}

} // namespace syncscope::recorder

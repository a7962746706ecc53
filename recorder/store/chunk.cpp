#include "store/chunk.hpp"

#include "store/costs.hpp"
#include "store/format1.hpp"
#include "store/member_columns.hpp"

#include <syncscope/schema/record_log.hpp>

#include <utility>

namespace syncscope::recorder {
namespace {

/// Records in one group change slowly from one to the next.
template <class R>
std::uint64_t groupOf([[maybe_unused]] const R* record) {
    if constexpr (requires { record->direction; }) {
        return std::uint64_t{record->client.value} * 2 + static_cast<unsigned>(record->direction);
    } else if constexpr (requires { record->client; } && !IsBatch<R>) {
        return record->client.value;
    } else {
        return 0;
    }
}

std::size_t columnsOf(RecordKind kind) {
    return std::visit(
        []<class R>(const R&) { return columnCount<R>() + (std::is_same_v<R, Packet> ? 2 : 0); },
        blankRecord(kind));
}

template <class R>
void writeMembers(std::span<const Record* const> records, Sections& sections) {
    std::vector<const R*> sorted;
    sorted.reserve(records.size());
    for (const Record* record : records) {
        sorted.push_back(&std::get<R>(*record));
    }
    if (!std::ranges::is_sorted(sorted, {}, groupOf<R>)) {
        std::ranges::stable_sort(sorted, {}, groupOf<R>);
    }
    MemberWriter writer(sections);
    writer.write<R>(sorted);
    if constexpr (std::is_same_v<R, Packet>) {
        std::vector<std::span<const Cost>> costs(sorted.size());
        std::ranges::transform(sorted, costs.begin(), &Packet::costs);
        for (const Bytes& column : encodeCosts(costs)) {
            writer.addColumn(column);
        }
    }
}

Bytes directoryOf(std::span<const ChunkReader::Slice> slices) {
    Bytes directory;
    for (const ChunkReader::Slice& slice : slices) {
        putVarint(directory, static_cast<std::uint64_t>(slice.beforePack));
        putVarint(directory, slice.records);
    }
    return directory;
}

std::vector<ChunkReader::Slice> readDirectory(VarintReader in) {
    std::vector<ChunkReader::Slice> slices;
    for (std::size_t bound = kMaxSlices; in.bytesLeft() > 0 || slices.empty();) {
        bound = in.below(slices.size() < kMaxChunkSlices ? bound : 0);
        slices.push_back({static_cast<std::int64_t>(bound), in.below(kMaxSliceRecords + 1)});
    }
    return slices;
}

} // namespace

Bytes encodeChunk(std::span<const Record* const> records, const ColumnWriter& columns,
                  const RecordCheck& check, Effort effort) {
    Sections sections;
    sections.add(directoryOf(std::array{ChunkReader::Slice{0, records.size()}}));
    std::visit([&]<class R>(const R&) { writeMembers<R>(records, sections); }, *records.front());
    if (const RecordKind kind = kindOf(*records.front()); kStateKinds.has(kind)) {
        columns.appendTo(sections, check.rows(),
                         kind == RecordKind::Frame ? Precision::AtStep : Precision::Exact);
    }
    return sections.compressed(effort);
}

ChunkReader::ChunkReader(std::span<const std::byte> chunk, RecordKind kind,
                         const RecordCheck& check, int format)
    : content_(decompress(chunk, "its chunk", kMaxChunkBytes)), kind_(kind), check_(&check),
      format_(format), members_(content_) {
    if (format == 1) {
        slices_ = {{}};
        return;
    }
    slices_ = readDirectory(members_.section());
    if (kStateKinds.has(kind)) {
        VarintReader sections = members_;
        for (std::size_t left = columnsOf(kind); left > 0; --left) {
            sections.section();
        }
        std::size_t count = 0;
        for (const Slice& slice : slices_) {
            count += slice.records;
        }
        batches_.emplace(sections, count, check.rows(), kMaxSliceBytes);
    }
}

bool ChunkReader::has(std::int64_t beforePack) const {
    return std::ranges::count(slices_, beforePack, &Slice::beforePack) > 0;
}

template <class R>
std::vector<Record> ChunkReader::readAs(std::size_t slice, Arena& arena,
                                        [[maybe_unused]] std::optional<EntityId> only) {
    std::vector<R> stored(slices_[slice].records);
    MemberReader reader(members_, slice, arena, kMaxSliceBytes);
    reader.read(std::span(stored));
    if constexpr (IsBatch<R>) {
        std::size_t first = 0;
        for (const Slice& earlier : std::span(slices_).first(slice)) {
            first += earlier.records;
        }
        const std::vector<Batch> batches = batches_->read(first, stored.size(), only, arena);
        for (std::size_t i = 0; i < stored.size(); ++i) {
            stored[i].rows = batches[i].rows;
            stored[i].values = batches[i].values;
        }
    } else if constexpr (std::is_same_v<R, Packet>) {
        if (only != kNoEntity) {
            const VarintReader keys = reader.nextColumn();
            const auto costs =
                readCosts(keys, reader.nextColumn(), stored.size(), arena, kMaxSliceBytes);
            for (std::size_t i = 0; i < stored.size(); ++i) {
                stored[i].costs = costs[i];
            }
        }
    }
    return {stored.begin(), stored.end()};
}

std::vector<Record> ChunkReader::read(std::int64_t beforePack, Arena& arena,
                                      std::optional<EntityId> only) {
    const auto slice = static_cast<std::size_t>(
        std::ranges::find(slices_, beforePack, &Slice::beforePack) - slices_.begin());
    if (slice == slices_.size()) {
        throw Error("its chunk is missing");
    }
    std::vector<Record> records =
        format_ == 1 ? readFormat1Chunk(members_, kind_, *check_, arena, only)
                     : std::visit([&]<class R>(const R&) { return readAs<R>(slice, arena, only); },
                                  blankRecord(kind_));

    std::vector<std::pair<std::uint64_t, const Record*>> ordered;
    ordered.reserve(records.size());
    for (const Record& record : records) {
        if (const std::string fault = check_->faultOf(record); !fault.empty()) {
            throw Error("it holds " + fault);
        }
        ordered.emplace_back(orderOf(record), &record);
    }
    if (std::ranges::is_sorted(ordered)) {
        return records;
    }
    std::ranges::sort(ordered);
    std::vector<Record> sorted;
    sorted.reserve(records.size());
    for (const auto& [order, record] : ordered) {
        sorted.push_back(*record);
    }
    return sorted;
}

std::size_t ChunkReader::bytes() const {
    return content_.size() + (batches_ ? batches_->bytes() : 0);
}

Bytes ChunkReader::join(std::span<ChunkReader> parts, std::span<const std::int64_t> beforePack) {
    std::vector<Slice> slices;
    std::vector<VarintReader> members;
    std::vector<ColumnReader*> batches;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        slices.push_back({beforePack[i], parts[i].slices_.front().records});
        members.push_back(parts[i].members_);
        if (parts[i].batches_) {
            batches.push_back(&*parts[i].batches_);
        }
    }
    Sections sections;
    sections.add(directoryOf(slices));
    Bytes column;
    for (std::size_t left = columnsOf(parts.front().kind_); left > 0; --left) {
        column.clear();
        for (VarintReader& each : members) {
            const std::span<const std::byte> ofSlice = each.section().rest();
            column.insert(column.end(), ofSlice.begin(), ofSlice.end());
        }
        sections.add(column);
    }
    if (!batches.empty()) {
        ColumnReader::appendJoined(sections, batches);
    }
    return sections.compressed(Effort::Most);
}

} // namespace syncscope::recorder

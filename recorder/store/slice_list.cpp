#include "store/slice_list.hpp"

#include "store/chunk.hpp"
#include "store/format1.hpp"
#include "store/member_columns.hpp"
#include "store/ranges.hpp"
#include "store/summary_members.hpp"

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMaxListBytes = 2 * kFullSliceBytes;

std::vector<StoredSlice> readList(VarintReader sections, Arena& arena) {
    std::vector<StoredSlice> slices(1 + sections.section().below(kMaxPackSlices));
    MemberReader(sections, 0, arena, kMaxListBytes).read(std::span(slices));
    std::ranges::sort(slices, {}, &StoredSlice::id);
    return slices;
}

} // namespace

std::size_t listedBytes(const SliceSummary& summary) {
    return sizeof(StoredSlice) + summary.counts.size_bytes() + summary.ticks.size_bytes() +
           summary.flows.size_bytes() + summary.play.size_bytes();
}

Bytes encodeSliceList(std::span<const StoredSlice> slices, Effort effort) {
    std::vector<const StoredSlice*> sorted;
    std::size_t bytes = 0;
    for (const StoredSlice& slice : slices) {
        sorted.push_back(&slice);
        bytes += listedBytes(slice.summary);
    }
    std::ranges::stable_sort(sorted, {}, &StoredSlice::piece);
    Sections sections;
    Bytes count;
    putVarint(count, slices.size() - 1);
    sections.add(count);
    MemberWriter(sections).write<StoredSlice>(sorted);
    Bytes list = sections.compressed(effort);
    padFrame(list, bytes / kMostListGrowth + 1);
    return list;
}

std::vector<StoredSlice> PackRow::slices(Arena& arena) const {
    const Bytes content = decompress(list, "its summary", 2 * kMaxListBytes);
    const std::vector<StoredSlice> slices =
        format == 1 ? std::vector{StoredSlice{id, piece, readFormat1Summary(content, arena)}}
                    : readList(VarintReader(content), arena);
    for (std::uint64_t expected = id - (slices.size() - 1); const StoredSlice& slice : slices) {
        const SliceSummary& summary = slice.summary;
        if (static_cast<std::uint64_t>(slice.id) != expected++ || slice.id < 1 ||
            !isInRange(summary) || summary.start > summary.end ||
            summary.leastTick.has_value() != summary.greatestTick.has_value()) {
            throw Error("its summary is out of range");
        }
    }
    return slices;
}

PackRows::PackRows(Database& database, int format, std::int64_t after)
    : rows_(database.prepare(format == 1
                                 ? "SELECT id, summary, piece FROM slices WHERE id > ? ORDER BY id"
                                 : "SELECT id, list, 0 FROM slices WHERE id > ? ORDER BY id")),
      format_(format) {
    rows_.with(after);
}

std::optional<PackRow> PackRows::next() {
    if (!rows_.next()) {
        return std::nullopt;
    }
    const std::span<const std::byte> list = rows_.blob(1);
    return PackRow{rows_.integer(0),
                   {list.begin(), list.end()},
                   format_,
                   static_cast<std::size_t>(rows_.integer(2))};
}

StoredSlice readListedSlice(Database& database, int format, std::int64_t id, Arena& arena) {
    if (const auto row = PackRows(database, format, id - 1).next()) {
        for (const StoredSlice& slice : row->slices(arena)) {
            if (slice.id == id) {
                return slice;
            }
        }
    }
    throw Error(fmt::format("its list lacks slice {}", id));
}

Bytes encodeSummary(const SliceSummary& summary) {
    return encodeSliceList(std::array{StoredSlice{1, 0, summary}}, Effort::Least);
}

SliceSummary decodeSummary(std::span<const std::byte> bytes, Arena& arena) {
    return PackRow{1, {bytes.begin(), bytes.end()}}.slices(arena).front().summary;
}

} // namespace syncscope::recorder

#include "fleet/collect/shipment.hpp"

#include "fleet/collect/digest.hpp"
#include "store/headers.hpp"
#include "store/slice_list.hpp"
#include "store/varint.hpp"

#include <fmt/format.h>

namespace syncscope::recorder::collect {
namespace {

constexpr std::size_t kMostShippedSlices = kShipmentBytes / sizeof(Shipment::Slice) + 1;
/// Of the headers in a stranger's file, whose rows may all share the same pages.
constexpr std::size_t kMostHeaderBytes = 64'000'000;

Bytes copyOf(std::span<const std::byte> bytes) {
    return {bytes.begin(), bytes.end()};
}

std::uint64_t markOfEncoded(std::size_t piece, std::span<const std::byte> summary) {
    Arena arena;
    return markOf(piece, decodeSummary(summary, arena));
}

[[noreturn]] void refuseTables(const FileSource& recording, std::string_view what) {
    throw Error(fmt::format("{}: {}{}", recording.path().string(), what, kRecoverAdvice));
}

void readHeaders(const FileSource& recording, Database& database, Shipment& shipment) {
    Statement rows = database.prepare("SELECT id, ended, header FROM pieces ORDER BY id");
    for (std::size_t bytes = 0; rows.next();) {
        bytes += rows.blob(2).size();
        if (shipment.headers.size() == kMaxPieces || bytes > kMostHeaderBytes ||
            rows.integer(0) != std::ssize(shipment.headers)) {
            refuseTables(recording, "its list of sides is damaged");
        }
        shipment.headers.push_back({copyOf(rows.blob(2)), rows.integer(1) != 0});
    }
}

/// Those after `after`, as far as they may fit a shipment.
std::vector<StoredSlice> listSlices(const FileSource& recording, Database& database,
                                    std::int64_t after, std::int64_t total, std::size_t mostBytes,
                                    Arena& arena) {
    std::vector<StoredSlice> slices;
    PackRows rows(database, recording.formatVersion(), after);
    while (after < total && arena.bytes() + slices.size() * sizeof(Shipment::Slice) < mostBytes) {
        const std::optional<PackRow> row = rows.next();
        const std::int64_t before = after;
        try {
            for (const StoredSlice& slice : row ? row->slices(arena) : std::vector<StoredSlice>()) {
                if (slice.id == after + 1 && after < total) {
                    after = slices.emplace_back(slice).id;
                }
            }
        } catch (const Error& error) {
            refuseTables(recording,
                         fmt::format("slice {} is damaged: {}", after + 1, error.what()));
        }
        if (after == before) {
            refuseTables(recording, fmt::format("its list lacks slice {}", after + 1));
        }
    }
    return slices;
}

/// Takes each slice out of its pack, and into the newest format.
void addSlices(FileSource& recording, std::span<const StoredSlice> slices, std::size_t mostBytes,
               Shipment& shipment) {
    std::map<std::size_t, std::pair<SideInfo, std::shared_ptr<const RecordCheck>>> sides;
    for (std::size_t bytes = 0; const StoredSlice& slice : slices) {
        if (slice.piece >= shipment.headers.size()) {
            refuseTables(recording, fmt::format("slice {} belongs to no side", slice.id));
        }
        auto& [side, check] = sides[slice.piece];
        if (!check) {
            side = decodePiece(shipment.headers[slice.piece].piece).info;
            check = std::make_shared<const RecordCheck>(side.description);
        }
        Arena arena;
        std::vector<Record> records;
        for (std::size_t index = 0; index < kRecordKinds; ++index) {
            if (const auto kind = static_cast<RecordKind>(index);
                slice.summary.count(kind) > 0 && arena.bytes() <= kMaxSliceBytes) {
                std::ranges::copy(recording.read(slice, kind, check, arena),
                                  std::back_inserter(records));
            }
        }
        if (records.empty() || arena.bytes() > kMaxSliceBytes) {
            refuseTables(recording, fmt::format("slice {} is damaged", slice.id));
        }
        shipment.slices.push_back({slice.piece, encodeSlice(side, records, slice.summary.second)});
        bytes += sizeof(Shipment::Slice) + shipment.slices.back().data.bytes();
        if (bytes >= mostBytes) {
            return;
        }
    }
}

Shipment decodeSections(VarintReader in) {
    Shipment shipment;
    shipment.copy = in.next();
    shipment.reach = static_cast<Shipment::Reach>(in.below(3));
    shipment.after = static_cast<std::int64_t>(in.below(kMaxSlices + 1));
    shipment.anchor = in.next();
    shipment.headers.resize(in.below(kMaxPieces + 1));
    for (Shipment::Header& header : shipment.headers) {
        header.ended = in.below(2) != 0;
        header.piece = copyOf(in.section().rest());
    }
    shipment.slices.resize(in.below(4 * kMostShippedSlices));
    for (Shipment::Slice& slice : shipment.slices) {
        slice.piece = in.next();
        slice.data.summary = copyOf(in.section().rest());
        for (std::size_t left = in.below(kRecordKinds + 1); left > 0; --left) {
            Bytes& chunk = slice.data.chunks[in.below(kRecordKinds)];
            chunk = copyOf(in.section().rest());
        }
    }
    if (in.bytesLeft() > 0) {
        VarintReader::fail();
    }
    return shipment;
}

} // namespace

std::uint64_t markOf(std::size_t piece, const SliceSummary& summary) {
    std::string text = fmt::format("{} {} {} {} {}", piece, summary.firstOrder, summary.lastOrder,
                                   summary.start.time_since_epoch().count(),
                                   summary.end.time_since_epoch().count());
    for (std::size_t kind = 0; kind < summary.counts.size(); ++kind) {
        text += summary.counts[kind] == 0 ? "" : fmt::format(" {}:{}", kind, summary.counts[kind]);
    }
    return digestOf(text);
}

std::uint64_t Shipment::markAt(std::int64_t number) const {
    if (number == after) {
        return anchor;
    }
    const Slice& slice = slices.at(static_cast<std::size_t>(number - after - 1));
    return markOfEncoded(slice.piece, slice.data.summary);
}

std::uint64_t storedMark(Database& recording, int format, std::int64_t number) {
    Arena arena;
    const StoredSlice slice = readListedSlice(recording, format, number, arena);
    return markOf(slice.piece, slice.summary);
}

// A live file may grow between the statements. The end marker comes first, since all that it counts
// is there if it is, and the headers last, so that every slice has its own.
Shipment readShipment(FileSource& recording, std::int64_t after, std::size_t mostBytes) {
    Shipment shipment;
    Arena arena;
    recording.use([&](FileSource::Connection& connection) {
        Database& database = connection.database;
        const bool finished = database.integer("SELECT 1 FROM end_marker") != 0;
        const std::int64_t total = database.integer("SELECT max(id) FROM slices");
        if (total < 0 || total > std::int64_t{kMaxSlices} ||
            (finished && total != database.integer("SELECT slices FROM end_marker"))) {
            refuseTables(recording, "its list of slices is damaged");
        }
        shipment.after = std::min(after, total);
        shipment.anchor = shipment.after == 0
                              ? 0
                              : storedMark(database, recording.formatVersion(), shipment.after);
        const auto slices =
            listSlices(recording, database, shipment.after, total, mostBytes, arena);
        readHeaders(recording, database, shipment);
        addSlices(recording, slices, mostBytes, shipment);
        shipment.reach = shipment.last() < total ? Shipment::Reach::Partway
                         : finished              ? Shipment::Reach::End
                                                 : Shipment::Reach::Latest;
    });
    return shipment;
}

Bytes encodeShipment(const Shipment& shipment) {
    Bytes out;
    putVarint(out, kFormatVersion);
    putVarint(out, shipment.copy);
    putVarint(out, static_cast<std::uint64_t>(shipment.reach));
    putVarint(out, static_cast<std::uint64_t>(shipment.after));
    putVarint(out, shipment.anchor);
    putVarint(out, shipment.headers.size());
    for (const Shipment::Header& header : shipment.headers) {
        putVarint(out, header.ended ? 1 : 0);
        putSection(out, header.piece);
    }
    putVarint(out, shipment.slices.size());
    for (const auto& [piece, data] : shipment.slices) {
        putVarint(out, piece);
        putSection(out, data.summary);
        putVarint(out, kRecordKinds - std::ranges::count(data.chunks, Bytes()));
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            if (!data.chunks[kind].empty()) {
                putVarint(out, kind);
                putSection(out, data.chunks[kind]);
            }
        }
    }
    return out;
}

Shipment decodeShipment(std::span<const std::byte> bytes) {
    try {
        VarintReader in(bytes);
        in.below(kFormatVersion + 1);
        return decodeSections(in);
    } catch (const Error&) {
        throw Error("these are not slices as `syncscope send` ships them, or they are of a newer "
                    "Syncscope than the collector");
    }
}

} // namespace syncscope::recorder::collect

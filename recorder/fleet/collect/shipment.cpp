#include "fleet/collect/shipment.hpp"

#include "fleet/collect/digest.hpp"
#include "store/headers.hpp"
#include "store/tables.hpp"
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

void putSection(Bytes& out, const Bytes& section) {
    putVarint(out, section.size());
    out.insert(out.end(), section.begin(), section.end());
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

void readSlicesUpTo(std::int64_t total, std::size_t mostBytes, const FileSource& recording,
                    Database& database, Shipment& shipment) {
    Statement row = database.prepare("SELECT piece, summary FROM slices WHERE id = ?");
    Statement chunks = database.prepare("SELECT id, data FROM chunks WHERE id BETWEEN ? AND ?");
    for (std::size_t bytes = 0; shipment.last() < total && bytes < mostBytes;) {
        const std::int64_t number = shipment.last() + 1;
        if (!row.with(number).next()) {
            refuseTables(recording, fmt::format("its list lacks slice {}", number));
        }
        Shipment::Slice& slice = shipment.slices.emplace_back(Shipment::Slice{
            static_cast<std::size_t>(row.integer(0)), {.summary = copyOf(row.blob(1))}});
        const std::int64_t first = chunkId(number, RecordKind());
        chunks.with(first, first + std::int64_t{kRecordKinds} - 1);
        for (std::size_t ofSlice = 0; chunks.next();) {
            const std::size_t kind = static_cast<std::size_t>(chunks.integer(0)) - first;
            ofSlice += chunks.blob(1).size();
            if (kind >= kRecordKinds || ofSlice > kMaxSliceBytes) {
                refuseTables(recording, fmt::format("slice {} is damaged", number));
            }
            slice.data.chunks[kind] = copyOf(chunks.blob(1));
        }
        bytes += sizeof slice + slice.data.bytes();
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

std::uint64_t storedMark(Database& recording, std::int64_t number) {
    Statement row = recording.prepare("SELECT piece, summary FROM slices WHERE id = ?");
    if (!row.with(number).next()) {
        throw Error(fmt::format("slice {} is missing", number));
    }
    return markOfEncoded(static_cast<std::size_t>(row.integer(0)), row.blob(1));
}

// A live file may grow between the statements. The end marker comes first, since all that it counts
// is there if it is, and the headers last, so that every slice has its own.
Shipment readShipment(FileSource& recording, std::int64_t after, std::size_t mostBytes) {
    Shipment shipment;
    recording.use([&](FileSource::Connection& connection) {
        Database& database = connection.database;
        const bool finished = database.integer("SELECT 1 FROM end_marker") != 0;
        const std::int64_t total = database.integer("SELECT max(id) FROM slices");
        if (total < 0 || total > std::int64_t{kMaxSlices} ||
            (finished && total != database.integer("SELECT slices FROM end_marker"))) {
            refuseTables(recording, "its list of slices is damaged");
        }
        shipment.after = std::min(after, total);
        shipment.anchor = shipment.after == 0 ? 0 : storedMark(database, shipment.after);
        readSlicesUpTo(total, mostBytes, recording, database, shipment);
        readHeaders(recording, database, shipment);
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

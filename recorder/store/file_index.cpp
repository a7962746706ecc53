#include "store/file_index.hpp"

#include "store/chunk.hpp"
#include "store/headers.hpp"
#include "store/salvage.hpp"
#include "store/summary.hpp"
#include "store/summary_members.hpp"
#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// In one read. Few enough that a live file's writer hardly waits.
constexpr std::size_t kPacksPerRead = 2000;

} // namespace

FileIndex::FileIndex(const std::filesystem::path& file, OnDamage onDamage)
    : source(std::make_shared<FileSource>(file, onDamage == OnDamage::Skip)), onDamage_(onDamage) {}

std::string FileIndex::name() const {
    return utf8Of(source->path());
}

void FileIndex::damaged(const std::string& what) {
    constexpr std::size_t kMostProblems = 100;
    if (onDamage_ == OnDamage::Refuse) {
        throw Error(fmt::format("{}: {}{}", name(), what, kRecoverAdvice));
    }
    if (problems.size() < kMostProblems) {
        problems.push_back(fmt::format("{}: {}", name(), what));
    }
}

// The end marker comes first: if it is there, so is all that it counts.
void FileIndex::load() {
    const std::optional<std::int64_t> total = readEndMarker();
    finished = total.has_value();
    lastPack_ = total.value_or(0);
    if (finished) {
        source->settle();
    }
    readPieces();
    const auto arena = std::make_shared<Arena>();
    const bool whole = readSlices(total, *arena);
    if (total && lastId_ != *total) {
        damaged(fmt::format("it should list {} slices, and lists {}", *total, lastId_));
    }
    if (total || !whole) {
        salvage(total.value_or(kMaxSlices), *arena);
    }
    if (arena->bytes() > 0) {
        arenas_.push_back(arena);
    }
    for (Piece& piece : pieces) {
        piece.ended = piece.ended && finished && problems.empty();
    }
}

std::optional<std::int64_t> FileIndex::readEndMarker() {
    std::optional<std::int64_t> total;
    try {
        source->use([&](FileSource::Connection& connection) {
            Statement marker = connection.database.prepare("SELECT slices FROM end_marker");
            if (marker.next()) {
                total = marker.integer(0);
            }
        });
    } catch (const Error&) {
        if (onDamage_ == OnDamage::Refuse) {
            throw;
        }
        damaged("its end marker is unreadable");
    }
    return total;
}

void FileIndex::readPieces() {
    source->use([&](FileSource::Connection& connection) {
        Statement rows =
            connection.database.prepare("SELECT id, ended, header FROM pieces ORDER BY id");
        for (std::size_t number = 0; rows.next(); ++number) {
            if (number == kMaxPieces || rows.integer(0) != static_cast<std::int64_t>(number)) {
                throw Error(fmt::format("{}: its sides are misnumbered, or over the limit of {}",
                                        name(), kMaxPieces));
            }
            if (number == pieces.size()) {
                addPiece(rows.blob(2));
            }
            pieces[number].ended = rows.integer(1) != 0;
        }
    });
}

void FileIndex::addPiece(std::span<const std::byte> header) {
    constexpr std::size_t kMostDescribedSlots = 500'000;
    try {
        Piece piece = decodePiece(header);
        for (const Layout& kind : piece.info.description.kinds) {
            describedSlots_ += kind.width();
        }
        if (describedSlots_ > kMostDescribedSlots) {
            throw Error(fmt::format("its sides describe over {} fields", kMostDescribedSlots));
        }
        const bool same =
            !pieces.empty() && piece.info.description == pieces.back().info.description;
        checks.push_back(same ? checks.back()
                              : std::make_shared<RecordCheck>(piece.info.description));
        pieces.push_back(std::move(piece));
        lastOfPiece_.push_back(0);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: side {}: {}", name(), pieces.size(), error.what()));
    }
}

std::pair<std::vector<PackRow>, bool> FileIndex::fetchPacks(std::int64_t after) {
    std::vector<PackRow> fetched;
    try {
        source->use([&](FileSource::Connection& connection) {
            PackRows rows(connection.database, source->formatVersion(), after);
            for (std::size_t bytes = 0;
                 bytes < kFullSliceBytes && fetched.size() < kPacksPerRead;) {
                std::optional<PackRow> row = rows.next();
                if (!row) {
                    break;
                }
                bytes += fetched.emplace_back(std::move(*row)).list.size();
            }
        });
    } catch (const Error&) {
        if (onDamage_ == OnDamage::Refuse) {
            throw;
        }
        return {std::move(fetched), true};
    }
    return {std::move(fetched), false};
}

bool FileIndex::readSlices(std::optional<std::int64_t> total, Arena& arena) {
    bool whole = true;
    std::size_t storedBytes = 0;
    const std::size_t known = slices.size();
    // Past a damaged page, try ever further on, up to the most that the file could hold.
    const auto most = static_cast<std::int64_t>(kMaxSlices);
    for (std::int64_t leap = 0; lastId_ + leap < total.value_or(most) && leap < most;) {
        const std::int64_t before = lastId_;
        const auto [rows, broken] = fetchPacks(lastId_ + leap);
        for (const PackRow& row : rows) {
            storedBytes += row.list.size();
            addPack(row, arena);
            if (arena.bytes() + (slices.size() - known) * sizeof(StoredSlice) >
                kMaxSliceBytes + storedBytes * (kMostListGrowth + 10)) {
                throw Error(name() + ": its summaries are far larger than a recording's are");
            }
        }
        if (lastId_ == before && !broken) {
            break;
        }
        if (lastId_ == before && leap == 0) {
            whole = false;
            damaged(fmt::format("its list of slices is damaged after slice {}", lastId_));
        }
        leap = lastId_ == before ? leap + 1 + leap / 8 : 0;
    }
    return whole;
}

void FileIndex::salvage(std::int64_t untilId, Arena& arena) {
    // Two damaged pages of chunks hold no more slices than this.
    constexpr int kMostMisses = 500;
    for (int misses = 0; lastId_ < untilId && misses < kMostMisses; ++misses) {
        std::optional<StrandedPack> pack =
            StrandedPack::find(*source, lastId_ + 1, lastPack_, checks);
        for (const std::int64_t last = std::min(pack ? pack->id() : lastId_ + 1, untilId);
             lastId_ < last;) {
            const auto [piece, log] = pack ? pack->read(lastId_ + 1) : StrandedPack::Slice();
            if (++lastId_; log.empty()) {
                lastDamagedId_ = lastId_;
                continue;
            }
            SliceSummary summary = summarise(log.records(), 0, pieces[piece].info, arena);
            summary.second =
                std::chrono::floor<std::chrono::seconds>(summary.end.time_since_epoch()).count();
            keep(lastId_, piece, summary);
            misses = 0;
        }
    }
}

void FileIndex::keep(std::int64_t id, std::size_t piece, const SliceSummary& summary) {
    slices.push_back({id, piece, summary, lastDamagedId_ > lastOfPiece_[piece]});
    lastOfPiece_[piece] = id;
    pieces[piece].origin = pieces[piece].origin.value_or(summary.start);
}

void FileIndex::addPack(const PackRow& row, Arena& arena) {
    if (row.id > static_cast<std::int64_t>(kMaxSlices) || row.id <= lastId_) {
        damaged(fmt::format("a slice has the id {}; they count from 1 to at most {}", row.id,
                            kMaxSlices));
        return;
    }
    std::vector<StoredSlice> listed;
    Arena scratch;
    try {
        listed = row.slices(scratch);
        const std::size_t piece = std::ranges::max(listed, {}, &StoredSlice::piece).piece;
        if (piece >= pieces.size() && piece < kMaxPieces && !finished) {
            readPieces(); // The writer has added a side since.
        }
        if (piece >= pieces.size()) {
            throw Error("it belongs to no side");
        }
    } catch (const Error& error) {
        damaged(fmt::format("slice {} is damaged: {}", row.id, error.what()));
        salvage(row.id, arena);
        lastDamagedId_ = lastId_ < row.id ? row.id : lastDamagedId_;
        lastId_ = row.id;
        return;
    }
    if (const std::int64_t before = listed.front().id - 1; before > lastId_) {
        damaged(fmt::format("its list lacks slices {} to {}", lastId_ + 1, before));
        salvage(before, arena);
    }
    for (StoredSlice& slice : listed) {
        if (slice.id > lastId_) {
            forEachBorrowed(slice.summary, [&](auto& list) { list = arena.copy(list); });
            keep(slice.id, slice.piece, slice.summary);
        }
    }
    lastId_ = row.id;
}

} // namespace syncscope::recorder

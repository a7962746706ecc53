#include "fleet/collect/stored_copy.hpp"

#include "fleet/collect/refusal.hpp"
#include "store/draft_file.hpp"
#include "store/headers.hpp"
#include "store/slice_list.hpp"
#include "store/tables.hpp"

#include <thread>

namespace syncscope::recorder::collect {
namespace {

constexpr std::uint64_t kLongestLogBytes = 1'000'000;

std::atomic<unsigned> openCopies = 0;

/// An import has the version of the collector that made it.
bool isSamePiece(const Piece& stored, Piece arrived) {
    arrived.writerVersion = stored.writerVersion;
    return stored == arrived;
}

} // namespace

StoredCopy::StoredCopy(std::filesystem::path file, NewFile /*tag*/)
    : file_(std::move(file)), database_(Database::write(file_, file_.string())) {
    ++openCopies;
}

StoredCopy::StoredCopy(std::filesystem::path file) : StoredCopy(std::move(file), NewFile()) {
    database_.waitForLocks(3000);
    // A commit survives the end of this process. Only the end marker waits for the disk: until
    // then the sender can repeat whatever a power cut takes.
    database_.execute(
        "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA cache_size = -256");
    finished_ = database_.integer("SELECT 1 FROM end_marker") != 0;
    if (!finished_) {
        database_.execute("PRAGMA journal_mode = WAL");
    }
    slices_ = database_.integer("SELECT max(id) FROM slices");
    for (Statement rows = database_.prepare("SELECT header FROM pieces ORDER BY id");
         rows.next();) {
        pieces_.push_back(decodePiece(rows.blob(0)));
    }
    if (slices_ > 0) {
        Arena arena;
        history_.start = readListedSlice(database_, kFormatVersion, 1, arena).summary.start;
    }
    // This is how long a checkpoint waits for readers, whose reads are short.
    database_.waitForLocks(100);
}

StoredCopy::~StoredCopy() {
    --openCopies;
}

unsigned StoredCopy::open() {
    return openCopies;
}

void StoredCopy::create(const std::filesystem::path& file, Delivery& delivery,
                        const RoomCheck& checkRoom) {
    {
        StoredCopy copy(file, NewFile());
        Tables::create(copy.database_);
        copy.write(delivery, checkRoom);
        if (delivery.shipment.reach == Shipment::Reach::End) {
            copy.writeEnd(delivery.shipment);
        } else {
            copy.database_.execute("PRAGMA journal_mode = WAL");
        }
    }
    flushToDisk(file);
}

bool StoredCopy::isSameAs(const Delivery& delivery) {
    const Shipment& shipment = delivery.shipment;
    const std::vector<Piece>& arrived = delivery.pieces();
    const std::size_t both = std::min(pieces_.size(), arrived.size());
    if (!std::ranges::equal(std::span(pieces_).first(both), std::span(arrived).first(both),
                            isSamePiece) ||
        (finished_ && (shipment.last() > slices_ || arrived.size() > both))) {
        return false;
    }
    const std::int64_t common = std::min(slices_, shipment.last());
    return common == 0 || storedMark(database_, kFormatVersion, common) ==
                              readingUpload([&] { return shipment.markAt(common); });
}

bool StoredCopy::append(Delivery& delivery, const RoomCheck& checkRoom) {
    const Shipment& shipment = delivery.shipment;
    if (finished_ || shipment.last() < slices_ || delivery.pieces().size() < pieces_.size()) {
        return false;
    }
    const bool grows = shipment.last() > slices_ || delivery.pieces().size() > pieces_.size();
    const bool ends = shipment.reach == Shipment::Reach::End;
    if (grows || ends) {
        write(delivery, checkRoom);
    }
    // A passive checkpoint stops half way for a reader, and a copy of the file is then damaged.
    if (ends || sizeOnDisk(companionOf(file_, "-wal")) > kLongestLogBytes) {
        database_.tryExecute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    if (ends) {
        leaveLogMode();
        database_.execute("PRAGMA synchronous = EXTRA");
        database_.waitForLocks(3000);
        writeEnd(shipment);
    }
    return grows || ends;
}

void StoredCopy::write(Delivery& delivery, const RoomCheck& checkRoom) {
    database_.execute("BEGIN IMMEDIATE");
    // New Tables learn the game's description from the pieces.
    const std::size_t described = tables_ ? pieces_.size() : 0;
    if (!tables_) {
        tables_ = std::make_unique<Tables>(database_);
    }
    const std::vector<Piece>& arrived = delivery.pieces();
    pieces_.insert(pieces_.end(), arrived.begin() + std::ssize(pieces_), arrived.end());
    for (std::size_t number = described; number < pieces_.size(); ++number) {
        tables_->putPiece(number, pieces_[number]);
    }
    const std::int64_t pageBytes = database_.integer("PRAGMA page_size");
    const auto checkSize = [&] {
        checkRoom(static_cast<std::uint64_t>(database_.integer("PRAGMA page_count") * pageBytes));
    };
    checkSize();
    while (slices_ < delivery.shipment.last()) {
        const Delivery::Unpacked slice = delivery.unpack(++slices_, history_);
        tables_->putSlice(slices_, slice.piece, slice.data, slice.records.records());
        checkSize();
    }
    if (delivery.shipment.reach == Shipment::Reach::End) {
        tables_->closePack();
    } else {
        tables_->flush();
    }
    checkSize();
    database_.execute("COMMIT");
}

void StoredCopy::writeEnd(const Shipment& shipment) {
    database_.execute("BEGIN IMMEDIATE");
    Tables tables(database_);
    for (std::size_t piece = 0; piece < shipment.headers.size(); ++piece) {
        if (shipment.headers[piece].ended) {
            tables.endPiece(piece);
        }
    }
    tables.endFile(slices_);
    database_.execute("COMMIT");
    finished_ = true;
}

// It takes a moment at which no reader has the file open. If none comes, the file keeps its log.
void StoredCopy::leaveLogMode() {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (!database_.tryExecute("PRAGMA journal_mode = DELETE") &&
           std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(3ms);
    }
}

} // namespace syncscope::recorder::collect

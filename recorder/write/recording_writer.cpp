#include <syncscope/recorder/recording_writer.hpp>

#include "store/draft_file.hpp"
#include "store/headers.hpp"
#include "store/tables.hpp"
#include "store/unified_description.hpp"
#include "write/message_counter.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <deque>

namespace syncscope::recorder {

struct RecordingWriter::Impl {
    struct OpenPiece {
        Slicer slicer;
        MessageCounter messages;
        std::uint64_t nextOrder = 0;
        bool ended = true;
    };

    Impl(const std::filesystem::path& file, bool overwrite)
        : draft(file, overwrite), database(Database::write(draft.path(), utf8Of(file))) {}

    /// Makes them when they are first needed, which spares that work for an input that is refused.
    Tables& openTables() {
        if (!database) {
            throw UsageError("the recording is finished");
        }
        if (!tables) {
            Tables::create(*database);
            database->execute("BEGIN");
            tables.emplace(*database);
        }
        return *tables;
    }

    void flush(std::size_t piece) {
        Slicer& slicer = pieces[piece].slicer;
        if (!slicer.empty()) {
            const FileSizeSignalBlock block;
            openTables().putSlice(++slices, piece, slicer.encode(Effort::Least), slicer.records());
            slicer.clear();
        }
    }

    OwningProcess owner;
    DraftFile draft;
    std::optional<Database> database;
    std::optional<Tables> tables;
    std::optional<SideInfo> firstSide;
    UnifiedDescription description;
    std::deque<OpenPiece> pieces;
    std::int64_t slices = 0;
};

RecordingWriter::RecordingWriter(const std::filesystem::path& file, bool overwrite)
    : impl_(std::make_unique<Impl>(file, overwrite)) {}

RecordingWriter::~RecordingWriter() {
    if (!impl_->owner.isThisOne()) {
        (void)impl_.release(); // The draft is the parent's to finish or remove.
    }
}

std::size_t RecordingWriter::addPiece(const Piece& piece) {
    const std::size_t number = impl_->pieces.size();
    if (number == kMaxPieces) {
        throw Error(
            fmt::format("a recording holds at most {} sides or pieces of them", kMaxPieces));
    }
    checkPiece(piece);
    if (!impl_->firstSide) {
        impl_->firstSide = piece.info;
    }
    checkSameMatch(*impl_->firstSide, piece.info);
    impl_->description.add(piece.info); // Sides that conflict would make a file that does not open.
    const FileSizeSignalBlock block;
    impl_->openTables().putPiece(number, piece);
    impl_->pieces.push_back({Slicer(piece.info), MessageCounter(piece.info, !piece.wholeFrom)});
    return number;
}

void RecordingWriter::append(std::size_t piece, const Record& record) {
    Impl::OpenPiece& open = impl_->pieces.at(piece);
    if (const std::string fault = open.slicer.faultOf(record); !fault.empty()) {
        throw Error(fault);
    }
    if (open.slicer.endsBefore(record)) {
        impl_->flush(piece);
    }
    Record ordered = record;
    setOrder(ordered, std::max(orderOf(record), open.nextOrder));
    open.nextOrder = orderOf(ordered) + 1;
    open.messages.number(ordered);
    open.slicer.add(ordered);
}

void RecordingWriter::leaveUnended(std::size_t piece) {
    impl_->pieces.at(piece).ended = false;
}

void RecordingWriter::finish() {
    const FileSizeSignalBlock block;
    for (std::size_t piece = 0; piece < impl_->pieces.size(); ++piece) {
        impl_->flush(piece);
        if (impl_->pieces[piece].ended) {
            impl_->openTables().endPiece(piece);
        }
    }
    impl_->openTables().endFile(impl_->slices);
    impl_->database->execute("COMMIT");
    impl_->tables.reset();
    impl_->database.reset();
    impl_->draft.publish();
}

} // namespace syncscope::recorder

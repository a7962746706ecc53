#pragma once

#include "store/file_source.hpp"
#include "store/record_check.hpp"
#include "store/slice_list.hpp"

#include <syncscope/recorder/recording_file.hpp>

namespace syncscope::recorder {

/// What a file holds: its pieces, and the summaries of its slices. A copy can read on alone.
class FileIndex {
public:
    FileIndex(const std::filesystem::path& file, OnDamage onDamage);

    /// Reads what the file has gained since the last call.
    void load();

    [[nodiscard]] std::string name() const;

    std::shared_ptr<FileSource> source;
    std::vector<Piece> pieces;
    std::vector<std::shared_ptr<const RecordCheck>> checks; ///< One for each piece.
    std::vector<StoredSlice> slices;
    std::vector<std::string> problems;
    bool finished = false;

private:
    void damaged(const std::string& what);
    std::optional<std::int64_t> readEndMarker();
    void readPieces();
    void addPiece(std::span<const std::byte> header);
    /// The rows after an id, and whether SQLite met damage behind them.
    std::pair<std::vector<PackRow>, bool> fetchPacks(std::int64_t after);
    /// Returns false if SQLite met damage.
    bool readSlices(std::optional<std::int64_t> total, Arena& arena);
    /// Makes the slices after the last one again from their chunks, as far as those are sound.
    void salvage(std::int64_t untilId, Arena& arena);
    void keep(std::int64_t id, std::size_t piece, const SliceSummary& summary);
    /// Keeps the slices that are new: a live file's pack may replace some that were read singly.
    void addPack(const PackRow& row, Arena& arena);

    OnDamage onDamage_;
    std::vector<std::shared_ptr<Arena>> arenas_; ///< What the summaries borrow.
    std::size_t describedSlots_ = 0;
    std::int64_t lastPack_ = 0; ///< By the end marker; 0 without it.
    // Ids of slices: the last looked at, the last missing or unreadable, and each piece's last.
    std::int64_t lastId_ = 0;
    std::int64_t lastDamagedId_ = 0;
    std::vector<std::int64_t> lastOfPiece_;
};

} // namespace syncscope::recorder

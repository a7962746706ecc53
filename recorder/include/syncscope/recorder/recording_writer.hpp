#pragma once

#include <syncscope/recorder/slice.hpp>

#include <filesystem>
#include <memory>

namespace syncscope::recorder {

/// Makes a recording on the caller's thread, for tools that convert. The file appears whole when
/// finish() returns, or not at all. Every function throws an Error that names the cause.
class RecordingWriter {
public:
    explicit RecordingWriter(const std::filesystem::path& file, bool overwrite = false);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter();

    /// Returns the piece's number. All pieces are of one match.
    std::size_t addPiece(const Piece& piece);

    /// Adds a record after the piece's others. It keeps its `order` if that is above the last
    /// one's, and else takes the next.
    void append(std::size_t piece, const Record& record);

    /// Leaves a piece without its end marker, as when its source had none.
    void leaveUnended(std::size_t piece);

    void finish();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder

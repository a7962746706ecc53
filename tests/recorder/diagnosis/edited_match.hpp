#pragma once

#include "recorder/styles/match.hpp"
#include "recorder/styles/side.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recording_writer.hpp>

namespace syncscope::test {

/// It may change a record of the server or a client, and returns whether to keep it.
using Edit = std::function<bool(Record&, bool onServer)>;

/// A match of the game of five styles, as one that works or records in another way would leave it.
inline recorder::Match editedMatch(const styles::Setup& setup, const styles::MatchRecords& records,
                                   const std::filesystem::path& file, const Edit& edit) {
    recorder::RecordingWriter writer(file, true);
    for (std::size_t side = 0; side < records.size(); ++side) {
        const std::size_t piece = writer.addPiece(
            {.info = sideInfoOf(setup, side == 0 ? std::nullopt : std::optional(side - 1))});
        for (Record record : records[side].records()) {
            if (!edit || edit(record, side == 0)) {
                writer.append(piece, record);
            }
        }
    }
    writer.finish();
    return recorder::Match::open(file);
}

} // namespace syncscope::test

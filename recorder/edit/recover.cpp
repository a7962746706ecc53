#include <syncscope/recorder/convert/recover.hpp>

#include "analysis/progress_steps.hpp"
#include "edit/salvage_slice.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recording_file.hpp>
#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <utility>

namespace syncscope::recorder {

Recovered recover(const std::filesystem::path& damaged, const std::filesystem::path& output,
                  bool overwrite, const Progress& progress) {
    const RecordingFile file = RecordingFile::open(damaged, OnDamage::Skip);
    Recovered recovered{.problems = file.problems()};
    RecordingWriter writer(output, overwrite);
    for (const Piece& piece : file.pieces()) {
        const std::size_t number = writer.addPiece(piece);
        // Slices that cannot even be listed may have been a side's last.
        if (!piece.ended || !file.problems().empty()) {
            writer.leaveUnended(number);
            recovered.complete = false;
        }
    }
    std::vector<const SliceSummary*> previous(file.pieces().size());
    std::size_t done = 0;
    for (const StoredSlice& slice : file.slices()) {
        advance(progress, done++, file.slices().size());
        const SliceSummary* before = std::exchange(previous[slice.piece], &slice.summary);
        if (slice.followsDamage && before != nullptr &&
            slice.summary.firstOrder > before->lastOrder + 1) {
            writer.append(slice.piece,
                          Gap{.time = before->end,
                              .until = std::max(before->end, slice.summary.start),
                              .kinds = RecordSet::all().bits,
                              .dropped = slice.summary.firstOrder - before->lastOrder - 1,
                              .reason = kDamageReason});
        }
        const std::size_t problemsBefore = recovered.problems.size();
        const RecordLog log = salvageSlice(file, slice, recovered.problems);
        const std::size_t gaps = recovered.problems.size() > problemsBefore ? 1 : 0;
        recovered.records += log.records().size() - gaps;
        for (const Record& record : log.records()) {
            writer.append(slice.piece, record);
        }
    }
    if (recovered.records == 0) {
        throw Error(damaged.string() + ": no record in it can be read");
    }
    writer.finish();
    dropRepeats(recovered.problems);
    recovered.ticks = Match::open(output, {.onDamage = OnDamage::Skip}).ticks();
    recovered.complete = recovered.complete && recovered.problems.empty();
    return recovered;
}

} // namespace syncscope::recorder

#include "edit/overlapping_pieces.hpp"

#include "edit/even_clock.hpp"
#include "store/draft_file.hpp"
#include "store/late_client.hpp"

#include <syncscope/recorder/convert/clip.hpp>

#include <algorithm>
#include <set>

namespace syncscope::recorder {
namespace {

std::vector<OverlappingPieces> singlePiecesOf(const Match& match, const Side& side) {
    const EvenClock clock(side);
    std::vector<OverlappingPieces> runs;
    for (const RecordingFile& file : match.files()) {
        for (std::size_t number = 0; number < file.pieces().size(); ++number) {
            const Piece& piece = file.pieces()[number];
            if (piece.sideUid != side.uid || piece.info.role != side.info.role ||
                (piece.info.client != side.info.client && !lacksClientId(piece.info))) {
                continue;
            }
            OverlappingPieces& run =
                runs.emplace_back(OverlappingPieces{piece, {Time::max(), Time::min()}});
            std::optional<Micros> shift;
            for (const StoredSlice& slice : file.slices()) {
                if (slice.piece != number) {
                    continue;
                }
                run.slices.push_back({&file, &slice});
                const Range<Time> span = clock.spanOf(slice.summary);
                run.time = {std::min(run.time.first, span.first),
                            std::max(run.time.last, span.last)};
                if (!shift && (!piece.wholeFrom || slice.summary.end >= *piece.wholeFrom)) {
                    shift = clock.shiftAt(slice.summary.firstOrder);
                }
            }
            run.shift = shift.value_or(Micros());
            for (OverlappingPieces::Member& member : run.slices) {
                member.shift = run.shift;
            }
            run.time.first = piece.wholeFrom ? *piece.wholeFrom - run.shift : run.time.first;
        }
    }
    return runs;
}

bool hasSideTwice(const RecordingFile& file) {
    std::set<std::uint64_t> sides;
    return std::ranges::any_of(
        file.pieces(), [&](const Piece& piece) { return !sides.insert(piece.sideUid).second; });
}

} // namespace

std::vector<OverlappingPieces> pieceRunsOf(const Match& match, const Side& side) {
    std::vector<OverlappingPieces> singles = singlePiecesOf(match, side);
    std::ranges::stable_sort(singles, {}, [](const OverlappingPieces& run) {
        return std::pair(run.time.first, !run.piece.onlyClients.empty());
    });
    std::vector<OverlappingPieces> runs;
    for (OverlappingPieces& next : singles) {
        const auto run = std::ranges::find_if(runs, [&](const OverlappingPieces& earlier) {
            const bool holdsIt =
                earlier.piece.onlyClients.empty() && next.time.last <= earlier.time.last;
            return next.time.first <= earlier.time.last &&
                   (holdsIt || earlier.piece.onlyClients == next.piece.onlyClients);
        });
        if (run == runs.end()) {
            runs.push_back(std::move(next));
            continue;
        }
        // Only a side that was cut off has an unended piece, and a clip of it does not mend that.
        run->piece.ended = run->piece.ended && next.piece.ended;
        run->time.last = std::max(run->time.last, next.time.last);
        run->slices.insert(run->slices.end(), next.slices.begin(), next.slices.end());
    }
    return runs;
}

bool hasOverlappingPieces(const Match& match) {
    std::size_t pieces = 0;
    for (const RecordingFile& file : match.files()) {
        pieces += file.pieces().size();
    }
    return pieces > match.sides().size() &&
           std::ranges::any_of(match.sides(), [&](const Side& side) {
               return pieceRunsOf(match, side).size() < singlePiecesOf(match, side).size();
           });
}

bool joinOverlappingPieces(const std::filesystem::path& file) {
    if (!hasSideTwice(RecordingFile::open(file))) {
        return false;
    }
    DraftFile joined(file, true);
    if (const Match match = Match::open(file); hasOverlappingPieces(match)) {
        clip(match, joined.path(), {.overwrite = true});
    } else {
        return false;
    }
    joined.publish(); // Only now is the file closed, as Windows needs.
    return true;
}

} // namespace syncscope::recorder

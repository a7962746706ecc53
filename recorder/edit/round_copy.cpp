#include "edit/round_copy.hpp"

#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// The records of the first `leadIn` of a side's slices, with all names that it gave before.
RecordLog leadInAndNames(const Match& round, const Side& side, RecordSet kinds,
                         std::size_t leadIn) {
    const Match whole = round.whole();
    RecordLog log;
    const auto add = [&](const RecordLog& more) {
        for (const Record& record : more.records()) {
            log.add(record);
        }
    };
    const std::vector<SliceSummary>& all = whole.side(side.id).slices;
    for (std::size_t slice = 0;
         slice < all.size() && all[slice].firstOrder < side.slices[leadIn].firstOrder; ++slice) {
        add(whole.read(side.id, slice, RecordSet::of({RecordKind::Name})));
    }
    kinds.bits &= ~RecordSet::of({RecordKind::Name, RecordKind::Round}).bits;
    for (std::size_t slice = 0; slice < leadIn; ++slice) {
        add(round.read(side.id, slice, kinds));
    }
    log.sortByOrder();
    return log;
}

} // namespace

RoundCopy::RoundCopy(const Match& round, RecordSet kinds, const Progress& progress)
    : folder_(std::filesystem::temp_directory_path() / fmt::format("syncscope-{:x}", randomId())),
      file_(folder_.get() / "round.syncdb") {
    std::filesystem::create_directory(folder_.get());
    std::filesystem::permissions(folder_.get(), std::filesystem::perms::owner_all);
    RecordingWriter writer(file());
    for (const Side& side : round.sides()) {
        if (side.coverage.empty()) {
            continue;
        }
        const Time from = side.clock.toSide(side.coverage.front().first) - Micros(1);
        const std::size_t piece = writer.addPiece(
            {.info = side.info,
             .sideUid = side.uid,
             .writerVersion = side.writerVersion,
             .origin =
                 side.id == round.server() ? std::optional(side.clock.toSide({})) : std::nullopt,
             .startedUnix = side.startedUnix,
             .wholeFrom = from});
        const auto append = [&](const RecordLog& log) {
            for (const Record& record : log.records()) {
                writer.append(piece, record);
            }
        };
        const auto first = static_cast<std::size_t>(
            std::ranges::find_if(side.slices.begin(), side.slices.end() - 1,
                                 [&](const SliceSummary& each) { return each.start >= from; }) -
            side.slices.begin());
        append(leadInAndNames(round, side, kinds, first));
        for (std::size_t slice = first; slice < side.slices.size(); ++slice) {
            advance(progress, slice, side.slices.size());
            append(round.read(side.id, slice, kinds));
        }
        if (!side.complete) {
            writer.leaveUnended(piece);
        }
    }
    writer.finish();
}

} // namespace syncscope::recorder

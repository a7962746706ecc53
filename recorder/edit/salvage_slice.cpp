#include "edit/salvage_slice.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::recorder {

RecordLog salvageSlice(const RecordingFile& file, const StoredSlice& slice,
                       std::vector<std::string>& problems) {
    const SliceSummary& summary = slice.summary;
    Gap gap{.time = summary.start,
            .until = summary.end,
            .reason = kDamageReason,
            .order = summary.firstOrder};
    RecordLog log;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        const auto kind = static_cast<RecordKind>(index);
        if (summary.count(kind) == 0) {
            continue;
        }
        try {
            const RecordLog part = file.read(slice, RecordSet::of({kind}));
            for (const Record& record : part.records()) {
                log.add(record);
            }
        } catch (const Error& error) {
            problems.emplace_back(error.what());
            // Where a gap's own record is lost, any kind may have been dropped.
            gap.kinds |=
                kind == RecordKind::Gap ? RecordSet::all().bits : RecordSet::of({kind}).bits;
            gap.dropped += summary.count(kind);
        }
    }
    log.sortByOrder();
    if (gap.dropped > 0) {
        // It takes the order of a lost record, so that all others keep theirs.
        for (const Record& record : log.records()) {
            gap.order += orderOf(record) == gap.order ? 1 : 0;
        }
        log.add(gap);
        log.sortByOrder();
    }
    return log;
}

} // namespace syncscope::recorder

#include "models/log_page.hpp"
#include "models/record_text.hpp"
#include "state/short_ids.hpp"

#include <syncscope/schema/record_log.hpp>

#include <QDeadlineTimer>

namespace syncscope::inspector {
namespace {

using recorder::kAllTime;
using recorder::Side;

/// A search shows what it has found this often.
constexpr int kLogFillMs = 200;
/// Spans start short, as all records of a match fill a page in a few ticks, and then double.
constexpr Micros kFirstLogSpan = std::chrono::milliseconds(20);
constexpr Micros kLongestLogSpan = std::chrono::seconds(2);
/// More than a live match's clocks move when they are fitted anew.
constexpr Micros kClockRefit = std::chrono::milliseconds(100);

struct FoundRecord {
    LogKey key;
    Record record;
};

bool takesSide(const LogFilter& filter, const Side& side) {
    return side.info.role == SideRole::Server
               ? filter.server
               : filter.clients &&
                     (filter.client == kNoClient || filter.client == side.info.client);
}

bool takesRecord(const LogFilter& filter, const Record& record) {
    const ClientId client = clientOf(record);
    return filter.client == kNoClient || !filter.server || client == kNoClient ||
           client == filter.client;
}

/// The nearest time, from one on, at which a side that is wanted has a slice.
std::optional<MatchTime> nextSliceTime(const Match& match, const LogFilter& filter, MatchTime from,
                                       bool later) {
    std::optional<MatchTime> nearest;
    for (const Side& side : match.sides()) {
        const auto [first, end] = match.slicesIn(side.id, later ? TimeRange{from, kAllTime.last}
                                                                : TimeRange{kAllTime.first, from});
        if (first < end && takesSide(filter, side)) {
            const MatchTime time =
                later ? std::max(from, side.clock.toMatch(side.slices[first].start))
                      : std::min(from, side.clock.toMatch(side.slices[end - 1].end));
            nearest = !nearest || (time < *nearest) == later ? time : nearest;
        }
    }
    return nearest;
}

/// The records of a range, which borrow from `held`.
std::vector<FoundRecord> recordsIn(const Match& match, const LogFilter& filter, TimeRange range,
                                   std::vector<std::shared_ptr<const void>>& held) {
    std::vector<FoundRecord> found;
    const auto read = [&]<class R>(const Side& side, std::size_t slice, const R& /*blank*/) {
        const auto block = match.withStrays().block<R>(side.id, slice);
        held.push_back(block);
        for (const R& record : block->records) {
            const MatchTime time = side.clock.toMatch(record.time);
            if (range.contains(time) && takesRecord(filter, record)) {
                found.push_back({{time, side.id.value, record.order}, record});
            }
        }
    };
    for (const Side& side : match.sides()) {
        const auto [first, end] = match.slicesIn(side.id, range);
        for (std::size_t slice = first; slice < end && takesSide(filter, side); ++slice) {
            for (std::size_t index = 0; index < kRecordKinds; ++index) {
                const auto kind = static_cast<RecordKind>(index);
                if (filter.kinds.has(kind) && side.slices[slice].count(kind) > 0) {
                    std::visit([&](const auto& blank) { read(side, slice, blank); },
                               blankRecord(kind));
                }
            }
        }
    }
    return found;
}

LogEntry logEntryOf(const Match& match, const FoundRecord& found, std::string_view text) {
    LogEntry entry{.key = found.key,
                   .sideTime = timeOf(found.record),
                   .kind = kindOf(found.record),
                   .atServer = match.side({found.key.side}).info.role == SideRole::Server,
                   .client = clientOf(found.record),
                   .text = exactText(text)};
    if (entry.client == kNoClient) {
        entry.client = match.side({found.key.side}).info.client;
    }
    std::visit(
        [&]<class R>(const R& record) {
            if constexpr (requires { record.tick; }) {
                entry.tick = record.tick;
            }
            if constexpr (requires { record.entity; }) {
                entry.entity = record.entity;
            } else if constexpr (std::is_same_v<R, Rewind>) {
                entry.entity = record.target;
            }
        },
        found.record);
    if (const auto* line = std::get_if<LogLine>(&found.record)) {
        entry.tone = line->level == LogLevel::Error     ? LogEntry::Tone::Bad
                     : line->level == LogLevel::Warning ? LogEntry::Tone::Warning
                                                        : LogEntry::Tone::Plain;
    } else {
        entry.text = withShortIds(entry.text);
        if (entry.kind == RecordKind::Gap || entry.kind == RecordKind::Mark) {
            entry.tone = LogEntry::Tone::Warning;
        }
    }
    return entry;
}

std::vector<std::size_t> sliceCounts(const Match& match) {
    std::vector<std::size_t> counts;
    for (const Side& side : match.sides()) {
        counts.push_back(side.slices.size());
    }
    return counts;
}

} // namespace

std::ptrdiff_t LogPage::countTo(LogKey key) const {
    return std::ranges::upper_bound(entries_, key, {}, &LogEntry::key) - entries_.begin();
}

std::ptrdiff_t LogPage::lacking(LogKey anchor, bool later) const {
    if (later ? last_.time == kAllTime.last : after_.time == kAllTime.first) {
        return 0;
    }
    return kMargin - (later ? std::ssize(entries_) - countTo(anchor) : countTo(anchor));
}

bool LogPage::serves(const Match& match, LogKey anchor) const {
    return slices_ == sliceCounts(match) && files_ == match.files().size() && after_ <= anchor &&
           anchor <= last_ && std::max(lacking(anchor, false), lacking(anchor, true)) < kMargin / 2;
}

void LogPage::fill(const Match& match, LogKey anchor, const recorder::Progress& progress) {
    const bool same = slices_.size() == match.sides().size() && files_ == match.files().size();
    if (same) {
        followGrowth(match);
    }
    // A search that has almost reached the anchor goes on, as when it follows a live match.
    const Micros reach = filter_.text.isEmpty() ? Micros(0) : 5 * kLongestLogSpan;
    if (!same || last_ < after_ || anchor < after_ || last_.time + reach < anchor.time) {
        entries_.clear();
        after_ = last_ = anchor;
    }
    slices_ = sliceCounts(match);
    files_ = match.files().size();
    const QDeadlineTimer deadline(kLogFillMs);
    for (Micros span = kFirstLogSpan; !deadline.hasExpired();
         span = std::min(2 * span, kLongestLogSpan)) {
        if (progress && !progress(0)) {
            throw recorder::Cancelled();
        }
        bool done = true;
        for (const bool later : {true, false}) {
            if (const std::ptrdiff_t wanted = lacking(anchor, later); wanted > 0) {
                extend(match, later, span, wanted);
                done = false;
            }
        }
        trim(anchor);
        if (done) {
            break;
        }
    }
}

/// Gives up the time in which sides have new records, and moves the rest to the new clocks.
void LogPage::followGrowth(const Match& match) {
    if (slices_ == sliceCounts(match)) {
        return;
    }
    MatchTime settled = last_.time;
    for (const Side& side : match.sides()) {
        if (const std::size_t before = slices_[side.id.value]; before < side.slices.size()) {
            settled = std::min(settled, side.clock.toMatch(side.slices[before].start));
        }
    }
    last_ = LogKey::endOf(settled - kClockRefit);
    if (after_.time != kAllTime.first) {
        after_ = LogKey::endOf(after_.time + kClockRefit);
    }
    for (LogEntry& entry : entries_) {
        entry.key.time = match.side({entry.key.side}).clock.toMatch(entry.sideTime);
    }
    std::erase_if(entries_,
                  [&](const LogEntry& each) { return each.key <= after_ || last_ < each.key; });
    std::ranges::sort(entries_, {}, &LogEntry::key);
}

void LogPage::extend(const Match& match, bool later, Micros span, std::ptrdiff_t wanted) {
    LogKey& edge = later ? last_ : after_;
    const auto start = nextSliceTime(match, filter_, edge.time, later);
    if (!start) {
        edge = LogKey::endOf(later ? kAllTime.last : kAllTime.first);
        return;
    }
    const TimeRange range =
        later ? TimeRange{edge.time, *start + span} : TimeRange{*start - span, edge.time};
    std::vector<std::shared_ptr<const void>> held;
    const std::vector<FoundRecord> found = recordsIn(match, filter_, range, held);
    std::vector<const FoundRecord*> outward;
    for (const FoundRecord& each : found) {
        if ((edge < each.key) == later) {
            outward.push_back(&each);
        }
    }
    std::ranges::sort(outward, [&](const FoundRecord* a, const FoundRecord* b) {
        return later ? a->key < b->key : b->key < a->key;
    });
    edge = LogKey::endOf(later ? range.last : range.first - Micros(1));

    std::array<QString, kRecordKinds> kindNames;
    std::vector<LogEntry> added;
    for (std::size_t index = 0; index < outward.size(); ++index) {
        const FoundRecord& each = *outward[index];
        if (std::ssize(added) == wanted) {
            edge = later ? outward[index - 1]->key : each.key;
            break;
        }
        const std::string text = recordText(match, each.record);
        QString& kind = kindNames[each.record.index()];
        kind = kind.isEmpty() ? recordKindText(match, kindOf(each.record)) + ' ' : kind;
        if (filter_.text.isEmpty() ||
            (kind + QString::fromStdString(text)).contains(filter_.text, Qt::CaseInsensitive)) {
            added.push_back(logEntryOf(match, each, text));
        }
    }
    if (later) {
        entries_.insert(entries_.end(), added.begin(), added.end());
    } else {
        entries_.insert(entries_.begin(), added.rbegin(), added.rend());
    }
}

void LogPage::trim(LogKey anchor) {
    constexpr std::ptrdiff_t kKept = 4 * kMargin;
    const std::ptrdiff_t before = countTo(anchor);
    if (std::ssize(entries_) - before > kKept) {
        entries_.resize(static_cast<std::size_t>(before + kKept));
        last_ = entries_.back().key;
    }
    if (before > kKept) {
        after_ = entries_[before - kKept - 1].key;
        entries_.erase(entries_.begin(), entries_.begin() + (before - kKept));
    }
}

} // namespace syncscope::inspector

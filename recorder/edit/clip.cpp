#include <syncscope/recorder/convert/clip.hpp>

#include "analysis/progress_steps.hpp"
#include "edit/clip_names.hpp"
#include "edit/even_clock.hpp"
#include "edit/overlapping_pieces.hpp"
#include "edit/redactor.hpp"
#include "edit/salvage_slice.hpp"
#include "read/left_out.hpp"
#include "store/late_client.hpp"
#include "store/record_times.hpp"

#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/lead_in.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace syncscope::recorder {
namespace {

/// Baselines and pending intents older than this are not looked for.
constexpr Micros kLeadInReach = std::chrono::seconds(60);

/// Names the files that the match lacks, now or since an earlier merge. Empty if it lacks none.
std::string leftOutNote(const Match& match, bool redact) {
    constexpr std::size_t kMostBytes = 500;
    std::set<std::string> names;
    for (const RecordingFile& file : match.files()) {
        if (const auto earlier = leftOutOf(file)) {
            names.insert(*earlier);
        }
    }
    for (const std::string& problem : match.problems()) {
        const bool isOfAnOpenFile =
            std::ranges::any_of(match.files(), [&](const RecordingFile& file) {
                return problem.starts_with(file.path().string() + ": ");
            });
        const std::string name =
            std::filesystem::path(problem.substr(0, problem.find(": "))).filename().string();
        // The metadata that macOS adds never held records.
        if (!isOfAnOpenFile && !name.starts_with("._")) {
            names.insert(name);
        }
    }
    const std::string note = fmt::format("{}", fmt::join(names, ", "));
    // A file may be named after its player.
    return !names.empty() && (redact || note.size() > kMostBytes) ? "some of its match's files"
                                                                  : note;
}

class ClipWriter {
public:
    ClipWriter(const Match& match, const std::filesystem::path& output, const ClipOptions& options)
        : match_(match), options_(options), writer_(output, options.overwrite),
          bookmarks_(bookmarksOf(match)), leftOut_(leftOutNote(match, options.redact)),
          lateClients_(lateClientsOf(match.files())), names_(match, options),
          isSurvey_(names_.needsSurvey()) {
        for (const RecordingFile& file : match.files()) {
            slices_ += (isSurvey_ ? 2 : 1) * file.slices().size();
        }
    }

    void write() {
        if (isSurvey_) {
            writeSides();
            isSurvey_ = false;
        }
        if (options_.redact) {
            redactor_.emplace(match_, names_.usedKeys());
        }
        writeSides();
        if (!piece_) {
            throw Error("nothing was recorded in that range");
        }
        writer_.finish();
    }

private:
    void writeSides() {
        for (const Side& side : match_.sides()) {
            if (side.info.role == SideRole::Server || wants(side.info.client)) {
                const auto late = lateClients_.find(side.uid);
                lateClient_ =
                    late == lateClients_.end() ? std::nullopt : std::optional(late->second);
                for (const OverlappingPieces& run : pieceRunsOf(match_, side)) {
                    writeRun(side, run);
                }
            }
        }
    }

    [[nodiscard]] bool wants(ClientId client) const {
        return options_.clients.empty() || std::ranges::count(options_.clients, client) > 0;
    }

    /// The header of the run's clip; nothing if it has none of the clients.
    [[nodiscard]] std::optional<Piece> headerOf(const Side& side, const OverlappingPieces& run,
                                                Range<Time> range, Micros shift) const {
        Piece piece = run.piece;
        piece.info.client = lateClient_.value_or(piece.info.client);
        if (range.first > run.time.first) {
            piece.wholeFrom = range.first + shift;
            // The clip's moments keep their match times, though it lacks the steps before it.
            if (!side.clockSteps.empty() && piece.origin) {
                piece.origin =
                    (run.piece.wholeFrom ? *piece.origin - run.shift : run.time.first) + shift;
            }
        }
        if (piece.info.role == SideRole::Server && !options_.clients.empty()) {
            std::erase_if(piece.onlyClients, [&](ClientId client) { return !wants(client); });
            if (run.piece.onlyClients.empty()) {
                piece.onlyClients = options_.clients;
            } else if (piece.onlyClients.empty()) {
                return std::nullopt;
            }
        }
        if (!leftOut_.empty()) {
            piece.info.settings[kLeftOutSetting] = leftOut_;
        }
        return piece;
    }

    void writeRun(const Side& side, const OverlappingPieces& run) {
        const TimeRange all = match_.range();
        const Range<Time> range{
            options_.range.first <= all.first
                ? Time::min()
                : side.clock.toSide(std::min(options_.range.first, all.last + Micros(1))),
            options_.range.last >= all.last
                ? Time::max()
                : side.clock.toSide(std::max(options_.range.last, all.first - Micros(1)))};
        const Micros shift =
            range.first > run.time.first ? EvenClock(side).shiftFrom(range.first) : run.shift;
        const auto header = headerOf(side, run, range, shift);
        if (!header || !range.overlaps(run.time)) {
            return;
        }
        wholeFrom_ = header->wholeFrom;
        // A clip that stops before its source does has all that it should.
        beginPiece(*header, run.piece.ended || range.last < run.time.last);
        std::map<std::uint64_t, std::pair<Mark, std::string>> bookmarks;
        copyRecords(side, run, range, range.first > run.time.first, bookmarks);
        for (const MatchMark& mark : bookmarks_) {
            if (mark.side == side.id && range.contains(mark.sideTime) &&
                run.time.contains(mark.sideTime)) {
                std::uint64_t order =
                    kFirstBookmarkOrder +
                    static_cast<std::uint64_t>(mark.sideTime.time_since_epoch().count()) %
                        (kFirstBookmarkOrder / 2);
                while (bookmarks.contains(order)) {
                    ++order;
                }
                bookmarks[order] = {{.time = mark.sideTime,
                                     .client = mark.client,
                                     .source = mark.source,
                                     .order = order},
                                    mark.text};
            }
        }
        for (auto& [order, bookmark] : bookmarks) {
            bookmark.first.text = bookmark.second;
            bookmark.first.time += shift; // On the clock that the clip begins with.
            append(bookmark.first);
        }
        if (!isSurvey_ && lastTime_) {
            for (const NameEntry& name : names_.takeMissing(*lastTime_)) {
                append(name);
            }
        }
    }

    void beginPiece(Piece header, bool ended) {
        if (isSurvey_) {
            names_.survey(header);
            return;
        }
        if (redactor_) {
            redactor_->redact(header);
        }
        lastTime_.reset();
        piece_ = writer_.addPiece(header);
        if (!ended) {
            writer_.leaveUnended(*piece_);
        }
    }

    /// Bookmarks that a source carries are set aside, as they come after all other records. So do
    /// the names that it added, which are added anew.
    void copyRecords(const Side& side, const OverlappingPieces& run, Range<Time> range,
                     bool needsLeadIn,
                     std::map<std::uint64_t, std::pair<Mark, std::string>>& bookmarks) {
        const EvenClock clock(side);
        LeadIn leadIn;
        RecordLog gapsAndNames;
        std::optional<std::uint64_t> passed;
        for (const auto& [file, slice, shift] : run.slices) {
            advance(options_.progress, done_++, slices_);
            const Range<Time> span = clock.spanOf(slice->summary);
            if (span.first > range.last) {
                continue;
            }
            const RecordLog log =
                read(side, *file, *slice, kindsToRead(span.last, range.first, needsLeadIn));
            for (const Record& record : log.records()) {
                const Mark* mark = std::get_if<Mark>(&record);
                if (mark != nullptr && mark->order >= kFirstBookmarkOrder) {
                    if (range.contains(mark->time - shift)) {
                        bookmarks[mark->order] = {*mark, std::string(mark->text)};
                        bookmarks[mark->order].first.time -= shift;
                    }
                    continue;
                }
                const Time time = clock.timeOf(orderOf(record), timeOf(record));
                const bool isName = kindOf(record) == RecordKind::Name;
                if ((passed && orderOf(record) <= *passed) || time > range.last ||
                    (isName && orderOf(record) >= kFirstAddedNameOrder)) {
                    continue;
                }
                passed = orderOf(record);
                const Gap* gap = std::get_if<Gap>(&record);
                if (needsLeadIn && time < range.first) {
                    leadIn.observe(record);
                    if (isName ||
                        (gap != nullptr && clock.timeOf(gap->order, gap->until) >= range.first)) {
                        gapsAndNames.add(record);
                    }
                    continue;
                }
                if (std::exchange(needsLeadIn, false)) {
                    appendLeadIn(leadIn, gapsAndNames);
                }
                append(record);
            }
        }
        if (needsLeadIn) {
            appendLeadIn(leadIn, gapsAndNames);
        }
    }

    /// Where the match skips damage, that becomes a gap.
    [[nodiscard]] RecordLog read(const Side& side, const RecordingFile& file,
                                 const StoredSlice& slice, RecordSet kinds) const {
        try {
            return file.read(slice, kinds);
        } catch (const Error&) {
            if (match_.onDamage() == OnDamage::Refuse) {
                throw;
            }
        }
        // Read through the match, the damage is listed among its problems.
        const Range<Time> span = EvenClock(side).spanOf(slice.summary);
        const auto [from, to] = match_.slicesIn(
            side.id, TimeRange{side.clock.toMatch(span.first), side.clock.toMatch(span.last)});
        for (std::size_t index = from; index < to; ++index) {
            (void)match_.read(side.id, index);
        }
        std::vector<std::string> listedAlready;
        return salvageSlice(file, slice, listedAlready);
    }

    static RecordSet kindsToRead(Time sliceEnd, Time from, bool needsLeadIn) {
        if (!needsLeadIn || sliceEnd >= from) {
            return RecordSet::all();
        }
        RecordSet kinds = sliceEnd + kLeadInReach >= from
                              ? LeadIn::kinds()
                              : RecordSet::of({RecordKind::Connection, RecordKind::Control,
                                               RecordKind::Action, RecordKind::Round});
        kinds.add(RecordKind::Name);
        kinds.add(RecordKind::Gap);
        return kinds;
    }

    void appendLeadIn(const LeadIn& leadIn, const RecordLog& gapsAndNames) {
        RecordLog log = leadIn.inForce();
        for (const Record& record : gapsAndNames.records()) {
            log.add(record);
        }
        log.sortByOrder();
        for (const Record& record : log.records()) {
            append(datedBefore(record, *wholeFrom_));
        }
    }

    void append(Record record) {
        adoptClient(record, lateClient_.value_or(kNoClient));
        const ClientId client = clientOf(record);
        const bool isOfNoOne =
            client == kNoClient && (lateClient_ || kindOf(record) != RecordKind::Packet);
        if (!isOfNoOne && !wants(client)) {
            return;
        }
        if (isSurvey_) {
            names_.survey(record);
            return;
        }
        const auto* name = std::get_if<NameEntry>(&record);
        if (name != nullptr && !names_.keeps(nameKeyOf(*name))) {
            return;
        }
        arena_.clear();
        if (const auto kept = redactor_ ? redactor_->redacted(record, arena_) : record) {
            writer_.append(*piece_, *kept);
            lastTime_ = timeOf(record);
        }
    }

    const Match& match_;
    const ClipOptions& options_;
    RecordingWriter writer_;
    const std::vector<MatchMark> bookmarks_;
    const std::string leftOut_;
    const std::map<std::uint64_t, ClientId> lateClients_;
    std::optional<ClientId> lateClient_; ///< Of the side being written, if it began without one.
    ClipNames names_;
    bool isSurvey_; ///< In a first pass, which only shows the records to `names_`.
    std::optional<Redactor> redactor_;
    Arena arena_;
    std::optional<std::size_t> piece_; ///< The one being written.
    std::optional<Time> wholeFrom_;    ///< Of that piece.
    std::optional<Time> lastTime_;     ///< Of its latest record.
    std::size_t slices_ = 0;
    std::size_t done_ = 0;
};

} // namespace

void clip(const Match& match, const std::filesystem::path& output, const ClipOptions& options) {
    ClipWriter(match, output, options).write();
}

} // namespace syncscope::recorder

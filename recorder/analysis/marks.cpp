#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <charconv>
#include <fstream>

namespace syncscope::recorder {
namespace {

std::filesystem::path bookmarkFileOf(const std::filesystem::path& recording) {
    return std::filesystem::path(recording) += ".bookmarks";
}

/// Takes a number, and the tab after it, off the front of a line.
template <class Integer>
bool takeBookmarkNumber(std::string_view& line, Integer& number) {
    const std::string_view cell = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(line.size(), cell.size() + 1));
    const auto [end, problem] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
    return problem == std::errc() && end == cell.data() + cell.size();
}

void readBookmarks(const Match& match, const std::filesystem::path& file,
                   std::vector<MatchMark>& into) {
    LineReader lines(file);
    while (const auto next = lines.next()) {
        std::string_view line = *next;
        if (trimmed(line).empty()) {
            continue;
        }
        std::uint64_t uid = 0;
        std::int64_t micros = 0;
        ClientId client;
        if (!takeBookmarkNumber(line, uid) || !takeBookmarkNumber(line, micros) ||
            !takeBookmarkNumber(line, client.value) || micros < -kMaxMagnitude ||
            micros > kMaxMagnitude) {
            lines.fail("a bookmark is a side, a time, a client and a note, separated by tabs");
        }
        const Time time{Micros(micros)};
        for (const Side& side : match.sides()) {
            if (side.uid == uid) {
                into.push_back({side.id, time, side.clock.toMatch(time), client,
                                MarkSource::Bookmark, std::string(line)});
            }
        }
    }
}

} // namespace

std::vector<MatchMark> recordedMarks(const Match& match) {
    std::vector<MatchMark> marks;
    for (const Side& side : match.sides()) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            if (side.slices[slice].count(RecordKind::Mark) == 0) {
                continue;
            }
            const auto block = match.block<Mark>(side.id, slice);
            for (const Mark& mark : block->records) {
                marks.push_back({side.id, mark.time, side.clock.toMatch(mark.time),
                                 mark.client == kNoClient ? side.info.client : mark.client,
                                 mark.source, std::string(mark.text)});
            }
        }
    }
    std::ranges::stable_sort(marks, {}, &MatchMark::time);
    return marks;
}

std::vector<MatchMark> bookmarksOf(const Match& match) {
    std::vector<MatchMark> bookmarks;
    for (const RecordingFile& file : match.files()) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(bookmarkFileOf(file.path()), ignored)) {
            readBookmarks(match, bookmarkFileOf(file.path()), bookmarks);
        }
    }
    if (!bookmarks.empty()) {
        const std::vector<MatchMark> carried = recordedMarks(match);
        std::erase_if(bookmarks, [&](const MatchMark& bookmark) {
            return std::ranges::any_of(carried, [&](const MatchMark& mark) {
                return mark.side == bookmark.side && mark.sideTime == bookmark.sideTime &&
                       mark.text == bookmark.text;
            });
        });
    }
    std::ranges::stable_sort(bookmarks, {}, &MatchMark::time);
    return bookmarks;
}

void addBookmark(const Match& match, MatchTime time, ClientId client, std::string_view note,
                 BookmarkSide preferred) {
    if (note.size() > kMaxBookmarkBytes) {
        throw Error("a bookmark's note may take " + std::to_string(kMaxBookmarkBytes) + " bytes");
    }
    const auto own = match.sideOf(client, time);
    std::vector<SideId> sides = serverSides(match);
    if (own) {
        sides.insert(preferred == BookmarkSide::Client ? sides.begin() : sides.end(), *own);
    }
    const auto covering =
        std::ranges::find_if(sides, [&](SideId id) { return covers(match.side(id), time); });
    const Side& side = match.side(
        covering != sides.end() ? *covering : match.server().value_or(own.value_or(SideId{})));
    if (isImportedCopy(side.files.front())) {
        throw Error("bookmarks are kept beside a recording; make one with 'syncscope import'");
    }
    std::string text(note);
    std::ranges::replace_if(text, [](char each) { return each == '\n' || each == '\r'; }, ' ');

    const std::filesystem::path file = bookmarkFileOf(side.files.front());
    std::ofstream out(file, std::ios::app | std::ios::binary);
    out << std::to_string(side.uid) + '\t' +
               std::to_string(side.clock.toSide(time).time_since_epoch().count()) + '\t' +
               std::to_string(client.value) + '\t' + text + '\n'
        << std::flush;
    if (!out) {
        throw Error("cannot write " + printable(file.string()) +
                    "; copy the recording to a folder that you may write to");
    }
}

} // namespace syncscope::recorder

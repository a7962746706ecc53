#include <syncscope/recorder/internal/bookmark_edit.hpp>

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {

void editBookmark(const Match& match, const MatchMark& bookmark,
                  std::optional<std::string_view> note) {
    if (note && note->size() > kMaxBookmarkBytes) {
        throw Error(fmt::format("a bookmark's note may take {} bytes", kMaxBookmarkBytes));
    }
    const std::string place =
        fmt::format("{}\t{}\t{}", match.side(bookmark.side).uid,
                    bookmark.sideTime.time_since_epoch().count(), bookmark.client.value);
    std::string edited = note ? fmt::format("{}\t{}", place, *note) : "";
    std::ranges::replace_if(edited, [](char each) { return each == '\n' || each == '\r'; }, ' ');

    for (const RecordingFile& recording : match.files()) {
        const auto file = std::filesystem::path(recording.path()) += ".bookmarks";
        if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
            continue;
        }
        std::string text;
        bool found = false;
        for (LineReader lines(file); const auto line = lines.next();) {
            if (found || (*line != place + '\t' + bookmark.text &&
                          (*line != place || !bookmark.text.empty()))) {
                (text += *line) += '\n';
            } else {
                found = true;
                text += note ? edited + '\n' : "";
            }
        }
        if (found) {
            OutputFile out(file, true);
            out.write(text);
            out.finish();
            return;
        }
    }
    throw Error("this bookmark is in no .bookmarks file: one that came with a clip is part of the "
                "recording, which never changes");
}

} // namespace syncscope::recorder

#include "state/loaded_match.hpp"

#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/internal/readable_inputs.hpp>
#include <syncscope/schema/error.hpp>

namespace syncscope::inspector {

LoadedMatch::LoadedMatch(Match opened)
    : match(std::move(opened)), overview(recorder::overviewOf(match)),
      connected(std::make_shared<recorder::ConnectedTimes>(recorder::connectedTimes(match))) {
    readMarks();
}

LoadedMatch LoadedMatch::open(std::span<const std::filesystem::path> inputs) {
    // Whole-match series are kept as points, so records are needed only around the playhead.
    constexpr std::size_t kCacheBytes = 36'000'000;
    recorder::ReadableInputs readable;
    try {
        readable = recorder::makeReadable(inputs);
    } catch (const UsageError& error) {
        throw Error(std::string(error.what()) + " ('syncscope open' takes such options)");
    }
    return LoadedMatch(Match::open(
        readable.recordings, {.onDamage = recorder::OnDamage::Skip, .cacheBytes = kCacheBytes}));
}

void LoadedMatch::readMarks() {
    bookmarkProblem.clear();
    try {
        marks = recorder::distinctMarks(match);
    } catch (const Error& error) {
        bookmarkProblem = plainText(error.what());
        marks = recorder::recordedMarks(match);
    }
}

bool LoadedMatch::mayGrow() const {
    return !std::ranges::all_of(match.files(), &recorder::RecordingFile::finished);
}

std::vector<QString> LoadedMatch::warnings(bool live) const {
    std::vector<QString> lines;
    if (const auto problems = match.problems(); !problems.empty()) {
        lines.push_back("Damaged in " + countText(problems.size(), "place") +
                        "; the rest is shown. " + plainText(problems.front()));
    }
    if (!live && !std::ranges::all_of(match.sides(), &recorder::Side::complete)) {
        lines.emplace_back("Incomplete: a side has no end marker, so its last moments may be "
                           "missing. Its writer was stopped, or is still running.");
    }
    if (const std::uint64_t dropped = match.droppedRecords(); dropped > 0) {
        lines.push_back("The recorder dropped " + countText(dropped, "record") +
                        "; the timeline shows the gaps.");
    }
    for (const recorder::RecordingFile& file : match.files()) {
        for (const std::string& note : recorder::sourceOf(file.path()).notes) {
            lines.push_back(plainText(note) + ".");
        }
    }
    if (!bookmarkProblem.isEmpty()) {
        lines.push_back("Bookmarks are not shown: " + bookmarkProblem);
    }
    return lines;
}

} // namespace syncscope::inspector

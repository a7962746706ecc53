#include "cli/console.hpp"

#include "edit/salvage_slice.hpp"
#include "store/system.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/text/output_file.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace syncscope::cli {
namespace {

std::atomic<bool> progressIsShown = false;

} // namespace

// A signal handler calls it too.
void eraseProgress() {
    if (progressIsShown.exchange(false)) {
        recorder::writeToStandardError("\r\x1b[K");
    }
}

void print(std::string_view result) {
    eraseProgress();
    recorder::OutputFile out("-", false);
    out.write(result);
    out.finish();
}

void tell(std::string_view message) {
    eraseProgress();
    std::fputs(("syncscope: " + recorder::printable(message) + "\n").c_str(), stderr);
}

recorder::Progress showProgress(std::string label) {
    using Clock = std::chrono::steady_clock;
    return [label = std::move(label), onTerminal = recorder::standardErrorIsTerminal(),
            due = Clock::now() + std::chrono::milliseconds(500)](double share) mutable {
        if (onTerminal && Clock::now() >= due) {
            due = Clock::now() + std::chrono::milliseconds(100);
            progressIsShown = true;
            const std::string done = share > 0 ? fmt::format(" {:.0f}%", 100 * share) : "";
            std::fputs(fmt::format("\r{}...{}\x1b[K", label, done).c_str(), stderr);
        }
        return true;
    };
}

std::vector<std::filesystem::path> incompleteFiles(const recorder::Match& match) {
    std::vector<std::filesystem::path> paths;
    for (const recorder::RecordingFile& file : match.files()) {
        if (!std::ranges::all_of(file.pieces(), &recorder::Piece::ended)) {
            paths.push_back(file.path());
        }
    }
    return paths;
}

Outcome outcomeOf(const recorder::Match& match) {
    constexpr std::size_t kMostLines = 20;
    std::vector<std::string> lines;
    for (const std::string& problem : match.problems()) {
        lines.push_back("left out: " + problem);
    }
    for (const std::filesystem::path& file : incompleteFiles(match)) {
        lines.push_back(recorder::isImportedCopy(file)
                            ? recorder::sourceNameOf(file) + ": the recording is incomplete"
                            : file.string() +
                                  ": the recording is incomplete: it is still being written, "
                                  "was cut off, or was copied without its -wal file");
    }
    if (const std::size_t all = lines.size(); all > kMostLines + 1) {
        lines.resize(kMostLines);
        lines.push_back(fmt::format("{} more files or parts are incomplete or damaged; 'syncscope "
                                    "verify' lists them",
                                    all - kMostLines));
    }
    std::ranges::for_each(lines, tell);
    std::uint64_t lost = 0;
    for (const recorder::Side& side : match.sides()) {
        for (const Gap& gap : side.gaps) {
            lost += gap.reason == recorder::kDamageReason ? gap.dropped : 0;
        }
    }
    if (lost > 0) {
        tell(fmt::format("damage to an earlier file lost {}; 'syncscope info' lists the gaps",
                         recorder::counted(lost, "record")));
    }
    if (match.droppedRecords() > lost) {
        tell(fmt::format("the recorder dropped {}; 'syncscope info' lists the gaps",
                         recorder::counted(match.droppedRecords() - lost, "record")));
    }
    return match.complete() ? Outcome::Done : Outcome::Incomplete;
}

} // namespace syncscope::cli

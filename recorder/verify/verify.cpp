#include "analysis/progress_steps.hpp"
#include "query/state_tables.hpp"
#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>
#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kMostProblemsListed = 20;

/// The rows behind the SQL views repeat the records, and no checksum covers them.
void checkViewRows(const RecordingFile& file, std::vector<std::string>& problems) {
    std::int64_t packets = 0;
    std::uint64_t bytes = 0;
    for (const StoredSlice& slice : file.slices()) {
        for (const FlowSummary& flow : slice.summary.flows) {
            packets += flow.packets;
            bytes += flow.bytes;
        }
    }
    try {
        Database database = openWithViews(file.path());
        Statement structure = database.prepare("PRAGMA main.quick_check(1)");
        if (structure.next() && structure.text(0) != "ok") {
            problems.push_back("SQLite's integrity check fails: " + std::string(structure.text(0)));
            return;
        }
        Statement sums = database.prepare("SELECT count(*), sum(bytes) FROM packets");
        if (sums.next() &&
            (sums.integer(0) != packets || static_cast<std::uint64_t>(sums.integer(1)) != bytes)) {
            problems.emplace_back("its SQL view of packets differs from its records; 'syncscope "
                                  "recover' rebuilds the views");
        }
    } catch (const Error& error) {
        problems.emplace_back(error.what());
    }
}

std::vector<std::string> damageOf(const RecordingFile& file, const Progress& progress) {
    std::vector<std::string> problems = file.problems();
    std::size_t done = 0;
    for (const StoredSlice& slice : file.slices()) {
        advance(progress, done++, file.slices().size());
        for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
            try {
                Arena arena;
                file.read(slice, static_cast<RecordKind>(kind), arena, [](const Record&) {});
            } catch (const Error& error) {
                problems.emplace_back(error.what());
            }
        }
    }
    dropRepeats(problems);
    // A file that is still written may have grown since its slices were listed.
    if (problems.empty() && file.finished()) {
        checkViewRows(file, problems);
    }
    return problems;
}

} // namespace

void ProblemList::add(Severity severity, std::string check, const Side& side, std::string message) {
    const auto same = std::ranges::find(flaws_, message, &Flaw::message);
    if (same != flaws_.end()) {
        same->where += ", " + sideName(match_, side);
    } else {
        flaws_.push_back({severity, std::move(check), sideName(match_, side), std::move(message)});
    }
}

std::vector<std::size_t> sampledSlices(const Side& side, RecordKind kind) {
    constexpr std::size_t kSamples = 20;
    std::vector<std::size_t> all;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        const SliceSummary& summary = side.slices[slice];
        if (summary.count(kind) > 0 && covers(side, side.clock.toMatch(summary.start))) {
            all.push_back(slice);
        }
    }
    std::vector<std::size_t> some;
    const std::size_t count = std::min(all.size(), kSamples);
    for (std::size_t sample = 0; sample < count; ++sample) {
        some.push_back(all[sample * all.size() / count]);
    }
    return some;
}

std::optional<std::int64_t> prevailing(std::vector<std::int64_t> samples) {
    std::ranges::sort(samples);
    HitCount count;
    for (const std::int64_t sample : samples) {
        count.add(sample == samples[samples.size() / 2]);
    }
    return count.atLeast(0.8) ? std::optional(samples[samples.size() / 2]) : std::nullopt;
}

std::vector<Flaw> verifyFiles(std::span<const std::filesystem::path> files,
                              const Progress& progress) {
    std::vector<Flaw> flaws;
    const double share = 1 / static_cast<double>(files.size());
    double done = 0;
    for (const std::filesystem::path& path : files) {
        std::vector<std::string> problems = damageOf(RecordingFile::open(path, OnDamage::Skip),
                                                     stageOf(progress, done, done + share));
        done += share;
        if (const std::size_t all = problems.size(); all > kMostProblemsListed) {
            problems.resize(kMostProblemsListed);
            problems.push_back(fmt::format("{} more parts are damaged", all - kMostProblemsListed));
        }
        const std::string name = path.string();
        for (const std::string& problem : problems) {
            flaws.push_back(
                {Severity::Damage, "integrity", name,
                 problem.substr(problem.starts_with(name + ": ") ? name.size() + 2 : 0)});
        }
    }
    return flaws;
}

std::vector<Flaw> verifyIntegration(const Match& match) {
    ProblemList problems(match);
    for (const Side& side : match.sides()) {
        checkTaps(match, side, problems);
        checkTime(match, side, problems);
    }
    // The other checks join the sides by tick, and one round is sample enough.
    const Round longest = std::ranges::max(
        match.rounds(), {}, [](const Round& each) { return each.time.last - each.time.first; });
    const Match round = match.rounds().size() > 1 ? match.round(longest.number) : match;
    for (const Side& side : round.sides()) {
        checkPackets(round, side, problems);
        if (side.info.role == SideRole::Server) {
            checkValueRanges(round, side, problems);
            checkClaims(round, side, problems);
        } else {
            checkClientStates(round, side, problems);
            checkPrecision(round, side, problems);
        }
    }
    std::vector<Flaw> all = problems.take();
    std::ranges::stable_sort(all, {}, &Flaw::severity);
    return all;
}

} // namespace syncscope::recorder

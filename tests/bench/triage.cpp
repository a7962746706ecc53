// Whether triage finds five planted bugs in their builds, and what it costs.

#include "bench/bench.hpp"
#include "recorder/styles/match.hpp"

#include <syncscope/recorder/internal/triage.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace syncscope::bench {
namespace {

struct FleetBug {
    std::string_view fault;
    std::vector<std::string> builds;
};

const std::vector<std::string> kFleetBuilds{"410", "411", "412"};
/// The first two have one cause, in different fields.
const std::vector<FleetBug> kFleetBugs{{"turn-rate", {"410", "411", "412"}},
                                       {"boost-wait", {"412"}},
                                       {"replay-short", {"410"}},
                                       {"warp-blended", {"411", "412"}},
                                       {"sent-once", {"410", "411"}}};
/// Each bug strikes one match in so many of its builds.
constexpr std::size_t kMatchesPerStrike = 16;

/// Returns the bug of each faulty match, by the match's id.
std::map<std::string, const FleetBug*> playFleet(const std::filesystem::path& folder,
                                                 std::size_t matches, std::uint64_t firstSeed) {
    using namespace styles;
    constexpr std::array kLinks{"broadband", "wifi", "mobile", "awful"};
    std::map<std::string, const FleetBug*> truth;
    for (std::size_t number = 0; number < matches; ++number) {
        const std::uint64_t seed = firstSeed + number;
        const std::string& build = kFleetBuilds[number % kFleetBuilds.size()];
        const std::size_t turn = number / kFleetBuilds.size();
        const std::size_t round = turn / kMatchesPerStrike;
        const std::size_t slot = turn % kMatchesPerStrike;
        const Style style = round % 2 == 0 ? Style::Ticked : Style::Commands;
        Setup setup = soundSetup(style, Depth::Full, kLinks[turn % kLinks.size()], seed);
        const bool isFaulty =
            slot < kFleetBugs.size() && std::ranges::count(kFleetBugs[slot].builds, build) > 0;
        if (isFaulty) {
            const Fault& fault = *std::ranges::find(faults(), kFleetBugs[slot].fault, &Fault::name);
            setup = faultySetup(fault, style, Depth::Full,
                                std::string(fault.links[round % fault.links.size()]), seed);
        }
        setup.build = build;
        std::filesystem::create_directories(folder / build);
        const Outcome outcome = recordMatch(setup, folder / build / fmt::format("{}.syncdb", seed));
        if (isFaulty && outcome.firstEffect) {
            truth[fmt::format("skiffs-{}", seed)] = &kFleetBugs[slot];
        }
    }
    return truth;
}

struct TriageCost {
    double wall = 0;
    double cpu = 0;
    double megabytes = 0;
};

/// In a process of its own, so that its peak memory is its own.
TriageCost costOfTriage(const std::filesystem::path& folder) {
    const double start = wallSeconds();
    const pid_t child = fork();
    if (child == 0) {
        const std::filesystem::path program =
            std::filesystem::read_symlink("/proc/self/exe").parent_path() / "syncscope";
        execl(program.c_str(), "syncscope", "triage", folder.c_str(), "--force", "-o",
              (folder / "triage.json").c_str(), nullptr);
        _exit(1);
    }
    int status = 0;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child || status != 0) {
        throw Error("syncscope triage failed");
    }
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    };
    return {wallSeconds() - start, seconds(usage.ru_utime) + seconds(usage.ru_stime),
            static_cast<double>(usage.ru_maxrss) / 1000};
}

bool groupsAreRight(const recorder::Triage& triage,
                    const std::map<std::string, const FleetBug*>& truth) {
    std::set<const FleetBug*> found;
    bool right = true;
    for (const recorder::FindingGroup& group : triage.groups) {
        const auto planted = truth.find(group.examples.front().moment.matchId);
        std::vector<std::string> builds;
        std::ranges::transform(group.builds, std::back_inserter(builds),
                               &recorder::GroupInBuild::build);
        const bool isBug = group.causeClass != recorder::CauseClass::Suspect;
        const bool fits = planted != truth.end() && builds == planted->second->builds &&
                          (!isBug || found.insert(planted->second).second);
        right = right && (fits || !isBug);
        fmt::print("  {:<44} {:<8} {:>4} matches in {:<12} {:<7} {}{}\n", group.fingerprint,
                   className(group.causeClass), group.matches,
                   fmt::format("{}", fmt::join(builds, " ")), trendName(group.trend),
                   planted == truth.end() ? "sound" : planted->second->fault,
                   fits || !isBug ? "" : "  WRONG");
    }
    return right && found.size() == kFleetBugs.size();
}

bool runTriageBench(const Arguments& arguments) {
    const auto matches = static_cast<std::size_t>(arguments.number("--matches", 500));
    const std::filesystem::path folder =
        arguments.text("--keep").value_or((scratchFolder() / "fleet").string());
    const auto truth =
        playFleet(folder, matches, static_cast<std::uint64_t>(arguments.number("--seed", 1)));
    std::filesystem::remove(recorder::TriageIndex::usualPlace(folder));
    const TriageCost first = costOfTriage(folder);
    const TriageCost second = costOfTriage(folder);
    fmt::print("{} matches of 30 s, {} of them faulty\n", matches, truth.size());
    fmt::print("  first run   {:.2f} s, {:.2f} s of CPU, {:.0f} MB\n", first.wall, first.cpu,
               first.megabytes);
    fmt::print("  second run  {:.3f} s ({:.2f}%; target 2%), {:.3f} s of CPU\n", second.wall,
               100 * second.wall / first.wall, second.cpu);
    fmt::print("  index       {} B a match\n",
               std::filesystem::file_size(recorder::TriageIndex::usualPlace(folder)) / matches);
    return groupsAreRight(recorder::TriageIndex(recorder::TriageIndex::usualPlace(folder)).read(),
                          truth);
}

} // namespace

SYNCSCOPE_BENCHMARK(triage, "Triage of three builds with five planted bugs",
                    "[--matches N] [--seed N] [--keep FOLDER]", InAll::Yes, runTriageBench)

} // namespace syncscope::bench

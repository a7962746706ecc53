// How often the diagnosis is right, from seeds that it has never seen.

#include "bench/moba_match.hpp"
#include "recorder/trials/trial.hpp"

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/recorder/convert/clip.hpp>

#include <fmt/core.h>

namespace syncscope::bench {
namespace {

using namespace recorder;
using test::Trial;

void printMeasure(std::string_view measure, const std::string& figure, std::string_view target,
                  bool met) {
    fmt::print("{:<54} {:<30} {:<16} {}\n", measure, figure, target, met ? "met" : "MISSED");
    std::fflush(stdout);
}

struct Tally {
    int trials = 0;
    int right = 0;
    int otherFaults = 0; ///< Trials with a bug or cheat of another cause or client.

    [[nodiscard]] double percent() const { return trials == 0 ? 0 : 100.0 * right / trials; }
};

/// A trial in which the fault never takes effect does not count.
Tally tryCause(Cause cause, int trials, bool clip, netcore::Random& seeds) {
    std::vector<Fault> forms;
    for (int fault = 0; fault < FAULT_COUNT; ++fault) {
        if (causeName(cause) == fault_info(static_cast<Fault>(fault))->cause) {
            forms.push_back(static_cast<Fault>(fault));
        }
    }
    Tally tally;
    while (!forms.empty() && tally.trials < trials) {
        const Trial trial = Trial::planted(forms[tally.trials % forms.size()], seeds.next(), clip);
        const auto place = scratchFolder() / (clip ? "trial" : "trial.syncdb");
        const auto effect = trial.play(place);
        if (!effect) {
            continue;
        }
        const Diagnosis diagnosis = diagnose(Match::open(place));
        const bool right = test::findsFault(diagnosis, trial, *effect);
        const bool others = std::ranges::any_of(diagnosis.findings, [&](const Finding& each) {
            return test::isFault(each) &&
                   (each.cause != cause ||
                    each.client.value != static_cast<std::uint32_t>(trial.game.player));
        });
        tally = {tally.trials + 1, tally.right + (right ? 1 : 0),
                 tally.otherFaults + (others ? 1 : 0)};
        if (!right || others) {
            fmt::print(stderr, "{} at tick {}: {}\n{}", right ? "more than the fault" : "missed",
                       effect->value, trial.command(), test::faultsText(diagnosis));
        }
    }
    return tally;
}

void measurePlanted(const Arguments& arguments, netcore::Random& seeds) {
    const auto trials = static_cast<int>(arguments.number("--trials", 40));
    const auto only = arguments.text("--cause");
    if (only && !parseCause(*only)) {
        throw UsageError(fmt::format("--cause {}: there is no such cause", *only));
    }
    double worstWhole = 100;
    double worstClip = 100;
    fmt::print("{:<24} {:>12} {:>18} {:>20}\n", "Planted cause", "All files", "Server + one clip",
               "With another fault");
    for (std::size_t index = 0; index < kCauses && trials > 0; ++index) {
        const auto cause = static_cast<Cause>(index);
        const Tally whole =
            tryCause(cause, !only || parseCause(*only) == cause ? trials : 0, false, seeds);
        const Tally clip = tryCause(cause, whole.trials, true, seeds);
        if (whole.trials > 0) {
            fmt::print("{:<24} {:>12} {:>18} {:>20}\n", causeName(cause),
                       fmt::format("{}/{}", whole.right, whole.trials),
                       fmt::format("{}/{}", clip.right, clip.trials),
                       fmt::format("{}/{}", whole.otherFaults + clip.otherFaults,
                                   whole.trials + clip.trials));
            std::fflush(stdout);
            worstWhole = std::min(worstWhole, whole.percent());
            worstClip = std::min(worstClip, clip.percent());
        }
    }
    fmt::print("\n");
    printMeasure("Right cause, client and tick; the worst cause",
                 fmt::format("{:.1f}%", worstWhole), "at least 95%", worstWhole >= 95);
    printMeasure("The same from the server's file and one clip", fmt::format("{:.1f}%", worstClip),
                 "at least 90%", worstClip >= 90);
}

std::vector<std::string> everyLink() {
    std::vector<std::string> links{"perfect", "broadband", "wifi", "mobile", "awful"};
    for (const char* trace :
         {"5g-urban.csv", "5g-road.csv", "5g-rural.csv", "starlink-far.ping.txt",
          "starlink-down.csv", "wifi-bad.csv", "lte-driving.down"}) {
        if (const auto file = realData(std::string("links/") + trace)) {
            links.push_back(file->string());
        } else {
            fmt::print("The measured link {} is absent, and left out.\n", trace);
        }
    }
    return links;
}

/// Every tenth is a match of the MOBA, on netcore. Returns the command that plays it again.
std::string playSound(int number, std::uint64_t seed, const std::vector<std::string>& all,
                      const std::filesystem::path& file) {
    constexpr double kSeconds = 120;
    const bool ofMoba = number % 10 == 9;
    std::vector<std::string> links;
    for (std::size_t player = 0; player < (ofMoba ? 10 : 3); ++player) {
        links.push_back(all[(seed % all.size() + player) % all.size()]);
    }
    if (!ofMoba) {
        const Trial trial = Trial::sound(seed, kSeconds, links);
        trial.play(file);
        return trial.command();
    }
    std::filesystem::rename(
        recordMatch({.seconds = kSeconds, .world = {.seed = seed}, .links = links}), file);
    std::string command =
        fmt::format("syncscope-moba match --seconds {} --seed {}", kSeconds, seed);
    for (const std::string& link : links) {
        command += " --link " + link;
    }
    return command;
}

/// Returns false if a sound match raised a bug or a cheat.
bool measureSound(int matches, netcore::Random& seeds) {
    const std::vector<std::string> links = everyLink();
    const auto file = scratchFolder() / "sound.syncdb";
    const auto clipped = scratchFolder() / "clip.syncdb";
    std::size_t faults = 0;
    std::size_t corrections = 0;
    std::size_t explained = 0;
    for (int number = 0; number < matches; ++number) {
        const std::string command = playSound(number, seeds.below(1'000'000'000), links, file);
        const Match match = Match::open(file);
        const MatchTime start = match.range().first + fromSeconds(seeds.between(1, 89));
        const ClientId client = match.clients()[seeds.below(match.clients().size())].id;
        clip(match, clipped,
             {.range = {start, start + std::chrono::seconds(30)},
              .clients = {client},
              .overwrite = true});

        const Diagnosis whole = diagnose(match);
        const Diagnosis part = diagnose(Match::open(clipped));
        corrections += whole.corrections.size();
        explained += whole.explained();
        const auto found = std::ranges::count_if(whole.findings, test::isFault) +
                           std::ranges::count_if(part.findings, test::isFault);
        faults += static_cast<std::size_t>(found);
        if (found > 0 || 100 * whole.explained() < 99 * whole.corrections.size()) {
            fmt::print(stderr, "{} of {} explained, clipped at {:.6f} s for client {}: {}\n{}{}",
                       whole.explained(), whole.corrections.size(),
                       toSeconds(start.time_since_epoch()), client.value, command,
                       test::faultsText(whole), test::faultsText(part));
        }
    }
    const double percent = corrections == 0 ? 100
                                            : 100.0 * static_cast<double>(explained) /
                                                  static_cast<double>(corrections);
    printMeasure(fmt::format("Bugs and cheats in {} sound matches and their clips", matches),
                 std::to_string(faults), "none", faults == 0);
    printMeasure("Their corrections with a known cause",
                 fmt::format("{:.2f}% of {}", percent, corrections), "at least 99%", percent >= 99);
    return faults == 0;
}

/// Predicts from one match, and plays it again at delays where 2 to 50% of frames should starve.
void measureTuning(netcore::Random& seeds) {
    double worst = 0;
    int reruns = 0;
    const auto compare = [&](const std::function<std::filesystem::path(double bufferMs)>& play) {
        const Tuning predicted =
            tune(Match::open(play(150)), {.step = std::chrono::milliseconds(25)});
        for (const TuningPoint& point : predicted.overall.points) {
            if (point.starvedShare >= 0.02 && point.starvedShare <= 0.5) {
                const Tuning rerun =
                    tune(Match::open(play(toMillis(point.delay))), {.longest = {}});
                worst = std::max(worst, 100 * std::abs(point.starvedShare -
                                                       rerun.overall.recordedStarvedShare.value()));
                ++reruns;
            }
        }
    };
    for (const char* link : {"broadband", "wifi", "mobile"}) {
        const std::uint64_t seed = seeds.below(1'000'000'000);
        compare([&](double bufferMs) {
            Trial trial{.links = {link}};
            trial.game.seed = seed;
            trial.game.seconds = 60;
            trial.game.buffer_ms = bufferMs;
            trial.play(scratchFolder() / "tuned.syncdb");
            return scratchFolder() / "tuned.syncdb";
        });
        compare([&](double bufferMs) {
            moba::MatchOptions options{
                .seconds = 60, .world = {.players = 2, .seed = seed}, .links = {link}};
            options.client.buffering = netcore::Buffering::Fixed;
            options.client.buffer = fromSeconds(bufferMs / 1000);
            return recordMatch(options);
        });
    }
    printMeasure("Starved share, predicted against rerun; the worst",
                 fmt::format("{:.2f} points in {} reruns", worst, reruns), "within 1 point",
                 worst <= 1);
}

void measureSpeed(const Arguments& arguments, std::uint64_t seed) {
    const auto given = arguments.text("--long");
    const auto file = given ? std::filesystem::path(*given)
                            : recordMatch({.seconds = 60 * arguments.number("--minutes", 40),
                                           .world = {.seed = seed}});
    const auto cost = [&](double share) {
        const double begun = threadCpuSeconds();
        const Match match = Match::open(file);
        const TickRange ticks = match.ticks().value();
        diagnose(match,
                 {.ticks = TickRange{
                      ticks.first,
                      ticks.first + static_cast<std::int64_t>(
                                        share * static_cast<double>(ticks.last - ticks.first))}});
        return std::pair(threadCpuSeconds() - begun,
                         toSeconds(match.range().last - match.range().first) / 60);
    };
    const double quarter = cost(0.25).first;
    const auto [seconds, minutes] = cost(1);
    printMeasure(fmt::format("Analysis of {:.0f} minutes: CPU time", minutes),
                 fmt::format("{:.1f} s; a quarter, {:.1f} s", seconds, quarter), "10 s for 40",
                 seconds / minutes <= 0.25);
    printMeasure("The benchmark's peak memory", fmt::format("{:.0f} MB", peakMemoryMb()),
                 "at most 500 MB", peakMemoryMb() <= 500);
}

bool runDiagnosis(const Arguments& arguments) {
    const auto fresh = static_cast<double>(std::chrono::system_clock::now().time_since_epoch() /
                                           std::chrono::milliseconds(1) % 1'000'000'000);
    const auto seed = static_cast<std::uint64_t>(arguments.number("--seed", fresh));
    const auto part = arguments.text("--part");
    if (part && part != "planted" && part != "sound" && part != "tune" && part != "speed") {
        throw UsageError("--part takes planted, sound, tune or speed");
    }
    fmt::print("Seed {}. Each miss goes to standard error with the command that repeats it.\n\n",
               seed);
    netcore::Random root(seed);
    std::array seeds{netcore::Random(root.next()), netcore::Random(root.next()),
                     netcore::Random(root.next())};
    if (part.value_or("planted") == "planted") {
        measurePlanted(arguments, seeds[0]);
    }
    const bool sound = part.value_or("sound") != "sound" ||
                       measureSound(static_cast<int>(arguments.number("--matches", 100)), seeds[1]);
    if (part.value_or("tune") == "tune") {
        measureTuning(seeds[2]);
    }
    if (part.value_or("speed") == "speed") {
        measureSpeed(arguments, seed);
    }
    return sound;
}

} // namespace

SYNCSCOPE_BENCHMARK(
    diagnosis, "planted faults found, false findings, tune's predictions and the speed of analysis",
    "[--seed S] [--part planted|sound|tune|speed] [--trials N] [--cause NAME] [--matches N] "
    "[--minutes N] [--long FILE]",
    InAll::No, runDiagnosis)

} // namespace syncscope::bench

// How often the diagnosis is right, from seeds that it has never seen.

#include "bench/diagnosis_styles.hpp"
#include "bench/moba_match.hpp"
#include "recorder/trials/trial.hpp"

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/recorder/convert/clip.hpp>

#include <fmt/format.h>

namespace syncscope::bench {
namespace {

using namespace recorder;
using test::Trial;

struct Tally {
    int trials = 0;
    int right = 0;
    int named = 0;       ///< Trials with the right cause and client, at whatever tick.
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
        const bool named = std::ranges::any_of(diagnosis.findings, [&](const Finding& each) {
            return test::isFault(each) && each.cause == cause &&
                   each.client.value == static_cast<std::uint32_t>(trial.game.player);
        });
        tally = {tally.trials + 1, tally.right + (right ? 1 : 0),
                 tally.named + (right || named ? 1 : 0), tally.otherFaults + (others ? 1 : 0)};
        if (!right || others) {
            fmt::print(stderr, "{} at tick {}: {}\n{}", right ? "more than the fault" : "missed",
                       effect->tick.value, trial.command(), test::faultsText(diagnosis));
        }
    }
    return tally;
}

void measurePlanted(const Arguments& arguments, netcore::Random& seeds) {
    const auto trials = static_cast<int>(arguments.number("--trials", 40));
    const auto only = arguments.text("--cause");
    double worstWhole = 100;
    double worstClip = 100;
    fmt::print("{:<24} {:>12} {:>18} {:>13} {:>20}\n", "Planted cause", "All files",
               "Server + one clip", "At any tick", "With another fault");
    for (std::size_t index = 0; index < kCauses && trials > 0; ++index) {
        const auto cause = static_cast<Cause>(index);
        const Tally whole =
            tryCause(cause, !only || parseCause(*only) == cause ? trials : 0, false, seeds);
        const Tally clip = tryCause(cause, whole.trials, true, seeds);
        if (whole.trials > 0) {
            fmt::print("{:<24} {:>12} {:>18} {:>13} {:>20}\n", causeName(cause),
                       fmt::format("{}/{}", whole.right, whole.trials),
                       fmt::format("{}/{}", clip.right, clip.trials),
                       fmt::format("{}/{}", whole.named + clip.named, whole.trials + clip.trials),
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

/// Varies what a studio might set, and returns those options as the command line takes them.
std::string varySettings(moba::MatchOptions& options, netcore::Random& random) {
    std::string words;
    const auto sometimes = [&](const char* option) {
        const bool chosen = random.chance(0.2);
        words += chosen ? option : "";
        return chosen;
    };
    if (sometimes(" --buffering aligned")) {
        options.client.buffering = netcore::Buffering::Aligned;
    }
    if (sometimes(" --interpolation spline")) {
        options.client.switches.interpolation = netcore::Interpolation::Spline;
    }
    options.client.attachPredictions = sometimes(" --attach-predictions");
    if (sometimes(" --intent-rate 10")) {
        options.client.intentRate = 10;
    }
    if (sometimes(" --snapshot-rate 10")) {
        options.server.session.snapshotRate = 10;
    }
    if (sometimes(" --snapshot-budget 120")) {
        options.server.snapshotBudgetBytes = 120;
    }
    return words;
}

/// Every second one is a match of the MOBA, on netcore. The links are dealt on from match to match.
/// Returns the command that plays it again.
std::string playSound(int number, std::uint64_t seed, const std::vector<std::string>& all,
                      const std::filesystem::path& file) {
    constexpr double kSeconds = 120;
    netcore::Random random(seed);
    const bool ofMoba = number % 2 == 1;
    const std::size_t players = ofMoba ? 4 + 2 * random.below(4) : 3;
    std::vector<std::string> links;
    for (std::size_t player = 0; player < players; ++player) {
        links.push_back(all[(static_cast<std::size_t>(number / 2) + player) % all.size()]);
    }
    if (!ofMoba) {
        const Trial trial = Trial::sound(seed, kSeconds, links);
        trial.play(file);
        return trial.command();
    }
    moba::MatchOptions options{.seconds = kSeconds,
                               .world = {.players = static_cast<int>(players), .seed = seed},
                               .links = links};
    std::string command = fmt::format("syncscope-moba match --seconds {} --players {} --seed {}{}",
                                      kSeconds, players, seed, varySettings(options, random));
    std::filesystem::rename(recordMatch(options), file);
    for (const std::string& link : links) {
        command += " --link " + link;
    }
    return command;
}

/// Returns false if a sound match raised a bug or a cheat.
bool measureSound(int matches, const std::vector<std::string>& links, netcore::Random& seeds) {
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
/// The C game's first match has a fixed buffer, and the MOBA's an adaptive one.
void measureTuning(netcore::Random& seeds) {
    constexpr double kSeconds = 60;
    constexpr std::size_t kMostReruns = 4;
    const auto file = scratchFolder() / "tuned.syncdb";
    double worst = 0;
    int reruns = 0;
    const auto compare = [&](const std::string& name,
                             const std::function<void(std::optional<Micros>)>& play) {
        play(std::nullopt);
        std::vector<TuningPoint> points =
            tune(Match::open(file), {.step = std::chrono::milliseconds(25)}).overall.points;
        std::erase_if(points, [](const TuningPoint& each) {
            return each.starvedShare < 0.02 || each.starvedShare > 0.5;
        });
        for (const TuningPoint& point :
             std::span(points).first(std::min(points.size(), kMostReruns))) {
            play(point.delay);
            const double starved =
                tune(Match::open(file), {.longest = {}}).overall.recordedStarvedShare.value();
            const double off = 100 * std::abs(point.starvedShare - starved);
            if (off > 1) {
                fmt::print(stderr, "{} at {} ms: {:.2f}% predicted, {:.2f}% starved\n", name,
                           toMillis(point.delay), 100 * point.starvedShare, 100 * starved);
            }
            worst = std::max(worst, off);
            ++reruns;
        }
    };
    for (const char* link : {"broadband", "wifi", "mobile"}) {
        const std::uint64_t seed = seeds.below(1'000'000'000);
        compare(fmt::format("the C game on {}, seed {},", link, seed),
                [&](std::optional<Micros> buffer) {
                    Trial trial{.links = {link}};
                    trial.game.seed = seed;
                    trial.game.seconds = kSeconds;
                    trial.game.buffer_ms = buffer ? toMillis(*buffer) : trial.game.buffer_ms;
                    trial.play(file);
                });
        compare(
            fmt::format("the MOBA on {}, seed {},", link, seed), [&](std::optional<Micros> buffer) {
                moba::MatchOptions options{
                    .seconds = kSeconds, .world = {.players = 4, .seed = seed}, .links = {link}};
                if (buffer) {
                    options.client.buffering = netcore::Buffering::Fixed;
                    options.client.buffer = *buffer;
                }
                std::filesystem::rename(recordMatch(options), file);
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
    struct Cost {
        double minutes = 0;
        double wall = 0;
        double cpu = 0;
    };
    const auto costOf = [&](std::int64_t parts) {
        const Cost begun{0, wallSeconds(), processCpuSeconds()};
        const Match match = Match::open(file);
        const TickRange ticks = match.ticks().value();
        diagnose(match, {.ticks = TickRange{ticks.first,
                                            ticks.first + (ticks.last - ticks.first) / parts}});
        return Cost{toSeconds(match.range().last - match.range().first) / 60,
                    wallSeconds() - begun.wall, processCpuSeconds() - begun.cpu};
    };
    const Cost quarter = costOf(4);
    const Cost whole = costOf(1);
    printMeasure(fmt::format("Analysis of {:.0f} minutes", whole.minutes),
                 fmt::format("{:.1f} s ({:.1f} s of CPU)", whole.wall, whole.cpu), "10 s for 40",
                 whole.wall / whole.minutes <= 0.25);
    printMeasure("Its CPU time against that of its first quarter",
                 fmt::format("{:.1f} times", whole.cpu / quarter.cpu), "about 4",
                 whole.cpu <= 5 * quarter.cpu);
    // An update at the end costs what one costs while the match is live: the unsettled seconds.
    const Match match = Match::open(file);
    LiveDiagnosis live;
    live.update(match);
    const double begun = wallSeconds();
    live.update(match);
    const double update = wallSeconds() - begun;
    printMeasure("One live update at its end", fmt::format("{:.2f} s", update), "at most 1 s",
                 update <= 1);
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
    if (const auto cause = arguments.text("--cause"); cause && !parseCause(*cause)) {
        throw UsageError(fmt::format("--cause {}: there is no such cause", *cause));
    }
    const auto game = arguments.text("--game");
    if (game && game != "styles" && game != "samples") {
        throw UsageError("--game takes styles or samples");
    }
    for (const char* option :
         {"--keep", "--style", "--depth", "--fault", "--link", "--match-seed"}) {
        if (arguments.text(option) && game != "styles") {
            throw UsageError(fmt::format("{} needs --game styles", option));
        }
    }
    fmt::print("Seed {}. Each miss goes to standard error with the command that repeats it.\n\n",
               seed);
    const std::vector<std::string> links = everyLink();
    const bool stylesSound = game == "samples" || measureStyles(arguments, seed, links);
    if (game == "styles") {
        return stylesSound;
    }
    netcore::Random root(seed);
    std::array seeds{netcore::Random(root.next()), netcore::Random(root.next()),
                     netcore::Random(root.next())};
    if (part.value_or("planted") == "planted") {
        measurePlanted(arguments, seeds[0]);
    }
    const bool sound =
        part.value_or("sound") != "sound" ||
        measureSound(static_cast<int>(arguments.number("--matches", 100)), links, seeds[1]);
    if (part.value_or("tune") == "tune") {
        measureTuning(seeds[2]);
    }
    if (part.value_or("speed") == "speed") {
        measureSpeed(arguments, seed);
    }
    return sound && stylesSound;
}

} // namespace

SYNCSCOPE_BENCHMARK(
    diagnosis, "planted faults found, false findings, tune's predictions and the speed of analysis",
    "[--seed S] [--part planted|sound|tune|speed] [--trials N] [--cause NAME] [--matches N] "
    "[--minutes N] [--long FILE] [--game styles|samples] [--style-matches N] [--style-trials N] "
    "[--style NAME] [--depth NAME] [--fault NAME] [--link LINK] [--match-seed S] [--keep FOLDER]",
    InAll::No, runDiagnosis)

} // namespace syncscope::bench

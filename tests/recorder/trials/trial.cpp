#include "recorder/trials/trial.hpp"

#include <syncscope/netcore/sim/random.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::test {

using namespace recorder;

namespace {

void chooseVariant(DroneMatch& game, netcore::Random& random) {
    game.seed = random.below(1'000'000'000);
    game.players = 3;
    game.player = static_cast<int>(random.below(3));
    game.smooth = random.chance(0.25);
    game.no_hashes = random.chance(0.25);
}

} // namespace

Trial Trial::planted(Fault fault, std::uint64_t seed, bool clip) {
    netcore::Random random(seed);
    Trial trial;
    DroneMatch& game = trial.game;
    chooseVariant(game, random);
    game.fault = fault;
    game.clip = clip;
    // A clip's start lies in the midst of play.
    game.fault_at = (clip ? 24 : 2) + static_cast<double>(random.below(200)) / 100;
    game.seconds = game.fault_at + 10;
    // A game with no render time has no buffer.
    game.smooth = game.smooth && fault != FAULT_VIEW_WITHOUT_BUFFER &&
                  fault != FAULT_LOST_SNAPSHOTS && fault != FAULT_SHORT_BUFFER &&
                  fault != FAULT_LONG_BUFFER;

    const std::array<const char*, 5> even{"perfect", "broadband", "wifi", "mobile", "awful"};
    const std::array<const char*, 5> uneven{
        "up.delay=5,down.delay=35", "up.delay=45,down.delay=15,jitter=5,loss=0.5",
        "up.delay=15,down.delay=60,jitter=15,loss=2",
        "up.delay=80,down.delay=30,jitter=20,loss=3,burst=2",
        "up.delay=60,down.delay=160,jitter=40,loss=8,burst=3,reorder=2"};
    trial.links = {(clip ? uneven : even)[random.below(5)]};
    return trial;
}

Trial Trial::sound(std::uint64_t seed, double seconds, std::vector<std::string> links) {
    netcore::Random random(seed);
    Trial trial{.links = std::move(links)};
    DroneMatch& game = trial.game;
    chooseVariant(game, random);
    game.seconds = seconds;
    game.unsnapped = random.chance(0.2);
    game.hitches = random.chance(0.5);
    game.rejoin_at = random.chance(0.5) ? std::ceil(random.between(0.1, 0.8) * seconds) : 0;
    return trial;
}

std::optional<Effect> Trial::play(const std::filesystem::path& place) const {
    std::filesystem::remove_all(place);
    std::vector<const char*> names;
    for (const std::string& link : links) {
        names.push_back(link.c_str());
    }
    DroneMatch options = game;
    options.links = names.data();
    options.link_count = names.size();
    options.record = place.c_str();
    DroneResult result;
    if (drone_match_play(&options, &result) != SYNCSCOPE_OK) {
        throw Error(result.error);
    }
    constexpr double kAftermathSeconds = 3;
    if (result.first_effect < 0 ||
        static_cast<double>(result.first_effect) > (game.seconds - kAftermathSeconds) * TICK_RATE) {
        return std::nullopt;
    }
    return Effect{{result.first_effect},
                  result.corrected_at >= 0 ? std::optional(Tick{result.corrected_at})
                                           : std::nullopt};
}

std::string Trial::command() const {
    std::string text =
        fmt::format("syncscope-c-game --seed {} --seconds {:g} --players {} --player "
                    "{} --rejoin {} --fault {} --fault-at {:g}",
                    game.seed, game.seconds, game.players, game.player, game.rejoin_at,
                    fault_info(game.fault)->name, game.fault_at);
    for (const std::string& link : links) {
        text += " --link " + link;
    }
    for (const auto& [on, name] : {std::pair(game.smooth, " --smooth"),
                                   {game.unsnapped, " --unsnapped"},
                                   {game.no_hashes, " --no-hashes"},
                                   {game.hitches, " --hitches"},
                                   {game.clip, " --clip"}}) {
        text += on ? name : "";
    }
    return text;
}

bool isFault(const Finding& finding) {
    return classOf(finding) == CauseClass::Bug || classOf(finding) == CauseClass::Cheat;
}

bool findsFault(const Diagnosis& diagnosis, const Trial& trial, Effect effect) {
    const Cause cause = parseCause(fault_info(trial.game.fault)->cause).value();
    const ClientId client = trial.game.fault == FAULT_LONG_TICK
                                ? kNoClient
                                : ClientId{static_cast<std::uint32_t>(trial.game.player)};
    const TickRange near{effect.tick - 2, effect.tick + 2};
    const auto tells = [&](const Finding& finding) {
        const auto holds = [&](TickRange episode) { return episode.overlaps(near); };
        return finding.cause == cause && finding.client == client &&
               (isFault(finding) ? near.contains(finding.ticks.first)
                                 : std::ranges::any_of(finding.episodes, holds));
    };
    const auto blames = [&](const Correction& each) {
        return each.client == client && each.tick == effect.correctedAt && each.cause == cause;
    };
    return std::ranges::any_of(diagnosis.findings, tells) &&
           (!effect.correctedAt || std::ranges::any_of(diagnosis.corrections, blames));
}

std::string faultsText(const Diagnosis& diagnosis) {
    std::string text;
    for (const Finding& finding : diagnosis.findings) {
        text += isFault(finding)
                    ? fmt::format("    {} from tick {}: {}\n", causeName(finding.cause),
                                  finding.ticks.first.value, finding.summary)
                    : "";
    }
    return text;
}

} // namespace syncscope::test

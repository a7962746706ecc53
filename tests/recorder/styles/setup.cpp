#include "recorder/styles/setup.hpp"

#include <syncscope/netcore/sim/random.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace syncscope::styles {
namespace {

template <class T>
T oneOf(netcore::Random& random, std::initializer_list<T> choices) {
    return choices.begin()[random.below(choices.size())];
}

Netcode chooseNetcode(Style style, netcore::Random& random) {
    Netcode net{.style = style};
    net.tickRate = net.runsOnArrival() ? oneOf(random, {20.0, 25.0, 40.0})
                                       : oneOf(random, {30.0, 32.0, 50.0, 64.0});
    net.ticksPerSnapshot = net.tickRate < 30 ? 1 : oneOf(random, {net.tickRate < 50 ? 1 : 3, 2});
    net.rounding = oneOf(random, {Rounding::None, Rounding::Wire, Rounding::EachStep});
    net.encoding = oneOf(random, {Encoding::Whole, Encoding::Delta, Encoding::Resend});
    net.inputRate = net.tickRate;
    net.resendWindow = std::chrono::milliseconds(oneOf(random, {50, 120, 300}));
    net.firstNumber = oneOf(random, {0, 0, 65'000});
    net.alwaysReplays = net.reconciles() && random.chance(0.35);
    net.recordsReplayFirst = net.reconciles() && random.chance(0.3);
    net.easesToNewest = style != Style::Rollback && random.chance(0.2);

    switch (style) {
    case Style::Ticked:
        net.missing =
            oneOf(random, {MissingInput::Repeat, MissingInput::Empty, MissingInput::Wait});
        net.numberedStandIns = net.missing != MissingInput::Wait && random.chance(0.6);
        net.predictsBumps = random.chance(0.5);
        if (net.missing == MissingInput::Wait) {
            net.resendWindow = std::chrono::hours(1);
        }
        break;
    case Style::Commands:
        net.inputRate = oneOf(random, {50.0, 60.0});
        net.inputPerFrame = random.chance(0.6);
        net.recordsDuration = random.chance(0.5);
        net.numberedByTime = random.chance(0.4);
        net.predictsBumps = random.chance(0.5);
        break;
    case Style::Unpredicted:
        net.missing = oneOf(random, {MissingInput::Repeat, MissingInput::Empty});
        break;
    case Style::Owned:
        net.inputRate = oneOf(random, {30.0, 50.0});
        net.resendWindow = {};
        net.predictsBumps = true;
        break;
    case Style::Rollback:
        net.numberedStandIns = true;
        break;
    }
    return net;
}

} // namespace

Setup soundSetup(Style style, Depth depth, std::string link, std::uint64_t seed) {
    netcore::Random random(seed);
    Setup setup{.seed = seed, .depth = depth, .link = std::move(link)};
    setup.netcode = chooseNetcode(style, random);
    setup.trouble = {.hits = true,
                     .bumps = random.chance(0.7),
                     // Rounding after each step would blow the last bit up to a whole step.
                     .floatNoise =
                         random.chance(0.5) && setup.netcode.rounding != Rounding::EachStep,
                     .hitches = random.chance(0.4),
                     .detour = random.chance(0.3),
                     // The others would go on predicting a skiff that the server holds still.
                     .rejoin = random.chance(0.2) && style != Style::Rollback,
                     .bulk = random.chance(0.2)};
    for (double& rate : setup.frameRates) {
        rate = oneOf(random, {30.0, 60.0, 60.0, 75.0, 120.0, 144.0});
    }
    setup.victim = random.below(kPlayers);
    setup.from = {static_cast<std::int64_t>(random.between(8, 12) * setup.netcode.tickRate)};
    return setup;
}

Setup arenaSetup(Depth depth, std::string link, std::uint64_t seed) {
    Setup setup = soundSetup(Style::Commands, depth, std::move(link), seed);
    setup.netcode = {.style = Style::Commands,
                     .tickRate = 20,
                     .rounding = Rounding::Others,
                     .encoding = Encoding::Delta,
                     .inputPerFrame = true,
                     .numberedByTime = true,
                     .alwaysReplays = true,
                     .predictsBumps = true};
    setup.seconds = 15;
    setup.maps = 2;
    setup.from = {100};
    setup.trouble.rejoin = false;
    return setup;
}

Setup roomSetup(Depth depth, std::string link, std::uint64_t seed) {
    Setup setup = soundSetup(Style::Commands, depth, std::move(link), seed);
    setup.netcode = {.style = Style::Commands,
                     .tickRate = 60,
                     .ticksPerSnapshot = 3,
                     .encoding = Encoding::Patch,
                     .isRoom = true,
                     .inputRate = 60,
                     .resendWindow = {},
                     .alwaysReplays = true,
                     .easesToNewest = true};
    setup.from = {600};
    setup.trouble.rejoin = false;
    return setup;
}

std::string variantText(const Setup& setup) {
    const Netcode& net = setup.netcode;
    const Trouble& trouble = setup.trouble;
    const bool standsIn = !net.runsOnArrival();
    std::string text = fmt::format("{} Hz, a snapshot every {}, {} frames a second", net.tickRate,
                                   net.ticksPerSnapshot, fmt::join(setup.frameRates, "/"));
    for (const auto& [holds, words] : std::initializer_list<std::pair<bool, const char*>>{
             {net.rounding == Rounding::Wire, "rounded on the wire"},
             {net.rounding == Rounding::EachStep, "rounded each step"},
             {net.encoding == Encoding::Delta, "deltas"},
             {net.encoding == Encoding::Resend, "changes resent"},
             {net.inputPerFrame, "an input a frame"},
             {net.recordsDuration, "durations"},
             {net.numberedByTime, "numbered by time"},
             {standsIn && net.missing == MissingInput::Repeat, "repeats inputs"},
             {standsIn && net.missing == MissingInput::Empty, "runs empty inputs"},
             {standsIn && net.missing == MissingInput::Wait, "waits for inputs"},
             {net.numberedStandIns, "numbered stand-ins"},
             {net.exactComparison, "no tolerance"},
             {net.alwaysReplays, "always replays"},
             {net.recordsReplayFirst, "replay recorded first"},
             {net.easesToNewest, "no render time"},
             {trouble.bumps, net.predictsBumps ? "bumps as drawn" : "bumps"},
             {trouble.floatNoise, "float noise"},
             {trouble.hitches, "hitches"},
             {trouble.detour, "a detour"},
             {trouble.rejoin, "a rejoin"},
             {trouble.bulk, "large snapshots"}}) {
        text += holds ? fmt::format(", {}", words) : "";
    }
    return text;
}

} // namespace syncscope::styles

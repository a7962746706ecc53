#pragma once

// What kind of netcode a match plays, and how much of it is recorded.

#include <syncscope/schema/ids.hpp>

#include <array>
#include <string>
#include <string_view>

namespace syncscope::styles {

inline constexpr std::size_t kPlayers = 3;

enum class Style : std::uint8_t {
    Ticked,      ///< An input for each tick, sent ahead of it. The client predicts its own skiff.
    Commands,    ///< The server runs each input as it arrives. The client predicts its own skiff.
    Unpredicted, ///< Each tick uses the newest input, and the client draws what it is sent.
    Owned,       ///< The client moves its skiff, and the server relays the pose.
    Rollback,    ///< As Ticked, but the client predicts everyone from their last known controls.
};
inline constexpr std::array<std::string_view, 5> kStyleNames{"ticked", "commands", "unpredicted",
                                                             "owned", "rollback"};

enum class Depth : std::uint8_t {
    Full,
    Values, ///< No Influence, Reconcile or view hashes.
    State,  ///< State, snapshots and packets alone.
    Server, ///< The server's full records, and none of a client.
};
inline constexpr std::array<std::string_view, 4> kDepthNames{"full", "values", "state", "server"};

inline std::string_view nameOf(Style style) {
    return kStyleNames[static_cast<std::size_t>(style)];
}
inline std::string_view nameOf(Depth depth) {
    return kDepthNames[static_cast<std::size_t>(depth)];
}

/// What a tick does when its input has not come.
enum class MissingInput : std::uint8_t { Repeat, Empty, Wait };

enum class Rounding : std::uint8_t {
    None,
    Wire,     ///< Only what is sent, so a replay starts a little off.
    EachStep, ///< Both sides also round after each step.
    Others,   ///< Only what is sent of the other players.
};

enum class Encoding : std::uint8_t {
    Whole,
    Delta,  ///< Against the newest acked snapshot.
    Resend, ///< What moves is always sent, and the rest from a change until its ack.
    Patch,  ///< What changed since the snapshot before, for a stream.
};

struct Netcode {
    Style style = Style::Ticked;
    double tickRate = 30;
    int ticksPerSnapshot = 1;
    Rounding rounding = Rounding::None;
    Encoding encoding = Encoding::Whole;
    /// Over a WebSocket, with strings for ids. It records no tick, packet number or ack.
    bool isRoom = false;

    double inputRate = 30;      ///< Inputs a second, unless there is one for each frame.
    bool inputPerFrame = false; ///< Each lasts as long as its frame.
    bool recordsDuration = false;
    bool numberedByTime = false;  ///< In milliseconds; otherwise consecutively.
    std::int64_t firstNumber = 0; ///< Packets and inputs count on from it.
    Micros resendWindow{150'000}; ///< How long an input is repeated while it has no ack.
    MissingInput missing = MissingInput::Repeat;
    /// A stand-in takes the input's number, and the input is then dropped. Otherwise it runs late.
    bool numberedStandIns = false;

    bool exactComparison = false; ///< The fields have no tolerance.
    bool alwaysReplays = false;   ///< On every snapshot, even one that matches.
    bool recordsReplayFirst = false;
    bool predictsBumps = false; ///< Against the other skiffs where they are drawn.
    bool easesToNewest = false; ///< In place of interpolation, so frames have no render time.

    [[nodiscard]] bool locksToTicks() const {
        return style == Style::Ticked || style == Style::Rollback;
    }
    [[nodiscard]] bool runsOnArrival() const {
        return style == Style::Commands || style == Style::Owned;
    }
    [[nodiscard]] bool reconciles() const { return locksToTicks() || style == Style::Commands; }
};

/// What happens in sound matches too, and can pass for a fault.
struct Trouble {
    bool hits = false; ///< Knock-backs, respawns and teleports.
    bool bumps = false;
    bool floatNoise = false; ///< The clients' compiler orders a division differently.
    bool hitches = false;    ///< Long frames and long ticks.
    bool detour = false;     ///< From `Setup::from`, the victim's route is longer for 4 s.
    bool rejoin = false;     ///< At `Setup::from`, the victim connects anew.
    bool bulk = false;       ///< From `Setup::from`, some snapshots carry a large scoreboard.
};

struct Fault;

struct Setup {
    std::uint64_t seed = 1;
    double seconds = 30; ///< On each map.
    int maps = 1; ///< Ticks and input numbers start again with each, on the same connections.
    Depth depth = Depth::Full;
    std::string link = "perfect"; ///< Of every client, as the samples' `--link` takes it.
    Netcode netcode;
    Trouble trouble;
    std::array<double, kPlayers> frameRates{60, 60, 60};

    const Fault* fault = nullptr;
    std::size_t victim = 0; ///< The player whom the fault strikes.
    Tick from;              ///< When it does.
    std::string build;      ///< The label of every side.
};

/// Players count from 0, and their clients from 1.
inline ClientId clientOfPlayer(std::size_t player) {
    return {static_cast<std::uint32_t>(player + 1)};
}

/// The seed chooses the style's variant, the frame rates and the trouble.
Setup soundSetup(Style style, Depth depth, std::string link, std::uint64_t seed);

/// In the manner of Quake III: a command for each frame, numbered by its time and run on arrival;
/// the player's own state exact and the others' rounded; and two maps.
Setup arenaSetup(Depth depth, std::string link, std::uint64_t seed);
/// In the manner of Colyseus: 60 steps and 20 patches a second, in a room.
Setup roomSetup(Depth depth, std::string link, std::uint64_t seed);

/// The variant and the trouble in a few words.
std::string variantText(const Setup& setup);

} // namespace syncscope::styles

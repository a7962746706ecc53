#pragma once

// What the collector takes at most. docs/collect.md lists these.

#include <chrono>
#include <cstdint>
#include <optional>

namespace syncscope::recorder::collect {

inline constexpr std::uint64_t kMegabyte = 1'000'000;

/// Those that the command line sets.
struct Limits {
    std::uint64_t uploadBytes = 256 * kMegabyte; ///< Of one request's body, also when unpacked.
    std::uint64_t playerBytes = 128 * kMegabyte; ///< Of one player's files in one match.
    std::optional<std::uint64_t> folderBytes;
    std::uint64_t freeBytes = 500 * kMegabyte; ///< To leave on the disk.
    double requestRate = 2000;                 ///< A second, with the full token.
    double playerRequestRate = 10;
    unsigned connections = 1000;
    unsigned connectionsOfAddress = 250;
    /// For a request's headers, and for each kLeastBodyBytes of its body.
    std::chrono::seconds timeout{10};
};

inline constexpr std::uint64_t kLeastBodyBytes = 40'000;
inline constexpr std::size_t kHeaderBytes = 32'000;
/// A rate may be passed for a moment, by what this time allows.
inline constexpr std::chrono::seconds kBurst{5};

inline constexpr std::uint64_t kPlayerUploadBytes = 32 * kMegabyte;
inline constexpr std::size_t kPlayerFiles = 100;
inline constexpr unsigned kPlayerRequestsAtOnce = 4;
/// Of all of a player's descriptions and settings in one match, which are held in memory.
inline constexpr std::uint64_t kPlayerHeaderBytes = 8 * kMegabyte;
/// A few bytes can unpack to much work. It counts against the player's rate, as a request for each
/// kWorkOfRequest of CPU time.
inline constexpr std::chrono::seconds kPlayerWork{10};
inline constexpr std::chrono::milliseconds kWorkOfRequest{20};
inline constexpr std::chrono::hours kPlayerSpan{24};
/// That a player's file names in its log lines and counters. Each becomes a client of the match.
inline constexpr std::size_t kPlayerOtherClients = 256;

} // namespace syncscope::recorder::collect

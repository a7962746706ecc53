#pragma once

#include <syncscope/moba/match.hpp>

#include <filesystem>

namespace syncscope::moba {

enum class Program : std::uint8_t { Match, Server, Bots, Play, Replay };
enum class Format : std::uint8_t { Table, Json, Csv };

/// A command line. Each program reads the part that its options set.
struct Arguments {
    Program program = Program::Match;
    MatchOptions match; ///< `seconds` is 0 for a program that runs until it is stopped.
    std::filesystem::path record;
    bool force = false;
    Format format = Format::Table;

    std::string listen = "127.0.0.1";
    std::string publicAddress;
    std::filesystem::path ticketFolder;
    std::filesystem::path clipFolder;
    netcore::Sanction sanction = netcore::Sanction::Flag;

    std::vector<std::filesystem::path> tickets;
    std::vector<std::uint32_t> except;
    bool flight = false;
    std::optional<double> flightThreshold;
};

/// How long a program plays before it looks at signals, progress and its recording again.
inline constexpr Micros kPollInterval{100'000};

enum class Exit : std::uint8_t { Done, Failed, Usage, Incomplete };

/// The whole of `main`: reads the command line, runs `program`, and reports what it throws.
int runProgram(int argc, char** argv, const std::function<Exit(const Arguments&)>& program);

} // namespace syncscope::moba

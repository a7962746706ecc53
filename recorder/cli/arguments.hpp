#pragma once

#include "cli/command.hpp"

#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/match.hpp>

#include <filesystem>
#include <optional>

namespace syncscope::cli {

enum class Format : std::uint8_t { Table, Json, Csv };

// The options that mean the same in every command.
inline constexpr Option kFormatOption{"--format", "FORM", "table (the default), json or csv"};
inline constexpr Option kRecordingOutputOption{"--output", "OUT.syncdb", "The recording to write"};
inline constexpr Option kForceOption{"--force", "", "Overwrite the output file"};
inline constexpr Option kClientsOption{
    "--client", "ID", "Only these clients, by number or name: 3, 3,7 or alice", true};
inline constexpr Option kTicksOption{"--ticks", "A..B",
                                     "Only these ticks: 100..200, 100.. or ..200"};
inline constexpr Option kRoundOption{"--round", "N|NAME",
                                     "Only this round or map, as 'info' lists them"};
inline constexpr Option kSecondsOption{"--seconds", "A..B", "Only these seconds of the match"};

/// The extension that tells a file's form, in lower case: ".csv" for "A.CSV.zst".
std::string formExtension(const std::filesystem::path& file);

/// Opens what is usable of a match's files. outcomeOf() tells the user what was left out.
recorder::Match openMatch(std::span<const std::filesystem::path> inputs);

/// The mark that --mark names, counting from 1. Throws a UsageError if there is none.
recorder::MatchMark markNumbered(const recorder::Match& match, std::int64_t number);

/// What a command was given. Each function throws a UsageError for a value that makes no sense.
class Arguments {
public:
    explicit Arguments(Invocation invocation) : given_(std::move(invocation)) {}

    [[nodiscard]] const std::vector<std::string>& operands() const { return given_.operands; }
    [[nodiscard]] const std::vector<std::string>& program() const { return given_.program; }
    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    /// Those files or others, with each log, table or capture replaced by its imported copy. It
    /// tells the user what to check of them, so call it once.
    [[nodiscard]] std::vector<std::filesystem::path> recordings() const {
        return recordings(files());
    }
    [[nodiscard]] std::vector<std::filesystem::path>
    recordings(std::span<const std::filesystem::path> inputs) const;

    [[nodiscard]] bool has(std::string_view option) const;
    [[nodiscard]] std::optional<std::string> text(std::string_view option) const;
    /// The values of an option that repeats.
    [[nodiscard]] std::vector<std::string> texts(std::string_view option) const;
    /// The same, each also split at its commas.
    [[nodiscard]] std::vector<std::string> list(std::string_view option) const;
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view option) const;
    [[nodiscard]] std::optional<double> number(std::string_view option) const;

    /// The place of the option's value among `names`, in any case.
    [[nodiscard]] std::optional<std::size_t>
    choice(std::string_view option, const std::vector<std::string_view>& names) const;

    [[nodiscard]] Format format() const;
    /// --client, by numbers or names; empty for all. Each must be in the match.
    [[nodiscard]] std::vector<ClientId> clients(const recorder::Match& match) const;
    /// The round that --round names, or else the only one with the ticks of --ticks or --tick, or
    /// else the whole match. The functions below take what this gives.
    [[nodiscard]] recorder::Match round(const recorder::Match& match) const;
    /// --ticks, within those of the match.
    [[nodiscard]] std::optional<recorder::TickRange> ticks(const recorder::Match& match) const;
    /// --ticks or --seconds as a time within the match, or else the time of the chosen round.
    [[nodiscard]] std::optional<recorder::TimeRange> range(const recorder::Match& match) const;
    /// --output. It must be given, must be none of the inputs, and must be new unless forced.
    [[nodiscard]] std::filesystem::path output() const;
    /// The same for a recording, which cannot go to a pipe.
    [[nodiscard]] std::filesystem::path recordingOutput() const;

private:
    Invocation given_;
};

} // namespace syncscope::cli

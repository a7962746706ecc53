#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/depth_output.hpp"
#include "cli/netcode_output.hpp"
#include "read/left_out.hpp"

#include <syncscope/recorder/convert/verify.hpp>
#include <syncscope/recorder/internal/database_header.hpp>
#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/recorder/text/json_writer.hpp>
#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace syncscope::cli {
namespace {

using namespace recorder;

std::string severityName(Severity severity) {
    return severity == Severity::Damage    ? "damage"
           : severity == Severity::Mistake ? "mistake"
                                           : "warning";
}

struct Verification {
    std::vector<Flaw> flaws;
    std::vector<std::string> incompleteFiles;
    std::vector<std::string> failures; ///< Why a file or a match could not be checked to the end.
    std::vector<NetcodeTrait> netcode; ///< These two only if the files are of one match.
    std::optional<diagnosis::RecordingDepth> depth;

    [[nodiscard]] bool sound() const {
        return std::ranges::count(flaws, Severity::Warning, &Flaw::severity) == std::ssize(flaws);
    }
    [[nodiscard]] bool complete() const { return failures.empty() && incompleteFiles.empty(); }
};

void printVerification(const Verification& result, Format format) {
    if (format == Format::Json) {
        JsonWriter json;
        json.object([&] {
            json.member("sound", result.sound());
            json.member("complete", result.complete());
            json.key("incomplete_files").values(result.incompleteFiles);
            writeNetcode(json.key("netcode"), result.netcode);
            if (result.depth) {
                writeDepth(json.key("depth"), *result.depth);
            }
            json.key("problems").objects(result.flaws, [&](const Flaw& flaw) {
                json.member("severity", severityName(flaw.severity));
                json.member("check", flaw.check);
                json.member("where", flaw.where);
                json.member("message", flaw.message);
            });
        });
        print(json.text());
        return;
    }
    Table table{{{"severity"}, {"check"}, {"where"}, {"message"}}};
    std::string text = netcodeText(result.netcode) + (result.depth ? depthText(*result.depth) : "");
    for (const Flaw& flaw : result.flaws) {
        table.rows.push_back({severityName(flaw.severity), flaw.check, flaw.where, flaw.message});
        text += printable(fmt::format("{} ({}) in {}: {}", severityName(flaw.severity), flaw.check,
                                      flaw.where, flaw.message)) +
                "\n";
    }
    for (const std::string& file : result.incompleteFiles) {
        text += printable("incomplete: " + file) + "\n";
    }
    if (result.sound()) {
        text += result.complete()
                    ? "No damage, and no integration mistake.\n"
                    : "No damage, and no integration mistake, but the recording is incomplete.\n";
    }
    print(format == Format::Csv ? toCsv(table) : text);
}

bool isTruncated(const std::filesystem::path& file) {
    const auto header = readDatabaseHeader(file);
    return header && header->cutShort;
}

/// Returns the files that are undamaged and hold a side. Beside those, a file that is truncated or
/// no recording is only left out.
std::vector<std::filesystem::path> checkFiles(std::span<const std::filesystem::path> files,
                                              Verification& result) {
    const Progress progress = showProgress("Verifying");
    const auto count = static_cast<double>(files.size());
    const std::string truncated =
        "the file is truncated; 'syncscope recover' saves what is readable";
    std::vector<std::filesystem::path> usable;
    std::vector<Flaw> unusable;
    double done = 0;
    for (const std::filesystem::path& file : files) {
        const std::string name = file.string();
        try {
            const std::vector<Flaw> damage = verifyFiles(
                {&file, 1}, [&](double share) { return progress((done + share) / count); });
            if (!damage.empty() && isTruncated(file)) {
                unusable.push_back({Severity::Damage, "integrity", name, truncated});
            } else if (!damage.empty()) {
                std::ranges::copy(damage, std::back_inserter(result.flaws));
                result.failures.push_back(
                    name + " is damaged; 'syncscope recover' saves what is readable");
            } else if (RecordingFile::open(file).pieces().empty()) {
                tell(name + ": nothing was recorded in it");
                result.incompleteFiles.push_back(name);
            } else {
                usable.push_back(file);
            }
        } catch (const Error& error) {
            if (files.size() == 1) {
                throw;
            }
            const std::string message = error.what();
            unusable.push_back(
                {Severity::Damage, "integrity", name,
                 isTruncated(file)
                     ? truncated
                     : message.substr(message.starts_with(name + ": ") ? name.size() + 2 : 0)});
        }
        ++done;
    }
    for (const Flaw& flaw : unusable) {
        if (usable.empty()) {
            result.flaws.push_back(flaw);
            result.failures.push_back(flaw.where + " cannot be verified");
        } else {
            tell("left out: " + flaw.where + ": " + flaw.message);
            result.incompleteFiles.push_back(flaw.where);
        }
    }
    return usable;
}

void checkMatch(const Arguments& arguments, const MatchFiles& files, bool isOneOfSeveral,
                Verification& result) {
    try {
        const Match match = arguments.round(Match::open(files.files));
        outcomeOf(match);
        const std::vector<std::filesystem::path> unfinished = incompleteFiles(match);
        for (const RecordingFile& file : match.files()) {
            if (leftOutOf(file) || std::ranges::count(unfinished, file.path()) > 0) {
                result.incompleteFiles.push_back(sourceNameOf(file.path()));
            }
        }
        std::vector<Flaw> flaws = verifyIntegration(match);
        const Diagnosis model = describeNetcode(match, showProgress("Verifying"));
        for (const std::string& misfit : model.misfits) {
            flaws.push_back({Severity::Warning, "side-fit", "the match", misfit});
        }
        if (!isOneOfSeveral) {
            std::vector<SideId> clientSides;
            for (const ClientInfo& client : match.clients()) {
                std::ranges::copy(client.sides, std::back_inserter(clientSides));
            }
            result.netcode = model.netcode;
            result.depth = diagnosis::depthOf(match, clientSides);
        }
        for (Flaw& flaw : flaws) {
            flaw.where += isOneOfSeveral ? " of match " + match.id() : "";
            result.flaws.push_back(std::move(flaw));
        }
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        result.flaws.push_back(
            {Severity::Mistake, "match-files", "match " + files.matchId, error.what()});
        result.failures.emplace_back(error.what());
    }
}

Outcome runVerify(const Arguments& arguments) {
    const Format format = arguments.format();
    Verification result;
    const Grouping grouping =
        groupByMatch(checkFiles(findRecordings(arguments.recordings()), result));
    for (const std::string& error : grouping.unreadable) {
        result.flaws.push_back({Severity::Damage, "integrity", "a file", error});
        result.failures.push_back(error);
    }
    for (const MatchFiles& files : grouping.matches) {
        checkMatch(arguments, files, grouping.matches.size() > 1, result);
    }
    printVerification(result, format);
    if (!result.failures.empty()) {
        throw Error(result.failures.front());
    }
    return !result.sound()     ? Outcome::CheckFailed
           : result.complete() ? Outcome::Done
                               : Outcome::Incomplete;
}

} // namespace

SYNCSCOPE_COMMAND(verify,
                  {.summary = "Check recordings for damage, and for mistakes in how a game records",
                   .operands = {"FILE", "Recordings, or folders of them"},
                   .options = {kFormatOption, kRoundOption},
                   .examples = "  syncscope verify server.syncdb player.syncdb\n"
                               "  syncscope verify recordings/ --format json",
                   .run = runVerify})

} // namespace syncscope::cli

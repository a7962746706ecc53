#include <syncscope/recorder/recording_file.hpp>

#include "store/file_source.hpp"

#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace syncscope::recorder {
namespace {

std::vector<std::filesystem::path> recordingsIn(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    bool hasLogs = false;
    std::error_code failure;
    for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
        hasLogs = hasLogs || entry.path().extension() == ".jsonl";
        std::error_code unknown;
        if (entry.path().extension() == kExtension && !entry.is_directory(unknown)) {
            files.push_back(entry.path());
        }
    }
    if (failure) {
        throw Error(folder.string() + ": cannot list the folder: " + failure.message());
    }
    if (files.empty()) {
        throw Error(folder.string() + ": the folder has no .syncdb file" +
                    (hasLogs ? "; for its logs, give " + (folder / "*.jsonl").string() : ""));
    }
    std::ranges::sort(files);
    return files;
}

std::string matchIdOf(const std::filesystem::path& file) {
    std::string id;
    FileSource(file, false).use([&](FileSource::Connection& connection) {
        Statement first = connection.database.prepare("SELECT match_id FROM pieces WHERE id = 0");
        if (!first.next()) {
            throw Error(file.string() + ": nothing was recorded in it");
        }
        id = first.text(0);
    });
    return id;
}

} // namespace

std::vector<std::filesystem::path> findRecordings(std::span<const std::filesystem::path> inputs) {
    std::vector<std::filesystem::path> files;
    std::set<std::filesystem::path> seen;
    for (const std::filesystem::path& input : inputs) {
        std::error_code failure;
        const auto status = std::filesystem::status(input, failure);
        if (!std::filesystem::exists(status)) {
            const bool missing = status.type() == std::filesystem::file_type::not_found;
            throw Error(input.string() + ": " +
                        (missing ? "there is no such file or folder" : failure.message()));
        }
        for (const auto& file :
             std::filesystem::is_directory(status) ? recordingsIn(input) : std::vector{input}) {
            const std::filesystem::path real = std::filesystem::canonical(file, failure);
            if (seen.insert(failure ? file : real).second) {
                files.push_back(file);
            }
        }
    }
    return files;
}

Grouping groupByMatch(std::span<const std::filesystem::path> inputs) {
    Grouping grouping;
    std::map<std::string, std::size_t> places;
    for (const std::filesystem::path& file : findRecordings(inputs)) {
        try {
            const auto [place, isNew] = places.try_emplace(matchIdOf(file), places.size());
            if (isNew) {
                grouping.matches.push_back({.matchId = place->first});
            }
            grouping.matches[place->second].files.push_back(file);
        } catch (const Error& error) {
            grouping.unreadable.emplace_back(error.what());
        }
    }
    return grouping;
}

} // namespace syncscope::recorder

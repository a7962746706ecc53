#include "fleet/triage/index_file.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <syncscope/recorder/recording_file.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace syncscope::recorder {

std::string_view trendName(GroupTrend trend) {
    constexpr std::array kNames{"new", "returned", "worse", "steady", "better", "unseen", "gone"};
    return kNames.at(static_cast<std::size_t>(trend));
}

std::string_view statusName(GroupStatus status) {
    constexpr std::array kNames{"open", "known", "fixed"};
    return kNames.at(static_cast<std::size_t>(status));
}

std::string buildText(const std::string& label) {
    return label.empty() ? "(no label)" : label;
}

struct TriageIndex::Impl {
    Database database;

    void storeStatus(const std::string& fingerprint, GroupStatus status, const std::string& build) {
        database.prepare("REPLACE INTO statuses VALUES (?, ?, ?)")
            .run(fingerprint, statusName(status), build);
    }
};

TriageIndex::TriageIndex(const std::filesystem::path& file)
    : impl_(std::make_unique<Impl>(Impl{triage::openIndexFile(file)})) {}

TriageIndex::~TriageIndex() = default;

bool TriageIndex::isIndex(const std::filesystem::path& file) {
    return triage::isIndexFile(file);
}

bool TriageIndex::suits(std::span<const std::filesystem::path> inputs) {
    namespace fs = std::filesystem;
    std::error_code unknown;
    const auto isFolder = [&](const fs::path& input) { return fs::is_directory(input, unknown); };
    if (inputs.empty() || !std::ranges::all_of(inputs, isFolder)) {
        return inputs.size() == 1 && isIndex(inputs[0]);
    }
    std::optional<std::string> onlyMatch;
    bool hasMore = false;
    for (const fs::path& folder : inputs) {
        for (const fs::path& entry : fs::directory_iterator(folder, unknown)) {
            if (entry.extension() != kExtension || !fs::is_regular_file(entry, unknown)) {
                hasMore = hasMore || entry == usualPlace(folder) ||
                          (isFolder(entry) && !entry.filename().string().starts_with('.'));
                continue;
            }
            for (const MatchFiles& match : groupByMatch({&entry, 1}).matches) {
                if (std::exchange(onlyMatch, match.matchId).value_or(match.matchId) !=
                    match.matchId) {
                    return true;
                }
            }
        }
    }
    return !onlyMatch && hasMore;
}

std::filesystem::path TriageIndex::usualPlace(const std::filesystem::path& firstInput) {
    std::error_code unknown;
    const bool isFolder = std::filesystem::is_directory(firstInput, unknown);
    return (isFolder ? firstInput : firstInput.parent_path()) / "triage.sqlite";
}

UpdateCounts TriageIndex::update(std::span<const std::filesystem::path> inputs,
                                 const IndexUpdate& options) {
    UpdateCounts counts;
    if (const auto logs = triage::scanFiles(impl_->database, inputs, options.progress); logs > 0) {
        counts.notes.push_back(
            "Not read: " + counted(logs, "file") +
            " in JSON Lines. `syncscope import` or the collector makes recordings of them.");
    }
    triage::sortFilesIntoMatches(impl_->database);
    counts.analysed = triage::analyseQueue(impl_->database, options);
    return counts;
}

Triage TriageIndex::read(const TriageView& view) {
    return triage::readTriage(impl_->database, view);
}

std::vector<TriageMark> TriageIndex::marks(std::int64_t most) {
    Statement rows = impl_->database.prepare(R"(
        SELECT match_id, build, round, tick, client, client_name, NULL, command, unix_us, text,
               fingerprint
        FROM marks JOIN matches USING (match_id)
        WHERE source = 'player' ORDER BY unix_us DESC, match_id, tick LIMIT ?)");
    std::vector<TriageMark> marks;
    for (rows.with(most); rows.next();) {
        marks.push_back({triage::momentOfRow(rows),
                         rows.real(8) ? std::optional(Micros(rows.integer(8))) : std::nullopt,
                         std::string(rows.text(9)), std::string(rows.text(10))});
    }
    return marks;
}

std::vector<std::filesystem::path> TriageIndex::filesOf(const std::string& matchId) {
    return triage::filesOfMatch(impl_->database, matchId);
}

void TriageIndex::setStatus(const FindingGroup& group, GroupStatus status) {
    impl_->storeStatus(group.fingerprint, status, group.builds.back().build);
}

void TriageIndex::restoreStatus(const FindingGroup& group) {
    impl_->storeStatus(group.fingerprint, group.status, group.markedInBuild);
}

} // namespace syncscope::recorder

// Tells apart the matches that were recorded under one id, as a seeded nightly match is in every
// build, or every match of a game that always gives the same id.

#include "fleet/triage/index_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace syncscope::recorder::triage {
namespace {

constexpr std::int64_t kIdsInTransaction = 256;
/// A server that starts this soon after another ended, in its folder and build, goes on with its
/// match.
constexpr std::int64_t kLongestRestartUs = 600'000'000;

struct SortedFile {
    std::string path;
    std::string folder;
    std::optional<std::uint64_t> serverUid;
    std::string build;
    std::int64_t first = 0; ///< By the wall clock, in microseconds.
    std::int64_t last = 0;
    std::optional<std::string> oldMatch;
};

/// A match, as its servers' files show it.
struct ServedMatch {
    std::string id;
    std::string folder;
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// By their start.
std::vector<SortedFile> filesRecordedAs(Database& index, const std::string& id) {
    Statement rows = index.prepare(
        "SELECT path, server_uid, build, first_unix_us, last_unix_us, match_id IS NULL, match_id "
        "FROM files WHERE recorded_id = ? ORDER BY first_unix_us, path");
    std::vector<SortedFile> files;
    for (rows.with(id); rows.next();) {
        files.push_back(
            {std::string(rows.text(0)), std::filesystem::path(rows.text(0)).parent_path().string(),
             rows.real(1) ? std::optional<std::uint64_t>(rows.integer(1)) : std::nullopt,
             std::string(rows.text(2)), rows.integer(3), rows.integer(4),
             rows.integer(5) != 0 ? std::nullopt : std::optional<std::string>(rows.text(6))});
    }
    return files;
}

class MatchSorter {
public:
    MatchSorter(const std::string& id, const std::vector<SortedFile>& files) {
        std::map<std::pair<std::string, std::string>, std::size_t> latest; // By folder and build.
        for (const SortedFile& file : files) {
            if (!file.serverUid || byServer_.contains(*file.serverUid)) {
                continue;
            }
            const auto before = latest.find({file.folder, file.build});
            const std::int64_t pause =
                before == latest.end() ? -1 : file.first - matches_[before->second].last;
            if (pause < 0 || pause > kLongestRestartUs || file.first == 0) {
                latest[{file.folder, file.build}] = matches_.size();
                matches_.push_back(
                    {matches_.empty() ? id : fmt::format("{}#{:016x}", id, *file.serverUid),
                     file.folder, file.first});
            }
            const std::size_t match = latest.at({file.folder, file.build});
            matches_[match].last = file.last;
            byServer_[*file.serverUid] = match;
        }
        if (matches_.empty()) {
            matches_.push_back({id});
        }
    }

    /// A client's file goes with a server in its folder, and with the one nearest in time.
    [[nodiscard]] const std::string& matchOf(const SortedFile& file) const {
        if (file.serverUid) {
            return matches_[byServer_.at(*file.serverUid)].id;
        }
        return std::ranges::min_element(matches_, {},
                                        [&](const ServedMatch& each) {
                                            return std::tuple(
                                                each.folder != file.folder,
                                                std::max({each.first - file.last,
                                                          file.first - each.last, std::int64_t{0}}),
                                                std::abs(each.first - file.first));
                                        })
            ->id;
    }

private:
    std::vector<ServedMatch> matches_;
    std::map<std::uint64_t, std::size_t> byServer_;
};

void sortFilesOfId(Database& index, const std::string& id) {
    const std::vector<SortedFile> files = filesRecordedAs(index, id);
    const MatchSorter sorter(id, files);
    Statement queue = index.prepare("REPLACE INTO queue(match_id) VALUES (?)");
    Statement move = index.prepare("UPDATE files SET match_id = ? WHERE path = ?");
    for (const SortedFile& file : files) {
        const std::string& match = sorter.matchOf(file);
        if (file.oldMatch != match) {
            queue.run(file.oldMatch.value_or(match));
            queue.run(match);
            move.run(match, file.path);
        }
    }
    index.prepare("DELETE FROM unsorted WHERE recorded_id = ?").run(id);
}

} // namespace

void sortFilesIntoMatches(Database& index) {
    while (index.integer("SELECT EXISTS (SELECT 1 FROM unsorted)") != 0) {
        Transaction writing(index, Transaction::Kind::Write);
        std::vector<std::string> ids;
        Statement rows = index.prepare("SELECT recorded_id FROM unsorted LIMIT ?");
        for (rows.with(kIdsInTransaction); rows.next();) {
            ids.emplace_back(rows.text(0));
        }
        for (const std::string& id : ids) {
            sortFilesOfId(index, id);
        }
        writing.commit();
    }
}

} // namespace syncscope::recorder::triage

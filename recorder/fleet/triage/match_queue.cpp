// Works off the index's queue. A match leaves it in the transaction that stores its results.

#include "analysis/progress_steps.hpp"
#include "analysis/survey.hpp"
#include "fleet/triage/index_file.hpp"
#include "fleet/triage/match_results.hpp"
#include "store/system.hpp"

#include <mutex>
#include <utility>

namespace syncscope::recorder::triage {
namespace {

constexpr std::int64_t kMatchesInBatch = 512;

struct QueuedMatch {
    /// A match that changes again gets a later turn, so that older results do not end its wait.
    std::int64_t turn = 0;
    MatchFiles files;
};

std::vector<QueuedMatch> batchAfter(Database& index, std::int64_t turn, Micros quietFor) {
    const Transaction reading(index, Transaction::Kind::Read);
    const Micros now = unixNow();
    Statement rows = index.prepare(R"(
        SELECT turn, match_id FROM queue WHERE turn > ? AND NOT EXISTS (
          SELECT 1 FROM files WHERE files.match_id = queue.match_id
            AND modified_unix_us > ? AND modified_unix_us < ?)
        ORDER BY turn LIMIT ?)");
    std::vector<QueuedMatch> batch;
    rows.with(turn, std::int64_t{(now - quietFor).count()}, std::int64_t{(now + quietFor).count()},
              kMatchesInBatch);
    while (rows.next()) {
        const std::string matchId(rows.text(1));
        batch.push_back({rows.integer(0), {matchId, filesOfMatch(index, matchId)}});
    }
    return batch;
}

} // namespace

std::int64_t analyseQueue(Database& index, const IndexUpdate& options) {
    index
        .prepare("INSERT OR IGNORE INTO queue(match_id) SELECT match_id FROM matches "
                 "WHERE analysed_by != ?")
        .run(std::string_view(SYNCSCOPE_VERSION));
    if (options.again) {
        index.execute("INSERT OR IGNORE INTO queue(match_id) SELECT match_id FROM files "
                      "WHERE match_id IS NOT NULL");
    }
    const auto queued = static_cast<double>(index.integer("SELECT count(*) FROM queue"));
    std::mutex mutex;
    std::int64_t analysed = 0;
    double done = 0;
    for (std::int64_t turn = 0;;) {
        const std::vector<QueuedMatch> batch = batchAfter(index, turn, options.quietFor);
        if (batch.empty()) {
            return analysed;
        }
        const auto analyse = [&](std::size_t place, const Progress& progress) {
            const MatchResults results = analyseMatch(batch[place].files, progress);
            const std::scoped_lock lock(mutex);
            Transaction writing(index, Transaction::Kind::Write);
            storeResults(index, results);
            index.prepare("DELETE FROM queue WHERE turn = ?").run(batch[place].turn);
            writing.commit();
            analysed += results.match ? 1 : 0;
        };
        const double before = std::exchange(done, done + static_cast<double>(batch.size()));
        const double all = std::max(queued, done);
        onAllCores(batch.size(), stageOf(options.progress, before / all, done / all), analyse);
        turn = batch.back().turn;
    }
}

} // namespace syncscope::recorder::triage

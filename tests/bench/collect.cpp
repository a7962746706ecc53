// The collector under many live senders, each a `syncscope send --follow` of its own. This process
// stands in for their games, which would be on other machines: it commits the slices of a recorded
// match to each sender's file, when a recorder would.

#include "bench/moba_match.hpp"
#include "store/draft_file.hpp"
#include "store/tables.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

#include <syncscope/recorder/convert/verify.hpp>

#include <fmt/format.h>

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <future>
#include <list>
#include <numeric>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace syncscope::bench {
namespace {

/// A run of `syncscope`, which is killed with this object.
class SyncscopeRun {
public:
    SyncscopeRun(std::vector<std::string> words, const std::filesystem::path& output) {
        words.insert(words.begin(), std::string(test::programFolder()) + "/syncscope");
        std::vector<char*> pointers(words.size() + 1);
        std::ranges::transform(words, pointers.begin(),
                               [](std::string& word) { return word.data(); });
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                         O_WRONLY | O_CREAT | O_APPEND, 0644);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        const int failure =
            posix_spawn(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (failure != 0) {
            throw Error("cannot run " + words[0]);
        }
    }
    SyncscopeRun(const SyncscopeRun&) = delete;
    SyncscopeRun& operator=(const SyncscopeRun&) = delete;
    ~SyncscopeRun() { end(SIGKILL); }

    /// Sends the signal, unless it is 0, and waits. Returns whether it exited with 0.
    bool end(int signal) {
        int status = -1;
        if (id_ > 0) {
            kill(id_, signal);
            rusage usage{};
            wait4(std::exchange(id_, 0), &status, 0, &usage);
            for (const timeval time : {usage.ru_utime, usage.ru_stime}) {
                cpuSeconds +=
                    static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
            }
        }
        return status == 0;
    }

    /// Until it has started up, and waits for something.
    void awaitSleep() const {
        for (std::string id, name, state = "R"; state == "R" || state == "D";) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            state.clear();
            std::ifstream(fmt::format("/proc/{}/stat", id_)) >> id >> name >> state;
        }
    }

    /// Of this program alone: the usage that wait4() gives counts its parent's too.
    [[nodiscard]] double peakMb() const {
        std::ifstream status(fmt::format("/proc/{}/status", id_));
        double kilobytes = 0;
        for (std::string word; status >> word && word != "VmHWM:";) {
        }
        status >> kilobytes;
        return kilobytes / 1000;
    }

    double cpuSeconds = 0;

private:
    pid_t id_ = 0;
};

struct SideToPlay {
    SideInfo info;
    std::vector<recorder::EncodedSlice> slices{};
    std::uint64_t records = 0;
};

std::vector<SideToPlay> sidesToPlay(const recorder::Match& match) {
    std::vector<SideToPlay> sides;
    for (const recorder::Side& side : match.sides()) {
        SideToPlay& played = sides.emplace_back(SideToPlay{side.info});
        recorder::Slicer slicer(side.info);
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice, slicer.clear()) {
            const RecordLog log = match.read(side.id, slice);
            std::ranges::for_each(log.records(), [&](const Record& each) { slicer.add(each); });
            played.slices.push_back(slicer.encode());
            played.records += log.records().size();
        }
    }
    return sides;
}

class LiveGame {
public:
    LiveGame(const SideToPlay& played, const std::string& matchId, std::uint64_t sideUid,
             const std::filesystem::path& file, double startsAt)
        : side(played), uid(sideUid), start(startsAt),
          database_(recorder::Database::write(file, file.string())), lock_(file) {
        lock_.lockShared(recorder::kRecordingLock);
        recorder::Tables::create(database_);
        database_.waitForLocks(3000);
        database_.execute("PRAGMA journal_mode = WAL");
        recorder::Piece piece{side.info, uid};
        piece.info.matchId = matchId;
        tables_.emplace(database_).putPiece(0, piece);
    }

    /// When a time of its side's clock comes, in seconds of the run.
    [[nodiscard]] double dueAt(Time time) const {
        return start + toSeconds(time - side.slices.front().start);
    }
    [[nodiscard]] bool isOver() const { return written_ == side.slices.size(); }

    void playUntil(double now) {
        constexpr double kRecordersDelay = 0.1;
        while (!isOver() && dueAt(side.slices[written_].end) + kRecordersDelay <= now) {
            const auto number = static_cast<std::int64_t>(++written_);
            database_.execute("BEGIN");
            tables_->putSlice(number, 0, side.slices[written_ - 1], {});
            if (isOver()) {
                tables_->endPiece(0);
                tables_->endFile(number);
            }
            tables_->flush();
            database_.execute("COMMIT");
        }
    }

    const SideToPlay& side;
    const std::uint64_t uid;
    const double start;

private:
    recorder::Database database_;
    recorder::FileHandle lock_;
    std::optional<recorder::Tables> tables_;
    std::size_t written_ = 0;
};

/// Follows a match's folder as the inspector does. Each sample is how old the server's newest
/// record has become by the time that the next refresh is done, with the second of the run.
std::vector<std::pair<double, double>> watchFolder(const std::filesystem::path& folder,
                                                   const LiveGame& server, double origin,
                                                   double until) {
    std::vector<std::pair<double, double>> samples;
    std::optional<recorder::Match> match;
    for (double shown = server.start; wallSeconds() - origin < until;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        if (match) {
            match = match->refreshed().value_or(*match);
        } else if (std::filesystem::exists(folder)) {
            try {
                match = recorder::Match::open(folder);
            } catch (const Error&) {
                continue; // Its first file is still hidden.
            }
        }
        const double now = wallSeconds() - origin;
        samples.emplace_back(now, now - shown);
        if (match && match->server() && !match->side(*match->server()).slices.empty()) {
            shown = server.dueAt(match->side(*match->server()).slices.back().end);
        }
    }
    return samples;
}

std::uint64_t recordsIn(const recorder::RecordingFile& file) {
    std::uint64_t records = 0;
    for (const recorder::StoredSlice& slice : file.slices()) {
        records += std::accumulate(slice.summary.counts.begin(), slice.summary.counts.end(), 0ULL);
    }
    return records;
}

/// How many of the copies are finished and undamaged, and have as many records as their games made.
std::size_t soundCopies(const std::filesystem::path& folder, const std::list<LiveGame>& games) {
    std::map<std::uint64_t, std::uint64_t> expected;
    for (const LiveGame& game : games) {
        expected[game.uid] = game.side.records;
    }
    std::size_t sound = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == recorder::kExtension) {
            const auto copy = recorder::RecordingFile::open(entry);
            const auto flaws = recorder::verifyFiles({&entry.path(), 1});
            sound += copy.pieces()[0].ended && flaws.empty() &&
                             std::exchange(expected[copy.pieces()[0].sideUid], 0) == recordsIn(copy)
                         ? 1
                         : 0;
        }
    }
    return sound;
}

void printDelays(const std::vector<std::pair<double, double>>& samples, double killedAt) {
    constexpr double kRecoverySeconds = 5;
    std::array<std::vector<double>, 2> delays;
    for (const auto& [second, delay] : samples) {
        delays[second >= killedAt && second < killedAt + kRecoverySeconds ? 1 : 0].push_back(delay);
    }
    fmt::print(
        "The reader is behind by {:.2f} s in the median and {:.2f} s at most (target: 3 s),\n"
        "  and by {:.2f} s at most in the {} s after the kill\n",
        quantile(delays[0], 0.5), quantile(delays[0], 1), quantile(delays[1], 1), kRecoverySeconds);
}

bool runCollectBench(const Arguments& arguments) {
    const auto count = static_cast<std::size_t>(std::max(arguments.number("--senders", 200), 1.0));
    const double seconds = arguments.number("--seconds", 20);
    const auto sides =
        sidesToPlay(recorder::Match::open(recordMatch(matchOptionsOf(arguments, 20))));
    const std::filesystem::path& here = scratchFolder();
    const std::string secret = here / "secret";
    std::ofstream(secret) << "0123456789abcdef0123456789abcdef";
    const auto collect = [&](const std::string& port) {
        return std::make_unique<SyncscopeRun>(std::vector<std::string>{"collect", here / "matches",
                                                                       "--port", port,
                                                                       "--token-file", secret},
                                              here / "collector.log");
    };
    auto collector = collect("0");
    std::string said;
    for (int tries = 0; !said.ends_with('\n') && tries < 3000; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        said = test::readFile(here / "collector.log");
    }
    if (!said.starts_with("Listening on ")) {
        throw Error("the collector did not start: " + said);
    }
    const std::string port = std::to_string(std::stoi(said.substr(said.rfind(':') + 1)));

    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    std::list<LiveGame> games;
    std::list<SyncscopeRun> senders;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string file = here / fmt::format("side{}.syncdb", index);
        games.emplace_back(sides[index % sides.size()], fmt::format("m{}", index / sides.size()),
                           index + 1, file,
                           static_cast<double>(index) / static_cast<double>(count));
        senders.emplace_back(std::vector<std::string>{"send", file, "--follow", "--retry", "60",
                                                      "--to", "http://127.0.0.1:" + port,
                                                      "--token-file", secret},
                             here / "senders.log");
        senders.back().awaitSleep();
    }

    const double origin = wallSeconds();
    auto watching = std::async(std::launch::async, watchFolder, here / "matches/m0",
                               std::cref(games.front()), origin, seconds);
    double collectorCpu = 0;
    std::optional<double> killedAt;
    while (!std::ranges::all_of(games, &LiveGame::isOver)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        const double now = wallSeconds() - origin;
        std::ranges::for_each(games, [&](LiveGame& game) { game.playUntil(now); });
        if (!killedAt && now > seconds / 2) {
            killedAt = now;
            collector->end(SIGKILL);
            collectorCpu += collector->cpuSeconds;
            collector = collect(port);
        }
    }
    const auto samples = watching.get();
    std::size_t succeeded = 0;
    double senderCpu = 0;
    for (SyncscopeRun& sender : senders) {
        succeeded += sender.end(0) ? 1 : 0;
        senderCpu += sender.cpuSeconds;
    }
    const double peakMb = collector->peakMb();
    collector->end(SIGKILL);
    collectorCpu += collector->cpuSeconds;

    const std::size_t sound = soundCopies(here / "matches", games);
    const double sideSeconds = seconds * static_cast<double>(count);
    fmt::print("{} of {} senders ended well, and {} copies verify and have every record\n",
               succeeded, count, sound);
    printDelays(samples, killedAt.value_or(0));
    fmt::print(
        "CPU time for a second of one side: {:.2f} ms in the collector, {:.2f} ms in its sender\n"
        "The collector's peak memory: {:.0f} MB\n",
        1000 * collectorCpu / sideSeconds, 1000 * senderCpu / sideSeconds, peakMb);
    return succeeded == count && sound == count;
}

} // namespace

SYNCSCOPE_BENCHMARK(collect, "the collector with live senders, killed and restarted half way",
                    "[--senders N] [--seconds N]", InAll::No, runCollectBench)

} // namespace syncscope::bench

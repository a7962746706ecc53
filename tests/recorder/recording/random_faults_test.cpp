// A game records in a process of its own while random faults strike. Whatever they are, each tick
// is in the file, or else the file or the recorder's status says that it is lost.
// SYNCSCOPE_FAULT_SEEDS=N tries more seeds.

#include "faults.hpp"
#include "fixtures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>

#include <QRandomGenerator>
#include <atomic>
#include <set>
#include <sys/mman.h>
#include <thread>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

enum class Request : std::uint8_t { None, Fork, OpenOwnFile, Finish };

/// Memory that the game's process shares with the test.
struct SharedWithGame {
    std::atomic<Request> request = Request::None;
    std::atomic<std::int64_t> ticks = 0;
    std::atomic<std::uint64_t> dropped = 0;
    std::atomic<bool> failing = false;
};

/// Plays a second of kites every few milliseconds.
bool playUntilFinished(const std::filesystem::path& file, SharedWithGame& shared) {
    auto recorder =
        std::make_unique<Recorder>(file, RecorderOptions{.queue = {.waitWhenFull = true}});
    Tap& tap = recorder->addSide(kiteServer());
    for (bool finished = false; !finished; std::this_thread::sleep_for(10ms)) {
        playKites(&tap, nullptr, shared.ticks, shared.ticks + 9);
        shared.ticks += 10;
        const Request request = shared.request.exchange(Request::None);
        const auto asChild = [&] {
            playKites(&tap, nullptr, 1'000'000, 1'000'009);
            const bool told = recorder->finish().failing;
            recorder.reset();
            return told;
        };
        if (request == Request::Fork && endOf(startChild(asChild)) != 0) {
            return false;
        }
        if (request == Request::OpenOwnFile) {
            for (const char* suffix : {"", "-wal", "-shm"}) {
                (void)readFile(file.string() + suffix);
            }
        }
        finished = request == Request::Finish;
        const RecorderStatus status = finished ? recorder->finish() : recorder->status();
        shared.failing = status.failing && !status.problem.empty();
        shared.dropped = status.droppedRecords;
    }
    return true;
}

class FaultTrial {
public:
    explicit FaultTrial(std::uint32_t seed)
        : random_(seed), shared_(*new(mmap(nullptr, sizeof(SharedWithGame), PROT_READ | PROT_WRITE,
                                           MAP_SHARED | MAP_ANONYMOUS, -1, 0)) SharedWithGame),
          game_(startChild([&] { return playUntilFinished(file_, shared_); })) {}

    ~FaultTrial() {
        killGame();
        munmap(&shared_, sizeof shared_);
    }

    /// Returns what was wrong, after the faults that led to it; empty if all was well.
    QString run() {
        if (!QTest::qWaitFor([&] { return lastTickSeen() >= 0; }, kPatienceMs)) {
            return "it never started";
        }
        for (int faults = 1 + random_.bounded(6); faults > 0; --faults) {
            strike();
            std::this_thread::sleep_for(Micros(random_.bounded(150'000)));
        }
        const int ending = random_.bounded(4);
        story_ << (ending == 0 ? "kill at once" : ending == 1 ? "kill" : "finish");
        const QString wrong = ending == 0 ? killAtOnce() : ending == 1 ? killLater() : finish();
        return wrong.isEmpty() ? wrong : story_.join(", ") + ": " + wrong;
    }

private:
    void strike() {
        const int fault = random_.bounded(destroyed_ ? 4 : 16);
        std::error_code gone;
        if (fault < 2) {
            story_ << "fork";
            ask(Request::Fork);
        } else if (fault < 4) {
            diskIsFull_ = !diskIsFull_;
            diskWasFull_ = true;
            story_ << (diskIsFull_ ? "full disk" : "room again");
            const rlimit limit{diskIsFull_ ? random_.bounded(1'500'000U) : RLIM_INFINITY,
                               RLIM_INFINITY};
            prlimit(game_, RLIMIT_FSIZE, &limit, nullptr);
        } else if (fault < 7) {
            story_ << "the game opens its file, and then a shell";
            ask(Request::OpenOwnFile);
            shell(file_, "SELECT count(*) FROM packets");
        } else if (fault < 9) {
            story_ << (reader_ ? "the reader leaves" : "a reader stays");
            reader_ = reader_ ? nullptr
                              : std::make_unique<Stranger>(file_, "BEGIN; SELECT * FROM pieces");
        } else if (fault < 11) {
            const char* suffix = fault == 9 ? "-wal" : "-shm";
            story_ << QString("rm ") + suffix;
            // A reader of the old log keeps the writer from starting a new one.
            reader_.reset();
            std::filesystem::remove(file_.string() + suffix, gone);
            logWasDeleted_ = true;
        } else if (fault < 13) {
            story_ << "a second recorder";
            reader_.reset();
            destroyed_ = errorOf([&] { (void)Recorder(file_, {.overwrite = true}); }).isEmpty();
        } else if (fault < 14) {
            story_ << "touch";
            last_write_time(file_, std::filesystem::file_time_type::clock::now(), gone);
        } else {
            story_ << (fault == 14 ? "rm" : "truncate");
            fault == 14 ? (void)std::filesystem::remove(file_) : resize_file(file_, 0);
            destroyed_ = true;
        }
    }

    void ask(Request request) {
        shared_.request = request;
        (void)QTest::qWaitFor([&] { return shared_.request == Request::None; }, kPatienceMs);
    }

    void killGame() {
        if (game_ > 0) {
            kill(game_, SIGKILL);
            endOf(std::exchange(game_, 0));
        }
    }

    /// A reader may be refused for the moment in which a deleted log is replaced.
    [[nodiscard]] std::int64_t lastTickSeen() const {
        std::optional<TickRange> ticks;
        errorOf([&] { ticks = Match::open(file_).ticks(); });
        return ticks ? ticks->last.value : -1;
    }

    /// Nobody can be told any more, so the file must not pass for whole.
    QString killAtOnce() {
        killGame();
        reader_.reset();
        if (!destroyed_ && !logWasDeleted_) {
            return checkFile(false, -1);
        }
        bool complete = false;
        errorOf([&] { complete = Match::open(file_).complete(); });
        return complete ? "it passes for complete" : "";
    }

    /// What the game records from now on reaches the file, or else the game is told.
    QString killLater() {
        if (logWasDeleted_) {
            reader_.reset();
        }
        const std::int64_t played = shared_.ticks;
        bool arrived = false;
        if (!QTest::qWaitFor(
                [&] {
                    arrived = !destroyed_ && lastTickSeen() >= played;
                    return arrived || (shared_.failing && (destroyed_ || diskIsFull_));
                },
                kPatienceMs)) {
            return "nothing arrives, and the game is not told";
        }
        killGame();
        reader_.reset();
        return arrived ? checkFile(false, played) : "";
    }

    QString finish() {
        ask(Request::Finish);
        if (const int end = endOf(std::exchange(game_, 0)); end != 0) {
            return QString("the game ended with %1").arg(end);
        }
        reader_.reset();
        if (shared_.failing) {
            return destroyed_ || (diskWasFull_ && logWasDeleted_) ? ""
                   : diskWasFull_                                 ? checkFile(std::nullopt, -1)
                                                                  : "it failed for no reason";
        }
        if (destroyed_ || (shared_.dropped > 0 && !diskWasFull_)) {
            return destroyed_ ? "finish() hid the loss" : "it dropped records for no reason";
        }
        return checkFile(true, shared_.ticks - 1);
    }

    /// Each tick up to `lastTick` is there or in a gap, and none is claimed that is not there.
    QString checkFile(std::optional<bool> complete, std::int64_t lastTick) {
        const Match match = Match::open(file_);
        std::set<std::int64_t> ticks;
        bool right = true;
        match.forEach<ServerState>({0}, kAllTime, [&](const ServerState& state) {
            right = ticks.insert(state.tick.value).second &&
                    state.tick.value < shared_.ticks + 10 &&
                    state.values[0].asReal() == static_cast<double>(state.tick.value) / 4 && right;
        });
        if (!right || match.complete() != complete.value_or(match.complete())) {
            return right ? "it is wrong about being complete" : "it holds a wrong state";
        }
        if (complete == true && match.droppedRecords() != shared_.dropped) {
            return "the file and the game disagree on what was dropped";
        }
        const Side& side = match.sides()[0];
        for (std::int64_t tick = 0; tick < shared_.ticks; ++tick) {
            const Time time = at(tick * 100ms);
            const bool inGap = std::ranges::any_of(
                side.gaps, [&](const Gap& gap) { return gap.time <= time && time <= gap.until; });
            const MatchTime when = side.clock.toMatch(time);
            if (!ticks.contains(tick) &&
                ((tick <= lastTick && !inGap) ||
                 match.recorded({0}, RecordKind::ServerState, {when, when}))) {
                return QString("tick %1 is lost in silence").arg(tick);
            }
        }
        return {};
    }

    QRandomGenerator random_;
    Scratch folder_;
    std::filesystem::path file_ = folder_ / "a.syncdb";
    SharedWithGame& shared_;
    pid_t game_;
    std::unique_ptr<Stranger> reader_;
    QStringList story_;
    bool destroyed_ = false;
    bool logWasDeleted_ = false;
    bool diskIsFull_ = false;
    bool diskWasFull_ = false;
};

} // namespace

class RandomFaultsTest : public QObject {
    Q_OBJECT
private slots:
    void thereIsEitherTheDataOrAStatedLoss_data() {
        QTest::addColumn<int>("seed");
        const int seeds = std::max(16, qEnvironmentVariableIntValue("SYNCSCOPE_FAULT_SEEDS"));
        for (int seed = 1; seed <= seeds; ++seed) {
            QTest::addRow("seed %d", seed) << seed;
        }
    }

    void thereIsEitherTheDataOrAStatedLoss() {
        QFETCH(int, seed);
        QString wrong;
        QCOMPARE(errorOf([&] { wrong = FaultTrial(seed).run(); }), "");
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong));
    }
};

SYNCSCOPE_SUITE(RandomFaultsTest)
#include "random_faults_test.moc"

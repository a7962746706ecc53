#include "clock_match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>

#include <numeric>
#include <random>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

constexpr Micros kManyYears = 57 * 365 * 24h;

/// Such as "server -30.00 at 20; client stray at 5".
QString stepsIn(const Match& match) {
    QStringList list;
    for (const Side& side : match.sides()) {
        for (const ClockStep& step : side.clockSteps) {
            list << QString("%1 %2 at %3")
                        .arg(side.info.role == SideRole::Server ? "server" : "client",
                             step.kind == ClockStep::Kind::Stray
                                 ? "stray"
                                 : QString::number(toSeconds(step.size), 'f', 1))
                        .arg(std::llround(toSeconds(step.time.time_since_epoch())));
        }
    }
    return list.join("; ");
}

QString stepsIn(const ClockScript& script) {
    const Scratch folder;
    return stepsIn(ClockMatch(script).open(folder.path()));
}

/// Loses a fifth, and delays by 100 ms, up to 150 ms of jitter, and queues that come and go.
auto awfulDelays(unsigned seed) {
    return [random = std::mt19937(seed), queue = std::array<Micros, 2>()](
               Direction direction, Micros) mutable -> std::optional<Micros> {
        Micros& wait = queue.at(static_cast<std::size_t>(direction));
        wait = random() % 150 == 0 ? Micros(random() % 900'000) : wait * 99 / 100;
        const Micros delay = 100ms + wait + Micros(random() % 150'000);
        return random() % 5 == 0 ? std::nullopt : std::optional(delay);
    };
}

std::vector<std::int64_t> ticksTimedIn(const Match& match) {
    std::vector<std::int64_t> ticks;
    match.forEach<TickTiming>(*match.server(), match.range(),
                              [&](const TickTiming& each) { ticks.push_back(each.tick.value); });
    return ticks;
}

std::vector<std::int64_t> everyTick(std::int64_t first, std::int64_t last) {
    std::vector<std::int64_t> ticks(static_cast<std::size_t>(last - first + 1));
    std::iota(ticks.begin(), ticks.end(), first);
    return ticks;
}

} // namespace

class ClockStepsTest : public QObject {
    Q_OBJECT
private slots:
    void aStepIsNamedAndBridged_data() {
        QTest::addColumn<bool>("onServer");
        QTest::addColumn<bool>("packets");
        QTest::addColumn<double>("seconds");
        for (const bool onServer : {true, false}) {
            for (const double size : {0.1, -0.1, 0.7, -0.7, 5.0, -30.0, 600.0, 1.8e9, -1.8e9}) {
                QTest::addRow("%s %g", onServer ? "server" : "client", size)
                    << onServer << true << size;
            }
            for (const double size : {5.0, -0.3}) {
                QTest::addRow("%s %g, no packets", onServer ? "server" : "client", size)
                    << onServer << false << size;
            }
        }
    }

    void aStepIsNamedAndBridged() {
        QFETCH(bool, onServer);
        QFETCH(bool, packets);
        QFETCH(double, seconds);
        ClockScript script{.packets = packets};
        (onServer ? script.serverJumps : script.clientJumps) = {{20'305ms, fromSeconds(seconds)}};
        const Scratch folder;
        const ClockMatch played(script);
        const Match match = played.open(folder.path());
        QCOMPARE(
            stepsIn(match),
            QString("%1 %2 at 20").arg(onServer ? "server" : "client").arg(seconds, 0, 'f', 1));
        QVERIFY(match.sides()[onServer ? 0 : 1].clockSteps[0].uncertainty <= 2ms);
        QVERIFY(match.sides()[onServer ? 0 : 1].clockSteps[0].uncertainty);
        QCOMPARE_LE(played.server.errorIn(match, match.sides()[0]).count(), 2000);
        QCOMPARE_LE(played.client.errorIn(match, match.sides()[1]).count(), 2000);
        QCOMPARE(std::llround(toSeconds(match.range().last - match.range().first)), 40);
        QCOMPARE(match.select<TickTiming>({0}, TimeRange{into(19'990ms), into(20'990ms)}).size(),
                 50U);
    }

    void severalStepsOnBothSidesAreToldApart() {
        QCOMPARE(stepsIn({.length = 90s,
                          .serverJumps = {{10s, 8s}, {50s, -3600s}},
                          .clientJumps = {{25s, -4s}, {35s, 4s}, {70s, 300ms}, {78s, -300ms}}}),
                 "server 8.0 at 10; server -3600.0 at 50; client -4.0 at 25; client 4.0 at 35; "
                 "client 0.3 at 70; client -0.3 at 78");
    }

    void aStepIsFoundOnAnAwfulLink() {
        for (unsigned seed = 1; seed <= 3; ++seed) {
            const Scratch folder;
            const ClockMatch played({.clientJumps = {{20s, 5s}}, .delay = awfulDelays(seed)});
            const Match match = played.open(folder.path());
            QCOMPARE(match.sides()[0].clockSteps.size(), 0U);
            QCOMPARE(match.sides()[1].clockSteps.size(), 1U);
            QCOMPARE_LE(played.client.errorIn(match, match.sides()[1]).count(), 100'000);
        }
    }

    void aClockThatStoodStillGetsItsSleepBack() {
        const Halt sleep{15s, 12s};
        QCOMPARE(stepsIn({.clientJumps = {{27s, -12s}}, .clientHalt = sleep}),
                 "client -12.0 at 27");
        QCOMPARE(stepsIn({.serverJumps = {{27s, -12s}}, .serverHalt = sleep}),
                 "server -12.0 at 27");
    }

    void hangsOutagesAndRoutesAreNoSteps() {
        const auto route = [](Micros down, Micros up) {
            return [=](Direction direction, Micros now) {
                return 200ms + (now < 20s ? 0s : direction == Direction::Down ? down : up);
            };
        };
        const auto outage = [](Direction, Micros now) {
            return now > 15s && now < 25s ? std::nullopt : std::optional<Micros>(30ms);
        };
        QCOMPARE(stepsIn({.serverHalt = {20s, 5s}}), "");
        QCOMPARE(stepsIn({.clientHalt = {20s, 5s}}), "");
        QCOMPARE(stepsIn({.serverHalt = {20s, 5s}, .clientHalt = {20s, 5s}}), "");
        QCOMPARE(stepsIn({.serverHalt = {20s, 5s}, .packets = false}), "");
        QCOMPARE(stepsIn({.delay = outage}), "");
        QCOMPARE(stepsIn({.delay = route(1500ms, 0s)}), "");
        QCOMPARE(stepsIn({.delay = route(-150ms, -150ms)}), "");
        QCOMPARE(stepsIn({.delay = route(150ms, -150ms)}), "");
        QCOMPARE(stepsIn({.delay = route(-150ms, 150ms)}), "");
        for (const double pace : {1.002, 1.02, 1.25, 0.9}) {
            QCOMPARE(stepsIn({.clientPace = pace}), "");
        }
        for (unsigned seed = 1; seed <= 12; ++seed) {
            QCOMPARE(stepsIn({.serverHalt = {12s, seed * 50ms},
                              .clientHalt = {25s, seed * 70ms},
                              .delay = awfulDelays(seed)}),
                     "");
        }
    }

    void aSideAloneMeasuresByItsTicks() {
        const auto alone = [](const ClockScript& script, const char* file) {
            const Scratch folder;
            (void)ClockMatch(script).open(folder.path());
            const Match match = Match::open(folder / file);
            const auto& steps = match.sides()[0].clockSteps;
            return stepsIn(match) + (!steps.empty() && steps[0].uncertainty ? ", measured" : "");
        };
        QCOMPARE(alone({.serverJumps = {{20s, -30s}}}, "server.syncdb"), "server -30.0 at 20");
        QCOMPARE(alone({.serverJumps = {{20'500ms, -200ms}}}, "server.syncdb").left(11),
                 "server -0.2");
        QCOMPARE(alone({.serverJumps = {{20s, 30s}}}, "server.syncdb"), "server 30.0 at 20");
        QCOMPARE(alone({.clientJumps = {{20s, 600s}}}, "client.syncdb"), "client 600.0 at 20");
        QCOMPARE(alone({.clientJumps = {{20s, -5s}}}, "client.syncdb"), "client -5.0 at 20");
        for (const char* file : {"server.syncdb", "client.syncdb"}) {
            QCOMPARE(alone({.serverHalt = {20s, 5s}}, file), "");
            QCOMPARE(alone({.clientHalt = {20s, 5s}}, file), "");
        }
    }

    void aStrayTimeDoesNotStretchTheMatch() {
        for (const Time stray : {Time(kManyYears), Time()}) {
            for (const int second : {0, 20, 40}) {
                ClockMatch played({});
                played.server.setTime(second == 40 ? played.server.records.size() - 1
                                                   : played.server.indexAt(second * 1s),
                                      stray);
                const Scratch folder;
                const Match match = played.open(folder.path());
                QCOMPARE(stepsIn(match), QString("server stray at %1").arg(second));
                QVERIFY(match.range().first > into(-10ms) && match.range().last < into(40'100ms));
                QVERIFY(played.server.errorIn(match, match.sides()[0]) <= 20ms);
                QVERIFY(match.files()[1].slices().size() <= 44);
            }
        }
    }

    void aLateGoodbyeAndAMarkDatedBackAreNoStrays() {
        ClockMatch played({});
        std::vector<Record>& records = played.client.records;
        records.insert(records.end() - 500, Mark{.time = timeOf(records[100])});
        records.emplace_back(Connection{.time = timeOf(records.back()) + 8h,
                                        .client = {1},
                                        .change = ConnectionChange::Disconnected});
        const Scratch folder;
        QCOMPARE(stepsIn(played.open(folder.path())), "");
    }

    void arrivalsAndGapsMoveWithTheirClock() {
        ClockMatch played({.serverJumps = {{20s, -500s}}});
        const auto place = [&](Micros when, const Record& record) {
            played.server.records[played.server.indexAt(when) + 2] = record;
        };
        place(20s, IntentApplied{.time = at(520s), .arrival = at(1019'990ms)});
        place(21s, IntentApplied{.time = at(521s), .arrival = at(520'990ms)});
        place(30s, Gap{.time = at(530s), .until = at(530'010ms), .dropped = 1});
        const Scratch folder;
        const Match match = played.open(folder.path());
        const auto applied = match.select<IntentApplied>({0}, kAllTime);
        QVERIFY(applied[0].arrival == at(1019'990ms) && applied[1].arrival == at(1020'990ms));
        QVERIFY(match.sides()[0].gaps.at(0).until == at(1030'010ms));
    }

    void slicesFollowAStepBack() {
        const Scratch folder;
        (void)ClockMatch({.serverJumps = {{10'500ms, -1h}}}).open(folder.path());
        const RecordingFile file = RecordingFile::open(folder / "server.syncdb");
        for (const StoredSlice& slice : file.slices()) {
            QVERIFY(slice.summary.count(RecordKind::TickTiming) <= 100);
        }
    }

    void clipsChooseByMatchTimeAndJoinAgain() {
        for (const Micros size : {Micros(-10s), Micros(-1h), Micros(600s)}) {
            const Scratch folder;
            const Scratch clips;
            const Match match = ClockMatch({.serverJumps = {{20s, size}}}).open(folder.path());
            addBookmark(match, into(28s), kNoClient, "here");
            const auto cut = [&](const char* name, Micros from, Micros to) {
                clip(match, clips / name, {.range = {into(from), into(to)}});
                return Match::open(clips / name);
            };
            // Tick n begins at (n - 1) / 50 s.
            QVERIFY(ticksTimedIn(cut("a.syncdb", 12s, 15s)) == everyTick(601, 751));
            QVERIFY(ticksTimedIn(cut("b.syncdb", 14s, 26s)) == everyTick(701, 1301));
            const Match after = cut("c.syncdb", 25s, 30s);
            QVERIFY(ticksTimedIn(after) == everyTick(1251, 1501));
            QVERIFY(after.timeOfTick(Tick{1251}) == into(25s));
            QVERIFY(recordedMarks(after).at(0).time == into(28s));
            QCOMPARE(stepsIn(after), "");
            const Match joined = Match::open(clips.path());
            QVERIFY(ticksTimedIn(joined) == everyTick(601, 1501));
            QVERIFY(joined.timeOfTick(Tick{1501}) == into(30s));
            QVERIFY(recordedMarks(joined).at(0).time == into(28s));
        }
    }

    void theFlightRecorderKeepsItsWindow() {
        for (const Micros size : {Micros(-1h), Micros(1h), Micros()}) {
            ClockMatch played({.length = 70s, .serverJumps = {{45s, size}}});
            if (size == Micros()) {
                played.server.setTime(played.server.indexAt(45s) + 1, Time(kManyYears));
            }
            Record& mark = played.server.records[played.server.indexAt(60s) + 2];
            mark = Mark{.time = timeOf(mark)};
            FlightRecorder recorder(played.server.info, {.queue = {.waitWhenFull = true}});
            for (const Record& record : played.server.records) {
                recorder.tap().record(record);
            }
            recorder.finish();
            const Scratch folder;
            const Match match =
                Match::open(RecordingFolder(folder.path()).store(recorder.takeClip()->bytes));
            // It keeps 30 s before the mark and 2 s after it, in whole slices.
            QVERIFY(match.ticks()->first >= Tick{1400} && match.ticks()->first <= Tick{1551});
            QVERIFY(match.ticks()->last >= Tick{3100} && match.ticks()->last <= Tick{3200});
            QVERIFY(recordedMarks(match).at(0).time == into(60s));
        }
    }

    void aGrowingMatchKeepsItsMind() {
        const ClockMatch whole({.clientJumps = {{20s, 5s}}, .delay = awfulDelays(4)});
        std::optional<Micros> settled;
        for (const Micros until : {26s, 29s, 33s, 40s}) {
            ClockMatch sofar = whole;
            sofar.server.records.resize(whole.server.indexAt(until));
            sofar.client.records.resize(whole.client.indexAt(until));
            const Scratch folder;
            const Match match = sofar.open(folder.path());
            QCOMPARE(match.sides()[1].clockSteps.size(), 1U);
            settled = settled.value_or(match.sides()[1].clockSteps[0].size);
            QCOMPARE(match.sides()[1].clockSteps[0].size.count(), settled->count());
        }
    }
};

SYNCSCOPE_SUITE(ClockStepsTest)
#include "clock_steps_test.moc"

#include "faults.hpp"
#include "fixtures.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/clip.hpp>
#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>
#include <syncscope/schema/namer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class KeptNamesTest : public QObject {
    Q_OBJECT

    static EntityId entityCalled(std::string_view name) {
        return {keyOfName(NameSubject::Entity, name)};
    }

    static bool knows(const Match& match, std::string_view entity) {
        return match.names().of(entityCalled(entity)) == entity;
    }

    /// For 200 s kite "red" follows "post". They, the round and "gone" are named only at the start,
    /// and each second names more entities that no record uses.
    static void fly(Tap& tap, int unusedNamesASecond) {
        Namer namer(tap);
        tap.record(RoundStart{.time = at(0s), .name = "dunes"});
        const std::array rows{EntityRow{namer.entity(at(0s), "red")}};
        const std::array values{Value(), Value(), Value(),
                                Value::entity(namer.entity(at(0s), "post"))};
        namer.entity(at(0s), "gone");
        for (int second = 0; second < 200; ++second) {
            const Time now = at(std::chrono::seconds(second));
            tap.record(ServerState{now, {second * 10}, rows, values});
            for (int shot = 0; shot < unusedNamesASecond; ++shot) {
                namer.entity(now, "shot-" + std::to_string(second * unusedNamesASecond + shot));
            }
        }
    }

    static void verifyLeadIn(const Match& match) {
        QVERIFY(knows(match, "red") && knows(match, "post") && !knows(match, "gone"));
        const auto round = match.last<RoundStart>({0}, kAllTime);
        QVERIFY(round && round->name == "dunes");
        QVERIFY(match.range().first > into(100s));
    }

private slots:
    void namesLeadBackToKeysThatTheGameChose() {
        Names names;
        names.add({.subject = NameSubject::Entity, .key = 5, .text = "door"});
        QCOMPARE(names.of(EntityId{5}), "door");
        QCOMPARE(names.of(ClientId{5}), "5");
        QCOMPARE(names.of({.type = FieldType::Entity}, Value::entity({5})), "door");
        QCOMPARE(names.keyOf(NameSubject::Entity, "door"), 5U);
        QCOMPARE(names.keyOf(NameSubject::Entity, "a"), 0xaf63dc4c296230c0U);
    }

    void twoNamesOfOneKeyAreAProblem() {
        const Scratch folder;
        recordSide(folder / "a.syncdb", kiteServer(), [](Tap& tap) {
            Namer namer(tap);
            // A search in Python found that these two hash to one client id.
            for (const char* name : {"p2401", "p50405"}) {
                tap.record(Connection{.client = namer.client({}, name)});
            }
        });
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.problems().size(), 1U);
        QVERIFY(match.problems()[0].ends_with(
            "the name 'p50405' has the same key as 'p2401', so both are shown as 'p2401'"));
        clip(match, folder / "merged.syncdb");
        QVERIFY(Match::open(folder / "merged.syncdb").complete());
    }

    void aClipCarriesTheRoundAndTheNamesThatItUses() {
        const Scratch folder;
        recordSide(folder / "a.syncdb", kiteServer(), [](Tap& tap) { fly(tap, 0); });
        clip(Match::open(folder / "a.syncdb"), folder / "clip.syncdb",
             {.range = {into(180s), into(190s)}});
        verifyLeadIn(Match::open(folder / "clip.syncdb"));
    }

    void aClipCarriesANameThatWasRecordedAfterIt() {
        const Scratch folder;
        recordSide(folder / "a.syncdb", kiteServer(), [](Tap& tap) {
            playKites(&tap, nullptr, 0, 99);
            tap.record(NameEntry{at(10s), NameSubject::Client, 1, "late"});
        });
        clip(Match::open(folder / "a.syncdb"), folder / "clip.syncdb",
             {.range = {into(2s), into(2950ms)}});
        clip(Match::open(folder / "clip.syncdb"), folder / "merged.syncdb");
        const Match merged = Match::open(folder / "merged.syncdb");
        QCOMPARE(merged.names().of(ClientId{1}), "late");
        QCOMPARE(serverTicks(merged).size(), 10U);
        QCOMPARE(serverTicks(Match::open(folder.path())).size(), 100U);
    }

    void aFlightRecorderKeepsNamesInUseAmongMoreThanItHolds() {
        FlightRecorder flight(kiteServer(), {.keep = 5s, .queue = {.waitWhenFull = true}});
        fly(flight.tap(), 250);
        flight.tap().record(Mark{.time = at(200s)});
        flight.finish();
        const Scratch folder;
        const auto file = RecordingFolder(folder.path()).store(flight.takeClip().value().bytes);
        verifyLeadIn(Match::open(file));
    }

    void aNameThatMeetsAFullQueueIsRecordedLater_data() {
        QTest::addColumn<bool>("goesOn");
        QTest::newRow("when there is room") << true;
        QTest::newRow("at the end") << false;
    }

    void aNameThatMeetsAFullQueueIsRecordedLater() {
        QFETCH(bool, goesOn);
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb", {.queue = {.bytes = 4096}});
        Tap& tap = recorder.addSide(kiteServer());
        // Right after a drop, the queue is full.
        while (recorder.status().droppedRecords == 0) {
            tap.record(Mark{.time = at(1s)});
        }
        Namer(tap).entity(at(1s), "red");
        if (goesOn) {
            QVERIFY(QTest::qWaitFor(
                [&] {
                    tap.record(Mark{.time = at(2s)});
                    return slicesSoFar(folder / "a.syncdb") > 0 &&
                           knows(Match::open(folder / "a.syncdb"), "red");
                },
                kPatienceMs));
        }
        recorder.finish();
        QVERIFY(knows(Match::open(folder / "a.syncdb"), "red"));
    }

    void aNameOutlastsAFullDisk() {
        const Scratch folder;
        Recorder recorder(folder / "a.syncdb");
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 0, 19);
        QTRY_COMPARE_WITH_TIMEOUT(slicesSoFar(folder / "a.syncdb"), 2U, kPatienceMs);
        {
            const FullDisk full(0);
            Namer(tap).entity(at(2s), "red");
            playKites(&tap, nullptr, 20, 39);
            (void)QTest::qWaitFor([&] { return recorder.status().droppedRecords >= 100; },
                                  kPatienceMs);
        }
        QCOMPARE(recorder.finish().droppedRecords, 100U);
        QVERIFY(knows(Match::open(folder / "a.syncdb"), "red"));
    }
};

SYNCSCOPE_SUITE(KeptNamesTest)
#include "kept_names_test.moc"

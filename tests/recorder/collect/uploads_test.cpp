#include "recorder/collect/rig.hpp"
#include "store/headers.hpp"
#include "store/slice_list.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/match.hpp>

#include <QRegularExpression>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::recorder::collect;
using namespace syncscope::test;

class UploadsTest : public QObject {
    Q_OBJECT

    static std::string serverFile(std::size_t records = SIZE_MAX, std::uint64_t uid = 1) {
        const std::span all(DroneSides::get().server.records());
        return recordingOf({DroneMatch::serverInfo(), uid},
                           all.first(std::min(records, all.size())));
    }

    static std::string packed(std::string_view bytes) {
        const Bytes frame = compress(std::as_bytes(std::span(bytes)));
        return {reinterpret_cast<const char*>(frame.data()), frame.size()};
    }

    static constexpr std::string_view kLines = R"({"time_s":0.05,"tick":1,"id":"a","x":1,"y":2}
{"time_s":0.1,"tick":2,"id":"a","x":2,"y":2}
)";

private slots:
    void aRecordingIsStoredOnceWithAllItsRecords() {
        CollectorRig rig;
        const std::string bytes = serverFile();
        QVERIFY(rig.post(bytes).json["new"].toBool());
        rig.restart();
        const auto again = rig.post(packed(bytes));
        QCOMPARE(again.status, 200);
        QCOMPARE(again.json["new"], false);
        QCOMPARE(rig.files(), "drones-1/server-#.syncdb");
        const auto source = rig.scratch.write("source.syncdb", bytes);
        QCOMPARE(exported(rig.folder() / "drones-1"), exported(source));
        const auto packets = [](const std::filesystem::path& file) {
            return run("sqlite3", {pathText(file), "SELECT * FROM packets"}).out;
        };
        QVERIFY(packets(source).count('\n') > 200);
        QCOMPARE(packets(rig.folder() / again.json["file"].toString().toStdString()),
                 packets(source));
    }

    void aStrangersTablesAreLeftBehind() {
        CollectorRig rig;
        const auto source = rig.scratch.write("source.syncdb", serverFile());
        Database::write(source, "source")
            .execute(
                "DROP VIEW packets; CREATE VIEW packets AS SELECT 1; CREATE TABLE planted (x)");
        const auto stored =
            rig.folder() / rig.post(readFile(source)).json["file"].toString().toStdString();
        QVERIFY(run("sqlite3", {pathText(stored), "SELECT * FROM planted"})
                    .err.contains("no such table"));
        QCOMPARE(run("sqlite3", {pathText(stored), "SELECT DISTINCT client FROM packets"}).out,
                 "4\n");
    }

    void aFlightRecordersClipJoinsTheServersRecording() {
        CollectorRig rig;
        FlightRecorder flight(DroneMatch::clientInfo(), {.queue = {.waitWhenFull = true}});
        for (const Record& record : DroneSides::get().client.records()) {
            flight.tap().record(record);
        }
        flight.finish();
        const Clip clip = flight.takeClip().value();
        QCOMPARE(rig.post({reinterpret_cast<const char*>(clip.bytes.data()), clip.bytes.size()},
                          CollectorRig::tokenOf("4"))
                     .status,
                 200);
        QCOMPARE(rig.post(serverFile()).status, 200);
        const Match match = Match::open(rig.folder() / "drones-1");
        QCOMPARE(match.sides().size(), 2U);
        QVERIFY(match.complete());
        QCOMPARE(match.select<Mark>(SideId{1}, match.range()).size(), 1U);
    }

    void recordingsThatBeginAlikeAreBothKept() {
        CollectorRig rig;
        for (const std::size_t records : {1000, 1500, 1000, 1500}) {
            QCOMPARE(rig.post(serverFile(records)).status, 200);
        }
        QCOMPARE(rig.files(), "drones-1/server-#.syncdb drones-1/server-#.syncdb");
        QCOMPARE(Match::open(rig.folder() / "drones-1").sides().size(), 1U);
    }

    void jsonLinesAreStoredOnceHoweverTheyAreCompressed() {
        CollectorRig rig;
        const auto text = rig.scratch.write("log", kLines);
        QCOMPARE(run("gzip", {pathText(text)}).exitCode, 0);
        for (const std::string& body :
             {std::string(kLines), packed(kLines), readFile(rig.scratch / "log.gz")}) {
            QCOMPARE(rig.post(body).status, 200);
        }
        QCOMPARE(rig.files(), "log-#/server-#.syncdb");
        QCOMPARE(rig.ask({"POST", "/", "bearer " + kSecret, {}, "m7"}, kLines).json["match"], "m7");
        QCOMPARE(Match::open(rig.folder() / "m7").ticks()->last.value, 2);
    }

    void noMatchIdChoosesAPath() {
        CollectorRig rig;
        const std::vector<std::string> ids{"..",
                                           "../up",
                                           "/abs",
                                           ".lock",
                                           "a/b",
                                           "a_b",
                                           "-rf",
                                           std::string("a\0b", 3),
                                           std::string(5000, 'x'),
                                           "é"};
        for (const std::string& id : ids) {
            SideInfo side = DroneMatch::serverInfo();
            side.matchId = id;
            const QString file = rig.post(recordingOf({side}, {})).json["file"].toString();
            QVERIFY2(file.contains(QRegularExpression("^\\w[\\w+]{0,120}/server-\\w+\\.syncdb$")),
                     qPrintable(file));
            QCOMPARE(Match::open(rig.folder() / file.section('/', 0, 0).toStdString()).id(), id);
        }
        QCOMPARE(filesIn(rig.scratch.path()).count("matches/"), std::ssize(ids));
    }

    void whatIsNoRecordingIsRefusedAndLeavesNothing_data() {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* name, const std::string& body, const char* cause) {
            QTest::newRow(name) << QByteArray::fromStdString(body) << cause;
        };
        const std::string sound = serverFile();
        add("empty", "", "is empty");
        add("a table", "tick,id,x,y\n1,1,0,0\n", "syncscope import");
        add("cut", sound.substr(0, sound.size() / 2), "truncated");
        add("a cut clip", packed(sound).substr(0, 2000), "cut short");
        add("packed twice", packed(packed(kLines)), "once at most");
        add("a bad line", std::string(kLines) + "{oops}\n" + std::string(kLines),
            "the upload, line 3");
        const Scratch scratch;
        const auto file = scratch.write("a.syncdb", sound);
        Database::write(file, "a").execute(
            "DELETE FROM chunks WHERE id = (SELECT max(id) FROM chunks)");
        add("a lost chunk", readFile(file), "are damaged");
    }

    void whatIsNoRecordingIsRefusedAndLeavesNothing() {
        QFETCH(QByteArray, body);
        QFETCH(QString, cause);
        CollectorRig rig;
        const auto reply = rig.post(body.toStdString());
        QCOMPARE(reply.status, 422);
        QVERIFY2(reply.text.contains(cause), qPrintable(reply.text));
        QVERIFY(!reply.text.contains(pathText(rig.scratch.path())));
        QCOMPARE(rig.files(), "");
    }

    void aRecordingInPartsIsHiddenUntilItIsAllThere() {
        CollectorRig rig;
        const auto file = rig.scratch.write("source.syncdb", serverFile());
        FileSource source(file, false);
        const auto slice = [&](std::int64_t after) { return readShipment(source, after, 1); };
        QCOMPARE(rig.ship(slice(3)).json["slices"], 0);
        QCOMPARE(rig.ship(slice(0)).json["slices"], 1);
        QCOMPARE(rig.ship(slice(1)).json["slices"], 2);
        rig.restart();
        QCOMPARE(rig.files(), "drones-1/.server-#.part");
        QCOMPARE(rig.ship(slice(5)).json["slices"], 2);
        QCOMPARE(rig.ship(slice(0)).json["slices"], 2);
        Shipment damaged = readShipment(source, 2, SIZE_MAX);
        damaged.slices.back().data.chunks[static_cast<int>(RecordKind::ServerState)].back() ^=
            std::byte{1};
        QCOMPARE(rig.ship(damaged).status, 422);
        QCOMPARE(rig.ship(slice(5)).json["slices"], 2);
        QCOMPARE(rig.post(readFile(file)).json["finished"], true);
        QCOMPARE(rig.files(), "drones-1/server-#.syncdb");
        QCOMPARE(exported(rig.folder() / "drones-1"), exported(file));
    }

    void aSummaryIsMadeAnewFromTheRecords() {
        CollectorRig rig;
        FileSource source(rig.scratch.write("source.syncdb", serverFile()), false);
        Shipment shipment = readShipment(source, 0, SIZE_MAX);
        Arena arena;
        SliceSummary summary = decodeSummary(shipment.slices[0].data.summary, arena);
        const std::array invented{PlaySummary{.client = {99}}};
        summary.play = invented;
        shipment.slices[0].data.summary = encodeSummary(summary);
        QCOMPARE(rig.ship(shipment).status, 200);
        QCOMPARE(Match::open(rig.folder() / "drones-1").clients().size(), 1U);
    }

    void twoRecordsInOnePlaceAreRefused() {
        CollectorRig rig;
        FileSource source(rig.scratch.write("source.syncdb", serverFile()), false);
        Shipment shipment = readShipment(source, 0, 1);
        const SideInfo side = decodePiece(shipment.headers[0].piece).info;
        const auto sliceWithSecondOrder = [&](std::uint64_t order) {
            const std::array<Record, 2> records{TickTiming{.tick = {1}, .order = 0},
                                                ServerState{.tick = {1}, .order = order}};
            return encodeSlice(side, records, 0);
        };
        shipment.slices[0].data = sliceWithSecondOrder(0);
        const auto refusal = rig.ship(shipment);
        QCOMPARE(refusal.status, 422);
        QVERIFY2(refusal.text.contains("two in one place"), qPrintable(refusal.text));
        shipment.slices[0].data = sliceWithSecondOrder(1);
        QCOMPARE(rig.ship(shipment).status, 200);
    }

    void aSecondServerAtTheSameTimeIsSetAside() {
        CollectorRig rig;
        QCOMPARE(rig.post(serverFile()).status, 200);
        const auto second = rig.post(serverFile(SIZE_MAX, 2));
        QCOMPARE(second.status, 202);
        QVERIFY(second.json["set_aside"].toString().contains("two different servers"));
        QCOMPARE(rig.files(), "drones-1/.server-#.aside drones-1/server-#.syncdb");
    }

    void aDeletedMatchCanBeSentAgain() {
        CollectorRig rig;
        QCOMPARE(rig.post(serverFile()).json["new"], true);
        std::filesystem::remove_all(rig.folder() / "drones-1");
        QCOMPARE(rig.post(serverFile()).json["new"], true);
        QCOMPARE(rig.files(), "drones-1/server-#.syncdb");
    }

    void sizeIsLimitedAsDeclaredAsSentAndAsUnpacked() {
        CollectorRig rig({.uploadBytes = 10'000});
        const Exchange declared(*rig.collector, {"POST", "/", "Bearer " + kSecret, 10'001});
        QVERIFY(declared.isDecided());
        QCOMPARE(rig.post(std::string(10'001, ' ')).status, 413);
        QCOMPARE(rig.post(packed(std::string(10'001, ' '))).status, 413);
        QCOMPARE(rig.files(), "");
    }

    void aFullFolderRefusesUntilThereIsRoom() {
        const std::string bytes = serverFile();
        CollectorRig rig({.folderBytes = 10 * kMegabyte});
        std::filesystem::create_directory(rig.folder() / "old");
        std::filesystem::resize_file(rig.scratch.write("matches/old/large", ""), 9'050'000);
        rig.restart();
        QCOMPARE(rig.post(kLines, CollectorRig::tokenOf("4")).status, 507);
        QCOMPARE(rig.post(bytes).status, 200);
        rig.scratch.write("matches/old/more", std::string(kMegabyte, 'x'));
        rig.restart();
        QCOMPARE(rig.post(kLines).status, 507);
        QCOMPARE(rig.ask({"GET", "/health"}).status, 503);
        std::filesystem::remove_all(rig.folder() / "old");
        QTRY_VERIFY_WITH_TIMEOUT((rig.collector->maintain(), rig.post(kLines).status == 200),
                                 kPatienceMs);
        QCOMPARE(rig.ask({"GET", "/health"}).status, 200);
        QCOMPARE(CollectorRig({.freeBytes = 1ULL << 60}).post(bytes).status, 507);
    }

    void aRateAllowsABurstAndThenItsPace() {
        RateLimit limit(2, 100);
        const RateLimit::Clock::time_point start(std::chrono::hours(1));
        const auto allowed = [&](const std::string& holder, int second, double more = 0) {
            for (int count = 0;; ++count) {
                try {
                    limit.begin(holder, start + std::chrono::seconds(second));
                    limit.end(holder, more);
                } catch (const Refusal&) {
                    return count;
                }
            }
        };
        QCOMPARE(allowed("a", 0), 10);
        limit.prune(start);
        QCOMPARE(allowed("a", 3), 6);
        QCOMPARE(allowed("b", 3, 4), 2);
    }
};

SYNCSCOPE_SUITE(UploadsTest)
#include "uploads_test.moc"

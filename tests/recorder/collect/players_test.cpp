#include "recorder/collect/rig.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::recorder::collect;
using namespace syncscope::test;

// What one player can and cannot do to a match.
class PlayersTest : public QObject {
    Q_OBJECT

    static constexpr Time kMoment{std::chrono::seconds(5)};

    static std::string serverFile() {
        return recordingOf({DroneMatch::serverInfo(), 1}, DroneSides::get().server.records());
    }

    static std::string playerFile(std::uint32_t client,
                                  const std::function<void(Piece&)>& change = {},
                                  const std::vector<Record>& records = {Mark{.time = kMoment}}) {
        Piece piece{DroneMatch::clientInfo()};
        piece.info.client = {client};
        if (change) {
            change(piece);
        }
        return recordingOf(piece, records);
    }

    static void doubleTheRate(Piece& piece) { piece.info.description.tickRate *= 2; }

private slots:
    void aPlayerWritesNothingButItsOwnSide_data() {
        QTest::addColumn<QByteArray>("body");
        const auto add = [](const char* name, const std::string& body) {
            QTest::newRow(name) << QByteArray::fromStdString(body);
        };
        add("the server", serverFile());
        add("a server with the client's id",
            playerFile(4, [](Piece& piece) { piece.info.role = SideRole::Server; }));
        add("another client", playerFile(5));
        add("another match", playerFile(4, [](Piece& piece) { piece.info.matchId = "other"; }));
        add("another's record", playerFile(4, {}, {Mark{.time = kMoment, .client = {5}}}));
        add("a late id of another",
            playerFile(kNoClient.value, {}, {Mark{.time = kMoment, .client = {5}}}));
        add("a server's record", playerFile(4, {}, {TickTiming{.time = kMoment}}));
        add("a table's tolerances", playerFile(4, [](Piece& piece) {
                piece.info.settings["syncscope.imported_from"] = "x";
            }));
        add("a gap of days", playerFile(4, {}, {Gap{kMoment, kMoment + std::chrono::hours(25)}}));
        std::vector<Record> crowd;
        for (std::uint32_t client = 10; client <= 10 + kPlayerOtherClients; ++client) {
            crowd.emplace_back(LogLine{.time = kMoment, .client = {client}});
        }
        add("a crowd of clients", playerFile(4, {}, crowd));
        add("lines of the server",
            R"({"record":"server_state","time_us":1,"tick":1,"id":1,"x":0,"y":0})");
        add("lines of another", R"({"record":"mark","time_us":1,"client":5})");
        add("lines of a second side", R"({"record":"match","role":"client","client":4}
{"record":"mark","time_us":1}
{"record":"match","role":"server"}
{"record":"mark","time_us":1})");
    }

    void aPlayerWritesNothingButItsOwnSide() {
        QFETCH(QByteArray, body);
        CollectorRig rig;
        const auto reply = rig.post(body.toStdString(), CollectorRig::tokenOf("4"));
        QVERIFY2(reply.status == 403, qPrintable(reply.text));
        QCOMPARE(rig.files(), "");
    }

    void aSideWithoutAnIdTakesTheTokens() {
        CollectorRig rig;
        const std::string token = CollectorRig::tokenOf("4");
        const std::string file = playerFile(kNoClient.value);
        QCOMPARE(rig.post(file, token).json["new"], true);
        QCOMPARE(rig.post(file, token).json["new"], false);
        const Match match = Match::open(rig.folder() / "drones-1");
        QCOMPARE(match.clients().size(), 1U);
        QCOMPARE(match.first<Mark>(SideId{0}, match.range())->client.value, 4U);

        QCOMPARE(
            rig.post(R"({"record":"mark","time_us":1})", CollectorRig::tokenOf("ada", "m")).status,
            200);
        const Match named = Match::open(rig.folder() / "m");
        QCOMPARE(named.names().of(named.sides()[0].info.client), "ada");
    }

    void aPlayerReadsNothing() {
        CollectorRig rig;
        const QString file = rig.post(serverFile()).json["file"].toString();
        const std::string header = "Bearer " + CollectorRig::tokenOf("4");
        QCOMPARE(rig.ask({"GET", "/metrics", header}).status, 403);
        QCOMPARE(rig.ask({"GET", "/", header}).status, 405);
        QCOMPARE(rig.ask({"GET", "/" + file.toStdString(), header}).status, 404);
        QCOMPARE(rig.ask({"GET", "/metrics"}).status, 401);
        QCOMPARE(rig.ask({"POST", "/"}, serverFile()).status, 401);
    }

    void aFileThatDoesNotFitTheServersIsRefused() {
        CollectorRig rig;
        QCOMPARE(rig.post(serverFile()).status, 200);
        rig.restart();
        const std::string token = CollectorRig::tokenOf("4");
        QCOMPARE(rig.post(playerFile(4, doubleTheRate), token).status, 409);
        QCOMPARE(rig.post(playerFile(4, [](Piece& piece) { piece.sideUid = 1; }), token).status,
                 409);
        QCOMPARE(rig.files(), "drones-1/server-#.syncdb");
    }

    void aPlayerWhoComesFirstKeepsNobodyOut() {
        CollectorRig rig;
        QCOMPARE(rig.post(playerFile(5, doubleTheRate), CollectorRig::tokenOf("5")).status, 200);
        QCOMPARE(rig.post(playerFile(4), CollectorRig::tokenOf("4")).status, 202);
        QCOMPARE(rig.files(), "drones-1/.player4-#.aside drones-1/player5-#.syncdb");
        rig.restart();
        QCOMPARE(rig.post(serverFile()).status, 200);
        QCOMPARE(rig.files(),
                 "drones-1/.player5-#.aside drones-1/player4-#.syncdb drones-1/server-#.syncdb");
        QCOMPARE(Match::open(rig.folder() / "drones-1").description().tickRate, 64);
    }

    void aSideThatLiesYearsAwayIsSetAsideWhicheverComesFirst() {
        const std::string stray =
            playerFile(4, {}, {Snapshot{.time = kMoment, .client = {4}, .tick = {9'000'000'000}}});
        for (const bool serverFirst : {true, false}) {
            CollectorRig rig;
            QVERIFY(!serverFirst || rig.post(serverFile()).status == 200);
            QCOMPARE(rig.post(stray, CollectorRig::tokenOf("4")).status, serverFirst ? 202 : 200);
            QCOMPARE(rig.post(serverFile()).status, 200);
            QCOMPARE(rig.files(), "drones-1/.player4-#.aside drones-1/server-#.syncdb");
        }
    }

    void aPlayersRoomIsItsOwn() {
        const std::string first = playerFile(4);
        CollectorRig rig({.playerBytes = first.size() * 5 / 2});
        const std::string token = CollectorRig::tokenOf("4");
        QCOMPARE(rig.post(first, token).status, 200);
        QCOMPARE(rig.post(playerFile(4), token).status, 200);
        rig.restart();
        QCOMPARE(rig.post(playerFile(4), token).status, 413);
        QCOMPARE(rig.post(first, token).status, 200);
        QCOMPARE(rig.post(playerFile(5), CollectorRig::tokenOf("5")).status, 200);
    }

    void aPlayersRateIsItsOwnWhateverTokenItHolds() {
        CollectorRig rig({.playerRequestRate = 0.001});
        QCOMPARE(rig.post(playerFile(4), CollectorRig::tokenOf("4")).status, 200);
        const std::string renewed =
            mintToken(kSecret, {"drones-1", "4"}, unixNow() + std::chrono::hours(48));
        QCOMPARE(rig.post(playerFile(4), renewed).status, 429);
        QCOMPARE(rig.post(playerFile(5), CollectorRig::tokenOf("5")).status, 200);
    }

    void aPlayerHoldsFewConnections() {
        CollectorRig rig;
        const std::string token = CollectorRig::tokenOf("4");
        std::list<Exchange> open;
        for (int count = 0; count < 4; ++count) {
            QVERIFY(!open.emplace_back(*rig.collector, Request{"POST", "/", "Bearer " + token})
                         .isDecided());
        }
        QCOMPARE(rig.post(playerFile(4), token).status, 429);
        open.pop_back();
        QCOMPARE(rig.post(playerFile(4), token).status, 200);
    }
};

SYNCSCOPE_SUITE(PlayersTest)
#include "players_test.moc"

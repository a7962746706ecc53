#include "support/files.hpp"
#include "support/patience.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>

#include <QDeadlineTimer>
#include <QJsonDocument>
#include <csignal>

using namespace syncscope;
using recorder::Match;

namespace {

QString argumentOf(const std::filesystem::path& path) {
    return QString::fromStdString(path.string());
}

class Running : public test::Process {
public:
    explicit Running(const QStringList& arguments) : Process("syncscope-moba", arguments) {}

    /// Waits until it has said something so many times.
    bool says(const QString& text, int times = 1) {
        const auto said = [&] { return (outcome().out + outcome().err).count(text) >= times; };
        const QDeadlineTimer deadline(test::kPatienceMs);
        while (!said() && !deadline.hasExpired() && !wait(std::chrono::milliseconds(20))) {
        }
        return said();
    }

    int stop(int number) {
        signal(number);
        wait(std::chrono::milliseconds(test::kPatienceMs));
        return outcome().exitCode;
    }
};

/// The bytes that a side sent, or else received.
std::uint64_t bytesOf(const Match& match, recorder::SideId side, bool sent) {
    std::uint64_t bytes = 0;
    match.forEach<Packet>(side, recorder::kAllTime, [&](const Packet& packet) {
        bytes += (packet.fate == Fate::Sent) == sent ? packet.bytes : 0;
    });
    return bytes;
}

} // namespace

class MobaProgramsTest : public QObject {
    Q_OBJECT
private slots:
    void recordsElevenSidesAndOverwritesOnlyByForce() {
        const test::Scratch folder;
        const auto file = folder.write("матч.syncdb", "precious");
        QStringList arguments{"match", "--seconds", "3", "--record", argumentOf(file)};
        const test::Outcome refused = test::run("syncscope-moba", arguments);
        QVERIFY(refused.exitCode == 1 && refused.err.contains("--force"));
        QCOMPARE(test::readFile(file), "precious");

        QCOMPARE(test::run("syncscope-moba", arguments << "--force").exitCode, 0);
        const Match match = Match::open(file);
        QCOMPARE(match.sides().size(), 11U);
        QVERIFY(match.complete() && match.droppedRecords() == 0);
        QCOMPARE(match.ticks()->last.value, 60);
    }

    void printsTheScoreForScripts() {
        const auto printed = [](const char* format) {
            return test::run("syncscope-moba", {"match", "--seconds", "1", "--players", "2",
                                                "--link", "perfect", "--format", format})
                .out;
        };
        QVERIFY(printed("csv").contains("2,red,1,0,0,0,perfect"));
        const QJsonDocument json = QJsonDocument::fromJson(printed("json").toUtf8());
        QCOMPARE(json["ticks"].toInt(), 20);
        QCOMPARE(json["players"][1]["team"].toString(), "red");
    }

    void badInputGivesOneLineAndNoFile_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("exitCode");
        QTest::addColumn<QString>("cause");
        QTest::newRow("no length") << "match" << 2 << "--seconds";
        QTest::newRow("nan") << "match --seconds nan" << 2 << "nan";
        QTest::newRow("players") << "match --seconds 1 --players 0" << 2 << "--players";
        QTest::newRow("port") << "match --seconds 1 --port 4000" << 2 << "--live";
        QTest::newRow("link") << "match --seconds 1 --link loss=200" << 2 << "loss";
        QTest::newRow("trace") << "match --seconds 1 --link @/bad.csv" << 1 << "line 3";
        QTest::newRow("address") << "server --tickets @ --listen here" << 2 << "not an address";
        QTest::newRow("no ticket") << "bots @" << 1 << "no ticket";
        QTest::newRow("foreign ticket") << "bots @/bad.csv" << 1 << "bad.csv";
    }

    void badInputGivesOneLineAndNoFile() {
        QFETCH(QString, line);
        QFETCH(int, exitCode);
        QFETCH(QString, cause);
        const test::Scratch folder;
        folder.write("bad.csv", "t_ms,rtt_ms\n0,20\n50,slow\n");
        QStringList arguments = (line + " --record @/out.syncdb").split(' ');
        arguments.replaceInStrings("@", argumentOf(folder.path()));
        const test::Outcome outcome = test::run("syncscope-moba", arguments);
        QCOMPARE(outcome.exitCode, exitCode);
        QVERIFY2(outcome.err.contains(cause) && outcome.err.count('\n') == 1,
                 qPrintable(outcome.err));
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    }

    void allThatIsSentOverAPerfectLiveLinkArrives() {
        const test::Scratch folder;
        const auto file = folder / "live.syncdb";
        QCOMPARE(test::run("syncscope-moba", {"match", "--live", "--seconds", "1", "--players", "2",
                                              "--link", "perfect", "--record", argumentOf(file)})
                     .exitCode,
                 0);
        const Match match = Match::open(file);
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
        for (const recorder::Side& side : match.sides()) {
            sent += bytesOf(match, side.id, true);
            received += bytesOf(match, side.id, false);
        }
        QVERIFY(sent > 0);
        QCOMPARE(received, sent);
    }

    void aSignalFinishesTheRecording() {
        for (const int number : {SIGINT, SIGTERM}) {
            const test::Scratch folder;
            const auto file = folder / "m.syncdb";
            Running match({"match", "--live", "--seconds", "7200", "--record", argumentOf(file)});
            QTRY_VERIFY_WITH_TIMEOUT(exists(file), test::kPatienceMs);
            QCOMPARE(match.stop(number), 0);
            QVERIFY(Match::open(file).complete());
            QVERIFY(!exists(folder / "m.syncdb-wal"));
        }
    }

    void aDeletedRecordingIsAFailure() {
        const test::Scratch folder;
        const auto file = folder / "m.syncdb";
        Running match({"match", "--live", "--seconds", "7200", "--record", argumentOf(file)});
        QTRY_VERIFY_WITH_TIMEOUT(exists(folder / "m.syncdb-wal"), test::kPatienceMs);
        std::filesystem::remove(file);
        QVERIFY(match.says("deleted"));
        QCOMPARE(match.stop(SIGINT), 1);
        QVERIFY(match.says("m.syncdb is lost") && !match.outcome().err.contains("incomplete"));
    }

    void aLargeCorrectionLeavesBothHalvesThoughTheClientQuits() {
        const test::Scratch folder;
        const QString tickets = argumentOf(folder / "tickets");
        Running server({"server", "--players", "1", "--tickets", tickets, "--clips",
                        argumentOf(folder / "clips")});
        QVERIFY(server.says("listening"));
        // While its intents are lost, the server stops a hero that the client still walks.
        QCOMPARE(test::run("syncscope-moba", {"bots", tickets, "--seconds", "4", "--link",
                                              "up.outage=1.5+1.5", "--flight-threshold", "0.1"})
                     .exitCode,
                 0);
        QVERIFY(server.says("saved", 2));
        const Match match = Match::open(folder / "clips");
        QCOMPARE(match.sides().size(), 2U);
    }

    void aKilledClientRejoinsAndAMarkLeavesBothHalves() {
        const test::Scratch folder;
        const QString tickets = argumentOf(folder / "tickets");
        Running server({"server", "--players", "2", "--tickets", tickets, "--clips",
                        argumentOf(folder / "clips")});
        QVERIFY(server.says("listening"));
        using std::filesystem::perms;
        QVERIFY(status(folder / "tickets/player-1.ticket").permissions() ==
                (perms::owner_read | perms::owner_write));
        QVERIFY(Running({"bots", tickets, "--except", "1"}).says("player 2 joined"));

        Running again({"bots", tickets + "/player-2.ticket", "--flight"});
        QVERIFY(again.says("player 2 joined") && server.says("player 2 joined", 2));
        server.signal(SIGUSR1);
        QVERIFY(server.says("saved", 2));
        QCOMPARE(server.stop(SIGTERM), 0);
        QVERIFY(again.says("the match is over"));
        QVERIFY(is_empty(folder / "tickets"));

        const Match match = Match::open(folder / "clips");
        QCOMPARE(match.sides().size(), 2U);
        for (const recorder::Side& side : match.sides()) {
            QVERIFY(match.first<Mark>(side.id, recorder::kAllTime));
        }
    }
};

SYNCSCOPE_SUITE(MobaProgramsTest)
#include "programs_test.moc"

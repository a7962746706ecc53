// netcore on both systems, over loopback.

#include "support/suite.hpp"
#include "windows/wine.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <csignal>

using namespace syncscope::test;

class WindowsMatchTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { SKIP_WITHOUT_WINDOWS_BUILD() }

    void aKilledClientsFileOpensWithItsServers_data() {
        QTest::addColumn<QString>("server");
        QTest::addColumn<QString>("client");
        QTest::newRow("Windows client") << "syncscope-moba" << "syncscope-moba.exe";
        QTest::newRow("Windows server") << "syncscope-moba.exe" << "syncscope-moba";
    }

    void aKilledClientsFileOpensWithItsServers() {
        QFETCH(QString, server);
        QFETCH(QString, client);
        const Scratch folder;
        std::filesystem::create_directory(folder / "match");
        ProgramIn host(folder, server,
                       {"server", "--players", "2", "--tickets", "tickets", "--record",
                        "match/server.syncdb"});
        QVERIFY(host.says("listening"));
        ProgramIn player(folder, client,
                         {"bots", "tickets/player-1.ticket", "--record", "match/игрок 1.syncdb"});
        QVERIFY(player.says("player 1 joined"));
        const QString reader = client.endsWith(".exe") ? "syncscope.exe" : "syncscope";
        QVERIFY(eventually([&] {
            return player.wait(std::chrono::milliseconds(1)) ||
                   answerOf(folder, reader, "match/игрок 1.syncdb",
                            "SELECT count(DISTINCT tick) FROM received_state")
                           .toInt() >= 100;
        }));
        player.signal(SIGKILL);
        QCOMPARE(player.end().exitCode, -1);
        host.signal(SIGINT); // Wine makes Ctrl+C of it.
        QCOMPARE(host.end().exitCode, 0);

        const Outcome info = runIn(folder, "syncscope", {"info", "match", "--format", "json"});
        QCOMPARE(info.exitCode, 3);
        QVERIFY(info.err.contains("игрок 1.syncdb: the recording is incomplete"));
        QVERIFY(!info.err.contains("server.syncdb"));
        QCOMPARE(QJsonDocument::fromJson(info.out.toUtf8())["sides"].toArray().size(), 2);
        // What one system coded, the other decoded to the same positions.
        QCOMPARE(answerOf(folder, "syncscope", "match",
                          "SELECT count(*) >= 100 AND max(abs(r.x - s.x)) < 0.05 "
                          "FROM received_state r JOIN server_state s USING (tick, entity) "
                          "WHERE entity = 1"),
                 "1");
    }
};

SYNCSCOPE_SUITE(WindowsMatchTest)
#include "match_test.moc"

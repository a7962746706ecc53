// format2.syncdb was imported from format2.jsonl, which has every addition of that format.

#include "race.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class FormatTwoTest : public QObject {
    Q_OBJECT

    const std::filesystem::path kept_ = sourceFile("tests/recorder/convert/format2.syncdb");

private slots:
    void theKeptRecordingHasItsStates() {
        QCOMPARE(RecordingFile::open(kept_).formatVersion(), 2);
        QCOMPARE(rowsOf(kept_, "SELECT round, tick, entity_name, x, rot_2, on_name, name, bag_1, "
                               "bag_2 FROM server_state"),
                 (QStringList{"1,1,-4,10,0.6,,,,", "1,1,x7Kq,1.25,,-4,grèbe,9,",
                              "1,2,x7Kq,1.5,,,,,", "2,1,x7Kq,-3,,,grèbe,9,11"}));
        QCOMPARE(rowsOf(kept_, "SELECT entity_name, level, category, text FROM logs"),
                 QStringList("-4,warning,dock,rope is loose"));
        QCOMPARE(rowsOf(kept_, "SELECT name, value FROM counters"), QStringList("gulls,12"));
    }

    void theKeptRecordingHasItsDescriptionAndSides() {
        const Match match = Match::open(kept_);
        QCOMPARE(match.rounds().at(1).name, "open sea");
        const Layout& player = match.description().kinds.at(1);
        QVERIFY(player.shape ==
                (Shape{.type = ShapeType::Capsule, .radius = 0.4, .height = 1.8, .raised = 0.9}));
        QVERIFY(player.fields[0].ownerStep == 0.0 && player.fields[2].role == Role::Parent);

        const Side& client = match.sides().at(1);
        QCOMPARE(match.names().of(client.info.client), "x7Kq");
        QVERIFY(client.info.transport == Transport::WebSocket &&
                client.info.tickSource == TickSource::None);
        QCOMPARE(match.names().of(match.first<Control>(client.id, kAllTime)->owned[0]), "x7Kq");
        QVERIFY(match.first<Influence>(client.id, kAllTime)->intent == IntentSeq{5});
        const auto reconcile = match.first<Reconcile>(client.id, kAllTime);
        QVERIFY(reconcile->start[0] == Value::real(1.25) && reconcile->start[3].isAbsent());
    }

    void theTableOfSeveralRoundsComesBack() {
        const Scratch scratch;
        const auto table = scratch / "states.csv";
        const auto again = scratch / "again.syncdb";
        run("syncscope", {"export", argumentOf(kept_), "-o", argumentOf(table)});
        run("syncscope",
            {"import", argumentOf(table), "--tick-rate", "10", "-o", argumentOf(again)});
        QCOMPARE(
            rowsOf(again, "SELECT round, tick, x FROM server_state WHERE entity_name = 'x7Kq'"),
            (QStringList{"1,1,1.25", "1,2,1.5", "2,1,-3"}));
    }

    void anOldClientMergesWithANewServer() {
        const Scratch scratch;
        const std::filesystem::path released = sourceFile("tests/release/0.1.0/recordings/clip");
        const std::filesystem::path client = released / "drones-2-client0-clip.syncdb";
        QString lines =
            run("syncscope", {"export", argumentOf(released / "drones-2-server.syncdb")}).out;
        const QString fields = R"({"name":"drone","fields":[)";
        QCOMPARE(lines.count(fields), 1);
        lines.replace(fields, fields + R"({"name":"call_sign","type":"text"},)");
        const auto server = scratch / "server.syncdb";
        const auto merged = scratch / "merged.syncdb";
        QCOMPARE(run("syncscope",
                     {"import", argumentOf(scratch.write("server.jsonl", lines.toStdString())),
                      "-o", argumentOf(server)})
                     .exitCode,
                 0);
        QCOMPARE(run("syncscope",
                     {"merge", argumentOf(server), argumentOf(client), "-o", argumentOf(merged)})
                     .exitCode,
                 0);

        const QString received = "SELECT tick, entity, x, y, z FROM received_state";
        QCOMPARE(RecordingFile::open(client).formatVersion(), 1);
        QVERIFY(rowsOf(client, received).size() > 100);
        QCOMPARE(rowsOf(merged, received), rowsOf(client, received));
        QCOMPARE(rowsOf(merged, "SELECT count(call_sign) FROM received_state"), QStringList("0"));
    }
};

SYNCSCOPE_SUITE(FormatTwoTest)
#include "format_two_test.moc"

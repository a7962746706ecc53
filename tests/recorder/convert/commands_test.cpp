#include "race.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/marks.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class CommandsTest : public QObject {
    Q_OBJECT

    Scratch inputs_;
    Scratch outputs_;
    QString match_ = argumentOf(inputs_.path());

    QString out(std::string_view name) { return argumentOf(outputs_ / name); }

    static QJsonObject infoOf(const QString& file) {
        return QJsonDocument::fromJson(
                   run("syncscope", {"info", file, "--format", "json"}).out.toUtf8())
            .object();
    }

private slots:
    void initTestCase() { Race().write(inputs_ / "server.syncdb", inputs_ / "clients.syncdb"); }

    void infoCounts() {
        const QJsonObject info = infoOf(match_);
        QCOMPARE(info["ticks"].toInt(), 200);
        QCOMPARE(info["clients"].toInt(), 2);
        QCOMPARE(info["complete"].toBool(), true);
        QCOMPARE(info["dropped_records"].toInt(-1), 0);
        QCOMPARE(info["marks"][0]["tick"].toInt(), 100);
    }

    void wrongUseGetsOneLine_data() {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<int>("code");
        QTest::addColumn<QString>("cause");
        const auto add = [](const QStringList& words, int code, const char* cause) {
            QTest::newRow(cause) << words << code << cause;
        };
        const QString text = argumentOf(outputs_.write("notes.txt", "not a recording at all"));
        add({"frobnicate"}, 2, "no command 'frobnicate'");
        add({"info"}, 2, "FILE is required");
        add({"info", match_, "--format", "xml"}, 2, "table, json or csv");
        add({"info", out("absent.syncdb")}, 1, "absent.syncdb");
        add({"open", text}, 1, "not a Syncscope recording");
        add({"report", match_, "--client", "9"}, 2, "no client 9");
        add({"report", match_, "--ticks", "900..950"}, 2, "ticks 0..199");
        add({"merge", match_}, 2, "with -o");
        add({"merge", match_, "-o", text}, 1, "--force");
        add({"merge", match_, "-o", argumentOf(inputs_ / "server.syncdb"), "--force"}, 2,
            "also an input");
        add({"clip", match_, "--mark", "2", "-o", out("x.syncdb")}, 2, "has 1 mark");
        add({"query", match_, "SELECT colour FROM packets"}, 1, "no such column");
        add({"query", match_, "SELECT 1; SELECT 2"}, 2, "one SQL statement");
    }

    void wrongUseGetsOneLine() {
        QFETCH(QStringList, words);
        QFETCH(int, code);
        QFETCH(QString, cause);
        const Outcome outcome = run("syncscope", words);
        QVERIFY2(outcome.err.contains(cause) && outcome.err.count('\n') == 1,
                 qPrintable(outcome.err));
        QCOMPARE(outcome.exitCode, code);
        QCOMPARE(outcome.out, "");
    }

    void queryReadsEveryLayer() {
        const auto rows = [&](const char* sql) { return rowsOf(inputs_.path(), sql); };
        QCOMPARE(rows("SELECT count(*), sum(bytes) FROM packets WHERE fate = 'sent'"),
                 QStringList("800,64000"));
        QCOMPARE(rows("SELECT kind, x, y FROM server_state WHERE tick = 20 AND entity = 7"),
                 QStringList("car,120,50"));
        QCOMPARE(rows("SELECT tick FROM server_state WHERE tick > 18.5 AND tick < '21'"),
                 (QStringList{"19", "20"}));
        QCOMPARE(
            rows("SELECT count(*) FROM server_state WHERE tick = 3 OR tick > 197 OR entity = 8"),
            QStringList("3"));
        QCOMPARE(rows("SELECT count(*) FROM server_state WHERE tick = 3 OR entity = 7"),
                 QStringList("200"));
        QCOMPARE(rows("SELECT x, intent FROM predicted_state WHERE client = 2 AND tick = 5"),
                 QStringList("105,5"));
        QCOMPARE(rows("SELECT client, x FROM displayed_state WHERE tick = 150"),
                 (QStringList{"1,250", "2,250"}));
        QCOMPARE(rows("SELECT count(*) FROM received_state r JOIN server_state s USING (tick, "
                      "entity) WHERE r.x = s.x"),
                 QStringList("400"));
        QCOMPARE(rows("SELECT '=1+1', -2"), QStringList("'=1+1,-2"));
    }

    void queryReadsAGameWithMoreFieldsThanATableHasColumns() {
        SideInfo side{.matchId = "wide", .description = {.name = "wide", .tickRate = 10}};
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        for (std::uint16_t kind = 0; kind < 200; ++kind) {
            Layout& layout = side.description.kinds.emplace_back();
            layout.name = "kind" + std::to_string(kind);
            rows.push_back({.id = {kind + 1U}, .kind = kind});
            for (int field = 0; field < 12; ++field) {
                layout.fields.push_back({.name = layout.name + "_f" + std::to_string(field)});
                values.push_back(Value::real(kind * 100 + field));
            }
        }
        RecordingWriter writer(outputs_ / "wide.syncdb");
        writer.append(writer.addPiece({.info = side}), ServerState{.rows = rows, .values = values});
        writer.finish();
        const auto query = [&](const char* sql) { return rowsOf(outputs_ / "wide.syncdb", sql); };
        QCOMPARE(
            query("SELECT count(*), sum(KIND199_F11), max(s.\"kind3_f1\") FROM server_state s"),
            QStringList("200,19911,301"));
        QCOMPARE(query("SELECT count(*), sum(value) FROM server_state, json_each(fields)"),
                 QStringList("2400,23893200"));
        QVERIFY(query("SELECT * FROM server_state WHERE entity = 8").at(0).contains(":711}"));
    }

    void queryOnlyReads() {
        for (const QString& sql :
             {QString("DELETE FROM slices"), QString("DROP TABLE server_state"),
              QString("PRAGMA query_only = OFF"), QString("ATTACH '%1' AS a").arg(out("a.db")),
              QString("VACUUM INTO '%1'").arg(out("a.db"))}) {
            QCOMPARE(rowsOf(inputs_ / "server.syncdb", sql),
                     QStringList("syncscope: SQL: a query can only read"));
        }
        QVERIFY(!std::filesystem::exists(outputs_ / "a.db"));
    }

    void mergeStatesTheClocksAndRepeatsNothing() {
        run("syncscope", {"clip", match_, "--ticks", "20..60", "-o", out("early.syncdb")});
        run("syncscope", {"clip", match_, "--ticks", "50..90", "-o", out("late.syncdb")});
        const Outcome merged =
            run("syncscope", {"merge", match_, out("early.syncdb"), "-o", out("all.syncdb")});
        QVERIFY2(merged.out.contains("10800.000  within 20.0 ms"),
                 qPrintable(merged.out + merged.err));
        QCOMPARE(rowsOf(outputs_ / "all.syncdb", "SELECT count(*) FROM packets"),
                 QStringList("1600"));
        run("syncscope",
            {"merge", out("late.syncdb"), out("early.syncdb"), "-o", out("both.syncdb")});
        QCOMPARE(
            rowsOf(outputs_ / "both.syncdb",
                   "SELECT count(*) FROM packets WHERE recorded_by = 'server' AND fate = 'sent'"),
            QStringList("142"));
    }

    void mergeRefusesAnotherMatch() {
        Race{.declare = [](SideInfo& side) { side.matchId = "other"; }}.write(
            outputs_ / "o1.syncdb", outputs_ / "o2.syncdb");
        QCOMPARE(run("syncscope", {"merge", match_, out("o2.syncdb"), "-o", out("mixed.syncdb")})
                     .exitCode,
                 1);
        QVERIFY(!std::filesystem::exists(outputs_ / "mixed.syncdb"));
    }

    void aClipStandsAlone() {
        QCOMPARE(run("syncscope", {"clip", match_, "--ticks", "100..139", "--client", "1", "-o",
                                   out("clip.syncdb")})
                     .exitCode,
                 0);
        const QJsonObject info = infoOf(out("clip.syncdb"));
        QCOMPARE(info["first_tick"].toInt(), 100);
        QCOMPARE(info["ticks"].toInt(), 40);
        QCOMPARE(info["clients"].toInt(), 1);
        QCOMPARE(info["players"][0]["name"].toString(), "Ada");
        // The baseline of the snapshot before the first, and what came since.
        QCOMPARE(rowsOf(outputs_ / "clip.syncdb", "SELECT min(tick) FROM received_state"),
                 QStringList("98"));
        QCOMPARE(run("syncscope", {"verify", out("clip.syncdb")}).exitCode, 0);
    }

    void redactionLeavesNoNameOrAddress() {
        run("syncscope", {"clip", match_, "--mark", "1", "--before", "1", "--after", "1",
                          "--redact", "-o", out("red.syncdb")});
        const QString all = run("syncscope", {"export", out("red.syncdb")}).out;
        QVERIFY(all.contains("\"[redacted] was hit by Bob from [redacted].\""));
        QVERIFY(all.contains("\"laps\":\"3\""));
        for (const char* secret : {"Ada", "\"Bo\"", "10.1.2.3", "games.example"}) {
            QVERIFY2(!all.contains(secret), secret);
        }
        QCOMPARE(infoOf(out("red.syncdb"))["ticks"].toInt(), 40);
    }

    void clipsCarryBookmarks() {
        const Scratch folder;
        Race().write(folder / "s.syncdb", folder / "c.syncdb");
        addBookmark(Match::open(folder.path()), MatchTime(Micros(1'010'000)), kNoClient, "look");
        run("syncscope",
            {"clip", argumentOf(folder.path()), "--ticks", "10..80", "-o", out("b1.syncdb")});
        run("syncscope", {"clip", out("b1.syncdb"), "--ticks", "15..30", "-o", out("b2.syncdb")});
        QCOMPARE(infoOf(out("b2.syncdb"))["marks"][0]["text"].toString(), "look");
    }

    void recoverTurnsDamageIntoAGap() {
        Race{.ticks = 1220}.write(outputs_ / "bad.syncdb", outputs_ / "clients.syncdb");
        // The states of the second pack, from 30 to 60 s.
        QCOMPARE(run("sqlite3", {out("bad.syncdb"), "UPDATE chunks SET data = substr(data, 1, 20) "
                                                    "WHERE id = 32 * 4096 * 60 + 9"})
                     .exitCode,
                 0);
        const Outcome verified = run("syncscope", {"verify", out("bad.syncdb")});
        QCOMPARE(verified.exitCode, 1);
        QVERIFY(verified.out.startsWith("damage"));

        const Outcome saved =
            run("syncscope", {"recover", out("bad.syncdb"), "-o", out("saved.syncdb")});
        QCOMPARE(saved.exitCode, 3);
        QVERIFY2(saved.err.contains("of ticks 0 to 1219"), qPrintable(saved.err));
        QCOMPARE(rowsOf(outputs_ / "saved.syncdb",
                        "SELECT count(*), (SELECT count(*) FROM packets) FROM server_state"),
                 QStringList("620,4880"));
        QCOMPARE(infoOf(out("saved.syncdb"))["dropped_records"].toInt(), 600);
        QCOMPARE(run("syncscope", {"verify", out("saved.syncdb")}).exitCode, 0);
    }
};

SYNCSCOPE_SUITE(CommandsTest)
#include "commands_test.moc"

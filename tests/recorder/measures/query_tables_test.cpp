// The tables of `query` that are filled from records and from the analysis.

#include "recorder/measures/drone_files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/recording_writer.hpp>

using namespace syncscope;
using namespace syncscope::recorder;

class QueryTablesTest : public QObject {
    Q_OBJECT

    test::DroneFiles files_;

    static QString answer(const Match& match, const QString& sql) {
        Query query(match, sql.toStdString());
        QStringList rows;
        while (const auto* row = query.next()) {
            QStringList cells;
            for (const SqlValue& value : *row) {
                cells << QString::fromStdString(textOf(value));
            }
            rows << cells.join('|');
        }
        return rows.join('\n');
    }

private slots:
    void eachTableHasWhatWasRecorded_data() {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("rows");
        const auto row = [](const char* sql, const char* rows) {
            QTest::newRow(sql) << sql << rows;
        };
        row("SELECT side_name, client, change, player_name, tick FROM connections ORDER BY 1",
            "client 4|4|connected|<b>Ada</b>|\nserver|4|connected|<b>Ada</b>|");
        row("SELECT DISTINCT tick, entities, owned FROM controls", "0|[7]|[]");
        row("SELECT count(*), sum(duration_us), max(seconds) FROM tick_timings", "641|64100|10");
        row("SELECT sequence, source, verdict FROM intents_applied WHERE tick = 10",
            "19|own|accepted\n20|own|accepted");
        row("SELECT tick, seconds, entity, distance, reason, source, client, round FROM influences",
            "200|3.125|7|1.5|gust|||1");
        row("SELECT tick, magnitude, json_extract(differences, '$.z.server') FROM reconciles "
            "WHERE decision = 'corrected'",
            "201|1.5|-2.5");
        row("SELECT count(*), min(render_tick), max(entity_count) FROM Frames", "1270|0|2");
        row("SELECT tick, used_tick, target, hit, json_extract(target_fields, '$.fuel') "
            "FROM rewinds",
            "350|341|9|1|80");
        row("SELECT recorded_by, source, text FROM \"marks\"", "client|player|I got <i>pushed</i>");
        row("SELECT outcome, count(*), round(avg(transit_ms), 2) FROM deliveries "
            "WHERE direction = 'down' GROUP BY 1",
            "arrived|212|31.25\nlost|1|\nunknown|1|");
        row("SELECT sequence, snapshot_tick, sent_seconds, arrived_seconds, bytes FROM deliveries "
            "WHERE outcome = 'lost'",
            "100|300|4.6875||100");
        row("SELECT count(*) FROM deliveries JOIN packets USING (client, direction, sequence) "
            "WHERE fate = 'sent'",
            "855");
        row("SELECT client, entity, corrections, class FROM findings WHERE cause = 'server-effect'",
            "4|7|1|expected");
    }

    void eachTableHasWhatWasRecorded() {
        QFETCH(QString, sql);
        QFETCH(QString, rows);
        QCOMPARE(answer(files_.both(), sql), rows);
    }

    void oneSideAloneTellsOfALossFromTheNumbers() {
        QCOMPARE(answer(Match::open(files_.client),
                        "SELECT sequence, bytes, sent_seconds FROM deliveries "
                        "WHERE outcome = 'lost'"),
                 "100||");
    }

    void rowsKnowTheirRound() {
        test::Scratch folder;
        recorder::RecordingWriter writer(folder / "rounds.syncdb");
        const std::size_t piece = writer.addPiece({.info = test::DroneMatch::serverInfo()});
        for (std::int64_t step = 0; step < 1280; ++step) {
            const Time time(step * test::DroneMatch::kTick);
            if (step == 640) {
                writer.append(piece, RoundStart{.time = time, .name = "dust"});
            }
            writer.append(piece, TickTiming{.time = time, .tick = Tick{step % 640}});
            if (step == 700) {
                writer.append(piece, Action{.time = time, .client = ClientId{4}, .name = "dash"});
                writer.append(piece, Gap{time, time, RecordSet::of({RecordKind::Ack}).bits, 3});
            }
        }
        writer.finish();
        const Match match = Match::open(folder / "rounds.syncdb");
        QCOMPARE(answer(match, "SELECT round, seconds FROM tick_timings WHERE tick = 64"),
                 "1|1\n2|11");
        QCOMPARE(answer(match, "SELECT r.name, a.name, phase, kinds, dropped FROM rounds r "
                               "JOIN actions a USING (round) JOIN gaps USING (round)"),
                 "dust|dash|started|[\"ack\"]|3");
        QCOMPARE(answer(match.round(2), "SELECT DISTINCT round FROM tick_timings"), "2");
    }

    void aMistakeCostsNoDiagnosisAndADiagnosisCanBeCancelled() {
        int asked = 0;
        const Progress refuse = [&](double) { return ++asked < 0; };
        QVERIFY_THROWS_EXCEPTION(Error, Query(files_.both(), "SELECT nope FROM findings", refuse));
        QVERIFY_THROWS_EXCEPTION(Error, Query(files_.both(), "DELETE FROM findings", refuse));
        QCOMPARE(asked, 0);
        QVERIFY_THROWS_EXCEPTION(Cancelled, Query(files_.both(), "SELECT * FROM findings", refuse));
    }
};

SYNCSCOPE_SUITE(QueryTablesTest)
#include "query_tables_test.moc"

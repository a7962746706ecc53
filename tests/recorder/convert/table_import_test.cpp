// Tables of any layer, and tables that are opened without an import.

#include "race.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/match.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class TableImportTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    QString file(std::string_view name, std::string_view text) {
        return argumentOf(scratch_.write(name, text));
    }

    Outcome import(const QStringList& words, std::string_view to = "out.syncdb") {
        return run("syncscope",
                   QStringList{"import", "--force", "-o", argumentOf(scratch_ / to)} + words);
    }

    Outcome importText(std::string_view text, const QStringList& options = {"--tick-rate", "10"}) {
        return import(QStringList(file("in.csv", text)) + options);
    }

    QStringList rows(const QString& sql) { return rowsOf(scratch_ / "out.syncdb", sql); }

    QStringList entityNames() {
        const Match match = Match::open(scratch_ / "out.syncdb");
        QStringList names;
        const auto state = match.first<ServerState>(SideId(), kAllTime);
        for (const EntityRow& row : state->rows) {
            names << QString::fromStdString(match.names().of(row.id));
        }
        names.sort();
        return names;
    }

private slots:
    void whatMayBeMisreadGetsAWarning() {
        const Outcome cut = importText("tick,entity,x,y\n0,1,5,1200.5\n1,1,5,12");
        QCOMPARE(cut.exitCode, 0);
        QVERIFY(cut.err.contains("no final line end"));
        QCOMPARE(rows("SELECT y FROM server_state"), (QStringList{"1200.5", "12"}));
        QVERIFY(importText("tick,entity,name,x,y\n0,1,\"Al,1,1\n0,2,Bo\",2,1\n")
                    .err.contains("line 2: a quoted cell spans rows up to line 3"));
        QVERIFY(importText("tick;entity;x;y\n0;1;1,234;2,500\n").err.contains("--decimal"));
    }

    void idsAndNamesStayAsWritten() {
        importText("tick,entity,name,x,y\n0,BP_C_0,007,1,1\n0,007,1e5,2,1\n0,12e3,,3,1\n");
        QCOMPARE(entityNames(), (QStringList{"007", "12e3", "BP_C_0"}));
        QCOMPARE(rows("SELECT x, name FROM server_state ORDER BY x"),
                 (QStringList{"1,007", "2,1e5", "3,"}));
        importText("tick,entity,x,y\n0,-12.0,1,1\n0,07,2,1\n");
        QCOMPARE(entityNames(), (QStringList{"-12", "7"}));
        QCOMPARE(importText("tick,entity,x,y\n0,1.23457E+17,1,1\n").exitCode, 1);
    }

    void aMissingTimeIsNamed() {
        QVERIFY(importText("tick,time,entity,x,y\n0,0,1,1,2\n1,,1,1,2\n2,0.2,1,1,2\n", {})
                    .err.contains("line 3: this row has no time"));
    }

    void emptyCellsAreAbsent() {
        importText("tick,entity,x,y,v,ammo,alive\n0,1,1,2,-nan(ind),,\n1,1,1,2,3.5,4,true\n");
        QCOMPARE(rows("SELECT v, ammo, alive FROM server_state"), (QStringList{",,", "3.5,4,1"}));
    }

    void anEncodingIsNamed() {
        const std::string_view text = "tick,entity,name,x,y\n0,1,Zo\xEB \x80\x80\x80,1,1\n";
        QVERIFY(importText(text).err.contains("--encoding"));
        importText(text, {"--tick-rate", "10", "--encoding", "windows-1252"});
        QCOMPARE(rows("SELECT name FROM server_state"), QStringList("Zoë €€€"));
        QCOMPARE(importText(text, {"--encoding", "no-such"}).exitCode, 2);
    }

    void timeStandsInForTicks() {
        // Each row read the clock anew.
        importText("time,entity,x,y\n7.000,1,1,0\n7.001,2,5,0\n7.050,1,2,0\n7.051,2,6,0\n", {});
        QCOMPARE(rows("SELECT tick, entity, row_flags FROM server_state"),
                 (QStringList{"1,1,", "1,2,", "2,1,", "2,2,"}));
        const Match match = Match::open(scratch_ / "out.syncdb");
        QCOMPARE(match.description().tickRate, 20.0);
        QCOMPARE(match.sides()[0].info.tickSource, TickSource::None);
        QVERIFY(importText("time,entity,x,y\n0,1,1,0\n50,1,2,0\n", {}).err.contains("time_ms"));
    }

    void aTablesOwnTimeIsUsedIfItIsAClock() {
        importText("tick,time_ms,entity,x,y\n1,500,1,0,0\n2,610,1,0,0\n3,700,1,0,0\n", {});
        QCOMPARE(rows("SELECT time_us FROM server_state"),
                 (QStringList{"500000", "610000", "700000"}));
        importText("tick,time,entity,x,y\n1,90,1,0,0\n2,89.9,1,0,0\n");
        QCOMPARE(rows("SELECT tick, time_us, time FROM server_state"),
                 (QStringList{"1,0,90", "2,100000,89.9"}));
    }

    void namesSurviveAnExport() {
        importText("layer,client,tick,entity,x,y,entity_name\n"
                   "predicted,\"Ann, B\",1,=hero,1,2,own\n"
                   "predicted,4,1,7,3,4,field\n");
        const QString sql = "SELECT client, entity, entity_name_of_id, entity_name, client_name "
                            "FROM predicted_state ORDER BY x";
        const QStringList before = rows(sql);
        QVERIFY2(before.value(0).contains("=hero") && before[0].contains("Ann, B"),
                 qPrintable(before.join('\n')));
        const QString csv = argumentOf(scratch_ / "exported.csv");
        run("syncscope",
            {"export", argumentOf(scratch_ / "out.syncdb"), "--layer", "predicted", "-o", csv});
        QCOMPARE(import({csv, "--tick-rate", "10"}).exitCode, 0);
        QCOMPARE(rows(sql), before);
        const Match match = Match::open(scratch_ / "out.syncdb");
        QCOMPARE(match.description().kinds[0].fields.size(), 3U);

        const QString head = "tick,entity,kind,row_flags,x,y,entity_name\n1,7,car,,0,0,=red\n";
        importText((head + "1,8,car,,0,0,'=blue\n1,9,car,,0,0,9\n").toStdString());
        QCOMPARE(entityNames(), (QStringList{"9", "=blue", "=red"}));
        QVERIFY(importText((head + "2,7,car,,0,0,green\n").toStdString()).err.contains("--map"));
    }

    void everyExportedLayerComesBack() {
        const QString all = file(
            "all.csv",
            "layer,client,tick,time_us,entity,kind,x,y,intent,replay,age,render_tick,display_mode\n"
            "server,,1,100000,7,car,1,2,,,,,\n"
            "server,,2,200000,7,car,2,2,,,,,\n"
            "predicted,3,2,150000,7,car,2.5,2,11,0,,,\n"
            "received,3,1,160000,7,car,1,2,,,1,,\n"
            "predicted,3,2,160000,7,car,2,2,11,1,,,\n"
            "displayed,3,,170000,7,car,1.5,2,,,,1.5,smoothed\n");
        QCOMPARE(import({all}).exitCode, 0);
        QCOMPARE(rows("SELECT client, intent, replay, x FROM predicted_state"),
                 (QStringList{"3,11,0,2.5", "3,11,1,2"}));
        QCOMPARE(rows("SELECT tick, age FROM received_state"), QStringList("1,1"));
        QCOMPARE(rows("SELECT render_tick, display_mode FROM displayed_state"),
                 QStringList("1.5,smoothed"));
        const auto exported = [&](std::string_view from, const QString& layer) {
            return run("syncscope", {"export", argumentOf(scratch_ / from), "--layer", layer}).out;
        };
        const QStringList layers{"server", "received", "predicted", "displayed"};
        QStringList words{"--tick-rate", "10"};
        for (const QString& layer : layers) {
            words << file(std::to_string(words.size()) + ".csv",
                          exported("out.syncdb", layer).toStdString());
        }
        QCOMPARE(import(words, "again.syncdb").exitCode, 0);
        for (const QString& layer : layers) {
            QCOMPARE(exported("again.syncdb", layer), exported("out.syncdb", layer));
        }
    }

    void tablesImportedApartAreOneMatch() {
        import(
            {file("a.csv", "tick,entity,kind,x,y,mood\n1,al,car,1.5,2,calm\n1,bo,wall,0,0,wild\n"),
             "--match-id", "m", "--tick-rate", "10"});
        import({file("b.csv", "tick,entity,mood,y,x\n1,al,angry,2,1\n1,bo,wild,0,0\n"),
                "--match-id", "m", "--tick-rate", "10", "--layer", "predicted", "--client", "4"},
               "b.syncdb");
        QCOMPARE(
            run("syncscope", {"query", argumentOf(scratch_ / "out.syncdb"),
                              argumentOf(scratch_ / "b.syncdb"), "--format", "csv",
                              "SELECT client, kind, x, mood FROM predicted_state ORDER BY kind"})
                .out,
            "client,kind,x,mood\n4,car,1,angry\n4,wall,0,wild\n");
    }

    void aTableIsReadBesideARecording() {
        Race().write(scratch_ / "s.syncdb", scratch_ / "c.syncdb");
        const QString server = argumentOf(scratch_ / "s.syncdb");
        const QString table = file("client_5.csv", "tick,entity,x,y\n10,7,110.5,50\n");
        QCOMPARE(run("syncscope",
                     {"query", server, table, "--format", "csv",
                      QString("SELECT p.client, p.x - s.x AS error FROM predicted_state p JOIN "
                              "server_state s USING (tick, entity)")})
                     .out,
                 "client,error\n5,0.5\n");
        QVERIFY(run("syncscope", {"info", server, table, "--format", "json"}).out.contains(table));
        QCOMPARE(run("syncscope", {"info", server, file("notes.txt", "to do\n")}).exitCode, 3);
        QCOMPARE(run("syncscope", {"export", table, "-o", table, "--force"}).exitCode, 2);
    }

    void twoTablesThatDoNotSayTheirSidesAreRefused() {
        const std::string_view text = "tick,entity,x,y\n1,1,1,1\n";
        QVERIFY(import({file("a.csv", text), file("b.csv", text), "--tick-rate", "10"})
                    .err.contains("a column 'layer'"));
    }
};

SYNCSCOPE_SUITE(TableImportTest)
#include "table_import_test.moc"

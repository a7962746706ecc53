#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"
#include "traffic_script.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;
using namespace syncscope::test;

class ReportTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    QString quiet_ = QString::fromStdString(writeBoats(scratch_ / "quiet.syncdb"));
    QString noisy_ = QString::fromStdString(
        writeBoats(scratch_ / "noisy.syncdb", {.wakeBytes = 32, .label = "v2"}));

    QString file(std::string_view name, std::string_view content) {
        return QString::fromStdString(scratch_.write(name, content));
    }

    static Outcome report(const QStringList& words) {
        return run("syncscope", QStringList("report") + words);
    }

    static QJsonValue json(const QStringList& words) {
        return QJsonDocument::fromJson(report(words + QStringList{"--format", "json"}).out.toUtf8())
            .object();
    }

    Outcome withBudget(std::string_view budget, const QStringList& words) {
        return report(words + QStringList{"--budget", file("budget.toml", budget)});
    }

private slots:
    void givesTheFiguresUnderTheirNames() {
        const QJsonValue all = json({quiet_});
        const QJsonValue down = all["clients"][0]["down"];
        QCOMPARE(down["packets"].toInt(), 100);
        QCOMPARE(down["wire_bytes"].toInt(), 5000);
        QCOMPARE(down["mean_bytes_per_s"].toDouble(), 500);
        QCOMPARE(down["p99_bytes_per_s"].toDouble(), 500);
        QCOMPARE(down["packets_per_s"].toDouble(), 10);
        QCOMPARE(down["mb_per_hour"].toDouble(), 1.8);
        QCOMPARE(all["clients"][0]["up"]["lower_bound"].toBool(), true);
        QCOMPARE(all["total"]["down"]["mean_bytes_per_s"].toDouble(), 1000);
        int bytes = 0;
        for (const auto& part : all["breakdown"].toArray()) {
            bytes += part.toObject()["wire_bytes"].toInt();
        }
        QCOMPARE(bytes, 200 * (50 + 40));
        QCOMPARE(all["savings"][0]["at_most_bytes_per_client_s"].toDouble(), 220);
        QCOMPARE(all["worst_seconds"][0]["largest_parts"][0]["wire_bytes"].toInt(), 280);
        QCOMPARE(json({quiet_, "--client", "2", "--seconds", "2..5"})["total"]["down"]["wire_bytes"]
                     .toInt(),
                 1500);
    }

    void allFormsShowTheSameFigures() {
        QVERIFY(report({quiet_}).out.contains("0.50 kB/s (p99 0.50) down and at least 0.40 kB/s"));
        QVERIFY(
            report({quiet_, "--format", "md"}).out.contains("| 1 (Ada) | down | 0.50 | 0.50 |"));
        QVERIFY(report({quiet_, "--format", "csv"})
                    .out.contains("v1,m1,clients,1,down,Ada,mean_bytes_per_s,500\n"));
    }

    void namesStayText() {
        const QString odd = QString::fromStdString(
            writeBoats(scratch_ / "odd.syncdb", {.name = "=<b>[x](y)|@z\x1b[2J"}));
        QVERIFY(report({odd}).out.contains("=<b>[x](y)|@z\\x1b[2J"));
        QVERIFY(report({odd, "--format", "csv"}).out.contains(",'=<b>"));
        QVERIFY(report({odd, "--format", "md"})
                    .out.contains(R"(=&lt;b&gt;\[x\](y)\|\@&#8203;z\\x1b\[2J)"));
        QCOMPARE(json({odd})["clients"][0]["name"].toString(), "=<b>[x](y)|@z\x1b[2J");
    }

    void ranksWhatChanged() {
        for (const QString& baseline :
             {quiet_, file("quiet.json", report({quiet_, "--format", "json"}).out.toStdString())}) {
            const QJsonValue comparison = json({noisy_, "--baseline", baseline})["comparison"];
            QCOMPARE(comparison["changes"][0]["name"].toString(), "field boat.wake");
            QCOMPARE(comparison["changes"][0]["change_bytes_per_client_s"].toDouble(), 300);
            QCOMPARE(comparison["warnings"].toArray().size(), 0);
        }
        const QString longer =
            QString::fromStdString(writeBoats(scratch_ / "long.syncdb", {.seconds = 30}));
        const QJsonValue comparison = json({longer, "--baseline", quiet_})["comparison"];
        QVERIFY(std::abs(comparison["changes"][0]["change_bytes_per_client_s"].toDouble(1)) < 1e-9);
        QCOMPARE(comparison["warnings"][0].toString(),
                 "the length is 0:10 in the baseline, and 0:30 now.");
    }

    void aBreachNamesItsLimitAndPart() {
        const std::string budget =
            "\xEF\xBB\xBF[down]\r\n\r\nmean_bytes_per_s = 500\r\nmean_growth_percent = "
            "10\r\n[down.parts]\r\nboat.wake = 20\r\n\"event splash\" = "
            "0\r\n[up]\r\np99_bytes_per_s = 400.0\r\n";
        QCOMPARE(withBudget(budget, {quiet_, "--baseline", quiet_}).exitCode, 0);
        const Outcome over = withBudget(budget, {noisy_, "--baseline", quiet_});
        QCOMPARE(over.exitCode, 4);
        QCOMPARE(over.err.count('\n'), 3);
        QVERIFY(over.out.simplified().contains(
            "Over budget: Mean rate down is 800 B/s for the worst client"));
        QVERIFY2(over.err.contains("Mean rate down is 800 B/s for the worst client, over its limit "
                                   "of 500 B/s: client 1 (Ada); 2 of 2 "
                                   "clients are over; field boat.wake grew most, by 300.0 B/s"),
                 qPrintable(over.err));
        QVERIFY(over.err.contains(
            "the baseline was within the limit, at 500 B/s [down.mean_bytes_per_s]"));
        QVERIFY(over.err.contains("Growth of the mean rate down is 60%,"));
        QVERIFY(over.err.contains("Rate of boat.wake down is 320 B/s,"));
        QVERIFY2(!over.out.contains("_per_s"), "a report tells limits in words");
        QVERIFY(withBudget("[down.part_growth_percent]\n\"kind boat\" = 100",
                           {noisy_, "--baseline", quiet_})
                    .err.contains("is 136.4%,"));
    }

    void aBreachIsExplainedByTheSecondsThatBreach() {
        const auto write = [&](const char* name, std::uint32_t wakeBytes) {
            return QString::fromStdString(writeOutage(scratch_ / name, wakeBytes));
        };
        const QString before = write("before.syncdb", 2);
        const QString after = write("after.syncdb", 3);
        const QString saved =
            file("before.json", report({before, "--format", "json"}).out.toStdString());
        for (const QString& baseline : {before, saved}) {
            const Outcome over =
                withBudget("[down]\np99_bytes_per_s = 1000", {after, "--baseline", baseline});
            QVERIFY2(over.err.contains(
                         "p99 rate down is 9,000 B/s for the worst client, over its limit of 1,000 "
                         "B/s: client 1 (Ada); "
                         "1 of 2 clients is over; in the 1 second above 5,000 B/s, the largest "
                         "rise is in full snapshots: 9,000 B/s, against 0 otherwise; the worst "
                         "second is 0:12 for client 1, during or just after an outage of 2.1 s; "
                         "the baseline was over the limit already, at 9,000 B/s"),
                     qPrintable(over.err));
            QVERIFY(!over.err.contains("grew"));
        }
        // Every second is a little over this limit, but that is not why the p99 is so far over.
        QVERIFY(withBudget("[down]\np99_bytes_per_s = 400", {after})
                    .err.contains("rise is in full snapshots"));
        QVERIFY(withBudget("[down]\npeak_packet_bytes = 800", {after})
                    .err.contains("in the 10 packets above 850 B, the largest rise is in full "
                                  "snapshots: 900 B,"));
        const QJsonValue worst = json({after})["worst_seconds"][0];
        QCOMPARE(worst["full_snapshot_bytes"].toInt(), 9000);
        QCOMPARE(worst["outage_s"].toDouble(), 2.1);
        QVERIFY(json({quiet_})["worst_seconds"][0]["outage_s"].isNull());
    }

    void anUploadIsNamedAndBreaksNoBudget() {
        SideScript server;
        server.connect(kAda, 0, 4000);
        for (std::int64_t ms = 50; ms < 4000; ms += 100) {
            server.packet(ms, kAda, Direction::Up, 40);
            server.packet(ms + 1, kAda, Direction::Up, 1200, {.purpose = Purpose::Upload});
        }
        const QString path =
            QString::fromStdString(writeSides(scratch_ / "upload.syncdb", {&server}));
        QCOMPARE(
            withBudget("[up]\npeak_bytes_per_s = 400\nwire_bytes = 1600\npeak_packet_bytes = 40",
                       {path})
                .exitCode,
            0);
        QVERIFY(withBudget("[up.parts]\nupload = 100", {path}).err.contains("is 12,000 B/s"));
        const QJsonValue all = json({path});
        QCOMPARE(all["breakdown"][0]["name"].toString(), "upload");
        QCOMPARE(all["breakdown"][0]["wire_bytes"].toInt(), 48'000);
        QCOMPARE(all["worst_seconds"][0]["wire_bytes"].toInt(), 400);
    }

    void theTopSaysWhatWasComparedAndWhatIsLargest() {
        // Each field is smaller than the headers, and the two together are larger.
        const QString wider = QString::fromStdString(
            writeBoats(scratch_ / "wider.syncdb", {.wakeBytes = 22, .label = "v3"}));
        const QString text = report({wider, "--baseline", noisy_}).out.simplified();
        QVERIFY2(
            text.contains("Build v3: recorded 2023-11-14 22:13 UTC, 0:10 long. Baseline v2, from " +
                          noisy_),
            qPrintable(text));
        QVERIFY(text.contains("mostly state (60%), IP and UDP headers (40%)."));
        QVERIFY(text.contains("down mean 800 700 -12.5% ▼"));
        QVERIFY(report({wider, "--baseline", quiet_})
                    .out.simplified()
                    .contains("down mean 500 700 +40.0% ▲"));
        QVERIFY(text.contains("Connection quality"));
    }

    void aChangeThatRoundsToNothingHasNoArrow() {
        const auto write = [&](const char* name, std::uint32_t wakeBytes) {
            return QString::fromStdString(writeBoats(scratch_ / name, {.wakeBytes = wakeBytes}));
        };
        const QString text =
            report({write("after.syncdb", 4953), "--baseline", write("before.syncdb", 4952)})
                .out.simplified();
        QVERIFY2(text.contains("down mean 50,000 50,010 =") && !text.contains("▲"),
                 qPrintable(text));
    }

    void comparesCorrectionsOverTheTimeConnected() {
        const auto write = [&](const char* name, int corrections) {
            // It stays in the menu for another half minute.
            SideScript client(kAda);
            client.connect(kAda, 0, 30'000);
            client.log.add(Mark{.time = atMs(60'000)});
            client.packet(300, kAda, Direction::Up, 40);
            for (int n = 0; n < corrections; ++n) {
                client.log.add(Reconcile{.time = atMs(100 + n),
                                         .client = kAda,
                                         .decision = Decision::Corrected,
                                         .magnitude = 2});
            }
            return QString::fromStdString(writeSides(scratch_ / name, {&client}));
        };
        const QString few = write("few.syncdb", 1);
        const QString many = write("many.syncdb", 3);
        const QString saved = file("few.json", report({few, "--format", "json"}).out.toStdString());
        for (const QString& baseline : {few, saved}) {
            const QString text = report({many, "--baseline", baseline}).out.simplified();
            QVERIFY2(text.contains("corrections a minute 2.0 6.0 +200.0% ▲"), qPrintable(text));
        }
    }

    void limitsCorrections() {
        SideScript client(kAda);
        client.connect(kAda, 0, 30'000);
        client.log.add(Reconcile{
            .time = atMs(100), .client = kAda, .decision = Decision::Corrected, .magnitude = 2});
        client.log.add(Reconcile{.time = atMs(200), .client = kAda});
        client.packet(300, kAda, Direction::Up, 40);
        const QString own = QString::fromStdString(writeSides(scratch_ / "own.syncdb", {&client}));
        QCOMPARE(
            withBudget("[corrections]\nper_minute = 2\npeak_magnitude = 2", {own, "--no-findings"})
                .exitCode,
            0);
        QCOMPARE(withBudget("[corrections]\nper_minute = 1.9", {own, "--no-findings"}).exitCode, 4);
    }

    void whatCannotBeCheckedIsAnError_data() {
        QTest::addColumn<QString>("budget");
        for (const auto& [cause, budget] :
             {std::pair("line 2: unknown key 'down.mean_byte_per_s'",
                        "[down]\nmean_byte_per_s = 1"),
              {"unknown key 'dwon'", "[dwon]\n[up]\npackets = 1"},
              {"needs a number", "[down]\nmean_bytes_per_s = \"2 kB\""},
              {"not valid TOML", "[down"},
              {"sets no limit", "[down]"},
              {"no such part", "[down.parts]\nboat.sail = 1"},
              {"takes the sender's record", "[up.parts]\nintents = 1"},
              {"needs --baseline", "[down]\nmean_growth_percent = 1"},
              {"a client's own file", "[corrections]\nper_minute = 1"}}) {
            QTest::newRow(cause) << budget;
        }
    }

    void whatCannotBeCheckedIsAnError() {
        QFETCH(QString, budget);
        const Outcome outcome = withBudget(budget.toStdString(), {quiet_});
        QVERIFY2(outcome.err.contains(QTest::currentDataTag()), qPrintable(outcome.err));
        QCOMPARE(outcome.exitCode, 1);
    }

    void poolsManyMatchesByBuild() {
        const Scratch folder;
        for (const std::string id : {"a", "b", "c", "d"}) {
            writeBoats(folder / (id + ".syncdb"),
                       {.wakeBytes = id == "c" ? 52U : 2U, .matchId = id});
        }
        writeBoats(folder / "e.syncdb", {.label = "v2", .matchId = "e"});
        folder.write("broken.syncdb", "rubbish");
        const QString path = QString::fromStdString(folder.path());
        const QJsonValue survey = json({path});
        QVERIFY(survey["unreadable"][0].toString().contains("broken.syncdb"));
        QCOMPARE(survey["builds"].toArray().size(), 2);
        const QJsonValue first = survey["builds"][0];
        QCOMPARE(first["per_client"]["down"]["mean_bytes_per_s"].toDouble(), 625);
        QCOMPARE(first["per_client"]["down"]["p50_bytes_per_s"].toDouble(), 500);
        QCOMPARE(first["per_client"]["down"]["p95_bytes_per_s"].toDouble(), 1000);
        QVERIFY(first["matches"][0]["outlier"].isNull());
        const Outcome text = report({path});
        QVERIFY2(text.out.contains("Outlier: match c"), qPrintable(text.out));
        QCOMPARE(text.exitCode, 3);
    }
};

SYNCSCOPE_SUITE(ReportTest)
#include "report_test.moc"

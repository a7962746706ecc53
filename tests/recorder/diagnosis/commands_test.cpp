#include "rail_game.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;

class DiagnosisCommandsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    /// Made once by `syncscope-c-game --seconds 3 --players 2 --fault other-drag --fault-at 2`,
    /// which said that the fault took effect at the tick below. It is never to be made again.
    const QString formatOne_ = SYNCSCOPE_FIXTURES "/format1.syncdb";
    static constexpr int kFirstEffect = 61;

    QString recorded(const test::RailGame& game, const char* name) {
        (void)game.play(scratch_ / name);
        return QString::fromStdString((scratch_ / name).string());
    }

private slots:
    void stillReadsFormatOne() {
        const test::Outcome outcome =
            test::run("syncscope", {"analyze", formatOne_, "--format", "json"});
        QCOMPARE(outcome.exitCode, 0);
        const QJsonDocument json = QJsonDocument::fromJson(outcome.out.toUtf8());
        const QJsonValue finding = json["findings"][0];
        QCOMPARE(finding["cause"].toString(), "rules-diverge");
        QCOMPARE(finding["class"].toString(), "bug");
        QCOMPARE(finding["client"].toInt(-1), 0);
        QCOMPARE(finding["first_tick"].toInt(), kFirstEffect);
        QVERIFY(finding["last_tick"].toInt() > kFirstEffect);
        QVERIFY(json["corrections"]["total"].toInt() > 0);
        QCOMPARE(json["corrections"]["explained"], json["corrections"]["total"]);
    }

    void failsOnlyOnWhatWasAsked() {
        QCOMPARE(test::run("syncscope", {"analyze", formatOne_, "--fail-on", "bug"}).exitCode, 4);
        QCOMPARE(test::run("syncscope", {"analyze", formatOne_, "--fail-on", "cheat,event-doubled"})
                     .exitCode,
                 0);
        QCOMPARE(
            test::run("syncscope", {"analyze", formatOne_, "--fail-on", "bug", "--client", "1"})
                .exitCode,
            0);
        QCOMPARE(test::run("syncscope", {"analyze", formatOne_, "--fail-on", "bugs"}).exitCode, 2);
        QCOMPARE(test::run("syncscope",
                           {"analyze", formatOne_, "--fail-on", "bug", "--class", "network"})
                     .exitCode,
                 2);
    }

    void narrowsToAMarkAndQuotesTheCommand() {
        const Mark mark{.time = Time(std::chrono::seconds(1)), .client = test::RailGame::kClient};
        const QString file = recorded(
            {.intentDelayMs = {{21, 66}, {90, -1}}, .alsoOnServer = {mark}}, "it's a match.syncdb");
        const QString out = test::run("syncscope", {"analyze", file, "--mark", "1"}).out;
        QVERIFY2(out.contains("intent-late") && !out.contains("intent-lost"), qPrintable(out));
        QVERIFY2(out.contains("it'\\''s a match.syncdb' --tick 21 --client 3 --entity 1"),
                 qPrintable(out));
    }

    void printsAChainAndVerdicts() {
        const QString file = recorded({.intentDelayMs = {{42, 66}}}, "chain.syncdb");
        QVERIFY(test::run("syncscope", {"analyze", file, "--client", "3", "--intent", "42"})
                    .out.contains("31 ms too late"));
        QCOMPARE(
            test::run("syncscope", {"analyze", file, "--client", "3", "--intent", "4200"}).exitCode,
            1);
        QVERIFY(test::run("syncscope", {"analyze", formatOne_, "--verdicts"})
                    .out.contains("That is where the caster saw the target"));
    }

    void recommendsABuffer() {
        const QString file = recorded({}, "tune.syncdb");
        QVERIFY(test::run("syncscope", {"tune", file, "--goal", "50", "--step", "25"})
                    .out.startsWith("Recommended: 25 ms"));
        QCOMPARE(test::run("syncscope", {"tune", file, "--goal", "150"}).exitCode, 2);
    }

    void playsTheCGameFromTheCommandLine() {
        const QString folder = QString::fromStdString((scratch_ / "reports").string());
        QCOMPARE(test::run("syncscope-c-game", {"--seconds", "3", "--clip", "--record", folder})
                     .exitCode,
                 0);
        QVERIFY(test::run("syncscope", {"analyze", folder, "--mark", "1"}).out.contains("finding"));
        QCOMPARE(
            test::run("syncscope-c-game", {"--fault", "gremlins", "--record", folder}).exitCode, 2);
    }
};

SYNCSCOPE_SUITE(DiagnosisCommandsTest)
#include "commands_test.moc"

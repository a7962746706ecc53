#include "rail_game.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;

class DiagnosisCommandsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    /// Made once by `syncscope-c-game --seconds 3 --players 2 --fault other-drag --fault-at 2`,
    /// which said that the fault took effect at the tick below. It is never to be made again.
    const QString formatOne_ = test::sourceFile("tests/recorder/diagnosis/format1.syncdb").c_str();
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

    void formatOneOpensWhole() {
        QCOMPARE(test::run("syncscope", {"verify", formatOne_}).exitCode, 0);
        const QJsonDocument info = QJsonDocument::fromJson(
            test::run("syncscope", {"info", formatOne_, "--format", "json"}).out.toUtf8());
        QCOMPARE(info["ticks"].toInt(), 3 * 30);
        QCOMPARE(info["clients"].toInt(), 2);
        QVERIFY(info["complete"].toBool());

        // Every chunk decodes to as many records as its slice's summary was written with.
        const auto match = recorder::Match::open(formatOne_.toStdString());
        std::map<RecordKind, std::size_t> stated;
        std::map<RecordKind, std::size_t> decoded;
        for (const recorder::Side& side : match.sides()) {
            for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
                for (std::size_t kind = 0; kind < side.slices[slice].counts.size(); ++kind) {
                    const std::uint32_t count = side.slices[slice].counts[kind];
                    stated[static_cast<RecordKind>(kind)] += count;
                    decoded[static_cast<RecordKind>(kind)] +=
                        match.read(side.id, slice, RecordSet::of({static_cast<RecordKind>(kind)}))
                            .records()
                            .size();
                }
            }
        }
        QVERIFY(decoded == stated);
        QCOMPARE(decoded[RecordKind::ServerState], 3U * 30);

        const auto rowsOf = [&](const char* view) {
            const QString sql = QString("SELECT count(*) AS n FROM %1").arg(view);
            return test::run("syncscope", {"query", formatOne_, sql})
                .out.section('\n', 1, 1)
                .toULong();
        };
        QCOMPARE(rowsOf("packets"), stated[RecordKind::Packet]);
        QCOMPARE(rowsOf("snapshots"), stated[RecordKind::Snapshot]);
        QCOMPARE(rowsOf("intents"), stated[RecordKind::Intent]);
        QCOMPARE(rowsOf("acks"), stated[RecordKind::Ack]);
        QCOMPARE(rowsOf("events"), stated[RecordKind::Event]);
        QCOMPARE(rowsOf("corrections"), recorder::diagnose(match).corrections.size());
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

    void failsOnASuspectOnlyIfAsked() {
        const QString file = recorded({.moves = {{40, 0.1}}}, "suspect.syncdb");
        const auto exitCode = [&](const char* failOn) {
            return test::run("syncscope", {"analyze", file, "--fail-on", failOn}).exitCode;
        };
        QCOMPARE(exitCode("bug,cheat"), 0);
        QCOMPARE(exitCode("rules-diverge"), 4);
        QCOMPARE(exitCode("suspect"), 4);
        const QJsonDocument json = QJsonDocument::fromJson(
            test::run("syncscope", {"analyze", file, "--class", "suspect", "--format", "json"})
                .out.toUtf8());
        QCOMPARE(json["findings"][0]["field"].toString(), "x");
        QCOMPARE(json["findings"][0]["fingerprint"].toString(), "rules-diverge/cart/x,y");
        QCOMPARE(json["netcode"]["inputs"].toString(), "tick-locked");
        QVERIFY(test::run("syncscope", {"verify", file})
                    .out.contains("Netcode: one input runs in each tick"));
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
                    .out.contains("That is where the shooter saw the target"));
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

// A client that records nothing but its predictions.

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <cmath>

using namespace syncscope;

class PredictionsAloneTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// A dot that circles for 400 ticks. `error` is what this side adds to its x in a tick.
    QString log(const QString& role, const std::function<double(int)>& error) {
        const bool isServer = role == "server";
        QString text = QString(R"({"record":"match","role":"%1",%2"match_id":"dot",)"
                               R"("description":{"tick_rate":20}})"
                               "\n")
                           .arg(role, isServer ? "" : R"("client":1,)");
        for (int tick = 1; tick <= 400; ++tick) {
            text +=
                QString(R"({"record":"%1","time_us":%2,"tick":%3,"rows":[{"id":1,"x":%4,"y":%5}]})"
                        "\n")
                    .arg(isServer ? "server_state" : "predicted_state")
                    .arg(tick * 50'000)
                    .arg(tick)
                    .arg(9 * std::cos(tick / 7.0) + error(tick), 0, 'f', 9)
                    .arg(9 * std::sin(tick / 7.0), 0, 'f', 9);
        }
        text += R"({"record":"end"})"
                "\n";
        return QString::fromStdString(
            scratch_.write(role.toStdString() + ".jsonl", text.toStdString()).string());
    }

    QStringList logs(const std::function<double(int)>& error) {
        return {log("server", [](int) { return 0.0; }), log("client", error)};
    }

    static double nowAndThen(int tick) {
        return tick == 210 ? 0.07 : tick >= 200 && tick < 230 ? 0.02 : 0;
    }

private slots:
    void differencesWithoutACauseAreCounted() {
        const QString out = test::run("syncscope", QStringList{"analyze"} + logs(nowAndThen)).out;
        QVERIFY2(out.startsWith("0 findings"), qPrintable(out));
        QVERIFY2(out.contains(", 30 differ from the server's, by up to 0.07 (tick 210)."),
                 qPrintable(out));
        QVERIFY2(out.contains("The clients' snapshot records would add most"), qPrintable(out));
    }

    void onlyTheTicksAskedForAreCounted() {
        const QString out =
            test::run("syncscope", QStringList{"analyze", "--ticks", "220..259"} + logs(nowAndThen))
                .out;
        QVERIFY2(
            out.contains("Of 40 predicted positions of client 1 that could be compared, 10 differ"),
            qPrintable(out));
    }

    void rightPredictionsGetNoNote() {
        const QString out =
            test::run("syncscope", QStringList{"analyze"} + logs([](int) { return 0.0; })).out;
        QVERIFY2(out.startsWith("0 findings") && !out.contains("differ"), qPrintable(out));
    }

    void theirFindingCannotBeReplayed() {
        // A fifth of a step ahead, whichever way it goes.
        const QStringList files = logs([](int tick) { return -0.26 * std::sin(tick / 7.0); });
        const auto outcome =
            test::run("syncscope", QStringList{"repro", "--finding", "1", "-o", "-"} + files);
        QVERIFY2(outcome.err.contains("cannot be replayed") &&
                     outcome.err.contains("intent records"),
                 qPrintable(outcome.err));
        QCOMPARE(outcome.exitCode, 1);
    }

    void aFolderOfLogsIsToldHowToNameThem() {
        const std::filesystem::path folder =
            std::filesystem::path(logs(nowAndThen).front().toStdString()).parent_path();
        const auto outcome =
            test::run("syncscope", {"analyze", QString::fromStdString(folder.string())});
        QVERIFY2(outcome.err.contains("/*.jsonl"), qPrintable(outcome.err));
    }
};

SYNCSCOPE_SUITE(PredictionsAloneTest)
#include "predictions_alone_test.moc"

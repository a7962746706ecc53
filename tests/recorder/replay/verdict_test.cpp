// Which differences count, on logs whose truth is one line of arithmetic.

#include "recorder/replay/rail_log.hpp"
#include "recorder/replay/replay_run.hpp"
#include "support/suite.hpp"

using syncscope::test::RailLog;
using syncscope::test::railStep;
using syncscope::test::ReplayRun;
using syncscope::test::Scratch;

class ReplayVerdictTest : public QObject {
    Q_OBJECT
    Scratch scratch_;

    static double withPushes(double x, int push, int tick) {
        return x + 0.25 * push + (tick % 50 == 0 ? 3 : 0);
    }

    /// Each client's dot goes from x = 1 at a speed of 2: ada's to 3, and bo's to 4.
    QString dotsRepro(const QString& field) {
        const QString step = R"({"tick":8,"client":"%1","entity":"%1","kind":"dot","inputs":[],
            "state":{"x":1,"vel_x":2,"lit":true},"result":{"x":%2,"vel_x":2,"lit":true}})";
        const QString text = QString(R"({"syncscope_repro":1,"finding":{"field":"%1"},
            "server":[%2],"client":[%2,%3],
            "description":{"name":"dots","tick_rate":20,"kinds":[{"name":"dot","fields":[
              {"name":"x","role":"position_x","predicted":true},{"name":"y","role":"position_y"},
              {"name":"vel_x","predicted":true},{"name":"lit","type":"bool","predicted":true}]}]}})")
                                 .arg(field, step.arg("ada", "3"), step.arg("bo", "4"));
        return syncscope::test::pathText(scratch_.write("dots.json", text.toStdString()));
    }

    static QStringList answering(const QString& state) {
        return {"jq", "-c", "--unbuffered", "{id, state: " + state + "}"};
    }

private slots:
    void anAnswerMayNest() {
        const QString repro = dotsRepro("vel_x");
        QCOMPARE(ReplayRun({repro}, answering("{pos: {x: 3}, vel: [2], lit: true}")).exitCode, 0);
        const ReplayRun wrong({repro}, answering("{pos: {x: 3}, vel: {x: 5}, lit: true}"));
        QCOMPARE(wrong.exitCode, 4);
        QCOMPARE(wrong.server["first_difference"]["field"], "vel_x");
    }

    void noBuildAgreesWithoutThePositionOrTheFindingsField() {
        const QString repro = dotsRepro("vel_x");
        const ReplayRun placeless({repro}, answering("{vel_x: 2, lit: true}"));
        QCOMPARE(placeless.exitCode, 1);
        QCOMPARE(placeless.agreesWith(), "neither");
        QVERIFY2(placeless.err.contains("lack the position"), qPrintable(placeless.err));
        const ReplayRun speedless({repro}, answering("{x: 3, lit: true}"));
        QCOMPARE(speedless.exitCode, 1);
        QVERIFY2(speedless.err.contains("lack vel_x"), qPrintable(speedless.err));
        QCOMPARE(ReplayRun({repro}, answering("{x: 9}")).exitCode, 4);
        QCOMPARE(ReplayRun({dotsRepro("x")}, answering("{x: 3}")).exitCode, 0);
    }

    void theClientsThatAgreeAreNamed() {
        const auto outcome = syncscope::test::run(
            "syncscope", QStringList{"replay", dotsRepro("x"), "--"} + answering("{x: 4}"));
        QVERIFY2(outcome.out.contains("It agrees with client bo, and differs from client ada."),
                 qPrintable(outcome.out));
    }

    void everyStepOfAnUnchangedRuleIsExact() {
        const ReplayRun replay({RailLog().write(scratch_)}, railStep("0.25"));
        QCOMPARE(replay.exitCode, 0);
        QCOMPARE(replay.server["exact"], 199);
        QCOMPARE(replay.server["left_out"], 0);
        QCOMPARE(replay.server["unanswered"], QJsonArray{"entity.y"});
        QCOMPARE(replay.client["verdict"], "unknown");
    }

    void oneDifferenceDoesNotSpoilTheRest() {
        const ReplayRun replay({RailLog{.step = withPushes}.write(scratch_)}, railStep("0.25"));
        QCOMPARE(replay.exitCode, 4);
        QCOMPARE(replay.server["differing"], 4);
        QCOMPARE(replay.server["exact"], 195);
        QCOMPARE(replay.server["first_difference"]["tick"], 50);
        QCOMPARE(replay.server["first_difference"]["field"], "x");
        QCOMPARE(replay.server["first_difference"]["client_name"], "ada");
    }

    void whereEffectsAreNotRecordedOnlyALastingDifferenceCounts() {
        const QString log = RailLog{.suppliesEffects = false, .step = withPushes}.write(scratch_);
        const ReplayRun same({log}, railStep("0.25"));
        QCOMPARE(same.exitCode, 0);
        QCOMPARE(same.server["left_out_by_caveat"]["effects-not-recorded"], 4);
        QCOMPARE(same.server["first_left_out_difference"]["tick"], 50);
        QCOMPARE(ReplayRun({log, "--strict"}, railStep("0.25")).exitCode, 4);
        QCOMPARE(ReplayRun({log}, railStep("0.3")).server["first_difference"]["tick"], 2);
    }

    void aLogOfFewDecimalsAgreesWithinRounding() {
        const auto thirds = [](double x, int push, int) { return x + push / 3.0; };
        const QString log = RailLog{.decimals = 2, .step = thirds}.write(scratch_);
        const ReplayRun same({log}, railStep("(1 / 3)"));
        QCOMPARE(same.exitCode, 0);
        QCOMPARE(same.server["within_rounding"], 199);
        QCOMPARE(ReplayRun({log}, railStep("0.36")).exitCode, 4);
    }

    void aFloatPrintedInItsFewestDigitsIsExact() {
        const QString repro =
            syncscope::test::pathText(scratch_.write("float.json", R"({"syncscope_repro":1,
            "server":[{"tick":8,"entity":1,"kind":"dot","inputs":[],
              "state":{"x":0},"result":{"x":0.10000000149011612}}],
            "description":{"name":"dots","tick_rate":20,
              "kinds":[{"name":"dot","fields":[{"name":"x","predicted":true}]}]}})"));
        for (const auto& [x, exact] :
             {std::pair("0.1", 1), {"0.100000001", 1}, {"0.10000001", 0}, {"0.1000000000123", 0}}) {
            const ReplayRun replay({repro},
                                   {"jq", "-c", "--unbuffered", QString(".state.x = ") + x});
            QCOMPARE(replay.server["exact"], exact);
            QCOMPARE(replay.server["within_rounding"], 1 - exact);
        }
    }

    void roundingDoesNotExcuseARuleThatActsForOneStep() {
        const auto jumps = [](double x, int push, int tick) {
            return x + push / 3.0 + (tick % 50 == 0 ? 3 : 0);
        };
        const QString log = RailLog{.decimals = 2, .step = jumps}.write(scratch_);
        const auto jumpOf = [](const QString& size) {
            return railStep("(if .tick % 50 == 0 then " + size + " else 0 end) + (1 / 3)");
        };
        QCOMPARE(ReplayRun({log, "--bisect"}, jumpOf("3")).exitCode, 0);
        const ReplayRun changed({log, "--bisect"}, jumpOf("3.3"));
        QCOMPARE(changed.exitCode, 4);
        QCOMPARE(changed.server["differing"], 4);
        QCOMPARE(changed.server["first_difference"]["tick"], 50);
    }

    void roundingExcusesAComparisonThatItTips() {
        // 3 + 1/3 is logged as 3.33, on the other side of the ramp's foot.
        const auto ramp = [](double x, int push, int) {
            return x + push / 3.0 + (x > 3.332 && x < 3.5 ? 1 : 0);
        };
        const ReplayRun same(
            {RailLog{.ticks = 30, .decimals = 2, .step = ramp}.write(scratch_)},
            railStep("(if .state.x > 3.332 and .state.x < 3.5 then 1 else 0 end) + (1 / 3)"));
        QCOMPARE(same.exitCode, 0);
        QCOMPARE(same.server["left_out_by_caveat"], (QJsonObject{{"rounding", 1}}));
    }

    void roundNumbersAreNotTakenForRoundedOnes() {
        const auto halves = [](double x, int push, int) { return x + 0.5 * push; };
        QCOMPARE(ReplayRun({RailLog{.step = halves}.write(scratch_)}, railStep("0.55")).exitCode,
                 4);
    }

    void aGuessedEntityCanAgreeButNotDiffer() {
        const QString log = RailLog{.saysControl = false}.write(scratch_);
        QCOMPARE(ReplayRun({log}, railStep("0.25")).exitCode, 0);
        const ReplayRun changed({log}, railStep("0.3"));
        QCOMPARE(changed.exitCode, 1);
        QVERIFY2(changed.out.contains("which entity a client's inputs drive"),
                 qPrintable(changed.out));
    }

    void anAnswerWithNothingToCompareIsNoAgreement() {
        const QString log = QString::fromStdString(
                                syncscope::test::readFile(RailLog().write(scratch_).toStdString()))
                                .replace("0.5}", R"(0.5,"fuel":9})");
        const ReplayRun replay(
            {syncscope::test::pathText(scratch_.write("fuel.jsonl", log.toStdString()))},
            {"jq", "-c", "--unbuffered", "{id, state: {fuel: 9}}"});
        QCOMPARE(replay.exitCode, 1);
        QCOMPARE(replay.server["left_out_by_caveat"]["nothing-to-compare"], 199);
    }

    void aRecordedEffectOrGapIsLeftOut() {
        QString log = QString::fromStdString(syncscope::test::readFile(
            RailLog{.ticks = 120, .step = withPushes}.write(scratch_).toStdString()));
        const auto addBefore = [&](int tick, const QString& line) {
            log.insert(
                log.indexOf(QString(R"({"record":"server_state","time_us":%1,)").arg(tick * 50000)),
                line + "\n");
        };
        addBefore(50, R"({"record":"influence","time_us":2500000,"tick":50,"entity":"ada"})");
        addBefore(
            100,
            R"({"record":"gap","time_us":5000000,"until_us":5000001,"kinds":["influence"],"dropped":1})");
        const ReplayRun replay(
            {syncscope::test::pathText(scratch_.write("gap.jsonl", log.toStdString())), "--strict"},
            railStep("0.25"));
        QVERIFY2(replay.server["verdict"] == "agrees", qPrintable(replay.out + replay.err));
        QCOMPARE(replay.server["left_out_by_caveat"], (QJsonObject{{"effect", 1}, {"gap", 1}}));
    }

    void valuesAreComparedByWhatTheyMean() {
        const QString repro =
            syncscope::test::pathText(scratch_.write("ship.json", R"({"syncscope_repro":1,
            "server":[{"tick":8,"entity":1,"kind":"ship","inputs":[],
              "state":{"turn":[0,0.6,0,0.8],"yaw":360,"seed":"9007199254740993","on":"18446744073709551613"},
              "result":{"turn":[0,-0.6,0,-0.8],"yaw":0,"seed":"9007199254740993","on":"18446744073709551613"}}],
            "description":{"name":"ships","tick_rate":20,"kinds":[{"name":"ship","fields":[
              {"name":"turn","count":4,"role":"orientation","predicted":true},
              {"name":"yaw","type":"angle","max":360,"predicted":true},
              {"name":"seed","type":"integer","predicted":true},
              {"name":"on","type":"entity","predicted":true}]}]}})"));
        // Like JavaScript, jq computes with doubles.
        const ReplayRun same({repro}, {"jq", "-c", "--unbuffered", "."});
        QVERIFY2(same.server["exact"] == 1, qPrintable(same.out + same.err));
        const ReplayRun turned({repro}, {"jq", "-c", "--unbuffered", ".state.turn[1] = -0.6"});
        QCOMPARE(turned.server["first_difference"]["field"], "turn_1");
    }

    void aProgramMaySkipSteps() {
        const ReplayRun replay({RailLog().write(scratch_), "--bisect"},
                               {"jq", "-c", "--unbuffered", "{id, skip: true}"});
        QCOMPARE(replay.exitCode, 125);
        QCOMPARE(replay.server["left_out_by_caveat"]["skipped"], 199);
    }

    void anIncompleteRecordingAloneDoesNotFailABisection() {
        const std::string whole =
            syncscope::test::readFile(RailLog().write(scratch_).toStdString());
        const QString cut = syncscope::test::pathText(
            scratch_.write("cut.jsonl", whole.substr(0, whole.size() - 20)));
        QCOMPARE(ReplayRun({cut}, railStep("0.25")).exitCode, 3);
        QCOMPARE(ReplayRun({cut, "--bisect"}, railStep("0.25")).exitCode, 0);
        QCOMPARE(ReplayRun({cut, "--bisect"}, railStep("0.3")).exitCode, 4);
    }

    void whateverPreventsAVerdictSkipsTheCommit() {
        const QString log = RailLog().write(scratch_);
        QCOMPARE(ReplayRun({log, "--bisect"}, {"./not-built"}).exitCode, 125);
        QCOMPARE(ReplayRun({log + "x", "--bisect"}, railStep("0.25")).exitCode, 125);
        QCOMPARE(ReplayRun({log, "--bisect", "--no-such-option"}, railStep("0.25")).exitCode, 125);
        QCOMPARE(ReplayRun({log, "--bisect", "--against", "client"}, railStep("0.25")).exitCode,
                 125);
        QCOMPARE(ReplayRun({log}, {"./not-built", "--bisect"}).exitCode, 1);
        QCOMPARE(ReplayRun({log}, {}).exitCode, 2);
    }
};

SYNCSCOPE_SUITE(ReplayVerdictTest)
#include "verdict_test.moc"

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <QJsonDocument>
#include <QJsonObject>

using namespace syncscope;

namespace {

const std::string kStateHeader = "tick,entity,kind,team,x,y,yaw,hp,max_hp,mp,level,alive\n";

test::Outcome benchOn(const std::filesystem::path& file, const QString& lag = "2") {
    return test::run("syncscope-bench", {"codec", QString::fromStdString(file), "--step", "0.25",
                                         "--lag", lag, "--format", "json"});
}

QJsonObject figuresOf(const test::Outcome& outcome) {
    return QJsonDocument::fromJson(outcome.out.toUtf8()).object();
}

} // namespace

class CodecBenchTest : public QObject {
    Q_OBJECT
private slots:
    void takesAnyOrderLabelsFractionsAndGaps() {
        const test::Scratch scratch;
        const QJsonObject figures = figuresOf(benchOn(
            scratch.write("states.csv", kStateHeader + "9,7,tank,red,-3.1,2,-10,0.5,9,0,1,True\n"
                                                       "1,7,tank,red,-3,2,725,8.25,9,0,1,True\n"
                                                       "1,4,mine,blue,90000,2,0,1,1,0,1,False\n")));
        QCOMPARE(figures["mismatches"].toInt(-1), 0);
        QCOMPARE(figures["snapshots"].toInt(), 2);
        QCOMPARE(figures["spawns"].toInt(), 2);
        QCOMPARE(figures["removals"].toInt(), 1);
    }

    void saysWhatItAssumed() {
        const test::Scratch scratch;
        const test::Outcome outcome = benchOn(scratch.write(
            "states.csv", "tick,entity,kind,x,y,z,yaw,mp\n"
                          "0,1,Tank,1,2,3,0.5,\n0,2,mine,1,2,3,3.1,7\n50,1, tank,1,2,3,0.5,\n"));
        QCOMPARE(figuresOf(outcome)["kinds"].toInt(), 2);
        QCOMPARE(figuresOf(outcome)["spawns"].toInt(), 2);
        for (const char* note : {"'tank' counts as 'Tank'", "'z' is not sent", "no column for hp",
                                 "cells of 'mp' count as 0", "ticks go up by 50", "radians"}) {
            QVERIFY2(outcome.err.contains(note), note);
        }
    }

    void sendsDecimalsExactlyAndCheaply() {
        std::string table = "tick,entity,kind,x,y,hp\n";
        for (int tick = 0; tick < 200; ++tick) {
            table += std::to_string(tick) + (tick == 7 ? ",1,tank.,0,0," : ",1,tank,0,0,") +
                     std::to_string(500 - 0.07 * tick) + "\n";
        }
        const test::Scratch scratch;
        const test::Outcome outcome = benchOn(scratch.write("states.csv", table));
        QCOMPARE(figuresOf(outcome)["mismatches"].toInt(-1), 0);
        QVERIFY(figuresOf(outcome)["mean_bytes_of_hp"].toDouble(8) < 1);
        QVERIFY(outcome.err.contains("from kind 'tank' to 'tank.'"));
    }

    void namesWhatIsWrong() {
        const test::Scratch scratch;
        const auto file = scratch.write("bad.csv", kStateHeader + "1,7,tank,0,far,2,0,1,1,0,1,1\n");
        QVERIFY(benchOn(file).err.contains("line 2"));
        QVERIFY(benchOn(scratch.write("far.csv", "tick,entity,x,y\n1,7,1e17,0\n"))
                    .err.contains("larger --step"));
        QCOMPARE(benchOn(file, "0").exitCode, 2);
    }

    void realPlayStaysWithinItsTarget() {
        const auto cars = test::realData("matches/cars.csv.zst");
        if (!cars) {
            QSKIP("the real matches are absent");
        }
        const QJsonObject figures = figuresOf(benchOn(*cars));
        QCOMPARE(figures["mismatches"].toInt(-1), 0);
        QVERIFY(figures["mean_bytes"].toDouble(99) <= 21);
    }
};

SYNCSCOPE_SUITE(CodecBenchTest)
#include "codec_bench_test.moc"

// Sound matches of the game of five styles, in which ticks are far ahead of where they should be.

#include "edited_match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>
#include <syncscope/schema/names.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using styles::Depth;
using styles::Style;

namespace {

constexpr Tick kNoTick{4'294'967'295};

/// Gives kNoTick to the first record of a kind on one end that has this tick or a later one.
test::Edit strayAt(Tick from, RecordKind kind, bool ofServer) {
    return [=, done = false](Record& record, bool onServer) mutable {
        const auto spoil = [&](auto& tick) {
            if (tick >= from) {
                tick = kNoTick;
                done = true;
            }
        };
        if (!done && onServer == ofServer && kindOf(record) == kind) {
            std::visit(
                [&](auto& each) {
                    if constexpr (requires { each.snapshotTick; }) {
                        spoil(each.snapshotTick);
                    } else if constexpr (requires { each.tick; }) {
                        spoil(each.tick);
                    }
                },
                record);
        }
        return true;
    };
}

QStringList doubtsOf(const Diagnosis& diagnosis) {
    QStringList found;
    for (const Finding& each : diagnosis.findings) {
        if (classOf(each) == CauseClass::Bug || classOf(each) == CauseClass::Cheat ||
            classOf(each) == CauseClass::Suspect) {
            found << QString::fromStdString(each.summary);
        }
    }
    for (const std::string& misfit : diagnosis.misfits) {
        found << QString::fromStdString(misfit);
    }
    return found;
}

} // namespace

class StrayTicksTest : public QObject {
    Q_OBJECT

private slots:
    void oneStrayTickChangesNoVerdict_data() {
        QTest::addColumn<Style>("style");
        QTest::addColumn<bool>("atTheEnd");
        for (std::size_t style = 0; style < styles::kStyleNames.size(); ++style) {
            QTest::newRow(styles::kStyleNames[style].data()) << static_cast<Style>(style) << false;
        }
        QTest::newRow("at the end") << Style::Ticked << true;
    }

    void oneStrayTickChangesNoVerdict() {
        QFETCH(Style, style);
        QFETCH(bool, atTheEnd);
        const test::Scratch scratch;
        styles::Setup setup = soundSetup(style, Depth::Full, "mobile", 1);
        setup.seconds = 12;
        styles::MatchRecords records;
        playMatch(setup, records);
        const Match clean = test::editedMatch(setup, records, scratch / "clean.syncdb", {});
        const TickRange ticks = clean.ticks().value();
        const double starved = tune(clean).overall.points.at(10).starvedShare;
        QCOMPARE(doubtsOf(diagnose(clean)), QStringList());
        using enum RecordKind;
        for (const auto& [kind, ofServer] : {std::pair(ServerState, true),
                                             {TickTiming, true},
                                             {Snapshot, true},
                                             {Snapshot, false},
                                             {ReceivedState, false},
                                             {Packet, false}}) {
            const Tick from = atTheEnd ? ticks.last - (ofServer ? 0 : 10) : ticks.first + 200;
            const Match match = test::editedMatch(setup, records, scratch / "stray.syncdb",
                                                  strayAt(from, kind, ofServer));
            QVERIFY2(match.side({ofServer ? 0U : 1U}).strayTick, nameOf(kind).data());
            QCOMPARE(doubtsOf(diagnose(match)), QStringList());
            QCOMPARE(match.ticks(), ticks);
            QVERIFY(std::abs(tune(match).overall.points.at(10).starvedShare - starved) < 0.005);
        }
    }

    void aStrayRecordIsStillListed() {
        const test::Scratch scratch;
        styles::Setup setup = soundSetup(Style::Ticked, Depth::Full, "broadband", 1);
        setup.seconds = 5;
        styles::MatchRecords records;
        playMatch(setup, records);
        const std::size_t recorded = records[0].all<ServerState>().size();
        const Match match = test::editedMatch(
            setup, records, scratch / "stray.syncdb",
            strayAt(records[0].all<ServerState>()[50].tick, RecordKind::ServerState, true));
        const SideId server = match.server().value();
        QCOMPARE(match.select<ServerState>(server, kAllTime).size(), recorded - 1);
        QVERIFY(!match.recorded(server, RecordKind::ServerState, match.side(server).coverage[0]));
        QCOMPARE(match.withStrays().select<ServerState>(server, kAllTime).size(), recorded);
    }

    void ticksThatLeapEndTheDiagnosisWithANote() {
        const test::Scratch scratch;
        const styles::Setup setup = soundSetup(Style::Commands, Depth::Full, "awful", 1);
        styles::MatchRecords records;
        playMatch(setup, records);
        const Tick last = records[0].all<ServerState>()[300].tick;
        const Tick leapt = last + 1'000'000'000'001;
        const auto move = [&](Tick& tick) {
            tick = tick > last ? leapt + (tick - last - 1) : tick;
        };
        const auto edit = [&](Record& record, bool) {
            std::visit(
                [&](auto& each) {
                    if constexpr (requires { move(each.tick); }) {
                        move(each.tick);
                    }
                },
                record);
            return kindOf(record) != RecordKind::Packet;
        };
        const Match match = test::editedMatch(setup, records, scratch / "leap.syncdb", edit);
        const Diagnosis diagnosis = diagnose(match);
        const std::string told =
            "leap from " + std::to_string(last.value) + " to " + std::to_string(leapt.value);
        QVERIFY2(diagnosis.misfits.at(0).find(told) != std::string::npos,
                 diagnosis.misfits[0].c_str());
        for (const Finding& each : diagnosis.findings) {
            QVERIFY2(classOf(each) != CauseClass::Bug, each.summary.c_str());
        }
        // All is judged until 3 s before the leap, and not only whole windows.
        const MatchTime until = match.timeOfTick(last) - std::chrono::seconds(3);
        std::size_t judged = 0;
        for (const Correction& each : diagnosis.corrections) {
            if (each.time < until) {
                QVERIFY(diagnosis.findings.at(each.finding.value()).cause !=
                        Cause::NotEnoughEvidence);
                ++judged;
            }
        }
        QVERIFY(judged > 0);
    }
};

SYNCSCOPE_SUITE(StrayTicksTest)
#include "stray_ticks_test.moc"

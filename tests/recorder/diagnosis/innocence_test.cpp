// Matches of the game of five styles in which correct netcode looks much like a bug.

#include "edited_match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using styles::Depth;
using styles::FaultId;
using styles::Style;

class InnocenceTest : public QObject {
    Q_OBJECT

    /// The causes of the bugs and cheats, with the clients that they are given to.
    static QStringList accusationsIn(const styles::Setup& setup) {
        const test::Scratch scratch;
        recordMatch(setup, scratch / "match.syncdb");
        QStringList found;
        for (const Finding& each : diagnose(Match::open(scratch / "match.syncdb"),
                                            {.classes = {CauseClass::Bug, CauseClass::Cheat}})
                                       .findings) {
            found << QString("%1 %2").arg(causeName(each.cause).data()).arg(each.client.value);
        }
        return found;
    }

    static styles::Setup faulty(FaultId fault, Style style, const char* link, std::uint64_t seed) {
        return faultySetup(*std::ranges::find(styles::faults(), fault, &styles::Fault::id), style,
                           Depth::Full, link, seed);
    }

private slots:

    void emptyInputsBeforeTheFirstDoNotHideThatTheServerRepeats() {
        const test::Scratch scratch;
        const styles::Setup setup = soundSetup(Style::Ticked, Depth::Full, "perfect", 1);
        styles::MatchRecords records;
        playMatch(setup, records);
        std::map<ClientId, int> steps;
        const Diagnosis diagnosis = diagnose(
            test::editedMatch(setup, records, scratch / "idle.syncdb", [&](Record& record, bool) {
                if (auto* ran = std::get_if<IntentApplied>(&record)) {
                    const int step = steps[ran->client]++;
                    ran->source = step < 10    ? IntentSource::Idle
                                  : step == 20 ? IntentSource::Repeated
                                               : IntentSource::Own;
                }
                return true;
            }));
        QCOMPARE(std::ranges::find(diagnosis.netcode, "missing_input", &NetcodeTrait::name)->value,
                 "repeated");
    }

    void aSampleFromBeforeAnOutageIsNoBlendedTeleport() {
        QCOMPARE(accusationsIn(soundSetup(Style::Commands, Depth::Full, "awful", 573319194)),
                 QStringList());
    }

    void hitchesInARowAreNoDependenceOnTheFrameRate() {
        QCOMPARE(accusationsIn(
                     faulty(FaultId::SentOnce, Style::Commands, "broadband,loss=10", 443046718)),
                 QStringList("change-never-repaired 1"));
    }

    void aGuessThatHappensToFitDoesNotMakeAPlayerTheClientsOwn() {
        QCOMPARE(accusationsIn(faulty(FaultId::ErrorsIgnored, Style::Rollback, "awful", 395933700)),
                 QStringList("correction-skipped 1"));
    }

    void aWrongRuleIsNotAlsoStateThatIsNotRestored() {
        styles::Setup setup = styles::arenaSetup(Depth::Full, "wifi", 10);
        setup.fault = &*std::ranges::find(styles::faults(), FaultId::Drag, &styles::Fault::id);
        setup.trouble.detour = false;
        QCOMPARE(accusationsIn(setup), QStringList("rules-diverge 1"));
    }

    void aReplayThatAWallBringsBackIsNoSkippedCorrection() {
        QCOMPARE(accusationsIn(faulty(FaultId::CoarseWalls, Style::Ticked, "broadband", 171226488)),
                 QStringList("rules-diverge 3"));
    }
};

SYNCSCOPE_SUITE(InnocenceTest)
#include "innocence_test.moc"

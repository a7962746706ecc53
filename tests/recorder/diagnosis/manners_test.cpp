// Games in the manner of Quake III and of Colyseus, recorded with nothing added to their wire.
// SYNCSCOPE_FAULT_SEEDS=N tries more seeds.

#include "recorder/styles/match.hpp"
#include "recorder/styles/room_tap.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/convert/verify.hpp>

using namespace syncscope;
using namespace syncscope::recorder;

class MannersTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    static styles::Setup setupOfRow() {
        QFETCH(bool, isRoom);
        QFETCH(int, seed);
        constexpr std::array kLinks{"broadband", "wifi", "mobile"};
        return (isRoom ? styles::roomSetup : styles::arenaSetup)(
            seed % 2 == 0 ? styles::Depth::Full : styles::Depth::Values, kLinks.at(seed % 3), seed);
    }

    static void addRows() {
        QTest::addColumn<bool>("isRoom");
        QTest::addColumn<int>("seed");
        for (int seed = 1;
             seed <= std::max(3, qEnvironmentVariableIntValue("SYNCSCOPE_FAULT_SEEDS")); ++seed) {
            QTest::addRow("arena %d", seed) << false << seed;
            QTest::addRow("room %d", seed) << true << seed;
        }
    }

    Match played(const styles::Setup& setup) {
        recordMatch(setup, scratch_ / "match.syncdb");
        return Match::open(scratch_ / "match.syncdb");
    }

    /// Each bug, cheat and suspect, as its cause and its summary.
    static QStringList accusationsIn(const Match& match) {
        QStringList found;
        for (const Finding& each :
             diagnose(match, {.classes = {CauseClass::Bug, CauseClass::Cheat, CauseClass::Suspect}})
                 .findings) {
            found << QString::fromStdString(std::string(causeName(each.cause)) + " " +
                                            each.summary);
        }
        return found;
    }

private slots:
    void aSoundMatchRaisesNothing_data() { addRows(); }
    void aSoundMatchRaisesNothing() {
        const Match match = played(setupOfRow());
        QCOMPARE(accusationsIn(match).join('\n'), "");
        QStringList flaws;
        for (const Flaw& flaw : verifyIntegration(match)) {
            flaws << QString::fromStdString(flaw.check + ": " + flaw.message);
        }
        QCOMPARE(flaws.join('\n'), "");
    }

    void aClientThatIsTooFastIsNamed_data() { addRows(); }
    void aClientThatIsTooFastIsNamed() {
        styles::Setup setup = setupOfRow();
        setup.fault =
            &*std::ranges::find(styles::faults(), styles::FaultId::Drag, &styles::Fault::id);
        setup.trouble.detour = false;
        const std::string client = setup.netcode.isRoom
                                       ? std::string(styles::sessionOf(setup.victim))
                                       : std::to_string(setup.victim + 1);
        const QStringList found = accusationsIn(played(setup));
        QVERIFY2(found.size() == 1 && found[0].startsWith(QString::fromStdString(
                                          "rules-diverge Client " + client + ",")),
                 qPrintable(found.join('\n')));
    }
};

SYNCSCOPE_SUITE(MannersTest)
#include "manners_test.moc"

#include "recorder/styles/match.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>

using namespace syncscope;

class FingerprintTest : public QObject {
    Q_OBJECT
private slots:
    void anAccidentOfOneMatchMakesNoNewGroup_data() {
        QTest::addColumn<QString>("fault");
        QTest::addColumn<QString>("link");
        QTest::addColumn<bool>("ticked");
        QTest::addColumn<int>("seed");
        QTest::addColumn<QString>("fingerprint");
        QTest::newRow("a speed leads in the first episode")
            << "turn-rate" << "wifi" << false << 338 << "rules-diverge/skiff/heading";
        QTest::newRow("two episodes begin at the wraps of two counters")
            << "replay-short" << "wifi" << false << 247 << "ack-mismatch/replay-short";
        QTest::newRow("two other players press against each other")
            << "turn-rate" << "perfect" << true << 1003 << "rules-diverge/skiff/heading";
        QTest::newRow("a player is pinched between another and a wall")
            << "" << "wifi" << false << 2268 << "";
        QTest::newRow("every input after a rejoin is late")
            << "" << "broadband" << true << 3314 << "";
    }

    void anAccidentOfOneMatchMakesNoNewGroup() {
        QFETCH(QString, fault);
        QFETCH(QString, link);
        QFETCH(bool, ticked);
        QFETCH(int, seed);
        const test::Scratch scratch;
        const auto style = ticked ? styles::Style::Ticked : styles::Style::Commands;
        const auto planted =
            std::ranges::find(styles::faults(), fault.toStdString(), &styles::Fault::name);
        styles::recordMatch(
            fault.isEmpty()
                ? styles::soundSetup(style, styles::Depth::Full, link.toStdString(), seed)
                : styles::faultySetup(*planted, style, styles::Depth::Full, link.toStdString(),
                                      seed),
            scratch / "match.syncdb");
        QStringList bugs;
        for (const recorder::Finding& each :
             recorder::diagnose(recorder::Match::open(scratch / "match.syncdb"),
                                {.classes = {recorder::CauseClass::Bug}})
                 .findings) {
            bugs << each.fingerprint.c_str();
        }
        QTEST(bugs.join(' '), "fingerprint");
    }
};

SYNCSCOPE_SUITE(FingerprintTest)
#include "fingerprint_test.moc"

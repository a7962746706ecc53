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
        QTest::addColumn<int>("seed");
        QTest::addColumn<QString>("fingerprint");
        QTest::newRow("a speed leads in the first episode")
            << "turn-rate" << "wifi" << 338 << "rules-diverge/skiff/heading";
        QTest::newRow("two episodes begin at the wraps of two counters")
            << "replay-short" << "wifi" << 247 << "ack-mismatch/replay-short";
    }

    void anAccidentOfOneMatchMakesNoNewGroup() {
        QFETCH(QString, fault);
        QFETCH(QString, link);
        QFETCH(int, seed);
        const test::Scratch scratch;
        styles::recordMatch(
            styles::faultySetup(
                *std::ranges::find(styles::faults(), fault.toStdString(), &styles::Fault::name),
                styles::Style::Commands, styles::Depth::Full, link.toStdString(), seed),
            scratch / "match.syncdb");
        const auto diagnosis = recorder::diagnose(recorder::Match::open(scratch / "match.syncdb"));
        QTEST(QString::fromStdString(diagnosis.findings.at(0).fingerprint), "fingerprint");
    }
};

SYNCSCOPE_SUITE(FingerprintTest)
#include "fingerprint_test.moc"

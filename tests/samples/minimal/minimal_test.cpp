#include "support/program.hpp"
#include "support/suite.hpp"

class MinimalTest : public QObject {
    Q_OBJECT
private slots:
    void playsWithoutACorrection() {
        const auto outcome = syncscope::test::run("syncscope-minimal", {});
        QCOMPARE(outcome.exitCode, 0);
        QVERIFY2(outcome.out.contains("2.0 s: the player sees x = 19."), qPrintable(outcome.out));
        QVERIFY(outcome.out.endsWith("corrections: 0\n"));
    }
};

SYNCSCOPE_SUITE(MinimalTest)
#include "minimal_test.moc"

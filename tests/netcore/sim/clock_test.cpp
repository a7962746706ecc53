#include "support/suite.hpp"

#include <syncscope/netcore/sim/clock.hpp>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace std::chrono_literals;

class SimClockTest : public QObject {
    Q_OBJECT
private slots:
    void randomMatchesThePublishedSplitMixSequence() {
        Random random(1234567);
        QCOMPARE(random.next(), 6457827717110365317U);
        QCOMPARE(random.next(), 3203168211198807973U);
    }

    void gainsItsDrift() {
        const SimClock clock{.offset = 1h, .driftPpm = 50};
        QVERIFY(clock.read(100s) == Time{1h + 100s + 5ms});
    }

    void findsTheFirstTrueTimeOfAReading() {
        Random random(3);
        for (int trial = 0; trial < 2000; ++trial) {
            const SimClock clock = SimClock::random(random);
            const Time time{clock.offset + Micros(random.below(86'400'000'000))};
            const Micros trueTime = clock.trueTimeOf(time);
            QVERIFY(clock.read(trueTime) >= time);
            QVERIFY(clock.read(trueTime - 1us) < time);
        }
    }
};

SYNCSCOPE_SUITE(SimClockTest)
#include "clock_test.moc"

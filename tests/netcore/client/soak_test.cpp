#include "netcore/rig/soak.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore::rig;
using namespace std::chrono_literals;

/// `syncscope-bench soak` runs a thousand seeds.
class SoakTest : public QObject {
    Q_OBJECT
private slots:
    void theInvariantsHoldOnHarshLinks() {
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            const SoakResult result = soak(seed, 60s);
            QVERIFY2(result.fault.empty(), result.fault.c_str());
            QVERIFY(result.states > 1000 && result.events > 100 && result.actions > 10);
        }
    }

    void theInvariantsHoldOnEveryRealTrace() {
        const auto folder = test::realData("links");
        if (!folder) {
            QSKIP("there are no real network traces here");
        }
        const auto traces = loadTraces(*folder);
        for (std::uint64_t seed = 0; seed < traces.size(); ++seed) {
            const SoakResult result = soak(seed, 60s, traces);
            QVERIFY2(result.fault.empty(), result.fault.c_str());
        }
    }
};

SYNCSCOPE_SUITE(SoakTest)
#include "soak_test.moc"

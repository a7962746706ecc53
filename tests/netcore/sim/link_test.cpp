#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/netcore/sim/link.hpp>

#include <cstring>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace std::chrono_literals;

namespace {

struct Crossing {
    int number = 0;
    Micros arrival{};

    friend bool operator==(const Crossing&, const Crossing&) = default;
};

using Crossings = std::vector<Crossing>;

/// Sends numbered datagrams at a steady pace, and lists what comes out.
Crossings cross(const LinkModel& model, int count, Micros pace, std::size_t bytes = 72,
                std::uint64_t seed = 1) {
    Link link(model, seed);
    Crossings crossings;
    const auto drain = [&](Micros now) {
        while (const auto delivery = link.receive(now)) {
            crossings.push_back({0, delivery->arrival});
            std::memcpy(&crossings.back().number, delivery->bytes.data(), sizeof(int));
        }
    };
    std::vector<std::byte> datagram(bytes);
    for (int number = 0; number < count; ++number) {
        std::memcpy(datagram.data(), &number, sizeof number);
        link.send(pace * number, datagram);
        drain(pace * number);
    }
    drain(24h);
    return crossings;
}

bool inSendingOrder(const Crossings& crossings) {
    return std::ranges::is_sorted(crossings, {}, &Crossing::number);
}

} // namespace

class LinkTest : public QObject {
    Q_OBJECT
private slots:
    void perfectLinkDeliversAtOnce() {
        QVERIFY(cross({}, 2, 50ms) == (Crossings{{0, 0ms}, {1, 50ms}}));
    }

    void holdsADatagramUntilItsArrival() {
        Link link({.delay = 30ms}, 1);
        link.send(5ms, {});
        QVERIFY(link.nextArrival() == Micros(35ms));
        QVERIFY(!link.receive(34'999us));
        QVERIFY(link.receive(35ms));
        QVERIFY(!link.nextArrival());
    }

    void jitterIsTheStandardDeviation() {
        double sum = 0;
        double squares = 0;
        for (const Crossing& c : cross({.delay = 60ms, .jitter = 10ms}, 10'000, 100ms)) {
            const double offMs = toMillis(c.arrival - 100ms * c.number) - 60;
            sum += offMs;
            squares += offMs * offMs;
        }
        QVERIFY(std::abs(sum / 10'000) < 0.3);
        QVERIFY(std::abs(std::sqrt(squares / 10'000) - 10) < 0.3);
    }

    void onlyReorderingChangesTheOrder() {
        QVERIFY(inSendingOrder(cross({.delay = 60ms, .jitter = 40ms}, 1000, 5ms)));
        const Crossings reordered = cross({.reorder = 0.1}, 1000, 50ms);
        QCOMPARE(reordered.size(), 1000U);
        QVERIFY(!inSendingOrder(reordered));
    }

    void losesItsShareInBurstsOfTheGivenLength() {
        const Crossings crossings = cross({.loss = 0.2, .burst = 4}, 50'000, 1ms);
        const auto lost = static_cast<double>(50'000 - crossings.size());
        double bursts = 0;
        for (std::size_t i = 1; i < crossings.size(); ++i) {
            bursts += crossings[i].number - crossings[i - 1].number > 1 ? 1 : 0;
        }
        QVERIFY(std::abs(lost / 50'000 - 0.2) < 0.015);
        QVERIFY(std::abs(lost / bursts - 4) < 0.25);
        QVERIFY(cross({.loss = 1}, 100, 1ms).empty());
    }

    void duplicates() { QCOMPARE(cross({.duplicate = 1}, 10, 50ms).size(), 20U); }

    void anOutageRecurs() {
        QVERIFY(cross({.outages = {{1s, 2s, 3s}}}, 7, 1s) ==
                (Crossings{{0, 0s}, {3, 3s}, {6, 6s}}));
    }

    void replaysADelayTraceInALoop() {
        const auto trace = std::make_shared<DelayTrace>(
            DelayTrace{{{0ms, 7ms}, {100ms, std::nullopt}, {150ms, 20ms}}, 200ms});
        QVERIFY(cross({.delayTrace = trace}, 5, 50ms) ==
                (Crossings{{0, 7ms}, {1, 57ms}, {3, 170ms}, {4, 207ms}}));
        QVERIFY(cross({.delayTrace = trace, .traceStart = 150ms}, 1, 50ms) ==
                (Crossings{{0, 20ms}}));
    }

    void queuesForCapacity() {
        const auto trace = std::make_shared<CapacityTrace>(CapacityTrace{{10ms, 40ms}});
        // With headers each takes 1,000 B, so three fill two moments.
        QVERIFY(cross({.capacityTrace = trace}, 4, 0ms, 972) ==
                (Crossings{{0, 10ms}, {1, 40ms}, {2, 40ms}, {3, 50ms}}));
        // Unused capacity is not saved up.
        QVERIFY(cross({.capacityTrace = trace}, 3, 100ms) ==
                (Crossings{{0, 10ms}, {1, 120ms}, {2, 200ms}}));
    }

    void aSteadyRateSpacesDatagramsAndAFullQueueDropsThem() {
        QVERIFY(cross({.delay = 5ms, .bytesPerSecond = 1000}, 3, 0ms) ==
                (Crossings{{0, 105ms}, {1, 205ms}, {2, 305ms}}));
        // Each takes 100 B and 100 ms. Numbers 2 and 4 find two before them.
        QVERIFY(cross({.bytesPerSecond = 1000, .queueBytes = 200}, 6, 40ms) ==
                (Crossings{{0, 100ms}, {1, 200ms}, {3, 300ms}, {5, 400ms}}));
    }

    void aSeedRepeatsARun() {
        const LinkModel model{.delay = 50ms, .jitter = 20ms, .loss = 0.1, .reorder = 0.1};
        QVERIFY(cross(model, 200, 50ms, 72, 7) == cross(model, 200, 50ms, 72, 7));
        QVERIFY(cross(model, 200, 50ms, 72, 7) != cross(model, 200, 50ms, 72, 8));
    }

    void boundsWhatIsInFlight() {
        QCOMPARE(cross({.delay = 1s, .maxInFlight = 3}, 10, 1ms).size(), 3U);
    }

    void refusesAnImpossibleModel() {
        VERIFY_ERROR("0 to 1", Link({.loss = 3}, 1));
        VERIFY_ERROR("delay trace", Link({.delayTrace = std::make_shared<DelayTrace>()}, 1));
    }
};

SYNCSCOPE_SUITE(LinkTest)
#include "link_test.moc"

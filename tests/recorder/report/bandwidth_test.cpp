#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"
#include "traffic_script.hpp"

#include <syncscope/recorder/analysis/bandwidth.hpp>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

constexpr Direction kDown = Direction::Down;
constexpr Direction kUp = Direction::Up;

Bandwidth bandwidthOfSides(std::initializer_list<const SideScript*> sides,
                           const BandwidthOptions& options = {}) {
    const Scratch scratch;
    return measureBandwidth(Match::open(writeSides(scratch / "m.syncdb", sides)), options);
}

/// For ten seconds, ten packets a second each way with 20 ms in transit: 100 B down, 50 B up.
/// Every tenth one up is lost. The client records from `clipFromMs` to `clipUntilMs`.
void playTenSeconds(SideScript& server, SideScript& client, std::int64_t clipFromMs = 0,
                    std::int64_t clipUntilMs = 11'000) {
    server.connect(kAda, 0, 10'000);
    for (std::int64_t n = 0; n < 100; ++n) {
        const Packet numbered{.sequence = PacketSeq{n}};
        const std::int64_t sent = 100 * n + 50;
        server.packet(sent, kAda, kDown, 100, numbered);
        if (n % 10 != 5) {
            server.packet(sent + 20, kAda, kUp, 50, numbered);
        }
        if (sent >= clipFromMs && sent < clipUntilMs) {
            client.packet(sent, kAda, kUp, 50, numbered);
        }
        if (sent + 20 >= clipFromMs && sent + 20 < clipUntilMs) {
            client.packet(sent + 20, kAda, kDown, 100, numbered);
        }
    }
}

} // namespace

class BandwidthTest : public QObject {
    Q_OBJECT
private slots:
    void ratesAreOverWholeSeconds() {
        // Second n carries 10 (n + 1) bytes, for a hundred seconds.
        SideScript server;
        server.connect(kAda, 0, 100'000);
        for (std::uint32_t n = 0; n < 100; ++n) {
            server.packet(1000 * n + 500, kAda, kDown, 10 * (n + 1));
        }
        const Bandwidth bandwidth = bandwidthOfSides({&server});
        const FlowStatistics down = statisticsOf(*bandwidth.find(kAda, kDown));
        QCOMPARE(down.bytes, 50'500U);
        QCOMPARE(down.wholeSeconds, 100U);
        QCOMPARE(down.rate->mean, 505);
        QCOMPARE(down.rate->p50, 500);
        QCOMPARE(down.rate->p95, 950);
        QCOMPARE(down.rate->p99, 990);
        QCOMPARE(down.rate->peak, 1000);
        QCOMPARE(spreadOf(bandwidth.down.packetSizes)->p95, 950);
        QVERIFY2(!bandwidth.find(kAda, kUp), "a direction that was not recorded is not quiet");
    }

    void theServersSecondHasTheBytesOfAClientThatJoinsInIt() {
        SideScript server;
        server.connect(kBo, 0, 10'000);
        server.connect(kAda, 5, 9'995);
        for (std::int64_t ms = 50; ms < 10'000; ms += 100) {
            server.packet(ms, kAda, kDown, 60);
        }
        const Bandwidth bandwidth = bandwidthOfSides({&server});
        QCOMPARE(statisticsOf(*bandwidth.find(kAda, kDown)).wholeSeconds, 8U);
        const FlowStatistics total = statisticsOf(bandwidth.down);
        QCOMPARE(total.wholeSeconds, 10U);
        QCOMPARE(total.rate->mean, 600);
        QCOMPARE(total.packetsPerSecond, 10);
    }

    void countsAtTheSender() {
        SideScript server;
        SideScript client(kAda);
        playTenSeconds(server, client);
        client.packet(0, kAda, kUp, 1200, {.purpose = Purpose::Handshake});
        server.packet(20, kAda, kUp, 1200, {.purpose = Purpose::Handshake});
        client.packet(10'000, kAda, kUp, 40, {.purpose = Purpose::Disconnect});
        server.packet(10'020, kAda, kUp, 40, {.purpose = Purpose::Disconnect});
        const Bandwidth bandwidth = bandwidthOfSides({&server, &client});
        QCOMPARE(statisticsOf(bandwidth.up).bytes, 100U * 50 + 1200 + 40);
        QCOMPARE(statisticsOf(bandwidth.down).bytes, 100U * 100);
        QVERIFY(!bandwidth.up.lowerBound && !bandwidth.down.lowerBound);
    }

    void withoutTheSenderItIsALowerBound() {
        SideScript server;
        SideScript client(kAda);
        playTenSeconds(server, client);
        server.packet(90, kAda, kUp, 50, {.sequence = PacketSeq{0}, .fate = Fate::Duplicate});
        server.packet(95, kNoClient, kUp, 7, {.fate = Fate::Refused});
        server.piece.info.byteCounting = ByteCounting::Payload;
        const Bandwidth bandwidth = bandwidthOfSides({&server});
        QCOMPARE(statisticsOf(bandwidth.up).bytes, 90U * 50);
        QCOMPARE(statisticsOf(bandwidth.up).rate->mean, 450);
        QCOMPARE(bandwidth.strangerBytes, 7U);
        QVERIFY(bandwidth.up.lowerBound && !bandwidth.down.lowerBound &&
                bandwidth.down.payloadOnly);
        QVERIFY(bandwidthOfSides({&client}).down.lowerBound);
    }

    void aClipAddsOnlyWhatWasLostDuringIt() {
        // Packets 39 and 69 are in flight as the clip starts and ends. It has three that were lost.
        SideScript server;
        SideScript client(kAda);
        playTenSeconds(server, client, 3960, 6960);
        const Bandwidth bandwidth = bandwidthOfSides({&server, &client});
        QCOMPARE(statisticsOf(bandwidth.up).packets, 93U);
        QCOMPARE(statisticsOf(bandwidth.up).wholeSeconds, 10U);
        QCOMPARE(statisticsOf(bandwidth.down).packets, 100U);
        QVERIFY(bandwidth.up.lowerBound);
    }

    void onlyAConnectedRecordedSecondIsQuiet() {
        SideScript server;
        server.connect(kAda, 0, 5000);
        server.connect(kAda, 8000, 10'000, Epoch{1});
        for (const std::int64_t ms : {500, 3500, 4500}) {
            server.packet(ms, kAda, kDown, 600);
        }
        server.log.add(Gap{atMs(2100), atMs(2900), RecordSet::all().bits, 5, "full"});
        server.packet(7900, kAda, kDown, 2000, {.epoch = Epoch{1}, .purpose = Purpose::Handshake});
        server.packet(8500, kAda, kDown, 600, {.epoch = Epoch{1}});
        server.packet(9500, kAda, kDown, 600, {.epoch = Epoch{1}});
        // Whole are 0, the quiet 1, 3, 4, 8 and 9.
        const FlowStatistics down = statisticsOf(bandwidthOfSides({&server}).down);
        QCOMPARE(down.wholeSeconds, 6U);
        QCOMPARE(down.brokenSeconds, 1U);
        QCOMPARE(down.rate->mean, 500);
        QCOMPARE(down.rate->peak, 2000);
        QCOMPARE(down.bytes, 5000U);
    }

    void aSleepingClientIsNotQuiet() {
        // It sleeps at 6 s. The server drops it at 8 s, and it wakes and notices at 60 s.
        SideScript server;
        SideScript client(kAda);
        server.connect(kAda, 0, 8000);
        client.log.add(Connection{.time = atMs(0), .client = kAda});
        client.log.add(Connection{.time = atMs(60'000),
                                  .client = kAda,
                                  .change = ConnectionChange::Disconnected,
                                  .reason = "Timed out"});
        server.connect(kBo, 0, 70'000);
        for (std::int64_t n = 0; n < 80; ++n) {
            const Packet numbered{.sequence = PacketSeq{n}};
            server.packet(100 * n + 10, kAda, kDown, 400, numbered);
            if (n < 60) {
                client.packet(100 * n + 30, kAda, kDown, 400, numbered);
                client.packet(100 * n + 40, kAda, kUp, 60, numbered);
                server.packet(100 * n + 60, kAda, kUp, 60, numbered);
            }
        }
        for (const Bandwidth& each : {bandwidthOfSides({&server}), bandwidthOfSides({&client}),
                                      bandwidthOfSides({&server, &client})}) {
            QCOMPARE(statisticsOf(*each.find(kAda, kDown)).rate->mean, 4000);
        }
    }

    void aGameWithoutEpochsIsNotQuietBetweenItsConnections() {
        SideScript server;
        for (const std::int64_t from : {0, 20'000}) {
            server.connect(kAda, from, from + 2000);
            server.packet(from + 500, kAda, kDown, 300);
            server.packet(from + 1500, kAda, kDown, 300);
        }
        QCOMPARE(statisticsOf(bandwidthOfSides({&server}).down).rate->mean, 300);
    }

    void aHandshakeBeforeTheClientRecordsIsNoLowerBound_data() {
        QTest::addColumn<bool>("marked");
        QTest::newRow("marked as a handshake") << true;
        QTest::newRow("not marked") << false;
    }

    void aHandshakeBeforeTheClientRecordsIsNoLowerBound() {
        QFETCH(bool, marked);
        SideScript server;
        SideScript client(kAda);
        playTenSeconds(server, client);
        client.connect(kAda, 30, 10'000);
        server.packet(0, kAda, kUp, 1200, {.purpose = marked ? Purpose::Handshake : Purpose::Play});
        const Bandwidth bandwidth = bandwidthOfSides({&server, &client});
        QVERIFY(!bandwidth.up.lowerBound);
        QCOMPARE(statisticsOf(bandwidth.up).bytes, 100U * 50 + 1200);
        QCOMPARE(statisticsOf(bandwidth.up).rate->mean, 500);
    }

    void thePartialLastSecondIsNotChartedAsADip() {
        SideScript server;
        server.log.add(Connection{.time = atMs(0), .client = kAda});
        for (std::int64_t ms = 50; ms < 2300; ms += 100) {
            server.packet(ms, kAda, kDown, 100);
        }
        const Bandwidth bandwidth = bandwidthOfSides({&server});
        const Flow& flow = *bandwidth.find(kAda, kDown);
        QCOMPARE(flow.windows.size(), 3U);
        QVERIFY(showsRate(flow, 0) && showsRate(flow, 1) && !showsRate(flow, 2));
    }

    void aLeadInIsNotQuiet() {
        SideScript server;
        server.piece.wholeFrom = atMs(60'000);
        server.connect(kAda, 0, 62'000);
        server.packet(60'500, kAda, kDown, 300);
        server.packet(61'500, kAda, kDown, 500);
        const FlowStatistics down = statisticsOf(bandwidthOfSides({&server}).down);
        QCOMPARE(down.wholeSeconds, 2U);
        QCOMPARE(down.rate->mean, 400);
    }

    void filtersByClientAndRange() {
        SideScript server;
        SideScript client(kAda);
        playTenSeconds(server, client);
        server.packet(3000, kBo, kDown, 999);
        const TimeRange range{MatchTime(Micros(2'500'000)), MatchTime(Micros(4'999'999))};
        const FlowStatistics down =
            statisticsOf(bandwidthOfSides({&server}, {.range = range, .clients = {kAda}}).down);
        QCOMPARE(down.bytes, 2500U);
        QCOMPARE(down.wholeSeconds, 2U);
        QCOMPARE(down.rate->mean, 1000);
    }

    void aStrayTimeDoesNotStretchAConnectionForMonths() {
        SideScript server;
        server.connect(kAda, 0, 10'000'000'000);
        server.packet(3000, kAda, kDown, 100);
        const FlowStatistics down = statisticsOf(bandwidthOfSides({&server}).down);
        QCOMPARE(down.bytes, 100U);
        QCOMPARE(down.wholeSeconds, 3U);
    }

    void refusesAConnectionThatLastsFarLongerThanItsRecords() {
        constexpr int kDayMs = 86'400'000;
        SideScript server;
        server.connect(kAda, 0, 20 * kDayMs);
        for (int halfDay = 1; halfDay < 40; ++halfDay) {
            server.packet(halfDay * (kDayMs / 2), kAda, kDown, 100);
        }
        server.packet(3000, kAda, kDown, 100);
        VERIFY_ERROR("a time in the recording may be wrong", bandwidthOfSides({&server}));
        const TimeRange start{MatchTime(), MatchTime(std::chrono::hours(1))};
        QCOMPARE(statisticsOf(bandwidthOfSides({&server}, {.range = start}).down).bytes, 100U);
    }

    void partsAddUpExactly() {
        const std::array costs{Cost{Part::IpUdp, 0, 0, 224}, Cost{Part::Field, 0, 0, 10.5F},
                               Cost{Part::Field, 0, 1, 3.25F}, Cost{Part::Event, 0, 0, 16}};
        SideScript server;
        for (std::int64_t n = 0; n < 3; ++n) {
            server.log.add(
                Snapshot{.time = atMs(n), .client = kAda, .tick = Tick{n}, .full = n == 0});
            server.packet(n, kAda, kDown, 40, {.snapshotTick = Tick{n}, .costs = costs});
        }
        server.packet(5, kAda, kDown, 14, {.costs = std::span(costs).first(1)});
        const Bandwidth bandwidth = bandwidthOfSides({&server}, {.splitSnapshots = true});
        // Exactly 98, 24.84, 6, 3.94 and 1.22 bytes.
        QStringList parts;
        for (const PartBytes& part : bandwidth.parts) {
            parts << QString("%1 %2").arg(part.name.c_str()).arg(part.bytes);
        }
        QCOMPARE(parts, (QStringList{"ip_udp 98", "unattributed 25", "event splash 6",
                                     "field boat.speed 4", "field boat.wake 1"}));
        QCOMPARE(bandwidth.overAttributed, 1U);
        QCOMPARE(bandwidth.snapshots->full, 40U);
        QCOMPARE(bandwidth.snapshots->delta, 80U);
        QCOMPARE(bandwidth.snapshots->other, 14U);
    }
};

SYNCSCOPE_SUITE(BandwidthTest)
#include "bandwidth_test.moc"

// Captures as they are really made: on several interfaces, on a public port, with a clock that
// steps.

#include "capture_script.hpp"
#include "support/errors.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

class RealCaptureTest : public QObject {
    Q_OBJECT
private slots:
    void aPacketThatCrossesABridgeCountsOnce() {
        using enum CaptureLink;
        for (const auto& links : std::vector<std::vector<CaptureLink>>{
                 {Any}, {OldAny}, {Ethernet, Ethernet, Ethernet}}) {
            CaptureScript capture(links);
            for (std::uint32_t n = 0; n < 100; ++n) {
                for (std::uint32_t step = 0; step < 3; ++step) {
                    // The container has an address of its own, and is a hop farther.
                    const bool down = n % 2 == 0;
                    const bool outside = step == (down ? 2U : 0U);
                    capture.add(n * 0.05 + step * 1e-5,
                                {.down = down,
                                 .id = n,
                                 .server = outside ? 0x0A000001U : 0xAC110002U,
                                 .hops = outside == down ? 63U : 64U,
                                 .device = step},
                                links.size() > 1 ? step : 0);
                }
            }
            const auto [report, notes] = capture.imported();
            QCOMPARE(report.server.down.bytes, 50U * 100);
            QCOMPARE(report.server.up.packets, 50U);
            QVERIFY2(notes.startsWith("left out 200 duplicate packets") && !notes.contains('\n'),
                     qPrintable(notes));
        }
    }

    void aCopyThatAShaperDelaysCountsOnce() {
        CaptureScript capture({CaptureLink::Any});
        for (std::uint32_t n = 0; n < 53; ++n) {
            if (n < 50) {
                capture.add(n * 0.1, {.id = 100 + n, .device = 1});
            }
            if (n >= 3) {
                capture.add(n * 0.1 + 0.01, {.id = 100 + n - 3, .device = 2});
            }
        }
        QCOMPARE(capture.imported().report.server.down.packets, 50U);
    }

    void aGameThatRepeatsItselfLosesNothing() {
        CaptureScript capture({CaptureLink::Any});
        for (std::uint32_t n = 0; n < 10; ++n) {
            for (const std::uint32_t device : {1, 2, 1, 2}) {
                capture.add(n * 0.05, {.id = 0, .device = device});
                capture.add(n * 0.05, {.id = 0, .peerPort = 50'001, .device = device});
            }
        }
        QCOMPARE(capture.imported().report.server.down.packets, 10U * 2 * 2);
    }

    void aClockThatStepsBackLosesNothingAndIsNotQuiet() {
        for (const double step : {-3600.0, -3.0}) {
            CaptureScript capture;
            capture.play(0, 5);
            capture.play(5 + step, 5);
            const auto [report, notes] = capture.imported();
            QCOMPARE(report.server.down.packets + report.server.up.packets, 400U);
            QCOMPARE(report.perClient.down.rate->mean, 2000);
            QCOMPARE(report.perClient.down.rate->peak, 2000);
            QVERIFY2(notes.contains("clock steps back") && notes.contains("at packet 201"),
                     qPrintable(notes));
        }
    }

    void interfacesMayDifferAndComeInBatches() {
        CaptureScript capture(
            {CaptureLink::Ethernet, CaptureLink::Loopback, CaptureLink::RawIp, CaptureLink::Radio});
        capture.play(4, 5);
        capture.play(0, 5, {.peerPort = 50'001}, 1);
        capture.play(2, 5, {.peerPort = 50'002}, 2);
        capture.add(3, {}, 3);
        const auto [report, notes] = capture.imported();
        QCOMPARE(report.server.down.packets, 300U);
        QCOMPARE(report.perClient.down.rate->mean, 2000);
        QVERIFY2(notes.contains("skipped 1 packet of the link type 802.11") &&
                     !notes.contains("clock"),
                 qPrintable(notes));
    }

    void passersByAreCountedApart() {
        CaptureScript capture;
        for (int second = 0; second < 30; ++second) {
            for (std::uint32_t peer = 0; peer < 20 && second % 10 == 0; ++peer) {
                capture.add(second, {.down = false, .peer = 0x0B000000 + peer});
                capture.add(second, {.peer = 0x0B000000 + peer});
            }
            capture.play(second, 1);
        }
        const auto [report, notes] = capture.imported();
        QCOMPARE(report.clients.size(), 1U);
        QCOMPARE(report.perClient.down.rate->mean, 2000);
        QCOMPARE(report.server.down.rate->peak, 2000);
        QCOMPARE(report.server.down.packets, 600U + 60);
        QCOMPARE(report.server.up.packets, 600U + 60);
        QVERIFY2(notes.contains("set apart 20 peers"), qPrintable(notes));
        QCOMPARE(capture.imported({.serverPort = 7777, .allPeers = true}).report.clients.size(),
                 21U);
    }

    void aSlowWebSocketGameKeepsItsPlayersAndItsQuietTime() {
        CaptureScript capture;
        for (std::uint32_t turn = 0; turn < 5; ++turn) {
            for (const std::uint32_t port : {50'000, 50'001}) {
                capture.add(40.0 * turn,
                            {.bytes = 400, .id = turn, .peerPort = port, .tcpFlags = 0x18});
            }
        }
        const Report report = capture.imported().report;
        QCOMPARE(report.clients.size(), 2U);
        QCOMPARE(report.perClient.down.rate->mean, 10);
        QCOMPARE(report.parts[1].bytes, 10U * 52);
    }

    void tcpAndUdpCountTogether() {
        CaptureScript capture;
        for (int second = 0; second < 5; ++second) {
            capture.play(second, 1);
            capture.play(second + 0.001, 1, {.peerPort = 50'001, .tcpFlags = 0x18});
        }
        capture.play(5, 1, {.serverPort = 443});
        const auto [report, notes] = capture.imported();
        QCOMPARE(report.server.down.bytes, 200U * 100);
        QCOMPARE(report.server.up.bytes, 100U * 50 + 100 * 52);
        QVERIFY2(notes.contains("skipped 40 packets of other ports") &&
                     notes.contains("200 TCP segments"),
                 qPrintable(notes));
    }

    void whatMakesTheFiguresWrongIsInEveryReport() {
        CaptureScript capture;
        capture.play(0, 2);
        capture.add(2, {.bytes = 4828});
        capture.add(2.1, {.bytes = 9000, .tcpFlags = 0x18, .statesLength = false});
        capture.add(2.2, {}, 0, 34);
        capture.addDropped(100);
        capture.addDropped(150);
        const auto [report, notes] = capture.imported();
        QCOMPARE(report.server.down.bytes, 40U * 100 + 4828 + 9000);
        const QString text = QString::fromStdString(toText(toDocument(report))).simplified();
        for (const char* warning : {"the capture dropped 150 packets", "offload may have merged",
                                    "skipped 1 packet cut off"}) {
            QVERIFY2(notes.contains(QString("warning: ") + warning), qPrintable(notes));
            QVERIFY2(text.section("A client takes", 0, 0).contains(warning), qPrintable(text));
        }
        QVERIFY(text.contains("recorded 2023-11-14 22:13 UTC"));
    }

    void suggestsTheServersPort() {
        const auto suggests = [](const CaptureScript& capture) {
            VERIFY_ERROR("needs --port, the server's port; the likeliest server port is 53385",
                         (void)capture.imported({}));
        };
        CaptureScript atHome;
        atHome.add(0, {.down = false,
                       .bytes = 1200,
                       .peerPort = 45'693,
                       .server = 0xCB007101,
                       .serverPort = 53'385});
        atHome.add(0.1, {.peerPort = 45'693, .server = 0xCB007101, .serverPort = 53'385});
        suggests(atHome);

        CaptureScript inTheCloud;
        for (const std::uint32_t port : {20'000, 40'000, 60'000}) {
            inTheCloud.add(
                0, {.down = false, .peer = 0xCB007101, .peerPort = port, .serverPort = 53'385});
        }
        suggests(inTheCloud);

        CaptureScript overTcp;
        overTcp.add(0, {.down = false, .peerPort = 3517, .serverPort = 53'385, .tcpFlags = 0x02});
        suggests(overTcp);
        QVERIFY(overTcp.imported({.serverPort = 3517}).notes.contains("the server's may be 53385"));
    }

    void aCutFileKeepsItsStartAndDamageIsNamed() {
        CaptureScript capture;
        capture.play(0, 1);
        CaptureScript damaged = capture;
        capture.file.chop(5);
        const Report report = capture.imported().report;
        QCOMPARE(report.server.down.packets + report.server.up.packets, 39U);
        QVERIFY(!report.complete);
        damaged.file.back() = '\x01';
        VERIFY_ERROR("packet 40: the file is damaged", (void)damaged.imported());
    }
};

SYNCSCOPE_SUITE(RealCaptureTest)
#include "real_capture_test.moc"

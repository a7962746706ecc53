#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/report/report.hpp>

using namespace syncscope;
using namespace syncscope::recorder;

namespace {

// Frames in hexadecimal, cut off after the UDP header. The server's port, 7777, is 1e61.
const QByteArray kEthernet = "020000000001 020000000002";
const QByteArray kDownV4 =
    kEthernet + "0800 4500 0064 0000 0000 4011 0000 0a000001 0a000002 1e61 c000 0000 0000";
const QByteArray kUpInVlan =
    kEthernet +
    "8100 0005 0800 4500 0032 0000 0000 4011 0000 0a000002 0a000001 c000 1e61 0000 0000";
const QByteArray kFirstFragment =
    kEthernet + "0800 4500 05dc 0007 2000 4011 0000 0a000001 0a000002 1e61 c000 0000 0000";
const QByteArray kLastFragment =
    kEthernet + "0800 4500 00c8 0007 00b9 4011 0000 0a000001 0a000002 ffff ffff 0000 0000";
const QByteArray kIcmp =
    kEthernet + "0800 4500 0064 0000 0000 4001 0000 0a000001 0a000002 1e61 c000 0000 0000";
const QByteArray kSamePort =
    kEthernet + "0800 4500 0064 0000 0000 4011 0000 0a000001 0a000002 1e61 1e61 0000 0000";
const QByteArray kDownV6 = kEthernet + "86dd 60000000 0020 1140" + QByteArray(31, '0') + "1" +
                           QByteArray(31, '0') + "2 1e61 c000 0000 0000";

/// A big-endian pcap file of Ethernet frames, each at its second.
std::string captureOf(const std::vector<std::pair<int, QByteArray>>& frames) {
    QByteArray file = QByteArray::fromHex("a1b2c3d4 0002 0004 00000000 00000000 0000ffff 00000001");
    for (const auto& [second, digits] : frames) {
        const QByteArray frame = QByteArray::fromHex(digits);
        for (const qsizetype word :
             {qsizetype{second}, qsizetype{0}, frame.size(), qsizetype{1600}}) {
            file += QByteArray::fromHex(QByteArray::number(word, 16).rightJustified(8, '0'));
        }
        file += frame;
    }
    return file.toStdString();
}

Report reportOnCapture(const std::string& capture, ImportOptions options = {.serverPort = 7777}) {
    const test::Scratch scratch;
    importRecording(std::array{scratch.write("game.pcap", capture)}, scratch / "m.syncdb", options);
    return buildReport(Match::open(scratch / "m.syncdb"));
}

} // namespace

class CaptureTest : public QObject {
    Q_OBJECT
private slots:
    void countsIpLengthsByPeer() {
        const Report report = reportOnCapture(captureOf({{1, kDownV4},
                                                         {1, kUpInVlan},
                                                         {2, kLastFragment},
                                                         {2, kFirstFragment},
                                                         {2, kIcmp},
                                                         {3, kDownV6}}));
        QCOMPARE(report.clients.size(), 2U);
        QCOMPARE(report.clients[0].name, "10.0.0.2:49152");
        QCOMPARE(report.clients[0].traffic.down.bytes, 100U + 1500 + 200);
        QCOMPARE(report.clients[0].traffic.up.bytes, 50U);
        QCOMPARE(report.clients[1].name, "[::2]:49152");
        QCOMPARE(report.clients[1].traffic.down.bytes, 72U);
        QCOMPARE(report.parts[1].bytes, 28U + 28 + 20 + 48);
    }

    void aLongSilenceIsNoLowRate() {
        const Report report = reportOnCapture(
            captureOf({{0, kDownV4}, {1, kDownV4}, {500, kDownV4}, {501, kDownV4}}));
        QCOMPARE(report.perClient.down.wholeSeconds, 2U);
        QCOMPARE(report.perClient.down.rate->mean, 100);
    }

    void aKilledCaptureKeepsItsStart() {
        const std::string whole = captureOf({{1, kDownV4}, {2, kDownV4}});
        const Report report = reportOnCapture(whole.substr(0, whole.size() - 5));
        QCOMPARE(report.server.down.bytes, 100U);
        QVERIFY(!report.complete);
    }

    void saysWhatItCannotTell() {
        VERIFY_ERROR("needs --port", reportOnCapture(captureOf({{1, kDownV4}}), {}));
        VERIFY_ERROR("no TCP or UDP packet of port 80; the likeliest server port is 7777",
                     reportOnCapture(captureOf({{1, kDownV4}}), {.serverPort = 80}));
        VERIFY_ERROR("packet 1: it is cut off",
                     reportOnCapture(captureOf({{1, kDownV4.chopped(15)}})));
        VERIFY_ERROR("--server", reportOnCapture(captureOf({{1, kSamePort}})));
        QCOMPARE(reportOnCapture(captureOf({{1, kSamePort}}),
                                 {.serverPort = 7777, .serverAddress = "10.0.0.2"})
                     .server.up.bytes,
                 100U);
    }
};

SYNCSCOPE_SUITE(CaptureTest)
#include "capture_test.moc"

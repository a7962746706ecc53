#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/samples/links.hpp>
#include <syncscope/samples/trace_file.hpp>

using namespace syncscope;
using namespace syncscope::samples;
using namespace std::chrono_literals;
using netcore::DelayTrace;

namespace {

Trace traceOf(std::string_view content, const PingSettings& ping = {}) {
    return readTrace(test::Scratch().write("trace", content), ping);
}

/// Round trips of 20 ms and 41 ms, with a loss between them, a second apart.
const DelayTrace kThreeProbes{{{0s, 10ms}, {1s, std::nullopt}, {2s, 20'500us}}, 3s};

} // namespace

class TraceFileTest : public QObject {
    Q_OBJECT
private slots:
    void readsTheSameProbesHoweverSaved_data() {
        QTest::addColumn<QByteArray>("content");
        const auto add = [](const char* name, const char* text) {
            QTest::newRow(name) << QByteArray(text);
        };
        add("round trips", "t_ms,rtt_ms\n0,20\n1000,\n2000,41\n");
        add("one way, unsorted", "delay_ms,t_ms\n20.5,7000\n10,5000\n,6000\n");
        add("spreadsheet", "\xEF\xBB\xBFsep=;\r\nMy link\r\n\r\n;T (ms);Delay (ms)\r\n"
                           "0;0;10,0\r\n1;1000;\r\n2;2000;\"20,5\"\r\n");
        add("Linux", "PING h (10.0.0.1) 56(84) bytes of data.\n"
                     "64 bytes from 10.0.0.1: icmp_seq=1 ttl=57 time=20.0 ms\n"
                     "64 bytes from 10.0.0.1: icmp_seq=1 ttl=57 time=99.0 ms (DUP!)\n"
                     "From 10.0.0.9 icmp_seq=2 Destination Host Unreachable\n"
                     "64 bytes from 10.0.0.1: icmp_seq=3 ttl=57 time=41.0 ms\n\n"
                     "3 packets transmitted, 2 received, 33% packet loss, time 2000ms\n"
                     "rtt min/avg/max/mdev = 20.0/30.5/41.0/10.5 ms\n");
        add("Linux -D, wrapping",
            "[1700000000.020] 64 bytes from h: icmp_seq=65535 ttl=57 time=20 ms\n"
            "[1700000002.041] 64 bytes from h: icmp_seq=1 ttl=57 time=41 ms\n");
        add("Linux in German", "64 Bytes von h: icmp_seq=1 ttl=57 Zeit=20,0 ms\n"
                               "64 Bytes von h: icmp_seq=3 ttl=57 Zeit=41,0 ms\n");
        add("macOS", "PING h (10.0.0.1): 56 data bytes\n"
                     "64 bytes from 10.0.0.1: icmp_seq=0 ttl=57 time=20.000 ms\n"
                     "Request timeout for icmp_seq 1\nRequest timeout for icmp_seq 2\n"
                     "64 bytes from 10.0.0.1: icmp_seq=2 ttl=57 time=41.000 ms\n"
                     "3 packets transmitted, 2 packets received, 33.3% packet loss\n");
        add("macOS over midnight", "23:59:59.020000 64 bytes from h: icmp_seq=0 time=20 ms\n"
                                   "00:00:01.041000 64 bytes from h: icmp_seq=2 time=41 ms\n");
        add("Windows", "C:\\>ping h\r\n\r\nPinging h [10.0.0.1] with 32 bytes of data:\r\n"
                       "Reply from 10.0.0.1: bytes=32 time=20ms TTL=57\r\nRequest timed out.\r\n"
                       "Reply from 10.0.0.1: bytes=32 time=41ms TTL=57\r\n\r\n"
                       "Ping statistics for 10.0.0.1:\r\n    Packets: Sent = 3, Received = 2,\r\n"
                       "    Minimum = 20ms, Maximum = 41ms, Average = 30ms\r\nControl-C\r\n^C");
        add("Windows in German", "Ping wird ausgef\x81hrt mit 32 Bytes Daten:\r\n"
                                 "Antwort von 10.0.0.1: Bytes=32 Zeit=20ms TTL=57\r\n"
                                 "Antwort von 10.0.0.9: Zielhost nicht erreichbar.\r\n"
                                 "Antwort von 10.0.0.1: Bytes=32 Zeit=41ms TTL=57\r\n");
        add("Linux in Japanese", "64 バイト応答 送信元 h: icmp_seq=1 ttl=64 時間=20.0 ミリ秒\n"
                                 "送信元 r icmp_seq=2 送信先ホストに届きません\n"
                                 "64 バイト応答 送信元 h: icmp_seq=3 ttl=64 時間=41.0ミリ秒\n");
        add("Windows in Chinese", "正在 Ping h 具有 32 字节的数据:\r\n"
                                  "来自 h 的回复: 字节=32 时间=20ms TTL=55\r\n请求超时。\r\n"
                                  "来自 h 的回复: 字节=32 时间=41ms TTL=55\r\n");
        add("Windows in code page 932", "h \x82\xC9 ping 32 \x83\x66\x81\x5B\x83\x5E:\r\n"
                                        "h: \x90\x94 =32 \x8E\x9E\x8A\xD4 =20ms TTL=55\r\n"
                                        "\x82\xB5\x82\xBD\x81\x42\r\n"
                                        "h: \x90\x94 =32 \x8E\x9E\x8A\xD4 =41ms TTL=55\r\n");
        add("Windows in code page 866", "h: \xA1\xA0\xA9\xE2=32 \xA2\xE0=20\xAC\xE1 TTL=55\r\n"
                                        "\xAF\xE0\xAE\xE1\xA0.\r\n"
                                        "h: \xA1\xA0\xA9\xE2=32 \xA2\xE0=41\xAC\xE1 TTL=55\r\n");
    }

    void readsTheSameProbesHoweverSaved() {
        QFETCH(QByteArray, content);
        QVERIFY(*traceOf(content.toStdString(), {.timeoutMs = 1000}).delay == kThreeProbes);
    }

    void takesIntervalAndOuterLossesFromTheSummary() {
        const Trace trace = traceOf("PING h\n64 bytes from h: icmp_seq=2 ttl=9 time=8 ms\n"
                                    "3 packets transmitted, 1 received, 66% loss, time 400ms\n");
        QVERIFY(*trace.delay ==
                (DelayTrace{{{0ms, std::nullopt}, {200ms, 4ms}, {400ms, std::nullopt}}, 600ms}));
    }

    void findsTheIntervalOrSaysWhatItAssumed() {
        const std::string replies = "64 bytes from h: seq=0 ttl=64 time=8 ms\n"
                                    "64 bytes from h: seq=1 ttl=64 time=8 ms\n--- h ---\n";
        for (const std::string& shown :
             {replies + "2 Pakete übertragen, 2 empfangen, 0% packet loss, Zeit 50ms\n",
              replies + "2 paquets transmis, 2 reçus, 0 % paquets perdus, temps 50 ms\n",
              replies + "已发送 2 个包， 已接收 2 个包, 0% 包丢失, 耗时 50 毫秒\n",
              "$ ping -c 2 -i 0.05 h\n" + replies}) {
            const Trace trace = traceOf(shown);
            QVERIFY2(trace.delay->length == 100ms && trace.assumptions.empty(), shown.c_str());
        }
        const std::string silent =
            replies + "2 packets transmitted, 2 received, 0.0% loss, 1 packets out of wait time\n";
        QVERIFY(traceOf(silent).delay->length == 2s);
        QVERIFY(traceOf(silent).assumptions.at(0).find("1000 ms is assumed") != std::string::npos);

        const test::Scratch folder;
        const std::string file = folder.write("busybox.txt", silent).string();
        int told = 0;
        const auto count = [&](const std::string&) { ++told; };
        QVERIFY(parseLink(file + ",interval=50", count).up.delayTrace->length == 100ms);
        QCOMPARE(told, 0);
        parseLink("trace=" + file, count);
        QCOMPARE(told, 1);
        VERIFY_ERROR("above 0", parseLink(file + ",interval=0"));
    }

    void windowsWaitsForEachReply() {
        const Trace trace = traceOf("Reply from h: time=1500ms\r\nRequest timed out.\r\n"
                                    "Reply from r: Destination host unreachable.\r\n"
                                    "General failure.\r\nRequest timed out.\r\n");
        const auto lost = std::nullopt;
        QVERIFY(*trace.delay ==
                (DelayTrace{
                    {{0s, 750ms}, {1500ms, lost}, {5500ms, lost}, {6500ms, lost}, {7500ms, lost}},
                    11'500ms}));
        QVERIFY(trace.assumptions.at(0).find("timeout=") != std::string::npos);
    }

    void readsAReplyUnderOneMillisecond() {
        QVERIFY(traceOf("Respuesta desde h: bytes=32 tiempo<1m TTL=64").delay->probes[0].delay ==
                Micros(250));
        QVERIFY(traceOf("Reply from ::1: time<1ms\r\n").delay->probes[0].delay == Micros(250));
    }

    void readsCapacity() {
        QVERIFY(traceOf("0\r\n7\r\n\r\n7\r\n12\r\n").capacity->moments ==
                (std::vector<Micros>{0ms, 7ms, 7ms, 12ms}));
    }

    void namesTheLineAndTheCause() {
        VERIFY_ERROR("line 3", traceOf("t_ms,rtt_ms\n0,20\n50,fast\n"));
        VERIFY_ERROR("line 2", traceOf("t_ms,rtt_ms\n0,-1\n"));
        VERIFY_ERROR("both", traceOf("t_ms,rtt_ms,delay_ms\n0,2,1\n"));
        VERIFY_ERROR("t_ms", traceOf("time,lag\n0,20\n"));
        VERIFY_ERROR("no packet", traceOf("t_ms,rtt_ms\n0,\n"));
        VERIFY_ERROR("30 days", traceOf("t_ms,rtt_ms\n0,1\n1e300,1\n"));
        VERIFY_ERROR("line 3", traceOf("1\n2\nthree\n4\n"));
        VERIFY_ERROR("after 0", traceOf("0\n0\n"));
        VERIFY_ERROR("line 2", traceOf("64 bytes from h: icmp_seq=1 time=8 ms\nPING h\n"));
        VERIFY_ERROR("cut short", traceOf("64 bytes from h: icmp_seq=1 ttl=9 time=1"));
        VERIFY_ERROR("line 2", traceOf("Reply from h: time=8ms\nReply from h: byt"));
    }

    void readsRealPingAsItsSourceDescribesIt() {
        const auto file = test::realData("links/starlink-far.ping.txt");
        if (!file) {
            QSKIP("the real traces are absent");
        }
        const DelayTrace trace = *readTrace(*file).delay;
        QCOMPARE(trace.probes.size(), 10'337U);
        QCOMPARE(std::ranges::count_if(trace.probes, [](auto& p) { return !p.delay; }), 337);
        QCOMPARE(qRound(toSeconds(trace.length)), 154);
    }
};

SYNCSCOPE_SUITE(TraceFileTest)
#include "trace_file_test.moc"

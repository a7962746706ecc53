#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/samples/links.hpp>

using namespace syncscope;
using namespace syncscope::samples;
using namespace std::chrono_literals;

class LinksTest : public QObject {
    Q_OBJECT
private slots:
    void broadbandIsTheReferenceLink() {
        const auto [up, down] = parseLink("broadband");
        QVERIFY(up.delay + down.delay == 50ms && up.jitter == 5ms && down.loss == 0.005);
    }

    void readsEveryKey() {
        const auto [up, down] = parseLink("rtt=0.12s, jitter = 20ms,loss=3%,burst=2,reorder=1,"
                                          "hold=70,duplicate=50,outage=10+500ms/30,start=4");
        QVERIFY(up.delay == 60ms && up.jitter == 20ms && up.loss == 0.03 && up.burst == 2);
        QVERIFY(down.reorder == 0.01 && down.reorderDelay == 70ms && down.duplicate == 0.5);
        const netcore::Outage outage = up.outages.at(0);
        QVERIFY(outage.start == 10s && outage.length == 500ms && outage.period == 30s);
        QVERIFY(up.traceStart == 4s);
    }

    void laterItemsChangeOneDirectionOfAProfile() {
        const auto [up, down] = parseLink("broadband,up.delay=200,down.loss=10");
        QVERIFY(up.delay == 200ms && up.loss == 0.005 && down.delay == 25ms && down.loss == 0.1);
    }

    void pairsUpAndDownFiles() {
        const test::Scratch folder;
        const auto upFile = folder.write("сеть,1-up.csv", "t_ms,delay_ms\n0,7\n");
        const auto downFile = folder.write("сеть,1-down.csv", "t_ms,delay_ms\n0,9\n");
        for (const auto& named : {upFile, downFile}) {
            const auto [up, down] = parseLink(named.string());
            QVERIFY(up.delayTrace->probes[0].delay == Micros(7ms));
            QVERIFY(down.delayTrace->probes[0].delay == Micros(9ms));
        }
        const auto alone =
            parseLink("rtt=40,down.trace=" + folder.write("lte.down", "5\n").string());
        QVERIFY(alone.down.capacityTrace && !alone.up.capacityTrace && alone.up.delay == 20ms);
    }

    void dealsInTurnAndSpreadsClientsAlongATrace() {
        const test::Scratch folder;
        const std::vector<std::string> links{"rtt=2", folder.write("t", "1000\n").string()};
        const auto dealt = dealLinks(links, 4);
        QVERIFY(dealt[0].up.delay == 1ms && dealt[2].up.delay == 1ms);
        QVERIFY(dealt[1].up.traceStart == 0ms && dealt[3].up.traceStart == 500ms);
        QVERIFY(dealLinks({}, 1)[0].up.delay == 25ms);
    }

    void readsARateAndAQueueInKilobytes() {
        const auto link = parseLink("down.rate=2.5,queue=8kB");
        QVERIFY(link.down.bytesPerSecond == 2500 && link.up.bytesPerSecond == 0);
        QVERIFY(link.down.queueBytes == 8000 && link.up.queueBytes == 8000);
    }

    void namesWhatIsWrong() {
        VERIFY_ERROR("kB/s", parseLink("rate=2Mbit"));
        VERIFY_ERROR("not a profile", parseLink("dialup"));
        VERIFY_ERROR("not a profile", parseLink("loss=0,5"));
        VERIFY_ERROR("\"lag\" is not a key", parseLink("lag=3"));
        VERIFY_ERROR("percentage", parseLink("loss=101"));
        VERIFY_ERROR("rtt must be a time", parseLink("rtt=-1"));
        VERIFY_ERROR("rtt must be a time", parseLink("rtt=nan"));
        VERIFY_ERROR("rtt must be a time", parseLink("rtt="));
        VERIFY_ERROR("START+LENGTH", parseLink("outage=5"));
        VERIFY_ERROR("up.delay", parseLink("up.rtt=5"));
        VERIFY_ERROR("no such trace", parseLink("absent.csv"));
        QVERIFY_THROWS_EXCEPTION(UsageError, parseLink("burst=0"));
    }
};

SYNCSCOPE_SUITE(LinksTest)
#include "links_test.moc"

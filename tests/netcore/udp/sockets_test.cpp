#include "support/errors.hpp"
#include "support/suite.hpp"

#include <syncscope/netcore/udp/sockets.hpp>

#include <QElapsedTimer>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace std::chrono_literals;

namespace {

void checkCrossing(const Address& local) {
    Sockets sockets;
    const SocketId server = sockets.open(local);
    const SocketId client = sockets.open(localAddressFor(local));
    QVERIFY(!sockets.receive(server));

    const std::vector<std::byte> bytes(3000, std::byte{7});
    QVERIFY(sockets.send(client, {sockets.localAddress(server), bytes}));
    QElapsedTimer waited;
    waited.start();
    sockets.wait(60s);
    QVERIFY(waited.elapsed() < 50'000);
    const auto datagram = sockets.receive(server);
    QVERIFY(datagram && std::ranges::equal(datagram->bytes, bytes));
    QVERIFY(datagram->peer == sockets.localAddress(client));
}

} // namespace

class SocketsTest : public QObject {
    Q_OBJECT
private slots:
    void carriesADatagramOverIpv4() { checkCrossing(Address::loopback(0)); }

    void carriesADatagramOverIpv6() {
        if (!test::errorOf([] { Sockets().open(parseAddress("::1")); }).isEmpty()) {
            QSKIP("this machine has no IPv6 loopback");
        }
        checkCrossing(parseAddress("::1"));
    }

    void waitsOutItsTimeoutEachTime() {
        Sockets sockets;
        sockets.open();
        QElapsedTimer waited;
        waited.start();
        sockets.wait(20ms);
        sockets.wait(20ms);
        QVERIFY(waited.elapsed() >= 40);
    }

    void namesAPortThatIsTaken() {
        Sockets sockets;
        const Address taken = sockets.localAddress(sockets.open());
        VERIFY_ERROR(QString::number(taken.port), sockets.open(taken));
    }

    void readsAddresses() {
        QVERIFY(parseAddress("127.0.0.1:4000") == Address::loopback(4000));
        QVERIFY(parseAddress("localhost", 9) == Address::loopback(9));
        QVERIFY(parseAddress("[::ffff:127.0.0.1]:1") == Address::loopback(1));
        const Address six = parseAddress("[::1]:4000");
        QVERIFY(six.family == Address::Family::V6 && six.host[15] == 1 && six.port == 4000);
        QVERIFY(parseAddress("::1", 4000) == six);
        QVERIFY(isWildcard(parseAddress("::")) && !isWildcard(six));
        for (const char* text : {"", ":1", "1.2.3:4", "1.2.3.4:", "1.2.3.4:65536", "example.org"}) {
            VERIFY_ERROR("not an address", parseAddress(text));
        }
    }
};

SYNCSCOPE_SUITE(SocketsTest)
#include "sockets_test.moc"

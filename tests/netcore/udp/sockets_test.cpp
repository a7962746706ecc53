#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/patience.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/netcore/udp/sockets.hpp>

#include <QElapsedTimer>
#include <fstream>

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
    sockets.wait(std::chrono::milliseconds(test::kPatienceMs));
    QVERIFY(waited.elapsed() < test::kPatienceMs);
    const auto datagram = sockets.receive(server);
    QVERIFY(datagram && std::ranges::equal(datagram->bytes, bytes));
    QVERIFY(datagram->peer == sockets.localAddress(client));
}

/// Sends datagrams to a socket that is not read until all are sent, and counts those that come.
std::uint64_t survivorsOfStall(Sockets& sockets, SocketId server, std::uint64_t count,
                               std::size_t size) {
    const SocketId client = sockets.open();
    const std::vector<std::byte> bytes(size);
    for (std::uint64_t sent = 0; sent < count; ++sent) {
        sockets.send(client, {sockets.localAddress(server), bytes});
    }
    std::uint64_t received = 0;
    for (int wait = 0; wait < 100 && received + sockets.stats(server).receivesDropped < count;
         ++wait) {
        sockets.wait(100ms);
        while (sockets.receive(server)) {
            ++received;
        }
    }
    return received;
}

std::int64_t receiveBufferCap() {
    std::int64_t bytes = 0;
    std::ifstream("/proc/sys/net/core/rmem_max") >> bytes;
    return bytes;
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

    /// 128 clients at 60 Hz, for 100 ms.
    void keepsTheInputThatArrivesDuringAStall() {
        Sockets sockets;
        const SocketId server = sockets.open();
        if (sockets.stats(server).receiveBufferBytes < 1'000'000 && receiveBufferCap() < 500'000) {
            QSKIP("net.core.rmem_max is too low here");
        }
        QCOMPARE(survivorsOfStall(sockets, server, 768, 40), 768U);
        QCOMPARE(sockets.stats(server).receivesDropped, 0U);
    }

    void countsWhatAFullReceiveBufferDrops() {
        Sockets sockets;
        const SocketId server = sockets.open();
        const std::uint64_t kept = survivorsOfStall(sockets, server, 300, 60'000);
        QVERIFY(kept > 0 && kept < 300);
        QCOMPARE(sockets.stats(server).receivesDropped, 300 - kept);
    }

    void countsWhatItCouldNotSend() {
        Sockets sockets;
        const SocketId socket = sockets.open();
        const std::vector<std::byte> tooLong(70'000);
        QVERIFY(!sockets.send(socket, {sockets.localAddress(socket), tooLong}));
        QCOMPARE(sockets.stats(socket).sendsRefused, 1U);
    }

    /// The linker would mix them with those of a game's own, different Asio.
    void theLibraryCarriesNoAsioSymbols() {
        const auto symbols =
            test::run("nm", {"-C", test::buildFolder() + QString("/lib/libsyncscope_netcore.a")});
        QVERIFY(symbols.out.contains("Sockets::open"));
        QVERIFY(!symbols.out.contains("asio"));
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

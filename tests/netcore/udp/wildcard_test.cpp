// Sockets on every interface. The test moves into a network namespace of its own, in which all of
// 127.0.0.0/8 stands for a host with several addresses.

#include "support/suite.hpp"

#include <syncscope/netcore/udp/sockets.hpp>

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace syncscope::netcore;

namespace {

bool enterOwnNetwork() {
    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) {
        return false;
    }
    ifreq loopback{.ifr_ifrn = {"lo"}, .ifr_ifru = {.ifru_flags = IFF_UP}};
    const int control = socket(AF_INET, SOCK_DGRAM, 0);
    const bool up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
    close(control);
    return up;
}

/// The address from which the datagram seems to come; an empty one if it does not arrive.
Address senderSeenBy(Sockets& sockets, SocketId from, const Address& to, SocketId receiver) {
    const std::array<std::byte, 8> bytes{};
    sockets.send(from, {to, bytes});
    sockets.wait(std::chrono::seconds(10));
    return sockets.receive(receiver).value_or(Datagram{}).peer;
}

} // namespace

class WildcardTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        if (!enterOwnNetwork()) {
            QSKIP("this process may not have a network namespace of its own");
        }
    }

    void aServerAnswersEachClientFromTheAddressThatItUsed_data() {
        QTest::addColumn<QString>("listen");
        QTest::newRow("IPv4") << "0.0.0.0:4000";
        QTest::newRow("IPv4 on any port") << "0.0.0.0:0";
        if (QFile::exists("/proc/net/if_inet6")) {
            QTest::newRow("both families") << "[::]:4000";
        }
    }

    void aServerAnswersEachClientFromTheAddressThatItUsed() {
        QFETCH(QString, listen);
        Sockets sockets;
        const SocketId server = sockets.open(parseAddress(listen.toStdString()));
        std::vector<std::pair<SocketId, Address>> clients;
        for (const char* host : {"127.0.0.2", "127.0.0.1", "127.0.0.3"}) {
            const SocketId client = sockets.open();
            const Address used = parseAddress(host, sockets.localAddress(server).port);
            QVERIFY(senderSeenBy(sockets, client, used, server) == sockets.localAddress(client));
            clients.emplace_back(client, used);
        }
        for (const auto& [client, used] : clients) {
            QCOMPARE(senderSeenBy(sockets, server, sockets.localAddress(client), client).text(),
                     used.text());
        }
    }

    void aClientIsNotTiedToAnAddressThatItOnceHad() {
        Sockets sockets;
        const SocketId server = sockets.open();
        const SocketId client = sockets.open(parseAddress("0.0.0.0"));
        const Address routed = senderSeenBy(sockets, client, sockets.localAddress(server), server);
        QVERIFY(senderSeenBy(sockets, server, parseAddress("127.0.0.2", routed.port), client) ==
                sockets.localAddress(server));
        QVERIFY(senderSeenBy(sockets, client, sockets.localAddress(server), server) == routed);
    }
};

SYNCSCOPE_SUITE(WildcardTest)
#include "wildcard_test.moc"

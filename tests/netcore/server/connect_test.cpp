#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"
#include "wire/handshake.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

std::string whyDisconnected(const Player& player) {
    return textsOf(player.news, ClientNews::What::Disconnected);
}

void giveToken(Rig& rig, Player& player, const Key& key, const Grant& grant) {
    player.token = makeToken(key, grant);
    rig.restart(player);
}

} // namespace

class ConnectTest : public QObject {
    Q_OBJECT
private slots:
    void bothSidesRecordTheConnection() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.client->disconnect(rig.timeOf(player), "dinner");
        rig.run(1s);
        for (const MemoryTap* log : {&rig.log, player.log.get()}) {
            const auto changes = log->all<Connection>();
            QCOMPARE(changes.size(), 2U);
            QCOMPARE(changes[0].playerName, "player 1");
            QCOMPARE(changes[0].epoch.value, 1U);
            QCOMPARE(changes[1].reason, "dinner");
        }
        QVERIFY(!rig.server->isConnected(player.id()));
    }

    void refusesAnotherGameWithAClearReason() {
        Rig rig;
        const Tanks faster(30);
        const Player& player = rig.join({.game = &faster});
        rig.run(1s);
        QVERIFY(contains(whyDisconnected(player), "game description"));
        QCOMPARE(rig.server->dropped().denied, 1U);
    }

    void refusesAnotherProtocolVersionWithAClearReason() {
        Rig rig;
        Player& player = rig.join();
        player.passUp = [&](const Payload& bytes) {
            Hello hello = *readHello(bytes);
            hello.version = 1;
            Outbox outbox;
            sendHello({}, {}, outbox, {}, player.token.clientKey, hello);
            rig.server->receive(rig.serverTime(), {player.address, outbox.next()->bytes});
            return false;
        };
        rig.run(1s);
        QVERIFY(contains(whyDisconnected(player), "protocol version 1 and the server version 2"));
    }

    void refusesAnExpiredTokenAndOneOfAnotherMatch() {
        Rig rig({.server = {.unixSeconds = 1000}});
        Player& player = rig.join();
        Grant grant = player.token.grant;
        grant.expiresUnixSeconds = 1002;
        giveToken(rig, player, rig.key, grant);
        rig.run(3s);
        QVERIFY(rig.server->isConnected(player.id()));
        rig.restart(player);
        rig.run(1s);
        QVERIFY(contains(whyDisconnected(player), "expired"));

        giveToken(rig, player, rig.key, {"other", player.id()});
        rig.run(1s);
        QVERIFY(contains(whyDisconnected(player), "another match"));
    }

    void staysSilentToATokenOfAnotherKey() {
        Rig rig;
        Player& player = rig.join({.settings = {.connectTimeout = 2s}});
        giveToken(rig, player, randomKey(), player.token.grant);
        rig.run(3s);
        QVERIFY(player.sizesDown.empty());
        QCOMPARE(rig.server->dropped().forged, player.sizesUp.size());
        QVERIFY(contains(whyDisconnected(player), "no answer from 127.0.0.1:4000"));
    }

    void believesOnlyTheSealedPartOfAToken() {
        Rig rig;
        Player& player = rig.join();
        player.token.grant.client = {9};
        rig.restart(player);
        rig.run(1s);
        QVERIFY(rig.server->isConnected({1}) && !rig.server->isConnected({9}));
    }

    void answersAnUnprovenAddressWithNoMoreThanItSent() {
        Rig rig;
        Player& player = rig.join();
        player.passDown = [](const Payload&) { return false; };
        rig.run(2s);
        QVERIFY(!rig.server->isConnected(player.id()));
        QVERIFY(!player.sizesDown.empty() && player.sizesDown.size() <= player.sizesUp.size());
        QVERIFY(std::ranges::max(player.sizesDown) <= std::ranges::min(player.sizesUp));
    }

    void replayedDatagramsChangeNothing() {
        Rig rig;
        Player& player = rig.join();
        std::vector<Payload> heard;
        player.passUp = [&heard](const Payload& bytes) { return heard.push_back(bytes), true; };
        rig.run(1s);
        for (const Address& from : {player.address, Address::loopback(9)}) {
            for (const Payload& bytes : heard) {
                rig.server->receive(rig.serverTime(), {from, bytes});
            }
        }
        // Only the first Hello is answered again, with a challenge that takes the key to meet.
        QCOMPARE(rig.server->dropped().replayed, heard.size() - 1);
        QCOMPARE(rig.server->dropped().forged, heard.size() - 1);
        rig.run(1s);
        QCOMPARE(rig.log.all<Connection>().size(), 1U);
        QCOMPARE(player.log->all<Connection>().size(), 1U);
    }

    void countsAndDropsNoise() {
        Rig rig;
        Player& player = joinSettled(rig);
        Random random(1);
        for (std::size_t size = 0; size < 1500; ++size) {
            Payload noise(size);
            std::ranges::generate(noise, [&] { return static_cast<std::byte>(random.next()); });
            rig.server->receive(rig.serverTime(), {player.address, noise});
            player.client->receive(rig.timeOf(player), {player.token.grant.server, noise});
        }
        QVERIFY(!rig.server->nextDatagram() && !player.client->nextDatagram());
        QCOMPARE(rig.server->dropped().malformed + rig.server->dropped().forged, 1500U);
        rig.run(1s);
        const auto refused = [](const Packet& packet) { return packet.fate == Fate::Refused; };
        QCOMPARE(recordsWhere<Packet>(rig.log, refused).size(), 1500U);
        QCOMPARE(recordsWhere<Packet>(*player.log, refused).size(), 1500U);
        QVERIFY(player.client->state() == ClientState::Connected);
    }

    void aFullServerStillTakesItsOwnBack() {
        Rig rig({.server = {.settings = {.maxClients = 1}}});
        Player& first = joinSettled(rig);
        const Player& second = joinSettled(rig);
        QVERIFY(contains(whyDisconnected(second), "full"));
        rig.restart(first);
        rig.run(1s);
        QVERIFY(first.client->state() == ClientState::Connected);
    }

    void tellsClientsWhyItClosed() {
        Rig rig;
        const Player& player = joinSettled(rig);
        rig.server->close(rig.serverTime(), "the match is over");
        const Player& late = joinSettled(rig);
        QCOMPARE(whyDisconnected(player), "the match is over\n");
        QVERIFY(contains(whyDisconnected(late), "the match is over"));
    }

    void aLongSilenceTimesOutAndTheClientReturns() {
        Rig rig;
        Player& player = joinSettled(rig);
        blackOut(rig, player, 19s);
        QVERIFY(contains(whyDisconnected(player), "timed out"));
        QVERIFY(contains(textsOf(rig.news, ServerNews::What::Disconnected), "timed out"));
        rig.run(2s);
        QCOMPARE(player.log->all<Frame>().back().epoch.value, 2U);
    }

    void countsTheLongerHeadersOfIpv6() {
        Rig rig;
        Player& player = rig.join();
        player.address.family = Address::Family::V6;
        rig.run(1s);
        const auto sent =
            recordsWhere<Packet>(rig.log, [](const Packet& r) { return r.fate == Fate::Sent; });
        QVERIFY(rig.server->isConnected(player.id()));
        QCOMPARE(sent.back().bytes, player.sizesDown.back() + 48);
    }
};

SYNCSCOPE_SUITE(ConnectTest)
#include "connect_test.moc"

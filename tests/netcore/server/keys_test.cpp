#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

struct Round {
    std::vector<std::pair<Time, Payload>> up;
    std::vector<Payload> down;
    bool connected = false;
};

/// Half a second in an empty world. With `replayed`, the server gets that round's datagrams instead
/// of the client's.
Round playRound(const ServerSetup& serverSetup, const ClientSetup& clientSetup,
                const Round* replayed = nullptr) {
    const Tanks game;
    Server server(game, serverSetup, Time());
    Client client(game, clientSetup);
    Round round;
    for (Time now; now < Time(500ms); now += 10ms) {
        client.update(now);
        while (const auto sent = client.nextDatagram()) {
            round.up.emplace_back(now, Payload(sent->bytes.begin(), sent->bytes.end()));
        }
        for (const auto& [time, bytes] : (replayed != nullptr ? *replayed : round).up) {
            if (time == now) {
                server.receive(now, {Address::loopback(2), bytes});
            }
        }
        if (now >= server.nextTickTime()) {
            server.beginTick(now);
            server.endTick(now);
        }
        while (const auto sent = server.nextDatagram()) {
            round.down.emplace_back(sent->bytes.begin(), sent->bytes.end());
            client.receive(now, {clientSetup.token.grant.server, sent->bytes});
        }
    }
    round.connected = server.isConnected({1});
    return round;
}

struct Setups {
    ServerSetup server{.matchId = "rounds", .key = randomKey()};
    ClientSetup client{makeToken(server.key, {"rounds", {1}, "one", Address::loopback(1)})};
};

} // namespace

class KeysTest : public QObject {
    Q_OBJECT
private slots:
    void aSecondServerFromOneSetupRefusesTheFirstOnesDatagrams() {
        const Setups setups;
        const Round first = playRound(setups.server, setups.client);
        QVERIFY(first.connected);
        QVERIFY(!playRound(setups.server, setups.client, &first).connected);
    }

    void aSecondClientFromOneSetupHasKeysOfItsOwn() {
        Setups setups;
        setups.server.entropy = Key{1};
        const Round first = playRound(setups.server, setups.client);
        const Round second = playRound(setups.server, setups.client);
        QVERIFY(first.connected && second.connected);
        QVERIFY(std::ranges::find_first_of(first.up, second.up) == first.up.end());
        QVERIFY(std::ranges::find_first_of(first.down, second.down) == first.down.end());
    }

    void givenEntropyRepeatsEveryByte() {
        for (const Key& entropy : {Key{}, Key{7}}) {
            Setups setups;
            setups.server.entropy = setups.client.entropy = entropy;
            const Round first = playRound(setups.server, setups.client);
            const Round second = playRound(setups.server, setups.client);
            QVERIFY(first.connected && first.up == second.up && first.down == second.down);
        }
    }
};

SYNCSCOPE_SUITE(KeysTest)
#include "keys_test.moc"

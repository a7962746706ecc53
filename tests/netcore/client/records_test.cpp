#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

/// A busy few seconds on a bad link, from the handshake to the disconnect.
Player& playBusily(Rig& rig) {
    const LinkModel bad{
        .delay = 60ms, .jitter = 9ms, .loss = 0.1, .reorder = 0.1, .duplicate = 0.1};
    Player& player = rig.join({{bad, bad}, {.attachPredictions = true}});
    rig.onTick = [&] {
        rig.world[kDrone].tank.x += 0.3;
        rig.server->emitEvent(rig.game.ping, {rig.server->tick().value});
    };
    rig.onAction = [&](const TakenIntent& intent, Drive&) {
        rig.server->judge(rig.server->rewind(*intent.action), kDrone, false);
    };
    for (int round = 0; round < 8; ++round) {
        player.input.dx = round % 3 - 1;
        rig.act(player, Trick::Fire);
        rig.tankOf(player).y += 1;
        player.client->upload(Payload(1500));
        rig.run(500ms);
    }
    player.client->mark(rig.timeOf(player), "here");
    player.nextFrame += 400ms;
    rig.stallServer(300ms);
    rig.run(2s);
    rig.server->close(rig.serverTime(), "over");
    rig.run(1s);
    return player;
}

std::vector<Packet> packetsOf(const RecordLog& log, bool sent) {
    return recordsWhere<Packet>(log, [sent](auto r) { return (r.fate == Fate::Sent) == sent; });
}

void compareDirection(const RecordLog& sender, const RecordLog& receiver,
                      const std::vector<std::size_t>& sizes, const Link& link) {
    const auto sent = packetsOf(sender, true);
    QCOMPARE(sent.size(), sizes.size());
    for (std::size_t index = 0; index < sent.size(); ++index) {
        double bits = 0;
        for (const Cost& cost : sent[index].costs) {
            bits += cost.bits;
        }
        QCOMPARE(sent[index].bytes, sizes[index] + 28);
        QVERIFY(bits == sent[index].bytes * 8.0);
    }

    const auto arrived = packetsOf(receiver, false);
    QCOMPARE(arrived.size(), link.counters().delivered);
    for (const Packet& packet : arrived) {
        QVERIFY(packet.fate != Fate::Refused);
        if (packet.sequence && packet.fate == Fate::Accepted) {
            const Packet& twin = *std::ranges::find(sent, packet.sequence, &Packet::sequence);
            QVERIFY(packet.bytes == twin.bytes && packet.purpose == twin.purpose);
            QVERIFY(packet.firstIntent == twin.firstIntent &&
                    packet.intentCount == twin.intentCount);
            QVERIFY(packet.snapshotTick == twin.snapshotTick && packet.epoch == twin.epoch);
            QVERIFY(std::ranges::equal(packet.events, twin.events));
        }
    }
}

RecordSet kindsIn(const RecordLog& log) {
    RecordSet kinds;
    for (const Record& record : log.records()) {
        kinds.add(kindOf(record));
    }
    return kinds;
}

} // namespace

class RecordsTest : public QObject {
    Q_OBJECT
private slots:
    void everyDatagramIsRecordedExactlyOnBothSides() {
        Rig rig;
        const Player& player = playBusily(rig);
        compareDirection(rig.log, *player.log, player.sizesDown, player.down);
        compareDirection(*player.log, rig.log, player.sizesUp, player.up);
    }

    void bothSidesRecordAnAckAlike() {
        Rig rig;
        const Player& player = playBusily(rig);
        const auto theirs = rig.log.all<Ack>();
        int compared = 0;
        for (const Ack& mine : player.log->all<Ack>()) {
            for (const Ack& ack : theirs) {
                if (ack.direction == mine.direction && ack.packet == mine.packet) {
                    ++compared;
                    QVERIFY(ack.ackedPacket == mine.ackedPacket);
                    QCOMPARE(ack.ackedBefore, mine.ackedBefore);
                    QVERIFY(ack.ackedSnapshot == mine.ackedSnapshot);
                    QVERIFY(ack.ackedIntent == mine.ackedIntent);
                }
            }
        }
        QVERIFY(compared > 150);
    }

    void aSnapshotNamesTheIntentThatItsTickUsedUp() {
        Rig rig;
        const Player& player = playBusily(rig);
        std::map<Tick, std::optional<IntentSeq>> used;
        for (const IntentApplied& applied : rig.log.all<IntentApplied>()) {
            if (applied.source != IntentSource::Late) {
                used[applied.tick] = applied.sequence;
            }
        }
        for (const MemoryTap* log : {&rig.log, player.log.get()}) {
            for (const Snapshot& snapshot : log->all<Snapshot>()) {
                QVERIFY(snapshot.lastIntent == used.at(snapshot.tick));
            }
        }
    }

    void eachSideSuppliesWhatItDeclares() {
        Rig rig;
        const Player& player = playBusily(rig);
        QCOMPARE(kindsIn(rig.log).bits, sideInfo(rig.game, ServerSetup{}).supplies.bits);
        const SideInfo client = sideInfo(rig.game, ClientSetup{player.token});
        QCOMPARE(kindsIn(*player.log).bits, client.supplies.bits);
        QVERIFY(client.matchId == "rig" && client.client == player.id());
    }

    void aSeedGivesTheSameMatchWithOrWithoutATap() {
        Rig recorded;
        Rig bare({.record = false});
        const Player& first = playBusily(recorded);
        const Player& second = playBusily(bare);
        QVERIFY(bare.log.empty() && second.log->empty());
        QVERIFY(first.sizesUp == second.sizesUp && first.sizesDown == second.sizesDown);
        QVERIFY(recorded.tankOf(first) == bare.tankOf(second));
        QVERIFY(first.pings == second.pings);
    }
};

SYNCSCOPE_SUITE(RecordsTest)
#include "records_test.moc"

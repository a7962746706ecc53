#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

class SocketLossTest : public QObject {
    Q_OBJECT
private slots:
    void aFullSendBufferCostsEveryClientTheSameShare() {
        Rig rig({.record = false});
        for (int count = 0; count < 8; ++count) {
            rig.join();
        }
        rig.run(1s);
        int room = 0;
        rig.onTick = [&room] { room = 6; };
        std::map<ClientId, int> refused;
        for (Player& player : rig.players) {
            player.passDown = [&, id = player.id()](const Payload&) {
                refused[id] += --room < 0 ? 1 : 0;
                return room >= 0;
            };
        }
        rig.run(10s);
        // Two of eight in each of 200 ticks.
        QCOMPARE(refused.size(), 8U);
        for (const auto& [client, count] : refused) {
            QVERIFY2(count >= 45 && count <= 55, qPrintable(QString::number(count)));
        }
    }

    void whatTheSocketLostIsCountedAndRecorded() {
        Rig rig;
        const Player& player = joinSettled(rig);
        rig.server->noteSendRefused(rig.serverTime(), player.address);
        rig.server->noteSendRefused(rig.serverTime(), Address::loopback(9));
        for (const std::uint64_t total : {0, 5, 5, 12}) {
            rig.server->noteReceivesDropped(rig.serverTime(), total);
        }
        QCOMPARE(rig.server->dropped().unsent, 2U);
        QCOMPARE(rig.server->dropped().unread, 12U);
        const auto refusals = noticesOf(rig.log, "send-refused");
        QVERIFY(refusals.size() == 2 && refusals[0].client == player.id() &&
                refusals[1].client == kNoClient);
        const auto overflows = noticesOf(rig.log, "receive-overflow");
        QVERIFY(overflows.size() == 2 && overflows[0].amount == 5 && overflows[1].amount == 7);
    }
};

SYNCSCOPE_SUITE(SocketLossTest)
#include "socket_loss_test.moc"

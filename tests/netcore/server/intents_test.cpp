#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

/// Loses the next few datagrams to the server.
void loseUp(Player& player, int count) {
    player.passUp = [count](const Payload&) mutable { return count-- <= 0; };
}

std::size_t actionsRun(const Rig& rig, ActionPhase phase) {
    return recordsWhere<Action>(rig.log, [phase](const Action& r) { return r.phase == phase; })
        .size();
}

} // namespace

class IntentsTest : public QObject {
    Q_OBJECT
private slots:
    void intentsArriveJustInTime() {
        Rig rig;
        joinSettled(rig, 300ms);
        rig.log.clear();
        rig.run(3s);
        const auto applied = appliedFrom(rig, IntentSource::Own);
        QCOMPARE(applied.size(), rig.log.all<TickTiming>().size());
        for (const IntentApplied& intent : applied) {
            QVERIFY(intent.time - *intent.arrival < 25ms);
        }
    }

    void theClockFollowsALinkThatChanges() {
        Rig rig;
        Player& player = joinSettled(rig, 40ms);
        for (const Micros roundTrip : {600ms, 40ms}) {
            player.setLink(steadyLink(roundTrip));
            rig.run(10s);
            rig.log.clear();
            rig.run(1s);
            QCOMPARE(appliedFrom(rig, IntentSource::Own).size(), rig.log.all<TickTiming>().size());
            QCOMPARE(rig.log.all<TickTiming>().back().queues[0].intents, 0U);
        }
    }

    void aMissingIntentIsRepeatedAndThenIdle() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.input.dx = 1;
        rig.run(500ms);
        loseUp(player, 8);
        rig.run(1s);
        const auto repeated = appliedFrom(rig, IntentSource::Repeated);
        QCOMPARE(repeated.size(), 5U);
        QVERIFY(repeated.back().repeated == *repeated.front().sequence - 1);
        QCOMPARE(appliedFrom(rig, IntentSource::Idle).size(), 3U);
        // The originals came in the next packet, and are recorded without moving anything.
        QCOMPARE(appliedFrom(rig, IntentSource::Late).size(), 8U);
        const auto all = rig.log.all<Intent>();
        const auto moving = std::ranges::count_if(all, [&](const Intent& intent) {
            return intent.values[0].bits == 1 && intent.tick <= rig.server->tick();
        });
        QCOMPARE(rig.tankOf(player).x, 500 + 0.5 * static_cast<double>(moving - 3));
    }

    void aStandInDoesNotRepeatAnAction() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.act(player, Trick::Blink);
        player.passUp = [sent = 0](const Payload&) mutable { return ++sent == 1 || sent > 4; };
        rig.run(1s);
        QCOMPARE(appliedFrom(rig, IntentSource::Repeated).size(), 3U);
        QCOMPARE(rig.tankOf(player).y, 500 + kBlinkDistance);
    }

    void anActionInALateIntentRunsOnce() {
        Rig rig;
        Player& player = joinSettled(rig);
        std::vector<IntentSource> sources;
        rig.onAction = [&](const TakenIntent& intent, Drive&) { sources.push_back(intent.source); };
        loseUp(player, 4);
        rig.act(player, Trick::Fire);
        rig.run(1s);
        QVERIFY(sources == std::vector{IntentSource::Late});
        QCOMPARE(player.verdicts.size(), 1U);
        QVERIFY(player.verdicts[0].phase == ActionPhase::Confirmed);
    }

    void anActionAfterAnOutageIsRefusedWithAReason() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.act(player, Trick::Fire);
        blackOut(rig, player, 10s);
        rig.run(2s);
        QCOMPARE(player.verdicts.size(), 1U);
        QCOMPARE(player.verdicts[0].reason, "too late");
        QCOMPARE(actionsRun(rig, ActionPhase::Refused), 1U);
        QCOMPARE(actionsRun(rig, ActionPhase::Confirmed), 0U);
    }

    void aStalledClientShedsItsBacklog() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.act(player, Trick::Fire);
        player.nextFrame += 700ms;
        rig.run(1s);
        QCOMPARE(noticesOf(*player.log, "backlog-shed").size(), 1U);
        QCOMPARE(appliedFrom(rig, IntentSource::Late).size(), 1U);
        QCOMPARE(actionsRun(rig, ActionPhase::Confirmed), 1U);
        for (const TickTiming& tick : rig.log.all<TickTiming>()) {
            QVERIFY(tick.queues.empty() || tick.queues[0].intents <= 1);
        }
    }

    void sendingFasterMovesNoFaster() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.input.dx = 1;
        player.clock.offset -= rig.now();
        player.clock.driftPpm += 1e6;
        const Tick first = rig.server->tick();
        rig.run(3s);
        const double moved = rig.tankOf(player).x - 500;
        QVERIFY(moved > 20 && moved <= 0.5 * static_cast<double>(rig.server->tick() - first));
    }

    void theThreeRatesAreIndependent() {
        Rig rig({.tickRate = 60, .server = {.settings = {.session = {.snapshotRate = 15}}}});
        Player& player = joinSettled(rig, 100ms, {.intentRate = 10});
        player.input.dx = 1;
        player.sizesUp.clear();
        player.sizesDown.clear();
        rig.log.clear();
        rig.run(4s);
        QVERIFY(std::abs(std::ssize(player.sizesUp) - 40) <= 1);
        QVERIFY(std::abs(std::ssize(player.sizesDown) - 60) <= 1);
        QVERIFY(std::abs(std::ssize(appliedFrom(rig, IntentSource::Own)) - 240) <= 1);
        QVERIFY(correctionsOf(player).empty());
    }

    void aLossyLinkGetsLeadForASecondCopy() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.passUp = [sent = 0](const Payload&) mutable { return ++sent % 10 != 0; };
        rig.run(8s);
        rig.log.clear();
        rig.run(3s);
        QCOMPARE(appliedFrom(rig, IntentSource::Own).size(), rig.log.all<TickTiming>().size());
    }

    void twoStrayLossesLeaveTheLeadAlone() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.run(15s);
        const Micros before = player.client->stats().lead;
        player.passUp = [sent = 0](const Payload&) mutable { return ++sent != 1 && sent != 9; };
        for (int look = 0; look < 20; ++look) {
            rig.run(250ms);
            QVERIFY(player.client->stats().lead < before + 1ms);
        }
    }

    void aStalledServerMovesItsSchedule() {
        Rig rig;
        Player& player = joinSettled(rig);
        const Tick before = rig.server->tick();
        rig.stallServer(3s);
        rig.run(13s);
        QVERIFY(std::abs(rig.server->tick() - before - 200) <= 2);
        QCOMPARE(noticesOf(rig.log, "schedule-moved").size(), 1U);
        QCOMPARE(textsOf(rig.news, ServerNews::What::Flagged), "");
        QCOMPARE(rig.log.all<TickTiming>().back().queues[0].intents, 0U);
        QVERIFY(player.client->stats().bufferDepth >= 0ms);
    }

    void ticksWrapOnTheWire() {
        Rig rig({.tickRate = 1000, .record = false});
        rig.run(64s);
        Player& player = rig.join({.link = steadyLink(40ms)});
        player.input.dx = 1;
        rig.run(1500ms);
        rig.act(player, Trick::Blink);
        rig.run(1s);
        QVERIFY(rig.server->tick().value > 65'536 + 900);
        QCOMPARE(rig.tankOf(player).y, 500 + kBlinkDistance);
        QCOMPARE(player.client->stats().corrections, 0U);
    }
};

SYNCSCOPE_SUITE(IntentsTest)
#include "intents_test.moc"

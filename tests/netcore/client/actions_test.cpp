#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

std::vector<ActionPhase> phasesIn(const RecordLog& log) {
    std::vector<ActionPhase> phases;
    for (const Action& action : log.all<Action>()) {
        phases.push_back(action.phase);
    }
    return phases;
}

} // namespace

class ActionsTest : public QObject {
    Q_OBJECT
private slots:
    void aWindUpStartsAtOnceButItsHitWaitsForTheServer() {
        Rig rig;
        Player& player = joinSettled(rig, 400ms);
        rig.onAction = [&](const TakenIntent& intent, Drive&) {
            rig.server->emitEvent(rig.game.hit, {kDrone, 5}, {}, intent.action);
        };
        const auto action = rig.act(player, Trick::Fire);
        rig.run(17ms);
        QCOMPARE(player.playingActions, 1U);
        rig.run(380ms);
        QVERIFY(player.hits.empty());
        rig.run(1s);
        QCOMPARE(player.hits.size(), 1U);
        QVERIFY(player.log->all<Event>().at(0).action == action);

        const Action mine = player.log->all<Action>().at(0);
        const Action theirs = rig.log.all<Action>().at(0);
        QVERIFY(mine.id == theirs.id && mine.intent == theirs.intent && mine.tick == theirs.tick);
        QCOMPARE(theirs.name, "fire");
    }

    void anAnimationDoesNotOutliveItsInterrupt() {
        using enum ActionPhase;
        Rig rig;
        Player& player = joinSettled(rig);
        ActionRef windUp;
        rig.onAction = [&windUp](const TakenIntent& intent, Drive&) { windUp = *intent.action; };
        rig.act(player, Trick::Fire);
        rig.run(500ms);
        QCOMPARE(player.playingActions, 1U);
        rig.inNextTick([&] { rig.server->interrupt(windUp, "stunned"); });
        blackOut(rig, player, 200ms);
        rig.run(500ms);
        QCOMPARE(player.playingActions, 0U);
        QCOMPARE(player.verdicts.back().reason, "stunned");
        QVERIFY(phasesIn(rig.log) == std::vector({Started, Confirmed, Interrupted}));
        QVERIFY(phasesIn(*player.log) == phasesIn(rig.log));
    }

    void aRefusalComesBackWithItsReason() {
        Rig rig;
        Player& player = joinSettled(rig);
        rig.onAction = [&](const TakenIntent& intent, Drive&) {
            rig.server->refuse(*intent.action, "out of range");
        };
        rig.act(player, Trick::Fire);
        rig.run(500ms);
        QCOMPARE(player.playingActions, 0U);
        QCOMPARE(player.verdicts.at(0).reason, "out of range");
        const auto refused = recordsWhere<IntentApplied>(
            rig.log, [](const IntentApplied& r) { return r.verdict == Verdict::Refused; });
        QCOMPARE(refused.size(), 1U);
        QCOMPARE(refused[0].reason, "out of range");
    }

    void actionsOfOneFrameEachGetAnIntent() {
        Rig rig;
        Player& player = joinSettled(rig);
        for (int action = 0; action < 4; ++action) {
            QVERIFY(rig.act(player, Trick::Fire));
        }
        QVERIFY(!rig.act(player, Trick::Fire));
        rig.run(1s);
        QCOMPARE(std::ranges::count(phasesIn(rig.log), ActionPhase::Ended), 4);
    }

    void theGameMayEndAnAnimationItself() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.client->endAction(rig.timeOf(player), *rig.act(player, Trick::Fire));
        rig.run(20ms);
        QCOMPARE(player.playingActions, 0U);
        rig.run(1s);
        QCOMPARE(std::ranges::count(phasesIn(*player.log), ActionPhase::Ended), 1);
    }
};

SYNCSCOPE_SUITE(ActionsTest)
#include "actions_test.moc"

#include "netcore/rig/queries.hpp"
#include "support/suite.hpp"

#include <set>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace syncscope::netcore::rig;

namespace {

/// Tanks as a player has edited it.
struct EditedTanks : Tanks {
    explicit EditedTanks(const std::function<void(Tank&)>& edit) {
        setStep(tank, drive, [edit](Tank& state, const Drive& input, Step& context) {
            Tanks::step(state, input, context);
            edit(state);
        });
    }
};

std::vector<IntentApplied> flaggedIn(const Rig& rig) {
    return recordsWhere<IntentApplied>(
        rig.log, [](const IntentApplied& r) { return r.verdict == Verdict::Flagged; });
}

} // namespace

class PolicyTest : public QObject {
    Q_OBJECT
private slots:
    void aForgedStateMeetsTheGamesPolicy() {
        const EditedTanks cheat([](Tank& tank) { tank.health = 999; });
        for (const Sanction sanction : {Sanction::Ignore, Sanction::Flag, Sanction::Kick}) {
            std::set<Offence> offences;
            Rig rig({.server = {.policy = [&](ClientId, Offence offence) {
                         offences.insert(offence);
                         return sanction;
                     }}});
            Player& player = rig.join({.settings = {.attachPredictions = true}, .game = &cheat});
            rig.run(1s);
            QVERIFY(offences == std::set{Offence::ForgedState});
            QCOMPARE(rig.tankOf(player).health, 100);
            QCOMPARE(flaggedIn(rig).empty(), sanction != Sanction::Flag);
            QCOMPARE(rig.server->isConnected(player.id()), sanction != Sanction::Kick);
            QCOMPARE(textsOf(rig.news, ServerNews::What::Flagged),
                     sanction == Sanction::Ignore ? "" : "forged state\n");
        }
    }

    void aClaimIsJudgedByWhatTheClientCouldKnow() {
        Rig rig;
        Player& player = joinSettled(rig, 600ms, {.attachPredictions = true});
        player.input.dx = 1;
        rig.onTick = [&] {
            rig.tankOf(player).y += 0.7;
            rig.tankOf(player).health = static_cast<int>(rig.server->tick().value);
        };
        rig.run(3s);
        QVERIFY(!rig.log.all<Intent>().back().claimed.empty());
        QVERIFY(correctionsOf(player).size() > 40);
        QVERIFY(flaggedIn(rig).empty());
    }

    void editedHealthIsPutRightByASnapshotThatOmitsIt() {
        bool editing = false;
        const EditedTanks cheat(
            [&editing](Tank& tank) { tank.health = editing ? 999 : tank.health; });
        Rig rig;
        Player& player = rig.join({.link = steadyLink(100ms), .game = &cheat});
        rig.run(2s);
        editing = true;
        rig.run(100ms);
        QCOMPARE(player.shown[player.entity()].health, 999);
        editing = false;
        rig.run(250ms);
        QCOMPARE(player.shown[player.entity()].health, 100);
        QVERIFY(!player.log->all<Snapshot>().back().full);
    }

    void intentsFromTheFutureAreAnImpossibleRate() {
        Rig rig;
        Player& player = joinSettled(rig);
        player.clock.offset += 3s;
        rig.run(300ms);
        QCOMPARE(flaggedIn(rig).at(0).reason, "impossible rate");
    }

    void aViewTimeThatTheLinkCannotExplainIsFalse() {
        for (const Micros lie : {-2s, 2s}) {
            Rig rig;
            Player& player = joinSettled(rig);
            const Time now = rig.timeOf(player);
            player.client->frame(now + lie);
            player.client->act(std::min(now, now + lie), rig.game.drive, {.trick = Trick::Fire});
            rig.run(500ms);
            QCOMPARE(flaggedIn(rig).size(), 1U);
            QCOMPARE(flaggedIn(rig)[0].reason, "false view time");
        }
    }
};

SYNCSCOPE_SUITE(PolicyTest)
#include "policy_test.moc"

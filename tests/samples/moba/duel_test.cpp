#include "samples/moba/duel.hpp"
#include "support/suite.hpp"

#include <syncscope/moba/arena.hpp>

using namespace syncscope;
using namespace syncscope::moba;

namespace {

QString answerToSmite(double gap, const std::function<void(Duel&)>& prepare) {
    Duel duel(gap);
    duel.hero(1).level = 2;
    prepare(duel);
    duel.blueUses(Command::Smite);
    return duel.lastMessage(1);
}

/// Blue shoots at where it sees red, who runs across the line of fire.
int damageOfAShotAtARunner(Micros maxRewind) {
    Duel duel(6, {.links = {"rtt=200"}, .server = {.maxRewind = maxRewind}});
    duel.hero(2).body.place({66, 108});
    duel.human(2).click({66, 119});
    duel.run(0.9);
    duel.blueUses(Command::Bolt, 0.3);
    return duel.damageTaken(2);
}

} // namespace

class DuelTest : public QObject {
    Q_OBJECT
private slots:
    void eachRefusalComesBackWithItsReason() {
        const auto with = [](auto member, auto value) {
            return answerToSmite(4, [&](Duel& duel) { duel.hero(1).*member = value; });
        };
        QCOMPARE(with(&Hero::level, 1), "Refused: not learned");
        QCOMPARE(with(&Hero::smiteReady, Tick{999}), "Refused: on cooldown");
        QCOMPARE(with(&Hero::mana, 0), "Refused: not enough mana");
        QCOMPARE(with(&Hero::silenceEnds, Tick{999}), "Refused: silenced");
        QCOMPARE(with(&Hero::stunEnds, Tick{999}), "Refused: stunned");
        QCOMPARE(with(&Hero::respawnsAt, Tick{999}), "Refused: dead");
        const auto killRed = [](Duel& duel) {
            duel.hero(2).body.health = 0;
            duel.hero(2).respawnsAt = {999};
        };
        QCOMPARE(answerToSmite(12, [](Duel&) {}), "Refused: out of range");
        QCOMPARE(answerToSmite(4, killRed), "Refused: target dead");
        QCOMPARE(answerToSmite(4, [](Duel&) {}), "");
    }

    void smiteWindsUpAtOnceAndThenStuns() {
        Duel duel(9, {.links = {"rtt=200"}});
        duel.hero(1).level = 2;
        duel.blueUses(Command::Smite, 0.02);
        QCOMPARE(duel.screen(1).windUps.size(), 1U);
        duel.run(0.5);
        QCOMPARE(duel.damageTaken(2), 0);
        duel.run(0.7);
        QVERIFY(duel.damageTaken(2) > 100 && duel.world().tick < duel.hero(2).stunEnds);
        QVERIFY(duel.screen(1).windUps.empty());
    }

    void aShockwaveInterruptsAWindUp() {
        Duel duel(4);
        duel.hero(1).level = 2;
        duel.blueUses(Command::Smite, 0.15);
        duel.human(2).press(Command::Shockwave, {});
        duel.run(0.3);
        QCOMPARE(duel.lastMessage(1), "Interrupted: silenced");
        QVERIFY(duel.screen(1).windUps.empty());
        duel.run(1);
        QVERIFY(duel.hero(2).stunEnds == Tick{});
        QCOMPARE(duel.hero(1).body.x, 55.0);
    }

    void aBlowShowsOneNumberThoughPacketsComeTwice() {
        Duel duel(4, {.links = {"rtt=100,duplicate=100"}});
        duel.blueUses(Command::Bolt, 0.8);
        QCOMPARE(std::ranges::count(duel.screen(1).floaters, "55", &Screen::Floater::text), 1);
    }

    void aShotIsJudgedWhereItsCasterSawTheTarget() {
        QCOMPARE(damageOfAShotAtARunner(std::chrono::milliseconds(500)), kBolt.damage);
        QCOMPARE(damageOfAShotAtARunner(Micros{0}), 0);
    }

    void blinkIsPredicted() {
        Duel duel(4, {.links = {"rtt=200"}});
        const int& corrections = duel.countCorrections();
        duel.human(1).press(Command::Blink, {58, 0});
        duel.run(0.08);
        QCOMPARE(duel.screen(1).view.self->body.y, 105.0);
        QCOMPARE(duel.hero(1).body.y, 112.0);
        duel.run(1);
        QCOMPARE(duel.hero(1).body.y, 105.0);
        QCOMPARE(corrections, 0);
    }

    void aKnockBackGivesOneCorrectionOfItsSize_data() {
        QTest::addColumn<QString>("link");
        QTest::newRow("perfect") << "perfect";
        QTest::newRow("far") << "rtt=300";
    }

    void aKnockBackGivesOneCorrectionOfItsSize() {
        QFETCH(QString, link);
        Duel duel(9, {.links = {link.toStdString()}});
        std::vector<double> magnitudes;
        std::vector<std::pair<std::string, double>> influences;
        duel.onRecord = [&](const Record& record) {
            if (const auto* r = std::get_if<Reconcile>(&record);
                r != nullptr && r->isCorrection()) {
                magnitudes.push_back(r->magnitude);
            }
            if (const auto* i = std::get_if<Influence>(&record); i != nullptr && i->distance > 0) {
                influences.emplace_back(i->reason, *i->distance);
            }
        };
        duel.human(1).click({20, 112});
        duel.run(1);
        duel.inNextTick([](World& world) { knockBack(world, world.champions[0], {1.5, -2}); });
        duel.run(2);
        QCOMPARE(magnitudes.size(), 1U);
        QVERIFY(std::abs(magnitudes[0] - 2.5) <= kPositionStep);
        QCOMPARE(influences.size(), 1U);
        QCOMPARE(influences[0].first, "knock-back");
        QVERIFY(std::abs(influences[0].second - 2.5) <= kPositionStep);
    }

    void fogAndRocksHideAnEnemy() {
        Duel duel(kHeroSight - 1);
        const auto blueSeesRed = [&](Vec2 blue, Vec2 red) {
            duel.hero(1).body.place(blue);
            duel.hero(2).body.place(red);
            duel.run(0.5);
            return duel.screen(1).view.find({2}) != nullptr;
        };
        QVERIFY(blueSeesRed({10, 50}, {10, 49 + kHeroSight}));
        QVERIFY(!blueSeesRed({10, 50}, {10, 51 + kHeroSight}));
        const Vec2 rock = rocks().front().centre;
        QVERIFY(!blueSeesRed(rock - Vec2{7, 0}, rock + Vec2{7, 0}));
    }

    void goldAndManaStayPrivate() {
        Duel duel(4);
        const std::vector<Hero>& heroes = duel.screen(1).heroes;
        QVERIFY(heroes.at(0).gold > 0 && heroes.at(0).mana > 0);
        QVERIFY(heroes.at(1).gold == 0 && heroes.at(1).mana == 0);
    }

    void aKillScoresAndTheVictimComesBackAtItsBase() {
        Duel duel(9);
        duel.hero(2).body.health = 10;
        duel.human(1).click(duel.hero(2).body.at());
        duel.run(2);
        QCOMPARE(duel.lastMessage(2), "Player 2 fell to player 1");
        QCOMPARE(duel.screen(2).score.kills[0], 1);
        QCOMPARE(duel.hero(1).level, 2);
        const int& corrections = duel.countCorrections();
        duel.run(5);
        QCOMPARE(corrections, 0);
        QCOMPARE(duel.damageTaken(2), 0);
        QVERIFY(within(duel.screen(2).view.self->body.at(), baseOf(Team::Red), kFountainMetres));
    }

    void anItemCostsGold() {
        Duel duel(4);
        duel.blueUses(Command::Boots);
        QCOMPARE(duel.lastMessage(1), "Refused: not enough gold");
        duel.hero(1).gold = 300;
        duel.blueUses(Command::Boots);
        QCOMPARE(duel.screen(1).view.self->speed, 6.0);
        QVERIFY(duel.hero(1).gold < 10);
    }
};

SYNCSCOPE_SUITE(DuelTest)
#include "duel_test.moc"

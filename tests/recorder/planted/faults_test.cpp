#include "recorder/trials/trial.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

using namespace syncscope;
using namespace syncscope::recorder;
using test::Trial;

class PlantedTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// The fault, and no other, from the first seed on which it takes effect.
    void verifyFound(Fault fault, bool clip) {
        const auto place = scratch_ / (clip ? "folder" : "match.syncdb");
        for (std::uint64_t seed = 1000 * static_cast<std::uint64_t>(fault);; ++seed) {
            const Trial trial = Trial::planted(fault, seed, clip);
            if (const auto effect = trial.play(place)) {
                const Diagnosis diagnosis = diagnose(Match::open(place));
                const std::string story = trial.command() + "\n" + test::faultsText(diagnosis);
                QVERIFY2(test::findsFault(diagnosis, trial, *effect), story.c_str());
                QVERIFY2(std::ranges::count_if(diagnosis.findings, test::isFault) ==
                             (fault < FAULT_HELD_UPLOADS ? 1 : 0),
                         story.c_str());
                QVERIFY(!diagnosis.findings.front().evidence.empty());
                return;
            }
            QVERIFY2(seed % 100 < 10, "the fault never takes effect");
        }
    }

private slots:
    void findsEachFaultAtItsFirstEffect_data() {
        QTest::addColumn<int>("fault");
        for (int fault = FAULT_NONE + 1; fault < FAULT_COUNT; ++fault) {
            QTest::newRow(fault_info(static_cast<Fault>(fault))->name) << fault;
        }
    }

    void findsEachFaultAtItsFirstEffect() {
        QFETCH(int, fault);
        verifyFound(static_cast<Fault>(fault), false);
    }

    void findsFaultsFromOnePlayersClip() {
        for (const Fault fault :
             {FAULT_WEAK_CLIMB, FAULT_SLOW_FIELDS_ONCE, FAULT_VIEW_WITHOUT_BUFFER}) {
            verifyFound(fault, true);
        }
    }

    void findsABlendInAGameWithNoRenderTime() {
        Trial trial;
        trial.game.smooth = true;
        trial.game.fault = FAULT_BLEND_JUMPS;
        const test::Effect effect = trial.play(scratch_ / "smooth.syncdb").value();
        QVERIFY(test::findsFault(diagnose(Match::open(scratch_ / "smooth.syncdb")), trial, effect));
    }

    void takesNoWalkBackAlongAJumpForABlend() {
        // Here a drone respawns in fog, and comes into view flying back the way that it jumped.
        Trial trial{.links = {"perfect"}};
        trial.game.seed = 117'702'105;
        trial.game.seconds = 8;
        trial.game.players = 3;
        trial.game.player = 2;
        trial.game.smooth = true;
        trial.game.fault = FAULT_OTHER_DRAG;
        trial.game.fault_at = 3.9;
        trial.play(scratch_ / "fog.syncdb");
        QCOMPARE(std::ranges::count_if(diagnose(Match::open(scratch_ / "fog.syncdb")).findings,
                                       test::isFault),
                 1);
    }

    void takesNoBounceFromARoundedStartForADivergence() {
        for (const std::uint64_t seed : {7, 13}) {
            Trial trial{.links = {"broadband"}};
            trial.game.seed = seed;
            trial.game.seconds = 40;
            trial.game.players = 3;
            trial.game.unsnapped = true;
            trial.play(scratch_ / "bounces.syncdb");
            for (const Finding& each :
                 diagnose(Match::open(scratch_ / "bounces.syncdb")).findings) {
                QVERIFY2(!test::isFault(each) && !each.suspect, causeName(each.cause).data());
            }
        }
    }

    void datesADivergenceThatBeginsAmidOtherErrors_data() {
        QTest::addColumn<int>("fault");
        QTest::addColumn<int>("seed");
        QTest::addColumn<int>("player");
        QTest::addColumn<double>("at");
        QTest::addColumn<QString>("link");
        QTest::newRow("errors that grow anew after bumps")
            << int{FAULT_WEAK_CLIMB} << 89'663'287 << 1 << 3.47 << "wifi";
        QTest::newRow("after a bounce from a start that was off")
            << int{FAULT_OTHER_DRAG} << 13'691'088 << 1 << 2.04 << "awful";
        QTest::newRow("behind one error, and then hidden by another")
            << int{FAULT_OTHER_DRAG} << 771'203'639 << 1 << 2.33 << "mobile";
        QTest::newRow("behind the standing error of a lost input")
            << int{FAULT_FIXED_DURATION} << 511'952'971 << 2 << 3.52 << "broadband";
    }

    void datesADivergenceThatBeginsAmidOtherErrors() {
        QFETCH(int, fault);
        QFETCH(int, seed);
        QFETCH(int, player);
        QFETCH(double, at);
        QFETCH(QString, link);
        Trial trial{.links = {link.toStdString()}};
        trial.game.seed = static_cast<std::uint64_t>(seed);
        trial.game.seconds = at + 10;
        trial.game.players = 3;
        trial.game.player = player;
        trial.game.fault = static_cast<Fault>(fault);
        trial.game.fault_at = at;
        const test::Effect effect = trial.play(scratch_ / "drones.syncdb").value();
        const Diagnosis diagnosis = diagnose(Match::open(scratch_ / "drones.syncdb"));
        QVERIFY2(test::findsFault(diagnosis, trial, effect), test::faultsText(diagnosis).c_str());
    }

    void raisesNoFaultInSoundMatches() {
        for (std::uint64_t seed = 1; seed <= 6; ++seed) {
            const Trial trial = Trial::sound(seed, 20, {"broadband,outage=8+3", "mobile", "awful"});
            trial.play(scratch_ / "sound.syncdb");
            const Diagnosis diagnosis = diagnose(Match::open(scratch_ / "sound.syncdb"));
            QVERIFY2(test::faultsText(diagnosis).empty(),
                     (trial.command() + "\n" + test::faultsText(diagnosis)).c_str());
            QVERIFY(diagnosis.corrections.size() > 20);
            QVERIFY2(100 * diagnosis.explained() >= 97 * diagnosis.corrections.size(),
                     trial.command().c_str());
        }
    }
};

SYNCSCOPE_SUITE(PlantedTest)
#include "faults_test.moc"

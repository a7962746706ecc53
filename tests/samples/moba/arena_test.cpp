#include "support/suite.hpp"

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/rules.hpp>
#include <syncscope/netcore/sim/random.hpp>

using namespace syncscope;
using namespace syncscope::moba;

namespace {

bool touchesARock(Vec2 point, double radius) {
    return std::ranges::any_of(rocks(), [&](const Rock& rock) {
        return within(point, rock.centre, rock.radius + radius - 1e-6);
    });
}

} // namespace

class ArenaTest : public QObject {
    Q_OBJECT
private slots:
    void aHeroFitsBetweenAnyTwoRocks() {
        for (const Rock& a : rocks()) {
            for (const Rock& b : rocks()) {
                QVERIFY(&a == &b ||
                        length(a.centre - b.centre) > a.radius + b.radius + 2 * kHeroRadius);
            }
        }
    }

    void aWalkReachesAnyPlaceAndEntersNoRock() {
        netcore::Random random(1);
        const auto anywhere = [&] { return Vec2{random.between(0, 120), random.between(0, 120)}; };
        for (int trial = 0; trial < 100; ++trial) {
            Body body{.radius = kHeroRadius};
            body.place(freePoint(anywhere(), kHeroRadius));
            const Vec2 goal = anywhere();
            for (int tick = 0; tick < 700; ++tick) {
                const Vec2 before = body.at();
                walk(body, goal, 0.3);
                QVERIFY(within(before, body.at(), 0.301));
                QVERIFY(!touchesARock(body.at(), kHeroRadius));
            }
            QVERIFY(within(body.at(), freePoint(goal, kHeroRadius), 0.02));
        }
    }

    void aRockEndsALine() {
        const auto [centre, radius] = rocks().front();
        const Vec2 from = centre - Vec2{radius + 2, 0};
        QVERIFY(within(lineEnd(from, centre + Vec2{9, 0}), from + Vec2{2, 0}, 1e-9));
        QVERIFY(lineEnd(from, from + Vec2{1, 0}) == (from + Vec2{1, 0}));
    }

    void lanesJoinTheBasesClearOfRocks() {
        for (int number = 0; number < Lane::kCount; ++number) {
            const Lane lane(number, Team::Red);
            QVERIFY(within(lane.pointAt(0), baseOf(Team::Red), 1e-9));
            QVERIFY(within(lane.pointAt(lane.metres()), baseOf(Team::Blue), 1e-9));
            for (int progress = 0; progress < lane.metres(); ++progress) {
                QVERIFY(!touchesARock(lane.pointAt(progress), 5));
                QVERIFY(std::abs(lane.progressOf(lane.pointAt(progress)) - progress) < 1e-9);
            }
        }
    }
};

SYNCSCOPE_SUITE(ArenaTest)
#include "arena_test.moc"

#include "samples/moba/duel.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/recorder.hpp>

using namespace syncscope;
using namespace syncscope::moba;

namespace {

/// The world after each tick, and the bytes that each client had sent and received by then.
std::vector<std::uint64_t> courseOf(const MatchOptions& options, const TapSource& taps = {}) {
    std::vector<std::uint64_t> course;
    const auto loop = setUpMatch(options, taps);
    loop->gameServer().onTick = [&](World& world) {
        for (const Team team : {Team::Blue, Team::Red}) {
            world.forEachOf(team, [&](EntityId, const Body& body) {
                course.insert(course.end(), {Value::real(body.x).bits, Value::real(body.y).bits,
                                             Value::integer(body.health).bits});
            });
        }
        for (GameClient& gameClient : loop->clients()) {
            const netcore::ClientStats stats = gameClient.client().stats();
            course.insert(course.end(), {stats.bytesSent, stats.bytesReceived});
        }
    };
    loop->run(std::chrono::hours(1));
    loop->finish();
    return course;
}

/// Counts the records of a match that `counts` accepts.
template <class R, class Counts>
int countOf(const MatchOptions& options, Counts counts) {
    int count = 0;
    CallingTap tap([&](const Record& record) {
        const R* found = std::get_if<R>(&record);
        count += found != nullptr && counts(*found) ? 1 : 0;
    });
    playMatch(options, [&](const SideInfo&) { return &tap; });
    return count;
}

} // namespace

class MobaMatchTest : public QObject {
    Q_OBJECT
private slots:
    void aSeedGivesTheSameMatchRecordedOrNot() {
        MatchOptions options{
            .seconds = 10, .world = {.players = 4}, .links = {"broadband", "awful"}};
        const auto course = courseOf(options);
        QVERIFY(course == courseOf(options));

        const test::Scratch folder;
        recorder::Recorder recorder(folder / "m.syncdb", {.queue = {.waitWhenFull = true}});
        QVERIFY(course ==
                courseOf(options, [&](const SideInfo& side) { return &recorder.addSide(side); }));
        QCOMPARE(recorder.finish().problem, "");

        options.world.seed = 2;
        QVERIFY(course != courseOf(options));
    }

    void onlyEffectsCorrectAPerfectLink() {
        MatchOptions options{.seconds = 25, .world = {.players = 6}, .links = {"perfect"}};
        const auto isCorrection = [](const Reconcile& each) { return each.isCorrection(); };
        QVERIFY(countOf<Reconcile>(options, isCorrection) > 3);
        options.world.effects = false;
        QCOMPARE(countOf<Reconcile>(options, isCorrection), 0);
    }

    void honestBotsOnAwfulLinksAreNeverFlagged() {
        const MatchOptions options{.seconds = 30,
                                   .world = {.players = 4},
                                   .links = {"awful", "mobile"},
                                   .client = {.attachPredictions = true}};
        const auto isFlagged = [](const IntentApplied& each) {
            return each.verdict == Verdict::Flagged;
        };
        QCOMPARE(countOf<IntentApplied>(options, isFlagged), 0);
    }

    void isAsBusyAsAReferenceMatchMustBe() {
        std::size_t alive = 0;
        std::size_t moving = 0;
        std::map<EntityId, Vec2> places;
        const auto loop = setUpMatch({.seconds = 60, .frameRate = 20});
        loop->gameServer().onTick = [&](World& world) {
            for (const Team team : {Team::Blue, Team::Red}) {
                world.forEachOf(team, [&](EntityId id, const Body& body) {
                    ++alive;
                    moving += std::exchange(places[id], body.at()) != body.at() ? 1 : 0;
                });
            }
        };
        loop->run(std::chrono::hours(1));
        QCOMPARE(loop->gameServer().world().tick.value, 1200);
        QVERIFY2(alive / 1200 >= 100, qPrintable(QString::number(alive / 1200)));
        QVERIFY2(moving / 1200 >= 40, qPrintable(QString::number(moving / 1200)));
    }

    void blowsOfOneTickAreMerged() {
        MatchOptions options{.seconds = 40, .world = {.players = 4}, .frameRate = 20};
        const auto isDamageSent = [](const Event& event) {
            return event.type == game().damage.index && event.client == kNoClient;
        };
        const int merged = countOf<Event>(options, isDamageSent);
        options.server.session.savings.eventMerging = false;
        QVERIFY(merged < countOf<Event>(options, isDamageSent));
    }

    void onlyEqualMatchesShareAnId() {
        const auto idOf = [](const MatchOptions& options) {
            std::string id;
            setUpMatch(options, [&](const SideInfo& side) {
                id = side.matchId;
                return nullptr;
            });
            return id;
        };
        QCOMPARE(idOf({}), idOf({}));
        QVERIFY(idOf({}) != idOf({.links = {"wifi"}}));
        QVERIFY(idOf({}) != idOf({.server = {.session = {.savings = {.deltas = false}}}}));
        QVERIFY(idOf({.live = true}) != idOf({.live = true}));
    }
};

SYNCSCOPE_SUITE(MobaMatchTest)
#include "match_test.moc"

#include "fixtures.hpp"
#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <QRandomGenerator>
#include <QTest>
#include <numeric>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace syncscope::test;

namespace {

/// Kites that come and go, rest, glide, jump, lose a value and change their kind.
RecordLog restlessKites(int ticks) {
    QRandomGenerator random(7);
    const RowReader layouts(kiteGame());
    struct Kite {
        bool present = false;
        std::uint16_t kind = 0;
        double x = 0;
        double speed = 0;
        Value other;
    };
    std::array<Kite, 9> kites;
    RecordLog log;
    for (int tick = 0; tick < ticks; ++tick) {
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        for (std::size_t index = 0; index < kites.size(); ++index) {
            const std::size_t id = (index + tick / 130) % kites.size();
            Kite& kite = kites[id];
            const int chance = random.bounded(200);
            kite.present = kite.present != (chance < 4);
            kite.kind = chance == 4 ? 1 - kite.kind : kite.kind;
            kite.speed = chance < 10 ? random.bounded(3) * 0.25 : kite.speed;
            kite.x = chance == 10 ? random.generateDouble() : kite.x + kite.speed;
            kite.other = chance == 11   ? Value::absent()
                         : chance == 12 ? Value::real(tick)
                                        : kite.other;
            if (kite.present) {
                rows.push_back({.id = {id}, .kind = kite.kind, .age = chance < 9 ? 1U : 0U});
                values.insert(values.end(), {Value::real(kite.x), kite.other});
                values.resize(values.size() + layouts.width(kite.kind) - 2);
            }
        }
        log.add(ServerState{.time = at(tick * 100ms),
                            .tick = {tick},
                            .rows = rows,
                            .values = values,
                            .order = static_cast<std::uint64_t>(tick)});
    }
    return log;
}

} // namespace

class PacksTest : public QObject {
    Q_OBJECT

private slots:
    void anySliceOrEntityIsReadInAnyOrder() {
        const Scratch folder;
        const RecordLog truth = restlessKites(700);
        recordSide(folder / "a.syncdb", kiteServer(), [&](Tap& tap) {
            std::ranges::for_each(truth.records(), [&](const Record& each) { tap.record(each); });
        });
        QCOMPARE(shell(folder / "a.syncdb", "SELECT id FROM slices"), "30;60;70");
        const Match match = Match::open(folder / "a.syncdb", {.cacheBytes = 1});
        QRandomGenerator random(1);
        for (int trial = 0; trial < 300; ++trial) {
            const int slice = random.bounded(70);
            const EntityId entity{random.bounded(9U)};
            const bool focused = trial % 2 == 0;
            const auto block =
                (focused ? match.focusedOn(entity) : match).block<ServerState>({0}, slice);
            QCOMPARE(block->records.size(), 10U);
            for (const ServerState& state : block->records) {
                auto expected = std::get<ServerState>(truth.records()[state.tick.value]);
                if (focused && state.rows.size() < 2) {
                    const auto own = match.rows().find(expected, entity);
                    expected.rows = own ? std::span(own->row, 1) : std::span<const EntityRow>();
                    expected.values = own ? own->values : std::span<const Value>();
                }
                QCOMPARE(dump(state), dump(expected));
            }
        }
    }

    void anOutlineNeverStandsInForWholePackets() {
        const Scratch folder;
        const std::array costs{Cost{.part = Part::Entity, .bits = 12.5F}};
        recordSide(folder / "a.syncdb", kiteServer(), [&](Tap& tap) {
            tap.record(Packet{.time = at(0s), .client = {1}, .bytes = 70, .costs = costs});
        });
        const Match match = Match::open(folder / "a.syncdb");
        QCOMPARE(match.outline().block<Packet>({0}, 0)->records.at(0).bytes, 70U);
        for (const Match& whole : {match.focusedOn({1}), match}) {
            const auto block = whole.block<Packet>({0}, 0);
            QCOMPARE(block->records.at(0).costs.size(), 1U);
            QCOMPARE(block->records.at(0).costs[0].bits, 12.5F);
        }
    }

    void rareAndCommonKindsAreFoundInEveryRange() {
        const Scratch folder;
        constexpr int kSeconds = 64;
        for (const int period : {1, 7, 8, 9, 50}) {
            const auto file = folder / (std::to_string(period) + ".syncdb");
            recordSide(file, kiteServer(), [&](Tap& tap) {
                for (int second = 0; second < kSeconds; ++second) {
                    tap.record(ServerState{.time = at(second * 1s), .tick = {10 * second}});
                    if (second % period == 0) {
                        tap.record(Mark{.time = at(second * 1s)});
                    }
                }
            });
            const Match match = Match::open(file);
            for (int from = 0; from < kSeconds; from += 3) {
                for (int to = from; to < kSeconds; to += 5) {
                    const TimeRange range{into(from * 1s), into(to * 1s)};
                    const int count = to / period - (from + period - 1) / period + 1;
                    QCOMPARE(std::ssize(match.select<Mark>({0}, range)), count);
                    const auto last = match.last<Mark>({0}, range);
                    QCOMPARE(last != nullptr, count > 0);
                    QVERIFY(!last || last->time == at(to / period * period * 1s));
                }
            }
        }
    }

    void scansOfSeveralEntitiesAreJoinedWithNoRowLost() {
        const Scratch folder;
        const RecordLog truth = restlessKites(300);
        std::int64_t expected = 0;
        recordSide(folder / "a.syncdb", kiteServer(), [&](Tap& tap) {
            for (const Record& each : truth.records()) {
                tap.record(each);
                const auto& state = std::get<ServerState>(each);
                expected += std::ranges::count_if(state.rows, [&](const EntityRow& row) {
                    return (row.id.value == 2 && state.tick.value < 250) ||
                           (row.id.value == 5 && state.tick.value > 20);
                });
            }
        });
        const Match match = Match::open(folder / "a.syncdb");
        Query query(match, "SELECT count(*) FROM server_state"
                           " WHERE (entity = 2 AND tick < 250) OR (entity = 5 AND tick > 20)");
        QVERIFY(expected > 100);
        QCOMPARE(std::get<std::int64_t>(query.next()->front()), expected);
    }

    void aReaderGoesOnWhileItsSlicesArePacked() {
        const Scratch folder;
        const auto file = folder / "live.syncdb";
        Recorder recorder(file, {.queue = {.waitWhenFull = true}});
        Tap& tap = recorder.addSide(kiteServer());
        playKites(&tap, nullptr, 0, 200);
        QTRY_COMPARE(shell(file, "SELECT count(*) >= 20 FROM slices"), "1");
        const Match early = Match::open(file);
        const std::size_t earlyTicks = serverTicks(Match::open(file)).size();

        playKites(&tap, nullptr, 201, 399);
        QTRY_COMPARE(shell(file, "SELECT min(id) FROM slices"), "30");
        QCOMPARE(serverTicks(early).size(), earlyTicks);
        recorder.finish();
        std::vector<std::int64_t> all(400);
        std::iota(all.begin(), all.end(), 0);
        QCOMPARE(serverTicks(early.refreshed().value()), all);
        QCOMPARE(shell(file, "SELECT count(*), count(DISTINCT sequence) FROM packets"), "800|400");
        QCOMPARE(shell(file, "SELECT count(*) FROM slices; PRAGMA freelist_count"), "2;0");
    }

    // Its summaries are hundreds of times larger in memory than they would be in the file.
    void aPerfectlyRegularMatchOpens() {
        const Scratch folder;
        SideInfo side = kiteServer();
        side.description.tickRate = 10'000;
        RecordingWriter writer(folder / "a.syncdb");
        writer.addPiece({.info = side});
        constexpr std::int64_t kTicks = 2'700'000;
        for (std::int64_t tick = 0; tick < kTicks; ++tick) {
            writer.append(0, TickTiming{.time = at(tick * 100us), .tick = {tick}});
        }
        writer.finish();
        QCOMPARE(
            RecordingFile::open(folder / "a.syncdb").slices().back().summary.greatestTick->value,
            kTicks - 1);
    }

    void aJoinOfTheViewsGetsAnIndex() {
        const Scratch folder;
        recordSide(folder / "a.syncdb", kiteServer(),
                   [](Tap& tap) { playKites(&tap, nullptr, 0, 9); });
        for (const char* join : {"packets a JOIN packets b USING (client, direction, sequence)",
                                 "snapshots a JOIN snapshots b USING (client, tick)",
                                 "acks a JOIN packets b ON b.sequence = a.acked_packet",
                                 "intents a JOIN intents b USING (client, sequence)",
                                 "events a JOIN events b USING (id)"}) {
            const QString plan =
                shell(folder / "a.syncdb", QString("EXPLAIN QUERY PLAN SELECT * FROM ") + join);
            QVERIFY2(plan.contains("USING AUTOMATIC"), qPrintable(plan));
        }
    }
};

SYNCSCOPE_SUITE(PacksTest)
#include "packs_test.moc"

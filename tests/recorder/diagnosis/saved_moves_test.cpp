// The rules of prediction in a game with saved moves: the server runs each move as it arrives, only
// acks the good ones, and the speed reaches its top in one step.

#include "support/files.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <cmath>

using namespace syncscope;
using namespace syncscope::recorder;
using namespace std::chrono_literals;

namespace {

/// Two clients make a move in each tick of 50 ms, and hear of it kLag ticks later. The faults are
/// client 2's, from tick 60 on. The server pushes each runner every 2 s.
struct SavedMoves {
    bool combines = false; ///< Half of each move is recorded first, and then merged into the whole.
    bool tooFast = false;
    bool skipsReplays = false;
    bool ignoresCorrections = false;
    bool oddErrors = false; ///< Now and then its first prediction is a little off.
    bool full = true;
};

class SavedMovesRun {
public:
    SavedMovesRun(const SavedMoves& game, const std::filesystem::path& file)
        : game_(game), writer_(file) {
        for (std::uint32_t side = 0; side <= 2; ++side) {
            writer_.addPiece({.info = infoOf(side)});
        }
        for (int tick = 1; tick <= kTicks; ++tick) {
            for (std::uint32_t client = 1; client <= 2; ++client) {
                makeMove(client, tick);
            }
            runTick(tick);
            for (std::uint32_t client = 1; client <= 2 && tick > kLag; ++client) {
                receive(client, tick - kLag, tick);
            }
        }
        writer_.finish();
    }

private:
    static constexpr int kTicks = 300;
    static constexpr int kLag = 4;

    struct Runner {
        double x = 0.003;
        double speed = 0;

        [[nodiscard]] std::array<Value, 3> values() const {
            return {Value::real(x), Value::real(0), Value::real(speed)};
        }
    };
    struct Player {
        std::array<Runner, kTicks + 1> server, predicted;
        std::array<bool, kTicks + 1> corrected{};
        int heldTick = 0;
    };

    [[nodiscard]] SideInfo infoOf(std::uint32_t side) const {
        using enum RecordKind;
        const std::vector<Field> fields{
            {.name = "x", .unit = "m", .step = 0.01, .predicted = true, .role = Role::PositionX},
            {.name = "y", .unit = "m", .predicted = true, .role = Role::PositionY},
            {.name = "speed", .unit = "m/s", .step = 0.01, .predicted = true}};
        RecordSet supplies =
            RecordSet::of({ServerState, ReceivedState, PredictedState, Snapshot, Control});
        supplies.bits |=
            game_.full ? RecordSet::of({Intent, IntentApplied, Influence, Reconcile}).bits : 0;
        return {.matchId = "moves",
                .role = side == 0 ? SideRole::Server : SideRole::Client,
                .client = side == 0 ? kNoClient : ClientId{side},
                .description = {.name = "moves", .tickRate = 20, .kinds = {{"runner", fields}}},
                .supplies = supplies};
    }

    template <class R>
    void record(std::uint32_t side, const R& record) {
        if (infoOf(side).supplies.has(kKindOf<R>)) {
            writer_.append(side, record);
        }
    }

    static Time timeOf(int tick, Micros after = {}) { return Time(tick * 50ms + after); }
    static IntentSeq numberOf(int tick) { return {50 * tick}; }
    static bool isFaulty(std::uint32_t client, int tick) { return client == 2 && tick >= 60; }
    static Runner step(Runner from, double top) { return {from.x + top / 20, top}; }

    void predict(std::uint32_t client, int tick, Time time, bool replay) {
        auto& predicted = players_[client].predicted;
        const bool faulty = isFaulty(client, tick);
        predicted[tick] = step(predicted[tick - 1], faulty && game_.tooFast ? 6.5432 : 6.0123);
        predicted[tick].x += faulty && game_.oddErrors && tick % 9 == 0 ? 0.02 * (2 + tick % 7) : 0;
        const std::array rows{EntityRow{.id = {client}}};
        record(client, PredictedState{time,
                                      {client},
                                      {},
                                      {tick},
                                      numberOf(tick),
                                      replay,
                                      rows,
                                      predicted[tick].values()});
    }

    void makeMove(std::uint32_t client, int tick) {
        const std::array own{EntityId{client}};
        if (tick == 1) {
            record(0, Control{timeOf(0), {client}, {}, {0}, own});
            record(client, Control{timeOf(0), {client}, {}, {0}, own});
        }
        if (game_.combines) {
            record(client, Intent{.time = timeOf(tick, -30ms),
                                  .client = {client},
                                  .sequence = numberOf(tick) - 25,
                                  .duration = 25ms});
        }
        record(client, Intent{.time = timeOf(tick, -5ms),
                              .client = {client},
                              .sequence = numberOf(tick),
                              .duration = 50ms});
        predict(client, tick, timeOf(tick, -5ms), false);
    }

    void runTick(int tick) {
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        for (std::uint32_t client = 1; client <= 2; ++client) {
            Player& player = players_[client];
            Runner& runner = player.server[tick] = step(player.server[tick - 1], 6.0123);
            record(0, IntentApplied{.time = timeOf(tick),
                                    .client = {client},
                                    .tick = {tick},
                                    .sequence = numberOf(tick)});
            if (tick % 40 == 0 || tick == 1) {
                const double push = tick == 1 ? 100.0 * client : 2;
                runner.x += push;
                record(0, Influence{.time = timeOf(tick),
                                    .tick = {tick},
                                    .entity = {client},
                                    .fields = std::array<std::uint16_t, 1>{0},
                                    .distance = push});
            }
            player.corrected[tick] = tick % 2 == 0 && runner.x != player.predicted[tick].x;
            rows.push_back({.id = {client}});
            std::ranges::copy(runner.values(), std::back_inserter(values));
            record(0, snapshotOf(client, tick, timeOf(tick)));
        }
        record(0, ServerState{timeOf(tick), {tick}, rows, values});
    }

    static Snapshot snapshotOf(std::uint32_t client, int tick, Time time) {
        return {.time = time,
                .client = {client},
                .tick = {tick},
                .packet = PacketSeq{tick},
                .lastIntent = numberOf(tick)};
    }

    void receive(std::uint32_t client, int tick, int now) {
        Player& player = players_[client];
        const Time time = timeOf(now, 5ms);
        Snapshot snapshot = snapshotOf(client, tick, time);
        snapshot.outcome = SnapshotOutcome::Applied;
        record(client, snapshot);
        player.heldTick = player.corrected[tick] ? tick : player.heldTick;
        EntityRow row{.id = {client}};
        row.age = static_cast<decltype(row.age)>(tick - player.heldTick);
        record(client, ReceivedState{.time = time,
                                     .client = {client},
                                     .tick = {tick},
                                     .rows = std::array{row},
                                     .values = player.server[player.heldTick].values()});
        const bool faulty = isFaulty(client, tick);
        const double error = std::abs(player.server[tick].x - player.predicted[tick].x);
        if (!player.corrected[tick] || error == 0 || (faulty && game_.ignoresCorrections)) {
            return;
        }
        const bool replays = !(faulty && game_.skipsReplays);
        record(client, Reconcile{.time = time,
                                 .client = {client},
                                 .tick = {tick},
                                 .entity = {client},
                                 .ackedIntent = numberOf(tick),
                                 .decision = Decision::Corrected,
                                 .firstReplayed =
                                     replays ? std::optional(numberOf(tick + 1)) : std::nullopt,
                                 .replayed = replays ? 4U : 0U,
                                 .magnitude = error,
                                 .visibleJump = 2 * error});
        player.predicted[replays ? tick : now] = player.server[tick];
        for (int each = tick + 1; replays && each <= now; ++each) {
            predict(client, each, time, true);
        }
    }

    const SavedMoves& game_;
    RecordingWriter writer_;
    std::array<Player, 3> players_;
};

} // namespace

class SavedMovesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Diagnosis diagnosed(const SavedMoves& game) {
        std::filesystem::remove(scratch_ / "moves.syncdb");
        const SavedMovesRun run(game, scratch_ / "moves.syncdb");
        return diagnose(Match::open(scratch_ / "moves.syncdb"));
    }

    /// Each bug and suspect as "cause of client".
    QString faultsOf(const SavedMoves& game) {
        QStringList found;
        for (const Finding& each : diagnosed(game).findings) {
            if (classOf(each) == CauseClass::Bug || each.suspect) {
                found
                    << QString("%1 of %2").arg(causeName(each.cause).data()).arg(each.client.value);
            }
        }
        return found.join(", ");
    }

private slots:
    void takesNoCombinedMoveForOneThatTheReplayLeftOut() {
        QCOMPARE(faultsOf({.combines = true}), "");
    }

    void takesNoWrongTopSpeedForAFieldThatIsNotRestored() {
        QCOMPARE(faultsOf({.tooFast = true}), "rules-diverge of 2");
    }

    void namesAMissingReplayAndNothingElse() {
        QCOMPARE(faultsOf({.skipsReplays = true}), "ack-mismatch of 2");
        QCOMPARE(faultsOf({.skipsReplays = true, .full = false}), "ack-mismatch of 2");
    }

    void findsIgnoredCorrectionsAmongMereAcks() {
        QCOMPARE(faultsOf({.ignoresCorrections = true}), "correction-skipped of 2");
        QCOMPARE(faultsOf({.ignoresCorrections = true, .full = false}), "correction-skipped of 2");
    }

    void suspectsTheOneClientWithManyErrorsWithoutACause() {
        QCOMPARE(faultsOf({.full = false}), "");
        QCOMPARE(faultsOf({.oddErrors = true, .full = false}), "not-enough-evidence of 2");
    }

    void statesNoTraitThatTheRecordsDoNotShow() {
        std::map<std::string, std::string> traits;
        for (const NetcodeTrait& each : diagnosed({.full = false}).netcode) {
            traits[each.name] = each.value;
        }
        QCOMPARE(traits["owner_precision"], "exact");
        QCOMPARE(traits["missing_input"], "unknown");
    }
};

SYNCSCOPE_SUITE(SavedMovesTest)
#include "saved_moves_test.moc"

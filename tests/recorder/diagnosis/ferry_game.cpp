#include "ferry_game.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace syncscope::test {
namespace {

using namespace recorder;
using enum FerryGame::Slot;
using Where = FerryGame::Side;

constexpr int kFerryTicks = 200;
constexpr double kTurnStep = std::numbers::sqrt2 / 511;
constexpr double kRadians = std::numbers::pi / 180;
constexpr ClientId kPlayer = FerryGame::kClient;
constexpr Epoch kCrossing{1};
constexpr std::array<EntityRow, 3> kBodies{{{.id = FerryGame::kWalker},
                                            {.id = FerryGame::kSpinner},
                                            {.id = FerryGame::kFerry, .kind = 1}}};

struct Body {
    double x = 0;
    double y = 0;
    double z = 0;
    double yaw = 0; ///< In degrees. A further 360 negates the quaternion.
    bool aboard = false;
    double fuel = 500;
};

/// As it comes off the wire: the largest component positive, and the others rounded.
Body sent(Body body) {
    const double z = std::sin(body.yaw * kRadians / 2);
    const double w = std::cos(body.yaw * kRadians / 2);
    const bool wLargest = std::abs(w) >= std::abs(z);
    const double small =
        std::round((wLargest ? z : w) / kTurnStep) * kTurnStep * std::copysign(1, wLargest ? w : z);
    body.yaw = 2 * (wLargest ? std::asin(small) : std::acos(small)) / kRadians;
    return body;
}

Body ferryAt(double tick) {
    return {100 + tick, 50, 0, tick};
}

SideInfo ferrySide(const FerryGame& game, SideRole role) {
    const auto axis = [&](const char* name, Role as) {
        return Field{.name = name,
                     .unit = "m",
                     .step = 0.01,
                     .predicted = true,
                     .role = as,
                     .ownerStep = game.ownerStep};
    };
    std::vector<Field> fields{axis("x", Role::PositionX),
                              axis("y", Role::PositionY),
                              axis("z", Role::PositionZ),
                              {.name = "turn",
                               .count = 4,
                               .step = game.declaresTurnStep ? kTurnStep : 0,
                               .predicted = true,
                               .role = Role::Orientation}};
    const Layout ferry{
        "ferry", fields, {.type = ShapeType::Box, .height = 2, .length = 12, .width = 8}};
    fields.insert(
        fields.end(),
        {{.name = "on", .type = FieldType::Entity, .predicted = true, .role = Role::Parent},
         {.name = "fuel", .step = 0.01, .predicted = true},
         {.name = "title", .type = FieldType::Text},
         {.name = "items", .type = FieldType::Integer, .count = 3}});
    const Layout walker{"walker",
                        fields,
                        {.type = ShapeType::Capsule, .radius = 0.4, .height = 1.8, .raised = 0.9}};
    RecordSet supplies =
        RecordSet::of({RecordKind::Control, RecordKind::Intent, RecordKind::IntentApplied,
                       RecordKind::Influence, RecordKind::Snapshot, RecordKind::Packet,
                       RecordKind::TickTiming, RecordKind::ServerState, RecordKind::ReceivedState,
                       RecordKind::PredictedState, RecordKind::Frame, RecordKind::Rewind});
    if (game.withReconciles) {
        supplies.add(RecordKind::Reconcile);
    }
    return {.matchId = "ferry",
            .role = role,
            .client = role == SideRole::Client ? kPlayer : kNoClient,
            .description = {.name = "ferry", .tickRate = 20, .kinds = {walker, ferry}},
            .supplies = supplies};
}

class FerryRun {
public:
    FerryRun(const FerryGame& game, const std::filesystem::path& file)
        : game_(game), writer_(file, true),
          client_(writer_.addPiece({.info = ferrySide(game, SideRole::Client)})),
          server_(writer_.addPiece({.info = ferrySide(game, SideRole::Server)})) {}

    void run() {
        const std::array listed{FerryGame::kWalker, FerryGame::kSpinner};
        writer_.append(client_, Control{.time = now(-100),
                                        .client = kPlayer,
                                        .epoch = kCrossing,
                                        .entities = std::span(listed).first(predictedRows()),
                                        .owned = std::span(listed).first(game_.saysOwned ? 1 : 0)});
        for (ms_ = -60; ms_ <= 50 * kFerryTicks + 25; ms_ += 5) {
            const auto when = [&](int offset, void (FerryRun::*action)(int)) {
                const int n = (ms_ - offset) / 50;
                if ((ms_ - offset) % 50 == 0 && n >= 1 && n <= kFerryTicks) {
                    (this->*action)(n);
                }
            };
            when(-110, &FerryRun::makeInput);
            when(-85, &FerryRun::takeInput);
            when(0, &FerryRun::runTick);
            when(25, &FerryRun::applySnapshot);
            if (ms_ > 500 && ms_ % 15 == 0) {
                showFrame();
            }
            for (const Record& record : game_.alsoOnServer) {
                if (timeOf(record) == now()) {
                    writer_.append(server_, record);
                }
            }
        }
        writer_.finish();
    }

private:
    [[nodiscard]] Time now(std::optional<int> ms = {}) const {
        return Time(std::chrono::milliseconds(ms.value_or(ms_)));
    }
    [[nodiscard]] std::size_t predictedRows() const { return game_.predictsSpinner ? 2 : 1; }

    [[nodiscard]] Body spinnerAt(int tick) const {
        if (game_.spinnerLeaves && tick % 40 >= 20) {
            const double turn = tick * kRadians;
            return {100 + tick - 5 * std::sin(turn), 50 + 5 * std::cos(turn), 1, 12.0 * tick};
        }
        return {0, 3, 1, 12.0 * tick, true};
    }

    /// The rows of the first so many of kBodies.
    [[nodiscard]] std::vector<Value> rowsOf(Where where, int tick,
                                            const std::vector<Body>& bodies) const {
        std::vector<Value> values;
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            const Body& body = bodies[index];
            const double half = body.yaw * kRadians / 2;
            for (const double each :
                 {body.x, body.y, body.z, 0.0, 0.0, std::sin(half), std::cos(half)}) {
                values.push_back(Value::real(each));
            }
            if (kBodies[index].kind == 0) {
                values.insert(values.end(),
                              {Value::entity(body.aboard ? FerryGame::kFerry : kNoEntity),
                               Value::real(body.fuel), Value{0x8000'0000'0000'0001U + tick / 50},
                               Value::integer(7), tick >= 100 ? Value::integer(8) : Value::absent(),
                               Value::absent()});
                if (game_.edit) {
                    game_.edit(where, kBodies[index].id, tick, std::span(values).last(kWidth));
                }
            }
        }
        return values;
    }

    Body stepped(Body body, int n, bool onClient) {
        body.x += 0.1 * (1 + n % 3) * (onClient && body.aboard ? game_.clientStride : 1) *
                  (n % 40 < 20 ? 1 : -1);
        body.yaw += onClient ? game_.clientTurn : 3;
        body.fuel -= 1;
        const std::map<int, double>& lifts = onClient ? game_.predictedLifts : game_.lifts;
        if (lifts.contains(n)) {
            body.z += lifts.at(n);
            const std::array<std::uint16_t, 1> fields{kZ};
            writer_.append(
                onClient ? client_ : server_,
                Influence{.time = now(),
                          .tick = {n},
                          .entity = FerryGame::kWalker,
                          .fields = fields,
                          .distance = lifts.at(n),
                          .reason = "lift",
                          .client = onClient ? kPlayer : kNoClient,
                          .epoch = onClient ? kCrossing : Epoch(),
                          .intent = onClient ? std::optional(IntentSeq{n}) : std::nullopt});
        }
        return body;
    }

    void predict(int n, bool replay) {
        predicted_[n] = stepped(predicted_[n - 1], n, true);
        std::vector bodies{predicted_[n], spinnerAt(newestTick_)};
        bodies.resize(predictedRows());
        if (!replay || game_.withReplays) {
            writer_.append(client_, PredictedState{now(),
                                                   kPlayer,
                                                   kCrossing,
                                                   {n},
                                                   IntentSeq{n},
                                                   replay,
                                                   std::span(kBodies).first(bodies.size()),
                                                   rowsOf(Where::Predicted, n, bodies)});
        }
    }

    void sendPacket(std::size_t side, Direction direction, int n) {
        const bool up = direction == Direction::Up;
        Packet packet{.time = now(),
                      .client = kPlayer,
                      .epoch = kCrossing,
                      .direction = direction,
                      .sequence = PacketSeq{n},
                      .bytes = 60};
        packet.fate = up == (side == server_) ? Fate::Accepted : packet.fate;
        if (up) {
            writer_.append(side, Intent{.time = now(),
                                        .client = kPlayer,
                                        .epoch = kCrossing,
                                        .sequence = {n},
                                        .tick = Tick{n}});
            packet.firstIntent = IntentSeq{n};
            packet.intentCount = 1;
            writer_.append(side, packet);
            return;
        }
        packet.snapshotTick = Tick{n};
        writer_.append(side, packet);
        Snapshot snapshot{.time = now(),
                          .client = kPlayer,
                          .epoch = kCrossing,
                          .tick = {n},
                          .packet = PacketSeq{n},
                          .full = true,
                          .lastIntent = IntentSeq{n}};
        snapshot.outcome = side == client_ ? SnapshotOutcome::Applied : snapshot.outcome;
        writer_.append(side, snapshot);
    }

    void makeInput(int n) {
        newestInput_ = n;
        sendPacket(client_, Direction::Up, n);
        predict(n, false);
    }

    void takeInput(int n) { sendPacket(server_, Direction::Up, n); }

    void runTick(int n) {
        writer_.append(server_, TickTiming{now(), {n}});
        writer_.append(server_, IntentApplied{now(), kPlayer, kCrossing, {n}, IntentSeq{n}});
        Body& body = actual_[n] = stepped(actual_[n - 1], n, false);
        if (game_.boards && (n == 60 || n == 140)) {
            body = {n == 60 ? -4.0 : 0, 0, n == 60 ? 1.0 : 0, body.yaw, n == 60, body.fuel};
        }
        writer_.append(
            server_,
            ServerState{
                now(), {n}, kBodies, rowsOf(Where::Server, n, {body, spinnerAt(n), ferryAt(n)})});
        sendPacket(server_, Direction::Down, n);
    }

    void applySnapshot(int n) {
        newestTick_ = n;
        Body start = sent(actual_[n]);
        sendPacket(client_, Direction::Down, n);
        writer_.append(client_,
                       ReceivedState{now(),
                                     kPlayer,
                                     kCrossing,
                                     {n},
                                     kBodies,
                                     rowsOf(Where::Received, n,
                                            {start, sent(spinnerAt(n)), sent(ferryAt(n))})});
        const Body own = predicted_[n];
        const double error = std::hypot(own.x - start.x, own.y - start.y, own.z - start.z);
        const bool turned = std::abs(std::remainder(own.yaw - start.yaw, 360)) > 1;
        const std::vector<Value> ours = rowsOf(Where::Predicted, n, {own});
        const std::vector<Value> theirs = rowsOf(Where::Received, n, {start});
        std::vector<Difference> differences;
        for (std::uint16_t slot = 0; slot <= kFuel; ++slot) {
            const bool wrong = slot == kParent
                                   ? own.aboard != start.aboard
                                   : std::abs(ours[slot].asReal() - theirs[slot].asReal()) > 1e-6;
            if (wrong && (turned || slot < kTurn || slot >= kParent)) {
                differences.push_back({slot, ours[slot], theirs[slot]});
            }
        }
        const bool corrects = !differences.empty() || error > 1e-6;
        start.fuel = game_.keepsFuel ? predicted_[newestInput_].fuel : start.fuel;
        const std::vector<Value> began =
            game_.losesFuelLater ? theirs : rowsOf(Where::Predicted, n, {start});
        if (game_.withReconciles) {
            writer_.append(
                client_,
                Reconcile{.time = now(),
                          .client = kPlayer,
                          .epoch = kCrossing,
                          .tick = {n},
                          .entity = FerryGame::kWalker,
                          .ackedIntent = IntentSeq{n},
                          .decision = corrects ? Decision::Corrected : Decision::Matched,
                          .replayed = corrects ? static_cast<std::uint32_t>(newestInput_ - n) : 0,
                          .magnitude = error,
                          .differences = differences,
                          .start = std::span(began).first(
                              corrects && game_.recordsStart ? began.size() : 0)});
        }
        predicted_[n] = corrects ? start : own;
        for (int input = n + 1; corrects && input <= newestInput_; ++input) {
            predict(input, true);
        }
    }

    void showFrame() {
        const double tick = (ms_ - 125) / 50.0;
        const int whole = static_cast<int>(tick);
        const auto blended = [&](Body from, Body to, bool longWay) {
            const double share =
                from.aboard == to.aboard || game_.blendsAcrossParents ? tick - whole : 0;
            // With no regard to the sign, a blend of quaternions takes the short way round 720.
            const double turn = std::remainder(to.yaw - from.yaw, longWay ? 720 : 360);
            return Body{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share), from.z,
                        from.yaw + share * turn, from.aboard};
        };
        auto rows = kBodies;
        rows[0].mode = DisplayMode::Predicted;
        rows[1].mode = rows[2].mode = DisplayMode::Interpolated;
        const std::vector bodies{
            predicted_[newestInput_],
            blended(sent(spinnerAt(whole)), sent(spinnerAt(whole + 1)), game_.blendsLongWay),
            blended(sent(ferryAt(whole)), sent(ferryAt(whole + 1)), false)};
        writer_.append(client_, Frame{.time = now(),
                                      .client = kPlayer,
                                      .epoch = kCrossing,
                                      .renderTick = tick,
                                      .predictedTick = newestInput_,
                                      .rows = rows,
                                      .values = rowsOf(Where::Shown, whole, bodies)});
    }

    const FerryGame& game_;
    RecordingWriter writer_;
    std::size_t client_;
    std::size_t server_;
    int ms_ = 0;
    int newestInput_ = 0;
    int newestTick_ = 0;
    std::map<int, Body> actual_;
    std::map<int, Body> predicted_;
};

} // namespace

Match FerryGame::play(const std::filesystem::path& file) const {
    FerryRun(*this, file).run();
    return Match::open(file);
}

} // namespace syncscope::test

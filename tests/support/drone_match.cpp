#include "support/drone_match.hpp"

#include <algorithm>

namespace syncscope::test {
namespace {

constexpr std::int64_t kTransitTicks = 2;
constexpr std::int64_t kLeadTicks = 3;
constexpr std::int64_t kViewDelayTicks = 6;
constexpr std::int64_t kCorrectionTick = 203;
constexpr double kFadeTicks = 8;
constexpr double kPush = 1.5;
constexpr std::array kDroneRows{EntityRow{.id = DroneMatch::kOwn},
                                EntityRow{.id = DroneMatch::kOther}};
constexpr std::array kOwnIds{DroneMatch::kOwn};

Description droneGame() {
    const auto axis = [](const char* name, Role role) {
        return Field{.name = name,
                     .unit = "m",
                     .min = -500,
                     .max = 500,
                     .step = 1.0 / 128,
                     .predicted = true,
                     .role = role};
    };
    return {.name = "drones",
            .tickRate = 64,
            .kinds = {{"drone",
                       {axis("x", Role::PositionX),
                        axis("y", Role::PositionY),
                        axis("z", Role::PositionZ),
                        {.name = "fuel",
                         .type = FieldType::Integer,
                         .unit = "l",
                         .max = 99,
                         .visibility = Visibility::Owner}}}},
            .intents = {{"fly", {{.name = "thrust", .type = FieldType::Bool}}}},
            .map = {.boundary = {{-10, -20}, {90, -20}, {90, 20}, {-10, 20}}, .up = Axis::Y}};
}

std::vector<Value> ownDrone(double tick, double pushed) {
    return {Value::real(tick / 8), Value::real(2), Value::real(-4 + pushed), Value::integer(55)};
}

std::vector<Value> otherDrone(double tick, double lift, std::int64_t fuel) {
    return {Value::real(20 - tick / 32), Value::real(3 + lift), Value::real(10),
            Value::integer(fuel)};
}

std::vector<Value> bothDrones(std::vector<Value> own, const std::vector<Value>& other) {
    own.insert(own.end(), other.begin(), other.end());
    return own;
}

std::vector<Value> worldAt(Tick tick, std::int64_t otherFuel) {
    const auto at = static_cast<double>(tick.value);
    return bothDrones(ownDrone(at, tick.value >= DroneMatch::kPushTick ? kPush : 0),
                      otherDrone(at, 0, otherFuel));
}

/// The client's first intents are for tick 3.
std::optional<IntentSeq> lastIntentOf(Tick tick) {
    return tick.value >= kLeadTicks ? std::optional(IntentSeq{2 * tick.value}) : std::nullopt;
}

Packet downPacket(Time time, Tick tick, Fate fate) {
    return {.time = time,
            .client = DroneMatch::kClient,
            .direction = Direction::Down,
            .sequence = PacketSeq{tick.value / 3},
            .bytes = DroneMatch::kDownBytes,
            .fate = fate,
            .snapshotTick = tick};
}

Snapshot droneSnapshot(Time time, Tick tick, SnapshotOutcome outcome) {
    return {.time = time,
            .client = DroneMatch::kClient,
            .tick = tick,
            .packet = PacketSeq{tick.value / 3},
            .full = true,
            .lastIntent = lastIntentOf(tick),
            .outcome = outcome};
}

/// The packet that the client sends at a tick, with its ack and its intents.
void reportUp(Tap& tap, Time time, std::int64_t sentAt, Fate fate) {
    const Tick meantFor{sentAt + kLeadTicks};
    const IntentSeq first = *lastIntentOf(meantFor) - 1;
    const auto reportIntents = [&] {
        for (const IntentSeq sequence : {first, first + 1}) {
            tap.record(Intent{.time = time,
                              .client = DroneMatch::kClient,
                              .sequence = sequence,
                              .tick = meantFor,
                              .viewTick = static_cast<double>(sentAt - kViewDelayTicks),
                              .values = std::array{Value::integer(1)}});
        }
    };
    if (fate == Fate::Sent) {
        reportIntents();
    }
    tap.record(Packet{.time = time,
                      .client = DroneMatch::kClient,
                      .direction = Direction::Up,
                      .sequence = PacketSeq{sentAt},
                      .bytes = DroneMatch::kUpBytes,
                      .fate = fate,
                      .firstIntent = first,
                      .intentCount = 2});
    if (sentAt >= kTransitTicks) {
        constexpr std::int64_t kLost = DroneMatch::kLostSnapshot / 3;
        const std::int64_t due = (sentAt - kTransitTicks) / 3;
        Ack ack{.time = time,
                .client = DroneMatch::kClient,
                .packet = PacketSeq{sentAt},
                .ackedPacket = PacketSeq{due == kLost ? due - 1 : due}};
        for (std::int64_t bit = 0; bit < std::min<std::int64_t>(8, ack.ackedPacket->value); ++bit) {
            ack.ackedBefore |= ack.ackedPacket->value - 1 - bit == kLost ? 0 : 1U << bit;
        }
        tap.record(ack);
    }
    if (fate != Fate::Sent) {
        reportIntents();
    }
}

void reportJoining(Tap& tap, Time time) {
    tap.record(Connection{.time = time, .client = DroneMatch::kClient, .playerName = "<b>Ada</b>"});
    tap.record(Control{.time = time, .client = DroneMatch::kClient, .entities = kOwnIds});
}

} // namespace

SideInfo DroneMatch::serverInfo() {
    return {.matchId = "drones-1", .description = droneGame(), .supplies = RecordSet::all()};
}

SideInfo DroneMatch::clientInfo() {
    SideInfo info = serverInfo();
    info.role = SideRole::Client;
    info.client = kClient;
    return info;
}

Time DroneMatch::serverTime(std::int64_t tick) const {
    return Time(std::chrono::seconds(1)) + tick * kTick;
}

Time DroneMatch::clientTime() const {
    return serverTime(now_) + std::chrono::seconds(500);
}

void DroneMatch::playUntil(std::int64_t tick) {
    for (; now_ <= tick; ++now_) {
        serverTick();
        clientTick();
    }
}

void DroneMatch::serverTick() {
    const Time time = serverTime(now_);
    const Tick tick{now_};
    server_.record(TickTiming{.time = time, .tick = tick, .duration = Micros(100)});
    if (now_ == 0) {
        reportJoining(server_, time);
    }
    if (now_ >= kTransitTicks) {
        reportUp(server_, time, now_ - kTransitTicks, Fate::Accepted);
    }
    if (const auto last = lastIntentOf(tick)) {
        for (const IntentSeq sequence : {*last - 1, *last}) {
            server_.record(IntentApplied{.time = time,
                                         .client = kClient,
                                         .tick = tick,
                                         .sequence = sequence,
                                         .arrival = serverTime(now_ - 1)});
        }
    }
    if (now_ == kPushTick) {
        server_.record(Influence{.time = time,
                                 .tick = tick,
                                 .entity = kOwn,
                                 .fields = std::array<std::uint16_t, 1>{2},
                                 .distance = kPush,
                                 .reason = "gust"});
    }
    if (now_ == kShotTick) {
        const auto seen = static_cast<double>(now_ - kLeadTicks - kViewDelayTicks);
        server_.record(Rewind{.time = time,
                              .client = kClient,
                              .action = ActionId{1},
                              .intent = lastIntentOf(tick),
                              .tick = tick,
                              .claimedTick = seen,
                              .usedTick = seen,
                              .target = kOther,
                              .targetValues = otherDrone(seen, 0, 80),
                              .hit = true});
    }
    server_.record(
        ServerState{.time = time, .tick = tick, .rows = kDroneRows, .values = worldAt(tick, 80)});
    if (now_ % 3 == 0) {
        sendSnapshot();
    }
}

void DroneMatch::sendSnapshot() {
    static constexpr std::array kCosts{Cost{.part = Part::IpUdp, .bits = 224},
                                       Cost{.part = Part::Field, .field = 0, .bits = 40},
                                       Cost{.part = Part::Field, .field = 2, .bits = 16}};
    Packet packet = downPacket(serverTime(now_), Tick{now_}, Fate::Sent);
    packet.costs = kCosts;
    server_.record(packet);
    server_.record(droneSnapshot(serverTime(now_), Tick{now_}, SnapshotOutcome::Sent));
}

void DroneMatch::clientTick() {
    if (now_ == 0) {
        reportJoining(client_, clientTime());
    }
    if (const std::int64_t sent = now_ - kTransitTicks;
        sent >= 0 && sent % 3 == 0 && sent != kLostSnapshot) {
        applySnapshot(Tick{sent});
    }
    reportUp(client_, clientTime(), now_, Fate::Sent);
    const IntentSeq last = *lastIntentOf(Tick{now_ + kLeadTicks});
    predict(last - 1, false);
    predict(last, false);
    if (marked_ && now_ == kMarkTick) {
        client_.record(
            Mark{.time = clientTime(), .client = kClient, .text = "I got <i>pushed</i>"});
    }
    if (now_ >= kViewDelayTicks) {
        render(0);
        render(0.5);
    }
}

void DroneMatch::applySnapshot(Tick tick) {
    const Time time = clientTime();
    newestSnapshot_ = tick.value;
    client_.record(downPacket(time, tick, Fate::Accepted));
    client_.record(droneSnapshot(time, tick, SnapshotOutcome::Applied));
    client_.record(ReceivedState{.time = time,
                                 .client = kClient,
                                 .tick = tick,
                                 .rows = kDroneRows,
                                 .values = worldAt(tick, 0)});
    const auto acked = lastIntentOf(tick);
    Reconcile reconcile{.time = time,
                        .client = kClient,
                        .tick = tick,
                        .entity = kOwn,
                        .ackedIntent = acked,
                        .comparedIntent = acked,
                        .decision = acked ? Decision::Matched : Decision::Adopted};
    if (now_ != kCorrectionTick) {
        client_.record(reconcile);
        return;
    }
    const IntentSeq newest = *lastIntentOf(Tick{now_ - 1 + kLeadTicks});
    const std::array differences{Difference{2, Value::real(-4), Value::real(-4 + kPush)}};
    reconcile.decision = Decision::Corrected;
    reconcile.firstReplayed = *acked + 1;
    reconcile.replayed = static_cast<std::uint32_t>(newest - *acked);
    reconcile.magnitude = reconcile.visibleJump = kPush;
    reconcile.differences = differences;
    client_.record(reconcile);
    for (IntentSeq intent = *acked + 1; intent <= newest; ++intent) {
        predict(intent, true);
    }
}

void DroneMatch::predict(IntentSeq intent, bool replay) {
    client_.record(PredictedState{.time = clientTime(),
                                  .client = kClient,
                                  .tick = Tick{(intent.value + 1) / 2},
                                  .intent = intent,
                                  .replay = replay,
                                  .rows = std::span(kDroneRows).first(1),
                                  .values = ownDrone(static_cast<double>(intent.value) / 2,
                                                     now_ >= kCorrectionTick ? kPush : 0)});
}

void DroneMatch::render(double share) {
    const double now = static_cast<double>(now_) + share;
    const double renderTick = now - kViewDelayTicks;
    const double predictedTick = now + kLeadTicks - 1;
    const double faded = std::clamp((now - kCorrectionTick) / kFadeTicks, 0.0, 1.0);
    const double depth = static_cast<double>(newestSnapshot_) - renderTick;
    const bool fading = now_ >= kCorrectionTick && faded < 1;
    const std::array rows{
        EntityRow{.id = kOwn, .mode = fading ? DisplayMode::Smoothed : DisplayMode::Predicted},
        EntityRow{.id = kOther,
                  .mode = depth < 0 ? DisplayMode::Extrapolated : DisplayMode::Interpolated}};
    client_.record(
        Frame{.time = clientTime() + fromSeconds(share / 64),
              .client = kClient,
              .renderTick = renderTick,
              .predictedTick = predictedTick,
              .bufferDepth = fromSeconds(depth / 64),
              .rows = rows,
              .values = bothDrones(
                  ownDrone(predictedTick, kPush * faded),
                  otherDrone(renderTick, renderTick >= 400 && renderTick <= 410 ? 0.25 : 0, 0))});
}

} // namespace syncscope::test

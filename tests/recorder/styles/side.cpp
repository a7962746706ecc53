#include "recorder/styles/side.hpp"

#include <syncscope/schema/view_hash.hpp>

#include <cmath>

namespace syncscope::styles {
namespace {

enum EntityKind : std::uint16_t { SkiffKind, BargeKind, BeaconKind };
constexpr std::array<std::size_t, 3> kRowWidths{8, 2, 3};

Description descriptionOf(const Netcode& net) {
    const double steps = net.rounding == Rounding::None ? 0 : 1;
    const double slack = net.exactComparison ? 0 : 1;
    const auto real = [&](const char* name, const char* unit, double step, double tolerance,
                          Role role = Role::None) {
        return Field{.name = name,
                     .unit = unit,
                     .step = step * steps,
                     .tolerance = tolerance * slack,
                     .role = role,
                     .ownerStep =
                         net.rounding == Rounding::Others ? std::optional(0.0) : std::nullopt};
    };
    const auto integer = [](const char* name, const char* unit = "", Role role = Role::None) {
        return Field{.name = name, .type = FieldType::Integer, .unit = unit, .role = role};
    };
    const Field east = real("east", "cm", kPlaceStep, 1, Role::PositionX);
    const Field north = real("north", "cm", kPlaceStep, 1, Role::PositionY);
    Field heading = real("heading", "deg", kHeadingStep, 0.25, Role::Facing);
    heading.type = FieldType::Angle;
    heading.max = 360;

    Layout skiff{"skiff",
                 {east, north, real("speed_east", "cm/s", kSpeedStep, 2),
                  real("speed_north", "cm/s", kSpeedStep, 2), heading, integer("boost_wait", "ms"),
                  integer("hull", "", Role::Health), integer("warps")}};
    for (Field& field : std::span(skiff.fields).first(Hull)) {
        field.predicted = net.style != Style::Unpredicted;
    }
    Layout helm{
        "helm",
        {integer("throttle"), integer("rudder"), {.name = "boost", .type = FieldType::Bool}}};
    if (net.style == Style::Commands) {
        helm.fields.push_back({.name = "barge_clock", .unit = "ticks"});
    }
    return {
        .name = "skiffs",
        .tickRate = net.tickRate,
        .kinds = {skiff, {"barge", {east, north}}, {"beacon", {east, north, integer("charge")}}},
        .intents = {helm},
        .events = {{"splash", {{.name = "hit", .type = FieldType::Bool}}}},
        .map = {.boundary = {{0, 0}, {kPondEast, 0}, {kPondEast, kPondNorth}, {0, kPondNorth}}}};
}

RecordSet suppliesOf(const Setup& setup, bool ofServer) {
    using Kind = RecordKind;
    const bool predicts = setup.netcode.style != Style::Unpredicted;
    const bool play = setup.depth != Depth::State;
    const bool decisions = play && setup.depth != Depth::Values;
    RecordSet kinds = RecordSet::of({Kind::Connection, Kind::Packet, Kind::Snapshot});
    for (const auto& [kind, supplied] : std::initializer_list<std::pair<Kind, bool>>{
             {Kind::Control, predicts},
             {Kind::Intent, play},
             {Kind::Ack, play},
             {Kind::Action, play},
             {Kind::Event, play},
             {Kind::Rewind, ofServer && play},
             {Kind::ServerState, ofServer},
             {Kind::TickTiming, ofServer && play},
             {Kind::IntentApplied, ofServer && play},
             {Kind::Influence, ofServer && decisions},
             {Kind::ReceivedState, !ofServer},
             {Kind::PredictedState, !ofServer && predicts},
             {Kind::Frame, !ofServer && play},
             {Kind::Reconcile, !ofServer && decisions && setup.netcode.reconciles()}}) {
        if (supplied) {
            kinds.add(kind);
        }
    }
    return kinds;
}

} // namespace

std::vector<Value> rowOf(const Skiff& skiff) {
    return {Value::real(skiff.east),      Value::real(skiff.north),
            Value::real(skiff.speedEast), Value::real(skiff.speedNorth),
            Value::real(skiff.heading),   Value::integer(skiff.boostWaitMs),
            Value::integer(skiff.hull),   Value::integer(skiff.warps)};
}

void Batch::addSkiff(std::size_t player, const Skiff& skiff, std::uint8_t flags) {
    rows.push_back({.id = skiffId(player), .kind = SkiffKind, .flags = flags});
    std::ranges::copy(rowOf(skiff), std::back_inserter(values));
}

std::uint32_t Batch::hash() const {
    ViewHash hash;
    std::span<const Value> rest = values;
    for (const EntityRow& row : rows) {
        hash.add(row.id, row.kind, rest.first(kRowWidths[row.kind]));
        rest = rest.subspan(kRowWidths[row.kind]);
    }
    return hash.value();
}

Batch batchOf(const World& world, const std::optional<World>& before) {
    const std::uint8_t flags = before ? 0 : EntityRow::kSpawned;
    Batch batch;
    for (std::size_t player = 0; player < kPlayers; ++player) {
        const Skiff& skiff = world.skiffs[player];
        const bool warped = before && before->skiffs[player].warps != skiff.warps;
        batch.addSkiff(player, skiff, warped ? EntityRow::kTeleported : flags);
    }
    batch.rows.push_back({.id = kBargeId, .kind = BargeKind, .flags = flags});
    batch.values.insert(batch.values.end(),
                        {Value::real(world.bargeEast), Value::real(kBargeNorth)});
    for (std::size_t beacon = 0; beacon < kBeacons; ++beacon) {
        batch.rows.push_back({.id = {50 + beacon}, .kind = BeaconKind, .flags = flags});
        batch.values.insert(batch.values.end(),
                            {Value::real(600 * static_cast<double>(beacon + 1)),
                             Value::real(kPondNorth), Value::integer(world.beaconCharges[beacon])});
    }
    return batch;
}

SideInfo sideInfoOf(const Setup& setup, std::optional<std::size_t> player) {
    return {.matchId = "skiffs-" + std::to_string(setup.seed),
            .role = player ? SideRole::Client : SideRole::Server,
            .client = player ? clientOfPlayer(*player) : kNoClient,
            .description = descriptionOf(setup.netcode),
            .supplies = suppliesOf(setup, !player),
            .buildLabel = setup.build};
}

void Side::recordInput(std::size_t player, const Input& input) {
    const Netcode& net = setup_.netcode;
    const std::array values{Value::integer(input.controls.throttle),
                            Value::integer(input.controls.rudder),
                            Value::integer(input.controls.boost ? 1 : 0), Value::real(input.tick)};
    const bool claims = net.style == Style::Owned;
    const std::vector<Value> claimed = claims ? rowOf(input.pose) : std::vector<Value>();
    record(Intent{.client = clientOfPlayer(player),
                  .sequence = input.number,
                  .tick = net.locksToTicks() ? std::optional(Tick{std::llround(input.tick)})
                                             : std::nullopt,
                  .viewTick = input.viewTick,
                  .duration = net.recordsDuration ? std::optional(input.duration) : std::nullopt,
                  .values = std::span(values).first(description().intents[0].fields.size()),
                  .claimedEntity = claims ? skiffId(player) : kNoEntity,
                  .claimed = claimed});
}

std::optional<std::uint32_t> Side::hashOf(const World& view) const {
    const bool hashes = setup_.depth == Depth::Full || setup_.depth == Depth::Server;
    return hashes ? std::optional(batchOf(view, {}).hash()) : std::nullopt;
}

} // namespace syncscope::styles

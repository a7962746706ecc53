#include "netcore/rig/tanks.hpp"

namespace syncscope::netcore::rig {
namespace {

Field coordinate(const char* name, Role role) {
    return {.name = name,
            .unit = "m",
            .max = 1000,
            .step = kPositionStep,
            .threshold = kPositionThreshold,
            .predicted = true,
            .role = role};
}

} // namespace

Tanks::Tanks(double tickRate) : Game("tanks", tickRate) {
    tank = addKind<Tank>(
        "tank",
        {{&Tank::x, coordinate("x", Role::PositionX)},
         {&Tank::y, coordinate("y", Role::PositionY)},
         {&Tank::heading,
          {.name = "heading", .type = FieldType::Angle, .max = 360, .step = 1, .predicted = true}},
         {&Tank::health, {.name = "health", .max = 1000, .role = Role::Health}},
         {&Tank::stunnedUntil, {.name = "stunned_until"}},
         {&Tank::level, {.name = "level", .max = 30, .layer = SyncLayer::Slow}},
         {&Tank::plan, {.name = "plan", .max = 99, .visibility = Visibility::Team}},
         {&Tank::ammo, {.name = "ammo", .max = 99, .visibility = Visibility::Owner}},
         {&Tank::secret, {.name = "secret", .max = 99, .visibility = Visibility::Server}}});
    drive = setIntent<Drive>(
        "drive",
        {{&Drive::dx, {.name = "dx", .min = -1, .max = 1}},
         {&Drive::dy, {.name = "dy", .min = -1, .max = 1}},
         {&Drive::trick, {.name = "trick", .enumerants = {"none", "fire", "blink"}}}},
        {.clearOneOffs = [](Drive& input) { input.trick = Trick::None; },
         .actionName =
             [](const Drive& input) { return input.trick == Trick::Fire ? "fire" : "blink"; }});
    hit = addEvent<Hit>(
        "hit", {{&Hit::victim, {.name = "victim"}}, {&Hit::damage, {.name = "damage", .max = 999}}},
        [](Hit& into, const Hit& next) {
            into.damage += into.victim == next.victim ? next.damage : 0;
            return into.victim == next.victim;
        });
    ping = addEvent<Ping>("ping", {{&Ping::serial, {.name = "serial"}}});
    setStep(tank, drive, &Tanks::step);
}

void Tanks::step(Tank& state, const Drive& input, Step& context) {
    if (context.tick < state.stunnedUntil) {
        return;
    }
    state.x += kTankSpeed * input.dx * context.seconds;
    state.y += kTankSpeed * input.dy * context.seconds;
    if (input.dx != 0) {
        state.heading = input.dx > 0 ? 0 : 180;
    }
    if (input.trick == Trick::Blink) {
        state.y += state.y > 500 ? -kBlinkDistance : kBlinkDistance;
        context.teleported = true;
    }
}

} // namespace syncscope::netcore::rig

#include <syncscope/moba/arena.hpp>
#include <syncscope/moba/game.hpp>
#include <syncscope/moba/rules.hpp>

namespace syncscope::moba {
namespace {

template <class T>
using Members = std::vector<netcore::Member<T>>;

constexpr double kMostHealth = 9999;

Field place(const char* name, double step) {
    return {.name = name, .unit = "m", .max = kArenaMetres, .step = step};
}

Field count(const char* name, double most = 0) {
    return {.name = name, .max = most};
}

Field timer(const char* name) {
    return {.name = name, .unit = "tick"};
}

template <class Enum>
Field choice(const char* name, Enum last) {
    Field field{.name = name};
    for (int value = 0; value <= static_cast<int>(last); ++value) {
        field.enumerants.emplace_back(nameOf(static_cast<Enum>(value)));
    }
    return field;
}

Field as(Role role, Field field) {
    field.role = role;
    return field;
}

Field slow(Field field) {
    field.layer = SyncLayer::Slow;
    return field;
}

Field only(Visibility visibility, Field field) {
    field.visibility = visibility;
    return field;
}

/// For all that the step writes, and all that it reads which the server may change.
Field predicted(Field field, bool isPredicted = true) {
    field.predicted = isPredicted;
    return field;
}

/// The members of a Body, which `bind(member, field)` finds in a `T`.
template <class T, class Bind>
Members<T> bodyMembers(Bind bind) {
    constexpr bool kIsHero = std::is_same_v<T, Hero>;
    const auto axis = [](const char* name, Role role) {
        Field field = predicted(as(role, place(name, kPositionStep)), kIsHero);
        field.threshold = kPositionThreshold;
        return field;
    };
    // atan2 may differ in its last bit between machines, so one step of facing is no error.
    const Field facing{.name = "facing",
                       .type = FieldType::Angle,
                       .unit = "deg",
                       .max = 360,
                       .step = 360.0 / 256,
                       .tolerance = 1.5};
    const Field radius{.name = "radius", .unit = "m", .max = 3, .step = 0.05};
    return {bind(&Body::x, axis("x", Role::PositionX)),
            bind(&Body::y, axis("y", Role::PositionY)),
            bind(&Body::facing, predicted(as(Role::Facing, facing), kIsHero)),
            bind(&Body::radius, slow(as(Role::Radius, radius))),
            bind(&Body::team, slow(as(Role::Team, choice("team", Team::Red)))),
            bind(&Body::health, as(Role::Health, count("health", kMostHealth))),
            bind(&Body::maxHealth, slow(as(Role::MaxHealth, count("max_health", kMostHealth)))),
            bind(&Body::target, Field{.name = "target"})};
}

Members<Body> creepMembers() {
    return bodyMembers<Body>(
        [](auto member, const Field& field) { return netcore::Member<Body>(member, field); });
}

Members<Hero> heroMembers() {
    Members<Hero> members = bodyMembers<Hero>([](auto member, const Field& field) {
        return netcore::Member<Hero>(&Hero::body, member, field);
    });
    const Field speed{.name = "speed", .unit = "m/s", .max = 12, .step = 0.1};
    members.insert(members.end(),
                   {{&Hero::player, slow(as(Role::Label, count("player", kMaxPlayers)))},
                    {&Hero::mana, only(Visibility::Team, count("mana", kMaxMana))},
                    {&Hero::level, slow(count("level", kMaxLevel))},
                    {&Hero::experience, only(Visibility::Owner, count("experience"))},
                    {&Hero::gold, only(Visibility::Owner, count("gold"))},
                    {&Hero::kills, slow(count("kills"))},
                    {&Hero::deaths, slow(count("deaths"))},
                    {&Hero::boots, slow(count("boots", kMaxRank))},
                    {&Hero::blade, slow(count("blade", kMaxRank))},
                    {&Hero::amulet, slow(count("amulet", kMaxRank))},
                    {&Hero::speed, predicted(slow(only(Visibility::Owner, speed)))},
                    {&Hero::respawnsAt, predicted(timer("respawns_at"))},
                    {&Hero::stunEnds, predicted(timer("stun_ends"))},
                    {&Hero::silenceEnds, predicted(timer("silence_ends"))},
                    {&Hero::slowEnds, predicted(timer("slow_ends"))},
                    {&Hero::windUpEnds, timer("wind_up_ends")},
                    {&Hero::boltReady, only(Visibility::Owner, timer("bolt_ready"))},
                    {&Hero::shockwaveReady, only(Visibility::Owner, timer("shockwave_ready"))},
                    {&Hero::blinkReady, predicted(only(Visibility::Owner, timer("blink_ready")))},
                    {&Hero::smiteReady, only(Visibility::Owner, timer("smite_ready"))}});
    return members;
}

Members<Input> inputMembers() {
    return {{&Input::walking, {.name = "walking"}},
            {&Input::goal, &Vec2::x, place("goal_x", 0.125)},
            {&Input::goal, &Vec2::y, place("goal_y", 0.125)},
            {&Input::target, {.name = "target"}},
            {&Input::command, choice("command", Command::Amulet)},
            {&Input::aim, &Vec2::x, place("aim_x", 0.01)},
            {&Input::aim, &Vec2::y, place("aim_y", 0.01)}};
}

/// A pack of minions shows as one number, but a hero's blow and a critical one stay apart.
bool mergeDamage(Damage& into, const Damage& next) {
    if (into.target != next.target || into.hero != next.hero || into.critical != next.critical) {
        return false;
    }
    into.amount += next.amount;
    return true;
}

} // namespace

Moba::Moba() : Game("moba", kTickRate, arenaOutline()) {
    hero = addKind("hero", heroMembers());
    minion = addKind("minion", creepMembers());
    tower = addKind("tower", creepMembers());
    score = addKind<Score>(
        "score", {{&Score::kills, slow(count("kills"))}, {&Score::towers, slow(count("towers"))}});

    input =
        setIntent<Input>("order", inputMembers(),
                         {.clearOneOffs = [](Input& order) { order.command = Command::None; },
                          .actionName = [](const Input& order) { return nameOf(order.command); }});
    setStep(hero, input, stepHero);

    damage = addEvent<Damage>("damage",
                              {{&Damage::target, {.name = "target"}},
                               {&Damage::hero, {.name = "hero"}},
                               {&Damage::amount, count("amount", kMostHealth)},
                               {&Damage::critical, {.name = "critical"}}},
                              mergeDamage);
    cast = addEvent<Cast>("cast", {{&Cast::skill, choice("skill", Command::Smite)},
                                   {&Cast::from, &Vec2::x, place("from_x", 0.125)},
                                   {&Cast::from, &Vec2::y, place("from_y", 0.125)},
                                   {&Cast::to, &Vec2::x, place("to_x", 0.125)},
                                   {&Cast::to, &Vec2::y, place("to_y", 0.125)},
                                   {&Cast::hit, {.name = "hit"}}});
    kill = addEvent<Kill>("kill", {{&Kill::victim, {.name = "victim"}},
                                   {&Kill::team, choice("team", Team::Red)},
                                   {&Kill::hero, {.name = "hero"}}});
    buff = addEvent<BuffChange>("buff", {{&BuffChange::target, {.name = "target"}},
                                         {&BuffChange::buff, choice("buff", Buff::Slow)},
                                         {&BuffChange::added, {.name = "added"}}});
}

const Moba& game() {
    static const Moba instance;
    return instance;
}

} // namespace syncscope::moba

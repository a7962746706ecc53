#include "netcore/rig/random_game.hpp"

namespace syncscope::test {
namespace {

using namespace netcore;

template <class T>
T oneOf(Random& random, std::initializer_list<T> choices) {
    return choices.begin()[random.below(choices.size())];
}

Field randomField(Random& random, std::size_t index) {
    Field field{.name = "f" + std::to_string(index),
                .type = static_cast<FieldType>(random.below(6)),
                .count = oneOf<std::uint16_t>(random, {1, 1, 1, 3}),
                .min = oneOf(random, {0.0, 0.0, -180.0, 0.3, -1e18}),
                .step = oneOf(random, {0.0, 0.01, 0.25, 1.7, 1e-12, 1000.0}),
                .threshold = oneOf(random, {0.0, 0.0, 3.0}),
                .layer = random.chance(0.3) ? SyncLayer::Slow : SyncLayer::Dynamic,
                .visibility = static_cast<Visibility>(random.chance(0.5) ? 0 : random.below(4))};
    field.max = oneOf(random, {0.5, 1.0, 180.0, 70'000.0, 1e19});
    if (field.type != FieldType::Angle && random.chance(0.3)) {
        field.max = field.min;
    }
    field.enumerants.resize(field.type == FieldType::Enum ? 1 + random.below(9) : 0);
    return field;
}

Value randomValue(Random& random, const Field& field, Value before) {
    if (random.chance(0.1)) {
        return {oneOf<std::uint64_t>(random, {0, 1, UINT64_MAX, 1ULL << 63U, INT64_MAX,
                                              Value::real(HUGE_VAL).bits, random.next()})};
    }
    if (field.isReal()) {
        return Value::real(random.chance(0.8) ? before.asReal() + random.between(-1, 2)
                                              : random.between(-200, 200));
    }
    return {random.chance(0.5) ? before.bits + random.below(5) - 2 : random.below(40)};
}

} // namespace

Description randomGame(Random& random) {
    Description game;
    game.map.up = random.chance(0.5) ? Axis::Y : Axis::Z;
    for (std::uint64_t kinds = 1 + random.below(4); kinds > 0; --kinds) {
        Layout& layout = game.kinds.emplace_back(Layout{.name = std::to_string(kinds)});
        for (std::uint64_t fields = random.below(9); fields > 0; --fields) {
            layout.fields.push_back(randomField(random, fields));
        }
        const std::array roles{Role::PositionY, Role::Facing, Role::PositionX, Role::PositionZ};
        for (std::size_t at = 0; layout.fields.size() >= roles.size() && at < roles.size(); ++at) {
            Field& field = layout.fields[at];
            field.role = roles[at];
            field.count = 1;
            if (field.role == Role::Facing && field.min < field.max) {
                field.type = FieldType::Angle;
            }
        }
    }
    return game;
}

CodecSettings randomSettings(Random& random) {
    return {.deltas = random.chance(0.9),
            .quantising = random.chance(0.8),
            .entropyCoding = random.chance(0.8),
            .maxBaselineAge = fromSeconds(oneOf(random, {0.2, 2.0, 2.0}))};
}

void stir(CodecRig& rig, const Description& game, Random& random) {
    std::erase_if(rig.actors, [&](const auto&) { return random.chance(0.03); });
    for (std::uint64_t spawns = random.below(rig.actors.empty() ? 40 : 3); spawns > 0; --spawns) {
        const auto kind = static_cast<std::uint16_t>(random.below(game.kinds.size()));
        const auto id = oneOf(random, {random.below(40), random.below(40), random.next() / 2,
                                       UINT64_MAX - 1 - random.below(3)});
        rig.actors[id] = {.kind = kind,
                          .values = std::vector<Value>(game.kinds[kind].width()),
                          .flags = EntityRow::kSpawned};
    }
    for (auto& [id, actor] : rig.actors) {
        const double restlessness = oneOf(random, {0.0, 0.2, 0.9});
        Value* value = actor.values.data();
        for (const Field& field : game.kinds[actor.kind].fields) {
            for (int element = 0; element < field.count; ++element, ++value) {
                *value = random.chance(restlessness) ? randomValue(random, field, *value) : *value;
            }
        }
        if (random.chance(0.03)) {
            actor.flags |= EntityRow::kTeleported;
        }
        if (random.chance(0.1)) {
            actor.hidden = random.chance(0.2);
            actor.access = static_cast<Access>(random.below(3));
            actor.pace = static_cast<Pace>(random.below(3));
            actor.priority = oneOf(random, {0.5F, 1.0F, 3.0F});
        }
    }
}

} // namespace syncscope::test

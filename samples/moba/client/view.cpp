#include <syncscope/moba/game.hpp>
#include <syncscope/moba/view.hpp>

namespace syncscope::moba {

void View::read(const netcore::Scene& scene) {
    const Moba& tables = game();
    tick = {static_cast<std::int64_t>(std::ceil(scene.predictedTick))};
    self = scene.find(tables.hero, scene.own);
    units.clear();
    for (const netcore::ShownEntity& entity : scene.entities) {
        Unit unit{entity.id};
        if (entity.kind == tables.minion.index) {
            unit.body = tables.minion.read(entity.values);
        } else if (entity.kind == tables.tower.index) {
            unit = {entity.id, Unit::Type::Tower, tables.tower.read(entity.values)};
        } else if (entity.kind == tables.hero.index) {
            unit = {entity.id, Unit::Type::Hero, tables.hero.read(entity.values).body};
        }
        if (unit.body.alive()) {
            units.push_back(unit);
        }
    }
}

const Unit* View::find(EntityId id) const {
    const auto found = std::ranges::lower_bound(units, id, {}, &Unit::id);
    return found != units.end() && found->id == id ? &*found : nullptr;
}

} // namespace syncscope::moba

#include "state/name_search.hpp"

#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/facts.hpp>

#include <set>

namespace syncscope::inspector {

bool selectByName(Session& session, const QString& text) {
    const Match& match = session.match();
    const std::string name = text.toStdString();
    std::set<EntityId> exact;
    std::set<EntityId> partial;
    const EntityId meant = recorder::entityMeant(match, name);
    for (const recorder::SceneLayer& layer : session.scene().layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (entity.row.id == meant) {
                exact.insert(meant);
            } else if (!text.isEmpty() &&
                       entityText(match, entity).contains(text, Qt::CaseInsensitive)) {
                partial.insert(entity.row.id);
            }
        }
    }
    // A plain number means an entity, whichever client has it too.
    auto client = recorder::findClient(match, name);
    client = client && std::to_string(client->value) == name ? std::nullopt : client;
    const std::set<EntityId>& found = exact.empty() ? partial : exact;
    const auto next = found.upper_bound(session.entity());
    if (client) {
        session.setClient(*client);
    }
    if (!found.empty()) {
        session.setEntity(next == found.end() ? *found.begin() : *next);
        session.announce(Change::Framing);
    }
    return client || !found.empty();
}

} // namespace syncscope::inspector

#include "models/arena_shot.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/entity_layers.hpp>

namespace syncscope::inspector {
namespace {

constexpr Micros kTrailLength = std::chrono::milliseconds(750);

QString leadText(double millis) {
    return QString::number(std::abs(millis), 'f', 0) + (millis < 0 ? " ms behind" : " ms ahead");
}

void addCallouts(const Match& match, ArenaShot& shot) {
    const Scene& scene = shot.scene;
    const auto layers = compareLayers(match, scene, shot.selected);
    const QString unit = plainText(recorder::positionUnitOf(match.description()));
    const recorder::SceneEntity* server = scene.layers[Layer::Server].find(shot.selected);
    for (const Layer layer : kLayers) {
        const recorder::SceneEntity* entity = scene.layers[layer].find(shot.selected);
        if (!shot.shown[layer] || entity == nullptr || !entity->position) {
            continue;
        }
        QStringList detail;
        const auto error = layers->positionError[layer];
        if (layer != Layer::Server && scene.alignment == Alignment::SameMoment &&
            server != nullptr && server->position) {
            detail << amountText(distance(*server->position, *entity->position), unit);
            if (entity->tick && entity->tick != server->tick) {
                detail << leadText((*entity->tick - *server->tick) * 1000 /
                                   match.description().tickRate);
            }
        } else {
            if (error) {
                detail << "error " + amountText(*error, unit);
            }
            if (entity->tick &&
                (!error || *entity->tick != static_cast<double>(scene.tick.value))) {
                detail << "tick " + tickText(*entity->tick);
            } else if (!entity->tick) {
                detail << "tick not recorded, so no error is known";
            }
        }
        shot.callouts.push_back({*entity->position, shapeOf(layer), theme().layers[layer],
                                 layerText(layer, scene.controls(shot.selected)),
                                 detail.join(", ")});
    }
}

void addTrails(const Match& match, ArenaShot& shot) {
    const Scene& scene = shot.scene;
    for (const Layer layer : kLayers) {
        const recorder::SceneEntity* head = scene.layers[layer].find(shot.selected);
        // Frames that name no tick cannot be followed up to one.
        if (!shot.shown[layer] || head == nullptr ||
            (scene.alignment == Alignment::SameTick && !head->tick)) {
            continue;
        }
        std::vector<Position>& trail = shot.trails[layer];
        followTrack(match, {scene.client, shot.selected, layer, scene.alignment},
                    {scene.time - kTrailLength, scene.time}, [&](MatchTime, EntityView entity) {
                        if ((entity.row->flags & (EntityRow::kSpawned | EntityRow::kTeleported)) !=
                            0) {
                            trail.clear();
                        }
                        if (const auto position = match.rows().position(entity)) {
                            trail.push_back(*position);
                        }
                    });
    }
}

QString missingLayers(const Match& match, const ArenaShot& shot) {
    if (match.description().kinds.empty()) {
        return "Not recorded: this recording has no entities. Its traffic is in the other views.";
    }
    QStringList missing;
    for (const Layer layer : kLayers) {
        if (shot.shown[layer] && !shot.scene.layers[layer].recorded) {
            missing << layerText(layer).toLower();
        }
    }
    if (missing.isEmpty()) {
        return {};
    }
    const bool noOwnFile = recorder::ownSides(match, shot.scene.client).empty();
    return "Not recorded here: " + missing.join(", ") +
           (noOwnFile && shot.scene.client != kNoClient ? ". Add this client's file."
            : !match.server()                           ? ". Add the server's file."
                                                        : "");
}

ArenaShot playheadShot(const Session& session, Scene scene) {
    const Match& match = session.match();
    ArenaShot shot{
        .scene = std::move(scene), .shown = session.layersShown(), .selected = session.entity()};
    shot.caption = clientText(match, shot.scene.client) +
                   (session.alignment() == Alignment::SameTick
                        ? "  —  same tick: what lies apart is error"
                        : "  —  same moment: as each side had it just then");
    shot.remark = missingLayers(match, shot);
    addCallouts(match, shot);
    addTrails(match, shot);
    return shot;
}

ArenaShot verdictShot(const Match& match, const recorder::JudgedAction& verdict, ClientId client,
                      const std::optional<recorder::Sighting>& sighting, Layer layer) {
    ArenaShot shot{.scene = sceneAt(match, client, sighting ? sighting->time : verdict.time,
                                    Alignment::SameMoment),
                   .selected = verdict.target};
    shot.shown[layer] = true;
    if (verdict.rewound) {
        shot.callouts.push_back({verdict.rewound->position, Shape::Cross, theme().text, "Rewound",
                                 "tick " + tickText(verdict.usedTick)});
    }
    if (!sighting) {
        shot.remark = "Not recorded";
        return shot;
    }
    shot.callouts.push_back(
        {sighting->position, shapeOf(layer), theme().layers[layer],
         layer == Layer::Server ? "Present" : "On screen",
         amountText(sighting->distance, plainText(recorder::positionUnitOf(match.description()))) +
             (sighting->ahead ? ", " + leadText(toMillis(*sighting->ahead)) : "")});
    return shot;
}

} // namespace

std::vector<ArenaShot> arenaShots(const Session& session) {
    const Match& match = session.match();
    std::vector<ArenaShot> shots;
    if (const auto& verdict = session.verdict()) {
        shots = {
            verdictShot(match, *verdict, verdict->caster, verdict->casterView, Layer::Displayed),
            verdictShot(match, *verdict, verdict->targetClient, verdict->targetView,
                        Layer::Displayed),
            verdictShot(match, *verdict, kNoClient, verdict->present, Layer::Server)};
        shots[0].caption = "Caster's view: " + clientText(match, verdict->caster);
        shots[1].caption = "Target's view";
        if (verdict->targetClient == kNoClient) {
            shots[1].remark = "No client controls the target";
        } else {
            shots[1].caption += ": " + clientText(match, verdict->targetClient);
        }
        shots[2].caption = "Server's rewind";
        return shots;
    }
    shots.push_back(playheadShot(session, session.scene()));
    if (session.otherClient() != kNoClient) {
        shots.push_back(playheadShot(session, sceneAt(match, session.otherClient(),
                                                      session.playhead(), session.alignment())));
    }
    return shots;
}

} // namespace syncscope::inspector

#include "models/arena_frame.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::inspector {
namespace {

constexpr Micros kTrailLength = std::chrono::milliseconds(750);

QString leadText(double millis) {
    return QString::number(std::abs(millis), 'f', 0) + (millis < 0 ? " ms behind" : " ms ahead");
}

void addCallouts(const Match& match, ArenaFrame& arenaFrame) {
    const Scene& scene = arenaFrame.scene;
    const auto layers = compareLayers(match, scene, arenaFrame.selected);
    const QString unit = plainText(recorder::positionUnitOf(match.description()));
    const recorder::SceneEntity* server = scene.layers[Layer::Server].find(arenaFrame.selected);
    for (const Layer layer : kLayers) {
        const recorder::SceneEntity* entity = scene.layers[layer].find(arenaFrame.selected);
        if (!arenaFrame.shown[layer] || entity == nullptr || !entity->position) {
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
                detail << "tick not recorded, so the error is unknown";
            }
        }
        arenaFrame.callouts.push_back({*entity->position, shapeOf(layer), theme().layers[layer],
                                       layerText(layer, scene.controls(arenaFrame.selected)),
                                       detail.join(", ")});
    }
}

void addTrails(const Match& match, ArenaFrame& arenaFrame) {
    const Scene& scene = arenaFrame.scene;
    for (const Layer layer : kLayers) {
        const recorder::SceneEntity* head = scene.layers[layer].find(arenaFrame.selected);
        // Frames that name no tick cannot be followed up to one.
        if (!arenaFrame.shown[layer] || head == nullptr ||
            (scene.alignment == Alignment::SameTick && !head->tick)) {
            continue;
        }
        arenaFrame.trails[layer] =
            trailOf(match, {scene.client, arenaFrame.selected, layer, scene.alignment},
                    {scene.time - kTrailLength, scene.time});
    }
}

QString missingLayers(const Match& match, const ArenaFrame& arenaFrame) {
    if (match.description().kinds.empty()) {
        return "Not recorded: this recording has no entities. Its traffic is in the other views.";
    }
    QStringList missing;
    for (const Layer layer : kLayers) {
        if (arenaFrame.shown[layer] && !arenaFrame.scene.layers[layer].recorded) {
            missing << layerText(layer).toLower();
        }
    }
    if (missing.isEmpty()) {
        return {};
    }
    const bool noOwnFile = recorder::ownSides(match, arenaFrame.scene.client).empty();
    return "Not recorded here: " + missing.join(", ") +
           (noOwnFile && arenaFrame.scene.client != kNoClient ? ". Add this client's file."
            : !match.server()                                 ? ". Add the server's file."
                                                              : "");
}

ArenaFrame playheadShot(const Session& session, Scene scene) {
    const Match& match = session.match();
    ArenaFrame arenaFrame{
        .scene = std::move(scene), .shown = session.layersShown(), .selected = session.entity()};
    arenaFrame.caption = clientText(match, arenaFrame.scene.client) +
                         (session.alignment() == Alignment::SameTick
                              ? "  —  same tick: any difference is an error"
                              : "  —  same moment: each side at this instant");
    arenaFrame.remark = missingLayers(match, arenaFrame);
    arenaFrame.level = session.level();
    addCallouts(match, arenaFrame);
    addTrails(match, arenaFrame);
    return arenaFrame;
}

ArenaFrame verdictShot(const Match& match, const recorder::JudgedAction& verdict, ClientId client,
                       const std::optional<recorder::Sighting>& sighting, Layer layer) {
    ArenaFrame arenaFrame{.scene = sceneAt(match, client, sighting ? sighting->time : verdict.time,
                                           Alignment::SameMoment),
                          .selected = verdict.target};
    arenaFrame.shown[layer] = true;
    if (verdict.rewound) {
        arenaFrame.callouts.push_back({verdict.rewound->position, Shape::Cross, theme().text,
                                       "Rewound", "tick " + tickText(verdict.usedTick)});
    }
    if (!sighting) {
        arenaFrame.remark = "Not recorded";
        return arenaFrame;
    }
    arenaFrame.callouts.push_back(
        {sighting->position, shapeOf(layer), theme().layers[layer],
         layer == Layer::Server ? "Present" : "On screen",
         amountText(sighting->distance, plainText(recorder::positionUnitOf(match.description()))) +
             (sighting->ahead ? ", " + leadText(toMillis(*sighting->ahead)) : "")});
    return arenaFrame;
}

} // namespace

std::vector<ArenaFrame> arenaFrames(const Session& session) {
    const Match& match = session.match();
    std::vector<ArenaFrame> frames;
    if (const auto& verdict = session.verdict()) {
        frames = {
            verdictShot(match, *verdict, verdict->caster, verdict->casterView, Layer::Displayed),
            verdictShot(match, *verdict, verdict->targetClient, verdict->targetView,
                        Layer::Displayed),
            verdictShot(match, *verdict, kNoClient, verdict->present, Layer::Server)};
        frames[0].caption = "Shooter's view: " + clientText(match, verdict->caster);
        frames[1].caption = "Target's view";
        if (verdict->targetClient == kNoClient) {
            frames[1].remark = "No client controls the target";
        } else {
            frames[1].caption += ": " + clientText(match, verdict->targetClient);
        }
        frames[2].caption = "Server's rewind";
        for (ArenaFrame& each : frames) {
            each.level = session.level();
        }
        return frames;
    }
    frames.push_back(playheadShot(session, session.scene()));
    if (session.otherClient() != kNoClient) {
        frames.push_back(playheadShot(session, sceneAt(match, session.otherClient(),
                                                       session.playhead(), session.alignment())));
    }
    return frames;
}

} // namespace syncscope::inspector

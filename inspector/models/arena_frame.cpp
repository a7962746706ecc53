#include "models/arena_frame.hpp"
#include "models/error_text.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::inspector {
namespace {

constexpr Micros kTrailLength = std::chrono::milliseconds(750);

QString leadText(double millis) {
    return QString::number(std::abs(millis), 'f', 0) + (millis < 0 ? " ms behind" : " ms ahead");
}

/// How a layer stands to the server's present, which is no error.
QString lagText(const Match& match, const recorder::SceneEntity& server,
                const recorder::SceneEntity& entity) {
    const QString apart =
        amountText(distance(*server.position, *entity.position), positionUnit(match));
    return entity.tick && entity.tick != server.tick
               ? apart + ", " +
                     leadText((*entity.tick - *server.tick) * 1000 / match.description().tickRate)
               : apart + " from the server's";
}

QString standingText(const Scene& scene, Layer layer, const recorder::SceneEntity& entity,
                     const recorder::EntityError* error, bool wrong) {
    QStringList parts;
    if (!entity.tick) {
        parts << "tick not recorded";
    } else if (layer == Layer::Server || *entity.tick != static_cast<double>(scene.tick.value)) {
        parts << "tick " + tickText(*entity.tick);
    }
    if (layer != Layer::Server && !wrong) {
        parts << (error == nullptr            ? "not compared"
                  : layer != Layer::Displayed ? (error->fields.empty() ? "no error" : "tolerated")
                  : error->against == Layer::Predicted ? "on the predicted path"
                                                       : "on the received path");
    }
    return parts.join(", ");
}

/// The index of the callout at the place where an entity should be, which is added if need be.
std::size_t calloutOfExpected(std::vector<Callout>& callouts, const recorder::EntityError& error) {
    const auto there = std::ranges::find_if(callouts, [&](const Callout& each) {
        return distance(each.position, *error.expectedPlace) <= *error.distance / 100;
    });
    if (there != callouts.end()) {
        there->aside = false;
        return static_cast<std::size_t>(there - callouts.begin());
    }
    callouts.push_back({.position = *error.expectedPlace,
                        .shape = shapeOf(error.against),
                        .colour = theme().layers[error.against],
                        .title = "Should be",
                        .detail = "by " + referenceText(error),
                        .hollow = true});
    return callouts.size() - 1;
}

void addCallouts(const Session& session, std::span<const recorder::EntityError> errors,
                 ArenaFrame& arenaFrame) {
    const Match& match = session.match();
    const Scene& scene = arenaFrame.scene;
    std::vector<Callout>& callouts = arenaFrame.callouts;
    const recorder::SceneEntity* server = nullptr;
    for (const Layer layer : kLayers) {
        const recorder::SceneEntity* entity = scene.layers[layer].find(arenaFrame.selected);
        const recorder::EntityError* error = findError(errors, layer, arenaFrame.selected);
        const QString fault =
            error != nullptr ? faultText(match, *error, session.tolerance()) : QString();
        if (entity == nullptr && server != nullptr && !fault.isEmpty()) {
            callouts.front().fault = layerText(layer) + ": " + fault;
        }
        if (!arenaFrame.shown[layer] || entity == nullptr || !entity->position) {
            continue;
        }
        Callout callout{.position = *entity->position,
                        .shape = shapeOf(layer),
                        .colour = theme().layers[layer],
                        .title = layerText(layer, scene.controls(arenaFrame.selected)),
                        .detail = standingText(scene, layer, *entity, error, !fault.isEmpty()),
                        .fault = fault};
        if (scene.alignment == Alignment::SameTick) {
            callout.aside = !callouts.empty() && fault.isEmpty();
        } else if (server != nullptr) {
            callout.detail = lagText(match, *server, *entity);
            callout.dashedFrom = 0;
        }
        if (error != nullptr && error->expectedPlace &&
            error->positionExceeds(session.tolerance())) {
            callout.errorFrom = calloutOfExpected(callouts, *error);
        }
        callouts.push_back(std::move(callout));
        server = layer == Layer::Server ? entity : server;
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

ArenaFrame playheadShot(const Session& session, Scene scene,
                        std::span<const recorder::EntityError> errors) {
    const Match& match = session.match();
    ArenaFrame arenaFrame{
        .scene = std::move(scene), .shown = session.layersShown(), .selected = session.entity()};
    arenaFrame.caption =
        clientText(match, arenaFrame.scene.client) +
        (session.alignment() == Alignment::SameTick
             ? "  —  same tick: a thick line is an error, and thin ones are trails"
             : "  —  same moment: latency puts the layers apart, and a thick line is an error");
    arenaFrame.remark = missingLayers(match, arenaFrame);
    arenaFrame.level = session.level();
    addCallouts(session, errors, arenaFrame);
    addTrails(match, arenaFrame);
    return arenaFrame;
}

ArenaFrame verdictShot(const Match& match, const recorder::JudgedAction& verdict, ClientId client,
                       const std::optional<recorder::Sighting>& sighting, Layer layer) {
    ArenaFrame arenaFrame{.scene = sceneAt(match, client, sighting ? sighting->time : verdict.time,
                                           Alignment::SameMoment),
                          .selected = verdict.target};
    arenaFrame.shown[layer] = true;
    std::vector<Callout>& callouts = arenaFrame.callouts;
    const auto addTarget = [&](const recorder::Sighting& seen, Layer as, const QString& title) {
        const QString unit = positionUnit(match);
        Callout callout{seen.position, shapeOf(as), theme().layers[as], title,
                        seen.tick ? "tick " + tickText(*seen.tick) : ""};
        if (verdict.rewound) {
            callout.detail += (seen.tick ? ", " : "") + amountText(seen.distance, unit) + " off";
            callout.dashedFrom = 0;
        }
        callout.hollow = as != layer;
        callouts.push_back(std::move(callout));
    };
    if (verdict.rewound) {
        callouts.push_back({verdict.rewound->position, Shape::Cross, theme().text, "Judged here",
                            "tick " + tickText(verdict.usedTick)});
    }
    if (!sighting) {
        arenaFrame.remark = "Not recorded";
    } else if (layer != Layer::Server) {
        addTarget(*sighting, layer, "Target on screen");
    }
    if (verdict.present) {
        addTarget(*verdict.present, Layer::Server, "True position");
    }
    const auto own = recorder::controlledBy(match, verdict.caster, verdict.time);
    const auto* caster = own.empty() ? nullptr : arenaFrame.scene.layers[layer].find(own.front());
    if (caster != nullptr && caster->position) {
        callouts.push_back({*caster->position, Shape::Triangle, theme().muted, "Shooter", ""});
    }
    return arenaFrame;
}

} // namespace

QString verdictText(const Match& match, const recorder::JudgedAction& verdict) {
    const Scene scene = sceneAt(match, kNoClient, verdict.time, Alignment::SameMoment);
    const recorder::SceneEntity* target = scene.find(verdict.target);
    return QString("%1: %2 by %3 at %4. %5")
        .arg(verdict.hit ? "Hit" : "Miss",
             verdict.name.empty() ? "action " + QString::number(verdict.action.value)
                                  : "“" + plainText(verdict.name) + "”",
             clientText(match, verdict.caster),
             target != nullptr ? entityText(match, *target)
                               : "entity " + plainText(match.names().of(verdict.target)),
             plainText(verdict.why));
}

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
    frames.push_back(playheadShot(session, session.scene(), session.entityErrors()));
    if (session.otherClient() != kNoClient) {
        Scene other =
            sceneAt(match, session.otherClient(), session.playhead(), session.alignment());
        const auto errors = session.entity() == kNoEntity
                                ? std::vector<recorder::EntityError>()
                                : session.errors().at(other, session.entity());
        frames.push_back(playheadShot(session, std::move(other), errors));
    }
    return frames;
}

} // namespace syncscope::inspector

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::recorder {
namespace {

/// Where to look for a parent. Under SameTick the server's comes first, so that a rider shows only
/// its own error; under SameMoment, the one that the player sees.
std::array<Layer, 4> layersForParent(Layer own, Alignment alignment) {
    return alignment == Alignment::SameTick
               ? std::array{own, Layer::Server, Layer::Received, Layer::Displayed}
               : std::array{own, Layer::Displayed, Layer::Received, Layer::Server};
}

/// As placementOf(), with a height for a row that has none.
std::optional<Placement> placementAtHeight(const Match& match, std::uint16_t kind,
                                           std::span<const Value> values, const SceneEntity* like) {
    if (const auto placed = placementOf(match, kind, values)) {
        return placed;
    }
    const Description& game = match.description();
    const auto slot =
        game.kinds[kind].findSlot(game.map.up == Axis::Z ? Role::PositionZ : Role::PositionY);
    if (!slot) {
        return std::nullopt;
    }
    const bool known = like != nullptr && like->row.kind == kind && !like->values[*slot].isAbsent();
    std::vector<Value> filled(values.begin(), values.end());
    filled[*slot] = known ? like->values[*slot] : Value();
    return placementOf(match, kind, filled);
}

/// The placements of an entity and its parents over a range, each read when it is first needed.
class TrackPlacements {
public:
    TrackPlacements(const Match& match, const Track& track, TimeRange range)
        : match_(match), track_(track), range_(widened(range, std::chrono::seconds(1), {})) {}

    /// The last at or before a time.
    std::optional<Placement> at(EntityId entity, MatchTime time) {
        for (const Layer layer : layersForParent(track_.layer, track_.alignment)) {
            const auto [known, fresh] = tracks_.try_emplace({entity, layer});
            Placements& placements = known->second;
            if (fresh) {
                followTrack(match_, {track_.client, entity, layer, track_.alignment}, range_,
                            [&](MatchTime then, EntityView row) {
                                placements[then] = placementOf(match_, &row);
                            });
            }
            if (const auto after = placements.upper_bound(time); after != placements.begin()) {
                return std::prev(after)->second;
            }
        }
        return std::nullopt;
    }

private:
    using Placements = std::map<MatchTime, std::optional<Placement>>;

    const Match& match_;
    Track track_;
    TimeRange range_;
    std::map<std::pair<EntityId, Layer>, Placements> tracks_;
};

} // namespace

std::optional<Pose> poseIn(const Match& match, const Scene& scene, Layer layer,
                           const SceneEntity& entity) {
    const auto placementFor = [&](const SceneEntity& each) {
        const auto placed = placementOf(match, each.row.kind, each.values);
        return placed ? placed
                      : placementAtHeight(match, each.row.kind, each.values,
                                          scene.layers[Layer::Server].find(each.row.id));
    };
    return worldPose(placementFor(entity), [&](EntityId id) -> std::optional<Placement> {
        for (const Layer each : layersForParent(layer, scene.alignment)) {
            const SceneEntity* parent = scene.layers[each].find(id);
            if (const auto placed = parent != nullptr ? placementFor(*parent) : std::nullopt;
                placed && placed->pose.rotation) {
                return placed;
            }
        }
        return std::nullopt;
    });
}

std::vector<Position> trailOf(const Match& match, const Track& track, TimeRange range) {
    TrackPlacements parents(match, track, range);
    std::vector<Position> trail;
    followTrack(match, track, range, [&](MatchTime time, EntityView entity) {
        if ((entity.row->flags & (EntityRow::kSpawned | EntityRow::kTeleported)) != 0) {
            trail.clear();
        }
        if (const auto pose =
                worldPose(placementAtHeight(match, entity.row->kind, entity.values, nullptr),
                          [&](EntityId parent) { return parents.at(parent, time); })) {
            trail.push_back(pose->position);
        }
    });
    return trail;
}

} // namespace syncscope::recorder

#include "models/field_charts.hpp"

#include <syncscope/recorder/internal/scene_poses.hpp>

namespace syncscope::inspector {
namespace {

/// The numbers of its kind and its slot.
std::optional<std::pair<std::uint16_t, std::size_t>> placeOfField(const Match& match,
                                                                  const PinnedField& field) {
    const std::vector<Layout>& kinds = match.description().kinds;
    const auto kind = std::ranges::find(kinds, field.kind, &Layout::name);
    if (kind == kinds.end()) {
        return std::nullopt;
    }
    const auto number = static_cast<std::uint16_t>(kind - kinds.begin());
    const std::vector<Slot>& slotList = match.rows().slotsOfKind(number);
    const auto slot = std::ranges::find(slotList, field.slot, &Slot::name);
    if (slot == slotList.end()) {
        return std::nullopt;
    }
    return std::pair<std::uint16_t, std::size_t>(number, slot - slotList.begin());
}

} // namespace

std::optional<PinnedField> selectedField(const Session& session) {
    const Match& match = session.match();
    const Scene& scene = session.scene();
    const auto layers = layerValues(match, scene, session.entity());
    if (!layers || layers->values.empty()) {
        return std::nullopt;
    }
    const std::vector<Slot>& slotList = match.rows().slotsOfKind(layers->kind);
    const auto named = std::ranges::find(slotList, session.field(), &Slot::name);
    const std::size_t slot = named == slotList.end() ? 0 : named - slotList.begin();
    PinnedField field{.client = session.client(),
                      .entity = session.entity(),
                      .kind = match.description().kinds[layers->kind].name,
                      .slot = slotList[slot].name,
                      .title = entityText(match, *scene.find(session.entity())) + ": " +
                               plainText(slotList[slot].name),
                      .own = scene.controls(session.entity())};
    for (const Layer layer : kLayers) {
        const bool present = scene.layers[layer].find(field.entity) != nullptr;
        field.layers[layer] = suppliesLayer(match, field.client, layer) &&
                              (present ? layers->values[slot][layer].value.has_value()
                                       : layer != Layer::Predicted || field.own);
    }
    return field;
}

ChartSource fieldSource(const Session& session, const PinnedField& pinned) {
    const auto place = placeOfField(session.match(), pinned);
    if (!place) {
        return {{.title = pinned.title, .emptyText = "This match has no such field"}};
    }
    const Field& charted = session.match().rows().slotsOfKind(place->first)[place->second].field;
    const bool isText = charted.type == FieldType::Text;
    ChartSource source{.chart = {.title = pinned.title,
                                 .unit = plainText(charted.unit),
                                 .fromZero = false,
                                 .emptyText = isText ? "A text has no chart"
                                                     : "The entity or its value is absent here"},
                       .variant = QString("field %1/%2/%3/%4/%5/")
                                      .arg(pinned.client.value)
                                      .arg(pinned.entity.value)
                                      .arg(place->first)
                                      .arg(place->second)
                                      .arg(static_cast<int>(session.alignment())),
                       .ofSelectedClient = false};
    if (pinned.client != session.client()) {
        source.chart.title += " · " + clientText(session.match(), pinned.client);
    }
    std::vector<recorder::Track> tracks;
    for (const Layer layer : kLayers) {
        if (isText || !session.layersShown()[layer] || !pinned.layers[layer]) {
            continue;
        }
        tracks.push_back({pinned.client, pinned.entity, layer, session.alignment()});
        source.variant += QString::number(static_cast<int>(layer));
        source.chart.series.push_back(
            {.name = layerText(layer, pinned.own).toLower(),
             .colour = theme().layers[layer],
             .style = charted.isReal() ? SeriesStyle::Line : SeriesStyle::Steps,
             .shape = shapeOf(layer),
             .dashed = layer == Layer::Received || layer == Layer::Displayed,
             .reach = kSampleReach});
    }
    source.read = [tracks, kind = place->first, slot = place->second](const Match& from,
                                                                      TimeRange range) {
        const Field& field = from.rows().slotsOfKind(kind)[slot].field;
        const auto orientation = from.description().kinds[kind].findSlot(Role::Orientation);
        Channels channels;
        for (const recorder::Track& track : tracks) {
            std::vector<ChartPoint>& points = channels.emplace_back();
            followTrack(from, track, range, [&](MatchTime time, EntityView entity) {
                if (entity.row->kind != kind || entity.values[slot].isAbsent()) {
                    return;
                }
                // Of the two quaternions of a rotation, the one whose w is not negative.
                const bool negated =
                    field.role == Role::Orientation && entity.values[*orientation + 3].asReal() < 0;
                points.push_back(
                    {secondsOf(time), (negated ? -1 : 1) * field.number(entity.values[slot])});
            });
            std::ranges::stable_sort(points, {}, &ChartPoint::x);
        }
        return channels;
    };
    return source;
}

} // namespace syncscope::inspector

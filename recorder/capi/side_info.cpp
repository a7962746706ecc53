#include "boundary.hpp"

namespace syncscope::capi {
namespace {

template <class Enum>
Enum chosen(std::uint64_t number, Enum last, std::string_view name) {
    if (number > static_cast<std::uint64_t>(last)) {
        throw UsageError(std::string(name) + " is " + std::to_string(number) +
                         ", which is not one of its constants");
    }
    return static_cast<Enum>(number);
}

Field fieldOf(const syncscope_field& given) {
    const std::string name = stringOf(given.name, "a field's name");
    const std::string of = " of field '" + name + "'";
    Field field{.name = name,
                .type = chosen(given.type, FieldType::Text, "the type" + of),
                .count = std::max<std::uint16_t>(given.count, 1),
                .unit = stringOf(given.unit, "the unit" + of),
                .min = given.min,
                .max = given.max,
                .step = given.step,
                .tolerance = given.tolerance,
                .threshold = given.threshold,
                .layer = chosen(given.layer, SyncLayer::Slow, "the layer" + of),
                .visibility = chosen(given.visibility, Visibility::Server, "the visibility" + of),
                .predicted = given.predicted != 0,
                .role = chosen(given.role, Role::Parent, "the role" + of)};
    for (const auto text : arrayOf(given.enumerants, given.enumerant_count, "enumerants" + of)) {
        field.enumerants.push_back(stringOf(text, "an enumerant" + of));
    }
    return field;
}

std::vector<Layout> layoutsOf(std::span<const syncscope_layout> given) {
    std::vector<Layout> layouts;
    for (const syncscope_layout& each : given) {
        Layout& layout = layouts.emplace_back(Layout{stringOf(each.name, "a layout's name")});
        for (const syncscope_field& field : arrayOf(each.fields, each.field_count, "fields")) {
            layout.fields.push_back(fieldOf(field));
        }
    }
    return layouts;
}

Polygon polygonOf(const syncscope_polygon& given) {
    Polygon polygon;
    for (const syncscope_point point : arrayOf(given.points, given.point_count, "points")) {
        polygon.push_back({point.x, point.y});
    }
    return polygon;
}

template <class T>
T& indexed(std::vector<T>& all, std::size_t index, std::string_view name) {
    if (index >= all.size()) {
        throw UsageError(std::string(name) + " is " + std::to_string(index) +
                         ", which is not in the description");
    }
    return all[index];
}

void addExtrasOfKinds(const syncscope_description& given, std::vector<Layout>& kinds) {
    for (const auto& more : sizedArray(given.fields_ex, given.field_ex_count, "fields_ex")) {
        Layout& kind = indexed(kinds, more.kind, "a kind in fields_ex");
        Field& field = indexed(kind.fields, more.field, "a field in fields_ex");
        if (more.owner_step.present != 0) {
            field.ownerStep = more.owner_step.value;
        }
    }
    for (const auto& shape : sizedArray(given.shapes, given.shape_count, "shapes")) {
        indexed(kinds, shape.kind, "a shape's kind").shape = {
            .type = chosen(shape.type, ShapeType::Box, "a shape's type"),
            .radius = shape.radius,
            .height = shape.height,
            .length = shape.length,
            .width = shape.width,
            .raised = shape.raised};
    }
}

Description descriptionOf(const syncscope_description* pointer) {
    const auto given = sized(&required(pointer, "description"), "syncscope_description");
    Description game{
        .name = stringOf(given.name, "the game's name"),
        .tickRate = given.tick_rate,
        .kinds = layoutsOf(arrayOf(given.kinds, given.kind_count, "kinds")),
        .intents = layoutsOf(arrayOf(given.intents, given.intent_count, "intents")),
        .events = layoutsOf(arrayOf(given.events, given.event_count, "events")),
        .map = {.boundary = polygonOf(given.boundary), .up = chosen(given.up, Axis::Y, "up")}};
    for (const auto& obstacle : arrayOf(given.obstacles, given.obstacle_count, "obstacles")) {
        game.map.obstacles.push_back(polygonOf(obstacle));
    }
    addExtrasOfKinds(given, game.kinds);
    try {
        validate(game);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return game;
}

} // namespace

SideInfo sideInfoOf(const syncscope_side_info* pointer) {
    static_assert((SYNCSCOPE_KIND_COUNTER << 1) - 1 == RecordSet::all().bits);
    const auto given = sized(&required(pointer, "info"), "syncscope_side_info");
    const SideRole role = chosen(given.role, SideRole::Client, "the side's role");
    SideInfo info{.matchId = stringOf(given.match_id, "match_id"),
                  .role = role,
                  .client = role == SideRole::Client ? ClientId{given.client} : kNoClient,
                  .description = descriptionOf(given.description),
                  .supplies = {given.supplies & RecordSet::all().bits},
                  .byteCounting =
                      chosen(given.byte_counting, ByteCounting::Payload, "byte_counting"),
                  .buildLabel = stringOf(given.build_label, "build_label"),
                  .transport = chosen(given.transport, Transport::WebSocket, "transport"),
                  .tickSource = chosen(given.tick_source, TickSource::None, "tick_source")};
    for (const auto& setting : arrayOf(given.settings, given.setting_count, "settings")) {
        info.settings[stringOf(setting.name, "a setting's name")] =
            stringOf(setting.value, "a setting's value");
    }
    return info;
}

} // namespace syncscope::capi

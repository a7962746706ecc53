#include "models/entity_table.hpp"
#include "charts/theme.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/entity_layers.hpp>

namespace syncscope::inspector {
namespace {

using recorder::EntityLayers;
using recorder::SceneEntity;

TextCell blankCell(const QString& why) {
    return {.text = "–", .toolTip = why, .muted = true};
}

QString whyAbsent(const Scene& scene, Layer layer) {
    if (!scene.layers[layer].recorded) {
        return "no record";
    }
    return layer == Layer::Server || layer == Layer::Predicted ? "none" : "not in view";
}

TextCell sourceCell(const Scene& scene, Layer layer, const SceneEntity* entity) {
    if (entity == nullptr) {
        return {.text = whyAbsent(scene, layer),
                .toolTip = scene.layers[layer].recorded ? "This layer does not have the entity"
                                                        : "This layer was not recorded here",
                .muted = true};
    }
    if (const auto intent = scene.layers[layer].intent) {
        return {.text = "#" + QString::number(intent->value),
                .toolTip = "After input " + QString::number(intent->value),
                .muted = true};
    }
    if (layer == Layer::Displayed) {
        return {.text = spelledOut(nameOf(entity->row.mode)), .muted = true};
    }
    return {.text = layer == Layer::Received ? "snapshot" : "state", .muted = true};
}

std::vector<TextRow> headRows(const Session& session, const EntityLayers& layers) {
    const Scene& scene = session.scene();
    const std::vector<Slot>& slotList = session.match().rows().slotsOfKind(layers.kind);
    const QString unit = plainText(recorder::positionUnitOf(session.match().description()));
    TextRow ticks{
        {.text = "Tick", .toolTip = "The server tick that this layer shows", .muted = true}};
    TextRow sources{{.text = "From", .muted = true}};
    TextRow errors{{.text = "Error",
                    .toolTip = "The distance from the server's position at that layer's tick",
                    .muted = true}};
    for (const Layer layer : kLayers) {
        const SceneEntity* entity = scene.layers[layer].find(session.entity());
        ticks.push_back(entity != nullptr && entity->tick
                            ? TextCell{.text = tickText(*entity->tick), .muted = true}
                            : blankCell({}));
        sources.push_back(sourceCell(scene, layer, entity));
        const auto error = layers.positionError[layer];
        const bool unsure = layer == Layer::Predicted && entity != nullptr &&
                            !scene.layers[layer].intent && !scene.layers[layer].paired;
        TextCell cell = error    ? TextCell{.text = amountText(*error, unit), .muted = true}
                        : unsure ? blankCell("This client's ticks are too uncertain to compare it")
                                 : blankCell("The server has no state to compare it with");
        for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
            const Role role = slotList[slot].field.role;
            if (role >= Role::PositionX && role <= Role::PositionZ &&
                differs(slotList[slot].field, layers.values[slot][layer], session.tolerance())) {
                cell.difference = " ";
                cell.muted = false;
            }
        }
        errors.push_back(cell);
    }
    return {ticks, sources, errors};
}

TextCell valueCell(const Session& session, const Field& field, Layer layer,
                   const recorder::LayerValue& value) {
    if (!value.value) {
        const bool present = session.scene().layers[layer].find(session.entity()) != nullptr;
        return blankCell(!present                    ? ""
                         : layer == Layer::Predicted ? "This field is not predicted"
                                                     : "This client may not see this field");
    }
    if (value.value->isAbsent() && !value.error) {
        return blankCell("This value is absent");
    }
    TextCell cell{.text = plainText(session.match().names().of(field, *value.value))};
    if (differs(field, value, session.tolerance())) {
        const bool measurable =
            (field.isReal() || field.type == FieldType::Integer) && std::isfinite(*value.error);
        const bool turned = field.role == Role::Orientation;
        cell.difference = !measurable      ? "≠"
                          : turned         ? amountText(*value.error, "°")
                          : field.isReal() ? signedAmountText(*value.error)
                                           : QString::asprintf("%+.0f", *value.error);
        cell.toolTip = cell.text + " differs from the server's value at the same tick" +
                       (measurable ? " by " + cell.difference + ' ' + plainText(field.unit) : "");
    }
    return cell;
}

} // namespace

std::vector<TextColumn> entityColumns(const Session& session) {
    std::vector<TextColumn> columns{{.title = "Field"}};
    for (const Layer layer : kLayers) {
        columns.push_back({layerText(layer, session.scene().controls(session.entity())), true,
                           theme().layers[layer]});
    }
    return columns;
}

std::vector<TextRow> entityRows(const Session& session) {
    const auto layers = compareLayers(session.match(), session.scene(), session.entity());
    if (!layers) {
        return {};
    }
    std::vector<TextRow> rows = headRows(session, *layers);
    const std::vector<Slot>& slotList = session.match().rows().slotsOfKind(layers->kind);
    for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
        const Field& field = slotList[slot].field;
        const QString unit = plainText(field.unit);
        const QString errorUnit = field.role == Role::Orientation ? "°" : unit;
        const QString name =
            plainText(slotList[slot].name) + (unit.isEmpty() ? "" : " (" + unit + ')');
        TextRow& row = rows.emplace_back();
        row.push_back(
            {.text = name,
             .toolTip = name + ": the tolerance is " +
                        amountText(recorder::allowedError(field) * session.tolerance(), errorUnit) +
                        ". Double-click to chart it."});
        for (const Layer layer : kLayers) {
            row.push_back(valueCell(session, field, layer, layers->values[slot][layer]));
        }
    }
    return rows;
}

std::vector<TextColumn> pendingColumns() {
    return {{"Input", true}, {"For tick", true}, {"Waiting", true}, {"Values"}};
}

std::vector<TextRow> pendingRows(const Session& session) {
    const Match& match = session.match();
    std::vector<TextRow> rows;
    for (const Intent& intent : pendingIntents(match, session.client(), session.playhead())) {
        const recorder::Side& side =
            match.side(*match.sideOf(session.client(), session.playhead()));
        const auto& types = match.description().intents;
        rows.push_back(
            {{"#" + QString::number(intent.sequence.value)},
             {intent.tick ? QString::number(intent.tick->value) : "–"},
             {amountText(toMillis(session.playhead() - side.clock.toMatch(intent.time)), "ms")},
             {intent.type < types.size() ? rowText(match, types[intent.type], intent.values)
                                         : QString()}});
    }
    return rows;
}

} // namespace syncscope::inspector

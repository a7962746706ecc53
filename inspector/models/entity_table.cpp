#include "models/entity_table.hpp"
#include "charts/theme.hpp"
#include "models/error_text.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/scene_poses.hpp>

#include <cmath>

namespace syncscope::inspector {
namespace {

using recorder::EntityError;
using recorder::EntityLayers;
using recorder::FieldError;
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

TextCell errorCell(const Session& session, Layer layer, const SceneEntity* entity) {
    const Match& match = session.match();
    const EntityError* error = findError(session.entityErrors(), layer, session.entity());
    if (error == nullptr) {
        return blankCell(entity == nullptr || layer == Layer::Server
                             ? QString()
                             : "Not compared: " +
                                   whyNotCompared(match, session.scene(), layer, *entity));
    }
    const QString fault = faultText(match, *error, session.tolerance());
    const QString distance = amountText(error->distance.value_or(0), positionUnit(match));
    const QString against = capitalised(plainText(errorName(error->type))) + " error, against " +
                            referenceText(*error) + ": ";
    if (fault.isEmpty()) {
        const bool exact = error->fields.empty();
        return {.text = exact ? "none" : "tolerated",
                .toolTip = against + (exact ? "none"
                                            : distance + " in position. Rounding and the "
                                                         "tolerances account for all of it."),
                .muted = true};
    }
    const auto beyond = static_cast<std::size_t>(std::ranges::count_if(
        error->fields, [&](const FieldError& each) { return each.exceeds(session.tolerance()); }));
    return {.text = error->presence == recorder::Presence::OnlyOnClient   ? "only here"
                    : error->presence == recorder::Presence::OnlyOnServer ? "missing"
                    : error->positionExceeds(session.tolerance())         ? distance
                                                                  : countText(beyond, "field"),
            .toolTip = against + fault,
            .difference = fault};
}

std::vector<TextRow> headRows(const Session& session) {
    const Scene& scene = session.scene();
    TextRow ticks{
        {.text = "Tick", .toolTip = "The server tick that this layer shows", .muted = true}};
    TextRow sources{{.text = "From", .muted = true}};
    TextRow errors{{.text = "Error",
                    .toolTip =
                        "Received and predicted are held against the server's state of their "
                        "own tick, and the screen against the client's own data",
                    .muted = true}};
    for (const Layer layer : kLayers) {
        const SceneEntity* entity = scene.layers[layer].find(session.entity());
        ticks.push_back(entity != nullptr && entity->tick
                            ? TextCell{.text = tickText(*entity->tick), .muted = true}
                            : blankCell({}));
        sources.push_back(sourceCell(scene, layer, entity));
        errors.push_back(errorCell(session, layer, entity));
    }
    return {ticks, sources, errors};
}

/// One slot across the layers.
class SlotRows {
public:
    SlotRows(const Session& session, const EntityLayers& layers, std::size_t slot)
        : session_(session), slot_(session.match().rows().slotsOfKind(layers.kind)[slot]),
          values_(layers.values[slot]) {
        for (const EntityError& error : session.entityErrors()) {
            const FieldError* found = error.kind == layers.kind ? error.find(slot) : nullptr;
            if (found != nullptr && found->exceeds(session.tolerance())) {
                errors_[layerOf(error.type)] = {&error, found};
                least_ = std::min(least_, std::abs(found->error));
                isWrong_ = true;
            }
        }
        // A field that travels in whole units is finer in the simulation, and in the arena.
        const auto hasFraction = [](const recorder::LayerValue& each) {
            return each.value && std::abs(std::remainder(each.value->asReal(), 1.0)) >= 0.005;
        };
        if (slot_.field.isReal() && slot_.field.step >= 1 &&
            std::ranges::any_of(values_.items, hasFraction)) {
            least_ = std::min(least_, 0.5);
        }
    }

    [[nodiscard]] std::vector<TextRow> rows() const {
        const QString unit = plainText(slot_.field.unit);
        const QString name = plainText(slot_.name) + (unit.isEmpty() ? "" : " (" + unit + ')');
        std::vector<TextRow> rows{
            {{.text = name, .toolTip = name + ". Double-click to chart it."}}};
        if (isWrong_) {
            rows.push_back({{.text = "  should be", .muted = true}});
            rows.push_back({{.text = "  off by", .muted = true}});
        }
        for (const Layer layer : kLayers) {
            rows[0].push_back(valueCell(layer));
            if (const auto [error, field] = errors_[layer]; field != nullptr) {
                const QString expected = textOf(field->expected);
                const QString offBy = offByText(slot_.field, *field);
                rows[1].push_back(
                    {.text = expected, .toolTip = expected + " in " + referenceText(*error)});
                rows[2].push_back({.text = offBy,
                                   .toolTip = offBy + "; rounding and the tolerance allow " +
                                              amountText(field->allowed * session_.tolerance()),
                                   .difference = offBy});
            } else if (isWrong_) {
                rows[1].emplace_back();
                rows[2].emplace_back();
            }
        }
        return rows;
    }

private:
    /// To the digits of the field's step, or to as many more as show its error.
    [[nodiscard]] QString textOf(Value value) const {
        const Field& field = slot_.field;
        if (const auto turn =
                field.role == Role::Orientation && !value.isAbsent() && std::isnan(value.asReal())
                    ? recorder::rotationOf({&value, 1})
                    : std::nullopt) {
            return QString::asprintf("%.3f, %.3f, %.3f, %.3f", turn->axis.x, turn->axis.y,
                                     turn->axis.z, turn->w);
        }
        if (!field.isReal() || !(std::abs(value.asReal()) < 1e9) ||
            (field.step > 0 && least_ >= field.step)) {
            return plainText(session_.match().names().of(field, value));
        }
        // Without a step, what a 32-bit float holds.
        const double usual =
            field.step > 0 ? field.step : std::max(std::abs(value.asReal()), 0.1) / 1e5;
        const double decimals = std::ceil(-std::log10(std::min(usual, least_ / 10)));
        const QString text =
            QString::number(value.asReal(), 'f', static_cast<int>(std::clamp(decimals, 0.0, 12.0)));
        return field.step > 0 ? text : QString::number(text.toDouble(), 'g', 15);
    }

    [[nodiscard]] TextCell valueCell(Layer layer) const {
        if (const auto [error, field] = errors_[layer]; field != nullptr) {
            const bool packed = slot_.field.role == Role::Orientation && values_[layer].value;
            const QString text = textOf(packed ? *values_[layer].value : field->value);
            return {.text = text,
                    .toolTip = text + " should be " + textOf(field->expected) + ", as in " +
                               referenceText(*error),
                    .difference = offByText(slot_.field, *field)};
        }
        const std::optional<Value> value = values_[layer].value;
        if (!value) {
            const bool present = session_.scene().layers[layer].find(session_.entity()) != nullptr;
            return blankCell(!present                    ? ""
                             : layer == Layer::Predicted ? "This field is not predicted"
                                                         : "This client may not see this field");
        }
        return value->isAbsent() ? blankCell("This value is absent")
                                 : TextCell{.text = textOf(*value)};
    }

    const Session& session_;
    const Slot& slot_;
    const recorder::PerLayer<recorder::LayerValue>& values_;
    recorder::PerLayer<std::pair<const EntityError*, const FieldError*>> errors_;
    double least_ = HUGE_VAL; ///< The smallest difference that the digits must show.
    bool isWrong_ = false;
};

} // namespace

std::vector<TextColumn> entityColumns(const Session& session) {
    std::vector<TextColumn> columns{{.title = "Field"}};
    for (const Layer layer : kLayers) {
        columns.push_back({layerText(layer, session.scene().controls(session.entity())), true,
                           theme().layers[layer]});
    }
    return columns;
}

DetailRows detailRows(const Session& session) {
    const auto layers = layerValues(session.match(), session.scene(), session.entity());
    if (!layers) {
        return {};
    }
    DetailRows table{.rows = headRows(session)};
    table.slotNames.resize(table.rows.size());
    const std::vector<Slot>& slotList = session.match().rows().slotsOfKind(layers->kind);
    for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
        std::ranges::move(SlotRows(session, *layers, slot).rows(), std::back_inserter(table.rows));
        table.slotNames.resize(table.rows.size(), slotList[slot].name);
    }
    return table;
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

#include "models/error_text.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QStringList>
#include <cmath>

namespace syncscope::inspector {

QString offByText(const Field& field, const recorder::FieldError& error) {
    return !std::isfinite(error.error)       ? "differs"
           : field.role == Role::Orientation ? amountText(error.error) + "°"
           : field.isReal()                  ? signedAmountText(error.error)
                                             : QString::asprintf("%+.0f", error.error);
}

QString faultText(const Match& match, const recorder::EntityError& error, double scale) {
    if (error.presence != recorder::Presence::BothSides) {
        return error.presence == recorder::Presence::OnlyOnClient
                   ? "the server has no such entity"
                   : "sent, but missing on the client";
    }
    QStringList parts;
    if (error.positionExceeds(scale) && error.distance) {
        parts << "error " + amountText(*error.distance, positionUnit(match));
    }
    std::size_t unnamed = 0;
    for (const recorder::FieldError& each : error.fields) {
        if (!each.exceeds(scale) || (each.ofPosition && error.distance)) {
            continue;
        }
        if (parts.size() == 2) {
            ++unnamed;
            continue;
        }
        const Slot& slot = match.rows().slotsOfKind(error.kind)[each.slot];
        const bool turned = slot.field.role == Role::Orientation;
        parts << (plainText(turned ? slot.field.name : slot.name) +
                  (std::isfinite(each.error) ? " off by " : " ") + offByText(slot.field, each) +
                  ' ' + (turned || !std::isfinite(each.error) ? "" : plainText(slot.field.unit)))
                     .trimmed();
    }
    return parts.join(", ") + (unnamed > 0 ? QString(", and %1 more").arg(unnamed) : "");
}

QString errorSentence(const Match& match, const recorder::EntityError& error, double scale) {
    return plainText(std::string(errorName(error.type)) + " of " +
                     match.description().kinds[error.kind].name + ' ' +
                     match.names().of(error.entity)) +
           ": " + faultText(match, error, scale);
}

QString referenceText(const recorder::EntityError& error) {
    const QString tick = error.tick ? tickText(*error.tick) : QString();
    if (error.type != recorder::ErrorType::Presentation) {
        return (error.against == Layer::Server ? "the server's state of tick "
                                               : "the snapshot of tick ") +
               tick;
    }
    return error.against == Layer::Predicted ? "the client's own predictions"
           : error.tick                      ? "the client's own snapshots at tick " + tick
                                             : "the client's own latest snapshots";
}

QString whyNotCompared(const Match& match, const Scene& scene, Layer layer,
                       const recorder::SceneEntity& entity) {
    const auto type = static_cast<recorder::ErrorType>(static_cast<int>(layer) - 1);
    if (const std::string why = whyNoErrors(match, scene.client, type); !why.empty()) {
        return plainText(why);
    }
    if (layer == Layer::Received) {
        return "the server left it out, or has no state of that tick";
    }
    if (layer == Layer::Displayed) {
        return entity.row.mode == DisplayMode::Extrapolated
                   ? "it is extrapolated beyond the client's data"
                   : "the client had no data for that time";
    }
    return scene.layers[layer].intent && !scene.layers[layer].paired
               ? "the server has no state after just this input"
               : "its tick is uncertain, or a correction has replaced it";
}

} // namespace syncscope::inspector

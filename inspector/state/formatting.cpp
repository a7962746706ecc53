#include "state/formatting.hpp"
#include "state/short_ids.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QStringList>
#include <cmath>

namespace syncscope::inspector {
namespace {

/// Room for a GUID.
constexpr int kLongestName = 40;

} // namespace

MatchTime timeAt(double seconds) {
    constexpr double kFarthest = 1e12;
    return MatchTime(
        fromSeconds(std::isnan(seconds) ? 0 : std::clamp(seconds, -kFarthest, kFarthest)));
}

QString plainText(std::string_view text) {
    return withShortIds(exactText(text));
}

QString positionUnit(const Match& match) {
    return plainText(recorder::positionUnitOf(match.description()));
}

QString spelledOut(std::string_view name) {
    return plainText(name).replace('_', ' ');
}

QString capitalised(QString text) {
    return text.isEmpty() ? text : text.replace(0, 1, text[0].toUpper());
}

QString toolTipText(const QString& text) {
    return text.isEmpty() ? text
                          : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString clockText(double seconds, int decimals) {
    const qint64 perSecond = std::llround(std::pow(10.0, decimals));
    const qint64 units = std::llround(std::abs(seconds) * static_cast<double>(perSecond));
    const qint64 whole = units / perSecond;
    const auto padded = [](qint64 number, int digits) {
        return QString::number(number).rightJustified(digits, '0');
    };
    QString text = seconds < 0 && units > 0 ? "-" : "";
    text += whole >= 3600 ? QString::number(whole / 3600) + ':' + padded(whole / 60 % 60, 2)
                          : QString::number(whole / 60);
    text += ':' + padded(whole % 60, 2);
    return decimals > 0 ? text + '.' + padded(units % perSecond, decimals) : text;
}

std::optional<double> parseClock(const QString& text) {
    QString rest = text.trimmed();
    if (rest.endsWith('s')) {
        rest.chop(1);
    } else if (!rest.contains(':')) {
        return std::nullopt;
    }
    const QStringList parts = rest.replace(',', '.').split(':');
    double seconds = 0;
    for (const QString& part : parts) {
        bool isNumber = false;
        const double number = part.toDouble(&isNumber);
        if (!isNumber || !std::isfinite(number) || number < 0 || parts.size() > 3) {
            return std::nullopt;
        }
        seconds = seconds * 60 + number;
    }
    return seconds;
}

QString amountText(double value, const QString& unit) {
    value = std::abs(value) < kLeastAmount ? 0 : value;
    const double size = std::abs(value);
    const int decimals = size == 0 || size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
    const bool extreme = size >= 1e12 || (size > 0 && size < 0.0005);
    const QString number =
        extreme ? QString::number(value, 'g', 2) : QString::number(value, 'f', decimals);
    return unit.isEmpty() ? number : number + ' ' + unit;
}

QString signedAmountText(double value, const QString& unit) {
    return (value > 0 ? "+" : "") + amountText(value, unit);
}

QString tickText(double tick) {
    return QString::number(tick, 'f', std::abs(tick - std::round(tick)) < 0.005 ? 0 : 2);
}

QString countText(std::size_t count, const QString& noun) {
    return QString::number(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString rowText(const Match& match, const Layout& layout, std::span<const Value> values) {
    QStringList parts;
    std::size_t index = 0;
    for (const Slot& slot : slotsOf(layout)) {
        if (index < values.size()) {
            parts << plainText(slot.name + ' ' + match.names().of(slot.field, values[index++]) +
                               ' ' + slot.field.unit)
                         .trimmed();
        }
    }
    return parts.join(", ");
}

QString clientText(const Match& match, ClientId client) {
    if (client == kNoClient) {
        return "Server";
    }
    const std::string name = match.names().of(client);
    QString text = "Client " + plainText(name).left(kLongestName);
    for (const recorder::ClientInfo& each : match.clients()) {
        if (each.id == client && !each.name.empty() && each.name != name) {
            text += " · " + plainText(each.name).left(kLongestName);
        }
    }
    return text;
}

QString entityText(const Match& match, const recorder::SceneEntity& entity) {
    const Layout& kind = match.description().kinds[entity.row.kind];
    const QString name = plainText(match.names().of(entity.row.id)).left(kLongestName);
    QString text = plainText(kind.name) + ' ' + name;
    if (const auto slot = kind.findSlot(Role::Label)) {
        const Field& field = match.rows().slotsOfKind(entity.row.kind)[*slot].field;
        const QString label =
            plainText(match.names().of(field, entity.values[*slot])).left(kLongestName);
        if (!entity.values[*slot].isAbsent() && !label.isEmpty() && label != name) {
            text += " (" + label + ')';
        }
    }
    return text;
}

QString layerText(Layer layer, bool predictedEntity) {
    switch (layer) {
    case Layer::Server:
        return "Server";
    case Layer::Received:
        return "Received";
    case Layer::Predicted:
        return "Predicted";
    case Layer::Displayed:
        break;
    }
    return predictedEntity ? "Displayed" : "Interpolated";
}

} // namespace syncscope::inspector

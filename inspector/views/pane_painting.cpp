#include "views/pane_painting.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <QPainter>

namespace syncscope::inspector {

QRect paneRect(QSize area, std::size_t index, std::size_t count) {
    constexpr int kGap = 5;
    const int pitch = (area.width() + kGap) / static_cast<int>(std::max<std::size_t>(count, 1));
    return {pitch * static_cast<int>(index), 0, pitch - kGap, area.height()};
}

void paintPanes(QPainter& painter, QSize area, std::span<const ArenaFrame> frames,
                const std::function<void(QSize pane, const ArenaFrame&)>& paint) {
    for (std::size_t index = 0; index < frames.size(); ++index) {
        const QRect pane = paneRect(area, index, frames.size());
        painter.save();
        painter.setClipRect(pane);
        painter.translate(pane.topLeft());
        paint(pane.size(), frames[index]);
        painter.restore();
    }
}

double gridStepWithin(double length) {
    const double power = std::pow(10.0, std::floor(std::log10(length)));
    return power * (length >= 5 * power ? 5 : length >= 2 * power ? 2 : 1);
}

QString lengthText(const Match& match, double length) {
    const QString unit = positionUnit(match);
    return QString::number(length) + ' ' + (unit.isEmpty() ? "units" : unit);
}

TeamColours::TeamColours(const Match& match, const Scene& scene) : match_(match) {
    for (const recorder::SceneLayer& layer : scene.layers.items) {
        for (const recorder::SceneEntity& entity : layer.entities) {
            if (const auto team = textOf(entity)) {
                texts_.insert(*team);
            }
        }
    }
}

std::optional<std::uint64_t> TeamColours::textOf(const recorder::SceneEntity& entity) const {
    const auto slot = match_.description().kinds[entity.row.kind].findSlot(Role::Team);
    const bool isText =
        slot && match_.rows().slotsOfKind(entity.row.kind)[*slot].field.type == FieldType::Text;
    return isText && !entity.values[*slot].isAbsent() && entity.values[*slot].bits != 0
               ? std::optional(entity.values[*slot].bits)
               : std::nullopt;
}

QColor TeamColours::of(const recorder::SceneEntity& entity) const {
    static constexpr std::array<std::size_t, 4> kHues{7, 8, 6, 5};
    if (const auto text = textOf(entity)) {
        const auto rank = std::distance(texts_.begin(), texts_.find(*text));
        return theme().series(kHues[static_cast<std::size_t>(rank) % kHues.size()]);
    }
    const auto team = match_.rows().number(entity.row.kind, entity.values, Role::Team);
    return team && std::abs(*team) < 1e9
               ? theme().series(kHues[static_cast<std::size_t>(std::abs(*team)) % kHues.size()])
               : theme().muted;
}

void paintEntityNames(QPainter& painter, std::span<const std::pair<QPointF, QString>> names,
                      std::vector<QRectF> taken) {
    painter.setPen(theme().muted);
    for (const auto& [top, name] : names) {
        QRectF box({}, painter.fontMetrics().size(Qt::TextSingleLine, name));
        box.moveTopLeft(top - QPointF(box.width() / 2, 0));
        if (std::ranges::none_of(taken,
                                 [&](const QRectF& other) { return other.intersects(box); })) {
            painter.drawText(box, Qt::TextDontClip, name);
            taken.push_back(box.adjusted(-4, 0, 4, 0));
        }
    }
}

void paintPaneCaptions(QPainter& painter, QSize pane, const ArenaFrame& arenaFrame) {
    const QFontMetrics metrics = painter.fontMetrics();
    const auto caption = [&](int row, const QString& whole, QColor colour) {
        const QString text = metrics.elidedText(whole, Qt::ElideRight, pane.width() - 16);
        const QRect box(0, row * (metrics.height() + 6), metrics.horizontalAdvance(text) + 16,
                        metrics.height() + 6);
        painter.fillRect(box, withAlpha(theme().canvas, 0.85));
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignCenter, text);
    };
    caption(0, arenaFrame.caption, theme().muted);
    if (!arenaFrame.remark.isEmpty()) {
        caption(1, arenaFrame.remark, theme().series(1));
    }
}

} // namespace syncscope::inspector

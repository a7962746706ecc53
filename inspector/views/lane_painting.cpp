#include "views/lane_painting.hpp"
#include "charts/chart.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>

#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr double kPixelsPerRulerLabel = 84;
constexpr double kLeastPixelsPerTick = 5;
constexpr double kPixelsPerNumberedTick = 70;

QBrush brushOfTone(Tone tone) {
    switch (tone) {
    case Tone::Unrecorded:
        return {theme().border, Qt::BDiagPattern};
    case Tone::Sent:
        return withAlpha(theme().muted, 0.5);
    case Tone::Trouble:
        return theme().series(4);
    case Tone::Warning:
        return theme().warning;
    case Tone::Bad:
        return theme().bad;
    default:
        return theme().fine;
    }
}

} // namespace

void drawLane(QPainter& painter, const QRect& box, const Lane& lane) {
    const std::vector<LaneCell>& cells = lane.cells();
    const auto heightOf = [&](const LaneCell& cell) {
        return std::max(
            1, static_cast<int>(std::lround(cell.height * static_cast<float>(box.height()))));
    };
    // Trouble goes on last and two pixels wide, so that one bad packet can be seen.
    for (const bool trouble : {false, true}) {
        for (std::size_t from = 0, to = 0; from < cells.size(); from = to) {
            const Tone tone = cells[from].tone;
            const int height = heightOf(cells[from]);
            while (to < cells.size() && cells[to].tone == tone && heightOf(cells[to]) == height) {
                ++to;
            }
            if (tone != Tone::Empty && (tone >= Tone::Trouble) == trouble) {
                painter.fillRect(box.left() + static_cast<int>(from), box.bottom() + 1 - height,
                                 std::max(static_cast<int>(to - from), trouble ? 2 : 1), height,
                                 brushOfTone(tone));
            }
        }
    }
}

void drawRuler(QPainter& painter, const QRect& box, const Match& match, TimeRange view,
               int gridBottom) {
    const double from = secondsOf(view.first);
    const double perSecond = box.width() / toSeconds(view.last - view.first);
    const auto xAt = [&](double seconds) {
        return box.left() + static_cast<int>(std::clamp((seconds - from) * perSecond, -1e5, 1e5));
    };
    // A part of a number reads as another number.
    const auto drawWhole = [&](int x, int baseline, const QString& label) {
        if (x >= box.left() && x + painter.fontMetrics().horizontalAdvance(label) <= box.right()) {
            painter.drawText(x, baseline, label);
        }
    };
    painter.save();
    painter.setClipRect(QRect(box.topLeft(), QPoint(box.right(), gridBottom)));
    const double step = clockStep(kPixelsPerRulerLabel / perSecond);
    painter.setPen(theme().muted);
    for (double index = std::floor(from / step); xAt(index * step) <= box.right(); ++index) {
        const int x = xAt(index * step);
        painter.fillRect(x, box.top() + 2, 1, box.height() - 2, theme().border);
        painter.fillRect(x, box.bottom() + 1, 1, gridBottom - box.bottom(), theme().grid);
        drawWhole(x + 4, box.top() + painter.fontMetrics().ascent() + 1,
                  clockText(index * step, clockDecimals(step)));
    }
    const double perTick = perSecond / match.description().tickRate;
    if (match.ticks() && perTick >= kLeastPixelsPerTick) {
        const Tick first = recorder::wholeTick(match.tickAt(view.first));
        const Tick last =
            std::min(recorder::wholeTick(match.tickAt(view.last)), first + box.width());
        for (Tick tick = first; tick <= last; ++tick) {
            const int x = xAt(secondsOf(match.timeOfTick(tick)));
            painter.fillRect(x, box.bottom() - 3, 1, 4, theme().muted);
            if (perTick >= kPixelsPerNumberedTick) {
                drawWhole(x + 3, box.bottom(), "tick " + QString::number(tick.value));
            }
        }
    }
    painter.restore();
}

void drawFlag(QPainter& painter, QPointF foot, double height, QColor colour) {
    const QPointF top = foot - QPointF(0, height);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1.2));
    painter.setBrush(colour);
    painter.drawLine(foot, top);
    painter.drawConvexPolygon(std::array{top, top + QPointF(7, 3), top + QPointF(0, 6)}.data(), 3);
    painter.restore();
}

} // namespace syncscope::inspector

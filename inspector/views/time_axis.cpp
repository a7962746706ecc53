#include "views/time_axis.hpp"
#include "charts/theme.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr double kZoomPerNotch = 0.75;
constexpr int kCursorReach = 7;

} // namespace

TimeAxis::TimeAxis(Session& session, Changes interest, QWidget* parent)
    : Panel(session,
            interest | Change::Playhead | Change::Hover | Change::Range | Change::View |
                Change::Grown | Change::Client | Change::Series | Change::Diagnosis,
            parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
}

double TimeAxis::xOf(MatchTime time) const {
    const TimeRange view = session().view();
    const QRect area = timeArea();
    const double share = toSeconds(time - view.first) / toSeconds(view.last - view.first);
    // Far off the screen is as good as further, and fits an int.
    return area.left() + std::clamp(share, -1.0, 2.0) * area.width();
}

MatchTime TimeAxis::timeOfX(double x) const {
    const TimeRange view = session().view();
    const QRect area = timeArea();
    return view.first + fromSeconds(toSeconds(view.last - view.first) * (x - area.left()) /
                                    std::max(area.width(), 1));
}

void TimeAxis::clicked(QPoint point) {
    if (point.x() >= timeArea().left()) {
        session().seek(timeOfX(point.x()));
    }
}

QRegion TimeAxis::cursorRegion() const {
    const QRect area = timeArea();
    QRegion region;
    for (const auto time : {std::optional(session().playhead()), session().hover()}) {
        if (time) {
            region += QRect(static_cast<int>(xOf(*time)) - kCursorReach, area.top(),
                            2 * kCursorReach + 1, area.height());
        }
    }
    return region;
}

void TimeAxis::moveCursors() {
    update(cursorsDrawn_ + cursorRegion());
}

void TimeAxis::drawCursors(QPainter& painter) const {
    const QRect area = timeArea();
    const auto line = [&](double x, QColor colour) {
        painter.fillRect(QRectF(std::floor(x), area.top(), 1, area.height()), colour);
    };
    painter.save();
    painter.setClipRect(area.adjusted(-kCursorReach, 0, kCursorReach, 0), Qt::IntersectClip);
    if (const auto range = session().range(); range && range->overlaps(session().view())) {
        const double left = std::max<double>(xOf(range->first), area.left());
        const double right = std::min<double>(xOf(range->last), area.right() + 1);
        painter.fillRect(QRectF(left, area.top(), right - left, area.height()),
                         withAlpha(theme().accent, 0.15));
        line(left, withAlpha(theme().accent, 0.6));
        line(right, withAlpha(theme().accent, 0.6));
    }
    if (const auto hover = session().hover(); hover && session().view().contains(*hover)) {
        line(xOf(*hover), withAlpha(theme().muted, 0.7));
    }
    if (session().view().contains(session().playhead())) {
        const QPointF tip(std::floor(xOf(session().playhead())) + 0.5, area.top() + 6);
        line(tip.x(), theme().text);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().text);
        painter.drawConvexPolygon(
            std::array{tip, tip + QPointF(-4.5, -6), tip + QPointF(4.5, -6)}.data(), 3);
    }
    painter.restore();
    cursorsDrawn_ = cursorRegion();
}

void TimeAxis::mousePressEvent(QMouseEvent* event) {
    Drag drag = Drag::Pan;
    if (event->button() == Qt::LeftButton) {
        drag = event->modifiers().testFlag(Qt::ShiftModifier) ? Drag::Select : dragAt(event->pos());
    }
    gesture_ = Gesture{drag, event->pos(), timeOfX(event->pos().x())};
    if (drag == Drag::Scrub || drag == Drag::Own) {
        gesture_->moved = true;
        mouseMoveEvent(event);
    }
}

void TimeAxis::mouseMoveEvent(QMouseEvent* event) {
    const MatchTime time = timeOfX(event->pos().x());
    const MatchTime inView = std::clamp(time, session().view().first, session().view().last);
    if (!gesture_) {
        session().setHover(time == inView && event->pos().y() >= timeArea().top()
                               ? std::optional(time)
                               : std::nullopt);
        return;
    }
    gesture_->moved = gesture_->moved || (event->pos() - gesture_->from).manhattanLength() > 3;
    if (!gesture_->moved) {
        return;
    }
    session().setHover(std::nullopt);
    switch (gesture_->drag) {
    case Drag::Scrub:
        session().seek(inView);
        break;
    case Drag::Pan:
        session().pan(gesture_->grabbed - time);
        break;
    case Drag::Select:
        session().setRange(
            TimeRange{std::min(gesture_->grabbed, inView), std::max(gesture_->grabbed, inView)});
        break;
    case Drag::Own:
        draggedTo(event->pos());
        break;
    }
}

void TimeAxis::mouseReleaseEvent(QMouseEvent* event) {
    if (gesture_ && !gesture_->moved && event->button() == Qt::LeftButton) {
        clicked(event->pos());
    }
    gesture_.reset();
}

void TimeAxis::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    const TimeRange view = session().view();
    session().zoom(std::pow(kZoomPerNotch, notches.y()),
                   std::clamp(timeOfX(event->position().x()), view.first, view.last));
    session().pan(fromSeconds(-0.1 * notches.x() * toSeconds(view.last - view.first)));
}

void TimeAxis::leaveEvent(QEvent* /*event*/) {
    session().setHover(std::nullopt);
}

} // namespace syncscope::inspector

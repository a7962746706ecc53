#include "views/timeline_view.hpp"
#include "state/navigation.hpp"
#include "views/lane_painting.hpp"
#include "views/parts.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace syncscope::inspector {
namespace {

using recorder::CauseClass;

constexpr int kTimelineRightMargin = 14;
constexpr int kOverviewHeight = 20;
constexpr int kPickPixels = 5;
/// A tool tip reads records, so it tells of this much at most.
constexpr Micros kLongestDescribed = std::chrono::seconds(20);

struct RowName {
    const char* title;
    const char* key;
};

constexpr std::array<RowName, TimelineView::kFirstClientRow + 1> kRowNames{{
    {"Packets down", "Low: arrived. Middle: late. Full height: lost. Grey: sent, fate unknown."},
    {"Packets up", "Low: arrived. Middle: late. Full height: lost. Grey: sent, fate unknown."},
    {"Buffer", "The shallower the render buffer, the taller. Full height: starved."},
    {"Corrections", "The larger the correction, the taller."},
    {"Events", "Events as the client presented them. Full height: late."},
    {"Findings", "A bar for each time that one happened. Click a shape to open its finding."},
    {"Marks", "Players' marks and bookmarks. Click one to go there."},
    {"Recorder gaps", "Records that the recorder dropped. This is not network loss."},
    {"", "Each second's worst. Half height: a packet or intent lost or late. Higher: a "
         "correction. Full height: a starved buffer. Click to select the client."},
}};

/// Stacks the clients with a starved buffer and those with a correction. The worst of all alone
/// would fill every column of a long match.
void drawTroubledClients(QPainter& painter, const QRect& box,
                         std::span<const recorder::ClientOverview> clients, TimeRange whole) {
    std::vector<std::map<Tone, int>> counts(static_cast<std::size_t>(box.width()));
    for (const recorder::ClientOverview& client : clients) {
        Lane lane(whole, box.width());
        raiseWorst(lane, client, whole);
        for (std::size_t column = 0; column < counts.size(); ++column) {
            ++counts[column][lane.cells()[column].tone];
        }
    }
    for (int column = 0; column < box.width(); ++column) {
        int top = box.bottom() + 1;
        for (const Tone tone : {Tone::Bad, Tone::Warning}) {
            if (const int count = counts[column][tone]; count > 0) {
                const int height =
                    std::max(2, count * box.height() / static_cast<int>(clients.size()));
                top -= height;
                painter.fillRect(box.left() + column, top, 1, height,
                                 withAlpha(tone == Tone::Bad ? theme().bad : theme().warning, 0.8));
            }
        }
    }
}

bool concernsClient(ClientId owner, ClientId client) {
    return owner == client || owner == kNoClient;
}

} // namespace

TimelineView::TimelineView(Session& session)
    : TimeAxis(session, Change::Marks), scroll_(new QScrollBar(Qt::Vertical, this)) {
    setObjectName("timeline");
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFont(smallFont(*this));
    setMinimumSize(300, 110);
    connect(scroll_, &QScrollBar::valueChanged, this, [this] { redraw(); });
}

QRect TimelineView::overviewBox() const {
    const int gutter = fontMetrics().horizontalAdvance("Recorder gaps") + 16;
    return {gutter, 4, width() - gutter - kTimelineRightMargin, kOverviewHeight};
}

QRect TimelineView::rulerBox() const {
    const QRect above = overviewBox();
    return {above.left(), above.bottom() + 4, above.width(), 2 * fontMetrics().height() - 2};
}

QRect TimelineView::timeArea() const {
    return {rulerBox().topLeft(), QPoint(rulerBox().right(), height() - 1)};
}

int TimelineView::rowCount() const {
    return kFirstClientRow + static_cast<int>(session().match().clients().size());
}

QRect TimelineView::rowBox(int row) const {
    constexpr int kGroupGap = 8;
    const QRect ruler = rulerBox();
    const int least = fontMetrics().height();
    const int step =
        std::clamp((height() - ruler.bottom() - kGroupGap - 4) / rowCount(), least, 2 * least);
    const int top = ruler.bottom() + 2 + row * step + (row >= kFirstClientRow ? kGroupGap : 0);
    return {ruler.left(), top - scroll_->value(), ruler.width(), step};
}

std::optional<int> TimelineView::rowAt(QPoint point) const {
    for (int row = 0; row < rowCount() && point.y() > rulerBox().bottom(); ++row) {
        if (const QRect box = rowBox(row); point.y() >= box.top() && point.y() <= box.bottom()) {
            return row;
        }
    }
    return std::nullopt;
}

int TimelineView::overviewX(MatchTime time) const {
    const TimeRange whole = session().match().range();
    const double share =
        toSeconds(time - whole.first) / toSeconds(whole.last - whole.first + Micros(1));
    return overviewBox().left() +
           static_cast<int>(std::clamp(share, 0.0, 1.0) * overviewBox().width());
}

void TimelineView::refresh(Changes changes) {
    if (changes.testAnyFlags(Change::Grown | Change::Theme | Change::Marks)) {
        overview_ = {};
    }
    if (changes.testAnyFlags(~(Change::Playhead | Change::Hover | Change::Range))) {
        redraw();
    } else if (changes.testFlag(Change::Range)) {
        update();
    } else {
        moveCursors();
        update(overviewBox().adjusted(0, -2, 2, 2));
    }
}

void TimelineView::redraw() {
    picture_ = {};
    if (session().isOpen()) {
        const int top = rulerBox().bottom() + 1;
        const int hidden = rowBox(rowCount() - 1).bottom() + scroll_->value() + 2 - height();
        scroll_->setGeometry(width() - kTimelineRightMargin + 2, top, kTimelineRightMargin - 2,
                             height() - top);
        scroll_->setRange(0, std::max(0, hidden));
        scroll_->setPageStep(height() - top);
        scroll_->setSingleStep(fontMetrics().height());
        scroll_->setVisible(hidden > 0);
    }
    update();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
    overview_ = {};
    redraw();
}

void TimelineView::drawOverview(QPainter& painter) {
    const QRect box = overviewBox();
    const TimeRange whole = session().match().range();
    if (overview_.isNull()) {
        overview_ = QPixmap(box.size() * devicePixelRatioF());
        overview_.setDevicePixelRatio(devicePixelRatioF());
        overview_.fill(theme().window);
        QPainter inner(&overview_);
        drawTroubledClients(inner, QRect({}, box.size()), session().loaded().overview, whole);
        for (const recorder::MatchMark& mark : session().loaded().marks) {
            drawFlag(inner, QPointF(overviewX(mark.time) - box.left(), box.height()),
                     box.height() - 1, theme().text);
        }
    }
    painter.drawPixmap(box.topLeft(), overview_);
    const int left = overviewX(session().view().first);
    painter.setPen(theme().accent);
    painter.setBrush(withAlpha(theme().accent, 0.2));
    painter.drawRect(left, box.top() - 1, std::max(overviewX(session().view().last) - left, 2),
                     box.height() + 1);
    painter.setPen(theme().muted);
    painter.drawText(QRect(6, box.top(), box.left(), box.height()), Qt::AlignVCenter,
                     "Whole match");
}

void TimelineView::drawRows(QPainter& painter) {
    const auto label = [&](int row, const QString& text, QColor colour) {
        const QRect box = rowBox(row);
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, theme().grid);
        painter.setPen(colour);
        painter.drawText(QRect(6, box.top(), box.left(), box.height()), Qt::AlignVCenter,
                         fontMetrics().elidedText(text, Qt::ElideRight, box.left() - 10));
    };
    const auto laneBox = [&](int row) { return rowBox(row).adjusted(0, 2, 0, -1); };
    for (int row = 0; row < kFirstClientRow; ++row) {
        label(row, kRowNames[row].title, theme().text);
    }
    const ClientLanes lanes = clientLanes(session(), timeArea().width(), static_cast<Panel*>(this));
    drawLane(painter, laneBox(kDownRow), lanes.down);
    drawLane(painter, laneBox(kUpRow), lanes.up);
    drawLane(painter, laneBox(kBufferRow), lanes.buffer);
    drawLane(painter, laneBox(kCorrectionRow), lanes.corrections);
    drawLane(painter, laneBox(kEventRow), lanes.events);
    drawLane(painter, laneBox(kGapRow), lanes.gaps);

    int row = kFirstClientRow;
    for (const recorder::ClientOverview& each : session().loaded().overview) {
        if (const QRect box = rowBox(row); box.intersects(timeArea())) {
            const bool selected = each.client == session().client();
            if (selected) {
                painter.fillRect(0, box.top(), box.right(), box.height(),
                                 withAlpha(theme().accent, 0.16));
            }
            label(row, clientText(session().match(), each.client).remove(0, 7),
                  selected ? theme().text : theme().muted);
            Lane lane(session().view(), box.width());
            raiseWorst(lane, each, session().view());
            painter.setOpacity(0.6);
            drawLane(painter, laneBox(row).adjusted(0, 2, 0, 0), lane);
            painter.setOpacity(1);
        }
        ++row;
    }
}

void TimelineView::drawFindingsAndMarks(QPainter& painter) {
    const QRect marks = rowBox(kMarkRow);
    for (const recorder::MatchMark& mark : session().loaded().marks) {
        if (session().view().contains(mark.time)) {
            drawFlag(painter, {xOf(mark.time), marks.bottom() + 0.0}, marks.height() - 3,
                     !concernsClient(mark.client, session().client()) ? theme().border
                     : mark.source == MarkSource::Bookmark            ? theme().accent
                                                                      : theme().text);
        }
    }
    if (session().diagnosis() == nullptr) {
        return;
    }
    const auto& findings = session().diagnosis()->findings;
    Lane episodes(session().view(), timeArea().width());
    for (const recorder::Finding& each : findings) {
        if (!concernsClient(each.client, session().client())) {
            continue;
        }
        const CauseClass kind = classOf(each.cause);
        const bool grave = kind == CauseClass::Bug || kind == CauseClass::Cheat;
        for (const TickRange ticks : each.episodes) {
            episodes.raise({session().match().timeOfTick(ticks.first),
                            session().match().timeOfTick(ticks.last + 1)},
                           grave ? LaneCell{Tone::Bad, 0.6F} : LaneCell{Tone::Fine, 0.3F});
        }
    }
    drawLane(painter, rowBox(kFindingRow).adjusted(0, 2, 0, -1), episodes);
    painter.setRenderHint(QPainter::Antialiasing);
    // The gravest come first, and belong on top.
    for (std::size_t rank = findings.size(); rank > 0; --rank) {
        const recorder::Finding& each = findings[rank - 1];
        if (concernsClient(each.client, session().client()) &&
            session().view().contains(each.time)) {
            painter.setPen(QPen(theme().of(each.cause), 1.5));
            painter.setBrush(theme().of(each.cause));
            drawShape(painter, shapeOf(classOf(each.cause)),
                      {xOf(each.time), QRectF(rowBox(kFindingRow)).center().y()}, 3.2);
        }
    }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!session().isOpen()) {
        painter.fillRect(rect(), theme().canvas);
        return;
    }
    if (picture_.isNull() || picture_.devicePixelRatio() != devicePixelRatioF()) {
        picture_ = QPixmap(size() * devicePixelRatioF());
        picture_.setDevicePixelRatio(devicePixelRatioF());
        picture_.fill(theme().canvas);
        QPainter inner(&picture_);
        inner.setFont(font());
        drawOverview(inner);
        drawRuler(inner, rulerBox(), session().match(), session().view(), height());
        inner.setPen(theme().accent);
        inner.drawText(QRect(6, rulerBox().top(), rulerBox().left(), rulerBox().height()),
                       Qt::AlignBottom,
                       clientText(session().match(), session().client()).section(" ·", 0, 0));
        inner.setClipRect(0, rulerBox().bottom() + 1, width(), height());
        drawRows(inner);
        drawFindingsAndMarks(inner);
    }
    painter.drawPixmap(0, 0, picture_);
    painter.fillRect(overviewX(session().playhead()), overviewBox().top(), 1, kOverviewHeight,
                     theme().text);
    drawCursors(painter);
}

TimeAxis::Drag TimelineView::dragAt(QPoint point) const {
    if (point.x() < timeArea().left() || point.y() > rulerBox().bottom()) {
        return Drag::Pan;
    }
    return point.y() < rulerBox().top() ? Drag::Own : Drag::Scrub;
}

void TimelineView::draggedTo(QPoint point) {
    const TimeRange whole = session().match().range();
    const double share =
        static_cast<double>(point.x() - overviewBox().left()) / overviewBox().width();
    const MatchTime time = whole.first + fromSeconds(toSeconds(whole.last - whole.first) * share);
    const TimeRange view = session().view();
    session().pan(time - (view.first + (view.last - view.first) / 2));
    session().seek(time);
}

const recorder::Finding* TimelineView::findingNear(int x) const {
    if (const recorder::Diagnosis* diagnosis = session().diagnosis()) {
        for (const recorder::Finding& each : diagnosis->findings) {
            if (concernsClient(each.client, session().client()) &&
                std::abs(xOf(each.time) - x) <= kPickPixels) {
                return &each;
            }
        }
    }
    return nullptr;
}

const recorder::MatchMark* TimelineView::markNear(int x) const {
    const auto& marks = session().loaded().marks;
    const auto found = std::ranges::find_if(
        marks, [&](const auto& each) { return std::abs(xOf(each.time) + 2 - x) <= kPickPixels; });
    return found == marks.end() ? nullptr : &*found;
}

void TimelineView::clicked(QPoint point) {
    const auto row = rowAt(point);
    if (row == kFindingRow && findingNear(point.x()) != nullptr) {
        showFinding(session(), *findingNear(point.x()));
    } else if (row == kMarkRow && markNear(point.x()) != nullptr) {
        showMark(session(), *markNear(point.x()));
    } else {
        TimeAxis::clicked(point);
        if (row >= kFirstClientRow) {
            session().setClient(session().match().clients()[*row - kFirstClientRow].id);
        }
    }
}

QString TimelineView::describe(QPoint point) const {
    const auto row = rowAt(point);
    if (!row) {
        return point.y() < rulerBox().top() ? "How many clients had a starved buffer (below) or a "
                                              "correction (above). Drag to move through the match."
                                            : "Drag to scrub, and with Shift to select a range.";
    }
    if (*row >= kFirstClientRow) {
        return clientText(session().match(),
                          session().match().clients()[*row - kFirstClientRow].id) +
               '\n' + kRowNames.back().key;
    }
    if (row == kFindingRow && findingNear(point.x()) != nullptr) {
        return plainText(findingNear(point.x())->summary);
    }
    if (row == kMarkRow && markNear(point.x()) != nullptr) {
        const recorder::MatchMark& mark = *markNear(point.x());
        return clientText(session().match(), mark.client) + ": " + plainText(mark.text);
    }
    QStringList lines;
    if (point.x() >= timeArea().left() && *row <= kEventRow) {
        const MatchTime time = timeOfX(point.x());
        const Micros reach = std::min(timeOfX(point.x() + 3) - time, kLongestDescribed / 2);
        lines = describeSpan(session(), {time - reach, time + reach});
    }
    return lines.isEmpty() ? QString(kRowNames[*row].key) + " Hatched time was not recorded."
                           : lines.join('\n');
}

bool TimelineView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !session().isOpen()) {
        return TimeAxis::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), toolTipText(describe(help->pos())), this);
    return true;
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (event->position().x() < timeArea().left()) {
        scroll_->setValue(scroll_->value() - event->angleDelta().y() / 4);
    } else {
        TimeAxis::wheelEvent(event);
    }
}

} // namespace syncscope::inspector

#include "views/timeline_view.hpp"
#include "models/lane_text.hpp"
#include "models/notices.hpp"
#include "state/navigation.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/internal/streams.hpp>

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>

namespace syncscope::inspector {
namespace {

constexpr int kTimelineRightMargin = 14;
constexpr int kOverviewHeight = 20;
constexpr int kPickPixels = 5;
/// A tool tip reads records, so it tells of this much at most.
constexpr Micros kLongestDescribed = std::chrono::seconds(20);

/// How to read each lane, and last the rows of the clients.
constexpr std::array<const char*, TimelineView::kFirstClientRow + 1> kRowKeys{
    "Low: arrived. Middle: late. Full height: lost. Grey: sent, fate unknown.",
    "Low: arrived. Middle: late. Full height: lost. Grey: sent, fate unknown.",
    "A taller bar means less in the jitter buffer. Full height: it ran empty.",
    "A taller bar means a larger correction. Orange: a bug caused it. Yellow: a suspect.",
    "Where the client's received or predicted state is not the server's, beyond rounding. Orange: "
    "a bug caused it. Yellow: a suspect. N goes to the next.",
    "Events as the client presented them, or else as the server emitted them. Full height: late.",
    "Decisions that the netcode recorded. Full height: it cut its send rate, or its socket lost "
    "datagrams.",
    "Each bar is one occurrence of a finding. Click a shape to open its finding.",
    "Players' marks and bookmarks. Click one to go there.",
    "Records that the recorder dropped. This is not network loss.",
    "Orange, full height: a bug. Yellow: a suspect, or congestion. Blue, half height: "
    "network trouble. Click to select the client."};

QStringList describeLane(const Session& session, int row, TimeRange span) {
    switch (row) {
    case TimelineView::kDownRow:
        return describePackets(session, Direction::Down, span);
    case TimelineView::kUpRow:
        return describePackets(session, Direction::Up, span);
    case TimelineView::kBufferRow:
        return describeBuffer(session, span);
    case TimelineView::kCorrectionRow:
        return describeCorrections(session, span);
    case TimelineView::kErrorRow:
        return describeErrors(session, span);
    case TimelineView::kEventRow:
        return describeEvents(session, span);
    case TimelineView::kNoticeRow:
        return describeNotices(session.match(), session.client(), span);
    default:
        return {};
    }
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

bool TimelineView::concernsSelected(ClientId owner) const {
    return owner == session().client() || owner == kNoClient;
}

int TimelineView::rowCount() const {
    return kFirstClientRow + static_cast<int>(session().loaded().match.clients().size());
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
    const TimeRange whole = session().loaded().match.range();
    const double share =
        toSeconds(time - whole.first) / toSeconds(whole.last - whole.first + Micros(1));
    return overviewBox().left() +
           static_cast<int>(std::clamp(share, 0.0, 1.0) * overviewBox().width());
}

void TimelineView::refresh(Changes changes) {
    if (changes.testAnyFlags(Change::Grown | Change::Diagnosis)) {
        episodes_ = episodesOf(session());
    }
    if (changes.testAnyFlags(Change::Grown | Change::Theme | Change::Marks | Change::Diagnosis)) {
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

TimeAxis::Drag TimelineView::dragAt(QPoint point) const {
    if (point.x() < timeArea().left() || point.y() > rulerBox().bottom()) {
        return Drag::Pan;
    }
    return point.y() < rulerBox().top() ? Drag::Own : Drag::Scrub;
}

void TimelineView::draggedTo(QPoint point) {
    const TimeRange whole = session().loaded().match.range();
    const double share =
        static_cast<double>(point.x() - overviewBox().left()) / overviewBox().width();
    const MatchTime time = whole.first + fromSeconds(toSeconds(whole.last - whole.first) * share);
    session().seek(time);
    const TimeRange view = session().view();
    session().pan(time - (view.first + (view.last - view.first) / 2));
}

const recorder::Finding* TimelineView::findingNear(int x) const {
    if (const recorder::Diagnosis* diagnosis = session().diagnosis()) {
        for (const recorder::Finding& each : diagnosis->findings) {
            if (concernsSelected(each.client) && std::abs(xOf(each.time) - x) <= kPickPixels) {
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
            session().setClient(session().loaded().match.clients()[*row - kFirstClientRow].id);
        }
    }
}

QString TimelineView::describe(QPoint point) const {
    const auto row = rowAt(point);
    if (!row) {
        return point.y() < rulerBox().top()
                   ? "Orange: a bug. Yellow: a suspect, or congestion. Blue: how many clients had "
                     "network trouble. "
                     "Drag to move through the match."
                   : "Drag to scrub. Hold Shift and drag to select a range.";
    }
    if (*row >= kFirstClientRow) {
        return clientText(session().loaded().match,
                          session().loaded().match.clients()[*row - kFirstClientRow].id) +
               '\n' + kRowKeys.back();
    }
    if (row == kFindingRow && findingNear(point.x()) != nullptr) {
        return plainText(findingNear(point.x())->summary);
    }
    if (row == kMarkRow && markNear(point.x()) != nullptr) {
        const recorder::MatchMark& mark = *markNear(point.x());
        return clientText(session().loaded().match, mark.client) + ": " + plainText(mark.text);
    }
    QStringList lines;
    if (point.x() >= timeArea().left()) {
        const MatchTime time = timeOfX(point.x());
        const Micros reach = std::min(timeOfX(point.x() + 3) - time, kLongestDescribed / 2);
        lines = describeLane(session(), *row, {time - reach, time + reach});
    }
    const bool ofMessages =
        (row == kDownRow || row == kUpRow) && isStream(session().match(), session().client());
    const QString key =
        ofMessages ? "Low: arrived. Grey: sent, not seen to arrive. A stream loses nothing."
                   : kRowKeys[*row];
    return lines.isEmpty() ? key + " Hatched time was not recorded." : lines.join('\n');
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

// What TimelineView paints. Its layout and gestures are in timeline_view.cpp.

#include "charts/theme.hpp"
#include "state/navigation.hpp"
#include "views/lane_painting.hpp"
#include "views/timeline_view.hpp"

#include <syncscope/recorder/internal/streams.hpp>

#include <QPainter>

namespace syncscope::inspector {
namespace {

using recorder::CauseClass;

constexpr std::array<const char*, TimelineView::kFirstClientRow> kRowTitles{
    "down",    "up",       "Buffer", "Corrections",  "Events",
    "Notices", "Findings", "Marks",  "Recorder gaps"};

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

} // namespace

void TimelineView::drawOverview(QPainter& painter) {
    const QRect box = overviewBox();
    const TimeRange whole = session().loaded().match.range();
    if (overview_.isNull()) {
        overview_ = QPixmap(box.size() * devicePixelRatioF());
        overview_.setDevicePixelRatio(devicePixelRatioF());
        overview_.fill(theme().window);
        QPainter inner(&overview_);
        drawTroubledClients(inner, QRect({}, box.size()), session().loaded().overview, whole);
        inner.setPen(theme().text);
        for (const recorder::Round& round :
             std::span(session().loaded().match.rounds()).subspan(1)) {
            const int x = overviewX(round.time.first) - box.left();
            inner.drawLine(x, 0, x, box.height());
        }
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
                         fontMetrics().elidedText(text, Qt::ElideMiddle, box.left() - 10));
    };
    const auto laneBox = [&](int row) { return rowBox(row).adjusted(0, 2, 0, -1); };
    const QString packets = plainText(packetNoun(carrierOf(session().match()), true)) + "s ";
    for (int row = 0; row < kFirstClientRow; ++row) {
        label(row, (row == kDownRow || row == kUpRow ? packets : QString()) + kRowTitles[row],
              theme().text);
    }
    const ClientLanes lanes = clientLanes(session(), timeArea().width(), static_cast<Panel*>(this));
    drawLane(painter, laneBox(kDownRow), lanes.down);
    drawLane(painter, laneBox(kUpRow), lanes.up);
    drawLane(painter, laneBox(kBufferRow), lanes.buffer);
    drawLane(painter, laneBox(kCorrectionRow), lanes.corrections);
    drawLane(painter, laneBox(kEventRow), lanes.events);
    drawLane(painter, laneBox(kNoticeRow), lanes.notices);
    drawLane(painter, laneBox(kGapRow), lanes.gaps);

    int row = kFirstClientRow;
    for (const recorder::ClientOverview& each : session().loaded().overview) {
        if (const QRect box = rowBox(row); box.intersects(timeArea())) {
            const bool selected = each.client == session().client();
            if (selected) {
                painter.fillRect(0, box.top(), box.right(), box.height(),
                                 withAlpha(theme().accent, 0.16));
            }
            label(row, clientText(session().loaded().match, each.client).remove(0, 7),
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
                     !concernsSelected(mark.client)        ? theme().border
                     : mark.source == MarkSource::Bookmark ? theme().accent
                                                           : theme().text);
        }
    }
    if (session().diagnosis() == nullptr) {
        return;
    }
    const auto& findings = session().diagnosis()->findings;
    const Match& match = session().match();
    const TickRange inView{recorder::wholeTickAt(match, session().view().first),
                           recorder::wholeTickAt(match, session().view().last)};
    Lane episodes(session().view(), timeArea().width());
    for (const recorder::Finding& each : findings) {
        if (!concernsSelected(each.client)) {
            continue;
        }
        const CauseClass kind = classOf(each);
        const bool grave = kind == CauseClass::Bug || kind == CauseClass::Cheat || each.suspect;
        for (const TickRange ticks : episodesInRound(session(), each)) {
            if (ticks.overlaps(inView)) {
                episodes.raise({match.timeOfTick(ticks.first), match.timeOfTick(ticks.last + 1)},
                               grave ? LaneCell{Tone::Bad, 0.6F} : LaneCell{Tone::Fine, 0.3F});
            }
        }
    }
    drawLane(painter, rowBox(kFindingRow).adjusted(0, 2, 0, -1), episodes);
    painter.setRenderHint(QPainter::Antialiasing);
    // The gravest come first, and belong on top.
    for (std::size_t rank = findings.size(); rank > 0; --rank) {
        const recorder::Finding& each = findings[rank - 1];
        if (concernsSelected(each.client) && session().view().contains(each.time)) {
            painter.setPen(QPen(theme().of(each), 1.5));
            painter.setBrush(theme().of(each));
            drawShape(painter, shapeOf(classOf(each)),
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
        inner.drawText(
            QRect(6, rulerBox().top(), rulerBox().left(), rulerBox().height()), Qt::AlignBottom,
            clientText(session().loaded().match, session().client()).section(" ·", 0, 0));
        inner.setClipRect(0, rulerBox().bottom() + 1, width(), height());
        drawRows(inner);
        drawFindingsAndMarks(inner);
    }
    painter.drawPixmap(0, 0, picture_);
    painter.fillRect(overviewX(session().playhead()), overviewBox().top(), 1,
                     overviewBox().height(), theme().text);
    drawCursors(painter);
}

} // namespace syncscope::inspector

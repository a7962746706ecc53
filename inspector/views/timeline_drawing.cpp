// What TimelineView paints. Its layout and gestures are in timeline_view.cpp.

#include "charts/theme.hpp"
#include "state/navigation.hpp"
#include "views/lane_painting.hpp"
#include "views/timeline_view.hpp"

#include <syncscope/recorder/internal/streams.hpp>

#include <QPainter>

namespace syncscope::inspector {
namespace {

constexpr std::array<const char*, TimelineView::kFirstClientRow> kRowTitles{
    "down",   "up",      "Buffer",   "Corrections", "Errors",
    "Events", "Notices", "Findings", "Marks",       "Recorder gaps"};

/// A bug or a suspect fills its columns. Network trouble shows by the share of the clients that had
/// it, as the worst of all would fill every column of a long match.
void drawTroubledClients(QPainter& painter, const QRect& box,
                         std::span<const recorder::ClientOverview> clients,
                         std::span<const Episode> episodes, TimeRange whole) {
    constexpr float kMostTroubleHeight = 0.6F;
    std::map<ClientId, Lane> lanes;
    for (const Episode& each : episodes) {
        raiseEpisodes(lanes.try_emplace(each.client, whole, box.width()).first->second, {&each, 1},
                      each.client);
    }
    const auto everyone = static_cast<float>(std::max<std::size_t>(clients.size(), 1));
    Lane all(whole, box.width());
    for (std::size_t column = 0; column < all.cells().size(); ++column) {
        float share = 0;
        for (const auto& [client, lane] : lanes) {
            const LaneCell cell = lane.cells()[column];
            share += cell.tone != Tone::Trouble ? 0 : client == kNoClient ? 1 : 1 / everyone;
            if (cell.tone > Tone::Trouble) {
                all.raiseColumn(column, cell);
            }
        }
        if (share > 0) {
            all.raiseColumn(column,
                            {Tone::Trouble, kMostTroubleHeight * std::clamp(share, 0.3F, 1.0F)});
        }
    }
    drawLane(painter, box, all);
}

} // namespace

void TimelineView::drawOverview(QPainter& painter) {
    const QRect box = overviewBox();
    const TimeRange whole = session().loaded().match.range();
    if (overview_.isNull()) {
        overview_ = QPixmap(box.size() * devicePixelRatioF());
        overview_.setDevicePixelRatio(devicePixelRatioF());
        overview_.fill(Qt::transparent);
        QPainter inner(&overview_);
        drawTroubledClients(inner, QRect({}, box.size()), session().loaded().overview, episodes_,
                            whole);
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
    const int left = overviewX(session().view().first);
    const QRect inView(left, box.top() - 1, std::max(overviewX(session().view().last) - left, 2),
                       box.height() + 1);
    painter.fillRect(box, theme().window);
    painter.fillRect(inView, withAlpha(theme().accent, 0.2));
    painter.drawPixmap(box.topLeft(), overview_);
    painter.setPen(theme().accent);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(inView);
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
    drawLane(painter, laneBox(kErrorRow), lanes.errors);
    if (!lanes.detailed &&
        std::ranges::count(lanes.errors.cells(), Tone::Empty, &LaneCell::tone) > 0) {
        painter.setPen(theme().muted);
        painter.drawText(rowBox(kErrorRow), Qt::AlignCenter, "Zoom in to see them");
    }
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
            raiseActivity(lane, each, session().view());
            raiseEpisodes(lane, episodes_, each.client);
            drawLane(painter, laneBox(row).adjusted(0, 2, 0, 0), lane);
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
    Lane episodes(session().view(), timeArea().width());
    raiseEpisodes(episodes, episodes_, session().client());
    raiseEpisodes(episodes, episodes_, kNoClient);
    drawLane(painter, rowBox(kFindingRow).adjusted(0, rowBox(kFindingRow).height() / 2, 0, -1),
             episodes);
    painter.setRenderHint(QPainter::Antialiasing);
    // The gravest come first, and belong on top.
    for (std::size_t rank = findings.size(); rank > 0; --rank) {
        const recorder::Finding& each = findings[rank - 1];
        if (concernsSelected(each.client) && session().view().contains(each.time)) {
            painter.setPen(QPen(theme().of(each), 1.5));
            painter.setBrush(theme().of(each));
            drawShape(painter, shapeOf(classOf(each)),
                      {xOf(each.time), rowBox(kFindingRow).top() + 5.0}, 3.2);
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
            fontMetrics().elidedText(
                clientText(session().loaded().match, session().client()).section(" ·", 0, 0),
                Qt::ElideMiddle, rulerBox().left() - 10));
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

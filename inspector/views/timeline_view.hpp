#pragma once

#include "state/nearby_findings.hpp"
#include "views/time_axis.hpp"

#include <QPixmap>

class QScrollBar;

namespace syncscope::inspector {

/// From the top: the whole match, a ruler, the selected client's lanes, and a row for each client.
class TimelineView : public TimeAxis {
public:
    enum Row : std::uint8_t {
        kDownRow,
        kUpRow,
        kBufferRow,
        kCorrectionRow,
        kErrorRow,
        kEventRow,
        kNoticeRow,
        kFindingRow,
        kMarkRow,
        kGapRow,
        kFirstClientRow,
    };

    explicit TimelineView(Session& session);

    [[nodiscard]] QRect timeArea() const override;
    [[nodiscard]] QRect overviewBox() const;
    [[nodiscard]] QRect rulerBox() const;
    [[nodiscard]] QRect rowBox(int row) const;

protected:
    void refresh(Changes changes) override;
    [[nodiscard]] Drag dragAt(QPoint point) const override;
    void draggedTo(QPoint point) override;
    void clicked(QPoint point) override;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] bool concernsSelected(ClientId owner) const;
    [[nodiscard]] int rowCount() const;
    [[nodiscard]] std::optional<int> rowAt(QPoint point) const;
    [[nodiscard]] int overviewX(MatchTime time) const;
    [[nodiscard]] const recorder::Finding* findingNear(int x) const;
    [[nodiscard]] const recorder::MatchMark* markNear(int x) const;
    [[nodiscard]] QString describe(QPoint point) const;

    void redraw();
    void drawOverview(QPainter& painter);
    void drawRows(QPainter& painter);
    void drawFindingsAndMarks(QPainter& painter);

    QScrollBar* scroll_;
    std::vector<Episode> episodes_;
    QPixmap picture_;  ///< All but the cursors.
    QPixmap overview_; ///< It takes every summary, and changes seldom.
};

} // namespace syncscope::inspector

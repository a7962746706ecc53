#pragma once

#include "charts/plot.hpp"
#include "models/match_charts.hpp"
#include "views/time_axis.hpp"

namespace syncscope::inspector {

/// One chart on the session's time axis. Its legend reads the values under the pointer, or else at
/// the playhead; a drag selects a range, and shows its statistics.
class ChartView : public TimeAxis {
public:
    ChartView(Session& session, ChartSubject subject, QWidget* parent = nullptr);

    /// Puts a button at the end of the legend.
    void addButton(const QString& text, const QString& toolTip, std::function<void()> clicked);

    [[nodiscard]] QRect timeArea() const override { return plot_.area(); }
    [[nodiscard]] const ChartSubject& subject() const { return subject_; }
    [[nodiscard]] const Chart& chart() const { return chart_; }
    /// A text for each series.
    [[nodiscard]] std::vector<QString> readings() const;
    /// Of the part of the selected range that is in view, a line for each series that has values.
    [[nodiscard]] const QStringList& statistics() const { return statistics_; }

protected:
    void refresh(Changes changes) override;
    [[nodiscard]] Drag dragAt(QPoint /*point*/) const override { return Drag::Select; }
    void resizeEvent(QResizeEvent* event) override;

private:
    void draw();
    void measureRange();
    void drawOverlay(QPainter& painter) const;

    ChartSubject subject_;
    QWidget* button_ = nullptr;
    Chart chart_;
    Plot plot_;
    std::vector<QString> readings_; ///< As last drawn.
    QStringList statistics_;
};

} // namespace syncscope::inspector

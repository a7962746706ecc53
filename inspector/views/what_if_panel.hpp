#pragma once

#include "charts/plot.hpp"
#include "views/panel.hpp"

#include <syncscope/recorder/analysis/tuning.hpp>

class QComboBox;
class QLabel;

namespace syncscope::inspector {

/// A chart whose x is not time. Its legend reads the values under the pointer.
class CurveView : public QWidget {
public:
    CurveView();

    void setChart(Chart chart);
    [[nodiscard]] const Chart& chart() const { return chart_; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void drawOverlay(QPainter& painter) const;

    Chart chart_;
    Plot plot_;
    std::optional<int> pointerX_;
};

/// What other render delays would have done with the recorded arrivals.
class WhatIfPanel : public Panel {
public:
    explicit WhatIfPanel(Session& session);

    [[nodiscard]] const Chart& chart() const { return view_->chart(); }

protected:
    void refresh(Changes changes) override;
    void pause() override { job_ = {}; }

private:
    void start();
    void draw();

    QComboBox* figure_;
    QLabel* advice_;
    CurveView* view_;
    std::optional<recorder::Tuning> tuning_;
    QString problem_;
    Job job_;
};

} // namespace syncscope::inspector

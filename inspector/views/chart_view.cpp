#include "views/chart_view.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/analysis/measures.hpp>

#include <QPainter>

namespace syncscope::inspector {
namespace {

/// Lines of text: the time axis, and enough above it to read a value off.
constexpr int kLeastPlotLines = 5;

bool isChartOf(const ChartSubject& subject, ChartKind kind) {
    return std::holds_alternative<ChartKind>(subject) && std::get<ChartKind>(subject) == kind;
}

Changes interestOfChart(const ChartSubject& subject) {
    for (const ChartKind kind : {ChartKind::Field, ChartKind::ReplicationError,
                                 ChartKind::PredictionError, ChartKind::PresentationError}) {
        if (isChartOf(subject, kind)) {
            return Change::Entity | Change::Display;
        }
    }
    return std::holds_alternative<PinnedField>(subject) ? Change::Display : Changes();
}

} // namespace

ChartView::ChartView(Session& session, ChartSubject subject, QWidget* parent)
    : TimeAxis(session, interestOfChart(subject), parent), subject_(std::move(subject)),
      plot_(this, [this](QPainter& painter) { drawOverlay(painter); }) {
    setObjectName(chartName(subject_));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFont(smallFont(*this));
    setMinimumSize(240, (kLeastPlotLines + 2) * fontMetrics().height());
}

void ChartView::addButton(const QString& text, const QString& toolTip,
                          std::function<void()> clicked) {
    QToolButton* button = flatButton(text, toolTip);
    button->setParent(this);
    button->resize(button->sizeHint().width(), fontMetrics().height() + 6);
    connect(button, &QToolButton::clicked, this, std::move(clicked));
    button_ = button;
}

void ChartView::draw() {
    const int corner = button_ == nullptr ? 0 : button_->width();
    plot_.show(chart_, size(), theme(), corner);
    if (button_ != nullptr) {
        button_->move(width() - corner, 0);
    }
    // A legend of several rows must not take the plot's room.
    setMinimumHeight(plot_.legend().height() + kLeastPlotLines * fontMetrics().height());
}

void ChartView::refresh(Changes changes) {
    const bool awaitsEntity = isChartOf(subject_, ChartKind::Field) && chart_.series.empty();
    if (changes.testAnyFlags(~(Change::Playhead | Change::Hover | Change::Range)) || awaitsEntity) {
        chart_ = matchChart(session(), subject_, static_cast<Panel*>(this));
        draw();
        measureRange();
    } else if (changes.testFlag(Change::Range)) {
        measureRange();
        update();
    } else {
        moveCursors();
    }
    if (std::vector<QString> now = readings(); now != readings_) {
        readings_ = std::move(now);
        update(0, 0, width(), plot_.legend().height());
    }
}

void ChartView::resizeEvent(QResizeEvent* /*event*/) {
    draw();
}

std::vector<QString> ChartView::readings() const {
    const double x = secondsOf(session().hover().value_or(session().playhead()));
    const double slack = 4 * (chart_.xTo - chart_.xFrom) / std::max(timeArea().width(), 1);
    std::vector<QString> texts;
    for (const ChartSeries& series : chart_.series) {
        const auto value = series.valueAt(x, slack);
        texts.push_back(value ? amountText(*value) : QString());
    }
    return texts;
}

void ChartView::measureRange() {
    statistics_.clear();
    const auto range = session().range();
    if (!range || !range->overlaps(session().view())) {
        return;
    }
    const double from = std::max(secondsOf(range->first), chart_.xFrom);
    const double to = std::min(secondsOf(range->last), chart_.xTo);
    if (!session().view().contains(range->first) || !session().view().contains(range->last)) {
        statistics_ << "These figures cover only the part in view. F shows the whole range.";
    }
    for (const ChartSeries& series : chart_.series) {
        std::vector<double> values;
        for (const ChartPoint& point : series.between(from, to)) {
            values.push_back(point.y);
        }
        if (const auto stats = recorder::statsOf(std::move(values)); stats.count > 0) {
            statistics_ << QString("%1: mean %2 · p99 %3 · %4 to %5 · n %6")
                               .arg(series.name, amountText(stats.mean), amountText(stats.p99),
                                    amountText(stats.least),
                                    amountText(stats.greatest, chart_.unit),
                                    QString::number(stats.count));
        }
    }
}

void ChartView::drawOverlay(QPainter& painter) const {
    if (!session().isOpen()) {
        return;
    }
    plot_.legend().draw(painter, theme(), readings_);
    // They would strike through the words of an empty chart.
    if (std::ranges::any_of(chart_.series, [](const auto& each) { return !each.points.empty(); })) {
        drawCursors(painter);
    }
    if (statistics_.isEmpty()) {
        return;
    }
    const QRect area = timeArea();
    const QString text =
        statistics_.mid(0, std::max(1, (area.height() - 4) / fontMetrics().height())).join('\n');
    QRect box =
        fontMetrics().boundingRect(area, Qt::AlignLeft | Qt::AlignTop, text).adjusted(0, 0, 10, 4);
    if (xOf(session().range()->first) - area.left() < area.right() - xOf(session().range()->last)) {
        box.moveRight(area.right() - 1);
    }
    painter.setPen(theme().border);
    painter.setBrush(withAlpha(theme().window, 0.92));
    painter.drawRect(box);
    painter.setPen(theme().text);
    painter.drawText(box.adjusted(5, 2, 0, 0), Qt::AlignLeft | Qt::AlignTop, text);
}

} // namespace syncscope::inspector

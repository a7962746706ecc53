#include "views/what_if_panel.hpp"
#include "views/widgets.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace syncscope::inspector {
namespace {

enum WhatIfFigure : std::uint8_t { kStarvedShare, kInterpolationError, kViewDelay };

const double kStarvedGoal = recorder::TuningOptions().goal;

ChartSeries seriesOfCurve(const recorder::TuningCurve& curve, int figure, const QString& name,
                          std::size_t index) {
    ChartSeries series{.name = name,
                       .colour = theme().series(index),
                       .shape = static_cast<Shape>(index),
                       .dashed = index > 0};
    for (const recorder::TuningPoint& point : curve.points) {
        const std::optional<double> value = figure == kStarvedShare ? 100 * point.starvedShare
                                            : figure == kViewDelay  ? toMillis(point.viewDelay)
                                                                    : point.interpolationError;
        if (value) {
            series.points.push_back({toMillis(point.delay), *value});
        }
    }
    return series;
}

QString adviceOfCurve(const recorder::TuningCurve& curve) {
    return (curve.recommended ? "" : "over ") +
           amountText(toMillis(curve.recommended.value_or(recorder::TuningOptions().longest)),
                      "ms");
}

} // namespace

CurveView::CurveView() : plot_(this, [this](QPainter& painter) { drawOverlay(painter); }) {
    setFont(smallFont(*this));
    setMouseTracking(true);
    setMinimumSize(240, 90);
}

void CurveView::setChart(Chart chart) {
    chart_ = std::move(chart);
    plot_.show(chart_, size(), theme());
}

void CurveView::resizeEvent(QResizeEvent* /*event*/) {
    plot_.show(chart_, size(), theme());
}

void CurveView::mouseMoveEvent(QMouseEvent* event) {
    pointerX_ = std::clamp(event->pos().x(), plot_.area().left(), plot_.area().right() + 1);
    update();
}

void CurveView::leaveEvent(QEvent* /*event*/) {
    pointerX_.reset();
    update();
}

void CurveView::drawOverlay(QPainter& painter) const {
    std::vector<QString> values;
    if (pointerX_) {
        const QRect area = plot_.area();
        const double x = std::lerp(chart_.xFrom, chart_.xTo,
                                   static_cast<double>(*pointerX_ - area.left()) / area.width());
        for (const ChartSeries& series : chart_.series) {
            const auto value = series.valueAt(x, 0);
            values.push_back(value ? amountText(*value) : QString());
        }
        painter.fillRect(*pointerX_, area.top(), 1, area.height(), theme().muted);
    }
    plot_.legend().draw(painter, theme(), values);
}

WhatIfPanel::WhatIfPanel(Session& session)
    : Panel(session, Change::Client),
      figure_(choiceBox("what-if figure", {"Starved frames", "Interpolation error", "View delay"},
                        "What to chart")),
      advice_(mutedLabel({}, true)), view_(new CurveView) {
    setObjectName("what-if");
    advice_->setObjectName("advice");
    QVBoxLayout* column = columnIn(this);
    QHBoxLayout* bar = barIn(column);
    bar->addWidget(figure_);
    bar->addWidget(advice_, 1);
    column->addWidget(view_, 1);
    connect(figure_, &QComboBox::currentIndexChanged, this, [this] { draw(); });
}

void WhatIfPanel::refresh(Changes changes) {
    const bool mayHaveGrown = session().loaded().mayGrow() && changes.testFlag(Change::Series);
    if (changes.testFlag(Change::Opened) || (!job_.running() && (!tuning_ || mayHaveGrown))) {
        start();
    }
    draw();
}

void WhatIfPanel::start() {
    tuning_.reset();
    problem_ = "Replaying the arrivals…";
    job_ = session().jobs().start(
        "Replaying the arrivals",
        [this, match = session().match()](const recorder::Progress& progress) {
            return [this, tuning = recorder::tune(match, {.progress = progress})] {
                tuning_ = tuning;
                draw();
            };
        },
        [this](const QString& message) {
            problem_ = capitalised(plainText(message.toStdString()));
            draw();
        });
}

void WhatIfPanel::draw() {
    const int figure = figure_->currentIndex();
    Chart chart{.title = figure_->currentText() + " by render delay",
                .unit = figure == kStarvedShare ? "%" : "ms",
                .xUnit = "ms",
                .xTo = toMillis(recorder::TuningOptions().longest),
                .emptyText = tuning_ ? "Not recorded: this needs the server's state" : problem_};
    advice_->clear();
    if (tuning_) {
        if (figure == kInterpolationError) {
            chart.unit = plainText(tuning_->unit);
        } else if (figure == kStarvedShare) {
            chart.guides.push_back({Qt::Horizontal, 100 * kStarvedGoal, "goal"});
        }
        QString advice =
            QString("Interpolation delay for at most %1% starved frames: ").arg(100 * kStarvedGoal);
        const auto own =
            std::ranges::find(tuning_->clients, session().client(), &recorder::TuningCurve::client);
        if (own != tuning_->clients.end()) {
            chart.series.push_back(seriesOfCurve(*own, figure, "this client", 0));
            advice += adviceOfCurve(*own) + " for this client, ";
            if (own->recommended) {
                chart.guides.push_back(
                    {Qt::Vertical, toMillis(*own->recommended), adviceOfCurve(*own)});
            }
        }
        chart.series.push_back(seriesOfCurve(tuning_->overall, figure, "all", 1));
        advice_->setText(advice + adviceOfCurve(tuning_->overall) + " for all.");
        QStringList notes{"The delay is counted on top of each client's median transit time."};
        for (const std::string& note : tuning_->notes) {
            notes << plainText(note);
        }
        advice_->setToolTip(toolTipText(notes.join('\n')));
    }
    view_->setChart(std::move(chart));
}

} // namespace syncscope::inspector

#include "charts/plot.hpp"
#include "state/formatting.hpp"

#include <QApplication>
#include <QBuffer>
#include <QPicture>
#include <QSvgGenerator>
#include <qcustomplot.h>

namespace syncscope::inspector {
namespace {

constexpr int kAxisMarginLeft = 46;
constexpr int kAxisMarginRight = 10;
constexpr double kPixelsPerClockLabel = 76;
/// Keeps a range within what QCustomPlot accepts.
constexpr double kLargestCharted = 1e100;

class ClockTicker : public QCPAxisTicker {
public:
    explicit ClockTicker(double step) : step_(step) {}

protected:
    double getTickStep(const QCPRange& /*range*/) override { return step_; }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return clockText(tick, clockDecimals(step_));
    }

private:
    double step_;
};

class UnitTicker : public QCPAxisTicker {
public:
    explicit UnitTicker(QString unit) : unit_(std::move(unit)) {}

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return (QString::number(tick) + ' ' + unit_).trimmed();
    }

private:
    QString unit_;
};

/// Where a value lies on a chart's y axis.
double heightOfValue(const Chart& chart, double value) {
    value = std::clamp(value, -kLargestCharted, kLargestCharted);
    return chart.logFrom > 0 ? std::asinh(2 * value / chart.logFrom) : value;
}

/// Labels 0 and the powers of ten of a logarithmic axis, as many as have room.
QSharedPointer<QCPAxisTicker> powerTicker(const Chart& chart, QCPRange range, int lines) {
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->addTick(0, "0");
    const double least = range.size() / std::max(lines, 1);
    double last = 0;
    for (double power = chart.logFrom;
         power < kLargestCharted && heightOfValue(chart, power) < range.upper; power *= 10) {
        if (heightOfValue(chart, power) - last >= least) {
            last = heightOfValue(chart, power);
            ticker->addTick(last, QString::number(power));
        }
    }
    return ticker;
}

QCPRange spanOfChart(const Chart& chart) {
    if (chart.xFrom < chart.xTo) {
        return {chart.xFrom, chart.xTo};
    }
    std::optional<QCPRange> span;
    for (const ChartSeries& series : chart.series) {
        if (!series.points.empty()) {
            const bool held = series.style == SeriesStyle::Steps && std::isfinite(series.reach);
            const QCPRange own(series.points.front().x,
                               series.points.back().x + (held ? series.reach : 0));
            span = span ? span->expanded(own) : own;
        }
    }
    const QCPRange found = span.value_or(QCPRange(0, 1));
    return found.size() > 0 ? found : QCPRange(found.lower - 0.5, found.upper + 0.5);
}

void styleAxis(QCPAxis& axis, const QFont& font, const Theme& colours) {
    axis.setBasePen(axis.orientation() == Qt::Horizontal ? QPen(colours.border) : QPen(Qt::NoPen));
    axis.setTickPen(Qt::NoPen);
    axis.setTickLength(0);
    axis.setSubTicks(false);
    axis.setTickLabelFont(font);
    axis.setTickLabelColor(colours.muted);
    axis.setTickLabelPadding(3);
    axis.setNumberFormat("g");
    axis.grid()->setPen(QPen(colours.grid, 0));
    axis.grid()->setZeroLinePen(axis.orientation() == Qt::Vertical ? QPen(colours.border, 0)
                                                                   : QPen(Qt::NoPen));
}

QCPScatterStyle scatterOf(const ChartSeries& series) {
    static constexpr std::array kScatters{QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare,
                                          QCPScatterStyle::ssTriangle, QCPScatterStyle::ssDiamond,
                                          QCPScatterStyle::ssCross};
    return {kScatters[static_cast<std::size_t>(series.shape)], series.colour, series.colour, 5};
}

QCPGraph* addPoints(QCustomPlot& plot, const std::vector<ChartPoint>& points) {
    QVector<QCPGraphData> data;
    data.reserve(std::ssize(points));
    for (const ChartPoint& point : points) {
        data.append({point.x, point.y});
    }
    QCPGraph* graph = plot.addGraph();
    graph->data()->set(data, true);
    graph->setAdaptiveSampling(false);
    return graph;
}

/// A point with no neighbour makes no line, and would not be seen.
void addLonePoints(QCustomPlot& plot, const ChartSeries& series,
                   const std::vector<ChartPoint>& points) {
    const auto isBreak = [&](std::size_t index) {
        return index >= points.size() || std::isnan(points[index].y);
    };
    std::vector<ChartPoint> lone;
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (!isBreak(index) && isBreak(index + 1) && (index == 0 || isBreak(index - 1))) {
            lone.push_back(points[index]);
        }
    }
    if (!lone.empty()) {
        QCPGraph* graph = addPoints(plot, lone);
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setScatterStyle(scatterOf(series));
    }
}

void addGraph(QCustomPlot& plot, const ChartSeries& series, const std::vector<ChartPoint>& points,
              int columns) {
    QCPGraph* graph = addPoints(plot, points);
    // Wide or smoothed lines cost a hundred times more, and a dense series gains nothing by them.
    const bool dense = std::ssize(points) > columns / 3;
    const bool stems = series.style == SeriesStyle::Stems;
    graph->setAntialiased(!dense && !stems);
    graph->setPen(QPen(stems ? withAlpha(series.colour, 0.55) : series.colour,
                       dense || stems ? 1 : 1.5,
                       series.dashed && !dense ? Qt::DashLine : Qt::SolidLine));
    if (stems) {
        graph->setLineStyle(QCPGraph::lsImpulse);
        graph->setScatterStyle(scatterOf(series));
    } else {
        addLonePoints(plot, series, points);
    }
}

/// Returns the heights that they span, if they have a point.
std::optional<QCPRange> addGraphs(QCustomPlot& plot, const Chart& chart, QCPRange span,
                                  int columns) {
    std::vector<std::vector<ChartPoint>> lines;
    if (chart.stacked) {
        lines = stackedEdges(chart, span.lower, span.upper, columns);
    }
    for (std::size_t index = lines.size(); index < chart.series.size(); ++index) {
        lines.push_back(reduced(chart.series[index], span.lower, span.upper, columns));
    }
    std::optional<QCPRange> values;
    for (std::size_t step = 0; step < lines.size(); ++step) {
        // Each part is filled down to the axis, and those below it are then drawn over it.
        const std::size_t index = chart.stacked ? lines.size() - 1 - step : step;
        for (ChartPoint& point : lines[index]) {
            if (!std::isnan(point.y)) {
                point.y = heightOfValue(chart, point.y);
                values = values.value_or(QCPRange(point.y, point.y)).expanded(point.y);
            }
        }
        if (chart.stacked) {
            QCPGraph* graph = addPoints(plot, lines[index]);
            graph->setPen(Qt::NoPen);
            graph->setAntialiasedFill(false);
            graph->setBrush(chart.series[index].colour);
        } else {
            addGraph(plot, chart.series[index], lines[index], columns);
        }
    }
    return values;
}

QCPItemText* addText(QCustomPlot& plot, const QString& text, const QFont& font, QColor colour,
                     Qt::Alignment alignment) {
    auto* item = new QCPItemText(&plot); // The plot owns its items.
    item->setText(text);
    item->setFont(font);
    item->setColor(colour);
    item->setPadding({4, 1, 4, 1});
    item->setPositionAlignment(alignment);
    item->position->setType(QCPItemPosition::ptAxisRectRatio);
    return item;
}

void addGuide(QCustomPlot& plot, const ChartGuide& guide, const QFont& font, const Theme& colours) {
    const bool level = guide.orientation == Qt::Horizontal;
    auto* line = new QCPItemStraightLine(&plot);
    line->setPen(QPen(colours.muted, 1, Qt::DashLine));
    line->setAntialiased(false);
    line->point1->setCoords(level ? QPointF(0, guide.at) : QPointF(guide.at, 0));
    line->point2->setCoords(level ? QPointF(1, guide.at) : QPointF(guide.at, 1));
    QCPItemText* label = addText(plot, guide.label, font, colours.muted,
                                 Qt::AlignLeft | (level ? Qt::AlignBottom : Qt::AlignTop));
    if (level) {
        label->position->setTypeY(QCPItemPosition::ptPlotCoords);
    } else {
        label->position->setTypeX(QCPItemPosition::ptPlotCoords);
    }
    label->position->setCoords(level ? QPointF(0, guide.at) : QPointF(guide.at, 0));
}

QCPRange paddedValues(std::optional<QCPRange> values, const Chart& chart) {
    for (const ChartGuide& guide : chart.guides) {
        if (values && guide.orientation == Qt::Horizontal) {
            values->expand(guide.at);
        }
    }
    QCPRange range = values.value_or(QCPRange(0, 0));
    if (chart.fromZero) {
        range.expand(0.0);
    }
    const double pad = range.size() > 0 ? range.size() * 0.12 : 1;
    // A line at zero needs a little room, or the axis hides it.
    return {range.lower - (chart.fromZero && range.lower == 0 ? pad / 4 : pad), range.upper + pad};
}

/// Sets a plot up to show a chart below a legend of some height.
void fill(QCustomPlot& plot, const Chart& chart, QSize size, int legendHeight, const QFont& font,
          const Theme& colours) {
    plot.clearGraphs();
    plot.clearItems();
    plot.setLocale(QLocale::c());
    plot.setBackground(colours.canvas);
    const int labelHeight = QFontMetrics(font).height();
    plot.axisRect()->setAutoMargins(QCP::msNone);
    plot.axisRect()->setMargins({kAxisMarginLeft, legendHeight + 2,
                                 kAxisMarginRight + (chart.xUnit ? 16 : 0), labelHeight + 6});
    styleAxis(*plot.xAxis, font, colours);
    styleAxis(*plot.yAxis, font, colours);

    const QCPRange span = spanOfChart(chart);
    const int columns = std::max(1, size.width() - kAxisMarginLeft - kAxisMarginRight);
    plot.xAxis->setRange(span);
    if (chart.xUnit) {
        plot.xAxis->setTicker(QSharedPointer<UnitTicker>::create(*chart.xUnit));
    } else {
        plot.xAxis->setTicker(QSharedPointer<ClockTicker>::create(
            clockStep(span.size() * kPixelsPerClockLabel / columns)));
    }

    const std::optional<QCPRange> values = addGraphs(plot, chart, span, columns);
    QCPRange range = paddedValues(values, chart);
    if (!chart.note.isEmpty()) {
        // The note gets a line of its own above the data.
        const int height =
            std::max(size.height() - legendHeight - labelHeight - 8, 2 * labelHeight);
        range.upper += range.size() * labelHeight / (height - labelHeight);
    }
    plot.yAxis->setRange(range);
    plot.yAxis->setVisible(values.has_value());
    plot.yAxis->grid()->setVisible(values.has_value());
    plot.yAxis->setTicker(
        chart.logFrom > 0
            ? powerTicker(chart, range, (size.height() - legendHeight) / labelHeight - 1)
            : QSharedPointer<QCPAxisTicker>::create());
    plot.yAxis->ticker()->setTickCount(
        std::clamp((size.height() - legendHeight) / (3 * labelHeight), 2, 6));

    for (const ChartGuide& guide : chart.guides) {
        addGuide(plot, guide, font, colours);
    }
    const QFontMetrics metrics(font);
    const QString remark =
        metrics.elidedText(values ? chart.note : chart.emptyText, Qt::ElideRight, columns - 8);
    if (!remark.isEmpty()) {
        addText(plot, remark, font, colours.muted,
                values ? Qt::AlignRight | Qt::AlignTop : Qt::Alignment(Qt::AlignCenter))
            ->position->setCoords(values ? QPointF(1, 0) : QPointF(0.5, 0.5));
    }
}

/// A font whose size does not depend on the resolution of what it is drawn on.
QFont inPixels(QFont font) {
    if (font.pixelSize() < 0) {
        font.setPixelSize(static_cast<int>(std::lround(font.pointSizeF() * 96 / 72)));
    }
    return font;
}

void drawWhole(QCPPainter& painter, const Chart& chart, QSize size, const QFont& font,
               const Theme& colours) {
    const Legend legend(chart, font, size.width(), false);
    QCustomPlot plot;
    fill(plot, chart, size, legend.height(), font, colours);
    painter.setMode(QCPPainter::pmVectorized);
    plot.toPainter(&painter, size.width(), size.height());
    legend.draw(painter, colours);
}

} // namespace

void drawChart(QPainter& painter, const QRect& box, const Chart& chart, const Theme& colours) {
    // QCustomPlot draws only with a painter of its own kind.
    QPicture picture;
    {
        QCPPainter recording(&picture);
        drawWhole(recording, chart, box.size(), inPixels(painter.font()), colours);
    }
    painter.save();
    painter.translate(box.topLeft());
    // Playing a picture scales it by the ratio of the resolutions.
    painter.scale(static_cast<double>(picture.logicalDpiX()) / painter.device()->logicalDpiX(),
                  static_cast<double>(picture.logicalDpiY()) / painter.device()->logicalDpiY());
    picture.play(&painter);
    painter.restore();
}

QString chartSvg(const Chart& chart, QSize size, const Theme& colours) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(size);
    generator.setViewBox(QRect({}, size));
    // Qt 6.4 writes the title without escaping it.
    generator.setTitle(chart.title.toHtmlEscaped());
    generator.setDescription(" ");
    {
        QFont font = QApplication::font();
        font.setPixelSize(11);
        QCPPainter painter(&generator);
        drawWhole(painter, chart, size, font, colours);
    }
    return QString::fromUtf8(buffer.data());
}

class Plot::Canvas : public QCustomPlot {
public:
    Canvas(QWidget* parent, std::function<void(QPainter&)> overlay)
        : QCustomPlot(parent), overlay_(std::move(overlay)) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        // Qt leaves an opaque child out when its parent is updated, and the overlay would go stale.
        setAttribute(Qt::WA_OpaquePaintEvent, false);
        setFocusPolicy(Qt::NoFocus);
        setPlottingHint(QCP::phFastPolylines);
        // One buffer is enough, as what moves is painted over it.
        layer("overlay")->setMode(QCPLayer::lmLogical);
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QCustomPlot::paintEvent(event);
        QPainter painter(this);
        overlay_(painter);
    }

    /// Plot::show() draws once it has set the size.
    void resizeEvent(QResizeEvent* /*event*/) override {}

private:
    std::function<void(QPainter&)> overlay_;
};

Plot::Plot(QWidget* parent, std::function<void(QPainter&)> overlay)
    : canvas_(new Canvas(parent, std::move(overlay))) {}

QWidget* Plot::widget() const {
    return canvas_;
}

void Plot::show(const Chart& chart, QSize size, const Theme& colours, int corner) {
    legend_ = Legend(chart, canvas_->font(), size.width() - corner, true);
    canvas_->resize(size);
    canvas_->setViewport(QRect({}, size));
    canvas_->setBufferDevicePixelRatio(canvas_->devicePixelRatioF());
    fill(*canvas_, chart, size, legend_.height(), canvas_->font(), colours);
    canvas_->replot(QCustomPlot::rpQueuedRefresh);
}

QRect Plot::area() const {
    return canvas_->axisRect()->rect();
}

} // namespace syncscope::inspector

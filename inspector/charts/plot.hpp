#pragma once

// Draws charts with QCustomPlot. It needs a QApplication, but no window or display.

#include "charts/legend.hpp"

#include <functional>

class QWidget;

namespace syncscope::inspector {

/// Draws a chart with its legend into a box of any painter, as vectors, in the painter's font.
/// Sizes are in the painter's units, taken as pixels at 96 dpi; scale it for a printer.
void drawChart(QPainter& painter, const QRect& box, const Chart& chart,
               const Theme& colours = lightTheme());

/// The same as an SVG document.
QString chartSvg(const Chart& chart, QSize size, const Theme& colours = lightTheme());

/// A chart on screen. Its widget takes no input, and belongs to the parent that it is given.
class Plot {
public:
    /// `overlay` paints over the axes and the legend's room, which is cheap to do at each frame.
    Plot(QWidget* parent, std::function<void(QPainter&)> overlay);

    [[nodiscard]] QWidget* widget() const;
    /// Sizes the widget and draws. The chart is not kept. The legend leaves the last `corner`
    /// pixels of the width free.
    void show(const Chart& chart, QSize size, const Theme& colours, int corner = 0);

    [[nodiscard]] const Legend& legend() const { return legend_; }
    /// The rectangle within the axes.
    [[nodiscard]] QRect area() const;

private:
    class Canvas;
    Canvas* canvas_;
    Legend legend_;
};

} // namespace syncscope::inspector

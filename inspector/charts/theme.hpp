#pragma once

#include <syncscope/recorder/analysis/findings.hpp>
#include <syncscope/recorder/analysis/scene.hpp>

#include <QColor>
#include <QPointF>

class QPainter;

namespace syncscope::inspector {

/// The colours of all that is drawn. The hues are Okabe and Ito's, which colour-blind eyes tell
/// apart, and a shape or a height always says the same thing again.
struct Theme {
    bool dark = false;
    QColor window; ///< Behind bars and titles.
    QColor canvas; ///< Behind content.
    QColor grid;
    QColor border;
    QColor text;
    QColor muted;
    QColor accent;
    QColor fine;
    QColor warning;
    QColor bad;
    recorder::PerLayer<QColor> layers;
    std::array<QColor, 10> palette;

    [[nodiscard]] QColor series(std::size_t index) const { return palette[index % palette.size()]; }
    [[nodiscard]] QColor of(recorder::CauseClass causeClass) const;
    [[nodiscard]] QColor of(const recorder::Finding& finding) const;
    [[nodiscard]] QColor of(recorder::Cause cause) const;
};

const Theme& lightTheme();
const Theme& darkTheme();

/// The window's.
const Theme& theme();
/// Makes it the window's, and gives Qt's own widgets its colours.
void applyTheme(const Theme& chosen);
/// For a thread that draws while the window's may change. Null goes back to the window's.
void useThemeOnThisThread(const Theme* chosen);

QColor withAlpha(QColor colour, double alpha);

enum class Shape : std::uint8_t { Circle, Square, Triangle, Diamond, Cross };

Shape shapeOf(recorder::Layer layer);
Shape shapeOf(recorder::CauseClass causeClass);

/// With the painter's pen and brush. All shapes of one radius look about as large.
void drawShape(QPainter& painter, Shape shape, QPointF centre, double radius);

} // namespace syncscope::inspector

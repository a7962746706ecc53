#include "charts/theme.hpp"
#include "charts/flat_style.hpp"

#include <QApplication>
#include <QPainter>
#include <QPalette>

namespace syncscope::inspector {
namespace {

const Theme* currentTheme = nullptr;
thread_local const Theme* threadsTheme = nullptr;

QPalette paletteOf(const Theme& colours) {
    QPalette palette(colours.window, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::ToolTipText, QPalette::HighlightedText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, withAlpha(colours.muted, 0.6));
    }
    palette.setColor(QPalette::Button, colours.window.lighter(colours.dark ? 125 : 102));
    palette.setColor(QPalette::Base, colours.canvas);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.window);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::Highlight, colours.dark ? QColor(0x27496a) : QColor(0xcbe3f6));
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::Mid, colours.border);
    palette.setColor(QPalette::Light, colours.dark ? colours.window : colours.canvas);
    return palette;
}

} // namespace

const Theme& lightTheme() {
    static const Theme light{.dark = false,
                             .window = 0xf1f2f5,
                             .canvas = 0xffffff,
                             .grid = 0xe9ebef,
                             .border = 0xc6cad2,
                             .text = 0x1d2129,
                             .muted = 0x646c7a,
                             .accent = 0x0072b2,
                             .fine = 0x9db4c8,
                             .warning = 0xe0a800,
                             .bad = 0xc84600,
                             .layers = {{0x0072b2, 0x009e73, 0xd98200, 0xb8529a}},
                             .palette = {0x0072b2, 0xd98200, 0x009e73, 0xb8529a, 0x56b4e9, 0xc84600,
                                         0x8c8400, 0x5e4fb5, 0x7a5230, 0x646c7a}};
    return light;
}

const Theme& darkTheme() {
    static const Theme dark{.dark = true,
                            .window = 0x22252c,
                            .canvas = 0x15171c,
                            .grid = 0x242830,
                            .border = 0x3b404b,
                            .text = 0xe2e5ea,
                            .muted = 0x949ca9,
                            .accent = 0x56b4e9,
                            .fine = 0x47647e,
                            .warning = 0xf0d442,
                            .bad = 0xff6f3c,
                            .layers = {{0x56b4e9, 0x2fc79b, 0xf2a92b, 0xe88fc8}},
                            .palette = {0x56b4e9, 0xf2a92b, 0x2fc79b, 0xe88fc8, 0x3f7fe0, 0xff6f3c,
                                        0xf0e442, 0xa697f5, 0xc49a6c, 0x949ca9}};
    return dark;
}

const Theme& theme() {
    return threadsTheme != nullptr   ? *threadsTheme
           : currentTheme != nullptr ? *currentTheme
                                     : darkTheme();
}

void useThemeOnThisThread(const Theme* chosen) {
    threadsTheme = chosen;
}

void applyTheme(const Theme& chosen) {
    if (currentTheme == nullptr) {
        QApplication::setStyle(new FlatStyle);
    }
    currentTheme = &chosen;
    QApplication::setPalette(paletteOf(chosen));
}

QColor Theme::of(recorder::CauseClass causeClass) const {
    const std::array colours{palette[0], palette[2], bad, palette[3], muted, warning};
    return colours[static_cast<std::size_t>(causeClass)];
}

/// The causes that most often bring corrections each have a hue of their own within their class,
/// which the shape tells. Yellow is kept for suspects.
QColor Theme::of(recorder::Cause cause) const {
    switch (cause) {
    case recorder::Cause::IntentLost:
    case recorder::Cause::IntentRefused:
        return palette[7];
    case recorder::Cause::Stall:
        return palette[4];
    case recorder::Cause::Quantisation:
        return palette[8];
    case recorder::Cause::AckMismatch:
        return palette[1];
    default:
        return of(recorder::classOf(cause));
    }
}

QColor Theme::of(const recorder::Finding& finding) const {
    return finding.suspect ? of(recorder::CauseClass::Suspect) : of(finding.cause);
}

QColor withAlpha(QColor colour, double alpha) {
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

Shape shapeOf(recorder::Layer layer) {
    return static_cast<Shape>(layer);
}

Shape shapeOf(recorder::CauseClass causeClass) {
    // A suspect differs from a bug by its colour alone.
    return static_cast<Shape>(
        causeClass == recorder::CauseClass::Suspect ? recorder::CauseClass::Bug : causeClass);
}

void drawShape(QPainter& painter, Shape shape, QPointF centre, double radius) {
    const auto at = [&](double x, double y) { return centre + QPointF(x, y) * radius; };
    switch (shape) {
    case Shape::Circle:
        painter.drawEllipse(centre, radius, radius);
        break;
    case Shape::Square:
        painter.drawRect(QRectF(at(-0.88, -0.88), at(0.88, 0.88)));
        break;
    case Shape::Triangle:
        painter.drawConvexPolygon(std::array{at(0, -1.25), at(1.15, 0.8), at(-1.15, 0.8)}.data(),
                                  3);
        break;
    case Shape::Diamond:
        painter.drawConvexPolygon(
            std::array{at(0, -1.2), at(1.2, 0), at(0, 1.2), at(-1.2, 0)}.data(), 4);
        break;
    case Shape::Cross:
        painter.drawLine(at(-0.9, -0.9), at(0.9, 0.9));
        painter.drawLine(at(-0.9, 0.9), at(0.9, -0.9));
        break;
    }
}

} // namespace syncscope::inspector

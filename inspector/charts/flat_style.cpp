#include "charts/flat_style.hpp"
#include "charts/theme.hpp"

#include <QPainter>
#include <QStyleOption>

namespace syncscope::inspector {
namespace {

constexpr int kScrollBarExtent = 10;
constexpr int kLeastThumbLength = 24;

void drawPlate(QPainter& painter, const QRectF& box, QColor fill, QColor edge) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge.isValid() ? QPen(edge) : QPen(Qt::NoPen));
    painter.setBrush(fill);
    painter.drawRoundedRect(box, 3, 3);
    painter.restore();
}

void drawButtonPlate(QPainter& painter, const QStyleOption& option) {
    const bool pressed = option.state.testAnyFlags(QStyle::State_Sunken | QStyle::State_On);
    const bool hovered = option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
    const bool focused =
        option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
    drawPlate(painter, QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5),
              pressed ? theme().border : option.palette.button().color(),
              focused   ? theme().accent
              : hovered ? theme().muted
                        : theme().border);
}

/// The part of a scroll bar from one pixel to another along it.
QRect stretchOfBar(const QStyleOptionSlider& bar, int from, int to) {
    return bar.orientation == Qt::Vertical ? QRect(0, from, bar.rect.width(), to - from)
                                           : QRect(from, 0, to - from, bar.rect.height());
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                              QPainter* painter, const QWidget* widget) const {
    if (element == PE_PanelButtonCommand) {
        drawButtonPlate(*painter, *option);
    } else if (element != PE_FrameTabBarBase && element != PE_IndicatorDockWidgetResizeHandle) {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const QRect& box = option->rect;
    switch (element) {
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(box, theme().canvas);
        painter->fillRect(box.left(), box.bottom(), box.width(), 1, theme().border);
        break;
    case CE_TabBarTabShape:
        if (option->state.testFlag(State_Selected)) {
            painter->fillRect(box, theme().canvas);
            painter->fillRect(box.left(), box.bottom() - 1, box.width(), 2, theme().accent);
        }
        break;
    case CE_ComboBoxLabel:
        if (const auto* combo = qstyleoption_cast<const QStyleOptionComboBox*>(option)) {
            QStyleOptionComboBox elided = *combo;
            const QRect field = subControlRect(CC_ComboBox, combo, SC_ComboBoxEditField, widget);
            elided.currentText =
                combo->fontMetrics.elidedText(combo->currentText, Qt::ElideRight, field.width());
            QProxyStyle::drawControl(element, &elided, painter, widget);
        }
        break;
    case CE_Splitter:
        painter->fillRect(box, theme().window);
        break;
    case CE_ProgressBarGroove:
        painter->fillRect(box, theme().border);
        break;
    case CE_ProgressBarContents:
        if (const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option)) {
            painter->fillRect(
                box.left(), box.top(),
                sliderPositionFromValue(bar->minimum, bar->maximum, bar->progress, box.width()),
                box.height(), theme().accent);
        }
        break;
    default:
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    if (control != CC_ScrollBar) {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        return;
    }
    const bool active = option->state.testAnyFlags(State_MouseOver | State_Sunken);
    painter->fillRect(option->rect, theme().canvas);
    drawPlate(*painter,
              subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
              active ? theme().muted : withAlpha(theme().muted, 0.45), {});
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option,
                                SubControl part, const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || bar == nullptr) {
        return QProxyStyle::subControlRect(control, option, part, widget);
    }
    const int length = bar->orientation == Qt::Vertical ? bar->rect.height() : bar->rect.width();
    const double whole = std::max(1.0, 0.0 + bar->maximum - bar->minimum + bar->pageStep);
    const int thumb = std::min(
        std::max(static_cast<int>(length * (bar->pageStep / whole)), kLeastThumbLength), length);
    const int start = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition,
                                              length - thumb, bar->upsideDown);
    switch (part) {
    case SC_ScrollBarGroove:
        return stretchOfBar(*bar, 0, length);
    case SC_ScrollBarSubPage:
        return stretchOfBar(*bar, 0, start);
    case SC_ScrollBarSlider:
        return stretchOfBar(*bar, start, start + thumb);
    case SC_ScrollBarAddPage:
        return stretchOfBar(*bar, start + thumb, length);
    default:
        return {};
    }
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                           const QWidget* widget) const {
    return metric == PM_ScrollBarExtent ? kScrollBarExtent
           : metric == PM_HeaderMargin  ? 4
                                        : QProxyStyle::pixelMetric(metric, option, widget);
}

} // namespace syncscope::inspector

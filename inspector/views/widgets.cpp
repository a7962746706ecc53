#include "views/widgets.hpp"

#include <QHeaderView>
#include <QStyleOption>
#include <QStylePainter>

namespace syncscope::inspector {

namespace {

/// The style's own look for a checked button is hard to tell from an unchecked one, and it clips a
/// long text at both ends.
class FlatButton : public QToolButton {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter painter(this);
        QStyleOptionToolButton option;
        initStyleOption(&option);
        if (!isChecked()) {
            if (width() < sizeHint().width()) {
                option.text = fontMetrics().elidedText(text(), Qt::ElideMiddle, width() - 20);
            }
            painter.drawComplexControl(QStyle::CC_ToolButton, option);
            return;
        }
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(theme().accent) : QPen(Qt::NoPen));
        painter.setBrush(icon().isNull() ? palette().highlight().color()
                                         : withAlpha(theme().border, 0.55));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 1.5, -0.5, -1.5), 3, 3);
        option.rect.adjust(2, 2, -2, -2);
        painter.drawControl(QStyle::CE_ToolButtonLabel, option);
    }
};

} // namespace

QLabel* plainLabel(const QString& text, bool wrapping) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    if (wrapping) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setFocusPolicy(Qt::NoFocus);
        // A long word must not widen its dock.
        label->setMinimumWidth(1);
    }
    return label;
}

QLabel* mutedLabel(const QString& text, bool wrapping) {
    QLabel* label = plainLabel(text, wrapping);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QToolButton* flatButton(const QString& text, const QString& toolTip, bool checkable) {
    auto* button = new FlatButton;
    button->setObjectName(text);
    button->setText(text);
    button->setToolTip(toolTip);
    button->setCheckable(checkable);
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QComboBox* choiceBox(const QString& name, const QStringList& choices, const QString& toolTip) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(toolTip);
    box->setToolTip(toolTip);
    box->addItems(choices);
    box->setFocusPolicy(Qt::TabFocus);
    return box;
}

QTableView* denseTable(const QString& name, QAbstractItemModel* model) {
    auto* table = new QTableView;
    table->setObjectName(name);
    table->setModel(model);
    table->setFrameShape(QFrame::NoFrame);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->setMinimumHeight(3 * table->fontMetrics().height());
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 4);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setSectionsClickable(false);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->horizontalHeader()->setFont(smallFont(*table));
    return table;
}

QVBoxLayout* columnIn(QWidget* widget) {
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->setSpacing(0);
    return column;
}

QHBoxLayout* barIn(QVBoxLayout* column) {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 2, 4, 2);
    bar->setSpacing(4);
    column->addLayout(bar);
    return bar;
}

QIcon shapeIcon(Shape shape, QColor colour) {
    QIcon icon;
    for (const QIcon::State state : {QIcon::On, QIcon::Off}) {
        QPixmap pixmap(48, 48);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colour, 4));
        painter.setBrush(state == QIcon::On ? QBrush(colour) : QBrush());
        drawShape(painter, shape, {24, 25}, 15);
        painter.end();
        icon.addPixmap(pixmap, QIcon::Normal, state);
    }
    return icon;
}

QFont smallFont(const QWidget& widget) {
    QFont font = widget.font();
    if (font.pointSizeF() > 0) {
        font.setPointSizeF(font.pointSizeF() * 0.9);
    }
    return font;
}

} // namespace syncscope::inspector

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

QLabel* boldLabel(const QString& text, bool wrapping) {
    QLabel* label = plainLabel(text, wrapping);
    QFont font = label->font();
    font.setBold(true);
    label->setFont(font);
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

void fitColumns(QTableView& table, const QStringList& samples) {
    for (int column = 0; column < samples.size(); ++column) {
        if (!samples[column].isEmpty()) {
            table.horizontalHeader()->setSectionResizeMode(column, QHeaderView::Interactive);
            table.setColumnWidth(column,
                                 table.fontMetrics().horizontalAdvance(samples[column]) + 10);
        }
    }
}

void onRowChosen(QTableView& table, std::function<void(int)> chosen) {
    const auto choose = [chosen = std::move(chosen)](const QModelIndex& index) {
        if (index.isValid()) {
            chosen(index.row());
        }
    };
    QObject::connect(&table, &QTableView::clicked, &table, choose);
    // The current row also changes when rows go, or when the table takes the focus.
    QObject::connect(table.selectionModel(), &QItemSelectionModel::selectionChanged, &table,
                     [choose](const QItemSelection& selected) {
                         if (!selected.isEmpty()) {
                             choose(selected.first().topLeft());
                         }
                     });
}

void markRow(QTableView& table, int row) {
    const QSignalBlocker quiet(table.selectionModel());
    table.selectionModel()->setCurrentIndex(table.model()->index(row, 0),
                                            QItemSelectionModel::ClearAndSelect |
                                                QItemSelectionModel::Rows);
    table.viewport()->update();
}

void bringIntoView(QTableView& table, int row) {
    const QModelIndex index = table.model()->index(row, 0);
    if (!table.viewport()->rect().contains(table.visualRect(index).center())) {
        table.scrollTo(index, QAbstractItemView::PositionAtCenter);
    }
}

QLineEdit* searchField(const QString& name, const QString& hint) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(hint);
    field->setPlaceholderText(hint);
    field->setClearButtonEnabled(true);
    field->setFocusPolicy(Qt::ClickFocus);
    return field;
}

QLabel* footLabel(const QString& name) {
    QLabel* label = mutedLabel({}, true);
    label->setObjectName(name);
    label->setFont(smallFont(*label));
    label->setContentsMargins(6, 2, 6, 2);
    return label;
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

QWidget* buttonRow(std::initializer_list<QWidget*> controls) {
    auto* together = new QWidget;
    QHBoxLayout* row = barIn(columnIn(together));
    row->setContentsMargins({});
    row->setSpacing(2);
    for (QWidget* control : controls) {
        row->addWidget(control);
    }
    return together;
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

#pragma once

// Small widgets, made alike for all views.

#include "charts/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QToolButton>

namespace syncscope::inspector {

/// It never reads its text as markup. A `wrapping` one can be selected and copied.
QLabel* plainLabel(const QString& text = {}, bool wrapping = false);
/// One that takes the theme's colour for less important text.
QLabel* mutedLabel(const QString& text = {}, bool wrapping = false);
QLabel* boldLabel(const QString& text = {}, bool wrapping = false);

/// These take no focus, so that the window's keys keep working after a click.
QToolButton* flatButton(const QString& text, const QString& toolTip, bool checkable = false);
QComboBox* choiceBox(const QString& name, const QStringList& choices, const QString& toolTip);

/// Dense, with whole rows selected.
QTableView* denseTable(const QString& name, QAbstractItemModel* model);

/// Makes each column as wide as a sample of its text. An empty sample takes the room that is left.
void fitColumns(QTableView& table, const QStringList& samples);
/// Calls `chosen(row)` when a row is clicked or reached with the keys.
void onRowChosen(QTableView& table, std::function<void(int)> chosen);
/// Makes a row the current one, or none for -1, without scrolling or choosing it.
void markRow(QTableView& table, int row);
/// Centres a row, unless it is in sight.
void bringIntoView(QTableView& table, int row);

QLineEdit* searchField(const QString& name, const QString& hint);
/// A line under a table. It never widens its dock.
QLabel* footLabel(const QString& name);

/// Without margins or spacing.
QVBoxLayout* columnIn(QWidget* widget);
/// A row of controls, added to a column.
QHBoxLayout* barIn(QVBoxLayout* column);
/// Controls of a bar that are shown and hidden together.
QWidget* buttonRow(std::initializer_list<QWidget*> controls);

QIcon shapeIcon(Shape shape, QColor colour);

/// The font for labels inside drawings.
QFont smallFont(const QWidget& widget);

} // namespace syncscope::inspector

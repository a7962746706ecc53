#pragma once

// Small widgets, made alike for all views.

#include "charts/theme.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QTableView>
#include <QToolButton>

namespace syncscope::inspector {

/// It never reads its text as markup. A `wrapping` one can be selected and copied.
QLabel* plainLabel(const QString& text = {}, bool wrapping = false);
/// One that takes the theme's colour for less important text.
QLabel* mutedLabel(const QString& text = {}, bool wrapping = false);

/// These take no focus, so that the window's keys keep working after a click.
QToolButton* flatButton(const QString& text, const QString& toolTip, bool checkable = false);
QComboBox* choiceBox(const QString& name, const QStringList& choices, const QString& toolTip);

/// Dense, with whole rows selected.
QTableView* denseTable(const QString& name, QAbstractItemModel* model);

/// Without margins or spacing.
QVBoxLayout* columnIn(QWidget* widget);
/// A row of controls, added to a column.
QHBoxLayout* barIn(QVBoxLayout* column);

QIcon shapeIcon(Shape shape, QColor colour);

/// The font for labels inside drawings.
QFont smallFont(const QWidget& widget);

} // namespace syncscope::inspector

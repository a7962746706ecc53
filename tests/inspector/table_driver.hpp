#pragma once

#include "window_driver.hpp"

#include <QLineEdit>
#include <QTableView>

namespace syncscope::test {

/// A window whose tables and their search fields can be worked too.
class TableDriver : public WindowDriver {
public:
    /// Replaces what a field holds. A carriage return presses Return.
    void type(const QString& field, const QString& text) {
        auto& line = find<QLineEdit>(field);
        line.setText(QString(text).remove('\r'));
        if (text.endsWith('\r')) {
            QTest::keyClick(&line, Qt::Key_Return);
        }
        settle();
    }

    void clickRow(const QString& name, int row) {
        auto& table = find<QTableView>(name);
        click(*table.viewport(), table.visualRect(table.model()->index(row, 0)).center());
    }
};

} // namespace syncscope::test

#pragma once

#include <QAbstractTableModel>
#include <QColor>
#include <functional>
#include <vector>

namespace syncscope::inspector {

struct TextCell {
    QString text;
    QString toolTip;    ///< Plain text.
    QString difference; ///< If set, the cell is highlighted, and shows this where there is room.
    bool muted = false;
    QColor colour; ///< Invalid for the usual one.
};

using TextRow = std::vector<TextCell>;

struct TextColumn {
    QString title;
    bool numeric = false;
    QColor colour; ///< Of the title; invalid for the usual one.

    friend bool operator==(const TextColumn&, const TextColumn&) = default;
};

/// A table whose content is replaced whole. If its shape stays, so do selection and scroll.
class TextTable : public QAbstractTableModel {
public:
    static constexpr int kDifferenceRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    void setColumns(std::vector<TextColumn> columns);
    void setRows(std::vector<TextRow> rows);
    /// For many rows: `cellAt(row, column)` is asked only for those in sight.
    void setRows(int count, std::function<TextCell(int, int)> cellAt);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    std::vector<TextColumn> columns_;
    int rows_ = 0;
    std::function<TextCell(int, int)> cellAt_;
};

/// The value of Qt::TextAlignmentRole for a column.
QVariant columnAlignment(bool numeric);

} // namespace syncscope::inspector

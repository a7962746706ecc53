#include "models/text_table.hpp"
#include "charts/theme.hpp"
#include "state/formatting.hpp"

namespace syncscope::inspector {

QVariant columnAlignment(bool numeric) {
    return static_cast<int>((numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

void TextTable::setColumns(std::vector<TextColumn> columns) {
    if (columns.size() != columns_.size()) {
        beginResetModel();
        columns_ = std::move(columns);
        endResetModel();
    } else if (columns != columns_) {
        columns_ = std::move(columns);
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    }
}

void TextTable::setRows(std::vector<TextRow> rows) {
    const auto count = static_cast<int>(rows.size());
    setRows(count, [held = std::move(rows)](int row, int column) {
        return column < std::ssize(held[row]) ? held[row][column] : TextCell();
    });
}

void TextTable::setRows(int count, std::function<TextCell(int, int)> cellAt) {
    if (count > rows_) {
        beginInsertRows({}, rows_, count - 1);
        rows_ = count;
        cellAt_ = std::move(cellAt);
        endInsertRows();
    } else if (count < rows_) {
        beginRemoveRows({}, count, rows_ - 1);
        rows_ = count;
        cellAt_ = std::move(cellAt);
        endRemoveRows();
    } else {
        cellAt_ = std::move(cellAt);
    }
    if (count > 0) {
        Q_EMIT dataChanged(index(0, 0), index(count - 1, columnCount() - 1));
    }
}

int TextTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows_;
}

int TextTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TextTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const TextCell cell = cellAt_(index.row(), index.column());
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return toolTipText(cell.toolTip.isEmpty() ? cell.text : cell.toolTip);
    case Qt::TextAlignmentRole:
        return columnAlignment(columns_[index.column()].numeric);
    case Qt::ForegroundRole:
        return cell.colour.isValid() ? cell.colour : cell.muted ? theme().muted : theme().text;
    case kDifferenceRole:
        return cell.difference;
    default:
        return {};
    }
}

QVariant TextTable::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const TextColumn& column = columns_[section];
    switch (role) {
    case Qt::DisplayRole:
        return column.title;
    case Qt::TextAlignmentRole:
        return columnAlignment(column.numeric);
    case Qt::ForegroundRole:
        return column.colour.isValid() ? column.colour : theme().muted;
    default:
        return {};
    }
}

} // namespace syncscope::inspector

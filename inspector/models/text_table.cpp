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
    const int before = rowCount();
    const auto after = static_cast<int>(rows.size());
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        rows_ = std::move(rows);
        endInsertRows();
    } else if (after < before) {
        beginRemoveRows({}, after, before - 1);
        rows_ = std::move(rows);
        endRemoveRows();
    } else {
        rows_ = std::move(rows);
    }
    if (after > 0) {
        Q_EMIT dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
    }
}

int TextTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TextTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TextTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || index.column() >= std::ssize(rows_[index.row()])) {
        return {};
    }
    const TextCell& cell = rows_[index.row()][index.column()];
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return toolTipText(cell.toolTip.isEmpty() ? cell.text : cell.toolTip);
    case Qt::TextAlignmentRole:
        return columnAlignment(columns_[index.column()].numeric);
    case Qt::ForegroundRole:
        return cell.muted ? theme().muted : theme().text;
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

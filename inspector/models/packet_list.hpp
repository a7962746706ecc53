#pragma once

#include "state/formatting.hpp"

#include <syncscope/recorder/analysis/passages.hpp>
#include <syncscope/recorder/analysis/progress.hpp>

#include <QAbstractTableModel>

namespace syncscope::inspector {

struct PacketFilter {
    enum class Fates : std::uint8_t { Any, LateOrLost, Lost };

    ClientId client = kNoClient;
    TimeRange range;
    std::optional<Direction> direction;
    Fates fates = Fates::Any;
    std::uint32_t leastBytes = 0;

    friend bool operator==(const PacketFilter&, const PacketFilter&) = default;
};

inline constexpr std::size_t kMostPacketsListed = 50'000;

/// By time; the first kMostPacketsListed at most. Throws Cancelled.
std::vector<recorder::Passage> findPackets(const Match& match, const PacketFilter& filter,
                                           const recorder::Progress& progress);

/// "arrived", "late", "lost" or "sent".
QString deliveryText(recorder::Delivery delivery);

class PacketList : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// `title` heads the column that names them.
    void setPackets(std::vector<recorder::Passage> packets, QString title = "Packet");
    [[nodiscard]] const std::vector<recorder::Passage>& packets() const { return packets_; }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    std::vector<recorder::Passage> packets_;
    QString title_ = "Packet";
};

} // namespace syncscope::inspector

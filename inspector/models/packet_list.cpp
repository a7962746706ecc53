#include "models/packet_list.hpp"
#include "charts/theme.hpp"
#include "models/text_table.hpp"

#include <syncscope/schema/names.hpp>

namespace syncscope::inspector {
namespace {

using recorder::Delivery;
using recorder::Passage;

constexpr Micros kPacketsAtOnce = std::chrono::seconds(20);

enum PacketColumn : std::uint8_t { kTime, kPacket, kBytes, kFate, kPacketColumns };

bool passesFilter(const Passage& packet, const PacketFilter& filter) {
    const Delivery least = filter.fates == PacketFilter::Fates::Any    ? Delivery::Unknown
                           : filter.fates == PacketFilter::Fates::Lost ? Delivery::Lost
                                                                       : Delivery::Late;
    return packet.delivery >= least && packet.bytes >= filter.leastBytes;
}

QString packetCellText(const Passage& packet, int column) {
    switch (column) {
    case kTime:
        return clockText(secondsOf(packet.time));
    case kPacket:
        return (packet.direction == Direction::Down ? "↓ " : "↑ ") +
               (packet.sequence ? QString::number(packet.sequence->value)
                                : spelledOut(nameOf(packet.purpose)));
    case kBytes:
        return packet.bytes == 0 ? "–" : QString::number(packet.bytes) + " B";
    default:
        break;
    }
    if (const auto transit = packet.transit()) {
        return (packet.delivery == Delivery::Late ? "late " : "") +
               amountText(toMillis(*transit), "ms");
    }
    return deliveryText(packet.delivery);
}

} // namespace

std::vector<Passage> findPackets(const Match& match, const PacketFilter& filter,
                                 const recorder::Progress& progress) {
    std::vector<Passage> found;
    const TimeRange range = filter.range;
    for (MatchTime from = range.first; from <= range.last && found.size() < kMostPacketsListed;
         from += kPacketsAtOnce) {
        if (progress && !progress(toSeconds(from - range.first) /
                                  toSeconds(range.last - range.first + Micros(1)))) {
            throw recorder::Cancelled();
        }
        const TimeRange part{from, std::min(from + kPacketsAtOnce - Micros(1), range.last)};
        for (const Direction direction : {Direction::Down, Direction::Up}) {
            if (filter.direction.value_or(direction) == direction) {
                std::ranges::copy_if(
                    passagesOf(match, filter.client, direction, part), std::back_inserter(found),
                    [&](const Passage& each) { return passesFilter(each, filter); });
            }
        }
    }
    std::ranges::stable_sort(found, {}, &Passage::time);
    found.resize(std::min(found.size(), kMostPacketsListed));
    return found;
}

QString deliveryText(Delivery delivery) {
    static constexpr std::array kTexts{"sent", "arrived", "late", "lost"};
    return kTexts[static_cast<std::size_t>(delivery)];
}

void PacketList::setPackets(std::vector<Passage> packets, QString title) {
    beginResetModel();
    packets_ = std::move(packets);
    title_ = std::move(title);
    endResetModel();
}

int PacketList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(packets_.size());
}

int PacketList::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : kPacketColumns;
}

QVariant PacketList::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Passage& packet = packets_[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return packetCellText(packet, index.column());
    case Qt::TextAlignmentRole:
        return columnAlignment(index.column() >= kBytes);
    case Qt::ForegroundRole:
        return packet.delivery == Delivery::Lost   ? theme().bad
               : packet.delivery == Delivery::Late ? theme().series(1)
                                                   : theme().text;
    default:
        return {};
    }
}

QVariant PacketList::headerData(int section, Qt::Orientation orientation, int role) const {
    const std::array<QString, kPacketColumns> titles{"Time", title_, "Size", "Transit"};
    if (orientation != Qt::Horizontal || section < 0 || section >= kPacketColumns) {
        return {};
    }
    switch (role) {
    case Qt::DisplayRole:
        return titles[section];
    case Qt::TextAlignmentRole:
        return columnAlignment(section >= kBytes);
    case Qt::ForegroundRole:
        return theme().muted;
    default:
        return {};
    }
}

} // namespace syncscope::inspector

#include "models/packet_contents.hpp"
#include "models/packet_list.hpp"

#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/schema/names.hpp>

#include <cmath>
#include <map>

namespace syncscope::inspector {
namespace {

using recorder::SideId;

/// How long before or after its packet an intent or an event is looked for.
constexpr Micros kResendReach = std::chrono::seconds(3);

QString bitsText(double bits) {
    return QString::number(bits, 'f', bits == std::floor(bits) ? 0 : 1) +
           (bits == 1 ? " bit" : " bits");
}

QString layoutName(const std::vector<Layout>& layouts, std::size_t index) {
    return index < layouts.size() ? plainText(layouts[index].name) : QString::number(index);
}

/// The group of a cost, and its name within the group; the second is empty if it has none.
std::pair<QString, QString> namesOfCost(const Match& match, const Cost& cost) {
    const Description& game = match.description();
    switch (cost.part) {
    case Part::IpUdp:
        return {plainText(groupName(recorder::PartGroup::IpUdp, carrierOf(match))), {}};
    case Part::Intent:
    case Part::IntentResend:
        return {spelledOut(nameOf(cost.part)) + 's', layoutName(game.intents, cost.index)};
    case Part::Event:
    case Part::EventResend:
        return {spelledOut(nameOf(cost.part)) + 's', layoutName(game.events, cost.index)};
    case Part::Entity:
        return {layoutName(game.kinds, cost.index), "ids and flags"};
    case Part::Field:
        if (cost.index < game.kinds.size() && cost.field < game.kinds[cost.index].fields.size()) {
            return {layoutName(game.kinds, cost.index),
                    plainText(game.kinds[cost.index].fields[cost.field].name)};
        }
        return {layoutName(game.kinds, cost.index), QString::number(cost.field)};
    default:
        return {spelledOut(nameOf(cost.part)), {}};
    }
}

std::vector<OutlineItem> largestFirst(const std::map<QString, double>& bitsByName) {
    std::vector<std::pair<QString, double>> sorted(bitsByName.begin(), bitsByName.end());
    std::ranges::stable_sort(sorted, std::greater(), &std::pair<QString, double>::second);
    std::vector<OutlineItem> items;
    for (const auto& [name, bits] : sorted) {
        items.push_back({name, bitsText(bits)});
    }
    return items;
}

OutlineItem costOutline(const Match& match, const Packet& packet) {
    std::map<QString, double> groups;
    std::map<QString, std::map<QString, double>> members;
    double left = 8.0 * packet.bytes;
    for (const Cost& cost : packet.costs) {
        if (std::isfinite(cost.bits) && cost.bits > 0) {
            const auto [group, name] = namesOfCost(match, cost);
            groups[group] += cost.bits;
            left -= cost.bits;
            if (!name.isEmpty()) {
                members[group][name] += cost.bits;
            }
        }
    }
    if (left >= 0.05) {
        groups["unattributed"] += left;
    }
    OutlineItem outline{"Cost", bitsText(8.0 * packet.bytes), largestFirst(groups)};
    for (OutlineItem& group : outline.children) {
        group.children = largestFirst(members[group.name]);
    }
    return outline;
}

/// Reads the records that belong to one packet on one side.
class PacketOutliner {
public:
    PacketOutliner(const Match& match, SideId side, const Packet& packet)
        : match_(match), side_(side), packet_(packet),
          time_(match.side(side).clock.toMatch(packet.time)) {}

    void addSnapshots(std::vector<OutlineItem>& items) const {
        if (!packet_.snapshotTick) {
            return;
        }
        OutlineItem& item = items.emplace_back(
            OutlineItem{"Snapshot", "tick " + QString::number(packet_.snapshotTick->value)});
        const auto snapshot = match_.first<Snapshot>(
            side_, TickRange{*packet_.snapshotTick, *packet_.snapshotTick}, [&](const auto& each) {
                return ours(each) && (!each.packet || each.packet == packet_.sequence);
            });
        if (!snapshot) {
            return;
        }
        item.children.push_back(
            {"Baseline", snapshot->full       ? "none: full"
                         : snapshot->baseline ? "tick " + QString::number(snapshot->baseline->value)
                                              : "not stated"});
        if (snapshot->parts > 1) {
            item.children.push_back(
                {"Part", QString("%1 of %2").arg(snapshot->part + 1).arg(snapshot->parts)});
        }
        addNumber(item, "Last input", snapshot->lastIntent);
        std::map<Coverage, OutlineItem> byCoverage;
        for (const SnapshotEntry& entry : snapshot->entities) {
            byCoverage[entry.coverage].children.push_back(
                {"entity " + plainText(match_.names().of(entry.entity))});
        }
        for (auto& [coverage, group] : byCoverage) {
            group.name =
                coverage == Coverage::Sent ? "Sent" : "Left out: " + spelledOut(nameOf(coverage));
            group.value = QString::number(group.children.size());
            item.children.push_back(std::move(group));
        }
    }

    void addIntents(std::vector<OutlineItem>& items) const {
        if (!packet_.firstIntent || packet_.intentCount == 0) {
            return;
        }
        const recorder::Range<IntentSeq> carried{*packet_.firstIntent,
                                                 *packet_.firstIntent + (packet_.intentCount - 1)};
        OutlineItem item{"Inputs",
                         QString("#%1 to #%2").arg(carried.first.value).arg(carried.last.value)};
        const auto& types = match_.description().intents;
        match_.forEach<Intent>(side_, nearby(), [&](const Intent& intent) {
            if (ours(intent) && carried.contains(intent.sequence) && intent.type < types.size()) {
                item.children.push_back({"#" + QString::number(intent.sequence.value),
                                         rowText(match_, types[intent.type], intent.values)});
            }
        });
        items.push_back(std::move(item));
    }

    void addAcks(std::vector<OutlineItem>& items) const {
        match_.forEach<Ack>(side_, nearby(), [&](const Ack& ack) {
            if (ours(ack) && ack.direction == packet_.direction && ack.packet &&
                ack.packet == packet_.sequence) {
                OutlineItem& item = items.emplace_back(OutlineItem{"Ack"});
                const QString noun = plainText(packetNoun(carrierOf(match_), true));
                addNumber(item, noun, ack.ackedPacket);
                if (ack.ackedBefore != 0) {
                    item.children.push_back({"Earlier " + noun.toLower() + 's',
                                             "0x" + QString::number(ack.ackedBefore, 16)});
                }
                addNumber(item, "Snapshot", ack.ackedSnapshot);
                addNumber(item, "Input", ack.ackedIntent);
                addNumber(item, "Event", ack.ackedEvent);
            }
        });
    }

    void addEvents(std::vector<OutlineItem>& items) const {
        if (packet_.events.empty()) {
            return;
        }
        OutlineItem item{"Events", QString::number(packet_.events.size())};
        const auto& types = match_.description().events;
        for (const EventId id : packet_.events) {
            const auto event = match_.first<Event>(side_, nearby(), [&](const Event& each) {
                return each.id == id && each.type < types.size();
            });
            const QString number = QString::number(id.value);
            item.children.push_back(
                event ? OutlineItem{layoutName(types, event->type) + ' ' + number,
                                    rowText(match_, types[event->type], event->values)}
                      : OutlineItem{number});
        }
        items.push_back(std::move(item));
    }

private:
    template <class R>
    [[nodiscard]] bool ours(const R& record) const {
        return record.client == packet_.client && record.epoch == packet_.epoch;
    }

    [[nodiscard]] TimeRange nearby() const { return {time_ - kResendReach, time_ + kResendReach}; }

    template <class Number>
    static void addNumber(OutlineItem& item, const QString& name, std::optional<Number> number) {
        if (number) {
            item.children.push_back({name, QString::number(number->value)});
        }
    }

    const Match& match_;
    SideId side_;
    const Packet& packet_;
    MatchTime time_;
};

} // namespace

std::vector<OutlineItem> packetContents(const Match& match, ClientId client,
                                        const recorder::Passage& passage) {
    std::vector<OutlineItem> items{{"Fate", deliveryText(passage.delivery)}};
    const auto own = match.sideOf(client, passage.time);
    if (const auto transit = passage.transit(); transit && own) {
        const auto uncertainty = match.side(*own).clock.uncertainty;
        items.push_back(
            {"Transit", amountText(toMillis(*transit)) +
                            (uncertainty ? " ± " + amountText(toMillis(*uncertainty)) : "") +
                            " ms"});
    }
    const bool atServer = passage.sent.has_value() == (passage.direction == Direction::Down);
    const auto side = atServer ? match.server() : own;
    const auto packet = side ? match.first<Packet>(*side, TimeRange{passage.time, passage.time},
                                                   [&](const Packet& each) {
                                                       return each.client == client &&
                                                              each.epoch == passage.epoch &&
                                                              each.direction == passage.direction &&
                                                              each.sequence == passage.sequence &&
                                                              each.bytes == passage.bytes;
                                                   })
                             : nullptr;
    if (!packet) {
        items.push_back({"Contents", "not recorded: this needs the sender's file"});
        return items;
    }
    const PacketOutliner opener(match, *side, *packet);
    opener.addSnapshots(items);
    opener.addIntents(items);
    opener.addAcks(items);
    opener.addEvents(items);
    items.push_back(passage.sent
                        ? costOutline(match, *packet)
                        : OutlineItem{"Cost", "not recorded: this needs the sender's file"});
    return items;
}

} // namespace syncscope::inspector

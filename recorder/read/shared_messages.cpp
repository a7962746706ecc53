#include "read/shared_messages.hpp"

#include <syncscope/schema/error.hpp>

#include <ranges>

namespace syncscope::recorder {
namespace {

/// The slices with some of these numbers, or of many the first and last few. None if the numbers
/// come twice, as after a restart.
std::vector<std::size_t> slicesWith(std::span<const ServerMessageIndex::Entry> entries, Epoch epoch,
                                    Range<std::int64_t> numbers) {
    constexpr std::ptrdiff_t kAtEachEnd = 3;
    std::vector<std::size_t> found;
    const ServerMessageIndex::Entry* last = nullptr;
    for (const auto& entry : entries) {
        if (entry.epoch == epoch && entry.numbers.overlaps(numbers)) {
            if (last != nullptr && &entry - last > kAtEachEnd) {
                return {};
            }
            last = &entry;
            found.push_back(entry.slice);
        }
    }
    if (std::ssize(found) > 2 * kAtEachEnd) {
        found.erase(found.begin() + kAtEachEnd, found.end() - kAtEachEnd);
    }
    return found;
}

const FlowSummary* numberedFlowIn(const SliceSummary& slice, ClientId client, Direction direction) {
    const auto found = std::ranges::find_if(slice.flows, [&](const FlowSummary& flow) {
        return flow.client == client && flow.direction == direction && flow.firstSequence &&
               flow.lastSequence;
    });
    return found == slice.flows.end() ? nullptr : &*found;
}

std::optional<std::pair<Epoch, std::int64_t>> messageNumberOf(const Packet& packet,
                                                              Direction direction) {
    return packet.direction == direction && packet.sequence && packet.purpose == Purpose::Play &&
                   packet.fate != Fate::Refused
               ? std::optional(std::pair(packet.epoch, packet.sequence->value))
               : std::nullopt;
}

std::optional<std::pair<Epoch, std::int64_t>> messageNumberOf(const Intent& intent,
                                                              Direction /*direction*/) {
    return std::pair(intent.epoch, intent.sequence.value);
}

} // namespace

void LeadBounds::add(Direction direction, Micros lead) {
    if (direction == Direction::Down) {
        most = std::min(most.value_or(lead), lead);
    } else {
        least = std::max(least.value_or(lead), lead);
    }
}

LeadBounds LeadBounds::of(std::span<const SharedMessage> messages) {
    LeadBounds bounds;
    for (const SharedMessage& message : messages) {
        bounds.add(message.direction, message.lead());
    }
    return bounds;
}

ServerMessageIndex::ServerMessageIndex(const Side& server) {
    bool ticksRise = server.info.tickSource == TickSource::Server;
    for (std::size_t slice = 0; slice < server.slices.size(); ++slice) {
        const SliceSummary& summary = server.slices[slice];
        for (const FlowSummary& flow : summary.flows) {
            if (flow.firstSequence && flow.lastSequence) {
                packets[{flow.client, flow.direction}].push_back(
                    {slice, flow.epoch, {flow.firstSequence->value, flow.lastSequence->value}});
            }
        }
        if (!summary.ticks.empty()) {
            const Range numbers{summary.ticks.front().tick.value, summary.ticks.back().tick.value};
            ticksRise = ticksRise && (ticks.empty() || numbers.first >= ticks.back().numbers.first);
            ticks.push_back({slice, Epoch(), numbers});
        }
    }
    if (!ticksRise) {
        ticks.clear(); // A tick no longer names one moment.
    }
}

SharedMessages::SharedMessages(const SideClockView& clientView, const SideClockView& serverView,
                               const ServerMessageIndex& index)
    : client(clientView), server(serverView), index_(index) {
    const Side& side = client.side;
    const auto sent = index.packets.find({side.info.client, Direction::Down});
    for (std::size_t slice = 0; sent != index.packets.end() && slice < side.slices.size();
         ++slice) {
        if (numberedFlowIn(side.slices[slice], side.info.client, Direction::Down) != nullptr) {
            slices.push_back(slice);
        }
    }
    byPackets_ = !slices.empty();
    if (!byPackets_ && side.info.tickSource == TickSource::Server && !index.ticks.empty()) {
        for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
            if (!side.slices[slice].ticks.empty()) {
                slices.push_back(slice);
            }
        }
    }
}

SharedMessages::SliceList SharedMessages::packetSlices(std::size_t slice,
                                                       Direction direction) const {
    const ClientId id = client.side.info.client;
    const FlowSummary* flow = numberedFlowIn(client.side.slices[slice], id, direction);
    const auto entries = index_.packets.find({id, direction});
    return flow == nullptr || entries == index_.packets.end()
               ? SliceList()
               : slicesWith(entries->second, flow->epoch,
                            {flow->firstSequence->value, flow->lastSequence->value});
}

SharedMessages::SliceList SharedMessages::sentFrom(std::size_t place) const {
    if (byPackets_) {
        return packetSlices(slices[place], Direction::Down);
    }
    const std::span<const TickMark> marks = client.side.slices[slices[place]].ticks;
    return slicesWith(index_.ticks, Epoch(), {marks.front().tick.value, marks.back().tick.value});
}

template <class R>
void SharedMessages::addNumbered(std::size_t slice, Direction direction,
                                 const SliceList& serverSlices,
                                 std::vector<SharedMessage>& into) const {
    const auto own = client.match.outline<R>(client.side.id, slice);
    std::map<std::pair<Epoch, std::int64_t>, const R*> onClient;
    for (const R& record : own->records) {
        if (const auto number = messageNumberOf(record, direction);
            number && !client.bridge.strays.contains(record.order)) {
            onClient.try_emplace(*number, &record);
        }
    }
    for (const std::size_t each : serverSlices) {
        const auto theirs = client.match.outline<R>(server.side.id, each);
        for (const R& record : theirs->records) {
            const auto number = record.client == client.side.info.client
                                    ? messageNumberOf(record, direction)
                                    : std::nullopt;
            const auto found = number ? onClient.find(*number) : onClient.end();
            if (found != onClient.end() && !server.bridge.strays.contains(record.order)) {
                const R& mine = *found->second;
                into.push_back({direction, mine.order, record.order,
                                client.bridge.evenTime(mine.order, mine.time),
                                server.bridge.evenTime(record.order, record.time)});
                onClient.erase(found);
            }
        }
    }
}

std::vector<SharedMessage> SharedMessages::numberedAt(std::size_t place) const {
    std::vector<SharedMessage> messages;
    const std::size_t slice = slices[place];
    try {
        if (byPackets_) {
            for (const Direction direction : {Direction::Down, Direction::Up}) {
                addNumbered<Packet>(slice, direction, packetSlices(slice, direction), messages);
            }
        }
        if (!LeadBounds::of(messages).least) {
            // What went up in that second arrives a little later than what came down was sent.
            SliceList around = sentFrom(place);
            if (!around.empty() && around.back() + 1 < server.side.slices.size()) {
                around.push_back(around.back() + 1);
            }
            addNumbered<Intent>(slice, Direction::Up, around, messages);
        }
    } catch (const Error&) {
        messages.clear(); // Whoever asks for the damaged records is told.
    }
    return messages;
}

void SharedMessages::addTicks(std::size_t place, std::vector<SharedMessage>& into) const {
    std::map<std::int64_t, TimeStamp> begun;
    for (const std::size_t slice : sentFrom(place)) {
        for (const TimeStamp& stamp : server.stamps(slice, slice + 1)) {
            if (stamp.isTick) {
                begun.try_emplace(*stamp.counter, stamp);
            }
        }
    }
    for (const TimeStamp& stamp : client.stamps(slices[place], slices[place] + 1)) {
        if (const auto found = stamp.isTick ? begun.find(*stamp.counter) : begun.end();
            found != begun.end()) {
            into.push_back({Direction::Down, stamp.order, found->second.order, client.even(stamp),
                            server.even(found->second)});
        }
    }
}

std::vector<SharedMessage> SharedMessages::at(std::size_t from, std::size_t to) const {
    std::vector<SharedMessage> messages;
    for (std::size_t place = from; place < std::min(to, slices.size()); ++place) {
        std::ranges::copy(numberedAt(place), std::back_inserter(messages));
        if (!byPackets_) {
            addTicks(place, messages);
        }
    }
    return messages;
}

LeadBounds SharedMessages::boundsAt(std::size_t place) const {
    LeadBounds bounds = LeadBounds::of(numberedAt(place));
    const SliceSummary& own = client.side.slices[slices[place]];
    if (byPackets_ || !client.bridge.movesWhole(own)) {
        return bounds;
    }
    for (const std::size_t slice : sentFrom(place)) {
        const SliceSummary& theirs = server.side.slices[slice];
        for (const TickMark& heard : own.ticks) {
            const auto begun = std::ranges::find(theirs.ticks, heard.tick, &TickMark::tick);
            if (begun != theirs.ticks.end() && server.bridge.movesWhole(theirs)) {
                bounds.add(Direction::Down,
                           client.bridge.evenTime(own.firstOrder, heard.time) -
                               server.bridge.evenTime(theirs.firstOrder, begun->time));
            }
        }
    }
    return bounds;
}

std::size_t SharedMessages::placeOf(const SideClockView& side, std::uint64_t order) const {
    const std::size_t slice = side.sliceOf(order);
    if (side.side.id == client.side.id) {
        return static_cast<std::size_t>(std::ranges::lower_bound(slices, slice) - slices.begin());
    }
    // A place that the server knows nothing of goes with the next one that it knows.
    constexpr std::size_t kReach = 4;
    const auto places = std::views::iota(std::size_t{0}, slices.size());
    const auto found = std::ranges::partition_point(places, [&](std::size_t place) {
        for (std::size_t each = place; each < std::min(place + kReach, slices.size()); ++each) {
            if (const SliceList sent = sentFrom(each); !sent.empty()) {
                return sent.back() < slice;
            }
        }
        return false;
    });
    return static_cast<std::size_t>(found - places.begin());
}

} // namespace syncscope::recorder

#include "write/message_counter.hpp"

namespace syncscope::recorder {

MessageCounter::MessageCounter(const SideInfo& side, bool whole)
    : counts_(whole && side.transport != Transport::Udp && side.supplies.has(RecordKind::Packet)),
      isClient_(side.role == SideRole::Client) {}

void MessageCounter::number(Record& record) {
    if (!counts_) {
        return;
    }
    if (auto* message = std::get_if<Packet>(&record)) {
        note(*message);
    } else if (auto* snapshot = std::get_if<Snapshot>(&record)) {
        note(*snapshot);
    } else if (const auto* connection = std::get_if<Connection>(&record)) {
        note(*connection);
    } else if (const auto* gap = std::get_if<Gap>(&record)) {
        note(*gap);
    }
}

MessageCounter::Stream* MessageCounter::streamOf(ClientId client, Epoch epoch) {
    // A client has one connection at a time, and may learn its id in the middle of it.
    Stream& stream = streams_.try_emplace(isClient_ ? kNoClient : client, epoch).first->second;
    if (epoch > stream.epoch) {
        stream = {epoch};
    }
    return epoch == stream.epoch && (isClient_ || client != kNoClient) ? &stream : nullptr;
}

void MessageCounter::note(const Connection& connection) {
    if (Stream* stream = streamOf(connection.client, connection.epoch)) {
        const bool connects = connection.change == ConnectionChange::Connected;
        // What was in flight at the last disconnect was counted at one end only.
        stream->broken |= connects && stream->closed;
        stream->begun |= connects;
        stream->closed |= !connects;
    }
}

void MessageCounter::note(Packet& message) {
    Stream* stream = message.purpose == Purpose::Play || message.purpose == Purpose::Upload
                         ? streamOf(message.client, message.epoch)
                         : nullptr;
    if (stream == nullptr) {
        return;
    }
    stream->broken |= message.sequence.has_value();
    const std::int64_t count = ++stream->counts[static_cast<std::size_t>(message.direction)];
    if (stream->begun && !stream->broken) {
        message.sequence = PacketSeq{count};
    }
    if (message.direction == Direction::Down) {
        stream->lastDown = message.sequence ? std::optional(message.time) : std::nullopt;
    }
}

void MessageCounter::note(Snapshot& snapshot) {
    Stream* stream = streamOf(snapshot.client, snapshot.epoch);
    if (stream == nullptr || !stream->begun || stream->broken || snapshot.packet) {
        return;
    }
    // Where snapshots come first, the message before one is not its own, even at the same time.
    stream->snapshotsFollow &= stream->lastDown == snapshot.time;
    if (stream->snapshotsFollow) {
        snapshot.packet = PacketSeq{stream->counts[static_cast<std::size_t>(Direction::Down)]};
    }
}

void MessageCounter::note(const Gap& gap) {
    if (RecordSet{gap.kinds}.has(RecordKind::Packet)) {
        for (auto& [client, stream] : streams_) {
            stream.broken = true;
        }
    }
}

} // namespace syncscope::recorder

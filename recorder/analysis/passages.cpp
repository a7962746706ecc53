#include <syncscope/recorder/analysis/passages.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include "analysis/client_records.hpp"

#include <bit>
#include <map>

namespace syncscope::recorder {
namespace {

using PassageKey = std::pair<Epoch, PacketSeq>;

/// How long after its sending a missing packet or ack is waited for, before silence counts.
constexpr Micros kSettling = std::chrono::seconds(2);
/// How long a packet is waited for once a later one has come.
constexpr Micros kOvertaking = std::chrono::milliseconds(250);
/// How far around a packet acks are read: their 64 bits reach no farther at usual rates.
constexpr Micros kAckHistory = std::chrono::seconds(7);
/// A longer hole in a sequence is a jump of the counter rather than loss.
constexpr std::int64_t kLongestHole = 10'000;
constexpr std::int64_t kLongestReordering = 32;

Passage passageFrom(const Packet& packet, MatchTime time) {
    return {.time = time,
            .direction = packet.direction,
            .epoch = packet.epoch,
            .sequence = packet.sequence,
            .purpose = packet.purpose,
            .bytes = packet.bytes,
            .snapshotTick = packet.snapshotTick};
}

void noteArrival(Passage& passage, Fate fate, MatchTime time) {
    if (!passage.arrived) {
        passage.arrived = time;
        passage.delivery = Delivery::Late;
    }
    if (fate == Fate::Accepted) {
        passage.delivery = Delivery::Arrived;
    }
}

/// Joins the two ends of one client's traffic in one direction.
class PassageJoin {
public:
    PassageJoin(ClientRecords& records, ClientId client, Direction direction, TimeRange range)
        : records_(records), match_(records.match()), client_(client), direction_(direction),
          range_(range), isStream_(isStream(match_, client)), senders_(serverSides(match_)) {
        const auto own = ownSides(match_, client);
        receivers_.assign(own.begin(), own.end());
        if (direction == Direction::Up) {
            senders_.swap(receivers_);
        }
    }

    std::vector<Passage> run() && {
        readSent();
        readArrivals();
        judgeMissing();
        if (!recordedBy(senders_, RecordKind::Packet, widened(range_, kSettling, Micros(0)))) {
            addReceiversOwn();
        }
        std::ranges::stable_sort(passages_, {}, &Passage::time);
        return std::move(passages_);
    }

private:
    template <class Flow>
    [[nodiscard]] bool ours(const Flow& flow) const {
        return flow.client == client_ && flow.direction == direction_;
    }

    [[nodiscard]] bool recordedBy(std::span<const SideId> sides, RecordKind kind,
                                  TimeRange range) const {
        return std::ranges::any_of(
            sides, [&](SideId side) { return match_.recorded(side, kind, range, client_); });
    }

    void readSent() {
        records_.forEachCovered<Packet>(
            senders_, client_, range_, [&](const Packet& packet, MatchTime time) {
                if (ours(packet)) {
                    if (packet.sequence) {
                        sent_.emplace(PassageKey{packet.epoch, *packet.sequence}, passages_.size());
                    }
                    passages_.push_back(passageFrom(packet, time));
                    passages_.back().sent = time;
                }
            });
    }

    [[nodiscard]] bool maySpeakOfSent(const FlowSummary& flow) const {
        if (!ours(flow) || !flow.firstSequence || !flow.lastSequence) {
            return false;
        }
        const auto next = sent_.lower_bound({flow.epoch, *flow.firstSequence});
        return next != sent_.end() && next->first <= PassageKey{flow.epoch, *flow.lastSequence};
    }

    void readArrivals() {
        for (const SideId id : receivers_) {
            const Side& side = match_.side(id);
            const auto [from, to] =
                match_.slicesIn(id, widened(range_, kSettling, kLongestTransit));
            for (std::size_t slice = from; slice < to; ++slice) {
                if (std::ranges::none_of(flowsOf(side.slices[slice], client_),
                                         [&](const auto& flow) { return maySpeakOfSent(flow); })) {
                    continue;
                }
                records_.forEachIn<Packet>(id, slice, client_, [&](const Packet& packet) {
                    if (Passage* passage =
                            ours(packet) ? sentAs(packet.epoch, packet.sequence) : nullptr) {
                        noteArrival(*passage, packet.fate, side.clock.toMatch(packet.time));
                    }
                });
            }
        }
    }

    Passage* sentAs(Epoch epoch, std::optional<PacketSeq> sequence) {
        const auto found = sequence ? sent_.find({epoch, *sequence}) : sent_.end();
        return found == sent_.end() ? nullptr : &passages_[found->second];
    }

    void judgeMissing() {
        bool undecided = false;
        for (const auto& [key, index] : sent_) {
            Passage& passage = passages_[index];
            if (passage.arrived) {
                continue;
            }
            if (!isStream_ &&
                std::ranges::any_of(receivers_, [&](SideId id) { return missed(id, passage); })) {
                passage.delivery = Delivery::Lost;
            } else {
                undecided = true;
            }
        }
        if (undecided) {
            judgeByAcks();
        }
    }

    /// Whether a side would have recorded the packet, had it come.
    [[nodiscard]] bool missed(SideId id, const Passage& passage) const {
        if (const auto overtaken = laterArrival(id, passage)) {
            return match_.recorded(id, RecordKind::Packet, {passage.time, passage.time}, client_) &&
                   recordedToItsEnd(
                       id, RecordKind::Packet,
                       {passage.time, std::max(passage.time, *overtaken) + kOvertaking});
        }
        return match_.recorded(id, RecordKind::Packet, {passage.time, passage.time + kSettling},
                               client_) &&
               recordedToItsEnd(id, RecordKind::Packet,
                                {passage.time, passage.time + kLongestTransit}) &&
               stillListens(id, passage);
    }

    /// Whether a side recorded a range, or all of it up to where the side or its clip ends.
    [[nodiscard]] bool recordedToItsEnd(SideId id, RecordKind kind, TimeRange range) const {
        return std::ranges::any_of(match_.side(id).coverage, [&](TimeRange span) {
            return span.contains(range.first) &&
                   match_.recorded(id, kind, {range.first, std::min(range.last, span.last)},
                                   client_);
        });
    }

    /// When a side first got a packet that followed this one on its connection.
    [[nodiscard]] std::optional<MatchTime> laterArrival(SideId id, const Passage& passage) const {
        const Side& side = match_.side(id);
        const auto mayHold = [&](const FlowSummary& flow) {
            return ours(flow) && flow.epoch == passage.epoch &&
                   flow.lastSequence > passage.sequence;
        };
        const auto [from, to] =
            match_.slicesIn(id, TimeRange{passage.time, passage.time + kLongestTransit});
        std::optional<MatchTime> first;
        for (std::size_t slice = from; slice < to && !first; ++slice) {
            if (std::ranges::none_of(flowsOf(side.slices[slice], client_), mayHold)) {
                continue;
            }
            records_.forEachIn<Packet>(id, slice, client_, [&](const Packet& each) {
                if (!first && ours(each) && each.epoch == passage.epoch &&
                    each.sequence > passage.sequence &&
                    covers(side, side.clock.toMatch(each.time))) {
                    first = side.clock.toMatch(each.time);
                }
            });
        }
        return first;
    }

    /// Whether a side held the packet's connection, and kept it while the packet was awaited. What
    /// goes to a connection that has ended, or to a program that was killed, is not the network's
    /// loss.
    [[nodiscard]] bool stillListens(SideId id, const Passage& passage) const {
        const TimeRange around{passage.time - kLongestTransit, passage.time + kSettling};
        const auto [from, to] = match_.slicesIn(id, around);
        bool held = false;
        for (std::size_t slice = from; slice < to; ++slice) {
            for (const FlowSummary& flow : flowsOf(match_.side(id).slices[slice], client_)) {
                if (flow.client == client_ && flow.firstSequence && flow.epoch >= passage.epoch) {
                    if (flow.epoch > passage.epoch) {
                        return false;
                    }
                    held = true;
                }
            }
        }
        return held && !match_.first<Connection>(id, around, [&](const Connection& each) {
            return each.client == client_ && each.epoch == passage.epoch &&
                   each.change == ConnectionChange::Disconnected;
        });
    }

    /// An ack's bits do not state their width, so only as many deny as some ack has been seen to
    /// set.
    void judgeByAcks() {
        const auto tell = [&](Epoch epoch, PacketSeq sequence, bool arrived) {
            Passage* passage = sentAs(epoch, sequence);
            if (passage == nullptr || passage->arrived) {
                return;
            }
            const TimeRange settling{passage->time, passage->time + kSettling};
            if (arrived) {
                passage->delivery = Delivery::Arrived;
            } else if (!isStream_ && passage->delivery == Delivery::Unknown &&
                       std::ranges::any_of(senders_, [&](SideId id) {
                           return recordedToItsEnd(id, RecordKind::Ack, settling);
                       })) {
                passage->delivery = Delivery::Lost;
            }
        };
        int width = 0;
        records_.forEachCovered<Ack>(
            senders_, client_, widened(range_, kAckHistory, kAckHistory),
            [&](const Ack& ack, MatchTime) {
                if (ack.client != client_ || ack.direction == direction_ || !ack.ackedPacket) {
                    return;
                }
                tell(ack.epoch, *ack.ackedPacket, true);
                width = std::max(width, static_cast<int>(std::bit_width(ack.ackedBefore)));
                for (int bit = 0; bit < width; ++bit) {
                    tell(ack.epoch, *ack.ackedPacket - 1 - bit, (ack.ackedBefore >> bit & 1) != 0);
                }
            });
    }

    /// The sequence numbers for which a sender has records around the range.
    [[nodiscard]] std::vector<Range<PassageKey>> sendersSpans() const {
        std::vector<Range<PassageKey>> spans;
        for (const SideId id : senders_) {
            const auto [from, to] =
                match_.slicesIn(id, widened(range_, kLongestTransit, kSettling));
            for (std::size_t slice = from; slice < to; ++slice) {
                for (const FlowSummary& flow : flowsOf(match_.side(id).slices[slice], client_)) {
                    if (ours(flow) && flow.firstSequence && flow.lastSequence) {
                        spans.push_back(
                            {{flow.epoch, *flow.firstSequence}, {flow.epoch, *flow.lastSequence}});
                    }
                }
            }
        }
        return spans;
    }

    [[nodiscard]] std::map<PassageKey, Passage> numberedArrivals(Micros margin) const {
        std::map<PassageKey, Passage> arrivals;
        records_.forEachCovered<Packet>(
            receivers_, client_, widened(range_, margin, margin),
            [&](const Packet& packet, MatchTime time) {
                if (ours(packet) && packet.sequence) {
                    const PassageKey key{packet.epoch, *packet.sequence};
                    noteArrival(arrivals.try_emplace(key, passageFrom(packet, time)).first->second,
                                packet.fate, time);
                }
            });
        return arrivals;
    }

    /// Adds the packets that only the receiver knows of, and the holes between them.
    void addReceiversOwn() {
        records_.forEachCovered<Packet>(
            receivers_, client_, range_, [&](const Packet& each, MatchTime time) {
                if (ours(each) && !each.sequence &&
                    !recordedBy(senders_, RecordKind::Packet, {time, time})) {
                    noteArrival(passages_.emplace_back(passageFrom(each, time)), each.fate, time);
                }
            });

        auto arrivals = numberedArrivals(kSettling);
        if (arrivals.empty() || arrivals.begin()->second.time > range_.first ||
            arrivals.rbegin()->second.time < range_.last) {
            arrivals = numberedArrivals(kLongestTransit);
        }
        const auto spans = sendersSpans();
        const auto keep = [&](const Passage& passage) {
            const PassageKey key{passage.epoch, *passage.sequence};
            // After a gap, a stream's sender has the message without its number.
            const bool isListed =
                isStream_ && recordedBy(senders_, RecordKind::Packet, {passage.time, passage.time});
            if (!isListed && range_.contains(passage.time) &&
                std::ranges::none_of(spans, [&](auto span) { return span.contains(key); })) {
                passages_.push_back(passage);
            }
        };
        const Passage* before = nullptr;
        for (const auto& [key, passage] : arrivals) {
            if (before != nullptr && !isStream_) {
                std::ranges::for_each(holesBetween(*before, passage), keep);
            }
            keep(passage);
            before = &passage;
        }
    }

    [[nodiscard]] std::vector<Passage> holesBetween(const Passage& a, const Passage& b) const {
        std::vector<Passage> holes;
        const std::int64_t apart = *b.sequence - *a.sequence;
        // One with a far greater number that came long before is left over from an earlier round.
        if (a.epoch == b.epoch && apart > 1 && apart <= kLongestHole &&
            (a.time - b.time < kOvertaking || apart < kLongestReordering) &&
            recordedBy(receivers_, RecordKind::Packet,
                       {std::min(a.time, b.time), std::max(a.time, b.time)})) {
            for (std::int64_t step = 1; step < apart; ++step) {
                holes.push_back({.time = a.time + (b.time - a.time) / apart * step,
                                 .direction = direction_,
                                 .epoch = a.epoch,
                                 .sequence = *a.sequence + step,
                                 .delivery = Delivery::Lost});
            }
        }
        return holes;
    }

    ClientRecords& records_;
    const Match& match_;
    ClientId client_;
    Direction direction_;
    TimeRange range_;
    bool isStream_; ///< Nothing is then lost, not even what was in flight at a disconnect.
    std::vector<SideId> senders_;
    std::vector<SideId> receivers_;
    std::vector<Passage> passages_;
    std::map<PassageKey, std::size_t> sent_; ///< Indices into `passages_`.
};

} // namespace

std::vector<Passage> passagesOf(ClientRecords& records, ClientId client, Direction direction,
                                TimeRange range) {
    return records.fromEachRound(range, [&](ClientRecords& round) {
        return PassageJoin(round, client, direction, range).run();
    });
}

std::vector<Passage> passagesOf(const Match& match, ClientId client, Direction direction,
                                TimeRange range) {
    ClientRecords records(match, {client});
    return passagesOf(records, client, direction, range);
}

} // namespace syncscope::recorder

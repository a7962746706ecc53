#include "store/summary.hpp"

#include "store/late_client.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace syncscope::recorder {
namespace {

template <class T>
void widen(std::optional<T>& least, std::optional<T>& greatest, std::optional<T> value) {
    if (value) {
        least = std::min(least.value_or(*value), *value);
        greatest = std::max(greatest.value_or(*value), *value);
    }
}

template <class Key, class T>
std::span<const T> valuesOf(const std::map<Key, T>& map, Arena& arena) {
    const std::span<T> values = arena.allocate<T>(map.size());
    std::ranges::transform(map, values.begin(), [](const auto& entry) { return entry.second; });
    return values;
}

struct Tally {
    SliceSummary summary;
    bool countsNoClient = false; ///< Records without a client are the side's own.
    std::array<std::uint32_t, kRecordKinds> counts{};
    std::map<Tick, TickMark> ticks;
    std::map<std::tuple<ClientId, Epoch, Direction>, FlowSummary> flows;
    std::map<ClientId, PlaySummary> play;

    template <class R>
    void add(const R& record) {
        ++counts[static_cast<std::size_t>(kKindOf<R>)];
        summary.firstOrder = std::min(summary.firstOrder, record.order);
        summary.lastOrder = std::max(summary.lastOrder, record.order);
        summary.start = std::min(summary.start, record.time);
        summary.end = std::max(summary.end, record.time);
        if constexpr (requires { record.tick; }) {
            widen<Tick>(summary.leastTick, summary.greatestTick, record.tick);
        }
        PlaySummary nobody;
        PlaySummary* player = &nobody;
        if constexpr (requires { record.client; }) {
            if (record.client != kNoClient || countsNoClient) {
                player = &play.try_emplace(record.client, PlaySummary{record.client}).first->second;
            }
        }
        note(record, *player);
    }

    void mark(Tick tick, Time time) {
        TickMark& known = ticks.try_emplace(tick, TickMark{tick, time}).first->second;
        known.time = std::min(known.time, time);
    }

    void note(const auto& /*record*/, PlaySummary& /*player*/) {}
    void note(const TickTiming& timing, PlaySummary& /*player*/) { mark(timing.tick, timing.time); }
    void note(const ServerState& state, PlaySummary& /*player*/) { mark(state.tick, state.time); }
    void note(const ReceivedState& state, PlaySummary& /*player*/) { mark(state.tick, state.time); }
    void note(const Snapshot& snapshot, PlaySummary& /*player*/) {
        mark(snapshot.tick, snapshot.time);
    }
    void note(const Gap& gap, PlaySummary& /*player*/) {
        summary.end = std::max(summary.end, gap.until);
    }

    void note(const Packet& packet, PlaySummary& /*player*/) {
        const FlowSummary blank{packet.client, packet.epoch, packet.direction};
        FlowSummary& flow =
            flows.try_emplace({packet.client, packet.epoch, packet.direction}, blank).first->second;
        ++flow.packets;
        flow.unusable += packet.fate == Fate::Sent || packet.fate == Fate::Accepted ? 0 : 1;
        flow.bytes += packet.bytes;
        if (packet.fate != Fate::Refused) {
            widen(flow.firstSequence, flow.lastSequence, packet.sequence);
            if (packet.snapshotTick && packet.direction == Direction::Down) {
                mark(*packet.snapshotTick, packet.time);
            }
        }
    }

    static void note(const IntentApplied& applied, PlaySummary& player) {
        if (applied.source == IntentSource::Repeated || applied.source == IntentSource::Idle) {
            ++player.standIns;
        }
    }

    static void note(const Reconcile& reconcile, PlaySummary& player) {
        if (reconcile.isCorrection()) {
            ++player.corrections;
            player.largestCorrection = std::max(player.largestCorrection, reconcile.magnitude);
        }
    }

    static void note(const Frame& frame, PlaySummary& player) {
        ++player.frames;
        if (const auto depth = frame.bufferDepth) {
            player.starvedFrames += *depth < Micros(0) ? 1 : 0;
            player.leastBufferDepth = std::min(player.leastBufferDepth.value_or(*depth), *depth);
        }
    }
};

} // namespace

const TickMark& promptestOf(std::span<const TickMark> marks, double tickRate) {
    return *std::ranges::min_element(marks, {}, [&](const TickMark& mark) {
        return toSeconds(mark.time - marks[0].time) -
               static_cast<double>(mark.tick - marks[0].tick) / tickRate;
    });
}

SliceSummary summarise(std::span<const Record> records, std::int64_t second, const SideInfo& side,
                       Arena& arena) {
    Tally tally{.summary = {.second = second,
                            .start = timeOf(records.front()),
                            .end = timeOf(records.front()),
                            .firstOrder = UINT64_MAX},
                .countsNoClient = lacksClientId(side)};
    for (const Record& record : records) {
        std::visit([&](const auto& each) { tally.add(each); }, record);
    }

    SliceSummary& summary = tally.summary;
    summary.ticks = valuesOf(tally.ticks, arena);
    if (side.role == SideRole::Client && !summary.ticks.empty()) {
        const Tick promptest = promptestOf(summary.ticks, side.description.tickRate).tick;
        std::erase_if(tally.ticks, [&](const auto& entry) {
            return entry.first != promptest && entry.first != summary.ticks.front().tick &&
                   entry.first != summary.ticks.back().tick;
        });
        summary.ticks = valuesOf(tally.ticks, arena);
    }
    summary.counts = arena.copy<std::uint32_t>(tally.counts);
    summary.flows = valuesOf(tally.flows, arena);
    summary.play = valuesOf(tally.play, arena);
    return summary;
}

} // namespace syncscope::recorder

#pragma once

// One client's share of the server's packets and acks, which hold those of all clients.

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/passages.hpp>

#include <map>
#include <set>
#include <tuple>

namespace syncscope::recorder {

/// A slice's summaries of one client's packets.
inline std::span<const FlowSummary> flowsOf(const SliceSummary& slice, ClientId client) {
    const auto found = std::ranges::equal_range(slice.flows, client, {}, &FlowSummary::client);
    return {found.begin(), found.end()};
}

/// Reads packets and acks by client. It sorts each of the server's slices once, so that the cost
/// does not grow with the square of the clients. Its packets lack their costs and events. It is for
/// one thread.
class ClientRecords {
public:
    /// Only these clients may be asked for. None means all.
    ClientRecords(const Match& match, std::set<ClientId> clients)
        : match_(match), clients_(std::move(clients)) {}

    [[nodiscard]] const Match& match() const { return match_; }

    /// Lets go of the slices that end before a moment, if that is later than the last time.
    void moveOnTo(MatchTime time) {
        if (time > kept_) {
            kept_ = time;
            const auto isOld = [&](const auto& each) { return each.second.end < time; };
            std::apply([&](auto&... slices) { (std::erase_if(slices, isOld), ...); }, sorted_);
        }
    }

    /// Calls `visit(record)` with a client's records of one slice, in order.
    template <class R, class Visit>
    void forEachIn(SideId side, std::size_t slice, ClientId client, Visit visit) {
        if (side == match_.server()) {
            for (const R& record :
                 std::ranges::equal_range(sortedSlice<R>(side, slice), client, {}, &R::client)) {
                visit(record);
            }
            return;
        }
        const auto block = match_.block<R>(side, slice);
        for (const R& record : block->records) {
            if (record.client == client) {
                visit(record);
            }
        }
    }

    /// Calls `visit(record, time)` with a client's records in a range, lead-ins left out.
    template <class R, class Visit>
    void forEachCovered(std::span<const SideId> sides, ClientId client, TimeRange range,
                        Visit visit) {
        for (const SideId id : sides) {
            const Side& side = match_.side(id);
            const auto [from, to] = match_.slicesIn(id, range);
            for (std::size_t slice = from; slice < to; ++slice) {
                forEachIn<R>(id, slice, client, [&](const R& record) {
                    const MatchTime time = side.clock.toMatch(record.time);
                    if (range.contains(time) && covers(side, time)) {
                        visit(record, time);
                    }
                });
            }
        }
    }

private:
    template <class R>
    struct SortedSlice {
        std::vector<R> records;
        MatchTime end;
    };

    template <class R>
    using SortedSlices = std::map<std::size_t, SortedSlice<R>>;

    template <class R>
    const std::vector<R>& sortedSlice(SideId id, std::size_t slice) {
        auto& slices = std::get<SortedSlices<R>>(sorted_);
        if (const auto found = slices.find(slice); found != slices.end()) {
            return found->second.records;
        }
        const auto block = match_.block<R>(id, slice);
        std::vector<std::pair<ClientId, const R*>> wanted;
        for (const R& record : block->records) {
            if (clients_.empty() || clients_.contains(record.client)) {
                wanted.emplace_back(record.client, &record);
            }
        }
        std::ranges::sort(wanted);
        SortedSlice<R>& sorted = slices[slice];
        sorted.end = match_.side(id).clock.toMatch(match_.side(id).slices[slice].end);
        sorted.records.reserve(wanted.size());
        for (const auto& [client, record] : wanted) {
            [[maybe_unused]] R& copy = sorted.records.emplace_back(*record);
            if constexpr (std::is_same_v<R, Packet>) {
                // These point into the block.
                copy.costs = {};
                copy.events = {};
            }
        }
        return sorted.records;
    }

    const Match& match_;
    std::set<ClientId> clients_;
    MatchTime kept_ = kAllTime.first;
    std::tuple<SortedSlices<Packet>, SortedSlices<Ack>> sorted_;
};

/// As those that take a Match.
std::vector<Passage> passagesOf(ClientRecords& records, ClientId client, Direction direction,
                                TimeRange range);
std::vector<TimedValue> measured(ClientRecords& records, ClientId client, Measure measure,
                                 TimeRange range);

} // namespace syncscope::recorder

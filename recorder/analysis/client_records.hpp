#pragma once

// One client's share of the server's packets and acks, which hold those of all clients.

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/passages.hpp>

#include <map>
#include <tuple>

namespace syncscope::recorder {

/// A slice's summaries of one client's packets.
inline std::span<const FlowSummary> flowsOf(const SliceSummary& slice, ClientId client) {
    const auto found = std::ranges::equal_range(slice.flows, client, {}, &FlowSummary::client);
    return {found.begin(), found.end()};
}

/// Reads packets and acks by client. For many clients it sorts each of the server's slices once,
/// so that the cost does not grow with the square of their number. It is for one thread.
class ClientRecords {
public:
    enum class For : std::uint8_t { OneClient, ManyClients };

    ClientRecords(const Match& match, For use) : match_(match), use_(use) {}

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
        if (use_ == For::ManyClients && side == match_.server()) {
            const auto& records = sortedSlice<R>(side, slice).records;
            for (const auto& [ignored, record] :
                 std::ranges::equal_range(records, client, {}, &Entry<R>::first)) {
                visit(*record);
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
    using Entry = std::pair<ClientId, const R*>;

    template <class R>
    struct SortedSlice {
        std::shared_ptr<const Block<R>> block;
        std::vector<Entry<R>> records;
        MatchTime end;
    };

    template <class R>
    using SortedSlices = std::map<std::size_t, SortedSlice<R>>;

    template <class R>
    const SortedSlice<R>& sortedSlice(SideId id, std::size_t slice) {
        SortedSlice<R>& sorted = std::get<SortedSlices<R>>(sorted_)[slice];
        if (!sorted.block) {
            const Side& side = match_.side(id);
            sorted.block = match_.block<R>(id, slice);
            sorted.end = side.clock.toMatch(side.slices[slice].end);
            for (const R& record : sorted.block->records) {
                sorted.records.emplace_back(record.client, &record);
            }
            std::ranges::sort(sorted.records);
        }
        return sorted;
    }

    const Match& match_;
    For use_;
    MatchTime kept_ = kAllTime.first;
    std::tuple<SortedSlices<Packet>, SortedSlices<Ack>> sorted_;
};

/// As those that take a Match.
std::vector<Passage> passagesOf(ClientRecords& records, ClientId client, Direction direction,
                                TimeRange range);
std::vector<TimedValue> measured(ClientRecords& records, ClientId client, Measure measure,
                                 TimeRange range);

} // namespace syncscope::recorder

#pragma once

// One client's share of the server's records, which hold those of all clients.

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/passages.hpp>

#include <map>
#include <set>
#include <unordered_map>

namespace syncscope::recorder {

/// A slice's summaries of one client's packets.
inline std::span<const FlowSummary> flowsOf(const SliceSummary& slice, ClientId client) {
    const auto found = std::ranges::equal_range(slice.flows, client, {}, &FlowSummary::client);
    return {found.begin(), found.end()};
}

/// Reads records by client, and influences by entity. It sorts each of the server's slices once, so
/// that the cost does not grow with the square of the clients. Packets may lack their costs, and
/// the server's lack their events. It is for one thread.
class ClientRecords {
public:
    /// Only these clients may be asked for. None means all.
    ClientRecords(const Match& match, std::set<ClientId> clients)
        : match_(match), clients_(std::move(clients)) {}

    [[nodiscard]] const Match& match() const { return match_; }

    /// Joins `read(records)` of each round that has records in a range. Packet numbers and ticks
    /// may start again with each round, so nothing is joined across two.
    template <class Read>
    auto fromEachRound(TimeRange range, Read read) {
        if (match_.rounds().size() == 1) {
            return read(*this);
        }
        decltype(read(*this)) all;
        // A client enters a round later than the server.
        const std::size_t first = std::max<std::size_t>(match_.roundAt(range.first).number, 2) - 1;
        for (std::size_t number = first; number <= match_.roundAt(range.last).number; ++number) {
            auto& [round, records] = rounds_[number];
            if (!round) {
                records =
                    std::make_unique<ClientRecords>(round.emplace(match_.round(number)), clients_);
            }
            if (round->range().overlaps(range)) {
                std::ranges::move(read(*records), std::back_inserter(all));
            }
        }
        std::ranges::stable_sort(all, {}, [](const auto& each) { return each.time; });
        return all;
    }

    /// Lets go of the slices that end before a moment. They are read again if they are asked for.
    void moveOnTo(MatchTime time) {
        for (const auto& [number, round] : rounds_) {
            round.second->moveOnTo(time);
        }
        if (const auto server = match_.server()) {
            const std::size_t slice =
                match_.slicesIn(*server, TimeRange{time, kAllTime.last}).first;
            shares_.erase(shares_.begin(), shares_.lower_bound({slice, RecordKind()}));
        }
    }

    /// One slice's records of a kind; of the server's, those with that client's or entity's id.
    /// Null if there are none.
    template <class R>
    std::shared_ptr<const Block<R>> block(SideId side, std::size_t slice, std::uint64_t id) {
        if (match_.side(side).slices[slice].count(kKindOf<R>) == 0) {
            return nullptr;
        }
        if constexpr (kIsSorted<R>) {
            if (side == match_.server()) {
                const Shares& shares = sharesOf<R>(slice);
                const auto found = shares.find(id);
                return found == shares.end()
                           ? nullptr
                           : std::static_pointer_cast<const Block<R>>(found->second);
            }
        }
        return read<R>(side, slice);
    }

    /// Calls `visit(record)` with a client's records of one slice, in order.
    template <class R, class Visit>
    void forEachIn(SideId side, std::size_t slice, ClientId client, Visit visit) {
        if (const auto held = block<R>(side, slice, client.value)) {
            for (const R& record : held->records) {
                if (record.client == client) {
                    visit(record);
                }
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
    /// The server's events name no client, and its states and timings are for all.
    template <class R>
    static constexpr bool kIsSorted =
        std::is_same_v<R, Influence> ||
        (requires(R record) { record.client; } && !std::is_same_v<R, Event>);

    using Shares = std::unordered_map<std::uint64_t, std::shared_ptr<AnyBlock>>;

    template <class R>
    struct Share : Block<R> {
        std::shared_ptr<const Block<R>> whole; ///< If the records borrow from it.
    };

    template <class R>
    [[nodiscard]] std::shared_ptr<const Block<R>> read(SideId side, std::size_t slice) const {
        return std::is_same_v<R, Packet> ? match_.outline().block<R>(side, slice)
                                         : match_.block<R>(side, slice);
    }

    template <class R>
    const Shares& sharesOf(std::size_t slice) {
        if (const auto known = shares_.find({slice, kKindOf<R>}); known != shares_.end()) {
            return known->second;
        }
        // Packets and acks are many, and are read over long ranges, so their blocks are let go.
        constexpr bool kBorrows = !std::is_same_v<R, Packet> && !std::is_same_v<R, Ack>;
        const auto whole = read<R>(*match_.server(), slice);
        Shares& shares = shares_[{slice, kKindOf<R>}];
        const std::size_t clients = match_.side(*match_.server()).slices[slice].play.size();
        const std::size_t evenShare = 1 + whole->records.size() / std::max<std::size_t>(clients, 1);
        for (const R& record : whole->records) {
            if (!isWanted(record)) {
                continue;
            }
            std::shared_ptr<AnyBlock>& share = shares[idOf(record)];
            if (!share) {
                auto fresh = std::make_shared<Share<R>>();
                fresh->whole = kBorrows ? whole : nullptr;
                fresh->records.reserve(std::is_same_v<R, Influence> ? 1 : evenShare);
                share = std::move(fresh);
            }
            [[maybe_unused]] R& copy = static_cast<Block<R>&>(*share).records.emplace_back(record);
            if constexpr (std::is_same_v<R, Packet>) {
                copy.costs = {};
                copy.events = {};
            }
        }
        return shares;
    }

    static std::uint64_t idOf(const Influence& record) { return record.entity.value; }
    static std::uint64_t idOf(const auto& record) { return record.client.value; }

    [[nodiscard]] static bool isWanted(const Influence& /*record*/) { return true; }
    [[nodiscard]] bool isWanted(const auto& record) const {
        return clients_.empty() || clients_.contains(record.client);
    }

    const Match& match_;
    std::set<ClientId> clients_;
    std::map<std::pair<std::size_t, RecordKind>, Shares> shares_; ///< By slice.
    std::map<std::size_t, std::pair<std::optional<Match>, std::unique_ptr<ClientRecords>>> rounds_;
};

/// As those that take a Match.
std::vector<Passage> passagesOf(ClientRecords& records, ClientId client, Direction direction,
                                TimeRange range);
std::vector<TimedValue> measured(ClientRecords& records, ClientId client, Measure measure,
                                 TimeRange range);

} // namespace syncscope::recorder

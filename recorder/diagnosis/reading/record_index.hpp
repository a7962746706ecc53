#pragma once

#include "analysis/server_state_index.hpp"

#include <map>
#include <unordered_map>

namespace syncscope::recorder::diagnosis {

/// The server's records, sorted once by the client or entity that they concern, so that reading one
/// client's costs only its own share.
class RecordIndex {
public:
    /// After `ticksUntil` the server's ticks may repeat, so nothing later is found by its tick.
    explicit RecordIndex(const Match& indexed, MatchTime until = kAllTime.last)
        : match(indexed), ticksUntil(until), states(indexed, until) {}

    /// The server's events name no client, and its states and timings are for all.
    template <class R>
    static constexpr bool kIsSorted =
        std::is_same_v<R, Influence> ||
        (requires(R record) { record.client; } && !std::is_same_v<R, Event>);

    /// One slice's records of a kind; of the server's, those with that client's or entity's id.
    /// Null if there are none.
    template <class R>
    std::shared_ptr<const Block<R>> block(SideId side, std::size_t slice, std::uint64_t id) {
        if (match.side(side).slices[slice].count(kKindOf<R>) == 0) {
            return nullptr;
        }
        if constexpr (kIsSorted<R>) {
            if (side == match.server()) {
                const Shares& shares = sharesOf<R>(slice);
                const auto found = shares.find(id);
                return found == shares.end()
                           ? nullptr
                           : std::static_pointer_cast<const Block<R>>(found->second);
            }
        }
        return match.block<R>(side, slice);
    }

    /// Frees what is older than a moment. It is read again if it is asked for.
    void trim(MatchTime oldest) {
        if (match.server()) {
            const std::size_t slice =
                match.slicesIn(*match.server(), TimeRange{oldest, kAllTime.last}).first;
            shares_.erase(shares_.begin(), shares_.lower_bound({slice, RecordKind()}));
        }
    }

    const Match& match;
    const MatchTime ticksUntil;
    ServerStateIndex states;

private:
    using Shares = std::unordered_map<std::uint64_t, std::shared_ptr<AnyBlock>>;

    template <class R>
    struct Share : Block<R> {
        std::shared_ptr<const Block<R>> whole; ///< The records borrow from it.
    };

    template <class R>
    const Shares& sharesOf(std::size_t slice) {
        const auto known = shares_.find({slice, kKindOf<R>});
        if (known != shares_.end()) {
            return known->second;
        }
        const auto whole = match.block<R>(*match.server(), slice);
        Shares& shares = shares_[{slice, kKindOf<R>}];
        for (const R& record : whole->records) {
            std::shared_ptr<AnyBlock>& share = shares[idOf(record)];
            if (!share) {
                auto fresh = std::make_shared<Share<R>>();
                fresh->whole = whole;
                share = fresh;
            }
            static_cast<Block<R>&>(*share).records.push_back(record);
        }
        return shares;
    }

    static std::uint64_t idOf(const Influence& record) { return record.entity.value; }
    static std::uint64_t idOf(const auto& record) { return record.client.value; }

    std::map<std::pair<std::size_t, RecordKind>, Shares> shares_;
};

} // namespace syncscope::recorder::diagnosis

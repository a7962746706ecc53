#pragma once

#include "read/match_parts.hpp"

namespace syncscope::recorder {

/// A client's clock less the match's, for things that belong together: the two clocks' offset and
/// the time in transit.
constexpr Micros lagOf(Time onClient, MatchTime onServer) {
    return onClient.time_since_epoch() - onServer.time_since_epoch();
}
constexpr MatchTime lessLag(Time onClient, Micros lag) {
    return MatchTime(onClient.time_since_epoch() - lag);
}

/// Changes if a slice's records or times do.
std::uint64_t stampOf(const SliceSummary& slice);

/// What the server recorded in a few seconds, read as it is needed. It goes by time alone, so ticks
/// may start again within it.
class ServerWindow {
public:
    template <class R>
    struct Timed {
        const R* record = nullptr;
        MatchTime time;
    };

    ServerWindow(const MatchParts& match, ClientId client, TimeRange range);

    /// Changes if what it holds does.
    [[nodiscard]] std::uint64_t stamp() const;
    [[nodiscard]] bool covers(MatchTime time) const;
    /// The newest tick that had begun. Beyond the server's records it goes by the tick rate.
    [[nodiscard]] Tick tickAt(MatchTime time);

    /// The records that concern this client or none, in order. They last as long as the window.
    template <class R>
    [[nodiscard]] std::vector<Timed<R>> read() {
        std::vector<Timed<R>> found;
        for (const auto& [side, slice] : slices_) {
            const auto block = match_.block<R>(side->id, slice);
            blocks_.push_back(block);
            for (const R& record : block->records) {
                if constexpr (requires { record.client; }) {
                    if (record.client != client_ && record.client != kNoClient) {
                        continue;
                    }
                }
                found.push_back({&record, side->clock.toMatch(record.time)});
            }
        }
        return found;
    }

private:
    void findMarks();

    const MatchParts& match_;
    ClientId client_;
    TimeRange range_;
    std::vector<std::pair<const Side*, std::size_t>> slices_;
    std::vector<std::shared_ptr<const AnyBlock>> blocks_;
    std::vector<std::pair<MatchTime, Tick>> marks_;
};

/// Oldest first, where a server was restarted.
std::vector<const Side*> serversOf(const MatchParts& match);

} // namespace syncscope::recorder

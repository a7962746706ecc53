#pragma once

#include "wire/game_model.hpp"
#include "wire/outbox.hpp"

#include <syncscope/netcore/server.hpp>

#include <deque>

namespace syncscope::netcore {

/// What all parts of one server share.
struct ServerContext {
    static constexpr std::size_t kMaxNews = 16'384;

    GameModel model;
    ServerSetup setup;
    SnapshotFormat format;
    Tap* tap = nullptr;

    Time tickZero;    ///< Tick n is due n ticks after this. It moves when the server stalls.
    Time resyncUntil; ///< Until then, a client's clock may still follow the schedule before a move.

    Outbox outbox;
    std::deque<ServerNews> news;
    Dropped dropped;

    [[nodiscard]] const ServerSettings& settings() const { return setup.settings; }
    [[nodiscard]] Time timeOf(Tick tick) const {
        return tickZero + model.lengthOf(static_cast<double>(tick.value));
    }
    [[nodiscard]] double tickAt(Time time) const { return model.ticksIn(time - tickZero); }
    [[nodiscard]] Micros snapshotInterval() const {
        return fromSeconds(1 / rateOr(settings().session.snapshotRate, model.tickRate()));
    }

    void tell(ServerNews item) {
        if (news.size() == kMaxNews) {
            news.pop_front();
        }
        news.push_back(std::move(item));
    }
};

} // namespace syncscope::netcore

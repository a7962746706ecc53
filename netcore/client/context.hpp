#pragma once

#include "client/event_playback.hpp"

#include <syncscope/netcore/client.hpp>

#include <deque>

namespace syncscope::netcore {

/// What all parts of one client share, and what outlasts an epoch.
struct ClientContext {
    static constexpr std::size_t kMaxNews = 1024;

    GameModel model;
    ClientSetup setup;
    Tap* tap = nullptr;

    std::vector<Value> input;      ///< What the player asks for just now, snapped.
    std::optional<Time> inputTime; ///< When that changed, until an intent has it.

    Outbox outbox;
    EventPlayback playback;
    std::deque<std::vector<std::byte>> uploads;
    std::deque<ClientNews> news;
    ClientStats stats;

    [[nodiscard]] const ClientSettings& settings() const { return setup.settings; }
    [[nodiscard]] const Grant& grant() const { return setup.token.grant; }

    void tell(ClientNews item) {
        if (news.size() == kMaxNews) {
            news.pop_front();
        }
        news.push_back(std::move(item));
    }
};

} // namespace syncscope::netcore

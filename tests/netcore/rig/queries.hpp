#pragma once

// Questions that tests ask of a rig's records and news.

#include "netcore/rig/rig.hpp"

#include <algorithm>

namespace syncscope::netcore::rig {

using namespace std::chrono_literals;

template <class R, class Matches>
std::vector<R> recordsWhere(const RecordLog& log, Matches matches) {
    std::vector<R> found = log.all<R>();
    std::erase_if(found, [&matches](const R& record) { return !matches(record); });
    return found;
}

inline std::vector<Reconcile> correctionsOf(const Player& player) {
    return recordsWhere<Reconcile>(*player.log,
                                   [](const Reconcile& r) { return r.isCorrection(); });
}

inline std::vector<Notice> noticesOf(const RecordLog& log, std::string_view topic) {
    return recordsWhere<Notice>(log, [topic](const Notice& r) { return r.topic == topic; });
}

inline std::vector<IntentApplied> appliedFrom(const Rig& rig, IntentSource source) {
    return recordsWhere<IntentApplied>(
        rig.log, [source](const IntentApplied& r) { return r.source == source && r.sequence; });
}

/// The texts of the news of one sort, one a line.
template <class News>
std::string textsOf(const std::vector<News>& news, typename News::What what) {
    std::string texts;
    for (const News& item : news) {
        texts += item.what == what ? item.text + '\n' : "";
    }
    return texts;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Joins on a steady link, and plays until the clocks have settled.
inline Player& joinSettled(Rig& rig, Micros roundTrip = 100ms, ClientSettings settings = {}) {
    Player& player = rig.join({.link = steadyLink(roundTrip), .settings = settings});
    rig.run(3s + 4 * roundTrip);
    return player;
}

/// Loses everything for a while, and then restores the player's link.
inline void blackOut(Rig& rig, Player& player, Micros length) {
    player.setLink(deadLink());
    rig.run(length);
    player.setLink(player.setup.link);
}

inline constexpr EntityId kDrone{100};

/// Adds a tank that nobody controls, which is at `x = speed * seconds` at each tick.
inline void addDrone(Rig& rig, double speed = kTankSpeed) {
    rig.world[kDrone].tank.x = 0;
    rig.onTick = [&rig, speed] {
        rig.world[kDrone].tank.x =
            speed * static_cast<double>(rig.server->tick().value) / rig.game.description().tickRate;
    };
}

} // namespace syncscope::netcore::rig

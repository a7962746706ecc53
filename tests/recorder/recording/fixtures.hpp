#pragma once

#include <syncscope/recorder/match.hpp>

#include <QString>
#include <functional>

namespace syncscope::test {

using namespace std::chrono_literals;

/// A game at 10 Hz. Kind 0 is (x, y, fuel, target), kind 1 is (x, y, heading, cargo[2]).
Description kiteGame();

SideInfo kiteServer();
SideInfo kiteClient(std::uint32_t client);

constexpr Time at(Micros time) {
    return Time(time);
}

constexpr recorder::MatchTime into(Micros time) {
    return recorder::MatchTime(time);
}

/// A link and a client's clock, with which playKites() stamps the two sides' records.
struct KiteLink {
    ClientId client{1};
    Micros down = 30ms;
    Micros up = 30ms;
    Micros offset = 3h;
    double driftPpm = 0;

    [[nodiscard]] Time clientTime(Micros serverTime) const;
};

/// Plays ticks `first` to `last`, tick n at n/10 s on the server's clock. Each has a server state
/// with x = n/4, and a packet each way with the number n; the one down has 100 B and a snapshot
/// whose baseline and last intent are 2 behind, the one up 60 B and intent n. Tick 0 also has a
/// connection and a control record. Either Tap may be null.
void playKites(Tap* server, Tap* client, std::int64_t first, std::int64_t last,
               const KiteLink& link = {});

/// Records through a Recorder that waits for its writer.
void recordSide(const std::filesystem::path& file, const SideInfo& side,
                const std::function<void(Tap&)>& play);

/// The ticks of all server states.
std::vector<std::int64_t> serverTicks(const recorder::Match& match);

/// Each member as `name=bits`, so that two records are equal if their texts are.
QString dump(const Record& record);

/// What the plain `sqlite3` shell prints for a statement, with rows joined by ";".
QString shell(const std::filesystem::path& file, const QString& sql);

/// The names in a folder, sorted.
QStringList listing(const std::filesystem::path& folder);

} // namespace syncscope::test

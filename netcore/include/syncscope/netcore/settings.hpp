#pragma once

#include <syncscope/schema/ids.hpp>

#include <cstddef>

namespace syncscope::netcore {

/// What makes the wire small. Switch one off to see what it saves.
struct Savings {
    bool deltas = true;
    bool quantising = true;
    bool interest = true; ///< Off, every client gets every entity each time, fog or not.
    bool eventMerging = true;
    bool entropyCoding = true;
};

/// What the server decides for both ends. Clients learn it as they connect.
struct SessionSettings {
    double snapshotRate = 0; ///< A second; 0 for one every tick.
    /// The silence that ends a connection: 15 s of outage, and time for the link to recover.
    Micros timeout{18'000'000};
    Micros maxLead{1'500'000}; ///< How far ahead of the server a client's intents may run.
    Micros maxBuffer{300'000}; ///< The longest render buffer that a client may use.
    Micros repeatFor{250'000}; ///< The last intent stands in for this long, then the idle one.
    std::size_t maxUploadBytes = 4'000'000;
    std::size_t uploadBytesPerSecond = 32'000;
    Savings savings;
};

struct ServerSettings {
    SessionSettings session;
    std::size_t maxClients = 128;
    std::size_t snapshotBudgetBytes = 4'000; ///< For one client and snapshot, without headers.
    double lowRate = 2;                      ///< Updates a second of entities out of sight.
    std::size_t maxQueuedEvents = 8'192;     ///< Unacknowledged; more end the connection.
    Micros history{1'000'000};
    Micros maxRewind{200'000};
    Micros maxActionDelay{1'000'000}; ///< An action that comes later than this is refused.
    Micros maxCatchUp{250'000};       ///< A server further behind moves its schedule instead.
};

enum class Buffering : std::uint8_t {
    Adaptive, ///< The least that covers this client's jitter.
    Aligned,  ///< `alignedDelay` behind the server's clock, or adaptive if the link cannot.
    Fixed,    ///< Always `buffer` on top of transit.
};

enum class Interpolation : std::uint8_t { Off, Linear, Spline };

/// What a player may change during a match, to feel what each does.
struct Switches {
    bool prediction = true;
    bool reconciliation = true;
    Interpolation interpolation = Interpolation::Linear;

    friend bool operator==(const Switches&, const Switches&) = default;
};

struct ClientSettings {
    double intentRate = 0;      ///< Uploads a second; 0 for one every tick.
    Micros intentMargin{2'000}; ///< How early intents should arrive, beyond the measured jitter.
    Micros shedAfter{150'000};  ///< A longer backlog of ticks is skipped, not sent.
    bool attachPredictions = false;

    Buffering buffering = Buffering::Adaptive;
    Micros buffer{100'000}; ///< On top of transit; where the adaptive buffer starts.
    Micros minBuffer{20'000};
    Micros alignedDelay{100'000};
    Micros maxExtrapolation{150'000};

    Micros fadeTime{100'000}; ///< In which a correction fades out.
    double snapDistance = 0;  ///< A longer correction shows at once; 0 for a tenth of the X range.

    Micros connectTimeout{20'000'000};
    bool reconnect = true; ///< Connect again after a timeout.
    Switches switches;
};

} // namespace syncscope::netcore

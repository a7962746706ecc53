#pragma once

#include <syncscope/schema/ids.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace syncscope::netcore {

/// Measured one-way delays. A datagram meets the fate of the latest probe sent no later than it,
/// and the trace starts again after `length`.
struct DelayTrace {
    struct Probe {
        Micros sent{};
        std::optional<Micros> delay; ///< Nothing if it was lost.

        friend bool operator==(const Probe&, const Probe&) = default;
    };

    std::vector<Probe> probes; ///< In order of sending, the first at 0.
    Micros length{};           ///< Beyond the last probe.

    friend bool operator==(const DelayTrace&, const DelayTrace&) = default;
};

/// Measured capacity, as mahimahi has it: the moments at which `kBytes` may leave. What a moment
/// does not use is lost, and the trace starts again at its last moment.
struct CapacityTrace {
    static constexpr std::size_t kBytes = 1500;

    std::vector<Micros> moments; ///< In order, the last after 0.

    friend bool operator==(const CapacityTrace&, const CapacityTrace&) = default;
};

/// A span of time in which every datagram sent is lost.
struct Outage {
    Micros start{};
    Micros length{};
    Micros period{}; ///< It recurs at this interval; 0 for once.
};

/// What one direction of a network does to datagrams. The default is a perfect link, and all
/// effects add up. Probabilities are from 0 to 1.
struct LinkModel {
    Micros delay{};
    Micros jitter{}; ///< The delay's standard deviation. Like a queue, it does not reorder.
    double loss = 0;
    double burst = 1; ///< The mean number lost in a row; at 1, losses are independent.
    double reorder = 0;
    Micros reorderDelay{80'000}; ///< How long a reordered datagram is held while others pass.
    double duplicate = 0;
    std::vector<Outage> outages;

    std::shared_ptr<const DelayTrace> delayTrace;
    std::shared_ptr<const CapacityTrace> capacityTrace;
    Micros traceStart{}; ///< How far into its traces the link begins.

    std::size_t headerBytes = 28;     ///< IP and UDP, which take capacity too.
    std::size_t maxInFlight = 16'384; ///< Datagrams; further ones are dropped and counted.

    double bytesPerSecond = 0; ///< A steady capacity, headers included; 0 for no limit.
    /// A datagram that would make the queue for either capacity longer is dropped and counted; 0
    /// for no limit.
    std::size_t queueBytes = 0;
};

/// Both directions between a client and the server.
struct DuplexModel {
    LinkModel up;
    LinkModel down;
};

} // namespace syncscope::netcore

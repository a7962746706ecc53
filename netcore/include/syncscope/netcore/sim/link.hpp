#pragma once

#include <syncscope/netcore/sim/link_model.hpp>
#include <syncscope/netcore/sim/random.hpp>

#include <cstddef>
#include <deque>
#include <span>

namespace syncscope::netcore {

struct LinkCounters {
    std::uint64_t sent = 0;
    std::uint64_t lost = 0; ///< To loss, an outage or a trace.
    std::uint64_t overflowed = 0;
    std::uint64_t duplicated = 0;
    std::uint64_t delivered = 0;
};

/// One direction of a network: datagrams go in, and come out later or never. It has no clock of
/// its own. Times count from the start of the link, virtual or real, and never go back.
///
///     link.send(now, datagram);
///     while (const auto delivery = link.receive(now)) { peer.handle(delivery->bytes); }
class Link {
public:
    struct Delivery {
        Micros arrival{};
        std::span<const std::byte> bytes; ///< Valid until the next `receive`.
    };

    /// Throws an Error if the model is impossible.
    Link(LinkModel model, std::uint64_t seed);

    void send(Micros now, std::span<const std::byte> datagram);

    /// The earliest datagram that has arrived by `now`.
    std::optional<Delivery> receive(Micros now);

    /// When `receive` will next have something.
    [[nodiscard]] std::optional<Micros> nextArrival() const {
        return inFlight_.empty() ? std::nullopt : std::optional(inFlight_.front().arrival);
    }

    /// Changes the link for datagrams sent from now on, as when it heals.
    void setModel(LinkModel model);

    /// How long it will take until all that was sent has left the queue for the link's capacity.
    [[nodiscard]] Micros backlog(Micros now) const { return std::max(busyUntil_ - now, Micros{}); }

    [[nodiscard]] const LinkCounters& counters() const { return counters_; }

private:
    struct InFlight {
        Micros arrival{};
        std::uint64_t number = 0; ///< Keeps the order of datagrams that arrive together.
        std::vector<std::byte> bytes;
    };

    struct Queued {
        Micros departure{};
        std::size_t bytes = 0;
    };

    static bool arrivesLater(const InFlight& a, const InFlight& b);

    bool drawLoss();
    bool hasRoomInQueue(Micros now, std::size_t bytes);
    Micros waitForTrace(Micros now, std::size_t bytes);
    Micros waitForCapacity(Micros now, std::size_t bytes);
    std::optional<Micros> planArrival(Micros now, std::size_t bytes);
    void enqueue(Micros arrival, std::span<const std::byte> datagram);

    LinkModel model_;
    Random random_;
    LinkCounters counters_;
    bool lostLast_ = false;
    Micros latestInOrder_{};
    std::int64_t moment_ = 0; ///< The capacity trace's moment in use, counted through all laps.
    std::size_t momentBytesUsed_ = 0;
    std::uint64_t enqueued_ = 0;
    std::vector<InFlight> inFlight_; ///< A heap.
    std::vector<std::byte> delivered_;
    std::vector<std::vector<std::byte>> spareBuffers_;
    Micros busyUntil_{};
    Micros steadyBusyUntil_{}; ///< The same, before any capacity trace.
    std::deque<Queued> queue_; ///< Only kept if it is bounded.
    std::size_t queuedBytes_ = 0;
};

} // namespace syncscope::netcore

#pragma once

#include "read/time_stamps.hpp"

namespace syncscope::recorder {

/// A message that a client and the server both timed.
struct SharedMessage {
    Direction direction = Direction::Down;
    std::uint64_t clientOrder = 0;
    std::uint64_t serverOrder = 0;
    Time onClient; ///< With the steps found so far taken out.
    Time onServer;

    [[nodiscard]] Micros lead() const { return onClient - onServer; }
};

/// What some messages leave possible for the lead of a client's clock over the server's.
struct LeadBounds {
    std::optional<Micros> most;  ///< From the promptest on the way down.
    std::optional<Micros> least; ///< From the promptest on the way up.

    void add(Direction direction, Micros lead);
    static LeadBounds of(std::span<const SharedMessage> messages);
};

/// Which of the server's slices hold which packets and ticks. It reads only summaries.
class ServerMessageIndex {
public:
    struct Entry {
        std::size_t slice = 0;
        Epoch epoch;
        Range<std::int64_t> numbers;
    };

    explicit ServerMessageIndex(const Side& server);

    std::map<std::pair<ClientId, Direction>, std::vector<Entry>> packets;
    std::vector<Entry> ticks;
};

/// The packets that a client's side shares with the server's, or else its ticks and inputs.
class SharedMessages {
public:
    SharedMessages(const SideClockView& clientView, const SideClockView& serverView,
                   const ServerMessageIndex& index);

    const SideClockView& client;
    const SideClockView& server;
    /// The client's slices that may share some, ascending. A *place* is an index into these.
    std::vector<std::size_t> slices;

    /// Those of the places from `from` to before `to`.
    [[nodiscard]] std::vector<SharedMessage> at(std::size_t from, std::size_t to) const;
    /// The same for one place, without reading any state.
    [[nodiscard]] LeadBounds boundsAt(std::size_t place) const;
    /// The first place that is not before an order of the client or of the server.
    [[nodiscard]] std::size_t placeOf(const SideClockView& side, std::uint64_t order) const;

private:
    using SliceList = std::vector<std::size_t>;

    /// The server's slices that sent what a place received.
    [[nodiscard]] SliceList sentFrom(std::size_t place) const;
    [[nodiscard]] SliceList packetSlices(std::size_t slice, Direction direction) const;
    template <class R>
    void addNumbered(std::size_t slice, Direction direction, const SliceList& serverSlices,
                     std::vector<SharedMessage>& into) const;
    void addTicks(std::size_t place, std::vector<SharedMessage>& into) const;
    [[nodiscard]] std::vector<SharedMessage> numberedAt(std::size_t place) const;

    const ServerMessageIndex& index_;
    bool byPackets_ = true;
};

} // namespace syncscope::recorder

#pragma once

// The adapters that write placed ticks into records.

#include "read/ticks/placed_slice.hpp"

namespace syncscope::recorder {

/// Where a placed frame's render tick comes from.
enum class RenderTicks : std::uint8_t {
    Stored,      ///< Its own, between the snapshots that it lies between in the client's count.
    BufferDepth, ///< The newest snapshot, less the buffer.
    None,
};

struct PlacedClient {
    TickPlan plan{};
    PlacedSlices slices{};
    RenderTicks renderTicks = RenderTicks::None;
    std::optional<std::int64_t> offset{}; ///< Set if its count only starts elsewhere.
};

/// Among pointers to slices that ascend by `firstOrder`, and are not none.
template <class Slices>
std::size_t sliceWithOrder(const Slices& slices, std::uint64_t order) {
    const auto next = std::ranges::upper_bound(slices, order, {},
                                               [](const auto& each) { return each->firstOrder; });
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(next - slices.begin(), 1) - 1);
}

std::optional<double> renderTickOf(const Frame& frame, const PlacedSlices& slices,
                                   RenderTicks source, double tickRate);

/// The source that the client's first frames bear out: what they show lies where its received
/// states put it at that render tick. Nothing while too little has moved.
std::optional<RenderTicks> findRenderTicks(const MatchParts& match, const Side& client,
                                           const PlacedClient& placed);

std::shared_ptr<const RecordAdapter> placedTicks(std::shared_ptr<const PlacedClient> client,
                                                 double tickRate);

/// For a side with nothing to be placed against: tick `first` begins at `start`.
std::shared_ptr<const RecordAdapter> ticksByTime(Time start, double first, double tickRate);

struct EchoSource {
    ClientId client;
    std::shared_ptr<const PlacedClient> placed;
    ClockMap clock;
};

/// For a server: places the ticks that it only took from these clients.
std::shared_ptr<const RecordAdapter> echoedTicks(const Side& server,
                                                 std::vector<EchoSource> clients);

} // namespace syncscope::recorder

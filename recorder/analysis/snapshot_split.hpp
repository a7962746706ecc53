#pragma once

#include <syncscope/recorder/analysis/bandwidth.hpp>

#include <tuple>

namespace syncscope::recorder {

/// Tells which kind of snapshot a packet carried.
class SnapshotSplit {
public:
    explicit SnapshotSplit(const Match& match) : match_(match) {}

    using Kind = std::uint64_t SnapshotBytes::*;

    /// Takes a packet of a side's slice. It is fastest when the slices come in order.
    Kind kindOf(const Side& side, std::size_t slice, const Packet& packet);

private:
    /// Client, epoch, whether the number is a packet's and not a tick, and that number.
    using Key = std::tuple<ClientId, Epoch, bool, std::int64_t>;
    using Index = std::vector<std::pair<Key, bool>>;

    const Index& indexOf(const Side& side, std::size_t slice);

    const Match& match_;
    std::array<std::optional<std::pair<SideId, std::size_t>>, 3> indexed_;
    std::array<Index, 3> indices_;
};

} // namespace syncscope::recorder

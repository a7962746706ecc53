#pragma once

#include <syncscope/recorder/analysis/bandwidth.hpp>

#include <tuple>

namespace syncscope::recorder {

/// Sorts the bytes of packets by the kind of snapshot that each carried.
class SnapshotSplit {
public:
    explicit SnapshotSplit(const Match& match) : match_(match) {}

    /// Takes a packet of a side's slice. It is fastest when the slices come in order.
    void add(const Side& side, std::size_t slice, const Packet& packet);

    [[nodiscard]] const SnapshotBytes& bytes() const { return bytes_; }

private:
    /// Client, epoch, whether the number is a packet's and not a tick, and that number.
    using Key = std::tuple<ClientId, Epoch, bool, std::int64_t>;
    using Index = std::vector<std::pair<Key, bool>>;

    const Index& indexOf(const Side& side, std::size_t slice);

    const Match& match_;
    std::array<std::optional<std::pair<SideId, std::size_t>>, 3> indexed_;
    std::array<Index, 3> indices_;
    SnapshotBytes bytes_;
};

} // namespace syncscope::recorder

#pragma once

#include "snapshot/snapshot_frame.hpp"

namespace syncscope::netcore {

/// The frames sent to one client, and for each id the newest that it has acknowledged.
class Baselines {
public:
    /// The ids from `first` up to the next range's.
    struct Range {
        EntityId first;
        const SnapshotFrame* frame = nullptr; ///< None calls for full state.
    };

    [[nodiscard]] FrameHistory& frames() { return frames_; }

    void acknowledge(Tick tick, std::uint16_t part);

    /// Forgets the frames from before `oldest`, and those that can no longer be of use.
    void expire(Tick oldest);

    /// The range that holds `id`, and all after it.
    [[nodiscard]] std::span<const Range> rangesFrom(EntityId id) const;

private:
    /// Makes a range start at `id`, and returns its index.
    std::size_t splitAt(EntityId id);
    void joinEqualRanges();

    FrameHistory frames_;
    std::vector<Range> ranges_{Range{}}; ///< In order, from id 0.
};

} // namespace syncscope::netcore

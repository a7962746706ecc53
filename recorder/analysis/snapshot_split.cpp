#include "analysis/snapshot_split.hpp"

#include <algorithm>

namespace syncscope::recorder {

const SnapshotSplit::Index& SnapshotSplit::indexOf(const Side& side, std::size_t slice) {
    const std::size_t place = slice % indices_.size();
    Index& index = indices_[place];
    if (indexed_[place] != std::pair(side.id, slice)) {
        indexed_[place] = {side.id, slice};
        index.clear();
        const auto block = match_.block<Snapshot>(side.id, slice);
        for (const Snapshot& each : block->records) {
            index.emplace_back(Key(each.client, each.epoch, false, each.tick.value), each.full);
            if (each.packet) {
                index.emplace_back(Key(each.client, each.epoch, true, each.packet->value),
                                   each.full);
            }
        }
        std::ranges::sort(index);
    }
    return index;
}

SnapshotSplit::Kind SnapshotSplit::kindOf(const Side& side, std::size_t slice,
                                          const Packet& packet) {
    if (packet.purpose == Purpose::Play && (packet.snapshotTick || packet.sequence)) {
        const Key key(packet.client, packet.epoch, !packet.snapshotTick,
                      packet.snapshotTick ? packet.snapshotTick->value : packet.sequence->value);
        // A slice may end between a snapshot's record and its packet's.
        for (const std::size_t near : {slice, slice + 1, slice - 1}) {
            if (near >= side.slices.size()) {
                continue;
            }
            const Index& index = indexOf(side, near);
            const auto found = std::ranges::lower_bound(index, std::pair(key, false));
            if (found != index.end() && found->first == key) {
                return found->second ? &SnapshotBytes::full : &SnapshotBytes::delta;
            }
        }
    }
    return &SnapshotBytes::other;
}

} // namespace syncscope::recorder

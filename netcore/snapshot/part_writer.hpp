#pragma once

#include "snapshot/bit_accounting.hpp"
#include "snapshot/prioritiser.hpp"

namespace syncscope::netcore {

/// One datagram's payload, and the frame that it will leave with the client.
struct WrittenPart {
    std::unique_ptr<SnapshotFrame> frame;
    std::vector<std::byte>
        buffer; ///< Room for the header of a split snapshot, then the coded bytes.
    std::size_t codedBytes = 0;
    std::optional<Tick> baseline;
    std::vector<Cost> costs;
    std::vector<SnapshotEntry> leftOut;
};

struct PartSources {
    const WireFormat& format;
    Prioritiser& prioritiser;
    Baselines& baselines;
    BitAccounting* accounting = nullptr; ///< None if costs are not wanted.
    std::size_t roomBytes = 0;
};

/// Writes as many of the planned tracks as fit, from the first id of the part's frame, whose
/// tick and number are set too. The frame's `end` tells where the next part starts.
void writePart(const PartSources& sources, WrittenPart& part);

} // namespace syncscope::netcore

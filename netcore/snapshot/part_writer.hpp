#pragma once

#include "snapshot/cost_sheet.hpp"
#include "snapshot/planner.hpp"

namespace syncscope::netcore {

/// One datagram's payload, and the picture that it will leave with the client.
struct WrittenPart {
    std::unique_ptr<Picture> picture;
    std::vector<std::byte>
        buffer; ///< Room for the header of a split snapshot, then the coded bytes.
    std::size_t codedBytes = 0;
    std::optional<Tick> baseline;
    std::vector<Cost> costs;
    std::vector<SnapshotEntry> leftOut;
};

struct PartSources {
    const WireFormat& format;
    Planner& planner;
    Baselines& baselines;
    CostSheet* sheet = nullptr; ///< None if costs are not wanted.
    std::size_t roomBytes = 0;
};

/// Writes as many of the planned tracks as fit, from the first id of the part's picture, whose
/// tick and number are set too. The picture's `end` tells where the next part starts.
void writePart(const PartSources& sources, WrittenPart& part);

} // namespace syncscope::netcore

#pragma once

#include <syncscope/recorder/analysis/bandwidth.hpp>

#include <unordered_map>

namespace syncscope::recorder {

/// Adds up where the bits of one direction's packets went.
class PartLedger {
public:
    /// Also adds the packet's parts to its window. False if its costs exceed its size.
    bool add(std::uint32_t bytes, std::span<const Cost> costs, Window& window);

    /// Whole bytes that add up to those of the packets, the largest first.
    [[nodiscard]] std::vector<PartBytes> parts(const Description& description,
                                               Direction direction) const;

private:
    double& bitsOf(const Cost& cost);

    std::unordered_map<std::uint64_t, double> bits_; ///< By part, index and field.
    /// Looking each cost up in the map would take most of a report's time.
    std::array<std::pair<std::uint64_t, double*>, 1024> recent_{};
    double unattributedBits_ = 0;
    std::uint64_t bytes_ = 0;
};

/// Every part that a game's packets could have, with no bytes.
std::vector<PartBytes> possiblePartsOf(const Description& description);

} // namespace syncscope::recorder

#pragma once

#include "fleet/collect/disk_space.hpp"
#include "fleet/collect/shipment.hpp"
#include "fleet/collect/token.hpp"

#include <syncscope/recorder/convert/import.hpp>

namespace syncscope::recorder::collect {

struct WholeUpload {
    Shipment shipment;
    std::vector<std::string> notes; ///< What an import assumed.
};

/// Reads a recording or JSON Lines, which may be compressed, as a clip is. The same bytes give the
/// same sides. Throws a Refusal for anything else, and past `mostBytes`.
WholeUpload readWholeUpload(const std::filesystem::path& body, const ImportOptions& options,
                            const std::optional<Player>& player, DiskSpace& disk,
                            std::uint64_t mostBytes);

} // namespace syncscope::recorder::collect

#pragma once

#include "fleet/collect/uplink.hpp"

namespace syncscope::recorder::collect {

struct SentFile {
    std::filesystem::path file;
    Receipt receipt;   ///< `gained` is of all that was sent of it.
    std::string error; ///< It starts with the file's name. Empty if the collector has the file.
};

/// Sends files, and the recordings and logs in and below folders, and calls `done` for each. It
/// keeps no state: the collector says where to go on. When it follows, it returns once the files
/// are no longer written, and never if there is a folder. Throws UplinkLost.
void sendFiles(std::span<const std::filesystem::path> inputs, const SendOptions& options,
               const std::function<void(const SentFile&)>& done);

} // namespace syncscope::recorder::collect

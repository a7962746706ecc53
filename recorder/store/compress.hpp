#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

using Bytes = std::vector<std::byte>;

/// One zstd frame, with its size and checksum.
Bytes compress(std::span<const std::byte> bytes);

/// Runs of unlike bytes.
using Sections = std::vector<Bytes>;

/// One such frame of the sections, each after its length (VarintReader::section()). A large one
/// gets zstd's statistics to itself, which saves a tenth.
Bytes compress(const Sections& sections);

/// Throws an Error that starts with `what` if the frame is damaged or holds over `maxBytes`.
Bytes decompress(std::span<const std::byte> frame, std::string_view what, std::size_t maxBytes);

} // namespace syncscope::recorder

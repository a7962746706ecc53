#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace syncscope::recorder {

using Bytes = std::vector<std::byte>;

enum class Effort : std::uint8_t {
    Least, ///< For what will soon be compressed again. It is up to twice as large.
    Usual,
    Most, ///< For what stays. It saves a twentieth, and takes three times as long.
};

/// One zstd frame, with its size and checksum.
Bytes compress(std::span<const std::byte> bytes);

/// Runs of unlike bytes, each after its length (VarintReader::section()).
class Sections {
public:
    /// A large one gets zstd's statistics to itself, which saves a tenth. So does each large part
    /// of it, if `partStarts` says where they begin.
    void add(std::span<const std::byte> section, std::span<const std::size_t> partStarts = {});

    /// One zstd frame of them.
    [[nodiscard]] Bytes compressed(Effort effort) const;

private:
    Bytes content_;
    std::vector<std::size_t> starts_;
};

/// Lengthens a frame with bytes that every reader of zstd skips.
void padFrame(Bytes& frame, std::size_t leastBytes);

/// Throws an Error that starts with `what` if the frame is damaged or holds over `maxBytes`.
Bytes decompress(std::span<const std::byte> frame, std::string_view what, std::size_t maxBytes);

} // namespace syncscope::recorder

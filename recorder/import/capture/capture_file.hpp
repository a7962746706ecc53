#pragma once

#include "text/byte_source.hpp"

#include <syncscope/schema/error.hpp>
#include <syncscope/schema/ids.hpp>

#include <optional>
#include <span>

namespace syncscope::recorder {

struct CapturedFrame {
    std::optional<Time> time; ///< Since 1970. The simplest kind of pcapng block has none.
    std::uint32_t interface = 0;
    int linkType = 0; ///< One of libpcap's DLT_ values.
    std::span<const std::uint8_t> bytes;
    std::uint32_t wireBytes = 0; ///< Before the snap length cut it.
};

/// The file ends in the middle of a frame, as when the capture was killed.
class CaptureCutOff : public Error {
public:
    using Error::Error;
};

class CaptureFile {
public:
    CaptureFile() = default;
    CaptureFile(const CaptureFile&) = delete;
    CaptureFile& operator=(const CaptureFile&) = delete;
    virtual ~CaptureFile() = default;

    /// Valid until the next call; nothing after the last. Throws an Error at damage.
    virtual std::optional<CapturedFrame> next() = 0;

    /// How many packets the capturing program says it lost. Only pcapng can tell.
    [[nodiscard]] virtual std::uint64_t dropped() const { return 0; }
};

/// The source must outlive the result.
std::unique_ptr<CaptureFile> openPcap(ByteSource& source);
std::unique_ptr<CaptureFile> openPcapng(ByteSource& source);

std::string linkTypeName(int linkType);

/// Keeps any capture's times within a recording's limits.
inline constexpr std::int64_t kLatestCaptureSecond = std::int64_t{1} << 36;

} // namespace syncscope::recorder

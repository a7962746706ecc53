// libpcap refuses a pcapng file whose interfaces differ in link type or snap length, and tells
// neither a packet's interface nor what was dropped. A file is a run of blocks:
//
//     type (4)   length (4)   fixed members   options: code (2), length (2), value   length (4)

#include "import/capture/capture_file.hpp"

#include <pcap/dlt.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace syncscope::recorder {
namespace {

enum BlockType : std::uint32_t {
    InterfaceBlock = 1,
    OldPacketBlock = 2,
    SimplePacketBlock = 3,
    StatisticsBlock = 5,
    PacketBlock = 6,
    SectionBlock = 0x0A0D0D0A,
};

constexpr std::size_t kMaxBlockBytes = 64'000'000;

constexpr std::size_t paddedToWords(std::size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

class PcapngFile : public CaptureFile {
public:
    explicit PcapngFile(ByteSource& source) : source_(source) {}

    std::optional<CapturedFrame> next() override {
        while (const auto type = readBlock()) {
            if (*type == SectionBlock) {
                droppedBefore_ = dropped();
                interfaces_.clear();
            } else if (*type == InterfaceBlock) {
                readInterface();
            } else if (*type == StatisticsBlock) {
                readStatistics();
            } else if (*type == SimplePacketBlock) {
                return CapturedFrame();
            } else if (*type == PacketBlock || *type == OldPacketBlock) {
                return readPacket(*type == OldPacketBlock);
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::uint64_t dropped() const override {
        std::uint64_t all = droppedBefore_;
        for (const Interface& each : interfaces_) {
            all += std::max(each.droppedInAll, each.droppedBetweenPackets);
        }
        return all;
    }

private:
    struct Interface {
        int linkType = 0;
        long double ticksPerSecond = 1e6;
        std::int64_t offsetSeconds = 0;
        std::uint64_t droppedInAll = 0;
        std::uint64_t droppedBetweenPackets = 0;
    };

    /// Whether so many bytes are left, which are then in the buffer.
    bool has(std::size_t bytes) {
        if (buffer_.size() - used_ < bytes) {
            buffer_.erase(0, std::exchange(used_, 0));
            try {
                while (buffer_.size() < bytes && source_.readInto(buffer_)) {
                }
            } catch (const Error& error) {
                throw CaptureCutOff(error.what());
            }
        }
        return buffer_.size() - used_ >= bytes;
    }

    /// Leaves its members and options in `body_`, and returns its type.
    std::optional<std::uint64_t> readBlock() {
        constexpr std::size_t kFrameBytes = 12;
        const auto take = [&](std::size_t bytes) {
            if (!has(bytes)) {
                throw CaptureCutOff("the file ends in the middle of a block");
            }
            body_ = std::string_view(buffer_).substr(used_, bytes);
        };
        if (!has(1)) {
            return std::nullopt;
        }
        take(kFrameBytes);
        const std::uint64_t type = numberAt(0, 4);
        if (type == SectionBlock) {
            bigEndian_ = body_[8] == '\x1A';
        }
        const std::size_t length = numberAt(4, 4);
        if (length < kFrameBytes || length > kMaxBlockBytes) {
            throw Error("the file is damaged: a block states an impossible length");
        }
        take(length);
        if (numberAt(length - 4, 4) != length) {
            throw Error("the file is damaged: a block's two lengths differ");
        }
        used_ += length;
        body_ = body_.substr(8, length - kFrameBytes);
        return type;
    }

    [[nodiscard]] std::string_view bytesAt(std::size_t at, std::size_t size) const {
        if (at + size > body_.size()) {
            throw Error("the file is damaged: a block is shorter than what it holds");
        }
        return body_.substr(at, size);
    }

    [[nodiscard]] std::uint64_t numberAt(std::size_t at, std::size_t size) const {
        const std::string_view bytes = bytesAt(at, size);
        std::uint64_t number = 0;
        for (std::size_t index = 0; index < size; ++index) {
            number = number << 8 |
                     static_cast<std::uint8_t>(bytes[bigEndian_ ? index : size - 1 - index]);
        }
        return number;
    }

    /// The number in one of the options that start at a place.
    [[nodiscard]] std::optional<std::uint64_t> option(std::size_t at, std::uint64_t code) const {
        while (at + 4 <= body_.size() && numberAt(at, 2) != 0) {
            const std::size_t size = numberAt(at + 2, 2);
            if (numberAt(at, 2) == code) {
                return numberAt(at + 4, size);
            }
            at += 4 + paddedToWords(size);
        }
        return std::nullopt;
    }

    Interface& interfaceOf(std::size_t number) {
        if (number >= interfaces_.size()) {
            throw Error(
                "the file is damaged: a block names an interface that it does not describe");
        }
        return interfaces_[number];
    }

    void readInterface() {
        constexpr int kRawInFiles = 101;
        constexpr std::uint64_t kResolution = 9, kOffset = 14;
        const auto linkType = static_cast<int>(numberAt(0, 2));
        const std::uint64_t resolution = option(8, kResolution).value_or(6);
        interfaces_.push_back(
            {linkType == kRawInFiles ? DLT_RAW : linkType,
             std::pow((resolution & 0x80U) != 0 ? 2.0L : 10.0L, resolution & 0x7FU),
             static_cast<std::int64_t>(option(8, kOffset).value_or(0))});
    }

    /// The counts are since the capture began.
    void readStatistics() {
        constexpr std::uint64_t kDroppedByInterface = 5, kDroppedBySystem = 7;
        interfaceOf(numberAt(0, 4)).droppedInAll =
            option(12, kDroppedByInterface).value_or(0) + option(12, kDroppedBySystem).value_or(0);
    }

    CapturedFrame readPacket(bool isOld) {
        constexpr std::uint64_t kDroppedSinceLast = 4;
        const auto number = static_cast<std::uint32_t>(numberAt(0, isOld ? 2 : 4));
        Interface& from = interfaceOf(number);
        const std::string_view bytes = bytesAt(20, numberAt(12, 4));
        from.droppedBetweenPackets +=
            option(20 + paddedToWords(bytes.size()), kDroppedSinceLast).value_or(0);
        const auto ticks = static_cast<long double>(numberAt(4, 4) << 32 | numberAt(8, 4));
        const long double seconds = std::clamp<long double>(
            ticks / from.ticksPerSecond + static_cast<long double>(from.offsetSeconds), 0,
            kLatestCaptureSecond);
        return {.time = Time(Micros(std::llround(1e6L * seconds))),
                .interface = number,
                .linkType = from.linkType,
                .bytes = {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()},
                .wireBytes = static_cast<std::uint32_t>(numberAt(16, 4))};
    }

    ByteSource& source_;
    std::string buffer_;
    std::size_t used_ = 0;
    std::string_view body_;
    bool bigEndian_ = false;
    std::vector<Interface> interfaces_; ///< Of the current section.
    std::uint64_t droppedBefore_ = 0;
};

} // namespace

std::unique_ptr<CaptureFile> openPcapng(ByteSource& source) {
    return std::make_unique<PcapngFile>(source);
}

} // namespace syncscope::recorder

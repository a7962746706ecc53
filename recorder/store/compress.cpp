#include "store/compress.hpp"

#include "store/varint.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

namespace syncscope::recorder {

namespace {

/// Writes one frame from parts whose total size is known.
class FrameWriter {
public:
    explicit FrameWriter(std::size_t contentBytes, std::size_t parts)
        : frame_(ZSTD_compressBound(contentBytes) + 16 * parts),
          out_{frame_.data(), frame_.size(), 0} {
        // Making a context costs more than compressing a small chunk.
        thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
            ZSTD_createCCtx(), ZSTD_freeCCtx);
        if (!context) {
            throw std::bad_alloc();
        }
        context_ = context.get();
        ZSTD_CCtx_reset(context_, ZSTD_reset_session_only);
        // On chunks this small, higher levels save little and take much longer.
        ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setPledgedSrcSize(context_, contentBytes);
    }

    void put(std::span<const std::byte> bytes, ZSTD_EndDirective then) {
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        const std::size_t left = ZSTD_compressStream2(context_, &out_, &in, then);
        if (ZSTD_isError(left) != 0 || in.pos < in.size || (then == ZSTD_e_end && left != 0)) {
            throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(left)));
        }
    }

    [[nodiscard]] Bytes frame() const { return {frame_.data(), frame_.data() + out_.pos}; }

private:
    Bytes frame_;
    ZSTD_outBuffer out_;
    ZSTD_CCtx* context_ = nullptr;
};

} // namespace

Bytes compress(std::span<const std::byte> bytes) {
    FrameWriter writer(bytes.size(), 1);
    writer.put(bytes, ZSTD_e_end);
    return writer.frame();
}

Bytes compress(const Sections& sections) {
    constexpr std::size_t kLargeBytes = 250;
    Bytes content;
    std::vector<std::size_t> breaks{0};
    for (const Bytes& section : sections) {
        if (section.size() >= kLargeBytes && content.size() - breaks.back() >= kLargeBytes) {
            breaks.push_back(content.size());
        }
        putVarint(content, section.size());
        content.insert(content.end(), section.begin(), section.end());
    }
    breaks.push_back(content.size());
    FrameWriter writer(content.size(), breaks.size());
    for (std::size_t i = 1; i < breaks.size(); ++i) {
        writer.put(std::span(content).subspan(breaks[i - 1], breaks[i] - breaks[i - 1]),
                   i + 1 == breaks.size() ? ZSTD_e_end : ZSTD_e_flush);
    }
    return writer.frame();
}

Bytes decompress(std::span<const std::byte> frame, std::string_view what, std::size_t maxBytes) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) {
        throw Error(fmt::format("{} is not a zstd frame that states its size", what));
    }
    if (size > maxBytes) {
        throw Error(fmt::format("{} holds {} bytes; the limit is {}", what, size, maxBytes));
    }
    Bytes bytes(size);
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(),
                            frame.size()) != size) {
        throw Error(fmt::format("{} fails its checksum", what));
    }
    return bytes;
}

} // namespace syncscope::recorder

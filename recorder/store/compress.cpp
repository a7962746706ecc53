#include "store/compress.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

namespace syncscope::recorder {

Bytes compress(std::span<const std::byte> bytes) {
    // Making a context costs more than compressing a small chunk.
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    // On chunks this small, level 3 saves 1% and takes a third longer.
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    Bytes frame(ZSTD_compressBound(bytes.size()));
    const std::size_t size =
        ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) {
        throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
    }
    return {frame.begin(), frame.begin() + static_cast<std::ptrdiff_t>(size)};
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

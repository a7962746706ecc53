#include "store/compress.hpp"

#include "store/varint.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <array>
#include <atomic>

namespace syncscope::recorder {

namespace {

/// Making a context costs more than coding a small chunk, so those that are not in use are kept.
/// They are not thread_local, because MinGW frees such an object before it runs its destructor.
/// There is no lock, which the child of a fork could find held.
template <class Context, Context* (*create)(), std::size_t (*destroy)(Context*)>
class BorrowedContext {
public:
    BorrowedContext() {
        for (std::size_t place = 0; place < idle.size() && context_ == nullptr; ++place) {
            context_ = idle[place].exchange(nullptr);
        }
        context_ = context_ == nullptr ? create() : context_;
        if (context_ == nullptr) {
            throw std::bad_alloc();
        }
    }
    BorrowedContext(const BorrowedContext&) = delete;
    BorrowedContext& operator=(const BorrowedContext&) = delete;
    ~BorrowedContext() {
        for (std::size_t place = 0; place < idle.size() && context_ != nullptr; ++place) {
            context_ = idle[place].exchange(context_);
        }
        destroy(context_);
    }

    [[nodiscard]] Context* get() const { return context_; }

private:
    static inline std::array<std::atomic<Context*>, 32> idle{};
    Context* context_ = nullptr;
};

/// Writes one frame from parts whose total size is known.
class FrameWriter {
public:
    explicit FrameWriter(std::size_t contentBytes, std::size_t parts)
        : frame_(ZSTD_compressBound(contentBytes) + 16 * parts),
          out_{frame_.data(), frame_.size(), 0} {
        ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
        // On chunks this small, higher levels save little and take much longer.
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setPledgedSrcSize(context_.get(), contentBytes);
    }

    void put(std::span<const std::byte> bytes, ZSTD_EndDirective then) {
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        const std::size_t left = ZSTD_compressStream2(context_.get(), &out_, &in, then);
        if (ZSTD_isError(left) != 0 || in.pos < in.size || (then == ZSTD_e_end && left != 0)) {
            throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(left)));
        }
    }

    [[nodiscard]] Bytes frame() const { return {frame_.data(), frame_.data() + out_.pos}; }

private:
    Bytes frame_;
    ZSTD_outBuffer out_;
    BorrowedContext<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> context_;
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
    const BorrowedContext<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> context;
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

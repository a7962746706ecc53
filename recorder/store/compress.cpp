#include "store/compress.hpp"

#include "store/varint.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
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
    FrameWriter(std::size_t contentBytes, std::size_t parts, Effort effort)
        : frame_(ZSTD_compressBound(contentBytes) + 16 * parts),
          out_{frame_.data(), frame_.size(), 0} {
        ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
        // Below level 0 there is no Huffman coding, whose tables are most of a small chunk's cost.
        constexpr std::array kLevels{-5, 1, 6};
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel,
                               kLevels[static_cast<std::size_t>(effort)]);
        // A larger table finds no more, and would hold megabytes of the game's memory.
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog, effort == Effort::Most ? 15 : 0);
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
    FrameWriter writer(bytes.size(), 1, Effort::Usual);
    writer.put(bytes, ZSTD_e_end);
    return writer.frame();
}

void Sections::add(std::span<const std::byte> section, std::span<const std::size_t> partStarts) {
    starts_.push_back(content_.size());
    putSection(content_, section);
    for (const std::size_t start : partStarts) {
        starts_.push_back(content_.size() - section.size() + start);
    }
}

Bytes Sections::compressed(Effort effort) const {
    constexpr std::size_t kLargeBytes = 400;
    FrameWriter writer(content_.size(), starts_.size() + 1, effort);
    std::size_t done = 0;
    for (std::size_t i = 0; i < starts_.size() && effort != Effort::Least; ++i) {
        const std::size_t end = i + 1 < starts_.size() ? starts_[i + 1] : content_.size();
        if (end - starts_[i] >= kLargeBytes && starts_[i] - done >= kLargeBytes) {
            writer.put(std::span(content_).subspan(done, starts_[i] - done), ZSTD_e_flush);
            done = starts_[i];
        }
    }
    writer.put(std::span(content_).subspan(done), ZSTD_e_end);
    return writer.frame();
}

void padFrame(Bytes& frame, std::size_t leastBytes) {
    if (frame.size() < leastBytes) {
        const std::array<std::uint32_t, 2> head{
            ZSTD_MAGIC_SKIPPABLE_START, static_cast<std::uint32_t>(leastBytes - frame.size())};
        std::ranges::copy(std::as_bytes(std::span(head)), std::back_inserter(frame));
        frame.resize(frame.size() + head[1]);
    }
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

#include "text/byte_source.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kChunkBytes = 128 * 1024;

bool startsZstd(std::string_view bytes) {
    // Parallel compressors put a skippable frame first.
    return bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("\x50\x2A\x4D\x18");
}

} // namespace

void ByteSource::Close::operator()(std::FILE* file) const {
    if (file != stdin) {
        std::fclose(file);
    }
}

void ByteSource::Close::operator()(ZSTD_DCtx_s* context) const {
    ZSTD_freeDCtx(context);
}

ByteSource::ByteSource(const std::filesystem::path& file)
    : name_(file == "-" ? "standard input" : file.string()),
      file_(file == "-" ? stdin : std::fopen(file.c_str(), "rb")) {
    if (!file_) {
        throw Error(fmt::format("{}: cannot open it: {}", name_, std::strerror(errno)));
    }
    std::error_code noSize;
    const std::uintmax_t size = std::filesystem::file_size(file, noSize);
    fileBytes_ = noSize ? 0 : size;
    refill();
    start();
}

ByteSource::ByteSource(std::string name, std::string bytes)
    : name_(std::move(name)), raw_(std::move(bytes)) {
    start();
}

void ByteSource::start() {
    if (startsZstd(raw_)) {
        zstd_.reset(ZSTD_createDCtx());
    }
}

bool ByteSource::refill() {
    if (!file_) {
        return false;
    }
    raw_.resize(kChunkBytes);
    raw_.resize(std::fread(raw_.data(), 1, raw_.size(), file_.get()));
    if (std::ferror(file_.get()) != 0) {
        throw Error(fmt::format("{}: cannot read it: {}", name_, std::strerror(errno)));
    }
    rawUsed_ = 0;
    bytesRead_ += raw_.size();
    return !raw_.empty();
}

bool ByteSource::decompress(std::string& bytes) {
    const std::size_t before = bytes.size();
    bytes.resize(before + kChunkBytes);
    ZSTD_outBuffer out{bytes.data() + before, kChunkBytes, 0};
    while (out.pos == 0) {
        const bool hasInput = rawUsed_ < raw_.size() || refill();
        if (!hasInput && !inFrame_) {
            break;
        }
        ZSTD_inBuffer in{raw_.data(), raw_.size(), rawUsed_};
        const std::size_t result = ZSTD_decompressStream(zstd_.get(), &out, &in);
        if (ZSTD_isError(result) != 0) {
            throw Error(
                fmt::format("{}: its zstd data is damaged: {}", name_, ZSTD_getErrorName(result)));
        }
        rawUsed_ = in.pos;
        inFrame_ = result != 0;
        if (!hasInput && inFrame_ && out.pos == 0) {
            throw Error(fmt::format("{}: its zstd data is cut short; copy it again", name_));
        }
    }
    bytes.resize(before + out.pos);
    return out.pos > 0;
}

bool ByteSource::produce(std::string& bytes) {
    if (zstd_) {
        return decompress(bytes);
    }
    if (rawUsed_ == raw_.size() && !refill()) {
        return false;
    }
    bytes += raw_;
    rawUsed_ = raw_.size();
    return true;
}

bool ByteSource::readInto(std::string& bytes) {
    if (peeked_.empty()) {
        return produce(bytes);
    }
    bytes += peeked_;
    peeked_.clear();
    return true;
}

std::string_view ByteSource::peek(std::size_t count) {
    while (peeked_.size() < count && produce(peeked_)) {
    }
    return peeked_;
}

std::optional<double> ByteSource::progress() const {
    if (fileBytes_ == 0) {
        return std::nullopt;
    }
    return static_cast<double>(bytesRead_) / static_cast<double>(fileBytes_);
}

} // namespace syncscope::recorder

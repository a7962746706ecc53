#include "text/byte_source.hpp"

#include <syncscope/schema/error.hpp>

#include <archive.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>

namespace syncscope::recorder {

/// libarchive's reader, and what it reads from.
struct ByteSource::Stream {
    Stream() {
        if (reader == nullptr) {
            throw std::bad_alloc();
        }
        archive_read_support_filter_gzip(reader);
        archive_read_support_filter_xz(reader);
        archive_read_support_filter_zstd(reader);
        archive_read_support_format_empty(reader);
        archive_read_support_format_raw(reader);
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() {
        archive_read_free(reader);
        if (file != nullptr && file != stdin) {
            std::fclose(file);
        }
    }

    archive* reader = archive_read_new();
    std::FILE* file = nullptr;
    std::string bytes;
};

ByteSource::ByteSource(const std::filesystem::path& file)
    : name_(file == "-" ? "standard input" : file.string()), stream_(std::make_unique<Stream>()) {
    stream_->file = file == "-" ? stdin : std::fopen(file.c_str(), "rb");
    if (stream_->file == nullptr) {
        throw Error(fmt::format("{}: cannot open it: {}", name_, std::strerror(errno)));
    }
    std::error_code noSize;
    const std::uintmax_t size = std::filesystem::file_size(file, noSize);
    fileBytes_ = noSize ? 0 : size;
    constexpr std::size_t kBlockBytes = 128 * 1024;
    start(archive_read_open_fd(stream_->reader, fileno(stream_->file), kBlockBytes));
}

ByteSource::ByteSource(std::string name, std::string bytes)
    : name_(std::move(name)), stream_(std::make_unique<Stream>()) {
    stream_->bytes = std::move(bytes);
    start(archive_read_open_memory(stream_->reader, stream_->bytes.data(), stream_->bytes.size()));
}

ByteSource::ByteSource(ByteSource&&) noexcept = default;
ByteSource& ByteSource::operator=(ByteSource&&) noexcept = default;
ByteSource::~ByteSource() = default;

void ByteSource::start(int opened) {
    archive_entry* entry = nullptr;
    ended_ = !succeeded(opened == ARCHIVE_OK ? archive_read_next_header(stream_->reader, &entry)
                                             : opened);
}

bool ByteSource::succeeded(int status) const {
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF) {
        return status == ARCHIVE_OK;
    }
    // libarchive gives bad data the code -1 or EILSEQ.
    if (const int code = archive_errno(stream_->reader); code > 0 && code != EILSEQ) {
        throw Error(fmt::format("{}: cannot read it: {}", name_, std::strerror(code)));
    }
    const char* const cause = archive_error_string(stream_->reader);
    throw Error(fmt::format("{}: its compressed data is damaged or cut short{}; copy it again",
                            name_, cause == nullptr ? "" : fmt::format(" ({})", cause)));
}

bool ByteSource::produce(std::string& bytes) {
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    ended_ = ended_ || !succeeded(archive_read_data_block(stream_->reader, &block, &size, &offset));
    if (!ended_) {
        bytes.append(static_cast<const char*>(block), size);
    }
    return !ended_;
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
    constexpr int kTheFileItself = -1;
    return static_cast<double>(archive_filter_bytes(stream_->reader, kTheFileItself)) /
           static_cast<double>(fileBytes_);
}

std::filesystem::path withoutCompressionSuffix(std::filesystem::path file) {
    const std::filesystem::path suffix = file.extension();
    return suffix == ".gz" || suffix == ".xz" || suffix == ".zst" ? file.replace_extension() : file;
}

} // namespace syncscope::recorder

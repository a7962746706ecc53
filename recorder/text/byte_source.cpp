#include "text/byte_source.hpp"

#include "store/system.hpp"

#include <syncscope/schema/error.hpp>

#include <archive.h>
#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

namespace syncscope::recorder {

/// A file is read by zlib and then by libarchive, and each passes on what is not its own format.
/// libarchive has a gzip filter too, but that ignores the checksum, so damage would go unseen.
struct ByteSource::Stream {
    Stream() {
        if (reader == nullptr) {
            throw std::bad_alloc();
        }
        archive_read_support_filter_xz(reader);
        archive_read_support_filter_zstd(reader);
        archive_read_support_format_empty(reader);
        archive_read_support_format_raw(reader);
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() {
        archive_read_free(reader);
        gzclose(file);
    }

    static la_ssize_t readFile(archive* /*reader*/, void* stream, const void** block) noexcept {
        auto& self = *static_cast<Stream*>(stream);
        *block = self.bytes.data();
        int size = 0;
        // The last bytes of a cut file come with its error, which newer zlib then forgets.
        if (self.fileStatus == Z_OK) {
            size = gzread(self.file, self.bytes.data(), static_cast<unsigned>(self.bytes.size()));
            self.systemError = errno;
            gzerror(self.file, &self.fileStatus);
        }
        self.failed = size <= 0 && self.fileStatus != Z_OK;
        self.atEnd = size == 0 && (self.fileStatus == Z_OK || self.fileStatus == Z_BUF_ERROR);
        return self.failed ? ARCHIVE_FATAL : size;
    }

    archive* reader = archive_read_new();
    gzFile file = nullptr;
    bool failed = false;
    bool atEnd = false; ///< More was asked for than the file has.
    int fileStatus = Z_OK;
    int systemError = 0; ///< Valid if the status is Z_ERRNO.
    std::string bytes;   ///< The whole string, or a block of the file.
};

ByteSource::ByteSource(const std::filesystem::path& file)
    : name_(file == "-" ? "standard input" : file.string()), stream_(std::make_unique<Stream>()) {
    stream_->file = gzdopen(openToRead(file), "rb");
    if (stream_->file == nullptr) {
        throw Error(fmt::format("{}: cannot open it: {}", name_, std::strerror(errno)));
    }
    std::error_code noSize;
    const std::uintmax_t size = std::filesystem::file_size(file, noSize);
    fileBytes_ = noSize ? 0 : size;
    constexpr std::size_t kBlockBytes = 128 * 1024;
    stream_->bytes.resize(kBlockBytes);
    start(archive_read_open(stream_->reader, stream_.get(), nullptr, Stream::readFile, nullptr));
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
    if (stream_->failed && stream_->fileStatus == Z_ERRNO) {
        throw Error(
            fmt::format("{}: cannot read it: {}", name_, std::strerror(stream_->systemError)));
    }
    if (stream_->failed || (status != ARCHIVE_OK && status != ARCHIVE_EOF)) {
        const char* const cause = archive_error_string(stream_->reader);
        const bool told = !stream_->failed && cause != nullptr;
        const std::string message =
            fmt::format("{}: its compressed data is damaged or cut short{}; copy it again", name_,
                        told ? fmt::format(" ({})", cause) : "");
        if (stream_->atEnd) {
            throw CutShort(message);
        }
        throw Error(message);
    }
    return status == ARCHIVE_OK;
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
    return static_cast<double>(gzoffset(stream_->file)) / static_cast<double>(fileBytes_);
}

std::filesystem::path withoutCompressionSuffix(std::filesystem::path file) {
    const std::filesystem::path suffix = file.extension();
    return suffix == ".gz" || suffix == ".xz" || suffix == ".zst" ? file.replace_extension() : file;
}

} // namespace syncscope::recorder

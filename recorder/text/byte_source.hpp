#pragma once

#include <syncscope/schema/error.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace syncscope::recorder {

/// An input stops as it does when its writer is killed. All that was read before is sound.
class CutShort : public Error {
public:
    using Error::Error;
};

/// The bytes of a file or a pipe, decompressed if they are gzip, zstd or xz. It never seeks. Every
/// failure is an Error that names the file.
class ByteSource {
public:
    /// "-" is standard input.
    explicit ByteSource(const std::filesystem::path& file);
    /// Bytes in memory, which may be zstd or xz.
    ByteSource(std::string name, std::string bytes);

    ByteSource(ByteSource&&) noexcept;
    ByteSource& operator=(ByteSource&&) noexcept;
    ~ByteSource();

    /// Appends some more bytes; false at the end.
    bool readInto(std::string& bytes);

    /// At least the next `count` bytes, if there are so many, without using them up.
    std::string_view peek(std::size_t count);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// The share of the file that has been read; nothing for a pipe or a string.
    [[nodiscard]] std::optional<double> progress() const;

private:
    struct Stream;

    void start(int opened);
    bool produce(std::string& bytes);
    /// Takes a status of libarchive's: false at the end of the data, and throws at a failure.
    [[nodiscard]] bool succeeded(int status) const;

    std::string name_;
    std::unique_ptr<Stream> stream_;
    std::string peeked_;
    bool ended_ = false;
    std::uintmax_t fileBytes_ = 0;
};

/// "match.csv" for "match.csv.gz", and likewise for .zst and .xz. Any other name is unchanged.
std::filesystem::path withoutCompressionSuffix(std::filesystem::path file);

} // namespace syncscope::recorder

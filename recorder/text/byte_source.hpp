#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct ZSTD_DCtx_s;

namespace syncscope::recorder {

/// The bytes of a file, a pipe or a string, decompressed if they are zstd. It never seeks.
class ByteSource {
public:
    /// "-" is standard input.
    explicit ByteSource(const std::filesystem::path& file);
    ByteSource(std::string name, std::string bytes);

    /// Appends some more bytes; false at the end.
    bool readInto(std::string& bytes);

    /// At least the next `count` bytes, if there are so many, without using them up.
    std::string_view peek(std::size_t count);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::optional<double> progress() const;

private:
    struct Close {
        void operator()(std::FILE* file) const;
        void operator()(ZSTD_DCtx_s* context) const;
    };

    void start();
    bool refill();
    bool produce(std::string& bytes);
    bool decompress(std::string& bytes);

    std::string name_;
    std::unique_ptr<std::FILE, Close> file_;
    std::unique_ptr<ZSTD_DCtx_s, Close> zstd_;
    std::string raw_;
    std::size_t rawUsed_ = 0;
    std::string peeked_;
    bool inFrame_ = false;
    std::uintmax_t fileBytes_ = 0;
    std::uintmax_t bytesRead_ = 0;
};

} // namespace syncscope::recorder

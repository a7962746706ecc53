#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace syncscope::recorder {

class ByteSource;

inline constexpr std::size_t kMaxLineBytes = 128'000'000;

/// Streams the lines of a text as UTF-8, however it was saved: plain, gzip, zstd or xz, UTF-8 or
/// UTF-16, with or without a byte-order mark, with LF, CRLF or CR. Bytes of any other 8-bit
/// encoding pass unchanged. It never seeks, so a pipe will do. Every failure is an Error that names
/// the file.
class LineReader {
public:
    /// "-" is standard input.
    explicit LineReader(const std::filesystem::path& file);
    /// With an `encoding`, as iconv names it, the text is decoded from that.
    explicit LineReader(ByteSource source, const std::string& encoding = {});
    /// Reads a text in memory, which errors call `name`.
    static LineReader ofText(std::string name, std::string text);

    LineReader(LineReader&&) noexcept;
    LineReader& operator=(LineReader&&) noexcept;
    ~LineReader();

    /// The next line without its ending, valid until the next call; nothing at the end.
    std::optional<std::string_view> next();

    /// At least the next `bytes` of the text, if it has so many, without using them up: for telling
    /// one format from another. It is valid until the next call.
    std::string_view peek(std::size_t bytes);

    /// All the remaining lines, each ended by LF. Throws if they pass `maxBytes`.
    std::string rest(std::size_t maxBytes);

    [[nodiscard]] const std::string& name() const;
    /// Of the line last returned, from 1.
    [[nodiscard]] std::size_t lineNumber() const;
    /// Whether the line last returned is the last, and had no ending, as in a file that was cut.
    [[nodiscard]] bool lacksFinalLineEnd() const;
    /// The share of the file that has been read; nothing for a pipe.
    [[nodiscard]] std::optional<double> progress() const;

    /// Throws the Error "NAME, line N: CAUSE".
    [[noreturn]] void fail(std::string_view cause) const { failAt(lineNumber(), cause); }
    [[noreturn]] void failAt(std::size_t line, std::string_view cause) const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder

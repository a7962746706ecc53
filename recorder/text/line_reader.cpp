#include <syncscope/recorder/text/line_reader.hpp>

#include "text/byte_source.hpp"
#include "text/decoder.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace syncscope::recorder {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr char kDosEndOfFile = '\x1A';

/// What to say of a file that starts like something other than text.
std::string_view otherFormat(std::string_view start) {
    if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
        return "it is a spreadsheet or an archive, not text; save it as CSV";
    }
    if (start.starts_with("SQLite format 3")) {
        return "it is a database or a recording, not text";
    }
    if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) {
        return "it is UTF-32; save it as UTF-8";
    }
    return {};
}

/// The name of the UTF-16 in which a text starts; null for any other text.
const char* encodingOf(std::string_view start) {
    if (start.starts_with("\xFF\xFE")) {
        return "UTF-16LE";
    }
    if (start.starts_with("\xFE\xFF")) {
        return "UTF-16BE";
    }
    // Without a mark, UTF-16 shows by the zero half of each ASCII character.
    start = start.substr(0, 256);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < start.size(); ++at) {
        zeros[at % 2] += start[at] == '\0' ? 1 : 0;
    }
    if (std::max(zeros[0], zeros[1]) <= start.size() / 4 + 4 * std::min(zeros[0], zeros[1])) {
        return nullptr;
    }
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

} // namespace

struct LineReader::Impl {
    ByteSource source;
    std::string encoding;
    Decoder toUtf8; ///< An empty one passes bytes on.
    std::string undecoded;
    std::string text; ///< UTF-8 with LF alone, of which the first `used` bytes have been returned.
    std::size_t used = 0;
    std::size_t line = 0;
    bool afterReturn = false; ///< The last byte read was a CR, so an LF that follows is its own.
    bool lacksFinalLineEnd = false;
    std::optional<CutShort> cut{}; ///< Thrown once the whole lines before it have been returned.

    [[nodiscard]] std::string ahead(std::size_t end, std::string_view cause) const {
        const auto lines = std::count(text.data() + used, text.data() + end, '\n');
        return fmt::format("{}, line {}: {}", source.name(), line + 1 + lines, cause);
    }

    [[noreturn]] void failAhead(std::size_t end, std::string_view cause) const {
        throw Error(ahead(end, cause));
    }

    bool readDecoded() {
        if (!source.readInto(undecoded)) {
            if (!undecoded.empty()) {
                failAhead(text.size(),
                          "the " + encoding + " text ends in the middle of a character");
            }
            return false;
        }
        if (!toUtf8(undecoded, text)) {
            failAhead(text.size(), "this is not valid " + encoding);
        }
        return true;
    }

    void unifyEndings(std::size_t from) {
        if (!afterReturn && text.find('\r', from) == std::string::npos) {
            return;
        }
        std::size_t kept = from;
        for (const char byte : std::string_view(text).substr(from)) {
            if (byte != '\n' || !afterReturn) {
                text[kept++] = byte == '\r' ? '\n' : byte;
            }
            afterReturn = byte == '\r';
        }
        text.resize(kept);
    }

    bool readMore() {
        text.erase(0, used);
        used = 0;
        const std::size_t before = text.size();
        if (!readBlock()) {
            return false;
        }
        unifyEndings(before);
        if (const std::size_t zero = text.find('\0', before); zero != std::string::npos) {
            endAtZeros(zero);
        }
        return true;
    }

    bool readBlock() {
        try {
            return !cut && (toUtf8 ? readDecoded() : source.readInto(text));
        } catch (const CutShort& error) {
            cut = error;
            return false;
        }
    }

    /// A crash can leave zeros where the end of a file was still to be written.
    void endAtZeros(std::size_t first) {
        const std::string message =
            ahead(first, "it holds a zero byte, so this is not a text file, or a damaged one");
        do {
            if (text.find_first_not_of('\0', first) != std::string::npos) {
                throw Error(message);
            }
            text.resize(first);
        } while (readBlock());
        cut = CutShort(message);
    }
};

LineReader::LineReader(ByteSource source, const std::string& encoding)
    : impl_(std::make_unique<Impl>(Impl{std::move(source)})) {
    const std::string_view start = impl_->source.peek(256);
    if (const std::string_view cause = otherFormat(start); !cause.empty()) {
        throw Error(fmt::format("{}: {}", name(), cause));
    }
    const char* const evident = encodingOf(start);
    impl_->encoding = encoding.empty() && evident != nullptr ? evident : encoding;
    if (!impl_->encoding.empty()) {
        impl_->toUtf8 = decoderOf(impl_->encoding);
    }
    if (peek(kByteOrderMark.size()).starts_with(kByteOrderMark)) {
        impl_->used = kByteOrderMark.size();
    }
}

LineReader::LineReader(const std::filesystem::path& file) : LineReader(ByteSource(file)) {}

LineReader LineReader::ofText(std::string name, std::string text) {
    return LineReader(ByteSource(std::move(name), std::move(text)));
}

LineReader::LineReader(LineReader&&) noexcept = default;
LineReader& LineReader::operator=(LineReader&&) noexcept = default;
LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
    Impl& self = *impl_;
    std::size_t end = self.text.find('\n', self.used);
    while (end == std::string::npos) {
        const std::size_t searched = self.text.size() - self.used;
        if (searched > kMaxLineBytes) {
            failAt(self.line + 1,
                   fmt::format("it is longer than the limit of {} MB", kMaxLineBytes / 1'000'000));
        }
        if (self.readMore()) {
            end = self.text.find('\n', searched);
            continue;
        }
        if (self.cut) {
            throw CutShort(*self.cut);
        }
        if (self.text.ends_with(kDosEndOfFile)) {
            self.text.pop_back();
        }
        if (self.text.empty()) {
            return std::nullopt;
        }
        end = self.text.size();
        self.text += '\n';
        self.lacksFinalLineEnd = true;
    }
    std::string_view line(self.text.data() + self.used, end - self.used);
    self.used = end + 1;
    ++self.line;
    // Files that were joined have a mark at the start of each.
    line.remove_prefix(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    return line;
}

std::string_view LineReader::peek(std::size_t bytes) {
    while (impl_->text.size() - impl_->used < bytes && impl_->readMore()) {
    }
    return std::string_view(impl_->text).substr(impl_->used);
}

std::string LineReader::rest(std::size_t maxBytes) {
    std::string text;
    while (const auto line = next()) {
        if (text.size() + line->size() > maxBytes) {
            throw Error(
                fmt::format("{}: it is longer than the limit of {} bytes", name(), maxBytes));
        }
        text.append(*line).push_back('\n');
    }
    return text;
}

const std::string& LineReader::name() const {
    return impl_->source.name();
}

std::size_t LineReader::lineNumber() const {
    return impl_->line;
}

bool LineReader::lacksFinalLineEnd() const {
    return impl_->lacksFinalLineEnd;
}

std::optional<double> LineReader::progress() const {
    return impl_->source.progress();
}

void LineReader::failAt(std::size_t line, std::string_view cause) const {
    throw Error(fmt::format("{}, line {}: {}", name(), line, cause));
}

} // namespace syncscope::recorder

#include "text/decoder.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <windows.h>

#include <charconv>
#include <map>

namespace syncscope::recorder {
namespace {

// Windows numbers these two code pages, and does not convert them.
constexpr UINT kUtf16Little = 1200;
constexpr UINT kUtf16Big = 1201;

/// 0 if there is none of that name. Encodings with shift states have none, as lines are decoded
/// one by one.
UINT codePageOf(const std::string& encoding) {
    std::string name = lowerCase(encoding);
    std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
    const std::map<std::string_view, UINT> named{
        {"utf8", CP_UTF8},      {"utf16", kUtf16Little}, {"utf16le", kUtf16Little},
        {"utf16be", kUtf16Big}, {"latin1", 28591},       {"latin2", 28592},
        {"shiftjis", 932},      {"sjis", 932},           {"gbk", 936},
        {"gb2312", 936},        {"euckr", 949},          {"big5", 950},
        {"koi8r", 20866},       {"gb18030", 54936}};
    if (const auto found = named.find(name); found != named.end()) {
        return found->second;
    }
    const std::map<std::string_view, UINT> numbered{{"cp", 0}, {"windows", 0}, {"iso8859", 28590}};
    for (const auto& [prefix, base] : numbered) {
        const char* const end = name.data() + name.size();
        if (UINT number = 0; name.starts_with(prefix) &&
                             std::from_chars(name.data() + prefix.size(), end, number).ptr == end) {
            const UINT page = base + number;
            return number > 0 && page < 50'000 && IsValidCodePage(page) != 0 ? page : 0;
        }
    }
    return 0;
}

/// Appends nothing unless all of the bytes are whole and valid characters.
bool decodeWhole(UINT page, std::string_view bytes, std::string& utf8) {
    if (bytes.empty()) {
        return true;
    }
    const auto size = static_cast<int>(bytes.size());
    std::wstring wide(bytes.size(), L'\0');
    int units = size % 2 == 0 ? size / 2 : 0;
    if (page == kUtf16Little || page == kUtf16Big) {
        const int high = page == kUtf16Little ? 1 : 0;
        for (int unit = 0; unit < units; ++unit) {
            wide[unit] = MAKEWORD(bytes[2 * unit + 1 - high], bytes[2 * unit + high]);
        }
    } else {
        units =
            MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size);
    }
    const std::size_t before = utf8.size();
    utf8.resize(before + 3 * static_cast<std::size_t>(units));
    const int written = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), units,
                                            utf8.data() + before, 3 * units, nullptr, nullptr);
    utf8.resize(before + written);
    return written > 0;
}

/// The size of the first line with its end; 0 if it has none.
std::size_t sizeOfLine(UINT page, std::string_view bytes) {
    using namespace std::string_view_literals;
    const auto end = page == kUtf16Little ? "\n\0"sv : page == kUtf16Big ? "\0\n"sv : "\n"sv;
    std::size_t at = bytes.find(end);
    while (at != std::string_view::npos && at % end.size() != 0) {
        at = bytes.find(end, at + 1);
    }
    return at == std::string_view::npos ? 0 : at + end.size();
}

// Windows says only whether all of a text is valid. Lines give the place of a fault.
bool decodeLines(UINT page, std::string& bytes, std::string& utf8) {
    std::string_view rest = bytes;
    for (std::size_t size = 0; (size = sizeOfLine(page, rest)) > 0; rest.remove_prefix(size)) {
        if (!decodeWhole(page, rest.substr(0, size), utf8)) {
            return false;
        }
    }
    constexpr std::size_t kLongestCharacter = 4;
    for (std::size_t left = 0; left < kLongestCharacter && left <= rest.size(); ++left) {
        if (decodeWhole(page, rest.substr(0, rest.size() - left), utf8)) {
            bytes.erase(0, bytes.size() - left);
            return true;
        }
    }
    return false;
}

} // namespace

Decoder decoderOf(const std::string& encoding) {
    const UINT page = codePageOf(encoding);
    if (page == 0) {
        throw UsageError(fmt::format("this system cannot decode {}; name a code page, such as "
                                     "cp1252 or cp932, or UTF-16LE or UTF-16BE",
                                     excerpt(encoding)));
    }
    return [page](std::string& bytes, std::string& utf8) { return decodeLines(page, bytes, utf8); };
}

} // namespace syncscope::recorder

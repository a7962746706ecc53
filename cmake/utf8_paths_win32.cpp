// MinGW's std::filesystem::path gives narrow text as UTF-8, but in GCC 12 reads it with mbrtowc(),
// and msvcrt.dll has no UTF-8 locale. Programs are linked with this in that function's place.

#include <bit>
#include <cwchar>

/// A character beyond 16 bits takes two calls, and `state` keeps the second half's bits.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t size,
                                      std::mbstate_t* state) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    if (*state != 0) {
        *unit = static_cast<wchar_t>(*state | (first & 0x3F));
        *state = 0;
        return 1;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(first));
    if (length == 1 || length > 4 || length > size) {
        return static_cast<std::size_t>(-1);
    }
    int point = first & (0x7F >> length);
    for (std::size_t at = 1; at < length; ++at) {
        if ((bytes[at] & 0xC0) != 0x80) {
            return static_cast<std::size_t>(-1);
        }
        point = point << 6 | (bytes[at] & 0x3F);
    }
    if (length == 4) {
        *unit = static_cast<wchar_t>(0xD800 | (point - 0x1'0000) >> 10);
        *state = 0xDC00 | (point & 0x3C0);
        return 3;
    }
    *unit = static_cast<wchar_t>(point);
    return length > 0 ? length : first != 0 ? 1 : 0;
}

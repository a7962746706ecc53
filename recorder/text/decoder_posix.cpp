#include "text/decoder.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>
#include <memory>

namespace syncscope::recorder {

Decoder decoderOf(const std::string& encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw UsageError(fmt::format(
            "this system cannot decode {}; 'iconv --list' names the encodings that it can",
            excerpt(encoding)));
    }
    const std::shared_ptr<std::remove_pointer_t<iconv_t>> converter(opened, iconv_close);
    return [converter](std::string& bytes, std::string& utf8) {
        char* in = bytes.data();
        std::size_t inLeft = bytes.size();
        std::size_t outLeft = 4 * inLeft; // A character takes at most four bytes in UTF-8.
        utf8.resize(utf8.size() + outLeft);
        char* out = utf8.data() + utf8.size() - outLeft;
        const bool valid =
            iconv(converter.get(), &in, &inLeft, &out, &outLeft) != SIZE_MAX || errno == EINVAL;
        utf8.resize(utf8.size() - outLeft);
        bytes.erase(0, bytes.size() - inLeft);
        return valid;
    };
}

} // namespace syncscope::recorder

// What is the same on every system.

#include "store/system.hpp"

namespace syncscope::recorder {

Micros unixNow() {
    return std::chrono::floor<Micros>(std::chrono::system_clock::now().time_since_epoch());
}

std::string utf8Of(const std::filesystem::path& path) {
    const std::u8string utf8 = path.u8string();
    return {utf8.begin(), utf8.end()};
}

std::filesystem::path pathOfUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

} // namespace syncscope::recorder

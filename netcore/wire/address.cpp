#include <syncscope/netcore/address.hpp>

#include <fmt/format.h>

namespace syncscope::netcore {

std::string Address::text() const {
    if (family == Family::V4) {
        return fmt::format("{}.{}.{}.{}:{}", host[0], host[1], host[2], host[3], port);
    }
    constexpr int kGroups = 8;
    const auto group = [this](int index) { return host[2 * index] << 8 | host[2 * index + 1]; };

    // The longest run of two or more zero groups is written as "::".
    int runStart = kGroups;
    int runLength = 1;
    for (int index = 0, zeros = 0; index < kGroups; ++index) {
        zeros = group(index) == 0 ? zeros + 1 : 0;
        if (zeros > runLength) {
            runLength = zeros;
            runStart = index + 1 - zeros;
        }
    }
    std::string groups;
    for (int index = 0; index < kGroups; ++index) {
        if (index == runStart) {
            groups += "::";
            index += runLength - 1;
        } else {
            const bool follows = !groups.empty() && groups.back() != ':';
            groups += fmt::format("{}{:x}", follows ? ":" : "", group(index));
        }
    }
    return fmt::format("[{}]:{}", groups, port);
}

} // namespace syncscope::netcore

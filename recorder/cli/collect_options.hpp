#pragma once

// What `collect`, `send` and `token` share. SYNCSCOPE_COLLECT is defined in a build that has them.

#include "cli/arguments.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::cli {

inline Outcome refuseWithoutCollector(const Arguments& /*arguments*/) {
    throw Error("this build has no collect, send or token, which need a Unix system with "
                "libmicrohttpd, libcurl and libsodium; any HTTP client can post a finished "
                "recording to a collector");
}

inline std::string neededOption(const Arguments& arguments, std::string_view option) {
    const std::string value = arguments.text(option).value_or("");
    return value.empty() ? throw UsageError(fmt::format("it needs {}", option)) : value;
}

inline std::optional<double> numberWithin(const Arguments& arguments, std::string_view option,
                                          double least, double most) {
    const std::optional<double> value = arguments.number(option);
    if (value && !(*value >= least && *value <= most)) {
        throw UsageError(fmt::format("{} needs a number from {} to {}", option, least, most));
    }
    return value;
}

} // namespace syncscope::cli

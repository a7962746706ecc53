#pragma once

#include <syncscope/recorder/recorder.hpp>

namespace syncscope::bench {

inline const recorder::RecorderOptions kNeverDropping{.overwrite = true,
                                                      .queue = {.waitWhenFull = true}};

inline double fileMegabytes(const std::filesystem::path& file) {
    return static_cast<double>(std::filesystem::file_size(file)) / 1e6;
}

} // namespace syncscope::bench

#pragma once

#include <syncscope/recorder/text/line_reader.hpp>

#include <vector>

namespace syncscope::samples {

/// A probe as a file gives it.
struct Measurement {
    double sentMs = 0; ///< From any zero.
    std::optional<double> delayMs;

    friend auto operator<=>(const Measurement&, const Measurement&) = default;
};

inline constexpr double kLongestDelayMs = 600'000;

/// Whether a line is one that only `ping` writes.
bool isPingLine(std::string_view line);

/// The round trips in the output of one run of `ping` on Linux, macOS or Windows, in any language.
std::vector<Measurement> readPing(recorder::LineReader lines);

} // namespace syncscope::samples

#pragma once

#include <syncscope/recorder/text/line_reader.hpp>
#include <syncscope/samples/trace_file.hpp>

#include <vector>

namespace syncscope::samples {

/// A probe as a file gives it.
struct Measurement {
    double sentMs = 0; ///< From any zero.
    std::optional<double> delayMs;

    friend auto operator<=>(const Measurement&, const Measurement&) = default;
};

struct PingRun {
    std::vector<Measurement> probes;
    std::optional<double> endMs; ///< Until when the last probe holds, if that is known.
    std::vector<std::string> assumptions;
};

inline constexpr double kLongestDelayMs = 600'000;

/// Whether a line is one that only `ping` writes.
bool isPingLine(std::string_view line);

/// The round trips in the output of one run of `ping` on Linux, macOS or Windows, in any language.
PingRun readPing(recorder::LineReader lines, const PingSettings& settings);

} // namespace syncscope::samples

#pragma once

// The parts of a line of `ping`'s output. They are found by their ASCII shape, so that any language
// and code page is read without decoding.

#include <optional>
#include <string_view>

namespace syncscope::samples {

bool mentions(std::string_view line, std::string_view word);
bool isBeyondAscii(char letter);

/// Drops what comes before the next digit of `text`, and takes the number there off it.
std::optional<double> takeNextNumber(std::string_view& text);

/// Whether what follows a number is "ms", or a word in another script.
bool startsWithUnit(std::string_view text);

/// From `time=12.3 ms`. `time<1ms`, which Spanish Windows writes as `<1m`, counts as half of that.
std::optional<double> roundTripMs(std::string_view line);

std::optional<double> sequenceNumber(std::string_view line);

/// The line's arrival time from `ping -D` (`[1723489200.16]`) or `--apple-time` (`12:00:01.16`).
std::optional<double> stampMs(std::string_view line);

} // namespace syncscope::samples

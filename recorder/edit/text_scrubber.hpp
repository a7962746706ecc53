#pragma once

#include <set>
#include <string>
#include <string_view>

namespace syncscope::recorder {

inline constexpr std::string_view kRedacted = "[redacted]";

/// Replaces secrets and IP addresses in free text, whatever the case of their ASCII letters.
class TextScrubber {
public:
    void addSecret(std::string_view secret);
    [[nodiscard]] std::string scrubbed(std::string_view text) const;

private:
    /// The bytes of the longest secret that starts a text in lower case; 0 if none does.
    [[nodiscard]] std::size_t secretBytes(std::string_view text, bool startsWord) const;

    std::set<std::string, std::less<>> secrets_; ///< In lower case.
};

} // namespace syncscope::recorder

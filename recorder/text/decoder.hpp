#pragma once

#include <functional>
#include <string>

namespace syncscope::recorder {

/// Takes text off the start of `bytes`, and appends it to `utf8`. A character that is cut short at
/// the end stays for the next call. Returns false at invalid text, having decoded the lines before.
using Decoder = std::function<bool(std::string& bytes, std::string& utf8)>;

/// Throws a UsageError if the system does not know the encoding.
Decoder decoderOf(const std::string& encoding);

} // namespace syncscope::recorder

#pragma once

// Include this before any Cap'n Proto header, generated ones too.

#include <kj/string.h>

#if defined(__clang__) && __clang_major__ >= 16
namespace kj {
// Cap'n Proto 0.9 compares these two, which C++20 makes recursive or ambiguous under Clang.
inline bool operator==(const char* left, const StringPtr& right) {
    return right == StringPtr(left);
}
inline bool operator!=(const char* left, const StringPtr& right) {
    return !(right == StringPtr(left));
}
} // namespace kj
#endif

#include <capnp/message.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope {

/// A message in Cap'n Proto's packed form.
std::vector<std::byte> pack(capnp::MessageBuilder& message);

/// Calls `read` with the packed message in `bytes`, which may be unaligned and untrusted. Throws
/// an Error that starts with `what` if it is malformed, or larger than `maxBytes` unpacked.
void unpack(std::span<const std::byte> bytes, std::string_view what, std::size_t maxBytes,
            const std::function<void(capnp::MessageReader&)>& read);

inline std::string toString(capnp::Text::Reader text) {
    return {text.begin(), text.size()};
}

inline capnp::Text::Reader toText(const std::string& text) {
    return {text.c_str(), text.size()};
}

} // namespace syncscope

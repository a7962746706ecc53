#pragma once

#include "store/state_kinds.hpp"

#include <syncscope/schema/names.hpp>

#include <span>
#include <string>
#include <vector>

namespace syncscope::recorder {

/// A line's `record` member names a kind of record, or one of these two.
inline constexpr std::size_t kMatchLine = kRecordKinds;
inline constexpr std::size_t kEndLine = kRecordKinds + 1;

inline std::span<const std::string> lineNames() {
    static const auto names = [] {
        const auto kinds = namesOf(RecordKind());
        std::vector<std::string> all(kinds.begin(), kinds.end());
        all.insert(all.end(), {"match", "end"});
        return all;
    }();
    return names;
}

} // namespace syncscope::recorder

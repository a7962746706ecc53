#pragma once

#include <syncscope/schema/records.hpp>

namespace syncscope::recorder {

/// Bookmarks that a clip carries take orders from here up, which no record of the side itself has.
inline constexpr std::uint64_t kFirstBookmarkOrder = std::uint64_t{1} << 59;

/// A record of a lead-in as a clip stores it. After a step back of the clock its time may lie
/// ahead, where it would pass for part of the clip.
inline Record datedBefore(Record record, Time wholeFrom) {
    std::visit([&](auto& each) { each.time = std::min(each.time, wholeFrom - Micros(1)); }, record);
    return record;
}

} // namespace syncscope::recorder

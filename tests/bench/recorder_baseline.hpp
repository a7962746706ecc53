#pragma once

#include <syncscope/schema/record_log.hpp>

#include <deque>
#include <filesystem>

namespace syncscope::bench {

/// All that one side of a match reported.
struct CapturedSide {
    SideInfo info;
    MemoryTap records;
};

/// What a first recorder would do, done well: an SQLite row for each sample of an entity, with a
/// column for each value, and a row for each other record. It uses prepared statements, no index,
/// and the recorder's own journal settings, with a transaction for each second of a side.
void writeRowPerSample(const std::filesystem::path& file, const std::deque<CapturedSide>& sides);

} // namespace syncscope::bench

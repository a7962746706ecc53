#pragma once

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records/state.hpp>

#include <filesystem>
#include <set>
#include <vector>

namespace syncscope::bench {

/// A table of entity states in the order of the file, with every value as a real.
struct MatchTable {
    std::vector<Field> fields; ///< Those that it has columns for.
    std::vector<std::string> kinds;
    std::vector<Tick> ticks;
    std::vector<EntityRow> rows;
    std::vector<Value> values;
    std::set<std::string> notes;
};

MatchTable readMatchTable(const std::filesystem::path& file, double step);

} // namespace syncscope::bench

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace syncscope::recorder {

/// What the first bytes of an SQLite file say. They can be read where SQLite refuses the file.
struct DatabaseHeader {
    std::uint64_t pageBytes = 0;
    std::string applicationId; ///< Its four bytes.
    bool cutShort = false;     ///< The file is shorter than its pages.
};

/// Nothing for any other file, and for a pipe, which cannot be read twice.
std::optional<DatabaseHeader> readDatabaseHeader(const std::filesystem::path& file);

} // namespace syncscope::recorder

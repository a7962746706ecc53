// The layout is that of https://www.sqlite.org/fileformat2.html#the_database_header.

#include <syncscope/recorder/internal/database_header.hpp>

#include <fstream>

namespace syncscope::recorder {

std::optional<DatabaseHeader> readDatabaseHeader(const std::filesystem::path& file) {
    std::error_code unknown;
    std::string bytes(100, '\0');
    if (std::filesystem::is_regular_file(file, unknown)) {
        std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    }
    if (!bytes.starts_with("SQLite format 3")) {
        return std::nullopt;
    }
    const auto bigEndian = [&](std::size_t at, std::size_t count) {
        std::uint64_t value = 0;
        for (const char byte : bytes.substr(at, count)) {
            value = value << 8U | static_cast<unsigned char>(byte);
        }
        return value;
    };
    const std::uint64_t pageBytes = bigEndian(16, 2) == 1 ? 65'536 : bigEndian(16, 2);
    return DatabaseHeader{.pageBytes = pageBytes,
                          .applicationId = bytes.substr(68, 4),
                          .cutShort = std::filesystem::file_size(file, unknown) <
                                      pageBytes * bigEndian(28, 4)};
}

} // namespace syncscope::recorder

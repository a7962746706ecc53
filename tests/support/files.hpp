#pragma once

// Nothing here needs Qt, so the fuzz targets use it too.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace syncscope::test {

/// A folder that is deleted with this object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] std::filesystem::path path() const;
    [[nodiscard]] std::filesystem::path operator/(std::string_view name) const;

    /// Writes a file into the folder and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view content) const;

private:
    std::filesystem::path folder_;
};

std::string readFile(const std::filesystem::path& file);

/// A file or folder of the project, such as "docs/netcore.md".
std::filesystem::path sourceFile(std::string_view name);

/// A file or folder of real data, such as "links/wifi-bad.csv"; nothing where the data is absent.
std::optional<std::filesystem::path> realData(std::string_view name);

} // namespace syncscope::test

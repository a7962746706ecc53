#include "support/files.hpp"

#include "support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace syncscope::test {

Scratch::Scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "syncscope-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), name);
    }
    folder_ = name;
}

Scratch::~Scratch() {
    // A test may have left the folder read-only.
    std::error_code ignored;
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, ignored);
    std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::path() const {
    return folder_;
}

std::filesystem::path Scratch::operator/(std::string_view name) const {
    return path() / name;
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view content) const {
    auto file = path() / name;
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

std::string readFile(const std::filesystem::path& file) {
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return content.str();
}

std::filesystem::path sourceFile(std::string_view name) {
    return std::filesystem::path(sourceFolder()) / name;
}

std::optional<std::filesystem::path> realData(std::string_view name) {
    auto path = std::filesystem::path(dataFolder()) / name;
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    return path;
}

} // namespace syncscope::test

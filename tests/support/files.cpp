#include "support/files.hpp"

#include "support/paths.hpp"

#include <fstream>
#include <sstream>

namespace syncscope::test {

std::filesystem::path Scratch::path() const {
    return folder_.path().toStdString();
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

std::optional<std::filesystem::path> realData(std::string_view name) {
    auto path = std::filesystem::path(dataFolder()) / name;
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    return path;
}

} // namespace syncscope::test

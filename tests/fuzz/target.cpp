#include "fuzz/target.hpp"

#include <syncscope/schema/error.hpp>

#include <fstream>
#include <unistd.h>

namespace syncscope::fuzz {
namespace {

std::map<std::string_view, Target>& registry() {
    static std::map<std::string_view, Target> all;
    return all;
}

struct ScratchFolder {
    ScratchFolder() { std::filesystem::create_directories(path); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("syncscope-fuzz-" + std::to_string(getpid()));
};

} // namespace

bool addTarget(std::string_view name, Target target) {
    return registry().emplace(name, target).second;
}

const std::map<std::string_view, Target>& targets() {
    return registry();
}

bool accepts(const Target& target, std::string_view input) {
    try {
        return target.run(input);
    } catch (const Error&) {
        return false;
    }
}

void require(bool holds, std::string_view what) {
    if (!holds) {
        throw std::logic_error("it does not hold that " + std::string(what));
    }
}

std::filesystem::path scratchPath(std::string_view name) {
    static const ScratchFolder folder;
    return folder.path / name;
}

std::filesystem::path scratchFile(std::string_view name, std::string_view content) {
    std::ofstream(scratchPath(name), std::ios::binary) << content;
    return scratchPath(name);
}

std::string contentOf(const std::filesystem::path& file) {
    std::string content(std::filesystem::file_size(file), '\0');
    std::ifstream(file, std::ios::binary)
        .read(content.data(), static_cast<std::streamsize>(content.size()));
    return content;
}

} // namespace syncscope::fuzz

// libFuzzer's entry points. It passes over arguments that start with two dashes:
//
//     syncscope-fuzz --target=NAME [--seed-into=FOLDER] [libFuzzer's arguments]

#include "fuzz/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace {

using namespace syncscope::fuzz;

const Target* chosen = nullptr;

std::string_view option(std::span<char*> words, std::string_view prefix) {
    const auto found = std::ranges::find_if(
        words, [&](std::string_view word) { return word.starts_with(prefix); });
    return found == words.end() ? "" : std::string_view(*found).substr(prefix.size());
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    const std::span words(*argv, static_cast<std::size_t>(*argc));
    const std::string_view name = option(words, "--target=");
    if (!targets().contains(name)) {
        fmt::print(stderr, "Give --target= and one of these:\n");
        for (const auto& [known, target] : targets()) {
            fmt::print("{}\n", known);
        }
        std::exit(name.empty() ? 0 : 2);
    }
    chosen = &targets().at(name);
    if (const std::filesystem::path folder = option(words, "--seed-into="); !folder.empty()) {
        std::filesystem::create_directories(folder);
        for (int number = 0; const std::string& seed : chosen->seeds()) {
            std::ofstream(folder / fmt::format("seed{}", number++), std::ios::binary) << seed;
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    accepts(*chosen, {data, size});
    return 0;
}

#include "bench.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::bench {
namespace {

void printUsage() {
    fmt::print("Usage: syncscope-bench BENCHMARK [ARGUMENT...]\n\n"
               "  all\n      every benchmark that needs no argument and takes minutes at most\n");
    for (const Benchmark& each : benchmarks()) {
        fmt::print("  {} {}\n      {}\n", each.name, each.usage, each.summary);
    }
}

bool runNamed(const std::string& name, const std::vector<std::string>& words) {
    bool known = false;
    bool right = true;
    for (const Benchmark& each : benchmarks()) {
        if (name == "all" ? each.inAll == InAll::Yes : each.name == name) {
            if (name == "all") {
                fmt::print("{}== {}: {}\n", known ? "\n" : "", each.name, each.summary);
            }
            known = true;
            right = each.run(Arguments(words, each.usage)) && right;
        }
    }
    if (!known) {
        throw UsageError("there is no benchmark '" + name + "'; see --help");
    }
    return right;
}

} // namespace
} // namespace syncscope::bench

int main(int argc, char** argv) {
    using namespace syncscope;
    const std::string name = argc > 1 ? argv[1] : "--help";
    if (name == "--help" || name == "-h" || std::string_view(argv[argc - 1]) == "--help") {
        bench::printUsage();
        return 0;
    }
    if (name == "--version") {
        fmt::print("syncscope-bench {}\n", SYNCSCOPE_VERSION);
        return 0;
    }
    try {
        return bench::runNamed(name, {argv + 2, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "syncscope-bench: {}\n", error.what());
        return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
    }
}

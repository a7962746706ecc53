#pragma once

// A parser under fuzzing. Each target is one file of this folder that ends in
//
//     SYNCSCOPE_FUZZ_TARGET(name, seedsFunction, runFunction)
//
// `./dev fuzz NAME` runs it under libFuzzer. Keep each input that shows a fault, made small, as
// cases/NAME/<what it is>: the tests run every target on its cases and its seeds.

#include "support/files.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::fuzz {

struct Target {
    /// Sound inputs to start from, made by the project's own writers where there are any.
    std::vector<std::string> (*seeds)() = nullptr;
    /// Throws an Error, or returns false, to refuse the input; it must take every seed. Any other
    /// exception is a fault.
    bool (*run)(std::string_view input) = nullptr;
};

bool addTarget(std::string_view name, Target target);
const std::map<std::string_view, Target>& targets();

/// Whether the target takes the input.
bool accepts(const Target& target, std::string_view input);

/// Throws a std::logic_error unless something that must always hold does.
void require(bool holds, std::string_view what);

/// A folder of this process's own.
const test::Scratch& scratch();

inline std::span<const std::byte> bytesOf(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string textOf(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace syncscope::fuzz

#define SYNCSCOPE_FUZZ_TARGET(name, ...)                                                           \
    [[maybe_unused]] static const bool kAdded_##name =                                             \
        ::syncscope::fuzz::addTarget(#name, {__VA_ARGS__});

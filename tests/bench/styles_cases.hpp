#pragma once

// Which matches of the game of five styles the diagnosis' benchmark plays, and their truth.

#include "bench.hpp"
#include "recorder/styles/match.hpp"

#include <functional>

namespace syncscope::bench {

struct StyleCase {
    styles::Setup setup;
    styles::Outcome outcome; ///< With a fault, it has a first effect.
    std::filesystem::path file;
};

/// Records into `folder` each match that the arguments choose. A match in which the fault takes no
/// effect is replaced by another.
void playStyleCases(const Arguments& arguments, std::uint64_t seed,
                    const std::vector<std::string>& links, const std::filesystem::path& folder,
                    const std::function<void(const StyleCase&)>& visit);

std::vector<std::string_view> rightCauses(const styles::Setup& setup);
std::string truthOf(const StyleCase& played);
/// The command that plays this match alone.
std::string commandOf(const styles::Setup& setup);

/// A JSON array with each recording's name, truth, and what a finding must say.
void writeCaseList(std::span<const StyleCase> cases, const std::filesystem::path& file);

} // namespace syncscope::bench

#pragma once

// The three things that `syncscope analyze` prints, each in every format.

#include "cli/arguments.hpp"

#include <syncscope/recorder/analysis/chain.hpp>
#include <syncscope/recorder/analysis/judged_action.hpp>

namespace syncscope::cli {

/// A table tells the first `inFull` findings in full, and only lists the rest.
std::string diagnosisText(const recorder::Match& match, const recorder::Diagnosis& diagnosis,
                          Format format, std::size_t inFull);
std::string chainText(const recorder::Match& match, const recorder::Chain& chain, Format format);
std::string verdictsText(const recorder::Match& match,
                         const std::vector<recorder::JudgedAction>& actions, Format format);

/// Safe for a terminal, indented, and broken between words.
std::string paragraph(std::string_view text);

} // namespace syncscope::cli

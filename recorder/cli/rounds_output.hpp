#pragma once

// How commands show a match's rounds.

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::cli {

/// Over all of its rounds.
std::int64_t tickCountOf(const recorder::Match& match);

void writeRounds(recorder::JsonWriter& json, const recorder::Match& match);

/// A table after an empty line; nothing if there is only one round, and it has no name.
std::string roundsText(const recorder::Match& match);

/// "round 2, " if the match has several, and else nothing.
std::string roundPrefix(const recorder::Match& match, std::size_t round);

} // namespace syncscope::cli

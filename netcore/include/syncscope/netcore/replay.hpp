#pragma once

#include <syncscope/netcore/game.hpp>

#include <iosfwd>

namespace syncscope::netcore {

/// Makes a game the program that `syncscope replay` runs: answers each line of `steps` with the
/// state that the game's step function leads to, until `steps` ends. Throws an Error at a line that
/// it cannot read, or whose fields are not the game's. Link Syncscope::netcore_replay for it.
///
///     std::ios::sync_with_stdio(false); // Or std::cin reads a byte at a time.
///     answerReplay(game, std::cin, std::cout);
void answerReplay(const Game& game, std::istream& steps, std::ostream& answers);

} // namespace syncscope::netcore

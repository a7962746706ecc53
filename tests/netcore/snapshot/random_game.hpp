#pragma once

#include "rig.hpp"

#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::test {

/// Fields of every type, range, layer and visibility.
Description randomGame(netcore::Random& random);
netcore::CodecSettings randomSettings(netcore::Random& random);

/// One tick's worth of spawns, removals, jumps, moves, extreme values and changes of interest.
void stir(Rig& rig, const Description& game, netcore::Random& random);

/// How many seeds a property runs: `usual`, or what SYNCSCOPE_SEEDS says.
std::uint64_t seedCount(std::uint64_t usual);

} // namespace syncscope::test

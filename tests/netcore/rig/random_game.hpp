#pragma once

#include "netcore/rig/codec_rig.hpp"

#include <syncscope/netcore/sim/random.hpp>

namespace syncscope::test {

/// Fields of every type, range, layer and visibility.
Description randomGame(netcore::Random& random);
netcore::CodecSettings randomSettings(netcore::Random& random);

/// One tick's worth of spawns, removals, jumps, moves, extreme values and changes of interest.
void stir(CodecRig& rig, const Description& game, netcore::Random& random);

} // namespace syncscope::test

#pragma once

#include <syncscope/recorder/match.hpp>

namespace syncscope::fuzz {

/// A short match of the C game on a bad link, with both sides. It is played once.
const recorder::Match& sampleMatch();

/// Does to a recording what `verify`, `analyze`, `tune` and `report` do.
void examine(const std::filesystem::path& recording);

} // namespace syncscope::fuzz

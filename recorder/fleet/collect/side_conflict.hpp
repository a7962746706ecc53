#pragma once

#include <syncscope/recorder/slice.hpp>

namespace syncscope::recorder::collect {

struct FiledSide {
    const Piece* piece = nullptr;
    bool ofPlayer = false;
};

/// Why readers could not take these sides as one match, whatever records they come to have; empty
/// if they can.
std::string conflictAmong(std::vector<FiledSide> sides);

} // namespace syncscope::recorder::collect

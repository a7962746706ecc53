#pragma once

// Any record as a line of text.

#include "state/formatting.hpp"

namespace syncscope::inspector {

/// Such as "input", or "message" for a packet of a game over a stream.
QString recordKindText(const Match& match, RecordKind kind);

/// What a record says besides its time, tick and client. It is raw UTF-8, with ids in full.
std::string recordText(const Match& match, const Record& record);

} // namespace syncscope::inspector

#pragma once

#include "state/session.hpp"

namespace syncscope::inspector {

/// Selects the client of this name, and the entity at the playhead of this name or number, or else
/// the next whose kind, name or label contains the text in any case. Returns whether it found any.
bool selectByName(Session& session, const QString& text);

} // namespace syncscope::inspector

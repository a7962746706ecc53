#pragma once

namespace syncscope::recorder {

struct MatchParts;

/// Gives all sides of a match one description, and adapts the records of those that had another.
/// Throws an Error that names the field if two sides truly conflict.
void unifySides(MatchParts& match);

} // namespace syncscope::recorder

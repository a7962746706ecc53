#pragma once

#include <QString>

namespace syncscope::inspector {

/// Each number of 18 to 20 digits that stands as a word, as a hashed id does, becomes an ellipsis
/// and its last six digits. Shorter ones, such as Steam ids, stay, and so does an option's value.
QString withShortIds(QString text);

/// plainText() shortens ids, and this keeps every digit: for the game's own words, and for values
/// to be copied.
QString exactText(std::string_view text);

/// What to look for when a user types some text, which may be a short id.
QString searchedFor(const QString& typed);

} // namespace syncscope::inspector

#pragma once

// A merged file or a clip notes the inputs that could not be read in a setting of every piece.

#include <syncscope/recorder/recording_file.hpp>

#include <optional>
#include <string>

namespace syncscope::recorder {

inline constexpr const char* kLeftOutSetting = "syncscope.left_out";

/// The names of the files that this one was made without.
inline std::optional<std::string> leftOutOf(const RecordingFile& file) {
    for (const Piece& piece : file.pieces()) {
        if (const auto note = piece.info.settings.find(kLeftOutSetting);
            note != piece.info.settings.end()) {
            return note->second;
        }
    }
    return std::nullopt;
}

} // namespace syncscope::recorder

#pragma once

#include <syncscope/recorder/recording_file.hpp>

namespace syncscope::recorder {

inline constexpr std::string_view kDamageReason = "the file was damaged";

/// The slice's readable records, with one gap in the place of the others. It adds a line to
/// `problems` for each kind of record that is damaged.
RecordLog salvageSlice(const RecordingFile& file, const StoredSlice& slice,
                       std::vector<std::string>& problems);

} // namespace syncscope::recorder

#pragma once

// What `verify` says of a recording's depth: what it can find, and what to record next.

#include "diagnosis/findings/recording_depth.hpp"

#include <syncscope/recorder/text/json_writer.hpp>

namespace syncscope::cli {

void writeDepth(recorder::JsonWriter& json, const recorder::diagnosis::RecordingDepth& depth);
std::string depthText(const recorder::diagnosis::RecordingDepth& depth);

} // namespace syncscope::cli

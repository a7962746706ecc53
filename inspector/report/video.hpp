#pragma once

#include "report/video_frames.hpp"

namespace syncscope::inspector {

/// Throws a UsageError unless the file is a .gif or an .mp4 that may last so long, and an Error
/// that says how to get ffmpeg if there is none.
void checkVideo(const VideoScript& script, const QString& file);

/// The file appears whole, or not at all. It blocks, and throws an Error or Cancelled.
void saveVideo(const VideoScript& script, const QString& file, bool overwrite,
               const recorder::Progress& progress);

} // namespace syncscope::inspector

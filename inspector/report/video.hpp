#pragma once

#include "report/video_frames.hpp"

namespace syncscope::inspector {

/// The path of ffmpeg. Throws an Error that says how to get it.
QString findFfmpeg();

/// Throws a UsageError unless the file is a .gif or an .mp4 that may last as long as the range.
void checkVideo(const QString& file, TimeRange range, double speed);

/// The file appears whole, or not at all. It blocks, and throws an Error or Cancelled.
void saveVideo(const VideoScript& script, const QString& file, bool overwrite,
               const recorder::Progress& progress);

} // namespace syncscope::inspector

#pragma once

// Exports that have options, and are written in the background.

#include "report/video_frames.hpp"

namespace syncscope::inspector {

class ArenaPanel;
class MainWindow;

/// Of the selected range, or else of what the time axes show.
void askToExportClip(MainWindow& window);
/// Of the selected range, or else of the match: as HTML, PDF, Markdown, CSV or JSON.
void askToExportReport(MainWindow& window);
void askToExportVideo(MainWindow& window);
/// Of the chosen finding, as `syncscope repro` writes it.
void askToExportRepro(MainWindow& window);

/// A video of a range, as the arena shows it now.
VideoScript videoScriptOf(const Session& session, const ArenaPanel& arena, TimeRange range);

} // namespace syncscope::inspector

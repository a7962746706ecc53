#pragma once

// Files that the window writes. Each appears whole, or not at all.

#include <QString>
#include <functional>

class QWidget;

namespace syncscope::inspector {

class MainWindow;

/// Asks for a file's name, without blocking, and calls `save` with it. An Error that `save` throws
/// is told in the status bar. `filters` are as QFileDialog takes them.
void askToSave(MainWindow& window, const QString& title, const QString& suggestion,
               const QStringList& filters, std::function<void(const QString&)> save);

/// As a PNG. Throws an Error.
void savePicture(QWidget& widget, const QString& file, bool overwrite);

/// Of the selected range, or else of what the time axes show.
void askToExportClip(MainWindow& window);
/// Of the selected range, or else of the match: as HTML, PDF, Markdown, CSV or JSON.
void askToExportReport(MainWindow& window);
void askToExportPicture(MainWindow& window);
/// The chart that was last clicked, or else the first: as CSV, SVG or PNG.
void askToExportChart(MainWindow& window);

} // namespace syncscope::inspector

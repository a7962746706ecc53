#pragma once

// Files that the window writes. Each appears whole, or not at all.

#include <QString>
#include <functional>

class QWidget;

namespace syncscope::inspector {

class MainWindow;
class Session;

/// Throws an Error.
void saveBytes(const QByteArray& bytes, const QString& file, bool overwrite);

/// Beside the recording, and named after it.
QString suggestedName(const Session& session, const QString& ending);

/// Asks for a file's name, without blocking, and calls `save` with it. An Error that `save` throws
/// is told in the status bar. `filters` are as QFileDialog takes them.
void askToSave(MainWindow& window, const QString& title, const QString& suggestion,
               const QStringList& filters, std::function<void(const QString&)> save);

/// As a PNG. Throws an Error.
void savePicture(QWidget& widget, const QString& file, bool overwrite);

void askToExportPicture(MainWindow& window);
/// The chart that was last clicked, or else the first: as CSV, SVG or PNG.
void askToExportChart(MainWindow& window);

} // namespace syncscope::inspector

#pragma once

#include <QStringList>

namespace syncscope::inspector {

class MainWindow;

/// Asks for logs, tables or a capture, and then as below.
void askToImport(MainWindow& window);

/// Asks what the files do not say themselves, imports them in the background and opens the result.
/// `problem` is what stopped them from opening as they are, if anything did. With `joining`, it
/// offers to make them a part of the open match.
void askHowToImport(MainWindow& window, const QStringList& files, const QString& problem,
                    bool joining);

} // namespace syncscope::inspector

#pragma once

#include <QString>

namespace syncscope::inspector {

class MainWindow;

/// Has the sample game play a match in the background, and opens it.
void playDemo(MainWindow& window, const QString& game = "syncscope-moba");

} // namespace syncscope::inspector

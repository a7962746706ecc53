#pragma once

// The window's small dialogs. None blocks: each acts when it is accepted.

#include <QString>

#include <functional>

namespace syncscope::inspector {

class MainWindow;

void askWhereToGo(MainWindow& window);
void askForEntity(MainWindow& window);
void askForBookmark(MainWindow& window);
void askForFolder(MainWindow& window, const QString& title,
                  std::function<void(const QString&)> chosen);
void showKeys(MainWindow& window);
void showAbout(MainWindow& window);

} // namespace syncscope::inspector

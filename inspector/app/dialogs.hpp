#pragma once

// The window's small dialogs. None blocks: each acts when it is accepted.

namespace syncscope::inspector {

class MainWindow;

void askWhereToGo(MainWindow& window);
void askForEntity(MainWindow& window);
void askForBookmark(MainWindow& window);
void showKeys(MainWindow& window);
void showAbout(MainWindow& window);

} // namespace syncscope::inspector

#pragma once

namespace syncscope::inspector {

class MainWindow;

/// Makes the window's menus and keys from the one table of all that it can do, which the list of
/// keys is made from too. Each QAction's object name is its text.
void addActionTable(MainWindow& window);

} // namespace syncscope::inspector

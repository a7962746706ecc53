#pragma once

// The inbox beside a main window, which shows the matches that are chosen in it.

#include "inbox/inbox_window.hpp"

namespace syncscope::inspector {

class MainWindow;

/// It lives until it is closed, or as long as `window`.
InboxWindow& showInbox(MainWindow& window, const std::vector<std::filesystem::path>& inputs);
void browseToInbox(MainWindow& window);

} // namespace syncscope::inspector

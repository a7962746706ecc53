#pragma once

#include <string_view>

namespace syncscope::moba {

/// One line on standard error, safe for a terminal whatever it quotes.
void printMessage(std::string_view message);

/// Rewrites a line of progress, if standard error is a terminal. An empty text clears it.
void showProgress(std::string_view text);

/// From now on, the signals below no longer end the program.
void watchSignals();
/// Whether SIGINT, SIGTERM or SIGHUP has come.
bool stopRequested();
/// Whether SIGUSR1 has come since the last call.
bool takeMarkRequest();

} // namespace syncscope::moba

#pragma once

namespace syncscope::inspector {

class Session;

/// Runs `syncscope-inspector`, and returns its exit code. Throws an Error or a UsageError.
int runProgram(int argc, char** argv);

/// Runs the event loop until nothing is being read and all is drawn, or the time is up.
bool settle(Session& session, int mostMilliseconds);

} // namespace syncscope::inspector

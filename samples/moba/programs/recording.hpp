#pragma once

#include "programs/arguments.hpp"

#include <syncscope/recorder/recorder.hpp>

namespace syncscope::moba {

/// The file that `--record` names, if any. It is made only when its first side is added, so that a
/// program that fails to start leaves nothing behind.
class Recording {
public:
    /// Throws an Error if the file exists and `--force` is not given.
    explicit Recording(const Arguments& args);

    /// Null without `--record`.
    Tap* addSide(const SideInfo& side);
    /// Tells the user of each new problem.
    void poll();
    Exit finish();

private:
    void report(const recorder::RecorderStatus& status);

    std::filesystem::path file_;
    recorder::RecorderOptions options_;
    std::optional<recorder::Recorder> recorder_;
    std::string reportedProblem_;
};

/// Throws an Error if the file exists, unless `force` is set.
void refuseToOverwrite(const std::filesystem::path& file, bool force);

} // namespace syncscope::moba

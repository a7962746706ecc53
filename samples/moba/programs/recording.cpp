#include "programs/recording.hpp"

#include "programs/console.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::moba {

Recording::Recording(const Arguments& args) : file_(args.record) {
    refuseToOverwrite(file_, args.force);
    options_.overwrite = args.force;
    options_.queue.waitWhenFull = args.program == Program::Match && !args.match.live;
}

Tap* Recording::addSide(const SideInfo& side) {
    if (file_.empty()) {
        return nullptr;
    }
    if (!recorder_) {
        recorder_.emplace(file_, options_);
    }
    return &recorder_->addSide(side);
}

void Recording::poll() {
    if (recorder_) {
        report(recorder_->status());
    }
}

Exit Recording::finish() {
    if (!recorder_) {
        return Exit::Done;
    }
    const recorder::RecorderStatus status = recorder_->finish();
    report(status);
    if (status.failing && status.problem.ends_with("the recording is lost")) {
        printMessage(file_.string() + " is lost: nothing of the match was saved");
        return Exit::Failed;
    }
    if (status.failing || status.droppedRecords > 0) {
        printMessage(fmt::format("{} is incomplete: {} records were dropped", file_.string(),
                                 status.droppedRecords));
        return Exit::Incomplete;
    }
    return Exit::Done;
}

void Recording::report(const recorder::RecorderStatus& status) {
    if (!status.problem.empty() && status.problem != reportedProblem_) {
        reportedProblem_ = status.problem;
        printMessage(status.problem);
    }
}

void refuseToOverwrite(const std::filesystem::path& file, bool force) {
    std::error_code ignored;
    if (!force && exists(symlink_status(file, ignored))) {
        throw Error(file.string() + " exists; give --force to overwrite it");
    }
}

} // namespace syncscope::moba

#pragma once

#include "state/jobs.hpp"

#include <syncscope/recorder/internal/triage.hpp>

#include <QElapsedTimer>
#include <QTimer>

namespace syncscope::inspector {

/// The triage of some folders, which it keeps up to date in the background; or that of an index.
class Inbox {
public:
    static constexpr std::int64_t kMarksListed = 2000;

    /// `changed` is called on the GUI thread whenever anything below may have changed.
    Inbox(std::vector<std::filesystem::path> inputs, std::function<void()> changed);

    [[nodiscard]] const recorder::Triage& triage() const { return triage_; }
    [[nodiscard]] const std::vector<recorder::TriageMark>& marks() const { return marks_; }
    /// Why the last attempt to do something failed; empty if it did not.
    [[nodiscard]] const QString& problem() const { return problem_; }
    /// It has looked at the files, and shows what it found there.
    [[nodiscard]] bool settled() const { return looked_ && jobs_.idle(); }

    /// `saved` is called on the GUI thread once `change` has been made.
    void changeIndex(std::function<void(recorder::TriageIndex&)> change,
                     std::function<void()> saved);
    void findFiles(const std::string& matchId,
                   std::function<void(std::vector<std::filesystem::path>)> found);

private:
    void update();
    void read();
    [[nodiscard]] Jobs::Failure failure();

    std::vector<std::filesystem::path> folders_; ///< None for an index that is only read.
    std::filesystem::path index_;
    std::function<void()> changed_;
    recorder::Triage triage_;
    std::vector<recorder::TriageMark> marks_;
    std::vector<std::string> notesOnFiles_;
    QString problem_;
    bool looked_ = false;
    QTimer timer_;
    Jobs jobs_;
    Job updating_;
    Job reading_;
    Job finding_;
    std::vector<Job> marking_;
};

} // namespace syncscope::inspector

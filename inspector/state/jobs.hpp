#pragma once

// Slow work off the GUI thread. All of this is used on the GUI thread.

#include <syncscope/recorder/analysis/progress.hpp>

#include <QObject>
#include <QString>
#include <memory>
#include <optional>
#include <vector>

class QThreadPool;

namespace syncscope::inspector {

/// A handle on work. Dropping or replacing it cancels the work, so no stale result ever arrives.
class Job {
public:
    Job() = default;
    Job(Job&&) = default;
    Job& operator=(Job&& other) noexcept;
    ~Job();

    [[nodiscard]] bool running() const;

private:
    friend class Jobs;
    struct State;
    std::shared_ptr<State> state_;
};

/// Gives the gaps in the heap back to the system, where the C library would keep them.
void releaseFreeMemory();

class Jobs {
public:
    /// What is left to do on the GUI thread.
    using Finish = std::function<void()>;
    /// Runs on another thread, so it must own all that it reads.
    using Work = std::function<Finish(const recorder::Progress&)>;
    /// Gets the message of what the work threw, or "cancelled" if the user cancelled it.
    using Failure = std::function<void(const QString&)>;

    Jobs();
    /// Cancels all work, and waits for it.
    ~Jobs();

    /// Work with a title is shown to the user, who may cancel it.
    [[nodiscard]] Job start(const QString& title, Work work, Failure failed);

    struct Status {
        QString title;
        double share = 0;
    };

    /// Of the newest work that has a title.
    [[nodiscard]] std::optional<Status> status() const;
    void cancelShown();
    [[nodiscard]] bool idle() const;

private:
    [[nodiscard]] std::shared_ptr<Job::State> shown() const;

    class Inbox;
    std::unique_ptr<Inbox> inbox_;
    std::unique_ptr<QThreadPool> pool_;
    std::vector<std::shared_ptr<Job::State>> states_;
};

} // namespace syncscope::inspector

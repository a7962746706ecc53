#include "state/jobs.hpp"

#include <QCoreApplication>
#include <QThreadPool>
#include <atomic>
#include <deque>
#include <mutex>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace syncscope::inspector {
namespace {

/// Long work, such as the diagnosis, must not keep the short reads of the views waiting.
constexpr int kJobThreads = 6;

/// ThreadSanitizer cannot see the locks inside Qt. So a job passes to its thread through this, and
/// back through the inbox's mutex.
std::atomic<std::uint64_t> jobsStarted = 0;

} // namespace

/// Runs on the window's thread what any thread posts.
class Jobs::Inbox : public QObject {
public:
    ~Inbox() override {
        while (take()) {
        }
    }

    void post(Finish finish) {
        const std::scoped_lock lock(mutex_);
        waiting_.push_back(std::move(finish));
        QCoreApplication::postEvent(this, new QEvent(QEvent::User));
    }

private:
    void customEvent(QEvent* /*event*/) override { take()(); }

    Finish take() {
        const std::scoped_lock lock(mutex_);
        Finish first;
        if (!waiting_.empty()) {
            first = std::move(waiting_.front());
            waiting_.pop_front();
        }
        return first;
    }

    std::mutex mutex_;
    std::deque<Finish> waiting_; ///< One for each event that is on its way.
};

struct Job::State {
    QString title;
    Jobs::Failure failed;
    std::atomic<bool> over = false; ///< Finished or cancelled: nothing more will be delivered.
    std::atomic<double> share = 0;
};

Job& Job::operator=(Job&& other) noexcept {
    const Job replaced(std::move(*this));
    state_ = std::move(other.state_);
    return *this;
}

Job::~Job() {
    if (state_) {
        state_->over = true;
    }
}

bool Job::running() const {
    return state_ && !state_->over;
}

void releaseFreeMemory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

Jobs::Jobs() : pool_(std::make_unique<QThreadPool>()) {
    inbox_ = std::make_unique<Inbox>();
    pool_->setMaxThreadCount(kJobThreads);
#ifdef __GLIBC__
    // With a heap for each thread, each would grow to the size of the cache that they take turns
    // to fill.
    mallopt(M_ARENA_MAX, 2);
#endif
}

Jobs::~Jobs() {
    for (const auto& state : states_) {
        state->over = true;
    }
    pool_->waitForDone();
}

Job Jobs::start(const QString& title, Work work, Failure failed) {
    std::erase_if(states_, [](const auto& each) { return each->over.load(); });
    const auto state = states_.emplace_back(std::make_shared<Job::State>());
    state->title = title;
    state->failed = std::move(failed);
    std::function<void()> task = [inbox = inbox_.get(), state, work = std::move(work)]() mutable {
        (void)jobsStarted.load();
        Finish finish;
        try {
            if (!state->over) {
                finish = work([&](double share) {
                    state->share = share;
                    return !state->over;
                });
            }
        } catch (const std::exception& error) {
            finish = [state, message = QString::fromUtf8(error.what())] { state->failed(message); };
        }
        work = nullptr;
        inbox->post([state, finish = std::move(finish)] {
            if (!state->over.exchange(true) && finish) {
                finish();
            }
        });
    };
    ++jobsStarted;
    pool_->start(std::move(task));
    Job job;
    job.state_ = state;
    return job;
}

std::shared_ptr<Job::State> Jobs::shown() const {
    const auto found = std::find_if(states_.rbegin(), states_.rend(), [](const auto& state) {
        return !state->over && !state->title.isEmpty();
    });
    return found == states_.rend() ? nullptr : *found;
}

std::optional<Jobs::Status> Jobs::status() const {
    const auto state = shown();
    return state ? std::optional(Status{state->title, state->share}) : std::nullopt;
}

void Jobs::cancelShown() {
    if (const auto state = shown()) {
        state->over = true;
        state->failed(recorder::Cancelled().what());
    }
}

bool Jobs::idle() const {
    return std::ranges::all_of(states_, [](const auto& state) { return state->over.load(); });
}

} // namespace syncscope::inspector

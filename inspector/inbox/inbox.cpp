#include "inbox/inbox.hpp"

#include "state/formatting.hpp"

#include <algorithm>

namespace syncscope::inspector {
namespace {

using namespace std::chrono_literals;
using recorder::TriageIndex;

constexpr std::chrono::milliseconds kInboxPoll = 2s;
/// A live recording changes every second, and is diagnosed once it has stopped.
constexpr Micros kQuietBeforeTriage = 3s;
/// Reading a large index again takes at most this share of the time.
constexpr int kPollsPerReading = 5;

} // namespace

Inbox::Inbox(std::vector<std::filesystem::path> inputs, std::function<void()> changed)
    : changed_(std::move(changed)) {
    if (TriageIndex::isIndex(inputs.at(0))) {
        index_ = inputs[0];
    } else {
        index_ = TriageIndex::usualPlace(inputs[0]);
        folders_ = std::move(inputs);
    }
    QObject::connect(&timer_, &QTimer::timeout, [this] {
        if (!updating_.running()) {
            update();
        } else if (!reading_.running()) {
            read();
        }
    });
    timer_.start(kInboxPoll);
    update();
}

Jobs::Failure Inbox::failure() {
    return [this](const QString& message) {
        problem_ = plainText(message.toStdString());
        looked_ = true;
        changed_();
    };
}

void Inbox::update() {
    const auto work = [this, index = index_,
                       folders = folders_](const recorder::Progress& progress) -> Jobs::Finish {
        recorder::UpdateCounts counts;
        if (!folders.empty()) {
            counts = TriageIndex(index).update(
                folders, {.quietFor = kQuietBeforeTriage, .progress = progress});
        }
        return [this, notes = std::move(counts.notes)] {
            notesOnFiles_ = notes;
            problem_.clear();
            looked_ = true;
            read();
        };
    };
    updating_ = jobs_.start({}, work, failure());
}

void Inbox::read() {
    const auto work = [this, file = index_](const recorder::Progress&) -> Jobs::Finish {
        QElapsedTimer clock;
        clock.start();
        TriageIndex index(file);
        recorder::Triage triage = index.read();
        std::vector<recorder::TriageMark> marks = index.marks(kMarksListed);
        const std::chrono::milliseconds took(clock.elapsed());
        return [this, triage = std::move(triage), marks = std::move(marks), took]() mutable {
            triage_ = std::move(triage);
            std::ranges::copy(notesOnFiles_, std::back_inserter(triage_.notes));
            marks_ = std::move(marks);
            timer_.start(std::max(kInboxPoll, kPollsPerReading * took));
            changed_();
        };
    };
    reading_ = jobs_.start({}, work, failure());
}

void Inbox::changeIndex(std::function<void(TriageIndex&)> change, std::function<void()> saved) {
    const auto work = [this, file = index_, change = std::move(change),
                       saved = std::move(saved)](const recorder::Progress&) -> Jobs::Finish {
        TriageIndex index(file);
        change(index);
        return [this, saved] {
            saved();
            read();
        };
    };
    std::erase_if(marking_, [](const Job& job) { return !job.running(); });
    marking_.push_back(jobs_.start({}, work, failure()));
}

void Inbox::findFiles(const std::string& matchId,
                      std::function<void(std::vector<std::filesystem::path>)> found) {
    const auto work = [index = index_, matchId,
                       found = std::move(found)](const recorder::Progress&) -> Jobs::Finish {
        std::vector<std::filesystem::path> files = TriageIndex(index).filesOf(matchId);
        if (files.empty()) {
            throw Error("the files of match " + matchId + " are gone");
        }
        return [found, files = std::move(files)] { found(files); };
    };
    finding_ = jobs_.start({}, work, failure());
}

} // namespace syncscope::inspector

#include "write/side_queue.hpp"

#include "store/headers.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kQueueFull = "the recorder's queue was full";
constexpr std::string_view kTooLarge = "a record took more than half of the recorder's queue";
constexpr std::string_view kFaulty = "the game gave invalid records";
constexpr std::string_view kNotWritten = "the recording could not be written";

/// A slice that no later record has ended is written after this, so a crash loses under 2 s.
constexpr auto kLongestWait = 1050ms;

/// Of the names that wait for a failed write to succeed. Further ones count as dropped.
constexpr std::size_t kMostUnwrittenNameBytes = 4'000'000;

std::size_t queueBytesFor(const SideInfo& side, const QueueOptions& options) {
    constexpr std::size_t kLeast = 4096;
    constexpr std::size_t kMost = 1'000'000'000;
    if (options.bytes == 0) {
        return side.role == SideRole::Server ? 8'000'000 : 2'000'000;
    }
    if (options.bytes < kLeast || options.bytes > kMost) {
        throw UsageError(fmt::format("a recorder's queue takes from {} to {} bytes, not {}", kLeast,
                                     kMost, options.bytes));
    }
    return options.bytes;
}

const SideInfo& checked(const SideInfo& side) {
    checkPiece({.info = side});
    return side;
}

} // namespace

void Loss::add(const Record& record, std::uint64_t order, std::string_view reason) {
    const Time time =
        std::clamp(timeOf(record), Time(Micros(-kMaxMagnitude)), Time(Micros(kMaxMagnitude)));
    Gap lost{
        .time = time, .until = time, .kinds = RecordSet::of({kindOf(record)}).bits, .dropped = 1};
    if (const Gap* gap = std::get_if<Gap>(&record); gap != nullptr && reason != kFaulty) {
        lost = *gap;
    }
    if (!gap_) {
        gap_ = Gap{.time = lost.time, .until = lost.until, .reason = reason, .order = order};
    }
    gap_->time = std::min(gap_->time, lost.time);
    gap_->until = std::max(gap_->until, lost.until);
    gap_->order = std::min(gap_->order, order);
    gap_->kinds |= lost.kinds;
    gap_->dropped += lost.dropped;
}

SideQueue::SideQueue(const SideInfo& side, const QueueOptions& options, SharedStatus& status,
                     Store store)
    : queue_(queueBytesFor(side, options)), status_(status), waitWhenFull_(options.waitWhenFull),
      heldNames_(queueBytesFor(side, options) / 8), slicer_(checked(side)), messages_(side),
      store_(std::move(store)) {}

void SideQueue::record(const Record& record) noexcept {
    if (closed_.load(std::memory_order_relaxed)) {
        return;
    }
    if (!status_.owner.isThisOne()) {
        status_.droppedRecords.fetch_add(1, std::memory_order_relaxed);
        return;
    }
    if (holdsNames_ && queue_.isHalfEmpty() && pushGap()) {
        // They take an eighth of the queue at most, so they fit.
        releaseNames(timeOf(record), [this](const Record& name) {
            queue_.push(name, sizeOf(name), orderOf(name));
        });
    }
    const std::uint64_t order = nextOrder_++;
    const std::size_t bytes = sizeOf(record);
    const bool couldHold = queue_.couldHold(bytes);
    while (!couldHold || !pushGap() || !queue_.push(record, bytes, order)) {
        status_.wakeWriter.notify_one();
        if (!couldHold || !waitWhenFull_) {
            lastRefused_ = timeOf(record);
            if (kindOf(record) == RecordKind::Name && heldNames_.push(record, bytes, order)) {
                holdsNames_ = true;
                return;
            }
            overflow_.add(record, order, couldHold ? kQueueFull : kTooLarge);
            status_.droppedRecords.fetch_add(1, std::memory_order_relaxed);
            return;
        }
        std::this_thread::sleep_for(1ms);
    }
    if (queue_.isFilling()) {
        status_.wakeWriter.notify_one();
    }
}

bool SideQueue::pushGap() {
    // After an overflow, wait for real room: one long gap is of more use than many short ones.
    if (overflow_.any() && queue_.isHalfEmpty() &&
        queue_.push(overflow_.gap(), sizeOf(overflow_.gap()), overflow_.gap().order)) {
        overflow_.clear();
    }
    return !overflow_.any();
}

void SideQueue::releaseNames(Time time, const std::function<void(const Record&)>& pass) {
    const auto release = [&](const Record& held) {
        NameEntry name = std::get<NameEntry>(held);
        name.time = time;
        name.order = nextOrder_++;
        pass(name);
    };
    heldNames_.drain(std::cref(release)); // By reference, so that nothing is allocated.
    holdsNames_ = false;
}

double SideQueue::pump() {
    const double share = queue_.drain([&](const Record& record) { take(record); });
    const auto now = std::chrono::steady_clock::now();
    if (!due_ &&
        (!slicer_.empty() || faulty_.any() || unwritten_.any() || !unwrittenNames_.empty())) {
        due_ = now + kLongestWait;
    }
    if (due_ && now >= *due_) {
        flush();
    }
    return share;
}

void SideQueue::close() {
    closed_ = true;
    pump();
    if (overflow_.any()) {
        take(overflow_.gap());
        overflow_.clear();
    }
    releaseNames(lastRefused_, [this](const Record& name) { take(name); });
    flush();
}

void SideQueue::confirm() {
    unconfirmed_.clear();
    unconfirmedRecords_ = 0;
    unconfirmedNames_.clear();
}

void SideQueue::revoke() {
    if (unconfirmed_.any()) {
        unwritten_.add(unconfirmed_.gap(), unconfirmed_.gap().order, kNotWritten);
        status_.droppedRecords += unconfirmedRecords_;
    }
    for (const Record& name : unconfirmedNames_.records()) {
        unwrittenNames_.add(name);
    }
    confirm();
}

void SideQueue::take(Record record) {
    messages_.number(record); // A faulty message crossed the stream too.
    if (const std::string fault = slicer_.faultOf(record); !fault.empty()) {
        status_.report("dropped " + fault);
        ++status_.droppedRecords;
        faulty_.add(record, orderOf(record), kFaulty);
        return;
    }
    if (const Gap* gap = std::get_if<Gap>(&record)) {
        status_.report(fmt::format("dropped {} records: {}", gap->dropped, gap->reason));
    }
    if (slicer_.endsBefore(record)) {
        flush();
    }
    slicer_.add(record);
}

void SideQueue::flush() {
    due_.reset();
    for (Loss* loss : {&unwritten_, &faulty_}) {
        if (loss->any()) {
            slicer_.add(loss->gap());
            loss->clear();
        }
    }
    for (const Record& name : unwrittenNames_.records()) {
        slicer_.add(name);
    }
    unwrittenNames_.clear();
    if (slicer_.empty()) {
        return;
    }
    for (const Record& record : slicer_.records()) {
        if (kindOf(record) == RecordKind::Name &&
            unconfirmedNames_.bytes() < kMostUnwrittenNameBytes) {
            unconfirmedNames_.add(record);
            continue;
        }
        unconfirmed_.add(record, orderOf(record), kNotWritten);
        unconfirmedRecords_ += kindOf(record) == RecordKind::Gap ? 0 : 1;
    }
    try {
        store_(slicer_);
    } catch (const std::exception& error) {
        status_.report(error.what());
        status_.failing = true;
        revoke();
    }
    slicer_.clear();
}

} // namespace syncscope::recorder

#pragma once

#include "store/slicer.hpp"
#include "write/message_counter.hpp"
#include "write/record_queue.hpp"
#include "write/shared_status.hpp"

#include <syncscope/schema/tap.hpp>

namespace syncscope::recorder {

/// Dropped records, added up into one Gap.
class Loss {
public:
    /// `reason` outlives this. A Gap that is itself lost passes on what it says.
    void add(const Record& record, std::uint64_t order, std::string_view reason);
    [[nodiscard]] bool any() const { return gap_.has_value(); }
    [[nodiscard]] const Gap& gap() const { return *gap_; }
    void clear() { gap_.reset(); }

private:
    std::optional<Gap> gap_;
};

/// One side's way from the game's thread into slices. Whatever is dropped on the way, by a full
/// queue, a faulty record or a failed write, becomes a Gap. Names are given only once and count
/// for the whole match, so those are held back and recorded when there is room again.
class SideQueue : public Tap {
public:
    /// Stores a slice, or throws. It counts as lost until confirm().
    using Store = std::function<void(const Slicer&)>;

    SideQueue(const SideInfo& side, const QueueOptions& options, SharedStatus& status, Store store);

    /// On the game's thread.
    void record(const Record& record) noexcept override;

    /// On the writer's thread: stores the slices that are due. Returns the share of the queue
    /// that it took in.
    double pump();

    /// On the writer's thread, once the game's has stopped: stores the rest. Calling it again
    /// stores the Gap for what has been revoked since.
    void close();

    /// On the writer's thread: the slices stored since the last of these calls are safe, or lost.
    void confirm();
    void revoke();

    /// Whether the recording holds, or has a Gap for, all that was stored.
    [[nodiscard]] bool isAccountedFor() const {
        return !unconfirmed_.any() && !unwritten_.any() && unconfirmedNames_.empty() &&
               unwrittenNames_.empty();
    }

private:
    /// Queues the Gap of an overflow, if there is one. Returns whether none is left waiting.
    bool pushGap();
    /// Passes the held names on, as records of that time.
    void releaseNames(Time time, const std::function<void(const Record&)>& pass);
    void take(Record record);
    void flush();

    RecordQueue queue_;
    SharedStatus& status_;
    const bool waitWhenFull_;
    std::atomic<bool> closed_ = false;

    // The game's thread owns these until close().
    std::uint64_t nextOrder_ = 0;
    Loss overflow_;
    RecordQueue heldNames_; ///< An eighth of the queue's size.
    bool holdsNames_ = false;
    Time lastRefused_;

    // The writer's thread owns these.
    alignas(64) Slicer slicer_;
    MessageCounter messages_;
    Store store_;
    Loss faulty_;
    Loss unconfirmed_;
    std::uint64_t unconfirmedRecords_ = 0; ///< Of those, the ones not yet counted as dropped.
    Loss unwritten_;
    RecordLog unconfirmedNames_;
    RecordLog unwrittenNames_;
    std::optional<std::chrono::steady_clock::time_point> due_;
};

} // namespace syncscope::recorder

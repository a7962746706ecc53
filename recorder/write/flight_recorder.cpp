#include <syncscope/recorder/flight_recorder.hpp>

#include "write/flight_buffer.hpp"
#include "write/side_queue.hpp"
#include "write/writer_thread.hpp"

#include <syncscope/schema/error.hpp>

#include <cmath>
#include <utility>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kWaitingClips = 4;

const FlightOptions& checkedOptions(const FlightOptions& options) {
    constexpr Micros kLongest = std::chrono::hours(24);
    for (const Micros time : {options.keep, options.after, options.correctionPause}) {
        if (time < Micros(0) || time > kLongest) {
            throw UsageError("a flight recorder's times must be from 0 to 24 hours");
        }
    }
    if (options.keep == Micros(0) || options.memoryBytes == 0 || options.clipBytes == 0) {
        throw UsageError(
            "a flight recorder's duration, memory limit and clip size must all be above 0");
    }
    return options;
}

} // namespace

struct FlightRecorder::Impl : Tap {
    /// A clip that waits for the seconds after its mark.
    struct Due {
        Micros mark;
        std::chrono::steady_clock::time_point deadline; ///< In case the game's time stands still.
    };

    Impl(const SideInfo& side, const FlightOptions& flightOptions)
        : options(checkedOptions(flightOptions)), log(side),
          queue(side, options.queue, status, [this](const Slicer& slicer) { keep(slicer); }),
          thread(status, [this](auto /*next*/) { return work(); }, [this] { end(); }) {}

    void record(const Record& record) noexcept override {
        queue.record(record);
        const Reconcile* reconcile = std::get_if<Reconcile>(&record);
        if (reconcile == nullptr || !reconcile->isCorrection() || !options.correctionThreshold ||
            !(reconcile->magnitude > *options.correctionThreshold) || isQuietAt(reconcile->time)) {
            return;
        }
        lastCorrectionMark = reconcile->time;
        correctionMark = Mark{.time = reconcile->time,
                              .client = reconcile->client,
                              .tick = reconcile->tick,
                              .source = MarkSource::Correction,
                              .text = "a correction above the threshold"};
        queue.record(*correctionMark);
    }

    /// The clock may have stepped back since the last mark. The times are not yet checked.
    [[nodiscard]] bool isQuietAt(Time time) const {
        const auto seconds = [](Time each) { return toSeconds(each.time_since_epoch()); };
        return lastCorrectionMark && std::abs(seconds(time) - seconds(*lastCorrectionMark)) <
                                         toSeconds(options.correctionPause) - 0.5e-6;
    }

    void keep(const Slicer& slicer) {
        const std::optional<Micros> mark = log.add(slicer);
        queue.confirm();
        status.failing = false;
        if (mark && !due) {
            due = Due{*mark,
                      std::chrono::steady_clock::now() + options.after + std::chrono::seconds(3)};
        }
        log.trim((due ? due->mark : log.now()) - options.keep, options.memoryBytes);
        if (due && log.now() >= due->mark + options.after) {
            makeClip();
        }
    }

    double work() {
        const double share = queue.pump();
        if (due && std::chrono::steady_clock::now() >= due->deadline) {
            makeClip();
        }
        return share;
    }

    void end() {
        queue.close();
        if (due) {
            makeClip();
        }
    }

    void makeClip() {
        try {
            Clip clip{log.clip(std::exchange(due, std::nullopt)->mark, options.clipBytes)};
            const std::scoped_lock lock(mutex);
            if (clips.size() == kWaitingClips) {
                throw Error("a clip was dropped: the game has not collected the previous four");
            }
            status.bytesWritten += clip.bytes.size();
            clips.push_back(std::move(clip));
        } catch (const std::exception& error) {
            status.report(error.what()); // The slices are kept, so this makes no gap.
        }
    }

    const FlightOptions options;
    SharedStatus status;

    // The game's thread owns these.
    std::optional<Mark> correctionMark;
    std::optional<Time> lastCorrectionMark;

    std::mutex mutex; ///< Guards `clips`.
    std::deque<Clip> clips;

    // The writer's thread owns these.
    FlightBuffer log;
    std::optional<Due> due;

    SideQueue queue;
    WriterThread thread; ///< Last, so that it starts after the rest and ends before it.
};

FlightRecorder::FlightRecorder(const SideInfo& info, const FlightOptions& options)
    : impl_(std::make_unique<Impl>(info, options)) {}

FlightRecorder::~FlightRecorder() {
    if (!impl_->status.owner.isThisOne()) {
        (void)impl_.release(); // Its thread is not in this process.
    }
}

Tap& FlightRecorder::tap() {
    return *impl_;
}

std::optional<Mark> FlightRecorder::takeCorrectionMark() {
    return std::exchange(impl_->correctionMark, std::nullopt);
}

std::optional<Clip> FlightRecorder::takeClip() {
    if (!impl_->status.owner.isThisOne()) {
        return std::nullopt;
    }
    const std::scoped_lock lock(impl_->mutex);
    if (impl_->clips.empty()) {
        return std::nullopt;
    }
    Clip clip = std::move(impl_->clips.front());
    impl_->clips.pop_front();
    return clip;
}

RecorderStatus FlightRecorder::status() const {
    return impl_->status.read();
}

void FlightRecorder::finish() {
    if (impl_->status.owner.isThisOne()) {
        impl_->thread.stop();
    }
}

} // namespace syncscope::recorder

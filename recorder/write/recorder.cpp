#include <syncscope/recorder/recorder.hpp>

#include "store/system.hpp"
#include "store/unified_description.hpp"
#include "write/live_file.hpp"
#include "write/side_queue.hpp"
#include "write/writer_thread.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {

struct Recorder::Impl {
    struct Side {
        Piece piece;
        std::unique_ptr<SideQueue> queue;
    };

    Impl(const std::filesystem::path& filePath, const RecorderOptions& recorderOptions,
         std::shared_ptr<DiskQuota> quota)
        : path(filePath), options(recorderOptions),
          file(path, options.overwrite, std::move(quota), status),
          thread(status, [this](auto next) { return work(next); }, [this] { end(); }) {}

    /// Takes over the sides that were added since the last call.
    void adoptSides() {
        const std::scoped_lock lock(mutex);
        while (queues.size() < sides.size()) {
            const Side& side = sides[queues.size()];
            file.addPiece(side.piece);
            queues.push_back(side.queue.get());
        }
    }

    /// Runs a write or a commit. If it fails, every side loses what was waiting for the commit.
    template <class Action>
    void attempt(Action action) {
        try {
            action();
        } catch (const std::exception& error) {
            status.report(error.what());
            status.failing = true;
            std::ranges::for_each(queues, &SideQueue::revoke);
        }
    }

    void commit() {
        attempt([&] {
            file.commit();
            std::ranges::for_each(queues, &SideQueue::confirm);
            status.failing = false;
            status.bytesWritten = file.bytes();
        });
    }

    void store(std::size_t piece, const Slicer& slicer) {
        attempt([&] { file.write(piece, slicer); });
        if (file.isCommitDue(WriterThread::Clock::now())) {
            commit();
        }
    }

    double work(WriterThread::Clock::time_point next) {
        adoptSides();
        double share = 0;
        for (SideQueue* queue : queues) {
            share = std::max(share, queue->pump());
        }
        if (file.isCommitDue(next)) {
            commit();
        }
        file.maintain();
        return share;
    }

    void end() {
        adoptSides();
        // If the first round fails only gaps are left to write, for which there may still be room.
        for (int round = 0; round < 2; ++round) {
            std::ranges::for_each(queues, &SideQueue::close);
            commit();
        }
        std::vector<bool> ended;
        for (const SideQueue* queue : queues) {
            ended.push_back(queue->isAccountedFor());
        }
        file.finish(ended);
        status.failing = std::ranges::count(ended, false) > 0;
        status.bytesWritten = file.bytes();
    }

    const std::filesystem::path path;
    const RecorderOptions options;
    SharedStatus status;

    std::mutex mutex; ///< Guards the next two.
    std::vector<Side> sides;
    bool finished = false;

    // The writer's thread owns these.
    LiveFile file;
    std::vector<SideQueue*> queues;

    WriterThread thread; ///< Last, so that it starts after the rest and ends before it.
};

Recorder::Recorder(const std::filesystem::path& file, const RecorderOptions& options,
                   std::shared_ptr<DiskQuota> quota)
    : impl_(std::make_unique<Impl>(file, options, std::move(quota))) {}

Recorder::~Recorder() {
    if (!impl_->status.owner.isThisOne()) {
        // Its thread is not in this process, and its file is the parent's to close.
        (void)impl_.release();
    }
}

Tap& Recorder::addSide(const SideInfo& info) {
    Impl& impl = *impl_;
    if (!impl.status.owner.isThisOne()) {
        throw Error(kForkedProblem);
    }
    const std::scoped_lock lock(impl.mutex);
    if (impl.finished) {
        throw UsageError(utf8Of(impl.path) + ": the recording is finished");
    }
    const std::size_t number = impl.sides.size();
    if (number == kMaxPieces) {
        throw Error(
            fmt::format("{}: a recording holds at most {} sides", utf8Of(impl.path), kMaxPieces));
    }
    auto queue = std::make_unique<SideQueue>(
        info, impl.options.queue, impl.status,
        [&impl, number](const Slicer& slicer) { impl.store(number, slicer); });
    if (number > 0) {
        checkSameMatch(impl.sides.front().piece.info, info);
        // Sides that conflict would make a file that does not open.
        UnifiedDescription both;
        both.add(impl.sides.front().piece.info);
        both.add(info);
    }
    impl.sides.push_back({{.info = info, .startedUnix = unixNow()}, std::move(queue)});
    impl.status.wakeWriter.notify_one();
    return *impl.sides.back().queue;
}

RecorderStatus Recorder::status() const {
    return impl_->status.read();
}

const std::filesystem::path& Recorder::path() const {
    return impl_->path;
}

RecorderStatus Recorder::finish() {
    if (impl_->status.owner.isThisOne()) {
        {
            const std::scoped_lock lock(impl_->mutex);
            impl_->finished = true;
        }
        impl_->thread.stop();
    }
    return status();
}

} // namespace syncscope::recorder

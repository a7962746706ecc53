#include <syncscope/recorder/recorder.hpp>

#include "store/system.hpp"
#include "write/intake.hpp"
#include "write/live_file.hpp"
#include "write/writer_thread.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/core.h>

namespace syncscope::recorder {

struct Recorder::Impl {
    struct Side {
        Piece piece;
        std::unique_ptr<Intake> intake;
    };

    Impl(const std::filesystem::path& filePath, const RecorderOptions& recorderOptions,
         std::shared_ptr<DiskQuota> quota)
        : path(filePath), options(recorderOptions), file(path, options.overwrite, std::move(quota)),
          thread(options.queue, status, [this] { return work(); }, [this] { end(); }) {}

    /// Takes over the sides that were added since the last call.
    void adoptSides() {
        const std::scoped_lock lock(mutex);
        while (intakes.size() < sides.size()) {
            const Side& side = sides[intakes.size()];
            file.addPiece(side.piece);
            intakes.push_back(side.intake.get());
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
            std::ranges::for_each(intakes, &Intake::revoke);
        }
    }

    void commit() {
        attempt([&] {
            file.commit();
            std::ranges::for_each(intakes, &Intake::confirm);
            status.failing = false;
            status.bytesWritten = file.bytes();
        });
    }

    void store(std::size_t piece, const Slicer& slicer) {
        attempt([&] { file.write(piece, slicer); });
        if (file.isCommitDue()) {
            commit();
        }
    }

    std::size_t work() {
        adoptSides();
        std::size_t bytes = 0;
        for (Intake* intake : intakes) {
            bytes += intake->pump();
        }
        if (file.isCommitDue()) {
            commit();
        }
        file.maintain();
        return bytes;
    }

    void end() {
        adoptSides();
        // If the first round fails only gaps are left to write, for which there may still be room.
        for (int round = 0; round < 2; ++round) {
            std::ranges::for_each(intakes, &Intake::close);
            commit();
        }
        std::vector<bool> ended;
        for (const Intake* intake : intakes) {
            ended.push_back(intake->isAccountedFor());
        }
        file.finish(ended);
        status.failing = std::ranges::count(ended, false) > 0;
        status.bytesWritten = file.bytes();
    }

    const std::filesystem::path path;
    const RecorderOptions options;
    StatusBoard status;

    std::mutex mutex; ///< Guards the next two.
    std::vector<Side> sides;
    bool finished = false;

    // The writer's thread owns these.
    LiveFile file;
    std::vector<Intake*> intakes;

    WriterThread thread; ///< Last, so that it starts after the rest and ends before it.
};

Recorder::Recorder(const std::filesystem::path& file, const RecorderOptions& options,
                   std::shared_ptr<DiskQuota> quota)
    : impl_(std::make_unique<Impl>(file, options, std::move(quota))) {}

Recorder::~Recorder() = default;

Tap& Recorder::addSide(const SideInfo& info) {
    Impl& impl = *impl_;
    const std::scoped_lock lock(impl.mutex);
    if (impl.finished) {
        throw UsageError(impl.path.string() + ": the recording is finished");
    }
    const std::size_t number = impl.sides.size();
    if (number == kMaxPieces) {
        throw Error(
            fmt::format("{}: a recording holds at most {} sides", impl.path.string(), kMaxPieces));
    }
    auto intake = std::make_unique<Intake>(
        info, impl.options.queue, impl.status,
        [&impl, number](const Slicer& slicer) { impl.store(number, slicer); });
    if (number > 0) {
        checkSameMatch(impl.sides.front().piece.info, info);
    }
    impl.sides.push_back({{.info = info, .startedUnix = unixNow()}, std::move(intake)});
    return *impl.sides.back().intake;
}

RecorderStatus Recorder::status() const {
    return impl_->status.read();
}

const std::filesystem::path& Recorder::path() const {
    return impl_->path;
}

RecorderStatus Recorder::finish() {
    {
        const std::scoped_lock lock(impl_->mutex);
        impl_->finished = true;
    }
    impl_->thread.stop();
    return status();
}

} // namespace syncscope::recorder

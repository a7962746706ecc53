#pragma once

#include <syncscope/schema/tap.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

namespace syncscope::recorder {

class DiskQuota;

/// How records travel from the game's thread to the writer's.
struct QueueOptions {
    /// The bytes of each side's queue. 0 gives a server 8 MB and a client 2 MB. A record that takes
    /// more than half of its queue is dropped.
    std::size_t bytes = 0;
    /// Wait for the writer instead of dropping records. Only for virtual time, where waiting
    /// changes nothing.
    bool waitWhenFull = false;
};

struct RecorderOptions {
    bool overwrite = false; ///< A file that a running recorder is writing is never overwritten.
    QueueOptions queue;
};

struct RecorderStatus {
    std::uint64_t droppedRecords = 0;
    std::uint64_t bytesWritten = 0;
    /// The last write failed, and the recorder keeps trying; or its file was deleted or
    /// overwritten, or this process is the child of a fork, and it has stopped.
    bool failing = false;
    std::string problem; ///< The latest thing that went wrong, for a log; empty if nothing has.
};

/// Records sides of one match into one file, through a thread of its own.
///
///     Recorder recorder("match.syncdb");
///     Tap& tap = recorder.addSide(info);
///     ...
///     recorder.finish();
///
/// Its functions may be called from any thread, and each Tap from one thread at a time. It records
/// only in the process that made it: in the child of a fork it is `failing`, and destroying it
/// there leaves the parent's file alone.
class Recorder {
public:
    /// Creates the file. Throws an Error if it cannot, or if it exists and is not to be
    /// overwritten.
    explicit Recorder(const std::filesystem::path& file, const RecorderOptions& options = {},
                      std::shared_ptr<DiskQuota> quota = nullptr);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    /// Finishes the recording.
    ~Recorder();

    /// The Tap lives as long as this recorder. Throws an Error for a faulty description, or a
    /// side of another match.
    Tap& addSide(const SideInfo& info);

    /// Cheap enough to call each frame.
    [[nodiscard]] RecorderStatus status() const;
    [[nodiscard]] const std::filesystem::path& path() const;

    /// Writes what is queued and the end marker, and leaves one self-contained file. No Tap may be
    /// in use during the call; afterwards they ignore records. `failing` in the result means that
    /// the file could not be finished: what it holds stays readable.
    RecorderStatus finish();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder

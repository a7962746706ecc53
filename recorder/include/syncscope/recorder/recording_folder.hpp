#pragma once

#include <syncscope/recorder/recorder.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace syncscope::recorder {

struct FolderOptions {
    std::uint64_t quotaBytes = 0; ///< For all recordings in the folder; 0 sets no limit.
    /// At the quota, delete the oldest recordings that are not being written. Otherwise nothing is
    /// deleted: new recordings are refused, and running ones have a gap until there is room.
    bool deleteOldest = false;
    QueueOptions queue;
};

/// Whose clip the server takes some bytes to be.
struct ClipSender {
    std::string_view matchId;
    ClientId client;
};

/// A folder of recordings named by match and side, such as `7f3a-server.syncdb` and
/// `7f3a-client3-clip.syncdb`. It overwrites nothing. Its functions may be called from any thread.
class RecordingFolder {
public:
    /// Creates the folder if need be. Throws an Error if it cannot.
    explicit RecordingFolder(std::filesystem::path folder, const FolderOptions& options = {});

    struct Started {
        std::unique_ptr<Recorder> recorder; ///< It may outlive the folder object.
        Tap* tap = nullptr;                 ///< The recorder's.
    };

    /// Starts a file for one side. Throws an Error if it cannot, as when the quota is used up.
    Started record(const SideInfo& info);

    /// Checks a flight recorder's clip and saves it; this does I/O, so keep it off the game's
    /// thread. Name the `sender` of bytes that came from a player: a clip that claims any other
    /// side is then refused. Throws an Error, and leaves no file, if the clip is not sound.
    std::filesystem::path store(std::span<const std::byte> clip,
                                const std::optional<ClipSender>& sender = std::nullopt);

private:
    std::filesystem::path folder_;
    FolderOptions options_;
    std::shared_ptr<DiskQuota> quota_;
};

} // namespace syncscope::recorder

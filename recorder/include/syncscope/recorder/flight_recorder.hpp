#pragma once

#include <syncscope/recorder/recorder.hpp>

#include <optional>
#include <vector>

namespace syncscope::recorder {

struct FlightOptions {
    Micros keep = std::chrono::seconds(30); ///< How far back from a mark its clip reaches.
    Micros after = std::chrono::seconds(2); ///< How far beyond the mark.
    std::size_t memoryBytes = 16'000'000;   ///< For the kept seconds. The oldest go first.
    std::size_t clipBytes = 1'000'000;      ///< A larger clip loses its oldest seconds.
    /// A correction of more than this magnitude makes a mark.
    std::optional<double> correctionThreshold;
    /// The least time between two marks that corrections make.
    Micros correctionPause = std::chrono::seconds(30);
    QueueOptions queue;
};

/// The seconds around a mark: a whole recording, compressed with zstd. RecordingFolder::store()
/// takes these bytes.
struct Clip {
    std::vector<std::byte> bytes;
};

/// Keeps the last seconds of one side in memory, and makes a clip of them for each Mark record.
/// Marks that come while a clip is due share it. It touches no disk.
///
/// To have both halves of a moment, tell the other side of each mark, and record it there too.
class FlightRecorder {
public:
    /// Throws an Error for a faulty description or options.
    explicit FlightRecorder(const SideInfo& info, const FlightOptions& options = {});
    FlightRecorder(const FlightRecorder&) = delete;
    FlightRecorder& operator=(const FlightRecorder&) = delete;
    ~FlightRecorder();

    Tap& tap();

    /// A mark that a correction made since the last call, for the game to pass to the server. It
    /// is recorded on this side already. Call it from the Tap's thread.
    std::optional<Mark> takeCorrectionMark();

    /// The oldest finished clip. Up to four wait to be taken; further ones are counted as problems.
    std::optional<Clip> takeClip();

    [[nodiscard]] RecorderStatus status() const;

    /// Stops recording, and completes a clip that is due. No Tap may be in use during the call.
    void finish();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace syncscope::recorder

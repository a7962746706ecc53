#pragma once

#include <syncscope/recorder/flight_recorder.hpp>
#include <syncscope/recorder/recording_folder.hpp>

#include <deque>
#include <future>

namespace syncscope::moba {

/// The server's folder of marked moments: its own clips, and those that players upload. Clips are
/// checked and written on other threads, so that no tick waits for the disk.
class ClipFolder {
public:
    /// Throws an Error if the folder cannot be made.
    ClipFolder(const std::filesystem::path& folder, std::string matchId);

    /// Starts the server's own flight recorder.
    Tap& startFlightRecorder(const SideInfo& server);
    /// `sender` is kNoClient for the server's own.
    void save(std::vector<std::byte> clip, ClientId sender);
    /// Saves the server's finished clips, and tells the user what became of each clip.
    void poll();
    /// Waits for all that is due.
    void finish();

private:
    recorder::RecordingFolder folder_;
    std::string matchId_;
    std::optional<recorder::FlightRecorder> flight_;
    std::deque<std::future<std::string>> saving_; ///< Each ends in a line for the user.
};

} // namespace syncscope::moba

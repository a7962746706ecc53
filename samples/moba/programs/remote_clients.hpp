#pragma once

#include "programs/recording.hpp"

#include <syncscope/recorder/flight_recorder.hpp>

namespace syncscope::moba {

/// The clients of `bots` or `play`, connected to a server elsewhere, each recorded into the file or
/// by a flight recorder whose clips go up to the server.
class RemoteClients {
public:
    /// Reads the tickets and starts to connect.
    RemoteClients(const Arguments& args, const PlayerSource& players);

    GameLoop& loop() { return loop_; }

    /// Passes on marks and clips. Call it several times a second.
    void poll();
    /// Whether `--seconds` have passed, or a signal has asked to stop.
    [[nodiscard]] bool isTimeToStop();
    /// Delivers the clips that are due, leaves the match and finishes the recording.
    Exit finish();

    /// Hears the news too, after it has been told on the console.
    std::function<void(const netcore::ClientNews&)> onNews;

private:
    struct RemoteClient {
        std::unique_ptr<recorder::FlightRecorder> flight;
        std::optional<recorder::Clip> unsent;
        int uploading = 0;
        bool hasConnected = false;
    };

    void deliverClips();
    void handleNews(RemoteClient& remote, ClientId id, const netcore::ClientNews& news);

    Recording recording_;
    Micros duration_;
    std::deque<RemoteClient> remotes_; ///< One for each GameClient, which it outlives.
    GameLoop loop_{makeRealNetwork()};
};

} // namespace syncscope::moba

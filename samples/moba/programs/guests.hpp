#pragma once

#include "programs/recording.hpp"

#include <syncscope/recorder/flight_recorder.hpp>

namespace syncscope::moba {

/// The clients of `bots` or `play`: seats at a server elsewhere, each recorded into the file or by
/// a flight recorder whose clips go up to the server.
class Guests {
public:
    /// Reads the tickets and starts to connect.
    Guests(const Arguments& args, const PlayerSource& players);

    Stage& stage() { return stage_; }

    /// Passes on marks and clips. Call it several times a second.
    void tend();
    /// Whether `--seconds` have passed, or a signal has asked to stop.
    [[nodiscard]] bool isTimeToStop();
    /// Delivers the clips that are due, leaves the match and finishes the recording.
    Exit finish();

    /// Hears the news too, after it has been told on the console.
    std::function<void(const netcore::ClientNews&)> onNews;

private:
    struct Guest {
        std::unique_ptr<recorder::FlightRecorder> flight;
        std::optional<recorder::Clip> unsent;
        int uploading = 0;
        bool hasConnected = false;
    };

    void deliverClips();
    void hear(Guest& guest, ClientId id, const netcore::ClientNews& news);

    Recording recording_;
    Micros duration_;
    std::deque<Guest> guests_; ///< One for each seat, and outliving it.
    Stage stage_{makeRealNetwork()};
};

} // namespace syncscope::moba

#pragma once

#include "support/drone_match.hpp"
#include "support/files.hpp"

#include <syncscope/recorder/match.hpp>
#include <syncscope/recorder/recorder.hpp>

namespace syncscope::test {

/// Ten seconds of DroneMatch, with a file for each side.
struct DroneFiles {
    explicit DroneFiles(bool marked = true) {
        const recorder::RecorderOptions options{.queue = {.waitWhenFull = true}};
        recorder::Recorder serverSide(server, options);
        recorder::Recorder clientSide(client, options);
        DroneMatch(serverSide.addSide(DroneMatch::serverInfo()),
                   clientSide.addSide(DroneMatch::clientInfo()), marked)
            .playUntil(640);
    }

    [[nodiscard]] recorder::Match both() const { return recorder::Match::open(folder.path()); }

    Scratch folder;
    std::filesystem::path server = folder / "server.syncdb";
    std::filesystem::path client = folder / "client.syncdb";
};

/// When a tick of DroneMatch began.
inline recorder::MatchTime droneTime(double tick) {
    return recorder::MatchTime(fromSeconds(tick / 64));
}

} // namespace syncscope::test

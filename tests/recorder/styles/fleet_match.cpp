#include "recorder/styles/fleet_match.hpp"

#include "recorder/styles/match.hpp"
#include "recorder/styles/side.hpp"

#include <syncscope/recorder/recording_writer.hpp>

namespace syncscope::styles {

void recordFleetMatch(const FleetMatch& match, const std::filesystem::path& server,
                      const std::filesystem::path& client) {
    Setup setup{
        .seed = match.seed, .seconds = 10, .link = "rtt=80", .from = {60}, .build = match.build};
    for (const Fault& fault : faults()) {
        setup.fault = fault.name == match.fault ? &fault : setup.fault;
    }
    MatchRecords records;
    playMatch(setup, records);
    for (const std::size_t side : {0, 1}) {
        const std::filesystem::path& file = side == 0 ? server : client;
        if (file.empty()) {
            continue;
        }
        std::filesystem::create_directories(file.parent_path());
        recorder::RecordingWriter writer(file, true);
        const std::size_t piece = writer.addPiece(
            {.info = sideInfoOf(setup, side == 0 ? std::nullopt : std::optional<std::size_t>(0))});
        bool marks = side == 1 && !match.mark.empty();
        for (const Record& record : records[side].records()) {
            writer.append(piece, record);
            const auto* snapshot = std::get_if<Snapshot>(&record);
            if (marks && snapshot != nullptr && snapshot->tick >= Tick{150}) {
                writer.append(
                    piece,
                    Mark{.time = snapshot->time, .client = clientOfPlayer(0), .text = match.mark});
                marks = false;
            }
        }
        writer.finish();
    }
}

} // namespace syncscope::styles

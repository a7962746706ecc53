#include "import/capture/capture_counts.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

void addCaptureWarnings(const CaptureCounts& counts, std::vector<CaptureNote>& notes) {
    const auto warn = [&](bool holds, std::string name, std::string text) {
        if (holds) {
            notes.push_back({std::move(name), std::move(text), true});
        }
    };
    warn(counts.likelierPort.has_value(), "port",
         fmt::format(
             "the port looks like a client's, which would swap down and up; the server's may be {}",
             counts.likelierPort.value_or(0)));
    warn(counts.dropped > 0, "dropped",
         fmt::format("the capture dropped {} and kept {}, so the figures are too low; capture with "
                     "a larger buffer (-B)",
                     counted(counts.dropped, "packet"), withThousands(counts.frames)));
    warn(counts.oversize > 0, "offload",
         fmt::format(
             "offload may have merged datagrams or segments, so that packets and headers are too "
             "few: the "
             "capture has {} above {} B, the largest of {} B; capture on another machine, or after "
             "'ethtool -K DEVICE gso off gro off tso off tx-udp-segmentation off'",
             counted(counts.oversize, "packet"), withThousands(kUsualMtu),
             withThousands(counts.largest)));
    warn(counts.firstFragments > counts.lastFragments, "fragments",
         fmt::format(
             "the capture lacks the later fragments of {}, which a filter by port leaves out",
             counted(counts.firstFragments - counts.lastFragments, "datagram")));
    warn(counts.cutOff > 0, "cut_off",
         fmt::format("skipped {} cut off before the ports; capture at least 128 bytes of each",
                     counted(counts.cutOff, "packet")));
    warn(counts.untimed > 0, "untimed",
         fmt::format("skipped {} without a time", counted(counts.untimed, "packet")));
    for (const auto& [type, frames] : counts.ofUnknownLinks) {
        warn(true, fmt::format("link_{}", type),
             fmt::format("skipped {} of the link type {}; capture on Ethernet, loopback or 'any'",
                         counted(frames, "packet"), linkTypeName(type)));
    }
}

} // namespace

std::vector<CaptureNote> notesOnCapture(const CaptureCounts& counts) {
    std::vector<CaptureNote> notes;
    addCaptureWarnings(counts, notes);
    const auto note = [&](bool holds, std::string name, std::string text) {
        if (holds) {
            notes.push_back({std::move(name), std::move(text)});
        }
    };
    note(counts.copies > 0, "copies",
         fmt::format(
             "left out {} that the capture saw again on another interface, as behind a bridge",
             counted(counts.copies, "duplicate packet")));
    note(counts.others > 0, "others",
         fmt::format("skipped {} of other ports or protocols", counted(counts.others, "packet")));
    note(counts.malformed > 0, "malformed",
         fmt::format("skipped {} too short for the headers", counted(counts.malformed, "packet")));
    note(counts.clockSteps > 0, "clock",
         fmt::format("the capture's clock steps back by {:.1f} s at packet {}{}; what follows is "
                     "placed a second "
                     "after what came before, and connections start anew there",
                     toSeconds(counts.firstStep), counts.firstStepAt,
                     counts.clockSteps > 1 ? fmt::format(" ({} steps in all)", counts.clockSteps)
                                           : ""));
    note(counts.peers.returns > counts.clockSteps * counts.peers.clients, "returns",
         "a client left and came back, and rates leave out the silence between");
    note(counts.peers.passersBy > 0, "passers_by",
         fmt::format("set apart {} with too little traffic to be playing, such as server browsers "
                     "({}, {} B); "
                     "--all-peers makes them clients",
                     counted(counts.peers.passersBy, "peer"),
                     counted(counts.peers.passingPackets, "packet"),
                     withThousands(counts.peers.passingBytes)));
    std::vector<std::string> addresses;
    std::ranges::transform(counts.serverAddresses, std::back_inserter(addresses), addressText);
    note(addresses.size() > 1, "servers",
         fmt::format(
             "the port is served at several addresses, such as {}, which are counted together; if "
             "they "
             "are different servers, or one is a proxy for another, choose one with --server",
             joined(addresses)));
    note(counts.tcp > 0, "tcp",
         fmt::format("the figures include {}, with their acks and retransmissions; a segment may "
                     "hold several of the game's messages, or a part of one{}",
                     counted(counts.tcp, "TCP segment"),
                     counts.udp > 0 ? "; the part 'IP and UDP' holds their TCP headers" : ""));
    return notes;
}

} // namespace syncscope::recorder

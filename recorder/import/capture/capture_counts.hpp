#pragma once

#include "import/capture/peer_traffic.hpp"

#include <set>

namespace syncscope::recorder {

/// The largest IP packet on an ordinary Ethernet.
inline constexpr std::uint32_t kUsualMtu = 1500;

/// What became of a capture's frames.
struct CaptureCounts {
    std::uint64_t frames = 0;
    std::uint64_t udp = 0; ///< These two are the packets that were kept.
    std::uint64_t tcp = 0;
    std::uint64_t copies = 0;
    std::uint64_t others = 0; ///< Of another port or protocol.
    std::uint64_t untimed = 0;
    std::uint64_t malformed = 0;
    std::uint64_t cutOff = 0;
    std::uint64_t firstCutOff = 0; ///< Its number.
    std::map<int, std::uint64_t> ofUnknownLinks;
    std::uint64_t dropped = 0;
    std::uint64_t oversize = 0;
    std::uint32_t largest = 0;
    std::uint64_t firstFragments = 0;
    std::uint64_t lastFragments = 0;
    std::uint64_t clockSteps = 0;
    std::uint64_t firstStepAt = 0; ///< The number of the frame after it.
    Micros firstStep{};
    std::set<IpAddress> serverAddresses; ///< The first few.
    std::optional<std::uint16_t> likelierPort;
    PeerTraffic::Tally peers;
};

struct CaptureNote {
    std::string name;
    std::string text;       ///< A clause, with no capital or full stop.
    bool isWarning = false; ///< The figures may be wrong.
};

/// What was skipped, dropped or merged.
std::vector<CaptureNote> notesOnCapture(const CaptureCounts& counts);

} // namespace syncscope::recorder

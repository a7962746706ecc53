#pragma once

// What sets the heavy seconds or packets of some clients apart from their others.

#include "analysis/client_records.hpp"

#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder {

/// Mean bytes in a sample, which is a second or a packet.
struct Contrast {
    double above = 0; ///< In the samples above the level.
    double usual = 0; ///< In the others.

    [[nodiscard]] double rise() const { return above - usual; }
};

struct PartContrast : Contrast {
    PartBytes part;
};

struct Excess {
    std::uint64_t samples = 0; ///< Above the level.
    std::uint64_t usualSamples = 0;
    Contrast all;
    Contrast fullSnapshots;
    std::vector<PartContrast> groups;
    std::vector<PartContrast> parts;
    ClientId worstClient;
    std::int64_t worstSecond = 0;
    Occasion worstOccasion;
};

enum class Sampled : std::uint8_t {
    WholeSeconds,
    AllSeconds, ///< Those of a peak.
    Packets,
};

struct ExcessQuery {
    TimeRange range;
    std::vector<ClientId> clients;
    Direction direction = Direction::Down;
    Sampled sampled = Sampled::WholeSeconds;
    double level = 0; ///< In bytes.
};

Excess measureExcess(const Match& match, const ExcessQuery& query);

Occasion occasionOf(ClientRecords& records, ClientId client, std::int64_t second);

} // namespace syncscope::recorder

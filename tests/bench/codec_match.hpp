#pragma once

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records/state.hpp>

#include <filesystem>
#include <set>
#include <vector>

namespace syncscope::bench {

/// A table of entity states, as a game would describe and publish it.
struct CodecMatch {
    struct Moment {
        Tick tick;
        std::size_t firstRow = 0;
        std::size_t rowCount = 0;
    };

    Description description; ///< Every kind has the same fields.
    std::vector<Moment> moments;
    std::vector<EntityRow> rows; ///< In order of tick, then id.
    std::vector<Value> values;
    std::set<std::string> notes; ///< What was assumed or left out in reading it.

    [[nodiscard]] const std::vector<Field>& fields() const { return description.kinds[0].fields; }

    [[nodiscard]] ServerState stateAt(const Moment& moment) const {
        const std::size_t width = fields().size();
        return {.tick = moment.tick,
                .rows = std::span(rows).subspan(moment.firstRow, moment.rowCount),
                .values =
                    std::span(values).subspan(moment.firstRow * width, moment.rowCount * width)};
    }
};

/// Reads `tick,entity,x,y` and any of `kind,team,yaw,hp,max_hp,mp,level,alive`. Positions get
/// `step` and the range that they cover, yaw gets 8 bits, and the rest is exact.
CodecMatch readCodecMatch(const std::filesystem::path& file, double step);

/// The size of each snapshot as zstd at level 3 makes it: quantised rows, XOR the same entity's row
/// `lag` ticks before, in byte planes.
struct ZstdRun {
    std::vector<double> bytes;
    double cpuSeconds = 0;
};
ZstdRun runZstdBaseline(const CodecMatch& match, std::int64_t lag);

} // namespace syncscope::bench

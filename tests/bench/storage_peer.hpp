#pragma once

// The layout that did best in a general recorder, MCAP: a zstd chunk for each 10 s, which holds the
// differences from tick to tick, sorted by entity; for x and y, the differences of those. They are
// integers of hundredths, so it needs to know that precision. A crash loses the whole open chunk.

#include <syncscope/schema/tap.hpp>

#include <filesystem>
#include <fstream>
#include <map>

namespace syncscope::bench {

class DifferenceChunks : public Tap {
public:
    DifferenceChunks(const std::filesystem::path& file, std::size_t width);

    /// Takes server states, on the game's thread.
    void record(const Record& record) noexcept override;
    void finish();

    /// Reads one entity's first value in each tick that it has.
    static std::vector<double> series(const std::filesystem::path& file, std::size_t width,
                                      EntityId entity);

private:
    std::ofstream file_;
    std::size_t width_;
    std::size_t ticks_ = 0;
    struct Series {
        std::int64_t last = 0;
        std::int64_t step = 0;
        std::vector<std::byte> differences;
    };
    std::map<EntityId, std::vector<Series>> entities_; ///< A series for each field, and the ticks.
};

} // namespace syncscope::bench

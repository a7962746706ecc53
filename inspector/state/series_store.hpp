#pragma once

#include "charts/point.hpp"
#include "state/formatting.hpp"
#include "state/jobs.hpp"

#include <QElapsedTimer>
#include <map>

namespace syncscope::inspector {

/// Several series that are read together; x is in seconds of match time, and ascends.
using Channels = std::vector<std::vector<ChartPoint>>;

struct SeriesSource {
    QString key; ///< Equal keys mean equal series.
    /// Gives the points of a range. It runs on another thread.
    std::function<Channels(const Match&, TimeRange)> read;
    /// Each call costs much however short its range, so adjoining tiles are read in one.
    bool inLongReads = false;
};

/// Reads series in the background, in tiles of a few seconds, and keeps the tiles. So a view may
/// ask at every pan and zoom, and a long match fills in as it is read.
class SeriesStore {
public:
    /// `arrived` is called when there is more to fetch.
    SeriesStore(Jobs& jobs, std::function<void()> arrived, Jobs::Failure failed);

    /// `grown` says that it is the same match with more in it: only its last tiles are read anew.
    void setMatch(const Match& match, bool grown);

    struct Fetched {
        Channels channels;
        bool complete = true;
    };

    /// What there is of a range so far, in whole tiles. The rest will be read, unless
    /// the same `asker` wants something else by then. It may want one thing for each `part`.
    Fetched fetch(const void* asker, const SeriesSource& source, TimeRange range, int part = 0);
    void forget(const void* asker);

private:
    /// What a tile was read from.
    struct MatchVersion {
        MatchTime end;
        std::size_t files = 0;
        std::size_t sides = 0;
    };

    struct Tile {
        Channels channels;
        MatchVersion version;
    };

    struct Want {
        SeriesSource source;
        recorder::Range<std::int64_t> tiles;
    };

    struct Reading {
        SeriesSource source;
        std::int64_t index = 0;
        Tile tile;
    };

    [[nodiscard]] MatchVersion version() const;
    [[nodiscard]] bool isCurrent(const Tile& tile, std::int64_t index) const;
    [[nodiscard]] std::vector<Reading> nextBatch();
    static void readTiles(const Match& match, std::vector<Reading>& batch,
                          const recorder::Progress& progress);
    void pump();
    void keep(std::vector<Reading>& batch);
    void trim();

    Jobs& jobs_;
    std::function<void()> arrived_;
    Jobs::Failure failed_;
    std::optional<Match> match_;
    std::map<QString, std::map<std::int64_t, Tile>> tiles_;
    std::map<std::pair<const void*, int>, Want> wants_;
    std::size_t bytes_ = 0; ///< At least what the tiles take.
    QElapsedTimer sinceArrived_;
    Job job_;
};

} // namespace syncscope::inspector

#include "import/table_batches.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace syncscope::recorder {
namespace {

/// A client runs no more inputs than this again. Numbers that go farther back have restarted.
constexpr std::int64_t kLongestReplay = 1000;

template <class T>
T medianOfAll(std::vector<T> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return values.empty() ? T() : *middle;
}

/// A measured rate is never quite the game's, which is nearly always a whole number.
double roundedRate(double rate) {
    return std::abs(rate - std::round(rate)) < rate / 100 ? std::round(rate) : rate;
}

/// The batches a second, or with ticks the ticks a second, leaving out pauses. Nothing unless the
/// times are those of a clock that rises with the ticks.
std::optional<double> measuredRate(const BatchSeries& series) {
    std::vector<std::pair<double, double>> steps; // Seconds a tick, and ticks.
    const Moment* before = nullptr;
    for (const TableBatch& batch : series.batches) {
        const Moment& now = batch.moment;
        if (now.replay != true && (before == nullptr || !now.tick || now.tick != before->tick)) {
            if (before != nullptr) {
                const auto ticks =
                    series.hasTicks ? static_cast<double>(*now.tick - *before->tick) : 1;
                steps.emplace_back(toSeconds(*now.time - *before->time) / ticks, ticks);
            }
            before = &now;
        }
    }
    // Several ticks may run in one frame, at one time.
    std::vector<double> lengths;
    for (const auto& [length, ticks] : steps) {
        if (length != 0) {
            lengths.push_back(length);
        }
    }
    const double usual = medianOfAll(lengths);
    double seconds = 0;
    double ticks = 0;
    for (const auto& [length, count] : steps) {
        if (count > 0 && length >= 0 && length <= 20 * usual) {
            seconds += length * count;
            ticks += count;
        }
    }
    return seconds > 0 ? std::optional(roundedRate(ticks / seconds)) : std::nullopt;
}

class Batcher {
public:
    Batcher(StateCells& cells, std::span<StateTable* const> tables, std::optional<double> tickRate)
        : cells_(cells), tables_(tables), givenRate_(tickRate) {}

    TableBatches run() {
        const auto seriesOf = [&](const RowKey& key) {
            const Moment& moment = momentOf(key);
            return std::tuple(moment.layer != RecordKind::ServerState, moment.client, moment.layer);
        };
        sortBy(cells_.keys, seriesOf);
        TableBatches all;
        for (std::span<RowKey> rest = cells_.keys; !rest.empty();) {
            const auto end = std::ranges::upper_bound(rest, seriesOf(rest[0]), {}, seriesOf);
            all.series.push_back(gather({rest.begin(), end}));
            rest = {end, rest.end()};
        }
        all.tickRate = chooseRate(all.series);
        for (BatchSeries& series : all.series) {
            complete(series, all);
        }
        return all;
    }

private:
    [[nodiscard]] const Moment& momentOf(const RowKey& key) const {
        return cells_.moments[key.moment];
    }

    [[nodiscard]] const LineReader& linesOf(const RowKey& key) const {
        return tables_[momentOf(key).table]->reader.lines();
    }

    template <class Projection>
    static void sortBy(std::span<RowKey> keys, Projection projection) {
        if (!std::ranges::is_sorted(keys, {}, projection)) {
            std::ranges::stable_sort(keys, {}, projection);
        }
    }

    template <class Projection>
    void noteHoles(std::span<const RowKey> keys, Projection of, std::string_view what) {
        const auto has = [&](const RowKey& key) { return of(key).has_value(); };
        const auto hole = std::ranges::find_if_not(keys, has);
        if (hole != keys.end() && std::ranges::any_of(keys, has)) {
            cells_.notes.push_back(fmt::format(
                "{}, line {}: this row has no {}, so that column was left aside for its layer",
                linesOf(*hole).name(), hole->line, what));
        }
    }

    BatchSeries gather(std::span<RowKey> keys) {
        const auto tickOf = [&](const RowKey& key) { return momentOf(key).tick; };
        const auto timeOf = [&](const RowKey& key) { return momentOf(key).time; };
        BatchSeries series{
            .hasTicks = std::ranges::all_of(keys, &std::optional<Tick>::has_value, tickOf),
            .hasTimes = std::ranges::all_of(keys, &std::optional<Time>::has_value, timeOf)};
        if (!series.hasTimes && !series.hasTicks) {
            const RowKey& key = *std::ranges::find(keys, std::optional<Tick>(), tickOf);
            linesOf(key).failAt(key.line, "this row has no tick, and others of its side no time");
        }
        noteHoles(keys, tickOf, "tick");
        noteHoles(keys, timeOf, "time");
        const RecordKind layer = momentOf(keys[0]).layer;
        const bool serverTicks = layer == RecordKind::ServerState && series.hasTicks;
        if (series.hasTimes) {
            // A server's clock may step back, and its ticks may start again.
            if (serverTicks && !std::ranges::is_sorted(keys, {}, tickOf)) {
                sortBy(keys,
                       [&](const RowKey& key) { return std::pair(timeOf(key), tickOf(key)); });
            } else if (!serverTicks) {
                sortBy(keys, timeOf);
            }
            split(keys, series);
            series.hasTimes = !serverTicks || isClock(series);
        }
        if (!series.hasTimes) {
            // Without times, only the order of the rows tells which prediction was the last.
            if (layer != RecordKind::PredictedState || !repeatsTicks(keys)) {
                sortBy(keys, tickOf);
            }
            split(keys, series);
        }
        if (serverTicks) {
            refuseRepeats(series);
        }
        return series;
    }

    [[nodiscard]] bool repeatsTicks(std::span<const RowKey> keys) const {
        std::vector<std::pair<std::optional<Tick>, EntityId>> all;
        for (const RowKey& key : keys) {
            all.emplace_back(momentOf(key).tick, key.entity.id);
        }
        std::ranges::sort(all);
        return std::ranges::adjacent_find(all) != all.end();
    }

    /// Whether the server's time column tells when its ticks ran, more finely than their rate does.
    bool isClock(const BatchSeries& series) {
        const auto rate = measuredRate(series);
        if (series.batches.size() > 1 && givenRate_ &&
            (!rate || std::max(*rate / *givenRate_, *givenRate_ / *rate) > 1.5)) {
            cells_.notes.push_back(fmt::format(
                "{}: its time column does not fit {} ticks a second, so the times were made from "
                "the ticks; if it is in milliseconds, add --map time_ms=time",
                linesOf(series.batches[0].rows[0]).name(), *givenRate_));
            return false;
        }
        std::size_t standstills = 0;
        for (std::size_t index = 1; index < series.batches.size(); ++index) {
            standstills +=
                series.batches[index].moment.time == series.batches[index - 1].moment.time;
        }
        serverRate_ = rate;
        return 4 * standstills < 3 * series.batches.size();
    }

    /// The usual time from one row of an entity to its next.
    [[nodiscard]] Micros usualPeriod(std::span<const RowKey> keys) const {
        std::unordered_map<EntityId, Time> last;
        std::vector<Micros> periods;
        for (const RowKey& key : keys.first(std::min<std::size_t>(keys.size(), 100'000))) {
            const Time time = *momentOf(key).time;
            if (const Time before =
                    std::exchange(last.try_emplace(key.entity.id, time).first->second, time);
                time > before) {
                periods.push_back(time - before);
            }
        }
        return medianOfAll(periods);
    }

    /// A batch ends where its moment does, or an entity comes again. A game may read its clock anew
    /// for each row, so times that are close together are one moment.
    void split(std::span<RowKey> keys, BatchSeries& series) const {
        const bool goesByTime =
            series.hasTimes && (!series.hasTicks || momentOf(keys[0]).layer == RecordKind::Frame);
        const Micros spread = goesByTime ? usualPeriod(keys) / 2 : Micros();
        const auto continues = [&](const Moment& first, Moment now) {
            const bool isSoon = !goesByTime || *now.time - *first.time <= spread;
            now.time = first.time;
            now.table = first.table;
            now.tick = series.hasTicks ? now.tick : first.tick;
            return isSoon && now == first;
        };
        const bool mayRepeat =
            !series.hasTicks || momentOf(keys[0]).layer != RecordKind::ServerState;
        series.batches.clear();
        std::unordered_set<EntityId> present;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            const EntityRow& row = keys[index].entity;
            if (index == 0 || !continues(series.batches.back().moment, momentOf(keys[index])) ||
                present.contains(row.id)) {
                series.batches.push_back({momentOf(keys[index]), keys.subspan(index, 0)});
                present.clear();
            }
            std::span<RowKey>& rows = series.batches.back().rows;
            rows = {rows.data(), rows.size() + 1};
            if (mayRepeat && (row.flags & EntityRow::kRemoved) == 0) {
                present.insert(row.id);
            }
        }
        for (const TableBatch& batch : series.batches) {
            // Where an id is reused within a tick, the life that ends comes first.
            std::ranges::sort(batch.rows, {}, [](const RowKey& key) {
                return std::tuple(key.entity.id, (key.entity.flags & EntityRow::kRemoved) == 0,
                                  key.row);
            });
        }
    }

    void refuseRepeats(const BatchSeries& series) const {
        for (const TableBatch& batch : series.batches) {
            const auto twice =
                std::ranges::adjacent_find(batch.rows, [](const RowKey& a, const RowKey& b) {
                    const bool isReuse = (a.entity.flags & EntityRow::kRemoved) != 0 &&
                                         (b.entity.flags & EntityRow::kSpawned) != 0;
                    return a.entity.id == b.entity.id && !isReuse;
                });
            if (twice != batch.rows.end()) {
                linesOf(twice[1]).failAt(
                    twice[1].line,
                    fmt::format("entity {} is in tick {} twice; its other row is line {}{}",
                                excerpt(cells_.nameOf(twice->entity.id)), batch.moment.tick->value,
                                twice->line,
                                series.hasTimes ? ""
                                                : "; if the ticks restart, add a time column"));
            }
        }
    }

    [[nodiscard]] double chooseRate(const std::vector<BatchSeries>& all) const {
        std::optional<double> rate = givenRate_ ? givenRate_ : serverRate_;
        const bool needsRate = !std::ranges::all_of(all, &BatchSeries::hasTimes);
        for (const BatchSeries& series : all) {
            // How often a client logs says nothing of how long the server's ticks are.
            if (!rate && series.hasTimes && (series.hasTicks || !needsRate)) {
                rate = measuredRate(series);
            }
        }
        if (!rate && needsRate) {
            const auto isTimed = [&](const RowKey& key) { return momentOf(key).time.has_value(); };
            if (const auto untimed = std::ranges::find_if_not(cells_.keys, isTimed);
                untimed != cells_.keys.end() && std::ranges::any_of(cells_.keys, isTimed)) {
                linesOf(*untimed).failAt(
                    untimed->line,
                    "this row has no time, though others have; fill it in, or give --tick-rate");
            }
            throw UsageError(
                "a table of state needs --tick-rate, in ticks a second, or a time column");
        }
        if (rate && !givenRate_ && (*rate < 0.5 || *rate > kMaxTickRate)) {
            throw UsageError(fmt::format(
                "{}: by its times, a tick lasts {:.3g} seconds; if the column has another unit, "
                "name "
                "it time_ms or time_us, as with --map time_ms=time, or else give --tick-rate",
                linesOf(cells_.keys[0]).name(), 1 / *rate));
        }
        return rate.value_or(Description().tickRate);
    }

    /// Gives each batch the tick or the time that it lacks, and tells replays from first runs.
    void complete(BatchSeries& series, const TableBatches& all) const {
        const Moment first = series.batches[0].moment;
        const BatchSeries& reference = all.series[0].hasTicks ? all.series[0] : series;
        const Tick origin = reference.batches[0].moment.tick.value_or(Tick());
        Tick newest = series.hasTicks ? *first.tick : Tick{-1};
        std::optional<std::int64_t> newestRun;
        bool replaying = false;
        for (TableBatch& batch : series.batches) {
            Moment& moment = batch.moment;
            const auto run = moment.intent     ? std::optional(moment.intent->value)
                             : series.hasTicks ? std::optional(moment.tick->value)
                                               : std::nullopt;
            replaying = run && newestRun && *run > *newestRun - kLongestReplay &&
                        (*run < *newestRun || (*run == *newestRun && replaying));
            newestRun = replaying ? newestRun : run;
            moment.replay = moment.replay.value_or(replaying);
            if (!series.hasTicks) {
                const Tick byTime{
                    std::llround(toSeconds(*moment.time - *first.time) * all.tickRate)};
                newest =
                    std::max(newest + (moment.layer == RecordKind::ServerState ? 1 : 0), byTime);
                moment.tick = newest;
            } else if (!series.hasTimes) {
                newest = std::max(newest, *moment.tick);
                const double seconds = static_cast<double>(newest - origin) / all.tickRate;
                if (std::abs(seconds) > 1e9) {
                    linesOf(batch.rows[0])
                        .failAt(batch.rows[0].line,
                                fmt::format("tick {} is too far from the first, {}", newest.value,
                                            origin.value));
                }
                moment.time = Time(fromSeconds(seconds));
            }
        }
    }

    StateCells& cells_;
    std::span<StateTable* const> tables_;
    const std::optional<double> givenRate_;
    std::optional<double> serverRate_;
};

} // namespace

TableBatches batchesOf(StateCells& cells, std::span<StateTable* const> tables,
                       std::optional<double> tickRate) {
    return Batcher(cells, tables, tickRate).run();
}

} // namespace syncscope::recorder

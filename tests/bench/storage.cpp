// What a recording costs to write at real pace, to keep and to read. It uses only what every
// release offers, so that scripts/bench_release.sh can build it against one.

#include "bench.hpp"
#include "codec_table.hpp"
#include "storage_file.hpp"
#include "storage_peer.hpp"

#include <syncscope/moba/match.hpp>
#include <syncscope/recorder/analysis/entity_layers.hpp>
#include <syncscope/recorder/convert/query.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <thread>

namespace syncscope::bench {
namespace {

using recorder::Match;
using recorder::Recorder;

constexpr auto kStorageTick = std::chrono::milliseconds(50);

double otherThreadsCpu() {
    return processCpuSeconds() - threadCpuSeconds();
}

/// The least CPU time of some runs, in ms.
double leastMillis(int runs, const std::function<void()>& run) {
    double least = 1e9;
    for (; runs > 0; --runs) {
        const double start = processCpuSeconds();
        run();
        least = std::min(least, processCpuSeconds() - start);
    }
    return least * 1e3;
}

/// A table as a server at 20 Hz would record it, with every value exact.
struct PlayedTable {
    explicit PlayedTable(const std::filesystem::path& file) : table(readMatchTable(file, 0)) {
        Layout kind;
        for (const Field& field : table.fields) {
            const bool position = field.role == Role::PositionX || field.role == Role::PositionY;
            kind.fields.push_back({.name = field.name, .role = position ? field.role : Role::None});
        }
        side.matchId = side.description.name = "table";
        side.description.tickRate = 20;
        side.supplies = RecordSet::of({RecordKind::ServerState});
        for (const std::string& name : table.kinds) {
            kind.name = name.empty() ? "entity" : name;
            side.description.kinds.push_back(kind);
        }
        for (std::size_t first = 0, end = 0; first < table.rows.size(); first = end) {
            while (end < table.rows.size() && table.ticks[end] == table.ticks[first]) {
                ++end;
            }
            states.push_back(
                {.time = Time(kStorageTick * table.ticks[first].value),
                 .tick = table.ticks[first],
                 .rows = std::span(table.rows).subspan(first, end - first),
                 .values =
                     std::span(table.values).subspan(first * width(), (end - first) * width())});
        }
    }

    [[nodiscard]] std::size_t width() const { return table.fields.size(); }

    /// Plays from the middle of the table at real pace, and prints the CPU time of a tick.
    void pace(const char* name, Tap& tap, double seconds) const {
        const auto rest = std::span(states).subspan(states.size() / 2);
        const auto played =
            rest.first(std::min(rest.size(), static_cast<std::size_t>(seconds * 20)));
        const double start = otherThreadsCpu();
        double own = 0;
        auto next = std::chrono::steady_clock::now();
        for (const ServerState& state : played) {
            std::this_thread::sleep_until(next += kStorageTick);
            // A game has just written its state.
            const std::vector<Value> values(state.values.begin(), state.values.end());
            ServerState fresh = state;
            fresh.values = values;
            const double before = wallSeconds();
            tap.record(fresh);
            own += wallSeconds() - before;
        }
        const double micros = 1e6 / static_cast<double>(played.size());
        fmt::print("{:<20}{:.1f} us a tick on the game's thread, and {:.1f} on all\n", name,
                   own * micros, (own + otherThreadsCpu() - start) * micros);
    }

    MatchTable table;
    SideInfo side;
    std::vector<ServerState> states;
};

bool measureTable(const std::filesystem::path& file, double seconds) {
    const PlayedTable played(file);
    const std::filesystem::path ours = scratchFolder() / "table.syncdb";
    const std::filesystem::path theirs = scratchFolder() / "table.chunks";
    {
        Recorder recorder(ours, {.overwrite = true});
        played.pace("Syncscope", recorder.addSide(played.side), seconds);
        recorder.finish();
        DifferenceChunks peer(theirs, played.width());
        played.pace("Difference chunks", peer, seconds);
    }
    Recorder recorder(ours, kNeverDropping);
    Tap& tap = recorder.addSide(played.side);
    DifferenceChunks peer(theirs, played.width());
    for (const ServerState& state : played.states) {
        tap.record(state);
        peer.record(state);
    }
    recorder.finish();
    peer.finish();

    const EntityId entity = played.table.rows.front().id;
    std::vector<double> series;
    const double ourMillis = leastMillis(5, [&] {
        const Match match = Match::open(ours);
        series.clear();
        recorder::followTrack(match, {.entity = entity, .layer = recorder::Layer::Server},
                              match.range(), [&](recorder::MatchTime, EntityView view) {
                                  series.push_back(view.values[0].asReal());
                              });
    });
    std::vector<double> expected;
    const double theirMillis = leastMillis(
        5, [&] { expected = DifferenceChunks::series(theirs, played.width(), entity); });
    constexpr std::size_t kSeeks = 20;
    const Match match = Match::open(ours);
    const double seekMillis = leastMillis(1, [&] {
        for (std::size_t seek = 0; seek < kSeeks; ++seek) {
            const Tick tick =
                played.states[(seek * 7 % kSeeks) * played.states.size() / kSeeks].tick;
            (void)match.select<ServerState>(*match.server(), recorder::TickRange{tick, tick});
        }
    });
    fmt::print("Syncscope           {:.3f} MB; one entity's series {:.1f} ms; one tick {:.2f} ms\n"
               "Difference chunks   {:.3f} MB; one entity's series {:.1f} ms\n",
               fileMegabytes(ours), ourMillis, seekMillis / kSeeks, fileMegabytes(theirs),
               theirMillis);
    return !series.empty() && series == expected;
}

/// Holds a server in virtual time back to real pace.
struct PacingTap : Tap {
    void record(const Record& record) noexcept override {
        target->record(record);
        if (kindOf(record) == RecordKind::TickTiming) {
            std::this_thread::sleep_until(next += kStorageTick);
        }
    }

    Tap* target = nullptr;
    std::chrono::steady_clock::time_point next = std::chrono::steady_clock::now();
};

void printPacedReference(double seconds) {
    const std::filesystem::path file = scratchFolder() / "paced.syncdb";
    Recorder(file, {.overwrite = true}).finish();
    fmt::print("An empty recording  {:.0f} kB\n", fileMegabytes(file) * 1e3);
    Recorder recorder(file, {.overwrite = true});
    PacingTap server;
    const double start = otherThreadsCpu();
    moba::playMatch({.seconds = seconds}, [&](const SideInfo& side) -> Tap* {
        Tap* const tap = &recorder.addSide(side);
        if (side.role == SideRole::Client) {
            return tap;
        }
        server.target = tap;
        return &server;
    });
    const double cpu = otherThreadsCpu() - start;
    const double before = wallSeconds();
    const std::uint64_t dropped = recorder.finish().droppedRecords;
    fmt::print("All sides, paced    {:.0f} us a tick on the writer's thread; {} dropped; {:.0f} ms "
               "to finish\n",
               cpu * 1e6 / (seconds * 20), dropped, (wallSeconds() - before) * 1e3);
}

void printQuery(const char* name, const std::filesystem::path& file, const char* sql, int runs) {
    constexpr double kPatience = 30;
    const Match match = Match::open(file);
    const double start = processCpuSeconds();
    std::size_t rows = 0;
    try {
        const double millis = leastMillis(runs, [&] {
            recorder::Query query(match, sql,
                                  [&](double) { return processCpuSeconds() - start < kPatience; });
            for (rows = 0; query.next() != nullptr;) {
                ++rows;
            }
        });
        fmt::print("{:<20}{:.1f} ms for {} rows\n", name, millis, rows);
    } catch (const recorder::Cancelled&) {
        fmt::print("{:<20}over {} s\n", name, kPatience);
    }
}

void printReferenceQueries(double minutes) {
    const std::filesystem::path file = scratchFolder() / "all.syncdb";
    const std::filesystem::path serverFile = scratchFolder() / "server.syncdb";
    for (const std::filesystem::path& each : {file, serverFile}) {
        Recorder recorder(each, kNeverDropping);
        moba::playMatch({.seconds = 60 * minutes}, [&](const SideInfo& side) {
            return each == file || side.role == SideRole::Server ? &recorder.addSide(side)
                                                                 : nullptr;
        });
    }
    fmt::print("A minute            {:.2f} MB for all sides, and {:.2f} for the server\n",
               fileMegabytes(file) / minutes, fileMegabytes(serverFile) / minutes);
    printQuery("A snapshot", file, "SELECT * FROM snapshots WHERE client = 3 AND tick = 500", 5);
    printQuery("Bytes by client", file,
               "SELECT client, sum(bytes) FROM packets WHERE fate = 'sent' GROUP BY 1", 2);
    printQuery("Packets, joined", file,
               "SELECT b.time_us - a.time_us FROM packets a JOIN packets b"
               " USING (client, direction, sequence) WHERE a.fate = 'sent' AND b.fate != 'sent'",
               1);
}

bool runStorage(const Arguments& arguments) {
    const double seconds = arguments.number("--seconds", 60);
    const double minutes = arguments.number("--minutes", 10);
    if (!(seconds >= 1 && seconds <= 3600 && minutes >= 0 && minutes <= 400)) {
        throw UsageError("--seconds takes 1 to 3600, and --minutes 0 to 400");
    }
    if (!arguments.positional().empty()) {
        return measureTable(arguments.positional().front(), seconds);
    }
    printPacedReference(seconds);
    if (minutes > 0) {
        printReferenceQueries(minutes);
    }
    return true;
}

} // namespace

SYNCSCOPE_BENCHMARK(storage, "a table or the reference match: CPU at real pace, size and reading",
                    "[TABLE] [--seconds N] [--minutes N]", InAll::No, runStorage)

} // namespace syncscope::bench

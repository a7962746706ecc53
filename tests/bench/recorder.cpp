// What recording the reference match costs: in time, disk and memory.

#include "allocations.hpp"
#include "bench.hpp"
#include "recorder_baseline.hpp"
#include "storage_file.hpp"

#include <syncscope/moba/match.hpp>
#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <utility>

namespace syncscope::bench {
namespace {

using recorder::Recorder;

/// Times each call of a server's Tap, reading the clock included, and adds them up by tick.
class StopwatchTap : public Tap {
public:
    void record(const Record& record) noexcept override {
        const std::uint64_t allocationsBefore = allocationsOnThisThread();
        const double start = wallSeconds();
        target->record(record);
        thisTick_ += wallSeconds() - start;
        allocations += allocationsOnThisThread() - allocationsBefore;
        if (kindOf(record) == RecordKind::TickTiming) {
            microsByTick.push_back(std::exchange(thisTick_, 0) * 1e6);
        }
    }

    Tap* target = nullptr;
    std::vector<double> microsByTick;
    std::uint64_t allocations = 0;

private:
    double thisTick_ = 0;
};

/// As a game would record: it never waits for the writer. Ticks come at five times real time.
bool printGameThreadCost(double seconds) {
    Recorder recorder(scratchFolder() / "paced.syncdb", {.overwrite = true});
    StopwatchTap stopwatch;
    const auto loop = moba::setUpMatch({.seconds = seconds}, [&](const SideInfo& side) -> Tap* {
        Tap& tap = recorder.addSide(side);
        if (side.role == SideRole::Client) {
            return &tap;
        }
        stopwatch.target = &tap;
        return &stopwatch;
    });
    for (auto next = std::chrono::steady_clock::now(); !loop->isOver();) {
        loop->run(std::chrono::milliseconds(50));
        std::this_thread::sleep_until(next += std::chrono::milliseconds(10));
    }
    loop->finish();
    const recorder::RecorderStatus status = recorder.finish();
    fmt::print("server's thread in the recorder  {:.1f} us a tick on average, {:.1f} at p99 "
               "(targets 50, 200); {} allocations; {} records dropped\n",
               mean(stopwatch.microsByTick), quantile(stopwatch.microsByTick, 0.99),
               stopwatch.allocations, status.droppedRecords);
    return !status.failing;
}

bool printThroughput(double seconds) {
    std::deque<CapturedSide> sides;
    moba::playMatch({.seconds = seconds}, [&](const SideInfo& side) {
        sides.emplace_back().info = side;
        return &sides.back().records;
    });

    double start = wallSeconds();
    const double cpuAtStart = processCpuSeconds() - threadCpuSeconds();
    Recorder recorder(scratchFolder() / "ours.syncdb", kNeverDropping);
    for (const CapturedSide& side : sides) {
        Tap& tap = recorder.addSide(side.info);
        for (const Record& record : side.records.records()) {
            tap.record(record);
        }
    }
    const recorder::RecorderStatus status = recorder.finish();
    const double ours = wallSeconds() - start;
    const double ourCpu = processCpuSeconds() - threadCpuSeconds() - cpuAtStart;

    start = wallSeconds();
    const double cpuBeforeBaseline = threadCpuSeconds();
    writeRowPerSample(scratchFolder() / "rows.db", sides);
    const double baseline = wallSeconds() - start;
    const double baselineCpu = threadCpuSeconds() - cpuBeforeBaseline;

    fmt::print("writer, all sides                {:.0f} times real time, {} records dropped\n"
               "a row per sample                 {:.1f} times real time, {:.0f} MB a minute\n"
               "writer against that baseline     {:.1f} times (target 10); by the writing thread's "
               "CPU time, {:.1f} ({:.2f} s against {:.2f})\n",
               seconds / ours, status.droppedRecords, seconds / baseline,
               fileMegabytes(scratchFolder() / "rows.db") * 60 / seconds, baseline / ours,
               baselineCpu / ourCpu, ourCpu, baselineCpu);
    return !status.failing && status.droppedRecords == 0;
}

enum class Sides { None, Server, All };

/// Plays in a process of its own, recording into `file`, and returns its peak memory in MB.
double playApart(double seconds, Sides sides, const std::filesystem::path& file) {
    std::fflush(stdout);
    malloc_trim(0); // Or the child would reuse what an earlier benchmark freed.
    const pid_t child = fork();
    if (child == 0) {
        std::optional<Recorder> recorder;
        if (sides != Sides::None) {
            recorder.emplace(file, kNeverDropping);
        }
        moba::playMatch({.seconds = seconds}, [&](const SideInfo& side) {
            const bool wanted = sides == Sides::All || (recorder && side.role == SideRole::Server);
            return wanted ? &recorder->addSide(side) : nullptr;
        });
        _exit(recorder && recorder->finish().droppedRecords > 0 ? 1 : 0);
    }
    int status = 1;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        throw Error("a match in another process failed, or dropped records");
    }
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

void printMemoryAndSize(double seconds) {
    const std::filesystem::path file = scratchFolder() / "sized.syncdb";
    const double longer = 10 * seconds;
    const double game = playApart(seconds, Sides::None, file);
    const double atFirst = playApart(seconds, Sides::All, file) - game;
    const double atLength = playApart(longer, Sides::All, file) - game;
    const double allSides = fileMegabytes(file) * 60 / longer;
    const double serverMemory = playApart(longer, Sides::Server, file) - game;
    fmt::print(
        "memory beyond the game's         {:.1f} MB for {:g} s, {:.1f} MB for {:g} s (target "
        "64); the server alone {:.1f} MB\n"
        "file, over {:g} s                 {:.2f} MB a minute (target 7); the server alone "
        "{:.2f} (target 2.5)\n",
        atFirst, seconds, atLength, longer, serverMemory, longer, allSides,
        fileMegabytes(file) * 60 / longer);
}

bool runRecorder(const Arguments& arguments) {
    const double seconds = arguments.number("--seconds", 60);
    if (!(seconds >= 1 && seconds <= 300)) {
        throw UsageError("--seconds takes 1 to 300: that much of a match is held in memory");
    }
    const auto part = arguments.text("--part");
    if (part && part != "size" && part != "game" && part != "writer") {
        throw UsageError("--part takes size, game or writer");
    }
    if (part.value_or("size") == "size") {
        printMemoryAndSize(seconds);
    }
    const bool recorded = part.value_or("game") != "game" || printGameThreadCost(seconds);
    return (part.value_or("writer") != "writer" || printThroughput(seconds)) && recorded;
}

} // namespace

SYNCSCOPE_BENCHMARK(recorder, "the cost of recording the reference match",
                    "[--seconds N] [--part size|game|writer]", InAll::Yes, runRecorder)

} // namespace syncscope::bench

// Seeded matches on harsh links, with netcore's invariants checked throughout.

#include "bench.hpp"

#include "netcore/rig/soak.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

namespace syncscope::bench {
namespace {

bool runSoak(const Arguments& arguments) {
    const double first = arguments.number("--first", 1);
    const double seeds = arguments.number("--seeds", 1000);
    const double seconds = arguments.number("--seconds", 60);
    if (!(first >= 0 && first < 1e15 && seeds >= 1 && seeds < 1e15 && seconds >= 1 &&
          seconds <= 3600)) {
        throw UsageError("--first is at least 0, --seeds at least 1, and --seconds 1 to 3600");
    }
    std::vector<netcore::DuplexModel> traces;
    if (const auto folder = realData("links")) {
        traces = netcore::rig::loadTraces(*folder);
    } else {
        fmt::print("There are no real traces here, so every link is a model.\n");
    }

    const double start = threadCpuSeconds();
    netcore::rig::SoakResult total;
    int failed = 0;
    std::vector<double> longestQueues;
    for (std::uint64_t index = 0; index < static_cast<std::uint64_t>(seeds); ++index) {
        const auto result = netcore::rig::soak(static_cast<std::uint64_t>(first) + index,
                                               fromSeconds(seconds), traces);
        if (!result.fault.empty()) {
            ++failed;
            fmt::print("{}\n", result.fault);
        }
        if (result.narrow) {
            longestQueues.push_back(toSeconds(result.longestQueue));
        }
        total.states += result.states;
        total.events += result.events;
        total.actions += result.actions;
        total.reconnects += result.reconnects;
    }
    fmt::print("{} of {} seeds of {} s failed, with {} real traces; {:.3f} s of CPU a seed\n"
               "checked: {} entity states, {} events, {} actions, through {} reconnects\n",
               failed, seeds, seconds, traces.size(), (threadCpuSeconds() - start) / seeds,
               total.states, total.events, total.actions, total.reconnects);
    fmt::print("{} had a narrow link; its longest queue was {:.1f} s in the median seed, and "
               "{:.1f} s at most\n",
               longestQueues.size(), quantile(longestQueues, 0.5), quantile(longestQueues, 1));
    return failed == 0;
}

} // namespace
} // namespace syncscope::bench

SYNCSCOPE_BENCHMARK(soak, "netcore's invariants in seeded matches on harsh links",
                    "[--seeds N] [--first SEED] [--seconds N]", syncscope::bench::InAll::No,
                    syncscope::bench::runSoak)

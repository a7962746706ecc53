#include "bench.hpp"

#include "support/paths.hpp"

#include <syncscope/schema/error.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>
#include <numeric>

namespace syncscope::bench {
namespace {

std::vector<Benchmark>& registry() {
    static std::vector<Benchmark> all;
    return all;
}

double secondsOn(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

struct TemporaryFolder {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("syncscope-bench-" + std::to_string(getpid()));

    TemporaryFolder() { std::filesystem::create_directories(path); }
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

} // namespace

Arguments::Arguments(const std::vector<std::string>& words, std::string_view usage) {
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (!word->starts_with("--")) {
            positional_.push_back(*word);
        } else if (usage.find(*word + " ") == std::string_view::npos) {
            throw UsageError("there is no option " + *word + "; it takes " +
                             std::string(usage.empty() ? "none" : usage));
        } else if (word + 1 == words.end()) {
            throw UsageError(*word + " needs a value");
        } else {
            options_[*word] = *(word + 1);
            ++word;
        }
    }
}

std::optional<std::string> Arguments::text(const std::string& option) const {
    const auto found = options_.find(option);
    return found == options_.end() ? std::nullopt : std::optional(found->second);
}

double Arguments::number(const std::string& option, double otherwise) const {
    const auto given = text(option);
    if (!given) {
        return otherwise;
    }
    double value = 0;
    const char* const end = given->data() + given->size();
    const auto parsed = std::from_chars(given->data(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) {
        throw UsageError(option + " needs a number, not '" + *given + "'");
    }
    return value;
}

bool addBenchmark(const Benchmark& benchmark) noexcept {
    registry().push_back(benchmark);
    return true;
}

const std::vector<Benchmark>& benchmarks() {
    return registry();
}

double wallSeconds() {
    return secondsOn(CLOCK_MONOTONIC);
}

double threadCpuSeconds() {
    return secondsOn(CLOCK_THREAD_CPUTIME_ID);
}

double processCpuSeconds() {
    return secondsOn(CLOCK_PROCESS_CPUTIME_ID);
}

double peakMemoryMb() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

double quantile(std::vector<double> samples, double share) {
    if (samples.empty()) {
        return 0;
    }
    std::ranges::sort(samples);
    const auto rank =
        static_cast<std::size_t>(std::ceil(share * static_cast<double>(samples.size())));
    return samples[std::clamp<std::size_t>(rank, 1, samples.size()) - 1];
}

double mean(const std::vector<double>& samples) {
    return samples.empty() ? 0
                           : std::accumulate(samples.begin(), samples.end(), 0.0) /
                                 static_cast<double>(samples.size());
}

const std::filesystem::path& scratchFolder() {
    static const TemporaryFolder folder;
    return folder.path;
}

std::optional<std::filesystem::path> realData(std::string_view name) {
    auto path = std::filesystem::path(test::dataFolder()) / name;
    return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

} // namespace syncscope::bench

#pragma once

// What the benchmarks of `syncscope-bench` share. Each is one file that ends in
//
//     SYNCSCOPE_BENCHMARK(name, "what it measures", "[--seconds N]", InAll::Yes, function)

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope::bench {

/// The words after a benchmark's name. Each option that its usage line lists takes one value.
class Arguments {
public:
    /// Throws a UsageError for an option that `usage` lacks, or one without a value.
    Arguments(const std::vector<std::string>& words, std::string_view usage);

    [[nodiscard]] const std::vector<std::string>& positional() const { return positional_; }
    [[nodiscard]] std::optional<std::string> text(const std::string& option) const;
    /// Throws a UsageError if the value is not a number.
    [[nodiscard]] double number(const std::string& option, double otherwise) const;

private:
    std::vector<std::string> positional_;
    std::map<std::string, std::string> options_;
};

/// Whether `syncscope-bench all` runs it, with no arguments.
enum class InAll : bool { No, Yes };

struct Benchmark {
    std::string_view name;
    std::string_view summary;
    std::string_view usage;
    InAll inAll = InAll::Yes;
    /// Prints its figures, and returns false if a result was wrong. A missed target is not that.
    bool (*run)(const Arguments&) = nullptr;
};

bool addBenchmark(const Benchmark& benchmark) noexcept;
const std::vector<Benchmark>& benchmarks();

double wallSeconds();
double threadCpuSeconds();
double processCpuSeconds();
double peakMemoryMb();

/// The smallest sample that at least `share` of the samples do not exceed; 0 if there is none.
double quantile(std::vector<double> samples, double share);
double mean(const std::vector<double>& samples);

/// A folder under the system's temporary one, deleted when the program ends.
const std::filesystem::path& scratchFolder();

/// A file or folder of real data, such as "matches/cars.csv.zst"; nothing where it is absent.
std::optional<std::filesystem::path> realData(std::string_view name);

} // namespace syncscope::bench

#define SYNCSCOPE_BENCHMARK(name, ...)                                                             \
    [[maybe_unused]] static const bool kAdded_##name =                                             \
        ::syncscope::bench::addBenchmark({#name, __VA_ARGS__});

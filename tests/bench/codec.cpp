// netcore's encoder and decoder on a table of real play, beside a general-purpose compressor.

#include "bench.hpp"
#include "codec_match.hpp"

#include <syncscope/netcore/snapshot/decoder.hpp>
#include <syncscope/netcore/snapshot/encoder.hpp>
#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::bench {
namespace {

using namespace netcore;

constexpr int kTimedRounds = 3;

struct CodecFigures {
    std::vector<double> bytes; ///< Of each snapshot.
    std::size_t datagrams = 0;
    std::size_t mismatches = 0; ///< Snapshots that did not decode to the table's rows.
    std::size_t spawns = 0;
    std::size_t removals = 0;
    std::map<std::string, double> bitsByPart;
    double encodeSeconds = HUGE_VAL;
    double decodeSeconds = HUGE_VAL;
    ZstdRun zstd{.cpuSeconds = HUGE_VAL};
};

/// Encodes every tick for a client that sees everything, and whose acks take `lag` ticks.
template <class Take>
void encodeMatch(const CodecMatch& match, const SnapshotFormat& format, std::int64_t lag,
                 bool report, Take take) {
    SnapshotWorld world(format);
    SnapshotEncoder encoder(format);
    std::vector<Visible> everyone;
    std::vector<std::uint16_t> partCounts;
    std::size_t acknowledged = 0;
    for (const CodecMatch::Moment& moment : match.moments) {
        for (; match.moments[acknowledged].tick <= moment.tick - lag; ++acknowledged) {
            for (std::uint16_t part = 0; part < partCounts[acknowledged]; ++part) {
                encoder.acknowledge(match.moments[acknowledged].tick, part);
            }
        }
        const ServerState state = match.stateAt(moment);
        world.publish(state.tick, state.rows, state.values);
        while (everyone.size() < state.rows.size()) {
            everyone.push_back({.entity = static_cast<std::uint32_t>(everyone.size())});
        }
        const auto parts = encoder.encode(world, std::span(everyone).first(state.rows.size()),
                                          {.budgetBytes = SIZE_MAX, .report = report});
        partCounts.push_back(static_cast<std::uint16_t>(parts.size()));
        take(state, parts);
    }
}

/// Held against the table itself: position and yaw within half a step, and the rest exact.
bool viewMatches(const CodecMatch& match, const ServerState& state,
                 const SnapshotDecoder& decoder) {
    if (decoder.entities().size() != state.rows.size()) {
        return false;
    }
    const EntityRow* row = state.rows.data();
    const Value* expected = state.values.data();
    for (const ViewEntity& entity : decoder.entities()) {
        if (entity.id != row->id || entity.kind != row->kind || entity.sampled != state.tick) {
            return false;
        }
        ++row;
        const Value* found = entity.values.data();
        for (const Field& field : match.fields()) {
            const bool rounded = field.role == Role::PositionX || field.role == Role::PositionY ||
                                 field.role == Role::Facing;
            const double allowed = rounded ? field.step * 0.500001 : 0;
            if (!(std::abs(field.difference(*expected++, *found++)) <= allowed)) {
                return false;
            }
        }
    }
    return true;
}

std::string nameOfCost(const CodecMatch& match, const Cost& cost) {
    if (cost.part == Part::Field) {
        return match.fields()[cost.field].name;
    }
    return cost.part == Part::Entity     ? "ids_and_flags"
           : cost.part == Part::Rounding ? "rounding"
                                         : "header";
}

CodecFigures measureCodec(const CodecMatch& match, const SnapshotFormat& format, std::int64_t lag) {
    CodecFigures figures;
    SnapshotDecoder decoder(format);
    std::vector<std::pair<Tick, std::vector<std::byte>>> payloads;
    encodeMatch(match, format, lag, true, [&](const ServerState& state, auto parts) {
        double bytes = 0;
        bool right = true;
        for (const EncodedPart& part : parts) {
            bytes += static_cast<double>(part.bytes.size());
            payloads.emplace_back(state.tick, std::vector(part.bytes.begin(), part.bytes.end()));
            right = decoder.decode(state.tick, part.bytes).outcome == DecodeOutcome::Applied &&
                    decoder.viewHash() == part.viewHash && right;
            for (const EntityRow& row : decoder.batch().rows) {
                figures.spawns += (row.flags & EntityRow::kSpawned) != 0 ? 1 : 0;
                figures.removals += (row.flags & EntityRow::kRemoved) != 0 ? 1 : 0;
            }
            for (const Cost& cost : part.costs) {
                figures.bitsByPart[nameOfCost(match, cost)] += cost.bits;
            }
        }
        figures.bytes.push_back(bytes);
        figures.mismatches += right && viewMatches(match, state, decoder) ? 0 : 1;
    });
    figures.datagrams = payloads.size();

    // Timed in passes of their own, as reading the clock would cost as much as a small snapshot.
    // The passes take turns and the best of each counts, so a busy moment favours neither.
    for (int round = 0; round < kTimedRounds; ++round) {
        const double start = threadCpuSeconds();
        encodeMatch(match, format, lag, false, [](const ServerState&, auto) {});
        const double encoded = threadCpuSeconds();
        decoder = SnapshotDecoder(format);
        for (const auto& [tick, payload] : payloads) {
            decoder.decode(tick, payload);
        }
        figures.encodeSeconds = std::min(figures.encodeSeconds, encoded - start);
        figures.decodeSeconds = std::min(figures.decodeSeconds, threadCpuSeconds() - encoded);
        figures.zstd =
            std::ranges::min(figures.zstd, runZstdBaseline(match, lag), {}, &ZstdRun::cpuSeconds);
    }
    return figures;
}

void printCodecFigures(const CodecMatch& match, const CodecFigures& figures, bool json) {
    const ZstdRun& zstd = figures.zstd;
    const auto snapshots = static_cast<double>(figures.bytes.size());
    const auto count = [](std::size_t number) { return std::to_string(number); };
    const auto amount = [](double number) { return fmt::format("{:.2f}", number); };
    std::vector<std::pair<std::string, std::string>> lines{
        {"snapshots", count(figures.bytes.size())},
        {"datagrams", count(figures.datagrams)},
        {"kinds", count(match.description.kinds.size())},
        {"mean_entities", amount(static_cast<double>(match.rows.size()) / snapshots)},
        {"spawns", count(figures.spawns)},
        {"removals", count(figures.removals)},
        {"mismatches", count(figures.mismatches)},
        {"mean_bytes", amount(mean(figures.bytes))},
        {"p99_bytes", fmt::format("{:.0f}", quantile(figures.bytes, 0.99))},
        {"encode_cpu_us", amount(figures.encodeSeconds / snapshots * 1e6)},
        {"decode_cpu_us", amount(figures.decodeSeconds / snapshots * 1e6)},
        {"zstd_mean_bytes", amount(mean(zstd.bytes))},
        {"zstd_p99_bytes", fmt::format("{:.0f}", quantile(zstd.bytes, 0.99))},
        {"zstd_encode_cpu_us", amount(zstd.cpuSeconds / snapshots * 1e6)}};
    for (const auto& [name, bits] : figures.bitsByPart) {
        lines.emplace_back("mean_bytes_of_" + name, amount(bits / 8 / snapshots));
    }
    std::string_view separator = "{\n";
    for (const auto& [name, value] : lines) {
        if (json) {
            fmt::print("{}  \"{}\": {}", std::exchange(separator, ",\n"), name, value);
        } else {
            fmt::print("{:<28}{:>10}\n", name, value);
        }
    }
    fmt::print("{}", json ? "\n}\n" : "");
}

bool runCodec(const Arguments& arguments) {
    constexpr double kMaxLag = 200;
    const double step = arguments.number("--step", 0.25);
    const double lag = arguments.number("--lag", 2);
    const std::string format = arguments.text("--format").value_or("table");
    const std::string off = arguments.text("--off").value_or("");
    if (arguments.positional().size() != 1) {
        throw UsageError("give one file of entity states, as .csv or .csv.zst");
    }
    if (!(step > 0 && std::isfinite(step))) {
        throw UsageError("--step must be above 0");
    }
    if (!(lag >= 1 && lag <= kMaxLag && lag == std::trunc(lag))) {
        throw UsageError(fmt::format("--lag must be a whole number from 1 to {}", kMaxLag));
    }
    if (format != "table" && format != "json") {
        throw UsageError("--format must be table or json");
    }
    if (!off.empty() && off != "deltas" && off != "quantising" && off != "entropy") {
        throw UsageError("--off must be deltas, quantising or entropy");
    }

    const CodecMatch match = readCodecMatch(arguments.positional()[0], step);
    for (const std::string& note : match.notes) {
        fmt::print(stderr, "note: {}\n", note);
    }
    CodecSettings settings{.deltas = off != "deltas",
                           .quantising = off != "quantising",
                           .entropyCoding = off != "entropy"};
    settings.maxBaselineAge += fromSeconds(lag / match.description.tickRate);
    const auto lagTicks = static_cast<std::int64_t>(lag);
    const CodecFigures figures =
        measureCodec(match, SnapshotFormat(match.description, settings), lagTicks);
    printCodecFigures(match, figures, format == "json");
    return figures.mismatches == 0;
}

} // namespace

SYNCSCOPE_BENCHMARK(codec, "snapshot size and speed on a table of entity states, beside zstd",
                    "FILE [--step S] [--lag N] [--off deltas|quantising|entropy] [--format json]",
                    InAll::No, runCodec)

} // namespace syncscope::bench

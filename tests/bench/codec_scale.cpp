// How the encoder's cost grows with clients and with the entities that each of them sees.

#include "allocations.hpp"
#include "bench.hpp"

#include <syncscope/netcore/sim/random.hpp>
#include <syncscope/netcore/snapshot/encoder.hpp>

#include <fmt/format.h>

#include <numbers>

namespace syncscope::bench {
namespace {

using namespace netcore;

/// Entities that all walk all the time, now and then turn, and now and then lose health.
class Crowd {
public:
    explicit Crowd(std::uint32_t size) : rows_(size), values_(size * kWidth) {
        for (std::uint32_t at = 0; at < size; ++at) {
            rows_[at].id = {at};
        }
    }

    static Description description() {
        const auto count = [](const char* name, SyncLayer layer) {
            return Field{.name = name, .type = FieldType::Integer, .max = 9999, .layer = layer};
        };
        return {.kinds = {{"walker",
                           {{.name = "x", .step = 0.25, .role = Role::PositionX},
                            {.name = "y", .step = 0.25, .role = Role::PositionY},
                            {.name = "facing",
                             .type = FieldType::Angle,
                             .max = kTurn,
                             .step = kTurn / 256,
                             .role = Role::Facing},
                            count("damage", SyncLayer::Dynamic),
                            count("energy", SyncLayer::Dynamic),
                            count("state", SyncLayer::Dynamic),
                            count("rank", SyncLayer::Slow),
                            count("side", SyncLayer::Slow)}}}};
    }

    void step(Tick tick, SnapshotWorld& world) {
        for (std::size_t at = 0; at < values_.size(); at += kWidth) {
            Value* row = &values_[at];
            const double facing =
                random_.chance(0.05) ? random_.between(0, kTurn) : row[2].asReal();
            row[0] = Value::real(row[0].asReal() + 16 * std::cos(facing));
            row[1] = Value::real(row[1].asReal() + 16 * std::sin(facing));
            row[2] = Value::real(facing);
            row[3].bits += random_.chance(0.05) ? random_.below(40) : 0;
        }
        world.publish(tick, rows_, values_);
    }

private:
    static constexpr std::size_t kWidth = 8;
    static constexpr double kTurn = 2 * std::numbers::pi;

    Random random_{1};
    std::vector<EntityRow> rows_;
    std::vector<Value> values_;
};

void measureScale(std::uint32_t clients, std::uint32_t entities, std::uint32_t seen, bool report) {
    constexpr int kWarmTicks = 50;
    constexpr int kTicks = 200;
    const SnapshotFormat format(Crowd::description());
    Crowd crowd(entities);
    SnapshotWorld world(format);
    std::vector<SnapshotEncoder> encoders;
    std::vector<std::vector<Visible>> views(clients);
    for (std::uint32_t client = 0; client < clients; ++client) {
        encoders.emplace_back(format);
        for (std::uint32_t at = 0; at < seen; ++at) {
            views[client].push_back({.entity = (entities - seen) * client / clients + at});
        }
    }

    double seconds = 0;
    std::size_t bytes = 0;
    std::uint64_t allocations = 0;
    for (Tick tick{-kWarmTicks}; tick.value < kTicks; ++tick) {
        if (tick.value == 0) {
            seconds = 0;
            bytes = 0;
            allocations = allocationsOnThisThread();
        }
        crowd.step(tick, world);
        const double start = threadCpuSeconds();
        for (std::uint32_t client = 0; client < clients; ++client) {
            const auto parts = encoders[client].encode(world, views[client], {.report = report});
            for (const EncodedPart& part : parts) {
                bytes += part.bytes.size();
            }
            // The next baseline is two ticks old. A part that never was is ignored.
            for (std::size_t part = 0; part <= parts.size(); ++part) {
                encoders[client].acknowledge(tick - 1, static_cast<std::uint16_t>(part));
            }
        }
        seconds += threadCpuSeconds() - start;
    }
    allocations = allocationsOnThisThread() - allocations;
    const double snapshots = static_cast<double>(clients) * kTicks;
    fmt::print("{:>7} {:>8} {:>7} {:>6} {:>11.1f} {:>13.1f} {:>13.0f} {:>11}\n", clients, entities,
               seen, report ? "yes" : "no", static_cast<double>(bytes) / snapshots,
               seconds / snapshots * 1e6, seconds / snapshots / seen * 1e9, allocations);
}

bool runCodecScale(const Arguments& /*arguments*/) {
    fmt::print("clients entities visible report  mean_bytes cpu_us/client cpu_ns/entity "
               "allocations\n");
    measureScale(10, 100, 40, false);
    measureScale(10, 100, 40, true);
    measureScale(10, 1500, 40, false);
    measureScale(64, 1500, 40, false);
    measureScale(64, 1500, 150, false);
    measureScale(10, 1500, 1500, false);
    return true;
}

} // namespace

SYNCSCOPE_BENCHMARK(codec_scale, "the encoder's time by clients and visible entities, all moving",
                    "", InAll::Yes, runCodecScale)

} // namespace syncscope::bench

#include "verify/checks.hpp"

#include <syncscope/recorder/analysis/measures.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace syncscope::recorder {
namespace {

constexpr std::size_t kRowsPerBatch = 16;

using Neighbours = std::array<std::optional<Position>, 2 * kWidestOffset + 1>;

/// The server's positions around an entity's tick.
Neighbours serverPositionsAround(const Match& match, EntityId entity, Tick tick) {
    Neighbours found;
    match.forEach<ServerState>(
        *match.server(), TickRange{tick - kWidestOffset, tick + kWidestOffset},
        [&](const ServerState& state) {
            if (const auto row = match.rows().find(state, entity)) {
                found[state.tick - tick + kWidestOffset] = match.rows().position(*row);
            }
        });
    return found;
}

/// Which of its neighbours a position is, if it is clearly one of them and no other.
std::optional<std::int64_t> offsetAmong(const Neighbours& neighbours, Position position) {
    std::vector<std::pair<double, std::int64_t>> byDistance;
    for (std::int64_t offset = -kWidestOffset; offset <= kWidestOffset; ++offset) {
        const auto& neighbour = neighbours[offset + kWidestOffset];
        if (!neighbour || !std::isfinite(distance(*neighbour, position))) {
            return std::nullopt;
        }
        byDistance.emplace_back(distance(*neighbour, position), offset);
    }
    std::ranges::sort(byDistance);
    return 5 * byDistance[0].first < byDistance[1].first ? std::optional(byDistance[0].second)
                                                         : std::nullopt;
}

/// Compares a client's positions with the server's, to find another unit or other axes.
class PlaceComparison {
public:
    void add(Position client, Position server) {
        const double size = distance(server, {});
        if (size > 0 && std::isfinite(size)) {
            scales_.push_back(distance(client, {}) / size);
            std::array a{std::abs(client.x), std::abs(client.y), std::abs(client.z)};
            std::array b{std::abs(server.x), std::abs(server.y), std::abs(server.z)};
            std::ranges::sort(a);
            std::ranges::sort(b);
            const double apart = distance(client, server);
            turned_.add(apart > 0.1 * size &&
                        distance({a[0], a[1], a[2]}, {b[0], b[1], b[2]}) < 0.1 * apart);
        }
    }

    /// False if it found nothing.
    bool report(const Side& side, std::string_view layer, ProblemList& problems) const {
        const double scale = statsOf(scales_).p50;
        HitCount alike;
        for (const double each : scales_) {
            alike.add(std::abs(each - scale) <= 0.1 * scale);
        }
        if (alike.atLeast(0.7) && (scale > 1.8 || scale < 1 / 1.8)) {
            problems.add(
                Severity::Mistake, "position-unit", side,
                fmt::format(
                    "its {} positions are {:g} times the server's; record both in the field's unit",
                    layer, std::stod(fmt::format("{:.2g}", scale))));
            return true;
        }
        if (turned_.atLeast(0.6)) {
            problems.add(
                Severity::Mistake, "position-axes", side,
                fmt::format("its {} positions are the server's with axes swapped or mirrored",
                            layer));
        }
        return turned_.atLeast(0.6);
    }

private:
    std::vector<double> scales_;
    HitCount turned_;
};

/// Calls `visit(position, the server's around it)` for some rows of a few batches a slice.
template <class R>
void compareWithServer(const Match& match, const Side& side, auto tickOf, auto visit) {
    for (const std::size_t slice : sampledSlices(side, kKindOf<R>)) {
        const auto block = match.block<R>(side.id, slice);
        const std::size_t stride = block->records.size() / 20 + 1;
        for (std::size_t index = 0; index < block->records.size(); index += stride) {
            const R& batch = block->records[index];
            const std::optional<Tick> tick = tickOf(batch);
            std::size_t row = index;
            match.rows().forEach(batch, [&](EntityView entity) {
                const auto position = match.rows().position(entity);
                if (tick && position && row++ % (batch.rows.size() / kRowsPerBatch + 1) == 0) {
                    visit(*position,
                          serverPositionsAround(match, entity.row->id, *tick - entity.row->age));
                }
            });
        }
    }
}

template <class R>
bool checkPlaces(const Match& match, const Side& side, std::string_view layer, auto tickOf,
                 ProblemList& problems, std::vector<std::int64_t>* offsets = nullptr) {
    PlaceComparison places;
    compareWithServer<R>(match, side, tickOf, [&](Position position, const Neighbours& server) {
        if (server[kWidestOffset]) {
            places.add(position, *server[kWidestOffset]);
        }
        if (const auto offset = offsets == nullptr ? std::nullopt : offsetAmong(server, position)) {
            offsets->push_back(*offset);
        }
    });
    return places.report(side, layer, problems);
}

/// A game that mispredicts corrects itself. One that saw no error, while its records show one, has
/// numbered them wrongly.
void checkIntentNumbers(const Match& match, const Side& side, ProblemList& problems) {
    HitCount matched;
    forEachSampled<Reconcile>(match, side, [&](const Reconcile& each) {
        matched.add(each.decision == Decision::Matched);
    });
    if (!matched.atLeast(0.7)) {
        return;
    }
    std::vector<std::int64_t> offsets;
    for (const std::size_t slice : sampledSlices(side, RecordKind::PredictedState)) {
        const auto block = match.block<PredictedState>(side.id, slice);
        std::map<std::pair<Epoch, IntentSeq>, const PredictedState*> predictions;
        for (const PredictedState& state : block->records) {
            if (state.intent && !state.rows.empty()) {
                predictions[{state.epoch, *state.intent}] = &state;
            }
        }
        std::map<Tick, std::pair<Epoch, IntentSeq>> lastOfTick;
        const MatchTime start = side.clock.toMatch(side.slices[slice].start);
        match.forEach<IntentApplied>(
            *match.server(),
            TimeRange{start - std::chrono::seconds(1), start + std::chrono::seconds(3)},
            [&](const IntentApplied& applied) {
                if (applied.client == side.info.client && applied.sequence &&
                    applied.source != IntentSource::Late) {
                    lastOfTick[applied.tick] = {applied.epoch, *applied.sequence};
                }
            });
        for (const auto& [tick, intent] : lastOfTick) {
            const auto own = predictions.find(intent);
            if (own == predictions.end()) {
                continue;
            }
            const EntityId entity = own->second->rows[0].id;
            Neighbours predicted;
            for (std::int64_t offset = -kWidestOffset; offset <= kWidestOffset; ++offset) {
                const auto found = predictions.find({intent.first, intent.second + offset});
                const auto row = found == predictions.end()
                                     ? std::nullopt
                                     : match.rows().find(*found->second, entity);
                predicted[offset + kWidestOffset] =
                    row ? match.rows().position(*row) : std::nullopt;
            }
            const auto truth = serverPositionsAround(match, entity, tick)[kWidestOffset];
            if (const auto offset = truth ? offsetAmong(predicted, *truth) : std::nullopt) {
                offsets.push_back(*offset);
            }
        }
    }
    if (const auto offset = prevailing(offsets); offset && *offset != 0) {
        problems.add(
            Severity::Mistake, "intent-offset", side,
            fmt::format("its prediction for input n{:+} equals the server's state after input n, "
                        "yet the client saw no misprediction; record each state after its input "
                        "has run, and each applied input with the tick that it ran in",
                        *offset));
    }
}

void checkRenderTicks(const Match& match, const Side& side, ProblemList& problems) {
    HitCount astray;
    forEachSampled<Frame>(match, side, [&](const Frame& frame) {
        if (frame.renderTick && side.clock.basis != ClockBasis::WallClock && match.ticks()) {
            const double ahead = *frame.renderTick - match.tickAt(side.clock.toMatch(frame.time));
            const double seconds = ahead / match.description().tickRate;
            astray.add(seconds > 1 || seconds < -15);
        }
    });
    if (astray.atLeast(0.6)) {
        problems.add(
            Severity::Mistake, "render-time-unit", side,
            "its frames' render ticks are far from the server's ticks; they must be fractional "
            "server ticks, not seconds or a clock of its own");
    }
}

} // namespace

void checkClientStates(const Match& match, const Side& client, ProblemList& problems) {
    checkRenderTicks(match, client, problems);
    if (!match.server()) {
        return;
    }
    const auto ownTick = [](const auto& state) { return std::optional(state.tick); };
    std::vector<std::int64_t> offsets;
    checkPlaces<ReceivedState>(match, client, "received", ownTick, problems, &offsets);
    if (const auto offset = prevailing(offsets); offset && *offset != 0) {
        problems.add(
            Severity::Mistake, "tick-offset", client,
            fmt::format("what it received for tick N is the server's state at tick N{:+}; on both "
                        "sides, the state at tick N must be the state after step N",
                        *offset));
    } else if (!checkPlaces<PredictedState>(match, client, "predicted", ownTick, problems)) {
        checkIntentNumbers(match, client, problems);
    }
    checkPlaces<Frame>(
        match, client, "displayed",
        [&](const Frame& frame) -> std::optional<Tick> {
            const double tick =
                frame.renderTick.value_or(match.tickAt(client.clock.toMatch(frame.time)));
            return std::abs(tick) < 1e15 ? std::optional(Tick{std::llround(tick)}) : std::nullopt;
        },
        problems);
}

} // namespace syncscope::recorder

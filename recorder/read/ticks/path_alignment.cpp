#include "read/ticks/path_alignment.hpp"

#include "read/ticks/server_window.hpp"
#include "read/ticks/tick_members.hpp"

#include <set>

namespace syncscope::recorder {
namespace {

/// A stride lasts this long at least, so that rounding and jitter are small beside it.
constexpr Micros kStride = std::chrono::milliseconds(200);
constexpr std::size_t kMostStrides = 200;
constexpr std::size_t kLeastStrides = 5;
constexpr std::size_t kMostStrideSlices = 300;
constexpr std::size_t kFollowedEntities = 3;
/// A place that is off by this many strides says no more than any other wrong place.
constexpr double kLostStrides = 3;
/// Paths that have nothing to do with each other cost nearly 1.
constexpr double kWorstFittingCost = 0.7;
constexpr double kFinestSeconds = 0.001;
constexpr double kCoarsestSeconds = 0.02;

/// A short move of an entity on the client. Times are seconds of its clock.
struct Stride {
    EntityId entity;
    double start = 0;
    double end = 0;
    Position from;
    Position to;
};

/// An entity's places on the server, by seconds of the match.
struct ServerTrail {
    std::vector<double> times;
    std::vector<Position> places;

    [[nodiscard]] std::optional<Position> at(double time) const {
        const auto next =
            static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
        if (next == 0 || next == times.size()) {
            return std::nullopt;
        }
        const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
        const Position a = places[next - 1];
        const Position b = places[next];
        return Position{a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                        a.z + (b.z - a.z) * share};
    }
};

template <class R>
std::vector<Stride> stridesOf(const MatchParts& match, const Side& client) {
    std::vector<Stride> strides;
    std::map<EntityId, std::pair<Time, Position>> last;
    std::set<EntityId> followed;
    const auto add = [&](Time time, EntityView entity) {
        const auto place = match.rows->position(entity);
        if (!place || entity.row->age > 0 || !std::isfinite(distance(*place, {}))) {
            return;
        }
        const EntityId id = entity.row->id;
        auto& [since, from] = last.try_emplace(id, time, *place).first->second;
        if (time - since < kStride) {
            return;
        }
        if (from != *place && (followed.size() < kFollowedEntities || followed.contains(id))) {
            followed.insert(id);
            strides.push_back({id, toSeconds(since.time_since_epoch()),
                               toSeconds(time.time_since_epoch()), from, *place});
        }
        since = time;
        from = *place;
    };
    for (std::size_t slice = 0;
         slice < std::min(client.slices.size(), kMostStrideSlices) && strides.size() < kMostStrides;
         ++slice) {
        const auto batches = match.block<R>(client.id, slice);
        for (const R& batch : batches->records) {
            if constexpr (requires { batch.replay; }) {
                if (batch.replay) {
                    continue;
                }
            }
            match.rows->forEach(batch, [&](EntityView entity) { add(batch.time, entity); });
        }
    }
    return strides;
}

std::map<EntityId, ServerTrail> trailsOf(const MatchParts& match,
                                         const std::vector<Stride>& strides, TimeRange range) {
    std::map<EntityId, ServerTrail> trails;
    for (const Stride& stride : strides) {
        trails[stride.entity];
    }
    for (const Side* server : serversOf(match)) {
        const auto [from, to] = match.indices[server->id.value].byTime.find(range);
        for (std::size_t slice = from; slice < to; ++slice) {
            const auto states = match.block<ServerState>(server->id, slice);
            for (const ServerState& state : states->records) {
                const double time = toSeconds(server->clock.toMatch(state.time).time_since_epoch());
                for (auto& [id, trail] : trails) {
                    const auto entity = match.rows->find(state, id);
                    const auto place = entity ? match.rows->position(*entity) : std::nullopt;
                    if (place && (trail.times.empty() || time > trail.times.back())) {
                        trail.times.push_back(time);
                        trail.places.push_back(*place);
                    }
                }
            }
        }
    }
    return trails;
}

/// From 0 where all strides lie on the trails to 1 where none does. It gives up above `enough`.
double costOfLag(const std::vector<Stride>& strides, const std::map<EntityId, ServerTrail>& trails,
                 double lag, double enough) {
    const auto count = static_cast<double>(strides.size());
    double cost = 0;
    for (auto each = strides.begin(); each != strides.end() && cost <= enough * count; ++each) {
        const ServerTrail& trail = trails.at(each->entity);
        const auto from = trail.at(each->start - lag);
        const auto to = from ? trail.at(each->end - lag) : std::nullopt;
        if (!to) {
            ++cost;
            continue;
        }
        const double length = distance(each->from, each->to);
        const Position moved{each->from.x + to->x - from->x, each->from.y + to->y - from->y,
                             each->from.z + to->z - from->z};
        cost += (std::fmin(1.0, distance(each->to, *to) / (kLostStrides * length)) +
                 std::fmin(1.0, distance(each->to, moved) / length)) /
                2;
    }
    return cost / count;
}

/// A lag that costs no more than this is as believable as the best.
double rivalCostOf(double best) {
    return best + std::max(0.02, std::min(best, 1 - best) / 4);
}

} // namespace

std::optional<PathAlignment> alignPaths(const MatchParts& match, const Side& client,
                                        RecordKind layer, TimeRange range, Micros guess) {
    std::vector<Stride> strides =
        layer == RecordKind::ReceivedState    ? stridesOf<ReceivedState>(match, client)
        : layer == RecordKind::PredictedState ? stridesOf<PredictedState>(match, client)
                                              : stridesOf<Frame>(match, client);
    const auto trails = trailsOf(match, strides, strides.empty() ? TimeRange() : range);
    std::erase_if(strides,
                  [&](const Stride& each) { return trails.at(each.entity).times.empty(); });
    if (strides.size() < kLeastStrides) {
        return std::nullopt;
    }
    // Only lags at which some stride meets its trail. A long pause in a trail is passed in one
    // step.
    std::vector<std::pair<double, double>> costs;
    double best = kWorstFittingCost;
    for (const Stride& anchor : {strides.front(), strides.back()}) {
        double tried = -HUGE_VAL;
        const std::vector<double>& times = trails.at(anchor.entity).times;
        for (const double time : times) {
            if (time - tried >= kCoarsestSeconds) {
                tried = time;
                const double lag = anchor.start - time;
                costs.emplace_back(costOfLag(strides, trails, lag, rivalCostOf(best)), lag);
                best = std::min(best, costs.back().first);
            }
        }
    }
    // Of lags that fit alike, as where a path repeats, the one nearest the guess.
    const auto apart = [&](const auto& each) {
        return std::pair(each.first > best + kFinestSeconds,
                         std::abs(each.second - toSeconds(guess)));
    };
    const double rough = std::ranges::min(costs, {}, apart).second;
    const double period = std::min(1.0, 1 / client.info.description.tickRate);
    const auto steps = static_cast<int>(std::max(period, kCoarsestSeconds) / kFinestSeconds);
    std::pair<double, double> chosen{HUGE_VAL, rough};
    for (int step = -steps; step <= steps; ++step) {
        const double lag = rough + step * kFinestSeconds;
        costs.emplace_back(costOfLag(strides, trails, lag, 1), lag);
        chosen = std::min(chosen, costs.back());
    }
    if (chosen.first >= kWorstFittingCost) {
        return std::nullopt;
    }
    double spread = kFinestSeconds;
    for (const auto& [cost, lag] : costs) {
        if (cost <= rivalCostOf(std::max(best, chosen.first))) {
            spread = std::max(spread, std::abs(lag - chosen.second));
        }
    }
    return PathAlignment{fromSeconds(chosen.second), fromSeconds(spread)};
}

} // namespace syncscope::recorder

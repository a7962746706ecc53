#include "client/interpolator.hpp"

#include <algorithm>

namespace syncscope::netcore {

Interpolator::Interpolator(const GameModel& model, const ClientSettings& settings)
    : model_(model), settings_(settings) {}

void Interpolator::Track::add(const ViewEntity& entity) {
    if (!samples.empty() && entity.sampled <= samples.back().tick) {
        return;
    }
    if (samples.empty() || !std::ranges::equal(entity.values, row(samples.size() - 1))) {
        values.insert(values.end(), entity.values.begin(), entity.values.end());
    }
    samples.push_back({entity.sampled, entity.jumped, values.size() - width});
}

void Interpolator::Track::forgetBefore(double renderTick) {
    // Two samples stay behind the render time, as splines and extrapolation need a slope.
    std::ptrdiff_t old = 0;
    while (old + 2 < std::ssize(samples) && tickOf(old + 2) <= renderTick) {
        ++old;
    }
    samples.erase(samples.begin(), samples.begin() + old);
    // Values move only once most are dead, which halves the copying.
    if (const std::size_t dead = samples.front().firstValue; dead * 2 > values.size()) {
        values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(dead));
        for (Sample& sample : samples) {
            sample.firstValue -= dead;
        }
    }
}

void Interpolator::add(const SnapshotDecoder& decoder) {
    newest_ = *decoder.tick();
    const auto stayOf = [](const auto& each) { return std::pair(each.id, each.since); };
    for (const Departure& departure : decoder.departures()) {
        const auto stay = stayOf(departure.entity);
        const auto track = std::ranges::lower_bound(tracks_, stay, {}, stayOf);
        if (track != tracks_.end() && stayOf(*track) == stay) {
            track->ended = newest_;
        }
    }
    auto track = tracks_.begin();
    for (const ViewEntity& entity : decoder.entities()) {
        while (track != tracks_.end() && stayOf(*track) < stayOf(entity)) {
            ++track;
        }
        if (track == tracks_.end() || stayOf(*track) != stayOf(entity)) {
            track = tracks_.emplace(track);
        }
        if (track->samples.empty() || track->ended || track->kind != entity.kind) {
            *track = {entity.id, entity.since, entity.kind, entity.spawned, entity.values.size()};
        }
        track->add(entity);
    }
}

void Interpolator::forgetBefore(double renderTick) {
    std::erase_if(tracks_, [renderTick](const Track& track) { return track.isOver(renderTick); });
    for (Track& track : tracks_) {
        track.forgetBefore(renderTick);
    }
}

void Interpolator::show(double renderTick, EntityId skipped, std::vector<EntityRow>& rows,
                        std::vector<Value>& values) {
    EntityId previous = kNoEntity;
    for (Track& track : tracks_) {
        if (track.isOver(renderTick) || track.tickOf(0) > renderTick || track.id == skipped ||
            track.id == previous) {
            continue;
        }
        previous = track.id;
        std::size_t sample = 0;
        while (sample + 1 < track.samples.size() && track.tickOf(sample + 1) <= renderTick) {
            ++sample;
        }
        EntityRow row{.id = track.id, .kind = track.kind};
        const Tick jumped = track.samples[sample].jumped;
        if (!track.shownJump && track.spawned) {
            row.flags = EntityRow::kSpawned;
        } else if (track.shownJump && track.shownJump != jumped) {
            row.flags = EntityRow::kTeleported;
        }
        track.shownJump = jumped;

        const ConstRow base = track.row(sample);
        values.insert(values.end(), base.begin(), base.end());
        row.mode = evaluate(track, sample, renderTick, Row(values).last(base.size()));
        rows.push_back(row);
    }
}

/// `result` starts as the sample's own row.
DisplayMode Interpolator::evaluate(const Track& track, std::size_t sample, double tick,
                                   Row result) const {
    if (settings_.switches.interpolation == Interpolation::Off) {
        return DisplayMode::Held;
    }
    if (track.continues(sample) && track.rests(sample)) {
        return DisplayMode::Interpolated;
    }
    if (track.continues(sample)) {
        const double share =
            (tick - track.tickOf(sample)) / (track.tickOf(sample + 1) - track.tickOf(sample));
        model_.kind(track.kind).blend(result, track.row(sample + 1), share);
        if (settings_.switches.interpolation == Interpolation::Spline) {
            bend(track, sample, share, result);
        }
        return DisplayMode::Interpolated;
    }
    if (tick == track.tickOf(sample)) {
        return DisplayMode::Interpolated;
    }
    // Where later snapshots have come without it, the server has left it out on purpose.
    return track.samples[sample].tick == newest_ ? extrapolate(track, sample, tick, result)
                                                 : DisplayMode::Held;
}

/// Bends the straight way between two positions into a cubic Hermite curve.
void Interpolator::bend(const Track& track, std::size_t sample, double share, Row result) const {
    const RowType& type = model_.kind(track.kind);
    const double length = track.tickOf(sample + 1) - track.tickOf(sample);
    const auto rests = [&](std::size_t from) {
        return type.distance(track.row(from), track.row(from + 1)) == 0;
    };
    if (rests(sample)) {
        return;
    }
    const bool before = sample > 0 && track.continues(sample - 1) && !rests(sample - 1);
    const bool after = track.continues(sample + 1) && !rests(sample + 1);
    for (const std::uint16_t slot : type.positionSlots()) {
        const double own = track.slope(sample, slot);
        // How much the tangent at an end differs from the straight way, by the parabola through
        // that end's neighbours.
        const auto turn = [&](std::size_t other) {
            const double otherLength = track.tickOf(other + 1) - track.tickOf(other);
            return (track.slope(other, slot) - own) * length / (length + otherLength);
        };
        const double atStart = before ? turn(sample - 1) : after ? -turn(sample + 1) : 0;
        const double atEnd = after ? turn(sample + 1) : -atStart;
        const double bulge = length * share * (1 - share) * (atStart * (1 - share) - atEnd * share);
        result[slot] = type.moved(slot, result[slot], bulge);
    }
}

DisplayMode Interpolator::extrapolate(const Track& track, std::size_t sample, double tick,
                                      Row result) const {
    const RowType& type = model_.kind(track.kind);
    const double beyond = tick - track.tickOf(sample);
    const double limit = model_.ticksIn(settings_.maxExtrapolation);
    if (sample > 0 && track.continues(sample - 1)) {
        for (const std::uint16_t slot : type.positionSlots()) {
            const Field& field = type.field(slot);
            const double ahead =
                result[slot].asReal() + track.slope(sample - 1, slot) * std::min(beyond, limit);
            result[slot] = Value::real(
                field.min < field.max ? std::clamp(ahead, field.min, field.max) : ahead);
        }
    }
    return beyond <= limit ? DisplayMode::Extrapolated : DisplayMode::Held;
}

} // namespace syncscope::netcore

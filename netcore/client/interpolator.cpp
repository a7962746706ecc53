#include "client/interpolator.hpp"

#include <algorithm>

namespace syncscope::netcore {

Interpolator::Interpolator(const Model& model, const ClientSettings& settings)
    : model_(model), settings_(settings) {}

std::vector<Interpolator::Track>::iterator Interpolator::placeOf(const ViewEntity& entity) {
    return std::ranges::lower_bound(tracks_, std::pair(entity.id, entity.since), {},
                                    [](const Track& at) { return std::pair(at.id, at.since); });
}

void Interpolator::add(const SnapshotDecoder& decoder) {
    newest_ = *decoder.tick();
    const auto holds = [this](auto place, const ViewEntity& entity) {
        return place != tracks_.end() && place->id == entity.id && place->since == entity.since;
    };
    for (const Departure& departure : decoder.departures()) {
        if (const auto track = placeOf(departure.entity); holds(track, departure.entity)) {
            track->ended = newest_;
        }
    }
    for (const ViewEntity& entity : decoder.entities()) {
        auto track = placeOf(entity);
        if (!holds(track, entity)) {
            track = tracks_.insert(track, {entity.id, entity.since, entity.kind, entity.spawned});
        } else if (track->ended || track->kind != entity.kind) {
            *track = {entity.id, entity.since, entity.kind, entity.spawned};
        }
        if (track->samples.empty() || entity.sampled > track->samples.back().tick) {
            track->samples.push_back({entity.sampled, entity.jumped});
            track->values.insert(track->values.end(), entity.values.begin(), entity.values.end());
        }
    }
}

void Interpolator::forgetBefore(double renderTick) {
    std::erase_if(tracks_, [renderTick](const Track& track) {
        return track.ended && static_cast<double>(track.ended->value) <= renderTick;
    });
    for (Track& track : tracks_) {
        // Two samples stay behind the render time, as splines and extrapolation need a slope.
        std::ptrdiff_t old = 0;
        while (old + 2 < std::ssize(track.samples) && track.tickOf(old + 2) <= renderTick) {
            ++old;
        }
        track.values.erase(track.values.begin(),
                           track.values.begin() + old * std::ssize(track.row(0)));
        track.samples.erase(track.samples.begin(), track.samples.begin() + old);
    }
}

void Interpolator::show(double renderTick, EntityId skipped, std::vector<EntityRow>& rows,
                        std::vector<Value>& values) {
    EntityId previous = kNoEntity;
    for (Track& track : tracks_) {
        const bool over = track.ended && static_cast<double>(track.ended->value) <= renderTick;
        if (over || track.tickOf(0) > renderTick || track.id == skipped || track.id == previous) {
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
    if (track.continues(sample)) {
        const double share =
            (tick - track.tickOf(sample)) / (track.tickOf(sample + 1) - track.tickOf(sample));
        model_.kind(track.kind).blend(track.row(sample), track.row(sample + 1), share, result);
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

#include "client/interpolator.hpp"

#include "snapshot/prefetch.hpp"

#include <algorithm>

namespace syncscope::netcore {

Interpolator::Interpolator(const GameModel& model, const ClientSettings& settings)
    : model_(model), settings_(settings) {}

void Interpolator::Track::add(const ViewEntity& entity) {
    if (!samples.empty() && entity.sampled <= samples.back().tick) {
        return;
    }
    const bool repeats =
        !samples.empty() && std::ranges::equal(entity.values, row(samples.size() - 1));
    if (!repeats) {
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
    deadValues = samples.front().firstValue;
    if (deadValues * 2 > values.size()) {
        values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(deadValues));
        for (Sample& sample : samples) {
            sample.firstValue -= deadValues;
        }
        deadValues = 0;
    }
}

void Interpolator::prefetchTracks() const {
    for (const Track& track : tracks_) {
        prefetch(track.samples);
        prefetch(std::span(track.values).subspan(track.deadValues));
    }
}

void Interpolator::add(const SnapshotDecoder& decoder) {
    prefetchTracks();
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

Row Interpolator::claimValues(std::size_t width) {
    usedValues_ += width;
    if (usedValues_ > values_.size()) {
        values_.resize(usedValues_);
    }
    return Row(values_).subspan(usedValues_ - width, width);
}

ViewBatch Interpolator::show(double renderTick, const std::optional<DisplayedRow>& own) {
    prefetchTracks();
    rows_.clear();
    usedValues_ = 0;
    bool ownIsDue = own.has_value();
    const auto showOwnUpTo = [&](EntityId id) {
        if (ownIsDue && own->row.id <= id) {
            ownIsDue = false;
            rows_.push_back(own->row);
            std::ranges::copy(own->values, claimValues(own->values.size()).begin());
        }
    };
    for (Track& track : tracks_) {
        showOwnUpTo(track.id);
        const bool shown = !rows_.empty() && rows_.back().id == track.id;
        if (!shown && !track.isOver(renderTick) && track.tickOf(0) <= renderTick) {
            showTrack(track, renderTick);
        }
    }
    showOwnUpTo(kNoEntity);
    return {rows_, ConstRow(values_).first(usedValues_)};
}

void Interpolator::showTrack(Track& track, double renderTick) {
    std::size_t index = 0;
    while (index + 1 < track.samples.size() && track.tickOf(index + 1) <= renderTick) {
        ++index;
    }
    const Sample& sample = track.samples[index];
    EntityRow& row = rows_.emplace_back();
    row.id = track.id;
    row.kind = track.kind;
    if (!track.shownJump && track.spawned) {
        row.flags = EntityRow::kSpawned;
    } else if (track.shownJump && track.shownJump != sample.jumped) {
        row.flags = EntityRow::kTeleported;
    }
    track.shownJump = sample.jumped;

    const Row values = claimValues(track.width);
    std::ranges::copy(track.row(index), values.begin());
    row.mode = evaluate(track, index, renderTick, values);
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

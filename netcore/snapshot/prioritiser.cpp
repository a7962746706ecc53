#include "snapshot/prioritiser.hpp"

#include "snapshot/prefetch.hpp"

#include <cmath>

namespace syncscope::netcore {
namespace {

/// Even an entity that the game gives no priority gets its turn.
constexpr float kLeastPriority = 1e-3F;
constexpr float kGreatestPriority = 1e6F;

} // namespace

bool isWithinThreshold(const WireKind& kind, const WireSlot& slot, Code before, Code now) {
    if (before == now || slot.threshold == 0) {
        return before == now;
    }
    if (magnitudeOf(wrappingDifference(now, before)) > slot.beyondThreshold) {
        return false;
    }
    const Field& field = kind.layout.fields[slot.field];
    return std::abs(field.difference(slot.toValue(before), slot.toValue(now))) < slot.threshold;
}

void Prioritiser::plan(const SnapshotWorld& world, std::span<const Visible> visible,
                       const EncodeOptions& options, const Baselines& baselines) {
    tick_ = world.tick();
    prefetch(tracks_);
    prefetch(sentCodes_);
    prefetch(oldTracks_);
    tracks_.swap(oldTracks_);
    tracks_.clear();
    maskedCodes_.clear();
    auto old = oldTracks_.cbegin();
    for (const Visible& seen : visible) {
        const WorldEntity& entity = world.entities()[seen.entity];
        for (; old != oldTracks_.cend() && old->stay.id < entity.id; ++old) {
            keepIfRemoved(*old, world, baselines);
        }
        const Track* earlier =
            old != oldTracks_.cend() && old->stay.id == entity.id ? &*old++ : nullptr;
        const bool continues = earlier != nullptr && earlier->born == entity.born;
        Track& track = continues ? tracks_.emplace_back(*earlier)
                                 : tracks_.emplace_back(startTrack(entity, earlier));

        const Tick jumped = std::max(track.stay.since, entity.jumped);
        if (jumped != track.stay.jumped || seen.access != track.stay.access) {
            track.sampled.reset(); // Which makes it due at once.
        }
        track.stay.jumped = jumped;
        track.stay.access = seen.access;
        track.controlled = seen.pace == Pace::Controlled;
        track.accumulator += seen.priority > kLeastPriority
                                 ? std::min(seen.priority, kGreatestPriority)
                                 : kLeastPriority;
        track.worldCodes = world.codes(entity);
        if (!track.controlled && !format_.kinds[entity.kind].references.empty()) {
            maskReferences(track, world, visible);
        }
        track.plan = planFor(track, entity, seen.pace, options);
    }
    for (; old != oldTracks_.cend(); ++old) {
        keepIfRemoved(*old, world, baselines);
    }
}

Track Prioritiser::startTrack(const WorldEntity& entity, const Track* earlier) const {
    const bool spawned = earlier != nullptr || entity.born > lastTick_.value_or(tick_ - 1);
    return {.stay = {.id = entity.id,
                     .since = tick_,
                     .jumped = tick_,
                     .kind = entity.kind,
                     .spawned = spawned},
            .born = entity.born,
            .announced = earlier != nullptr && earlier->announced};
}

/// A track that is no longer visible ends here, unless the client has yet to hear of its removal.
void Prioritiser::keepIfRemoved(Track track, const SnapshotWorld& world,
                                const Baselines& baselines) {
    if (!track.announced) {
        return;
    }
    if (!track.removed) {
        const auto index = world.find(track.stay.id);
        if (index && world.entities()[*index].born == track.born) {
            return;
        }
        track.removed = tick_;
        track.savableEighths = 0;
    }
    const SnapshotFrame* baseline = baselines.rangesFrom(track.stay.id).front().frame;
    const bool heard = baseline != nullptr && baseline->tick >= *track.removed;
    if (!heard && tick_ - *track.removed <= format_.removalNoticeTicks) {
        tracks_.push_back(track);
    }
}

void Prioritiser::maskReferences(Track& track, const SnapshotWorld& world,
                                 std::span<const Visible> visible) {
    const WireKind& kind = format_.kinds[track.stay.kind];
    const std::size_t count = kind.slotsFor(track.stay.access).size();
    const Code* row = track.worldCodes;
    Code* masked = nullptr;
    const auto idOf = [&](const Visible& seen) { return world.entities()[seen.entity].id; };
    for (const std::uint16_t slot : kind.references) {
        if (slot < count && row[slot] != 0 &&
            !std::ranges::binary_search(visible, kind.slots[slot].toValue(row[slot]).asEntity(), {},
                                        idOf)) {
            if (masked == nullptr) {
                track.worldCodes = nullptr;
                track.firstMaskedCode = static_cast<std::uint32_t>(maskedCodes_.size());
                masked = maskedCodes_.append(row, count);
            }
            masked[slot] = 0;
        }
    }
}

inline Coverage Prioritiser::planFor(const Track& track, const WorldEntity& entity, Pace pace,
                                     const EncodeOptions& options) const {
    if (pace == Pace::Controlled || !track.sampled) {
        return Coverage::Sent;
    }
    const std::int64_t age = tick_ - *track.sampled;
    if (pace == Pace::LowRate && age < options.lowRateTicks) {
        return Coverage::Rate;
    }
    const WireKind& kind = format_.kinds[track.stay.kind];
    const std::span<const WireSlot> slots = kind.slotsFor(track.stay.access);
    if (!kind.hasThreshold || entity.restingCodes >= slots.size() || age > options.maxHoldTicks) {
        return Coverage::Sent;
    }
    for (std::size_t at = 0; at < slots.size(); ++at) {
        if (!isWithinThreshold(kind, slots[at], sentCodes_.data()[track.firstSentCode + at],
                               codes(track)[at])) {
            return Coverage::Sent;
        }
    }
    return Coverage::Threshold;
}

bool Prioritiser::shed(std::int64_t excessEighths) {
    constexpr std::int64_t kWaitingEighths = 12; // Roughly what it takes to say that one waits.
    byPriority_.clear();
    std::int64_t allowance = -excessEighths;
    for (Track& track : tracks_) {
        if (track.savableEighths > 0) {
            byPriority_.push_back(&track);
            allowance += track.savableEighths - kWaitingEighths;
        }
    }
    if (byPriority_.size() < 2) {
        return false;
    }
    std::ranges::sort(byPriority_, [](const Track* a, const Track* b) {
        return a->accumulator != b->accumulator ? a->accumulator > b->accumulator : a < b;
    });
    // The highest priority always goes, so none starves; the lowest never does, so shedding ends.
    for (Track* track : byPriority_) {
        allowance -= std::max<std::int64_t>(0, track->savableEighths - kWaitingEighths);
        if (track != byPriority_.front() && (allowance < 0 || track == byPriority_.back())) {
            track->plan = Coverage::Budget;
        }
    }
    return true;
}

void Prioritiser::commit() {
    std::swap(sentCodes_, oldSentCodes_);
    prefetch(sentCodes_);
    sentCodes_.clear();
    for (Track& track : tracks_) {
        if (track.removed) {
            continue;
        }
        const bool sent = track.outcome == Coverage::Sent;
        if (sent) {
            track.sampled = tick_;
            track.announced = true;
        }
        if (track.outcome != Coverage::Budget) {
            track.accumulator = 0;
        }
        const WireKind& kind = format_.kinds[track.stay.kind];
        if (kind.hasThreshold && track.sampled) {
            const Code* row = sent ? codes(track) : oldSentCodes_.data() + track.firstSentCode;
            track.firstSentCode = static_cast<std::uint32_t>(sentCodes_.size());
            sentCodes_.append(row, kind.slotsFor(track.stay.access).size());
        }
    }
    lastTick_ = tick_;
}

} // namespace syncscope::netcore

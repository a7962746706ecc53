#include "diagnosis/facts/state_pairs.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

/// How far a client's time or tick may be from the server's tick that it predicts.
constexpr Micros kFarthestLead = 1500ms;
/// The span over which courses are compared. It is long beside the jitter of a logged time.
constexpr Micros kCourseSpan = 50ms;
/// A line-up holds if it leaves no more than this share of the motion unexplained.
constexpr double kMostMisfit = 0.35;
/// How far off a line-up by time may be, in ticks: if both sides step alike, and if not.
constexpr double kDoubtOfEqualSteps = 0.3;
constexpr double kDoubtOfOtherSteps = 1;

} // namespace

bool StatePairs::areAllThereIs(const Facts& facts) {
    using enum RecordKind;
    const auto has = [&](RecordKind kind) {
        return facts.supplies(facts.own, kind) ||
               std::ranges::any_of(facts.summaries(facts.own, facts.window),
                                   [&](const SliceSummary& each) { return each.count(kind) > 0; });
    };
    return facts.own && facts.server && facts.self.predicts && !has(Snapshot) &&
           !has(ReceivedState) && !has(Reconcile);
}

StatePairs::StatePairs(const Facts& facts, EntityId entity)
    : facts_(facts), entity_(entity), held_(facts.read<PredictedState>(facts.own, facts.window)) {
    readSamples();
    if (samples_.size() < kLeastSamples) {
        return;
    }
    const auto reach = static_cast<double>(facts.ticksIn(kFarthestLead));
    if (placeByInputs()) {
        readServer(reach);
    } else {
        // A tick that was placed by values is where a wrong prediction looks right. A client that
        // logs every frame has several predictions to a tick, and none of it exactly.
        const TickPlacement& placed = facts.match.side(*facts.own).tickPlacement;
        const bool hasTicks = (placed.basis == TickBasis::Recorded || placed.constantOffset) &&
                              std::ranges::adjacent_find(samples_, {}, [](const Sample& each) {
                                  return each.prediction->tick;
                              }) == samples_.end();
        for (Sample& each : samples_) {
            each.tick = hasTicks ? static_cast<double>(each.prediction->tick.value)
                                 : facts.match.tickAt(facts.onClient(each.prediction->time));
        }
        const double span = samples_.back().tick - samples_.front().tick;
        if (!(span > 0 && span < 2 * static_cast<double>(facts.ticksIn(kWindow)))) {
            return;
        }
        const bool stepsAlike =
            std::abs(span / static_cast<double>(samples_.size() - 1) - 1) < 0.03;
        doubtTicks = hasTicks && stepsAlike ? 0
                     : stepsAlike           ? kDoubtOfEqualSteps
                                            : kDoubtOfOtherSteps;
        readServer(reach);
        if (!lineUp(doubtTicks == 0)) {
            return;
        }
    }
    for (const Sample& each : samples_) {
        addPair(each);
    }
    std::size_t moving = 0;
    std::size_t exact = 0;
    for (const StatePair& pair : pairs) {
        const bool moves = std::ranges::any_of(
            pair.axes, [](const PairedValue& each) { return std::abs(each.perTick) > each.slack; });
        moving += moves ? 1 : 0;
        exact += moves && pair.isExact ? 1 : 0;
    }
    canBeExact = 10 * exact >= moving;
}

void StatePairs::readSamples() {
    for (const PredictedState& each : held_) {
        const auto row = each.replay ? std::nullopt : facts_.match.rows().find(each, entity_);
        if (row && samples_.empty() && slots.empty()) {
            kind = row->row->kind;
            for (std::size_t slot = 0; slot < row->values.size(); ++slot) {
                if (isPosition(facts_.fieldOf({kind, slot})) && !row->values[slot].isAbsent()) {
                    slots.push_back(slot);
                }
            }
        }
        if (row && row->row->kind == kind && !slots.empty()) {
            Sample sample{&each};
            for (std::size_t axis = 0; axis < slots.size(); ++axis) {
                sample.place[axis] =
                    facts_.fieldOf({kind, slots[axis]}).number(row->values[slots[axis]]);
            }
            if (std::isfinite(sample.place[0] + sample.place[1] + sample.place[2])) {
                samples_.push_back(sample);
            }
        }
    }
}

/// The server's state of a tick follows the last input that ran in it.
bool StatePairs::placeByInputs() {
    std::map<Tick, std::pair<Epoch, IntentSeq>> lastOfTick;
    for (const IntentApplied& each :
         facts_.read<IntentApplied>(facts_.server, facts_.around(kFarthestLead, kFarthestLead))) {
        // One stray tick would stretch what is read of the server without bound.
        if (usesNumber(each) && std::abs(each.tick - facts_.tickAt(facts_.onServer(each.time))) <=
                                    facts_.ticksIn(kHorizon)) {
            lastOfTick[each.tick] = {each.epoch, *each.sequence};
        }
    }
    std::map<std::pair<Epoch, IntentSeq>, Tick> ranAt;
    for (const auto& [tick, input] : lastOfTick) {
        ranAt.try_emplace(input, tick);
    }
    std::vector<Sample> placed;
    for (const Sample& each : samples_) {
        const auto input = each.prediction->intent;
        if (const auto ran = input ? ranAt.find({each.prediction->epoch, *input}) : ranAt.end();
            ran != ranAt.end()) {
            placed.push_back({each.prediction, each.place, static_cast<double>(ran->second.value)});
            ranAt.erase(ran);
        }
    }
    if (placed.size() < kLeastSamples) {
        return false;
    }
    samples_ = std::move(placed);
    return true;
}

void StatePairs::readServer(double reachTicks) {
    const auto [least, most] = std::ranges::minmax(samples_, {}, &Sample::tick);
    firstTick_ = {std::llround(least.tick - reachTicks) - 2};
    for (Tick tick = firstTick_; tick.value <= std::llround(most.tick + reachTicks) + 2; ++tick) {
        const EntityView* row = facts_.states.find(entity_, tick);
        Point place{};
        for (std::size_t axis = 0; axis < slots.size(); ++axis) {
            place[axis] =
                row != nullptr && row->row->kind == kind && (row->row->flags & kJumpFlags) == 0
                    ? facts_.fieldOf({kind, slots[axis]}).number(row->values[slots[axis]])
                    : std::nan("");
        }
        server_.push_back(std::isfinite(place[0] + place[1] + place[2]) ? std::optional(place)
                                                                        : std::nullopt);
    }
}

std::optional<StatePairs::Point> StatePairs::serverAt(double tick) const {
    const double index = tick - static_cast<double>(firstTick_.value);
    if (index < 0 || index + 1 >= static_cast<double>(server_.size())) {
        return std::nullopt;
    }
    const auto before = static_cast<std::size_t>(index);
    if (!server_[before] || !server_[before + 1]) {
        return std::nullopt;
    }
    Point place{};
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
        place[axis] = std::lerp((*server_[before])[axis], (*server_[before + 1])[axis],
                                index - static_cast<double>(before));
    }
    return place;
}

/// From 0 where the two sides move alike, to about 1 where they have nothing in common. Positions
/// would not do: a client that is too fast is ahead, as one is that is early.
double StatePairs::misfitAt(double shift) const {
    const std::size_t stride = std::max<std::size_t>(
        1, static_cast<std::size_t>(
               std::llround(static_cast<double>(samples_.size() * facts_.ticksIn(kCourseSpan)) /
                            (samples_.back().tick - samples_.front().tick + 1))));
    double misfit = 0;
    std::size_t moving = 0;
    std::size_t known = 0;
    for (std::size_t index = stride; index < samples_.size(); ++index) {
        const Sample& from = samples_[index - stride];
        const Sample& to = samples_[index];
        const auto start = serverAt(from.tick + shift);
        const auto end = serverAt(to.tick + shift);
        double apart = 0;
        double motion = 0;
        for (std::size_t axis = 0; start && end && axis < slots.size(); ++axis) {
            const double predicted = to.place[axis] - from.place[axis];
            const double actual = (*end)[axis] - (*start)[axis];
            apart += (predicted - actual) * (predicted - actual);
            motion += predicted * predicted + actual * actual;
        }
        // Each step has the same say, so that one correction does not outweigh the rest.
        misfit += motion > 0 ? apart / motion : 0;
        moving += motion > 0 ? 1 : 0;
        known += start && end ? 1 : 0;
    }
    return 2 * known > samples_.size() && moving >= kLeastSamples
               ? misfit / static_cast<double>(moving)
               : 1;
}

bool StatePairs::lineUp(bool byWholeTicks) {
    const std::int64_t reach = facts_.ticksIn(kFarthestLead);
    std::pair<double, double> best{1, 0}; // The misfit, and the shift.
    const auto consider = [&](double shift) {
        const double misfit = misfitAt(shift);
        best = misfit < best.first ? std::pair(misfit, shift) : best;
    };
    // Nearer shifts come first, and so win where a course repeats itself.
    for (std::int64_t ticks = 0; ticks <= reach; ++ticks) {
        consider(static_cast<double>(ticks));
        consider(static_cast<double>(-ticks));
    }
    const double whole = best.second;
    for (int tenths = -9; !byWholeTicks && tenths <= 9; ++tenths) {
        consider(whole + tenths / 10.0);
    }
    // On a straight course, any shift fits as well as another.
    const auto aside = static_cast<double>(facts_.ticksIn(4 * kCourseSpan));
    if (best.first > kMostMisfit ||
        std::min(misfitAt(best.second - aside), misfitAt(best.second + aside)) <
            1.2 * best.first + 0.01) {
        return false;
    }
    for (Sample& each : samples_) {
        each.tick += best.second;
    }
    return true;
}

void StatePairs::addPair(const Sample& sample) {
    const auto before = serverAt(sample.tick - 1);
    const auto now = serverAt(sample.tick);
    const auto after = serverAt(sample.tick + 1);
    if (!before || !now || !after) {
        return;
    }
    StatePair& pair = pairs.emplace_back(StatePair{sample.prediction, {std::llround(sample.tick)}});
    Point tolerance{};
    for (std::size_t axis = 0; axis < slots.size(); ++axis) {
        const Field& field = facts_.fieldOf({kind, slots[axis]});
        const double bend = std::abs((*after)[axis] - 2 * (*now)[axis] + (*before)[axis]);
        tolerance[axis] = 1.01 * field.tolerance +
                          facts_.model.precision.stepOf({kind, slots[axis]}, Viewer::Owner) +
                          floatDrift(field, Value::real((*now)[axis]));
        pair.axes.push_back({sample.place[axis], (*now)[axis],
                             ((*after)[axis] - (*before)[axis]) / 2,
                             tolerance[axis] + (doubtTicks > 0 ? bend / 4 : 0), bend});
    }
    // Inputs that wait or are logged a step apart leave the right position at another tick.
    const std::int64_t near = facts_.ticksIn(2 * kCourseSpan);
    for (Tick tick = pair.tick - near; tick <= pair.tick + near && !pair.isExact; ++tick) {
        const auto then = serverAt(static_cast<double>(tick.value));
        pair.isExact = then && std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
                           return std::abs(sample.place[axis] - (*then)[axis]) <= tolerance[axis];
                       });
    }
}

DrivenPairs::DrivenPairs(const Facts& facts) {
    if (StatePairs::areAllThereIs(facts)) {
        for (const EntityId entity : facts.self.driven) {
            byEntity.try_emplace(entity, facts, entity);
        }
    }
}

void PairTally::add(const DrivenPairs& driven, std::optional<TickRange> within) {
    for (const auto& [entity, all] : driven.byEntity) {
        for (const StatePair& pair : all.pairs) {
            if (within && !within->contains(pair.tick)) {
                continue;
            }
            double distance = 0;
            bool differs = false;
            for (const PairedValue& axis : pair.axes) {
                distance = std::hypot(distance, axis.error());
                differs = differs || std::abs(axis.error()) >
                                         axis.slack + all.doubtTicks * std::abs(axis.perTick);
            }
            ++compared;
            if (differs && !pair.isExact) {
                ++differing;
                largestAt = distance > largest ? pair.tick : largestAt;
                largest = std::max(largest, distance);
            }
        }
    }
}

} // namespace syncscope::recorder::diagnosis

#include "diagnosis/model/input_model.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

/// Adds, for each number that follows a smaller one, whether it does so by one.
template <class R, class NumberOf>
void tallySteps(Tally& byOne, const Selection<R>& records, NumberOf numberOf) {
    std::optional<std::pair<Epoch, IntentSeq>> newest;
    for (const R& each : records) {
        const std::optional<IntentSeq> number = numberOf(each);
        if (number && newest && newest->first == each.epoch && *number > newest->second) {
            byOne.add(*number == newest->second + 1);
        }
        newest = number ? std::max(newest, std::optional(std::pair(each.epoch, *number))) : newest;
    }
}

/// Whether an input's values hold both ground coordinates of a place, or it has only its claim.
bool holdsPlace(const AnalysisWindow& window, const Intent& input, Position place, double slack) {
    const std::vector<Layout>& types = window.match.description().intents;
    if (input.values.empty() || input.type >= types.size()) {
        return !input.claimed.empty();
    }
    const std::vector<Slot> slots = slotsOf(types[input.type]);
    int held = 0;
    for (const double coordinate : {place.x, place.y, place.z}) {
        bool found = false;
        for (std::size_t slot = 0; slot < slots.size() && std::abs(coordinate) > slack; ++slot) {
            found = found ||
                    std::abs(slots[slot].field.number(input.values[slot]) - coordinate) <= slack;
        }
        held += found ? 1 : 0;
    }
    return held >= 2;
}

bool hasPlacedInputs(const Side& client) {
    return client.tickPlacement.basis != TickBasis::Recorded &&
           !client.tickPlacement.constantOffset;
}

} // namespace

void InputModel::learn(const AnalysisWindow& window, std::span<const EntityId> driven) {
    const bool learning = byOne_.all < kEnoughInputs;
    if (learning) {
        learnInputs(window, driven);
    }
    // That the server takes claimed poses stays open to doubt for as long as it is believed.
    if ((learning || claimedPoses_.areTaken()) && !driven.empty()) {
        claimedPoses_.learn(window, driven.front(), consecutive());
    }
}

void InputModel::learnInputs(const AnalysisWindow& window, std::span<const EntityId> driven) {
    // The client's own list has no holes.
    const auto inputs = window.read<Intent>(
        window.supplies(window.own, RecordKind::Intent) ? window.own : window.server,
        window.window);
    // A placed input has the tick that it ran in, which the client did not choose.
    const bool placed = window.own && hasPlacedInputs(window.match.side(*window.own));
    for (const Intent& each : inputs) {
        addressed_.add(each.tick && !placed);
        timed_.add(each.duration.has_value());
    }
    learnNumbers(window, inputs);
    learnTicks(window, inputs, driven);
}

void InputModel::learnNumbers(const AnalysisWindow& window, const Selection<Intent>& inputs) {
    const std::size_t before = byOne_.all;
    tallySteps(byOne_, inputs, [](const Intent& each) { return each.sequence; });
    if (byOne_.all == before) {
        tallySteps(byOne_, window.read<IntentApplied>(window.server, window.window),
                   [](const IntentApplied& each) { return each.sequence; });
    }
    if (byOne_.all == before) {
        tallySteps(byOne_, window.read<PredictedState>(window.own, window.window),
                   [](const PredictedState& each) { return each.intent; });
    }
}

void InputModel::learnTicks(const AnalysisWindow& window, const Selection<Intent>& inputs,
                            std::span<const EntityId> driven) {
    std::map<Tick, std::vector<const IntentApplied*>> ticks;
    const auto applied = window.read<IntentApplied>(window.server, window.window);
    bool followsInput = false;
    for (const IntentApplied& each : applied) {
        // Before the first input there is none to repeat, and few games repeat one for long.
        if (isStandIn(each) && followsInput) {
            repeats_.add(each.source == IntentSource::Repeated);
        }
        if (isStandIn(each) || each.source == IntentSource::Own) {
            followsInput = !isStandIn(each);
            ticks[each.tick].push_back(&each);
        }
    }
    std::optional<std::pair<Tick, IntentSeq>> acked;
    for (const Snapshot& each :
         window.read<Snapshot>(applied.empty() ? window.server : std::nullopt, window.window)) {
        if (each.lastIntent && acked && each.tick > acked->first) {
            acksKeepStep_.add(*each.lastIntent - acked->second == each.tick - acked->first);
        }
        acked = each.lastIntent ? std::optional(std::pair(each.tick, *each.lastIntent)) : acked;
    }
    const auto moveAt = [&](Tick tick) {
        return driven.empty() || window.states.jumps(driven.front(), tick)
                   ? 0
                   : window.states.ownMove(driven.front(), {tick - 1, tick}).value_or(0);
    };
    for (const auto& [tick, ran] : ticks) {
        const bool followed = ticks.contains(tick + 1) || tick == ticks.rbegin()->first;
        oneATick_.add(ran.size() == 1 && followed);
        const double move = moveAt(tick);
        if (move > 0 && !followed) {
            movesIdle_.add(moveAt(tick + 1) > 0);
        }
        const Intent* input =
            move > 0 && carryPosition_.all < kPrecisionSamples && !isStandIn(*ran.back())
                ? firstOf(
                      inputs,
                      [&](const Intent& each) { return each.sequence == ran.back()->sequence; })
                : nullptr;
        if (input != nullptr) {
            const auto place =
                window.match.rows().position(*window.states.find(driven.front(), tick));
            carryPosition_.add(holdsPlace(window, *input, *place, move / 4));
        }
    }
}

bool InputModel::tickLocked() const {
    return declaredTickLocked.value_or(
        addressed() || (oneATick_.all > 0 ? oneATick_.atLeast(kTickLockedShare)
                                          : acksKeepStep_.atLeast(kTickLockedShareOfSnapshots)));
}

IntentSource InputModel::standIn() const {
    return repeats_.all == 0   ? IntentSource::None
           : repeats_.mostly() ? IntentSource::Repeated
                               : IntentSource::Idle;
}

} // namespace syncscope::recorder::diagnosis

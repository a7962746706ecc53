// A push, a lost input or a correction leaves an error now and then, in any direction. A wrong
// speed leads or trails the server whichever way the entity goes, and a wrong gravity errs to one
// side on the way up and on the way down.

#include "diagnosis/rules/rules_diverge_states.hpp"

#include "diagnosis/facts/state_pairs.hpp"

#include <deque>

namespace syncscope::recorder::diagnosis {
namespace {

/// The share of the motion in each direction in which the error must lean the same way.
constexpr double kLeaningShare = 0.7;
/// How much motion in each direction that takes, in how many separate moves, and within how long.
constexpr Micros kLeastMotion = 1s;
constexpr int kLeastMoves = 3;
constexpr Micros kLeaningMemory = 16s;
/// An error's growth is measured over this span, as one tick's may be less than what is printed.
constexpr Micros kGrowthSpan = 100ms;
/// So many of those are half of a jump.
constexpr double kArcSpans = 3;

enum class Lean : std::uint8_t { Ahead, Behind, Gaining, Losing, Above, Below };
constexpr std::size_t kLeans = 6;

/// The seconds that one axis moved in one direction, and those of them with each lean.
struct LeanTally {
    double seconds = 0;
    int moves = 0;
    std::array<double, kLeans> leaning{};
};

struct AxisTally {
    std::array<LeanTally, 2> byDirection;
    double resting = 0;
    double restingRight = 0;

    void add(const AxisTally& other) {
        for (std::size_t way = 0; way < byDirection.size(); ++way) {
            LeanTally& sum = byDirection[way];
            sum.seconds += other.byDirection[way].seconds;
            sum.moves += other.byDirection[way].moves;
            std::ranges::transform(sum.leaning, other.byDirection[way].leaning, sum.leaning.begin(),
                                   std::plus());
        }
        resting += other.resting;
        restingRight += other.restingRight;
    }

    [[nodiscard]] double share(Lean lean) const {
        const auto index = static_cast<std::size_t>(lean);
        return (byDirection[0].leaning[index] + byDirection[1].leaning[index]) /
               (byDirection[0].seconds + byDirection[1].seconds);
    }

    [[nodiscard]] bool shows(Lean lean) const {
        // An error that was merely left standing is there at rest too.
        const bool endsAtRest = lean < Lean::Above || restingRight > resting / 2;
        return endsAtRest && std::ranges::all_of(byDirection, [&](const LeanTally& each) {
                   return each.seconds >= toSeconds(kLeastMotion) && each.moves >= kLeastMoves &&
                          each.leaning[static_cast<std::size_t>(lean)] >=
                              kLeaningShare * each.seconds;
               });
    }
};

struct RecentLeans {
    std::map<std::pair<EntityId, std::size_t>, std::deque<std::pair<TickRange, AxisTally>>> ofAxis;
};

int directionOf(const PairedValue& value) {
    return std::abs(value.perTick) <= value.slack / 2 ? 0 : value.perTick > 0 ? 1 : -1;
}

/// Which leans one pair has on an axis along which the entity moves.
std::array<bool, kLeans> leansAt(const StatePairs& all, std::size_t index, std::size_t axis,
                                 std::int64_t growthTicks) {
    const StatePair& pair = all.pairs[index];
    const PairedValue& now = pair.axes[axis];
    while (index > 0 && pair.tick - all.pairs[index].tick < growthTicks) {
        --index;
    }
    const PairedValue& before = all.pairs[index].axes[axis];
    const double lead = now.error() * directionOf(now);
    const double gain = (now.error() - before.error()) * directionOf(now);
    const double margin = now.slack + all.doubtTicks * std::abs(now.perTick);
    // One force, applied in steps of two lengths, gives two arcs.
    const double arcs =
        now.slack + (all.canBeExact ? 0 : kArcSpans * static_cast<double>(growthTicks) * now.bend);
    if (pair.isExact) {
        return {};
    }
    return {lead > margin, lead < -margin, gain > 2 * now.slack,
            gain<-2 * now.slack, now.error()> arcs, now.error() < -arcs};
}

AxisTally tallyOf(const Facts& facts, const StatePairs& all, std::size_t axis) {
    AxisTally tally;
    const double seconds =
        toSeconds(facts.spanOf({all.pairs.front().tick, all.pairs.back().tick})) /
        static_cast<double>(all.pairs.size());
    const std::int64_t growthTicks = facts.ticksIn(kGrowthSpan);
    int last = directionOf(all.pairs.front().axes[axis]);
    for (std::size_t index = 0; index < all.pairs.size(); ++index) {
        const PairedValue& value = all.pairs[index].axes[axis];
        const int direction = directionOf(value);
        if (direction == 0) {
            tally.resting += seconds;
            tally.restingRight += std::abs(value.error()) <= value.slack ? seconds : 0;
        } else {
            LeanTally& way = tally.byDirection[direction > 0 ? 0 : 1];
            way.seconds += seconds;
            way.moves += direction != last ? 1 : 0;
            const auto leans = leansAt(all, index, axis, growthTicks);
            for (std::size_t lean = 0; lean < kLeans; ++lean) {
                way.leaning[lean] += leans[lean] ? seconds : 0;
            }
        }
        last = direction;
    }
    return tally;
}

/// The pair of median error among those with a lean; null if there is none.
const StatePair* typicalPair(const Facts& facts, const StatePairs& all, std::size_t axis,
                             Lean lean) {
    std::vector<const StatePair*> leaning;
    for (std::size_t index = 0; index < all.pairs.size(); ++index) {
        if (directionOf(all.pairs[index].axes[axis]) != 0 &&
            leansAt(all, index, axis, facts.ticksIn(kGrowthSpan))[static_cast<std::size_t>(lean)]) {
            leaning.push_back(&all.pairs[index]);
        }
    }
    std::ranges::stable_sort(
        leaning, {}, [&](const StatePair* each) { return std::abs(each->axes[axis].error()); });
    return leaning.empty() ? nullptr : leaning[leaning.size() / 2];
}

Occurrence leaningOccurrence(const Facts& facts, EntityId entity, const StatePair& pair,
                             FieldRef field, const PairedValue& value, Lean lean, double share) {
    constexpr std::array kSeen{"is ahead of the server",      "is behind the server",
                               "gains on the server",         "falls behind the server",
                               "is above the server's value", "is below the server's value"};
    constexpr std::array kLikely{"in both directions, as if the client moved too fast",
                                 "in both directions, as if the client moved too slowly",
                                 "rising and falling alike, and is right at rest, as if gravity or "
                                 "another steady force differed"};
    const auto index = static_cast<std::size_t>(lean);
    const auto valueOf = [&](double number) {
        return facts.fieldOf(field).isReal() ? Value::real(number)
                                             : Value::integer(std::llround(number));
    };
    const FieldValue predicted{field, valueOf(value.predicted), valueOf(value.server)};
    const FieldValue actual{field, valueOf(value.server), valueOf(value.predicted)};
    // A prediction that has only a time falls between two of the server's states.
    const EntityView* nearest = facts.states.find(entity, pair.tick);
    const Value recorded = nearest != nullptr && nearest->row->kind == field.kind
                               ? nearest->values[field.slot]
                               : valueOf(value.server);
    Occurrence told{
        .cause = Cause::RulesDiverge,
        .time = facts.onClient(pair.prediction->time),
        .size = std::abs(value.error()),
        .unit = facts.lengthUnit(),
        .text =
            say("{} was predicted as {}, and was {} on the server{}. For {}% of the time that {} "
                "changes, the prediction {}, {}.",
                field, predicted, actual,
                recorded == valueOf(value.server) ? "" : ", between two ticks",
                std::llround(100 * share), field, kSeen[index],
                kLikely[lean >= Lean::Above ? 2 : index % 2]),
        .evidence = {facts.cite(facts.own, *pair.prediction,
                                say("predicts {} = {}", field, predicted))},
        .field = field,
        .at = pair.tick,
        .doubt = "Something that only the server applies could look the same. The client's "
                 "snapshot and the server's influence records would settle it.",
        .fallback = Cause::NotEnoughEvidence};
    if (const Held<ServerState>& state = facts.states.at(pair.tick).state) {
        told.evidence.push_back(
            facts.cite(facts.server, *state,
                       say("tick {} has {} = {}", pair.tick.value, field,
                           FieldValue{field, recorded, valueOf(value.predicted)})));
    }
    return told;
}

void scanEntityStates(const Facts& facts, EntityId entity, const StatePairs& all,
                      Occurrences& found) {
    if (all.pairs.size() < kLeastSamples || !facts.influencesOn(entity, facts.window).empty()) {
        return;
    }
    const TickRange ticks{all.pairs.front().tick, all.pairs.back().tick};
    bool told = false;
    for (std::size_t axis = 0; axis < all.slots.size(); ++axis) {
        auto& recent = facts.memory<RecentLeans>().ofAxis[{entity, all.slots[axis]}];
        recent.emplace_back(ticks, tallyOf(facts, all, axis));
        while (recent.size() > 1 &&
               facts.spanOf({recent.front().first.first, ticks.last}) > kLeaningMemory) {
            recent.pop_front();
        }
        AxisTally sum;
        for (const auto& [then, tally] : recent) {
            sum.add(tally);
        }
        for (std::size_t index = 0; index < kLeans && !told; ++index) {
            const auto lean = static_cast<Lean>(index);
            const StatePair* pair = sum.shows(lean) ? typicalPair(facts, all, axis, lean) : nullptr;
            if (pair != nullptr) {
                Occurrence& added = found.emplace_back(
                    leaningOccurrence(facts, entity, *pair, {all.kind, all.slots[axis]},
                                      pair->axes[axis], lean, sum.share(lean)));
                const auto began = std::ranges::find_if(recent, [&](const auto& each) {
                    return each.second.share(lean) > kLeaningShare / 2;
                });
                added.ticks = {began->first.first, ticks.last};
                added.entity = entity;
                told = true;
            }
        }
    }
}

} // namespace

void scanStatesAlone(const Facts& facts, Occurrences& found) {
    for (const auto& [entity, pairs] : facts.once<DrivenPairs>().byEntity) {
        scanEntityStates(facts, entity, pairs, found);
    }
}

} // namespace syncscope::recorder::diagnosis

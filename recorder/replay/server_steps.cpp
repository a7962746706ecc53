// The server's steps: from each state for which it is known which inputs had run, to the next.

#include "diagnosis/facts/input_fates.hpp"
#include "replay/step_window.hpp"

namespace syncscope::recorder::replay {
namespace {

using namespace std::chrono_literals;

/// How far before a window the start of its first step is looked for.
constexpr Micros kLongestStep = 1s;
/// A push moves an entity off its claimed position for a step, even if the server adopts claims.
constexpr int kClaimsPassedOver = 3;

/// Whether the server has shown that it moves entities itself, whatever its clients claim.
struct ClaimHistory {
    std::map<EntityId, int> passedOverInARow;
    bool serverDecides = false;
};

class ServerStepMaker {
public:
    ServerStepMaker(const StepWindow& window, EntityId entity)
        : window_(window), facts_(window.facts), entity_(entity),
          range_(facts_.around(kLongestStep + 1s, 1s)),
          applied_(facts_.read<IntentApplied>(facts_.server, range_)),
          effects_(facts_.influencesOn(entity, range_)), byApplied_(!applied_.empty()) {
        for (const IntentApplied& each : applied_) {
            // A late input moves nothing, and what its action does is an effect.
            if (each.source != IntentSource::Late && each.source != IntentSource::None) {
                ran_.emplace(each.tick, &each);
            }
        }
        for (const auto side : {facts_.server, facts_.own}) {
            for (const Snapshot& each :
                 facts_.read<Snapshot>(byApplied_ ? std::nullopt : side, range_)) {
                if (each.lastIntent) {
                    acks_.try_emplace(each.tick, each.epoch, *each.lastIntent);
                }
            }
        }
        for (const diagnosis::Comparison& each : window.log.comparisons) {
            if (each.entity == entity) {
                cuts_.try_emplace(each.tick, each.cut);
            }
        }
    }

    void addTo(std::vector<Step>& steps) {
        if (window_.hasServerState()) {
            walk<ServerState>(*facts_.server, steps);
        } else if (facts_.own) {
            walk<ReceivedState>(*facts_.own, steps);
        }
    }

private:
    template <class Batch>
    void walk(SideId side, std::vector<Step>& steps) {
        const Side& source = facts_.match.side(side);
        const auto states = facts_.match.select<Batch>(side, facts_.around(kLongestStep));
        std::optional<std::pair<World, EntityView>> from;
        std::uint8_t flags = 0;
        for (const Batch& state : states) {
            const auto own = facts_.match.rows().find(state, entity_);
            flags |= own ? own->row->flags : EntityRow::kSpawned;
            if (!own || own->row->age > 0 || (from && state.tick <= from->first.tick) ||
                !(byApplied_ || includedAt(state.tick))) {
                continue;
            }
            if (from && facts_.window.contains(source.clock.toMatch(state.time))) {
                EntityRow marked = *own->row;
                marked.flags = flags;
                add(from->first, from->second, {&marked, own->values}, state.tick, steps);
            }
            from = {World::of(state), *own};
            flags = 0;
        }
    }

    void add(const World& world, EntityView from, EntityView to, Tick tick,
             std::vector<Step>& steps) {
        Step step = window_.begin(SideRole::Server, from, to, {world.tick, tick});
        const TickRange ticks{world.tick + 1, tick};
        const auto newest = byApplied_ ? addApplied(step, ticks) : addAcked(step, ticks);
        if (!newest && step.inputs.empty() && step.caveats.allowRun()) {
            if (window_.predictionsAgree(step.kind, step.state, step.result)) {
                return;
            }
            step.caveats.add(Caveat::NoInput);
        }
        for (const Influence& each : effects_) {
            if (ticks.contains(each.tick)) {
                window_.addEffect(step, each);
            }
        }
        step.caveats.add(Caveat::Gap, hasGap(ticks));
        step.caveats.add(Caveat::ClientOwned, facts_.model.inputs.carryPosition());
        step.caveats.add(Caveat::Teleport,
                         (to.row->flags & EntityRow::kTeleported) != 0 ||
                             parentOf(facts_.match, from) != parentOf(facts_.match, to));
        step.caveats.add(Caveat::EffectsNotRecorded,
                         !facts_.supplies(facts_.server, RecordKind::Influence));
        window_.addNeighbours(step, world, facts_.spanOf({world.tick, tick}));
        addNeighboursInputs(step, ticks);
        addPrediction(step, newest);
        checkClaim(step, newest);
        steps.push_back(std::move(step));
    }

    [[nodiscard]] bool hasGap(TickRange ticks) const {
        const auto lacks = [&](RecordKind kind) {
            return facts_.supplies(facts_.server, kind) && !facts_.serverRecorded(kind, ticks);
        };
        return lacks(RecordKind::IntentApplied) || lacks(RecordKind::Influence) ||
               (!byApplied_ && lacks(RecordKind::Intent));
    }

    [[nodiscard]] const Intent* inputNumbered(InputKey key) const {
        const Intent* arrived = window_.arrived.find(key);
        return arrived != nullptr && window_.hasValues(*arrived) ? arrived : window_.made.find(key);
    }

    /// These two return the newest input that the step used up.
    std::optional<InputKey> addApplied(Step& step, TickRange ticks) const {
        std::optional<InputKey> newest;
        std::int64_t ticksWithInput = 0;
        std::optional<Tick> last;
        for (auto each = ran_.lower_bound(ticks.first); each != ran_.upper_bound(ticks.last);
             ++each) {
            const IntentApplied& ran = *each->second;
            const bool isOwn = ran.source == IntentSource::Own;
            const auto number = isOwn ? ran.sequence : ran.repeated;
            const Intent* input = number ? inputNumbered({ran.epoch, *number}) : nullptr;
            const std::size_t before = step.inputs.size();
            window_.addInput(step, input, ran.tick);
            if (step.inputs.size() > before) {
                step.inputs.back().repeated = !isOwn;
            }
            step.caveats.add(Caveat::EmptyInput, ran.source == IntentSource::Idle);
            step.caveats.add(Caveat::RepeatedInput, ran.source == IntentSource::Repeated);
            step.caveats.add(Caveat::Refused, ran.verdict != Verdict::Accepted);
            newest = ran.sequence ? std::optional(InputKey(ran.epoch, *ran.sequence)) : newest;
            ticksWithInput += std::exchange(last, ran.tick) != ran.tick ? 1 : 0;
        }
        step.caveats.add(Caveat::NoInput, ticksWithInput > 0 && ticksWithInput < step.ticks &&
                                              facts_.model.inputs.movesWithoutInput());
        return newest;
    }

    std::optional<InputKey> addAcked(Step& step, TickRange ticks) const {
        const InputKey from = *includedAt(ticks.first - 1);
        const InputKey to = *includedAt(ticks.last);
        if (to == from) {
            return std::nullopt;
        }
        if (to.first != from.first || to < from) {
            step.caveats.add(Caveat::InputNotRecorded);
            return to;
        }
        const diagnosis::InputModel& model = facts_.model.inputs;
        const auto& fates = facts_.once<diagnosis::InputFates>();
        const auto inputs = window_.addInputs(step, inputIndex(), from, to.second);
        bool sure = model.haveDuration() && !model.mayBeTickLocked();
        if (model.tickLocked() && std::ssize(inputs) == step.ticks) {
            Tick due = ticks.first - 1;
            sure = std::ranges::all_of(inputs, [&](const Intent* each) {
                const auto arrival = fates.arrivalOf(each->epoch, each->sequence);
                return arrival && *arrival <= facts_.match.timeOfTick(++due);
            });
        }
        step.caveats.add(sure ? Caveat::InputsFromAcks : Caveat::InputsUnsure);
        return to;
    }

    [[nodiscard]] const InputIndex& inputIndex() const {
        return window_.arrived.empty() ? window_.made : window_.arrived;
    }

    [[nodiscard]] std::optional<InputKey> includedAt(Tick tick) const {
        if (const auto ack = acks_.find(tick); ack != acks_.end()) {
            return ack->second;
        }
        const Intent* input = acks_.empty() && facts_.model.inputs.addressed()
                                  ? inputIndex().meantFor(tick)
                                  : nullptr;
        return input != nullptr ? std::optional(InputKey(input->epoch, input->sequence))
                                : std::nullopt;
    }

    /// A client that came to the server's result by itself shows that its inputs alone lead there.
    void addPrediction(Step& step, std::optional<InputKey> newest) const {
        if (!newest) {
            return;
        }
        const diagnosis::PredictionLog& log = window_.log;
        const IntentSeq key = log.byTick() ? IntentSeq{step.tick.value} : newest->second;
        const auto cut = cuts_.lower_bound(step.tick);
        const PredictedState* found = cut != cuts_.end()
                                          ? log.newest(newest->first, key, entity_, cut->second)
                                          : log.firstRun(newest->first, key, entity_);
        const auto& recorded = window_.predictions;
        const auto same = found == nullptr ? recorded.end()
                                           : std::ranges::lower_bound(recorded, found->order, {},
                                                                      &PredictedState::order);
        if (same == recorded.end() || same->order != found->order) {
            return;
        }
        const std::span<const Value> row = log.rowIn(&*same, entity_, step.kind);
        step.predicted.assign(row.begin(), row.end());
        if (!row.empty() && window_.predictionsAgree(step.kind, step.predicted, step.result)) {
            step.caveats.add(Caveat::SlightEffect, step.caveats.has(Caveat::EffectsNotRecorded));
            step.caveats.remove({Caveat::Teleport, Caveat::OtherFieldsChanged,
                                 Caveat::InputsFromAcks, Caveat::EffectsNotRecorded});
            if (window_.drivenIsSure) {
                step.caveats.remove({Caveat::InputsUnsure});
            }
        }
    }

    /// A server that adopts claims looks like one whose clients predict well, until they do not.
    void checkClaim(Step& step, std::optional<InputKey> newest) const {
        auto& history = facts_.matchMemory<ClaimHistory>();
        const Intent* input = newest ? window_.arrived.find(*newest) : nullptr;
        if (history.serverDecides || input == nullptr || input->claimedEntity != entity_ ||
            input->claimedKind != step.kind || input->claimed.size() != step.result.size() ||
            facts_.model.inputs.tickLocked() ||
            facts_.supplies(facts_.own, RecordKind::Reconcile) ||
            facts_.model.inputs.declaredClientOwned) {
            return;
        }
        const bool passedOver =
            diagnosis::distanceBetween(facts_, step.kind, input->claimed, step.result) >
            facts_.positionSlack(step.kind);
        int& count = history.passedOverInARow[entity_];
        count = passedOver && !step.caveats.has(Caveat::Refused) && step.effects.empty() ? count + 1
                                                                                         : 0;
        history.serverDecides = count >= kClaimsPassedOver;
        step.caveats.add(Caveat::Claimed, !passedOver);
    }

    /// In a rollback game, one step moves every player.
    void addNeighboursInputs(Step& step, TickRange ticks) {
        for (Body& other : step.others) {
            for (const auto& [client, model] : facts_.model.clients()) {
                if (!facts_.self.lists(other.entity) || client == facts_.client ||
                    !model.drives(other.entity) || !other.inputs.empty()) {
                    continue;
                }
                const diagnosis::AnalysisWindow theirs(facts_.index, client, {}, facts_.window);
                const InputIndex& index =
                    othersInputs_.try_emplace(client, theirs, facts_.server).first->second;
                for (const IntentApplied& ran : theirs.read<IntentApplied>(facts_.server, ticks)) {
                    const auto number =
                        ran.source == IntentSource::Own ? ran.sequence : ran.repeated;
                    const Intent* input = number ? index.find({ran.epoch, *number}) : nullptr;
                    if (input != nullptr && window_.hasValues(*input)) {
                        other.inputs.push_back(window_.inputOf(*input, ran.tick));
                        other.inputs.back().repeated = ran.source != IntentSource::Own;
                    }
                }
            }
        }
    }

    const StepWindow& window_;
    const diagnosis::Facts& facts_;
    EntityId entity_;
    TimeRange range_;
    Selection<IntentApplied> applied_;
    Selection<Influence> effects_;
    bool byApplied_;
    std::multimap<Tick, const IntentApplied*> ran_;
    std::map<Tick, InputKey> acks_;
    std::map<Tick, std::uint64_t> cuts_; ///< Where the client heard of a tick, in its own order.
    std::map<ClientId, InputIndex> othersInputs_;
};

} // namespace

void addServerSteps(const StepWindow& window, EntityId entity, std::vector<Step>& steps) {
    ServerStepMaker(window, entity).addTo(steps);
}

} // namespace syncscope::recorder::replay

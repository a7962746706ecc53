// A client's steps: to each prediction from the one that it went on from, in first runs and
// replays.

#include "replay/step_window.hpp"

namespace syncscope::recorder::replay {
namespace {

using namespace std::chrono_literals;

/// By how much a client may mistime an effect that it predicts.
constexpr Micros kEffectMargin = 300ms;

class ClientStepMaker {
public:
    ClientStepMaker(const StepWindow& window, EntityId entity)
        : window_(window), facts_(window.facts), entity_(entity), range_(facts_.around(2s, 2s)),
          views_(facts_.match.select<ReceivedState>(*facts_.own, facts_.around(1s))),
          ownEffects_(facts_.predictedInfluences(range_)),
          serverEffects_(facts_.influencesOn(entity, range_)) {
        for (const diagnosis::Comparison& each : window.log.comparisons) {
            if (each.entity == entity) {
                comparisons_.push_back(&each);
            }
        }
    }

    void addTo(std::vector<Step>& steps) const {
        std::map<InputKey, const PredictedState*> newest;
        const PredictedState* previous = nullptr;
        for (const PredictedState& each : window_.predictions) {
            if (!facts_.match.rows().find(each, entity_)) {
                continue;
            }
            const auto place = newest.insert_or_assign(keyOf(each), &each).first;
            const PredictedState* from =
                place == newest.begin() ? nullptr : std::prev(place)->second;
            if (from != nullptr && from->epoch == each.epoch && facts_.judgesOnClient(each.time)) {
                steps.push_back(stepBetween(*from, each, from == previous));
            }
            previous = &each;
        }
    }

private:
    static InputKey keyOf(const PredictedState& prediction) {
        return {prediction.epoch, prediction.intent.value_or(IntentSeq{prediction.tick.value})};
    }

    [[nodiscard]] Step stepBetween(const PredictedState& from, const PredictedState& to,
                                   bool adjacent) const {
        const RowReader& rows = facts_.match.rows();
        Step step = window_.begin(SideRole::Client, *rows.find(from, entity_),
                                  *rows.find(to, entity_), {from.tick, to.tick});
        addInputs(step, from, to);
        addEffects(step, from, to);
        checkStart(step, from, to, adjacent);
        const TimeRange time{facts_.onClient(from.time), facts_.onClient(to.time)};
        for (const RecordKind kind : {RecordKind::PredictedState, RecordKind::Intent,
                                      RecordKind::Reconcile, RecordKind::Influence}) {
            step.caveats.add(Caveat::Gap, facts_.supplies(facts_.own, kind) &&
                                              !facts_.recorded(facts_.own, kind, time));
        }
        addNeighbours(step, from, to);
        return step;
    }

    void addInputs(Step& step, const PredictedState& from, const PredictedState& to) const {
        const InputIndex& index = window_.made.empty() ? window_.arrived : window_.made;
        if (!from.intent || !to.intent) {
            const bool addressed = facts_.model.inputs.addressed() && step.ticks == 1;
            window_.addInput(step, addressed ? index.meantFor(to.tick) : nullptr, to.tick);
            return;
        }
        // A client may have combined an input with the next, and gone back for it.
        const auto wasCombined = [&](IntentSeq input) {
            return !window_.log.byTick() && !window_.log.shifted(to.epoch, input, 0);
        };
        step.caveats.add(Caveat::InputsUnsure, wasCombined(*from.intent));
        const auto inputs = window_.addInputs(step, index, keyOf(from), *to.intent);
        for (const Intent* each : inputs) {
            step.caveats.add(Caveat::InputsUnsure,
                             each != inputs.back() && wasCombined(each->sequence));
        }
    }

    void addEffects(Step& step, const PredictedState& from, const PredictedState& to) const {
        for (const Influence& each : ownEffects_) {
            const bool inStep =
                each.intent && to.intent
                    ? each.intent > from.intent && each.intent <= to.intent
                    : each.tick == to.tick || TickRange{from.tick + 1, to.tick}.contains(each.tick);
            if (inStep && each.entity == entity_ && each.epoch == to.epoch) {
                window_.addEffect(step, each);
            }
        }
        if (facts_.supplies(facts_.own, RecordKind::Influence)) {
            return;
        }
        const std::int64_t margin = facts_.ticksIn(kEffectMargin);
        for (const Influence& each : serverEffects_) {
            step.caveats.add(Caveat::EffectNearby, std::abs(each.tick - to.tick) <= margin &&
                                                       window_.changesPrediction(each, step.kind));
        }
        step.caveats.add(Caveat::EffectsNotRecorded,
                         !facts_.supplies(facts_.server, RecordKind::Influence));
    }

    /// Whether the client still had the state of `from` when it made `to`.
    void checkStart(Step& step, const PredictedState& from, const PredictedState& to,
                    bool adjacent) const {
        const diagnosis::Comparison* rebase = nullptr;
        bool unrecorded = !facts_.supplies(facts_.own, RecordKind::Reconcile);
        for (auto each = std::ranges::upper_bound(comparisons_, from.order, {},
                                                  &diagnosis::Comparison::cut);
             each != comparisons_.end() && (*each)->cut <= to.order; ++each) {
            rebase = (*each)->rebases ? *each : rebase;
            unrecorded = unrecorded || !(*each)->recorded;
        }
        step.caveats.add(Caveat::CorrectionsNotRecorded, unrecorded);
        if (rebase == nullptr && !(to.replay && !(adjacent && from.replay))) {
            return;
        }
        const IntentSeq start =
            window_.log.byTick() ? IntentSeq{from.tick.value} : keyOf(from).second;
        const auto restart =
            rebase != nullptr && rebase->ackedIntent == start ? serverRowAt(rebase->tick) : Row();
        if (restart.size() == step.state.size() && rebase->kind == step.kind) {
            step.state = restart;
            step.caveats.add(Caveat::ReplayStart);
        } else {
            step.caveats.add(Caveat::Corrected);
        }
    }

    [[nodiscard]] Held<ServerState> serverStateAt(Tick tick) const {
        return facts_.server ? facts_.match.last<ServerState>(*facts_.server, TickRange{tick, tick})
                             : nullptr;
    }

    /// As the client received it, if that is recorded.
    [[nodiscard]] Row serverRowAt(Tick tick) const {
        const RowReader& rows = facts_.match.rows();
        const ReceivedState* view =
            diagnosis::lastOf(views_, [&](const ReceivedState& each) { return each.tick == tick; });
        const auto state = view == nullptr ? serverStateAt(tick) : nullptr;
        const auto row = view != nullptr ? rows.find(*view, entity_)
                         : state         ? rows.find(*state, entity_)
                                         : std::nullopt;
        return row ? Row(row->values.begin(), row->values.end()) : Row();
    }

    /// Those that it predicted, or else its newest view, or else the server's world.
    void addNeighbours(Step& step, const PredictedState& from, const PredictedState& to) const {
        const auto later = std::ranges::upper_bound(views_, to.order, {}, &ReceivedState::order);
        const Micros drawn = diagnosis::kUsualInterpolation / 2;
        if (from.rows.size() > facts_.self.driven.size()) {
            window_.addNeighbours(step, World::of(from), facts_.spanOf(1));
        } else if (later != views_.begin()) {
            window_.addNeighbours(step, World::of(*std::prev(later)), drawn);
        } else if (const auto state = serverStateAt(from.tick)) {
            window_.addNeighbours(step, World::of(*state), drawn + facts_.roundTrip());
        }
    }

    const StepWindow& window_;
    const diagnosis::Facts& facts_;
    EntityId entity_;
    TimeRange range_;
    Selection<ReceivedState> views_;
    Selection<Influence> ownEffects_;
    Selection<Influence> serverEffects_;
    std::vector<const diagnosis::Comparison*> comparisons_; ///< In order.
};

} // namespace

void addClientSteps(const StepWindow& window, EntityId entity, std::vector<Step>& steps) {
    if (!window.predictions.empty()) {
        ClientStepMaker(window, entity).addTo(steps);
    }
}

} // namespace syncscope::recorder::replay

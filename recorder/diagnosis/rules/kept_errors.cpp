#include "diagnosis/rules/kept_errors.hpp"

namespace syncscope::recorder::diagnosis {
namespace {

struct LastKeptError {
    std::optional<Tick> tick;
};

std::optional<Position> positionErrorOf(const Facts& facts, const Comparison& comparison) {
    const RowReader& rows = facts.match.rows();
    const auto predicted = comparison.predicted.empty() || comparison.actual == nullptr
                               ? std::nullopt
                               : rows.position(comparison.kind, comparison.predicted);
    const auto actual = predicted ? rows.position(*comparison.actual) : std::nullopt;
    return actual ? std::optional(*actual - *predicted) : std::nullopt;
}

bool keepsKnownError(const Facts& facts, const Comparison& now) {
    const auto error = positionErrorOf(facts, now);
    if (!error || now.prediction == nullptr || now.beyondTolerance.empty()) {
        return false;
    }
    const Comparison* known = now.previous;
    while (known != nullptr &&
           (known->cut > now.prediction->order || !positionErrorOf(facts, *known))) {
        known = known->previous;
    }
    if (known == nullptr || known->kind != now.kind ||
        parentOf(facts.match, *known->actual) != parentOf(facts.match, *now.actual)) {
        return false;
    }
    // From that snapshot's state, the two sides may have gone opposite ways.
    const double way = std::max(
        distanceBetween(facts, now.kind, known->actual->values, now.actual->values),
        facts.model.usualSpeed(now.kind) * toSeconds(facts.spanOf({known->tick, now.tick})));
    return lengthOf(*error) > 2 * way + facts.positionSlack(now.kind) &&
           distance(*error, *positionErrorOf(facts, *known)) < lengthOf(*error) / 4;
}

} // namespace

KeptErrors::KeptErrors(const Facts& facts) : facts_(facts) {
    if (facts.self.replays || facts.supplies(facts.own, RecordKind::Reconcile)) {
        return;
    }
    std::optional<Tick>& last = facts.memory<LastKeptError>().tick;
    std::size_t kept = 0;
    for (const Comparison& each : facts.once<PredictionLog>().comparisons) {
        if (facts.self.drives(each.entity) && keepsKnownError(facts, each) &&
            ++kept >= kStandingSnapshots) {
            last = each.tick;
        }
    }
    lastKept_ = last;
}

} // namespace syncscope::recorder::diagnosis

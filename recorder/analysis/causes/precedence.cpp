#include "analysis/causes/precedence.hpp"

#include <cmath>

namespace syncscope::recorder::causes {

bool isFault(Cause cause) {
    return classOf(cause) == CauseClass::Bug || classOf(cause) == CauseClass::Cheat;
}

const std::vector<Consequences>& consequenceTable() {
    using enum Cause;
    static const std::vector<Consequences> table{
        {CounterWrap,
         {BadRejoin, StaleUpdateApplied, BaselineMismatch, ChangeNeverRepaired, AckMismatch,
          RulesDiverge, CorrectionSkipped, TeleportBlended, RewindMismatch, ActionOrphaned,
          ImplausibleClient, BufferStarved, IntentLate, IntentLost, RewindClamped, Unexplained}},
        {BadRejoin,
         {StaleUpdateApplied, BaselineMismatch, ChangeNeverRepaired, AckMismatch, RulesDiverge,
          CorrectionSkipped, TeleportBlended, RewindMismatch, ImplausibleClient, Unexplained}},
        {StaleUpdateApplied,
         {BaselineMismatch, ChangeNeverRepaired, AckMismatch, RulesDiverge, CorrectionSkipped,
          TeleportBlended, RewindMismatch, Unexplained}},
        {ChangeNeverRepaired,
         {BaselineMismatch, RulesDiverge, CorrectionSkipped, TeleportBlended, Unexplained}},
        {BaselineMismatch,
         {AckMismatch, RulesDiverge, CorrectionSkipped, TeleportBlended, Unexplained}},
        {ImplausibleClient, {RulesDiverge, RewindMismatch, RewindClamped, Unexplained}},
        {AckMismatch, {RulesDiverge, CorrectionSkipped, Unexplained}},
        {CorrectionSkipped, {RulesDiverge, Unexplained}},
        {RulesDiverge, {Unexplained, Quantisation}},
        {Stall, {IntentLate, IntentLost, BufferStarved}},
    };
    return table;
}

bool tellsBetter(const Occurrence& candidate, const Occurrence& told) {
    if (candidate.continues != told.continues) {
        return told.continues;
    }
    if (!isFault(told.cause)) {
        return candidate.impact > told.impact;
    }
    if ((candidate.certainty == Certainty::Hint) != (told.certainty == Certainty::Hint)) {
        return told.certainty == Certainty::Hint;
    }
    return candidate.ticks.first < told.ticks.first;
}

std::int64_t ticksOfSpan(const Match& match, Micros span) {
    return std::llround(std::ceil(toSeconds(span) * match.description().tickRate));
}

} // namespace syncscope::recorder::causes

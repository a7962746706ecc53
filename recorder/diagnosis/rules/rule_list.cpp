#include "diagnosis/rules/rule.hpp"

// Roots come before what follows from them.
// clang-format off
#define SYNCSCOPE_RULES(RULE) \
    RULE(counterWrap) \
    RULE(badRejoin) \
    RULE(staleUpdateApplied) \
    RULE(changeNeverRepaired) \
    RULE(baselineMismatch) \
    RULE(frameRateDependent) \
    RULE(implausibleClient) \
    RULE(authorityConflict) \
    RULE(oversizePackets) \
    RULE(congestion) \
    RULE(intentBacklog) \
    RULE(clockBehind) \
    RULE(floatNoise) \
    RULE(quantisation) \
    RULE(ackMismatch) \
    RULE(correctionSkipped) \
    RULE(effectNotPredicted) \
    RULE(intentRefused) \
    RULE(remoteMispredicted) \
    RULE(stateNotRestored) \
    RULE(serverEffect) \
    RULE(intentLate) \
    RULE(intentLost) \
    RULE(rulesDiverge) \
    RULE(stall) \
    RULE(bufferStarved) \
    RULE(notReplicated) \
    RULE(teleportBlended) \
    RULE(displayOffPath) \
    RULE(rewindMismatch) \
    RULE(rewindClamped) \
    RULE(eventDoubled) \
    RULE(actionOrphaned) \
    RULE(unexplained) \
    RULE(notEnoughEvidence)
// clang-format on

namespace syncscope::recorder::diagnosis {

#define SYNCSCOPE_DECLARE(name) Rule name##Rule();
SYNCSCOPE_RULES(SYNCSCOPE_DECLARE)

const std::vector<Rule>& rules() {
#define SYNCSCOPE_MAKE(name) name##Rule(),
    static const std::vector<Rule> all{SYNCSCOPE_RULES(SYNCSCOPE_MAKE)};
    return all;
}

const Rule& ruleOf(Cause cause) {
    static const auto byCause = [] {
        std::array<const Rule*, kCauses> table{};
        for (const Rule& rule : rules()) {
            table.at(static_cast<std::size_t>(rule.cause)) = &rule;
        }
        return table;
    }();
    return *byCause.at(static_cast<std::size_t>(cause));
}

} // namespace syncscope::recorder::diagnosis

namespace syncscope::recorder {
namespace {

constexpr std::array<std::string_view, kCauseClasses> kClassNames{"network", "expected", "bug",
                                                                  "cheat",   "unknown",  "suspect"};

} // namespace

std::string_view causeName(Cause cause) {
    return diagnosis::ruleOf(cause).name;
}

std::string_view className(CauseClass causeClass) {
    return kClassNames[static_cast<std::size_t>(causeClass)];
}

CauseClass classOf(Cause cause) {
    return diagnosis::ruleOf(cause).causeClass;
}

std::string_view usualFix(Cause cause) {
    return diagnosis::ruleOf(cause).fix;
}

std::optional<Cause> parseCause(std::string_view name) {
    const auto found = std::ranges::find(diagnosis::rules(), name, &diagnosis::Rule::name);
    return found == diagnosis::rules().end() ? std::nullopt : std::optional(found->cause);
}

std::optional<CauseClass> parseClass(std::string_view name) {
    const auto found = std::ranges::find(kClassNames, name) - kClassNames.begin();
    return found == std::ssize(kClassNames) ? std::nullopt
                                            : std::optional(static_cast<CauseClass>(found));
}

} // namespace syncscope::recorder

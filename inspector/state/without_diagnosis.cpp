// Lets the window link until the recorder has the diagnosis.

#include <syncscope/recorder/analysis/chain.hpp>
#include <syncscope/recorder/analysis/judged_action.hpp>
#include <syncscope/recorder/analysis/tuning.hpp>

namespace syncscope::recorder {

[[gnu::weak]] std::string openCommand(const Match&, const Finding&) {
    return {};
}
[[gnu::weak]] std::size_t Diagnosis::explained() const {
    return 0;
}
[[gnu::weak]] CauseClass classOf(Cause) {
    return CauseClass::Unknown;
}
[[gnu::weak]] std::string_view className(CauseClass) {
    return "unknown";
}
[[gnu::weak]] std::string_view causeName(Cause) {
    return "unknown";
}
[[gnu::weak]] std::string_view usualFix(Cause) {
    return {};
}
[[gnu::weak]] std::string_view stageName(ChainStage) {
    return {};
}
[[gnu::weak]] Diagnosis diagnose(const Match&, const DiagnosisOptions&) {
    throw Error("this build has no diagnosis");
}
[[gnu::weak]] Tuning tune(const Match&, const TuningOptions&) {
    throw Error("this build has no diagnosis");
}
[[gnu::weak]] std::vector<JudgedAction> judgedActions(const Match&, TickRange, ClientId) {
    return {};
}
[[gnu::weak]] std::optional<Chain> chainOf(const Match&, const IntentRef&,
                                           std::optional<MatchTime>) {
    return {};
}

} // namespace syncscope::recorder

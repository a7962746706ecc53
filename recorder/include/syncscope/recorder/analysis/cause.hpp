#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace syncscope::recorder {

/// Whose doing a cause is. No cause is of the last class, but a finding may be: its records fit a
/// bug, and do not prove it.
enum class CauseClass : std::uint8_t { Network, Expected, Bug, Cheat, Unknown, Suspect };

/// docs/diagnosis.md has a section on each.
enum class Cause : std::uint8_t {
    IntentLate,
    IntentLost,
    BufferStarved,
    Stall,
    ServerEffect,
    IntentRefused,
    Quantisation,
    NotReplicated,
    RewindClamped,
    AckMismatch,
    RulesDiverge,
    CorrectionSkipped,
    BaselineMismatch,
    ChangeNeverRepaired,
    BadRejoin,
    StaleUpdateApplied,
    TeleportBlended,
    RewindMismatch,
    EventDoubled,
    ActionOrphaned,
    CounterWrap,
    ImplausibleClient,
    Unexplained,
    NotEnoughEvidence,
    RemoteMispredicted,
    FloatNoise,
    Congestion,
    StateNotRestored,
    EffectNotPredicted,
    FrameRateDependent,
    DisplayOffPath,
    IntentBacklog,
    ClockBehind,
    OversizePackets,
    AuthorityConflict,
};

inline constexpr std::size_t kCauseClasses = static_cast<std::size_t>(CauseClass::Suspect) + 1;
inline constexpr std::size_t kCauses = static_cast<std::size_t>(Cause::AuthorityConflict) + 1;

/// Such as "intent-late".
std::string_view causeName(Cause cause);
/// Such as "network".
std::string_view className(CauseClass causeClass);
CauseClass classOf(Cause cause);
/// What usually fixes it, in a sentence.
std::string_view usualFix(Cause cause);

std::optional<Cause> parseCause(std::string_view name);
std::optional<CauseClass> parseClass(std::string_view name);

} // namespace syncscope::recorder

#include <syncscope/recorder/analysis/cause.hpp>

#include <array>

namespace syncscope::recorder {
namespace {

struct CauseFacts {
    std::string_view name;
    CauseClass causeClass;
    std::string_view fix;
};

using enum CauseClass;

constexpr std::array<CauseFacts, kCauses> kCauseFacts{{
    {"intent-late", Network, "Send intents earlier, or let the server's queue hold more of them."},
    {"intent-lost", Network, "Repeat each intent in more packets, or until it is acked."},
    {"buffer-starved", Network, "Lengthen the render buffer; `syncscope tune` says by how much."},
    {"stall", Network, "Profile the long frame or tick, and shed the backlog that it leaves."},
    {"server-effect", Expected,
     "Nothing is broken. Fade the correction, or announce the effect earlier."},
    {"intent-refused", Expected,
     "Nothing is broken. Check on the client what it can know before it predicts."},
    {"quantisation", Expected,
     "Snap predicted fields to their step on both sides, or raise the tolerance to the step."},
    {"not-replicated", Expected,
     "Widen the interest rule, or raise the entity's rate, priority or the byte budget."},
    {"rewind-clamped", Expected,
     "If players dispute such verdicts, raise the rewind cap or shorten the render buffer."},
    {"ack-mismatch", Bug,
     "Ack the last intent that the state includes, compare at it, and replay from the next to the "
     "newest."},
    {"rules-diverge", Bug,
     "Share one step function, and give it the same constants, inputs and duration on both sides."},
    {"correction-skipped", Bug,
     "Compare every predicted field of each new snapshot, and replay whenever one is beyond its "
     "tolerance."},
    {"baseline-mismatch", Bug,
     "Decode against the very baseline that the packet names, and drop the packet if that is "
     "gone."},
    {"change-never-repaired", Bug,
     "Take deltas against the last acked state rather than the last sent, or resend a change until "
     "it is acked."},
    {"bad-rejoin", Bug,
     "On a new connection clear baselines, entities and pending intents, and start from a full "
     "state."},
    {"stale-update-applied", Bug, "Drop whatever is not newer than the newest that was applied."},
    {"teleport-blended", Bug,
     "Send a teleport or life counter, and never blend between samples in which it differs."},
    {"rewind-mismatch", Bug,
     "Send the frame's own render time with the action, rewind to exactly that time, and file each "
     "state in the history under its own tick."},
    {"event-doubled", Bug,
     "Drop events whose id was shown, and show a predicted event or the server's, never both."},
    {"action-orphaned", Bug,
     "Stop the action with that id when the server refuses or interrupts it."},
    {"counter-wrap", Bug,
     "Compare counters by their signed difference, and unwrap them as they arrive."},
    {"implausible-client", Cheat, "Trust nothing that this client claims, and review the player."},
    {"unexplained", Unknown,
     "Open the inspector here. If the game caused it, record that as an influence."},
    {"not-enough-evidence", Unknown, "Add the missing file, or supply the missing record."},
}};

constexpr std::array<std::string_view, kCauseClasses> kClassNames{"network", "expected", "bug",
                                                                  "cheat", "unknown"};

} // namespace

std::string_view causeName(Cause cause) {
    return kCauseFacts[static_cast<std::size_t>(cause)].name;
}

std::string_view className(CauseClass causeClass) {
    return kClassNames[static_cast<std::size_t>(causeClass)];
}

CauseClass classOf(Cause cause) {
    return kCauseFacts[static_cast<std::size_t>(cause)].causeClass;
}

std::string_view usualFix(Cause cause) {
    return kCauseFacts[static_cast<std::size_t>(cause)].fix;
}

std::optional<Cause> parseCause(std::string_view name) {
    for (std::size_t index = 0; index < kCauses; ++index) {
        if (kCauseFacts[index].name == name) {
            return static_cast<Cause>(index);
        }
    }
    return std::nullopt;
}

std::optional<CauseClass> parseClass(std::string_view name) {
    for (std::size_t index = 0; index < kCauseClasses; ++index) {
        if (kClassNames[index] == name) {
            return static_cast<CauseClass>(index);
        }
    }
    return std::nullopt;
}

} // namespace syncscope::recorder

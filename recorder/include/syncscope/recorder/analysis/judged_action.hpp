#pragma once

// "I dodged that": where a target was for each party to a lag-compensated verdict.

#include <syncscope/recorder/analysis/findings.hpp>

namespace syncscope::recorder {

/// The target as one party had it.
struct Sighting {
    MatchTime time;             ///< When that party had it so.
    std::optional<double> tick; ///< The server time that it stands for, where that is known.
    Position position;
    DisplayMode mode = DisplayMode::None;
    /// Its gaps from the rewound state. `ahead` is positive for a later server time.
    std::optional<Micros> ahead;
    double distance = 0;
};

/// One action judged against one target.
struct JudgedAction {
    ClientId caster;
    ActionId action;
    std::optional<IntentRef> intent;
    std::string name; ///< The action's; may be empty.
    Tick tick;        ///< The step in which it was judged.
    MatchTime time;
    EntityId target = kNoEntity;
    ClientId targetClient = kNoClient; ///< Who controls the target, if anyone.
    bool hit = false;
    Clamp clamp = Clamp::None;
    double claimedTick = 0;
    double usedTick = 0;
    std::optional<double> margin; ///< How far the target was from the other verdict.

    // Each is absent where its records are.
    std::optional<Sighting> casterView; ///< On the caster's screen as they acted.
    std::optional<Sighting> targetView; ///< On the target's own screen as the server judged.
    std::optional<Sighting> present;    ///< On the server as it judged.
    std::optional<Sighting> rewound;    ///< What the verdict rests on.

    std::string why; ///< Why the verdict fell as it did, in a few plain sentences.
};

/// The verdicts of these ticks, in order; with a client, those in which it is caster or target.
/// Each costs a few reads, so keep the range short in a window.
std::vector<JudgedAction> judgedActions(const Match& match, TickRange ticks,
                                        ClientId client = kNoClient);

} // namespace syncscope::recorder

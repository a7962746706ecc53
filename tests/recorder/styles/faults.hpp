#pragma once

// The faults that can be planted, and the game's own account of when one took effect.

#include "recorder/styles/setup.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace syncscope::styles {

enum class FaultId : std::uint8_t {
    TurnRate,
    Drag,
    BoostWait,
    HeadingNotRestored,
    WaitNotRestored,
    BargeNotPredicted,
    AcksReceived,
    ReplayShort,
    ReplayLong,
    ErrorsIgnored,
    ReplayDiscarded,
    WrongBaseline,
    SentOnce,
    OldSnapshot,
    OldInput,
    WarpBlended,
    HeadingLongWay,
    SmoothedTwice,
    OffsetStays,
    StepPerFrame,
    InputsCapped,
    HalfLead,
    SmallMtu,
    PoseBeatsWarp,
    LongDurations,
    FastSteps,
    UplinkDrops,
    NarrowLink,
    LastBits,
    GhostBumps,
    WrongGuesses,
    RewindShort,
    HeadingNotRewound,
    Backtrack,
    SplashTwice,
    RefusalIgnored,
    BaselineKept,
    PacketWrap,
    InputWrap,

    ComparesDrawn,
    SecondReplayFromPresent,
    AckOneLow,
    WaitOnServerOnly,
    TurningBoost,
    CurrentOnServerOnly,
    MillisecondsCut,
    PauseNotMadeUp,
    SpikesStayQueued,
    ResendAvalanche,
    NumberKept,
    JoinerNotTold,
    PlaceWraps,
    QuietEntityWraps,
    LastUpdateOnly,
    ExtrapolatesOn,
    TakeoverFromStale,
    ForgedHops,
    HistoryOneAhead,
    PredictedAndConfirmed,

    CoarseWalls,
    DragPerInput,
    ReplayByFrameTime,
    InputsRerun,
    KeysStuck,
    RefusedFromGap,
    NoMargin,
    RenderClockAhead,
    ChangeBetweenSends,
    WarpResetsBaseline,
    NegativesOff,
    OwnEcho,
    AckKept,
    WarpEased,
    RestsShort,
    RewindByTarget,
    SplashInReplays,
    ShotsDropped,
    RapidFire,
    TwoInputsATick,
};

struct Fault {
    FaultId id{};
    std::string_view name;
    std::string_view truth;
    std::string_view source; ///< The bug report that it is modelled on, if any.
    std::vector<Style> styles;
    std::vector<std::string_view> links;  ///< Those on which it can take effect and stand out.
    std::vector<std::string_view> causes; ///< The right ones, by name.
    std::string_view field;               ///< Where it lies in one field.
    std::vector<Depth> depths{Depth::Full, Depth::Values}; ///< Those whose values show it.
    std::string_view causeFromValues;  ///< One more that is right without full records.
    bool ofServer = false;             ///< A finding need not name the victim.
    void (*prepare)(Setup&) = nullptr; ///< Chooses the variant that it needs.

    [[nodiscard]] bool appliesTo(Style style) const {
        return std::ranges::find(styles, style) != styles.end();
    }
    [[nodiscard]] bool showsAt(Depth depth) const {
        return std::ranges::find(depths, depth) != depths.end();
    }
};

/// All of them.
std::span<const Fault> faults();
/// Those that have a `source`.
std::span<const Fault> reportedFaults();
/// The part of those that was planted without sight of the diagnosis, to put it to the test.
std::span<const Fault> blindTrialFaults();

/// The sound setup of the same seed, with the fault planted in it.
Setup faultySetup(const Fault& fault, Style style, Depth depth, std::string link,
                  std::uint64_t seed);

/// Tells the netcode where to go wrong, and hears from it when that changed something.
class FaultInjector {
public:
    explicit FaultInjector(const Setup& setup) : setup_(setup) {}

    void setServerTick(Tick tick) { serverTick_ = tick; }

    [[nodiscard]] bool strikes(FaultId id, std::size_t player) const {
        return setup_.fault != nullptr && setup_.fault->id == id && player == setup_.victim &&
               serverTick_ >= setup_.from;
    }

    /// A client gives the tick of the snapshot or picture concerned, which lies in the past.
    void noteEffect(std::optional<Tick> concerning = {}) {
        const Tick tick = std::min(serverTick_, concerning.value_or(serverTick_));
        firstEffect_ = std::min(tick, firstEffect_.value_or(tick));
    }

    /// For a fault that takes effect wherever it strikes.
    bool takesEffect(FaultId id, std::size_t player, std::optional<Tick> concerning = {}) {
        if (strikes(id, player)) {
            noteEffect(concerning);
        }
        return strikes(id, player);
    }

    [[nodiscard]] std::optional<Tick> firstEffect() const { return firstEffect_; }

private:
    const Setup& setup_;
    Tick serverTick_;
    std::optional<Tick> firstEffect_;
};

} // namespace syncscope::styles

#pragma once

// A step is the way from one recorded state of an entity to the next, on one side.

#include <syncscope/recorder/match.hpp>

#include <array>
#include <bit>

namespace syncscope::recorder::replay {

/// Why a step may not be what the step function alone made of its start. The gravest come first.
enum class Caveat : std::uint8_t {
    // Such a step is not run.
    Gap,
    NewLife,
    NotControlled,
    ClientOwned,
    Effect,
    NoInput,
    EmptyInput,
    InputNotRecorded,
    Skipped,
    NothingToCompare,
    // It is run, and counts only if the program agrees with it.
    RepeatedInput,
    Refused,
    Teleport,
    Claimed,
    InputsUnsure,
    Corrected,
    ReplayStart,
    EffectNearby,
    Contact,
    // The same, but a difference that lasts counts too.
    OtherFieldsChanged,
    InputsFromAcks,
    EffectsNotRecorded,
    CorrectionsNotRecorded,
    SlightEffect,
    Rounding,
};

constexpr bool isRun(Caveat caveat) {
    return caveat >= Caveat::RepeatedInput;
}
constexpr bool explainsOnlyBriefly(Caveat caveat) {
    return caveat >= Caveat::OtherFieldsChanged;
}

struct CaveatWords {
    std::string_view name;
    std::string_view text;
};

inline constexpr auto kCaveats = std::to_array<CaveatWords>({
    {"gap", "records are missing"},
    {"new-life", "the entity appears or ends"},
    {"not-controlled", "the client's inputs do not drive the entity then"},
    {"client-owned", "the server takes the client's position, and runs no step"},
    {"effect", "an outside effect is recorded"},
    {"no-input", "the entity changed in a tick without an input"},
    {"empty-input", "the server ran an empty input for a missing one"},
    {"input-not-recorded", "an input that ran, or its values, is not recorded"},
    {"skipped", "the program skipped it"},
    {"nothing-to-compare", "the answer has no field that is predicted and recorded"},
    {"repeated-input", "the server repeated an input for a missing one"},
    {"refused", "the server refused or flagged an input"},
    {"teleport", "the server marked a teleport or changed the parent"},
    {"claimed", "the server may have taken the position that the client claims"},
    {"inputs-unsure", "the records leave open which inputs moved the entity"},
    {"corrected", "a snapshot changed the state that the client started from"},
    {"replay-start", "the client's replay is only assumed to start from the server's state"},
    {"effect-nearby", "the client may have predicted an effect that the server recorded"},
    {"contact", "another body was near enough to touch"},
    {"other-fields-changed", "an outside effect changed fields that are not predicted"},
    {"inputs-from-acks", "only acks or intended ticks tell which inputs ran"},
    {"effects-not-recorded", "outside effects are not recorded, and it may be one"},
    {"corrections-not-recorded", "corrections are not recorded, and it may be one"},
    {"slight-effect", "it may be an outside effect too slight for the client to notice"},
    {"rounding", "the program and the recording round differently, which may tip a comparison"},
});
static_assert(kCaveats.size() == static_cast<std::size_t>(Caveat::Rounding) + 1);

constexpr const CaveatWords& wordsFor(Caveat caveat) {
    return kCaveats[static_cast<std::size_t>(caveat)];
}

struct Caveats {
    std::uint32_t bits = 0;

    void add(Caveat caveat, bool holds = true) { bits |= holds ? bitOf(caveat) : 0; }
    void remove(std::initializer_list<Caveat> caveats) {
        for (const Caveat caveat : caveats) {
            bits &= ~bitOf(caveat);
        }
    }
    [[nodiscard]] bool has(Caveat caveat) const { return (bits & bitOf(caveat)) != 0; }
    [[nodiscard]] std::optional<Caveat> gravest() const {
        return bits == 0 ? std::nullopt
                         : std::optional(static_cast<Caveat>(std::countr_zero(bits)));
    }
    [[nodiscard]] bool allowRun() const { return bits == 0 || isRun(*gravest()); }

private:
    static constexpr std::uint32_t bitOf(Caveat caveat) {
        return 1U << static_cast<unsigned>(caveat);
    }
};

using Row = std::vector<Value>;

struct StepInput {
    std::optional<IntentSeq> sequence; ///< Of the input whose values these are.
    std::uint16_t type = 0;
    std::optional<Tick> tick;
    std::optional<Tick> intendedTick; ///< Where that is another.
    std::optional<double> seconds;
    std::optional<double> viewTick;
    bool repeated = false; ///< It ran again, in place of a missing one.
    Row values;
};

/// An entity at the start of a step, with the inputs that then moved it.
struct Body {
    EntityId entity;
    std::uint16_t kind = 0;
    Row state;
    std::vector<StepInput> inputs;
};

struct StepEffect {
    Tick tick;
    std::string reason;
    std::vector<std::uint16_t> fields;
    std::optional<double> distance;
    EntityId source = kNoEntity;
};

struct Step : Body {
    SideRole side = SideRole::Server;
    ClientId client;
    std::size_t round = 1;
    Tick tick;              ///< Of `result`.
    std::int64_t ticks = 1; ///< How many it spans.
    std::vector<Body> others;
    std::vector<StepEffect> effects;
    Row result;
    Row predicted; ///< Of a server's step: what the client had for that moment, if that is known.
    Caveats caveats;

    [[nodiscard]] std::optional<IntentSeq> lastInput() const {
        return inputs.empty() ? std::nullopt : inputs.back().sequence;
    }
};

/// What gives the rows of steps their meaning. Exactly the fields to compare are `predicted`.
struct StepGame {
    Description description;
    Names names;
};

} // namespace syncscope::recorder::replay

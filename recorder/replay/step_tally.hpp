#pragma once

// Counts one side's steps, and decides which differences are the program's doing.

#include "replay/step_comparer.hpp"

#include <functional>

namespace syncscope::recorder::replay {

enum class Agreement : std::uint8_t { Agrees, Differs, Unknown };

/// A step in which the program and the recording differ.
struct Mismatch {
    struct InSlot {
        std::size_t slot = 0;
        Value start;
        Value program;
        Value recorded;
    };

    std::size_t round = 1;
    Tick tick;
    ClientId client;
    EntityId entity;
    std::uint16_t kind = 0;
    std::optional<IntentSeq> input;
    std::vector<InSlot> slots; ///< One at least; the likeliest origin first.
    std::optional<Caveat> caveat;
};

/// The steps of one client's entities that were run and compared.
struct ClientCounts {
    std::size_t agreeing = 0;
    std::size_t agreeingMoves = 0; ///< Any program agrees about an entity at rest.
    std::size_t differing = 0;
    std::size_t doubtful = 0;
};

struct StepCounts {
    std::size_t exact = 0;
    std::size_t withinRounding = 0;
    std::size_t differing = 0;
    std::map<Caveat, std::size_t> leftOut;
    std::map<ClientId, ClientCounts> byClient;
    /// What the program never gave, and cannot agree without, such as "the position".
    std::string vitalUnanswered;
    std::optional<Mismatch> firstDiffering;
    std::optional<Mismatch> firstDoubtful; ///< It differs, and its caveat may be why.

    [[nodiscard]] std::size_t leftOutCount() const;
    /// Those left out after they were run, and differed.
    [[nodiscard]] std::size_t doubtful() const;
    [[nodiscard]] Agreement agreement() const;
    [[nodiscard]] Agreement agreementOf(const ClientCounts& steps) const;
};

class StepTally {
public:
    struct Policy {
        double tickRate = 20;
        bool strict = false;         ///< No caveat excuses a step that was run.
        bool allowsRounding = false; ///< A value within one step of the recorded one agrees.
    };

    explicit StepTally(Policy policy) : policy_(policy) {}

    void leaveOut(Caveat caveat) { ++counts_.leftOut[caveat]; }
    /// `roundingExplains` is asked about a difference with no other excuse, until one has counted.
    void add(const Step& step, const Answer& answer, const StepComparison& comparison,
             const std::function<bool()>& roundingExplains = {});
    [[nodiscard]] StepCounts finish() &&;

private:
    /// An entity's differing steps since the last that agreed.
    struct Streak {
        std::int64_t newest = 0; ///< An input, or else a tick. A replay's older ones add no length.
        Tick tick;
        std::size_t steps = 0;
        double seconds = 0;
        std::vector<Mismatch> undecided;
    };

    void count(Mismatch mismatch, bool isSure);
    void settle(Streak& streak, bool isSure);

    Policy policy_;
    StepCounts counts_;
    std::map<std::pair<ClientId, EntityId>, Streak> streaks_;
};

} // namespace syncscope::recorder::replay

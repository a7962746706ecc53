#pragma once

#include "replay/step_program.hpp"
#include "replay/step_tally.hpp"

namespace syncscope::recorder::replay {

struct ReplayOptions {
    std::vector<std::string> command;
    std::chrono::milliseconds patience{10'000}; ///< For one answer.
    bool strict = false;                        ///< Every difference in a step that is run counts.
    bool runsFreely = false;
    /// The steps are a repro's few, among which rounding is not expected to tip a comparison.
    bool fewSteps = false;
    std::string findingField{}; ///< Of a repro, if its finding has one.
};

/// The farthest that a field strayed while each step started from the program's own last answer.
struct Drift {
    double size = 0;
    std::string unit;
    std::size_t round = 1;
    Tick tick;
    ClientId client;
    std::size_t steps = 0; ///< Since it last started from the recording.
};

struct SideReplay {
    StepCounts counts;
    std::vector<std::string> unanswered; ///< Predicted fields, such as "player.vz".
    std::map<std::string, Drift> drift;  ///< By field.
};

/// Runs a program against steps of both sides. Each function throws an Error if the program fails.
class Replayer {
public:
    Replayer(const StepGame& game, const ReplayOptions& options);

    void run(std::span<const Step> steps);
    /// The server's, and then the clients'.
    std::array<SideReplay, 2> finish() &&;

private:
    struct FreeRun {
        Row recorded;
        Row own;
        std::size_t steps = 0;
    };

    /// Whether rounding must be allowed for shows only at the end, so it counts both ways.
    struct SideState {
        StepComparer comparer;
        StepTally exactly;
        StepTally withRounding;
        std::map<std::pair<ClientId, EntityId>, FreeRun> freeRuns{};
        std::map<std::string, Drift> drift{};
    };

    SideState& sideOf(const Step& step) { return sides_[step.side == SideRole::Server ? 0 : 1]; }
    bool roundingExplains(const Step& step, const Answer& answer, const StepComparison& comparison);
    void runFreely(const Step& step, Answer answer);

    bool runsFreely_;
    bool fewSteps_;
    std::string findingField_;
    StepProgram program_;
    std::vector<SideState> sides_;
};

} // namespace syncscope::recorder::replay

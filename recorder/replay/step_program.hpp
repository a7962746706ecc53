#pragma once

#include "replay/child_process.hpp"
#include "replay/step_json.hpp"

namespace syncscope::recorder::replay {

struct Question {
    const Step* step = nullptr;
    std::span<const Value> start;
};

/// The game's step function, as a program that answers a line with a line. Each function throws an
/// Error with the line in question if the program hangs, ends or answers nonsense.
class StepProgram {
public:
    /// `patience` is how long it may take over one answer.
    StepProgram(std::span<const std::string> command, std::chrono::milliseconds patience,
                const StepGame& game);

    std::vector<Answer> ask(std::span<const Question> questions);

    /// Ends its input, and checks that it has no more to say and ends well.
    void finish();

private:
    /// Takes the next whole line out of `output_`, without its ending.
    std::optional<std::string_view> nextLine();
    /// What it writes in the moment after its input ends.
    void drain();
    [[nodiscard]] std::string silenceText(ChildProcess::Transfer how);

    std::string name_;
    ChildProcess child_;
    std::chrono::milliseconds patience_;
    const StepGame& game_;
    AnswerReader reader_;
    JsonWriter requests_{JsonWriter::Style::OneLine}; ///< Kept for its memory.
    std::string output_;
    std::size_t taken_ = 0;    ///< Of `output_`.
    std::size_t searched_ = 0; ///< No line ends before this.
    std::uint64_t answered_ = 0;
};

} // namespace syncscope::recorder::replay

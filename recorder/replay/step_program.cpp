#include "replay/step_program.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::replay {
namespace {

using Transfer = ChildProcess::Transfer;
using SteadyClock = std::chrono::steady_clock;

constexpr std::size_t kMaxAnswerBytes = 16'000'000;
constexpr std::size_t kMaxQuotedBytes = 2000;
/// For a program to end once its input or its output has.
constexpr std::chrono::milliseconds kTimeToEnd{2000};
/// .NET's writers put one before their first line.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string quotedLine(std::string_view line) {
    return printable(line.substr(0, kMaxQuotedBytes)) +
           (line.size() > kMaxQuotedBytes ? "..." : "");
}

std::string_view lineNumbered(std::string_view lines, std::size_t index) {
    for (; index > 0; --index) {
        lines.remove_prefix(lines.find('\n') + 1);
    }
    return lines.substr(0, lines.find('\n'));
}

std::chrono::milliseconds timeUntil(SteadyClock::time_point deadline) {
    return std::chrono::ceil<std::chrono::milliseconds>(deadline - SteadyClock::now());
}

} // namespace

StepProgram::StepProgram(std::span<const std::string> command, std::chrono::milliseconds patience,
                         const StepGame& game)
    : name_(command.front()), child_(command), patience_(patience), game_(game),
      reader_(game.description) {}

std::optional<std::string_view> StepProgram::nextLine() {
    for (std::size_t end = 0; (end = output_.find('\n', searched_)) != std::string::npos;) {
        std::string_view line = std::string_view(output_).substr(taken_, end - taken_);
        taken_ = searched_ = end + 1;
        line.remove_prefix(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        if (!line.empty()) {
            return line;
        }
    }
    output_.erase(0, std::exchange(taken_, 0));
    searched_ = output_.size();
    return std::nullopt;
}

std::vector<Answer> StepProgram::ask(std::span<const Question> questions) {
    requests_.clear();
    StepWriter writer(requests_, game_);
    std::uint64_t id = answered_;
    for (const Question& question : questions) {
        requests_.object([&] {
            requests_.member("id", ++id);
            writer.request(*question.step, question.start);
        });
    }
    std::vector<Answer> answers;
    const auto fail = [&](const std::string& what) {
        return Error(fmt::format("'{}' {}. It was asked, on line {}: {}", name_, what,
                                 answered_ + 1,
                                 quotedLine(lineNumbered(requests_.text(), answers.size()))));
    };
    std::string_view unsent = requests_.text();
    auto deadline = SteadyClock::now() + patience_;
    while (answers.size() < questions.size()) {
        if (const auto line = nextLine()) {
            const std::uint16_t kind = questions[answers.size()].step->kind;
            try {
                answers.push_back(reader_.read(*line, answered_ + 1, kind));
            } catch (const Error& error) {
                throw fail(fmt::format("answered {} but {}", quotedLine(*line), error.what()));
            }
            ++answered_;
            deadline = SteadyClock::now() + patience_;
        } else if (output_.size() > kMaxAnswerBytes) {
            throw fail(fmt::format("wrote a line of more than {} MB", kMaxAnswerBytes / 1'000'000));
        } else if (const Transfer how = child_.transfer(unsent, output_, timeUntil(deadline));
                   how != Transfer::Moved) {
            throw fail(silenceText(how));
        }
    }
    return answers;
}

void StepProgram::drain() {
    child_.closeInput();
    std::string_view nothing;
    const auto deadline = SteadyClock::now() + kTimeToEnd;
    while (output_.size() <= kMaxAnswerBytes &&
           child_.transfer(nothing, output_, timeUntil(deadline)) == Transfer::Moved) {
    }
}

std::string StepProgram::silenceText(Transfer how) {
    const std::string begun = output_;
    const std::string rest =
        begun.empty() ? "" : ", and left this without a line end: " + quotedLine(begun);
    if (how == Transfer::Ended) {
        const auto exit = child_.wait(kTimeToEnd);
        return (exit ? exit->text : "closed its output") + " before it answered" + rest;
    }
    drain();
    if (output_.size() > begun.size() && output_.find('\n') != std::string::npos) {
        return "answered only once its input ended: it must answer each line as it comes, and "
               "flush its output";
    }
    return fmt::format("gave no answer in {:g} s (--timeout sets that){}",
                       std::chrono::duration<double>(patience_).count(), rest);
}

void StepProgram::finish() {
    drain();
    output_ += '\n';
    if (const auto line = nextLine()) {
        throw Error(fmt::format("'{}' wrote {} after its last answer; print anything else to "
                                "standard error",
                                name_, quotedLine(*line)));
    }
    if (const auto exit = child_.wait(kTimeToEnd); exit && !exit->succeeded) {
        throw Error(fmt::format("'{}' {} after its last answer", name_, exit->text));
    }
}

} // namespace syncscope::recorder::replay

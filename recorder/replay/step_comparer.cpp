#include "replay/step_comparer.hpp"

#include "diagnosis/reading/analysis_window.hpp"

#include <fmt/format.h>

#include <charconv>

namespace syncscope::recorder::replay {
namespace {

/// A log that prints more decimals than this rounds no more than a float does.
constexpr int kMostDecimals = 6;
/// Half a step each for the start and the result, and half for the other fields of the start.
constexpr double kRoundingSteps = 1.5;
/// Printing errs both ways, so over steps in a row its errors cancel but for this much of each.
constexpr double kPrintingBias = 0.2;
/// Of a step's change: its duration is recorded only to the microsecond.
constexpr double kDurationPrecision = 2e-4;
/// By how many times its rounding a start is moved, to see whether rounding matters.
constexpr double kNudge = 4;

/// Most languages print a float in at most nine digits, which read as a slightly different double.
bool isFloatOrItsDigits(double number) {
    const std::string digits = fmt::format("{:.9g}", number);
    double read = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), read);
    return read == number || static_cast<float>(number) == number;
}

bool isSameFloat(double a, double b) {
    return static_cast<float>(a) == static_cast<float>(b) && isFloatOrItsDigits(a) &&
           isFloatOrItsDigits(b);
}

/// How far other arithmetic may move a real in one step.
double noiseIn(const Step& step, std::size_t slot, const Field& field) {
    const Value start = step.state[slot];
    const Value recorded = step.result[slot];
    const double change = std::abs(field.difference(start, recorded));
    const double size = std::max({1.0, std::abs(recorded.asReal()), std::abs(start.asReal())});
    const auto inputs = static_cast<double>(std::max<std::size_t>(step.inputs.size(), 1));
    return std::isfinite(change)
               ? kDurationPrecision * change + diagnosis::kFloatPrecision * size * inputs
               : 0;
}

bool hasDecimals(double number, int decimals) {
    const double scale = std::pow(10, decimals);
    const double printed = std::round(number * scale) / scale;
    return printed == number || static_cast<float>(printed) == number;
}

bool isMultiple(const Field& field, double grid, Value value) {
    const auto from = [&](double origin) {
        return std::abs(std::remainder(value.asReal() - origin, grid)) <=
               diagnosis::floatNoise(field, value);
    };
    return grid > 0 && (from(0) || from(field.min));
}

} // namespace

double errorIn(const std::vector<Slot>& slots, std::size_t slot, const Row& answer,
               const Row& recorded) {
    const Field& field = slots[slot].field;
    if (field.role == Role::Orientation) {
        // A quaternion and its negative are one orientation.
        double dot = 0;
        for (std::size_t part = 0; part < slots.size(); ++part) {
            dot += slots[part].fieldIndex == slots[slot].fieldIndex
                       ? answer[part].asReal() * recorded[part].asReal()
                       : 0;
        }
        return (dot < 0 ? -1 : 1) * answer[slot].asReal() - recorded[slot].asReal();
    }
    return field.isReal() || field.type == FieldType::Integer
               ? field.difference(recorded[slot], answer[slot])
               : (answer[slot] == recorded[slot] ? 0 : 1);
}

double StepComparer::SlotHistory::declaredGrid(const Field& field) const {
    return onStep ? field.step : onOwnerStep ? diagnosis::ownerStepOf(field) : 0;
}

double StepComparer::SlotHistory::grid(const Field& field) const {
    const double declared = declaredGrid(field);
    return declared > 0                                ? declared
           : decimals > 0 && decimals <= kMostDecimals ? std::pow(10, -decimals)
                                                       : 0;
}

StepComparer::StepComparer(const Description& description)
    : description_(description), rows_(description) {
    for (const Layout& kind : description.kinds) {
        history_.emplace_back(kind.width());
    }
}

void StepComparer::learn(const Step& step) {
    const std::vector<Slot>& slots = slotsOf(step.kind);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        SlotHistory& history = history_[step.kind][slot];
        for (const Value value : {step.state[slot], step.result[slot]}) {
            if (!field.isReal() || !(std::abs(value.asReal()) < 1e15)) {
                continue;
            }
            history.onStep = history.onStep && isMultiple(field, field.step, value);
            history.onOwnerStep =
                history.onOwnerStep && isMultiple(field, field.ownerStep.value_or(0), value);
            while (history.declaredGrid(field) == 0 && history.decimals <= kMostDecimals &&
                   !hasDecimals(value.asReal(), history.decimals)) {
                ++history.decimals;
            }
        }
    }
}

Closeness StepComparer::closenessOf(const Step& step, const Answer& answer, std::size_t slot,
                                    ErrorSums& sums) {
    const Field& field = slotsOf(step.kind)[slot].field;
    const Value given = answer.state[slot];
    const Value recorded = step.result[slot];
    // A part of a quaternion means something only with the others.
    if ((given == recorded && field.role != Role::Orientation) ||
        (field.isReal() && std::isnan(given.asReal()) && std::isnan(recorded.asReal()))) {
        return Closeness::Exact;
    }
    const double error = errorIn(slotsOf(step.kind), slot, answer.state, step.result);
    if (!field.isReal()) {
        return field.type == FieldType::Integer && answer.hadFraction && std::abs(error) <= 1
                   ? Closeness::OneStep
                   : Closeness::Apart;
    }
    const double noise = noiseIn(step, slot, field);
    if (std::abs(error) <= noise) {
        const bool isSame =
            error == 0 || isSameFloat(std::abs(given.asReal()), std::abs(recorded.asReal()));
        return isSame ? Closeness::Exact : Closeness::FloatNoise;
    }
    SlotHistory& history = history_[step.kind][slot];
    const double grid = history.grid(field);
    if (!(std::abs(error) <= kRoundingSteps * grid + noise)) {
        sums.lastResult.clear();
        return Closeness::Apart;
    }
    history.answeredFiner = history.answeredFiner || !isMultiple(field, grid, given);
    sums.bySlot[slot] += error;
    const bool biased =
        history.declaredGrid(field) == 0 &&
        std::abs(sums.bySlot[slot]) >
            (kRoundingSteps + kPrintingBias * sums.steps) * grid + sums.steps * noise;
    return biased ? Closeness::Apart : Closeness::OneStep;
}

StepComparison StepComparer::compare(const Step& step, const Answer& answer) {
    const std::vector<Slot>& slots = slotsOf(step.kind);
    ErrorSums& sums = sums_[step.client];
    if (sums.lastResult != step.state) {
        sums = {.bySlot = std::vector<double>(slots.size())};
    }
    sums.lastResult = step.result;
    ++sums.steps;
    answeredFraction_ = answeredFraction_ || answer.hadFraction;

    StepComparison comparison;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        if (step.result[slot].isAbsent() || (field.count == 1 && step.state[slot].isAbsent())) {
            continue;
        }
        SlotHistory& history = history_[step.kind][slot];
        history.asked = true;
        history.answered = history.answered || !answer.state[slot].isAbsent();
        const auto changed = [&] {
            return !(std::abs(errorIn(slots, slot, answer.state, step.state)) <=
                     diagnosis::floatNoise(field, step.state[slot]));
        };
        if (answer.state[slot].isAbsent() ||
            !(field.predicted || (step.side == SideRole::Server && changed()))) {
            continue;
        }
        const Closeness closeness = closenessOf(step, answer, slot, sums);
        comparison.comparedAny = true;
        comparison.closeness = std::max(comparison.closeness, closeness);
        if (closeness > Closeness::FloatNoise) {
            comparison.slots.push_back({slot, closeness});
            comparison.withinWireStep = comparison.withinWireStep &&
                                        std::abs(errorIn(slots, slot, answer.state, step.result)) <=
                                            kRoundingSteps * diagnosis::ownerStepOf(field) +
                                                diagnosis::floatDrift(field, step.result[slot]);
        }
    }
    // A position only follows from the other fields.
    std::ranges::stable_partition(comparison.slots, [&](const SlotDifference& each) {
        return !diagnosis::isPosition(slots[each.slot].field);
    });
    return comparison;
}

std::vector<Row> StepComparer::nudgedStarts(const Step& step) const {
    const std::vector<Slot>& slots = slotsOf(step.kind);
    std::vector<Row> starts;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const Value start = step.state[slot];
        if (start.isAbsent() ||
            !(field.isReal() || (field.type == FieldType::Integer && answeredFraction_))) {
            continue;
        }
        const double rounding =
            history_[step.kind][slot].grid(field) / 2 + noiseIn(step, slot, field);
        for (const int sign : {-1, 1}) {
            starts.push_back(step.state);
            starts.back()[slot] = field.isReal()
                                      ? Value::real(start.asReal() + sign * kNudge * rounding)
                                      : Value::integer(static_cast<std::int64_t>(
                                            static_cast<std::uint64_t>(start.asInteger()) +
                                            static_cast<std::uint64_t>(sign)));
        }
    }
    return starts;
}

bool StepComparer::roundingExplains(const Step& step, const Answer& answer,
                                    const StepComparison& comparison,
                                    std::span<const Answer> nudged) const {
    return std::ranges::all_of(comparison.slots, [&](const SlotDifference& each) {
        const double error = errorIn(slotsOf(step.kind), each.slot, answer.state, step.result);
        const auto moveOf = [&](const Answer& other) {
            return other.skipped || other.state[each.slot].isAbsent()
                       ? 0
                       : errorIn(slotsOf(step.kind), each.slot, other.state, step.result) - error;
        };
        bool explained = each.closeness < Closeness::Apart;
        for (std::size_t pair = 0; pair < nudged.size(); pair += 2) {
            const double down = moveOf(nudged[pair]);
            const double up = moveOf(nudged[pair + 1]);
            const double half = std::abs(error) / 2;
            const bool tips = std::min(std::abs(error + down), std::abs(error + up)) <= half;
            const bool magnifies = down * up < 0 && std::abs(up - down) >= 2 * half;
            explained = explained || tips || magnifies;
        }
        return explained;
    });
}

bool StepComparer::recordingIsCoarser() const {
    for (std::size_t index = 0; index < history_.size(); ++index) {
        const auto kind = static_cast<std::uint16_t>(index);
        for (std::size_t slot = 0; slot < rows_.width(kind); ++slot) {
            const SlotHistory& history = history_[kind][slot];
            if (history.answeredFiner && history.grid(slotsOf(kind)[slot].field) > 0) {
                return true;
            }
        }
    }
    return answeredFraction_;
}

std::vector<std::string> StepComparer::unansweredFields() const {
    std::vector<std::string> names;
    for (std::size_t kind = 0; kind < history_.size(); ++kind) {
        const Layout& layout = description_.kinds[kind];
        for (std::size_t field = 0; field < layout.fields.size(); ++field) {
            const SlotHistory& history = history_[kind][layout.firstSlot(field)];
            if (layout.fields[field].predicted && history.asked && !history.answered) {
                names.push_back(layout.name + "." + layout.fields[field].name);
            }
        }
    }
    return names;
}

std::string StepComparer::vitalUnanswered(std::string_view findingField) const {
    for (std::size_t kind = 0; kind < history_.size(); ++kind) {
        const std::vector<Slot>& slots = slotsOf(static_cast<std::uint16_t>(kind));
        const auto lacks = [&](const auto& belongs) {
            bool asked = false;
            bool answered = false;
            for (std::size_t slot = 0; slot < slots.size(); ++slot) {
                if (slots[slot].field.predicted && belongs(slots[slot])) {
                    asked = asked || history_[kind][slot].asked;
                    answered = answered || history_[kind][slot].answered;
                }
            }
            return asked && !answered;
        };
        if (lacks([](const Slot& slot) { return diagnosis::isPosition(slot.field); })) {
            return "the position";
        }
        if (lacks([&](const Slot& slot) {
                return slot.name == findingField || slot.field.name == findingField;
            })) {
            return fmt::format("{}, which is the finding's field", findingField);
        }
    }
    return {};
}

} // namespace syncscope::recorder::replay

#pragma once

#include <syncscope/schema/description.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace syncscope::netcore {

/// A value as the wire knows it. Code 0 stands for zero, false and "no entity".
using Code = std::int64_t;

/// Turns the values of one field into integers and back, alike on every machine.
///
/// - A real goes to the nearest multiple of its step within its range; NaN counts as 0.
/// - An angle wraps into [min, max), and its step is adjusted to divide the turn.
/// - An integer or enum is clamped to its range, where it has one.
/// - A real or angle without a step keeps all 64 bits, and so does an entity reference.
class Quantiser {
public:
    explicit Quantiser(const Field& field);

    /// Always from low() to high().
    [[nodiscard]] Code encode(Value value) const;
    [[nodiscard]] Value decode(Code code) const;

    /// The value as the other end will see it. Snapping twice changes nothing more.
    [[nodiscard]] Value snap(Value value) const { return decode(encode(value)); }

    [[nodiscard]] Code low() const { return low_; }
    [[nodiscard]] Code high() const { return high_; }

    /// The bits that hold `code - low()`, taken as unsigned: 0 to 64.
    [[nodiscard]] int bits() const;

    /// Whether the field states no range, so that a code near 0 is likely and bits() is wasteful.
    [[nodiscard]] bool isOpen() const { return open_; }

    /// Whether low() follows high(), as for an angle with a step.
    [[nodiscard]] bool wraps() const { return form_ == Form::Turn; }

private:
    enum class Form : std::uint8_t { Steps, Turn, Whole, Flag, Reference, Bits };

    /// Up to here, a multiple of a step divides back to the same count.
    static constexpr double kMaxSteps = 0x1p50;

    static Code nearestCount(double steps);
    void setStep(double step);

    Form form_ = Form::Bits;
    bool open_ = false;
    Code low_ = INT64_MIN;
    Code high_ = INT64_MAX;
    double step_ = 0;
    double stepsPerUnit_ = 0; ///< 0 unless whole: 3 / 10.0 is 0.3, which 3 * 0.1 is not.
};

inline Code Quantiser::nearestCount(double steps) {
    if (!(std::abs(steps) < kMaxSteps)) [[unlikely]] {
        return std::isnan(steps) ? 0 : static_cast<Code>(std::copysign(kMaxSteps, steps));
    }
    return static_cast<Code>(steps + std::copysign(0.5, steps));
}

[[gnu::always_inline]] inline Code Quantiser::encode(Value value) const {
    switch (form_) {
    case Form::Steps:
        return std::clamp(nearestCount(value.asReal() / step_), low_, high_);
    case Form::Turn: {
        const Code count = nearestCount(value.asReal() / step_);
        if (count >= low_ && count <= high_) {
            return count;
        }
        const Code turn = high_ - low_ + 1;
        return low_ + ((count - low_) % turn + turn) % turn;
    }
    case Form::Whole:
        return std::clamp(value.asInteger(), low_, high_);
    case Form::Flag:
        return value.bits != 0 ? 1 : 0;
    case Form::Reference:
        return static_cast<Code>(value.bits + 1);
    case Form::Bits:
        break;
    }
    return value.asInteger();
}

inline Value Quantiser::decode(Code code) const {
    if (form_ == Form::Steps || form_ == Form::Turn) {
        const auto count = static_cast<double>(code);
        return Value::real(stepsPerUnit_ > 0 ? count / stepsPerUnit_ : count * step_);
    }
    return {static_cast<std::uint64_t>(code) - (form_ == Form::Reference ? 1 : 0)};
}

/// A quantiser for each slot of a layout's rows.
std::vector<Quantiser> quantisersOf(const Layout& layout);

} // namespace syncscope::netcore

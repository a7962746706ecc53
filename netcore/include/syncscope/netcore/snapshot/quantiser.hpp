#pragma once

#include <syncscope/schema/description.hpp>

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

    void setStep(double step);

    Form form_ = Form::Bits;
    bool open_ = false;
    Code low_ = INT64_MIN;
    Code high_ = INT64_MAX;
    double step_ = 0;
    double stepsPerUnit_ = 0; ///< 0 unless whole: 3 / 10.0 is 0.3, which 3 * 0.1 is not.
};

/// A quantiser for each slot of a layout's rows.
std::vector<Quantiser> quantisersOf(const Layout& layout);

} // namespace syncscope::netcore

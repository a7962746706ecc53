#include <syncscope/netcore/snapshot/quantiser.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace syncscope::netcore {
namespace {

/// Lets a bound such as 0.3 count as a multiple of 0.1.
constexpr double kBoundSlack = 1e-6;

Code saturated(double whole) {
    return whole >= 0x1p63 ? INT64_MAX : static_cast<Code>(std::max(whole, -0x1p63));
}

} // namespace

Quantiser::Quantiser(const Field& field) {
    const bool ranged = field.min < field.max;
    switch (field.type) {
    case FieldType::Real:
        if (field.step > 0) {
            form_ = Form::Steps;
            open_ = !ranged;
            setStep(field.step);
            low_ = nearestCount(ranged ? std::ceil(field.min / step_ - kBoundSlack) : -kMaxSteps);
            high_ = nearestCount(ranged ? std::floor(field.max / step_ + kBoundSlack) : kMaxSteps);
        }
        break;
    case FieldType::Angle:
        if (field.step > 0 && ranged) {
            form_ = Form::Turn;
            const double turn = field.max - field.min;
            const Code steps = std::max<Code>(1, nearestCount(turn / field.step));
            setStep(turn / static_cast<double>(steps));
            low_ = nearestCount(std::ceil(field.min / step_ - kBoundSlack));
            high_ = low_ + steps - 1;
        }
        break;
    case FieldType::Integer:
        form_ = Form::Whole;
        open_ = !ranged;
        if (ranged) {
            low_ = saturated(std::ceil(field.min));
            high_ = saturated(std::floor(field.max));
        }
        break;
    case FieldType::Enum:
        form_ = Form::Whole;
        low_ = 0;
        high_ = std::ssize(field.enumerants) - 1;
        break;
    case FieldType::Bool:
        form_ = Form::Flag;
        low_ = 0;
        high_ = 1;
        break;
    case FieldType::Text: // Its key goes on the wire, and the words do not.
    case FieldType::Entity:
        form_ = Form::Reference;
        open_ = true;
        break;
    }
    high_ = std::max(low_, high_); // A range may be too narrow to hold a multiple of the step.
}

void Quantiser::setStep(double step) {
    step_ = step;
    const double perUnit = std::round(1 / step);
    stepsPerUnit_ = perUnit > 1 && 1 / perUnit == step ? perUnit : 0;
}

int Quantiser::bits() const {
    return 64 -
           std::countl_zero(static_cast<std::uint64_t>(high_) - static_cast<std::uint64_t>(low_));
}

std::vector<Quantiser> quantisersOf(const Layout& layout) {
    std::vector<Quantiser> quantisers;
    for (const Field& field : layout.fields) {
        quantisers.insert(quantisers.end(), field.count, Quantiser(field));
    }
    return quantisers;
}

} // namespace syncscope::netcore

#include "store/series.hpp"

#include "store/residuals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace syncscope::recorder {
namespace {

// How an integer n becomes a value.
constexpr unsigned kBits = 0;         // n is the value's bits
constexpr unsigned kFloat = 1;        // n is the bits of a 32-bit float
constexpr unsigned kSteps = 2;        // n * step
constexpr unsigned kStepsFromMin = 3; // min + n * step
constexpr unsigned kDecimals = 4;     // and above: n / 10^(scale - kDecimals)
constexpr std::array kPowersOfTen{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
constexpr unsigned kScales = kDecimals + kPowersOfTen.size();
// Added to a scale: an odd n is an absent value, and an even one is twice that scale's integer.
constexpr unsigned kWithAbsent = kScales;

// What the body holds, as tokens.
constexpr unsigned kConstant = 0;    // nothing
constexpr unsigned kDifferences = 1; // each sample's difference from the one before
constexpr unsigned kCurvature = 2;   // the differences of those differences
constexpr unsigned kShapes = 3;

// Where a series starts. Idle timers and empty references would cost two long differences each.
constexpr unsigned kAtZero = 0;
constexpr unsigned kAtMinusOne = 1;
constexpr unsigned kElsewhere = 2;
constexpr unsigned kStarts = 3;

[[gnu::always_inline]] inline Value valueAt(unsigned scale, const Field& field,
                                            std::uint64_t integer) {
    const auto number = static_cast<double>(static_cast<std::int64_t>(integer));
    switch (scale) {
    case kBits:
        return {integer};
    case kFloat:
        return Value::real(std::bit_cast<float>(static_cast<std::uint32_t>(integer)));
    case kSteps:
        return Value::real(number * field.step);
    case kStepsFromMin:
        return Value::real(field.min + number * field.step);
    default:
        return Value::real(number / kPowersOfTen[scale - kDecimals]);
    }
}

constexpr std::uint64_t halved(std::uint64_t integer) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(integer) >> 1);
}

/// The integer nearest to a real on a scale other than kBits.
[[gnu::always_inline]] inline std::optional<std::uint64_t>
nearestInteger(unsigned scale, const Field& field, double real) {
    if (scale == kFloat) {
        if (!(std::abs(real) <= std::numeric_limits<float>::max())) {
            return std::nullopt;
        }
        return std::bit_cast<std::uint32_t>(static_cast<float>(real));
    }
    const double number = scale >= kDecimals ? real * kPowersOfTen[scale - kDecimals]
                          : scale == kSteps  ? real / field.step
                                             : (real - field.min) / field.step;
    if (!(std::abs(number) < 0x1p50)) {
        return std::nullopt;
    }
    // Adding this drops the fraction, rounding to nearest, at a fifth of the cost of llround().
    constexpr double kNoFraction = 0x1.8p52;
    return static_cast<std::uint64_t>(
        static_cast<std::int64_t>((number + kNoFraction) - kNoFraction));
}

/// The scale on which a field's steps lie.
unsigned stepScaleOf(const Field& field) {
    const double steps = field.min / field.step;
    return std::abs(steps - std::rint(steps)) < 1e-6 ? kSteps : kStepsFromMin;
}

[[gnu::always_inline]] inline bool fitsScale(unsigned scale, const Field& field,
                                             std::span<const Value> values, Precision precision,
                                             std::uint64_t* integers) {
    for (const Value value : values) {
        const auto integer = nearestInteger(scale, field, value.asReal());
        if (!integer ||
            (precision == Precision::Exact && valueAt(scale, field, *integer) != value)) {
            return false;
        }
        *integers++ = *integer;
    }
    return true;
}

/// Calls `visit(sample, difference)` for each sample at which the integers change, and for the one
/// after it if they then stand still. All other differences, and their differences, are 0.
template <class Visit>
[[gnu::always_inline]] inline void forEachTurn(const std::uint64_t* integers, SparseSeries series,
                                               Visit visit) {
    for (std::size_t i = 1; i < series.samples.size(); ++i) {
        const std::uint32_t sample = series.samples[i];
        visit(sample, integers[i] - integers[i - 1]);
        if (sample + 1 < (i + 1 < series.samples.size() ? series.samples[i + 1] : series.count)) {
            visit(sample + 1, 0);
        }
    }
}

} // namespace

unsigned SeriesWriter::toIntegers(const Field& field, std::span<const Value> values) {
    integers_.resize(std::max(integers_.size(), values.size()));
    const auto fits = [&](unsigned scale, Precision precision) {
        return fitsScale(scale, field, values, precision, integers_.data());
    };
    if (field.isReal()) {
        if (field.step > 0) {
            stepScale_ = &field == lastField_ ? stepScale_ : stepScaleOf(field);
            // Nearly all are of these, so each gets a loop of its own.
            if (stepScale_ == kSteps
                    ? fitsScale(kSteps, field, values, precision_, integers_.data())
                    : fitsScale(kStepsFromMin, field, values, precision_, integers_.data())) {
                return stepScale_;
            }
            if (fits(kStepsFromMin, Precision::Exact)) {
                return kStepsFromMin;
            }
        }
        // Staying on the neighbour's scale keeps the first integers close.
        if (&field == lastField_ && lastScale_ >= kDecimals && fits(lastScale_, Precision::Exact)) {
            return lastScale_;
        }
        for (unsigned scale = kDecimals; scale < kScales; ++scale) {
            if (fits(scale, Precision::Exact)) {
                return scale;
            }
        }
        if (fits(kFloat, Precision::Exact)) {
            return kFloat;
        }
    }
    std::ranges::transform(values, integers_.begin(), &Value::bits);
    return kBits;
}

unsigned SeriesWriter::toIntegersWithAbsent(const Field& field, std::span<const Value> values) {
    // An absent value stays beside the one before it, which keeps the differences small.
    const auto first = std::ranges::find_if_not(values, &Value::isAbsent);
    Value last = first == values.end() ? Value::integer(-1) : *first;
    filled_.clear();
    for (const Value value : values) {
        last = value.isAbsent() ? last : value;
        filled_.push_back(last);
    }
    const unsigned scale = toIntegers(field, filled_);
    const auto integers = std::span(integers_).first(values.size());
    if (std::ranges::any_of(integers,
                            [](std::uint64_t each) { return halved(2 * each) != each; })) {
        std::ranges::transform(values, integers.begin(), &Value::bits);
        return kBits;
    }
    for (std::size_t at = 0; at < values.size(); ++at) {
        integers[at] = 2 * integers[at] + (values[at].isAbsent() ? 1 : 0);
    }
    return kWithAbsent + scale;
}

unsigned SeriesWriter::writeBody(SparseSeries series) {
    std::uint64_t differenceBits = 0;
    std::uint64_t curvatureBits = 0;
    std::uint64_t slope = 0;
    forEachTurn(integers_.data(), series, [&](std::uint32_t /*sample*/, std::uint64_t difference) {
        differenceBits += std::bit_width(zigzag(difference));
        curvatureBits += std::bit_width(zigzag(difference - std::exchange(slope, difference)));
    });
    if (differenceBits == 0) {
        return kConstant;
    }

    // A change takes two turns, and a turn at most a run of zeros, an escape and a residual.
    bodies_.makeRoom(series.count / kLongestRun + 1 +
                     2 * series.samples.size() * (1 + kMaxResidualBytes));
    const bool curved = curvatureBits < differenceBits;
    std::byte* out = bodies_.end();
    std::uint32_t written = 1;
    slope = 0;
    forEachTurn(integers_.data(), series, [&](std::uint32_t sample, std::uint64_t difference) {
        if (difference != slope) {
            putZeros(out, sample - written);
            putResidual(out, difference - slope);
            written = sample + 1;
        }
        slope = curved ? difference : 0;
    });
    putZeros(out, series.count - written);
    bodies_.setEnd(out);
    return curved ? kCurvature : kDifferences;
}

void SeriesWriter::add(const Field& field, SparseSeries series) {
    const unsigned scale =
        std::ranges::any_of(series.values, [](Value each) { return each.isAbsent(); })
            ? toIntegersWithAbsent(field, series.values)
            : toIntegers(field, series.values);
    lastScale_ = scale % kWithAbsent;
    if (&field != lastField_) {
        fieldStarts_.push_back(bodies_.size());
    }
    lastField_ = &field;
    const std::uint64_t first = integers_[0];
    const unsigned start = first == 0 ? kAtZero : first == UINT64_MAX ? kAtMinusOne : kElsewhere;
    const unsigned shape = series.values.size() == 1 ? kConstant : writeBody(series);
    putVarint(heads_, (scale * kShapes + shape) * kStarts + start);
    if (start == kElsewhere) {
        putVarint(firsts_, zigzag(first - lastFirst_));
        lastFirst_ = first;
    }
}

void SeriesWriter::appendTo(Sections& out) const {
    out.add(heads_);
    out.add(firsts_);
    out.add({bodies_.data(), bodies_.size()}, fieldStarts_);
}

bool SeriesCursor::isConstant() const {
    return shape_ == kConstant;
}

[[gnu::always_inline]] inline Value SeriesCursor::valueOf(std::uint64_t integer) const {
    return withAbsent_ && integer % 2 != 0
               ? Value::absent()
               : valueAt(scale_, *field_, withAbsent_ ? halved(integer) : integer);
}

Value SeriesCursor::value() const {
    return valueOf(place_.integer);
}

template <class Visit>
[[gnu::always_inline]] inline void SeriesCursor::advance(std::uint32_t samples, Visit visit) {
    const bool curved = shape_ == kCurvature;
    Place at = place_;
    at.sample += samples;
    while (samples > 0) {
        if (at.zeros == 0) {
            const Residuals token = readToken(at.body);
            if (token.zeros == 0) {
                const std::uint64_t step = at.difference + token.single;
                visit(at.integer, step, 1);
                at.integer += step;
                at.difference = curved ? step : 0;
                --samples;
                continue;
            }
            at.zeros = static_cast<std::uint32_t>(token.zeros);
        }
        const std::uint32_t count = std::min(at.zeros, samples);
        visit(at.integer, at.difference, count);
        at.integer += at.difference * count;
        at.zeros -= count;
        samples -= count;
    }
    place_ = at;
}

bool SeriesCursor::read(std::uint32_t from, std::span<Value> out) {
    if (from < place_.sample) {
        place_ = {body_, first_};
    }
    advance(from - place_.sample, [](auto... /*stretch*/) {});
    out[0] = value();
    Value* written = out.data() + 1;
    Value* next = written;
    advance(static_cast<std::uint32_t>(out.size() - 1),
            [&](std::uint64_t integer, std::uint64_t difference, std::uint32_t count) {
                if (difference == 0) {
                    next += count;
                    return;
                }
                for (; written != next; ++written) {
                    *written = written[-1];
                }
                for (; count > 0; --count) {
                    *next++ = valueOf(integer += difference);
                }
                written = next;
            });
    if (written == out.data() + 1) {
        return false;
    }
    std::fill(written, next, Value(written[-1]));
    return true;
}

SeriesCursor SeriesReader::next(const Field& field, std::uint32_t count) {
    const auto head =
        static_cast<unsigned>(heads_.below(std::size_t{kWithAbsent + kScales} * kShapes * kStarts));
    SeriesCursor cursor;
    cursor.field_ = &field;
    cursor.withAbsent_ = head / kStarts / kShapes >= kWithAbsent;
    cursor.scale_ = static_cast<std::uint8_t>(head / kStarts / kShapes % kWithAbsent);
    cursor.shape_ = static_cast<std::uint8_t>(head / kStarts % kShapes);
    cursor.first_ = head % kStarts == kAtZero ? 0 : UINT64_MAX;
    if (head % kStarts == kElsewhere) {
        cursor.first_ = lastFirst_ += unzigzag(firsts_.next());
    }
    cursor.body_ = bodies_;
    cursor.place_ = {bodies_, cursor.first_};
    if (!cursor.isConstant()) {
        skipResiduals(bodies_, count - 1);
    }
    return cursor;
}

} // namespace syncscope::recorder

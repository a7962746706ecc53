#include "wire/row_type.hpp"

#include <algorithm>
#include <cmath>

namespace syncscope::netcore {
namespace {

/// Ids, ticks and amounts without a range are mostly a few hundred.
constexpr int kOpenValueOrder = 9;

} // namespace

RowType::RowType(const Layout& layout)
    : slots_(slotsOf(layout)), quantisers_(quantisersOf(layout)) {
    for (const Role role : {Role::PositionX, Role::PositionY, Role::PositionZ}) {
        if (const auto slot = layout.findSlot(role); slot && field(*slot).isReal()) {
            position_.push_back(static_cast<std::uint16_t>(*slot));
        }
    }
    for (std::size_t slot = 0; slot < width(); ++slot) {
        const bool isPosition = std::ranges::count(position_, slot) > 0;
        if (isPosition || (field(slot).isReal() && field(slot).layer == SyncLayer::Dynamic)) {
            smooth_.push_back(static_cast<std::uint16_t>(slot));
        }
        blank_.push_back(field(slot).type == FieldType::Entity ? Value::entity(kNoEntity)
                                                               : Value{});
    }
}

void RowType::snap(Row row) const {
    for (std::size_t slot = 0; slot < width(); ++slot) {
        row[slot] = field(slot).visibility == Visibility::Server
                        ? blank_[slot]
                        : quantisers_[slot].snap(row[slot]);
    }
}

double RowType::distance(ConstRow a, ConstRow b) const {
    double squares = 0;
    for (const std::uint16_t slot : position_) {
        const double apart = a[slot].asReal() - b[slot].asReal();
        squares += apart * apart;
    }
    return std::sqrt(squares);
}

Value RowType::moved(std::size_t slot, Value value, double amount) const {
    if (amount == 0) {
        return value;
    }
    const Field& described = field(slot);
    double result = value.asReal() + amount;
    if (described.type == FieldType::Angle) {
        const double turn = described.max - described.min;
        result -= turn * std::floor((result - described.min) / turn);
    }
    return Value::real(result);
}

void RowType::blend(Row row, ConstRow to, double share) const {
    for (const std::uint16_t slot : smooth_) {
        if (row[slot] == to[slot]) {
            continue;
        }
        const double from = row[slot].asReal();
        row[slot] =
            field(slot).type == FieldType::Angle
                ? moved(slot, row[slot], share * field(slot).difference(row[slot], to[slot]))
                : Value::real(from + share * (to[slot].asReal() - from));
    }
}

bool RowType::isVarying(std::size_t slot) const {
    const Field& described = field(slot);
    const bool rawReal = described.isReal() && described.step == 0;
    return !rawReal && (described.type == FieldType::Entity || quantisers_[slot].isOpen());
}

void RowType::serialise(BitWriter& stream, ConstRow row, ConstRow base) const {
    const bool differs = !std::ranges::equal(row, base);
    stream.flag(differs);
    for (std::size_t slot = 0; differs && slot < width(); ++slot) {
        stream.flag(row[slot] != base[slot]);
        if (row[slot] == base[slot]) {
            continue;
        }
        const Quantiser& quantiser = quantisers_[slot];
        const Code code = quantiser.encode(row[slot]);
        if (isVarying(slot)) {
            stream.signedVarying(code, kOpenValueOrder);
        } else {
            stream.put(static_cast<std::uint64_t>(code) - quantiser.low(), quantiser.bits());
        }
    }
}

void RowType::serialise(BitReader& stream, Row row, ConstRow base) const {
    std::ranges::copy(base, row.begin());
    const bool differs = stream.take(1) != 0;
    for (std::size_t slot = 0; differs && slot < width(); ++slot) {
        if (stream.take(1) == 0) {
            continue;
        }
        const Quantiser& quantiser = quantisers_[slot];
        Code code = 0;
        if (isVarying(slot)) {
            stream.signedVarying(code, kOpenValueOrder);
        } else {
            code = static_cast<Code>(stream.take(quantiser.bits()) + quantiser.low());
        }
        row[slot] = quantiser.decode(std::clamp(code, quantiser.low(), quantiser.high()));
    }
    // A blank base may lie outside a field's range, and a peer may leave it standing.
    snap(row);
}

std::size_t RowType::maxBits() const {
    std::size_t bits = 1;
    for (std::size_t slot = 0; slot < width(); ++slot) {
        bits += 1 + (isVarying(slot) ? kMaxVaryingBits : quantisers_[slot].bits());
    }
    return bits;
}

} // namespace syncscope::netcore

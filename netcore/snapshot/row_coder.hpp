#pragma once

// One entity's values, written or read. A writer passes the codes to send; a reader passes none.

#include "snapshot/bit_accounting.hpp"
#include "snapshot/prediction.hpp"

namespace syncscope::netcore {

template <class Coder>
class RowCoder {
public:
    RowCoder(Coder& coder, ContextModel& model, BitAccounting* accounting)
        : coder_(coder), model_(model), accounting_(accounting) {}

    /// Fills blank cells. `sibling`, if any, is a row of the same kind that may hold equal values.
    void codeWhole(std::span<const WireSlot> slots, std::span<const Cell> sibling,
                   const Code* codes, Cell* cells) {
        for (std::size_t at = 0; at < slots.size(); ++at) {
            const WireSlot& slot = slots[at];
            const Code code = given(codes, at);
            if (at < sibling.size() &&
                coder_.bit(model_.fields[slot.fieldModel].likeSibling, code == sibling[at].code)) {
                cells[at].code = sibling[at].code;
            } else {
                cells[at].code = checked(slot, codeOutright(slot, code));
            }
            charge(coder_, accounting_, slot.account);
        }
    }

    /// Brings cells from the sample `before` to the next. Returns whether the rest changed: most
    /// often an entity only moves, and then one decision covers all its other slots.
    [[gnu::flatten, gnu::noinline]] bool codeChanges(const WireKind& kind,
                                                     const FrameEntity& before,
                                                     std::uint16_t interval, const Code* codes,
                                                     Cell* cells) {
        charge(coder_, accounting_, kind.account);
        Row row{kind, codes, cells, before.stay.id, Stretch(before.interval, interval)};
        const std::size_t count = kind.slotsFor(before.stay.access).size();
        codeSlots(row, 0, kind.poseSlots, std::countr_zero(before.history));

        KindModel& probs = model_.kinds[before.stay.kind];
        const bool moved = row.lead != kNoChangeYet;
        if (count == kind.poseSlots ||
            !coder_.bit(probs.restChanged[changePatternOf(before.restHistory)][moved ? 1 : 0],
                        differs(row, kind.poseSlots, count, false))) {
            return false;
        }
        row.withSlow = kind.firstSlow < count &&
                       coder_.bit(probs.slowChanged, differs(row, kind.firstSlow, count, true));
        charge(coder_, accounting_, kind.account);
        row.lead = kNoChangeYet;
        codeSlots(row, kind.poseSlots, count, std::countr_zero(before.restHistory));
        return true;
    }

private:
    enum Predictor : std::uint8_t { kVelocity, kStandstill, kHeading };

    struct Row {
        const WireKind& kind;
        const Code* codes;
        Cell* cells;
        EntityId id;
        Stretch stretch;
        Lead lead = kNoChangeYet;
        bool withSlow = false;
    };

    static Code given(const Code* codes, std::size_t at) { return Coder::kWrites ? codes[at] : 0; }

    static bool differs(const Row& row, std::size_t first, std::size_t end, bool onlySlow) {
        Code changedBits = 0;
        for (std::size_t at = first; Coder::kWrites && at < end; ++at) {
            changedBits |=
                !onlySlow || row.kind.slots[at].slow ? row.codes[at] ^ row.cells[at].code : 0;
        }
        return changedBits != 0;
    }

    /// `quietSamples` is how many samples have passed these slots by.
    void codeSlots(Row& row, std::size_t first, std::size_t end, int quietSamples) {
        for (std::size_t at = first; at < end; ++at) {
            const WireSlot& slot = row.kind.slots[at];
            if (slot.slow && !row.withSlow) {
                continue;
            }
            Cell& cell = row.cells[at];
            const Code code = given(row.codes, at);
            const auto history = static_cast<std::uint8_t>(cell.history << quietSamples);
            cell.history = history;
            Code heading = cell.code;
            if (slot.faces && row.lead != kNoChangeYet) {
                const auto [x, y] = row.kind.groundSlots;
                heading = headingOf(slot, row.cells[x], row.cells[y], cell.code);
                row.lead = leadOf(2 * turnDistance(slot, cell.code, heading));
            }
            const bool changed = coder_.bit(
                model_.fields[slot.fieldModel].changed[changePatternOf(history)][row.lead],
                code != cell.code);
            if (!changed) {
                row.lead = (history & 1U) != 0 ? kStopped : std::min(row.lead, kUnchanged);
            } else if (slot.style == Style::Motion) {
                slot.wraps ? codeTurning(row, slot, cell, code, heading)
                           : codeTravel(row, slot, cell, code);
                row.lead = leadOf(cell.miss);
            } else {
                codeStep(slot, cell, code, row.id);
                row.lead = kOff;
            }
            cell.history = static_cast<std::uint8_t>(history << 1U | (changed ? 1 : 0));
            charge(coder_, accounting_, slot.account);
        }
    }

    static Lead leadOf(Code miss) {
        const std::uint64_t size = magnitudeOf(miss);
        return static_cast<Lead>(kNear + int{size > 1} + int{size >= 24});
    }

    static std::size_t missClassOf(const Cell& cell) {
        if ((cell.history & 1U) == 0) {
            return 0;
        }
        static constexpr std::array<std::uint8_t, 16> kByWidth{1, 2, 3, 3, 4, 4, 5, 5,
                                                               6, 6, 6, 6, 6, 6, 6, 6};
        return kByWidth[static_cast<std::size_t>(widthOf(magnitudeOf(cell.miss)))];
    }

    /// A code outside the slot's range is malformed, and is never stored.
    Code checked(const WireSlot& slot, Code code) {
        const bool inRange = Coder::kWrites || static_cast<std::uint64_t>(
                                                   wrappingDifference(code, slot.low)) <= slot.span;
        coder_.require(inRange);
        return inRange ? code : slot.low;
    }

    Code codeOutright(const WireSlot& slot, Code code) {
        if (!slot.quantiser.isOpen()) {
            const auto offset = static_cast<std::uint64_t>(wrappingDifference(code, slot.low));
            return wrappingSum(slot.low, static_cast<Code>(codeBits(coder_, slot.bits, offset)));
        }
        // The sign goes to the lowest bit, so that small numbers are narrow.
        const std::uint64_t folded =
            codeOpenNumber(coder_, static_cast<std::uint64_t>(code) << 1U ^
                                       static_cast<std::uint64_t>(code >> 63));
        return static_cast<Code>(folded >> 1U ^ (0 - (folded & 1U)));
    }

    [[gnu::noinline]] std::uint64_t codeMagnitude(FieldModel& probs, SymbolModel& widths,
                                                  std::uint64_t magnitude) {
        const int width = codeWidth(coder_, widths, widthOf(magnitude));
        if (width < 2 || width >= 2 + std::ssize(probs.topBits)) {
            return codeRest(coder_, width, magnitude);
        }
        auto& tree = probs.topBits[static_cast<std::size_t>(width - 2)];
        if (width == 2) {
            return coder_.bit(tree[0], magnitude == 3) ? 3 : 2;
        }
        const int rest = width - 3;
        const std::uint64_t top =
            4 + codeTwoBits(coder_, tree, static_cast<unsigned>(magnitude >> rest) & 3U);
        return top << rest | codeBits(coder_, rest, magnitude);
    }

    static void noteDelta(Cell& cell, Code delta) {
        cell.delta =
            delta == static_cast<std::int32_t>(delta) ? static_cast<std::int32_t>(delta) : 0;
    }

    /// Moves a cell to `code`, and keeps the change.
    void settle(const WireSlot& slot, Cell& cell, Code code) {
        code = checked(slot, code);
        noteDelta(cell, codeDistance(slot, cell.code, code));
        cell.code = code;
    }

    /// A small miss is one symbol for its width and sign, then its lower bits.
    Code codeMiss(const WireSlot& slot, const Cell& cell, Lead lead, Code miss) {
        constexpr unsigned kLarge = SymbolModel::kSymbols - 1;
        const std::size_t missClass = missClassOf(cell);
        const std::size_t leadClass = std::max(lead, kStopped) - kStopped;
        SymbolModel* probs = &model_.symbols[slot.firstSymbols];
        // Rounding makes small misses alternate in sign, and acceleration makes large ones keep it.
        bool flips = (miss < 0) != (cell.miss < 0);
        std::uint64_t size = magnitudeOf(miss);
        unsigned symbol = 2 * static_cast<unsigned>(widthOf(size)) - (flips && size != 0 ? 1 : 0);
        symbol =
            coder_.symbol(probs[missClass * kLeadClasses + leadClass], std::min(symbol, kLarge));
        if (symbol < kLarge) {
            const int width = static_cast<int>(symbol + 1) / 2;
            flips = symbol % 2 != 0;
            size = (1U << width) / 2 |
                   coder_.chunk(std::max(width - 1, 0), static_cast<std::uint32_t>(size));
        } else {
            FieldModel& field = model_.fields[slot.fieldModel];
            const std::size_t moving = missClass == 0 ? 0 : 1;
            flips = coder_.bit(field.negative[moving], flips);
            size = codeMagnitude(field, probs[kMissContexts + moving], size);
        }
        return Coder::kWrites ? miss
                              : static_cast<Code>(flips != (cell.miss < 0) ? 0 - size : size);
    }

    static void noteMiss(Cell& cell, Code miss) {
        cell.miss = static_cast<std::int16_t>(std::clamp<Code>(miss, -INT16_MAX, INT16_MAX));
    }

    static Code expectedTravel(const Row& row, const Cell& cell) {
        return (cell.history & 1U) != 0 ? row.stretch(cell.delta) : 0;
    }

    /// A move along a line.
    void codeTravel(const Row& row, const WireSlot& slot, Cell& cell, Code code) {
        const Code travel = expectedTravel(row, cell);
        const Code guess = cell.predictor == kVelocity ? travel : 0;
        const Code miss = codeMiss(slot, cell, row.lead,
                                   wrappingDifference(wrappingDifference(code, cell.code), guess));
        const Code delta = wrappingSum(guess, miss);
        cell.code = checked(slot, wrappingSum(cell.code, delta));
        noteDelta(cell, delta);
        noteMiss(cell, miss);
        const bool stands = magnitudeOf(delta) < magnitudeOf(wrappingDifference(delta, travel)) / 2;
        cell.predictor = stands ? kStandstill : kVelocity;
    }

    /// A move round a circle.
    void codeTurning(const Row& row, const WireSlot& slot, Cell& cell, Code code, Code heading) {
        const std::array<Code, 3> guesses{intoTurn(slot, cell.code + expectedTravel(row, cell)),
                                          cell.code, heading};
        Code miss = 0;
        if constexpr (!Coder::kWrites) {
            miss = codeMiss(slot, cell, row.lead, 0);
            code = checked(slot, intoTurn(slot, wrappingSum(guesses[cell.predictor], miss)));
        }
        const std::array<Code, 3> misses{turnDistance(slot, guesses[kVelocity], code),
                                         turnDistance(slot, guesses[kStandstill], code),
                                         turnDistance(slot, guesses[kHeading], code)};
        if constexpr (Coder::kWrites) {
            miss = codeMiss(slot, cell, row.lead, misses[cell.predictor]);
        }
        cell.code = code;
        noteDelta(cell, misses[kStandstill]);
        noteMiss(cell, miss);

        const auto missOf = [&](Predictor predictor) { return magnitudeOf(misses[predictor]); };
        const auto best = static_cast<Predictor>(missOf(kStandstill) < missOf(kVelocity) / 2);
        const bool heads = slot.faces && missOf(kHeading) <= missOf(best);
        cell.predictor = heads ? kHeading : best;
    }

    /// A change in a slot that does not move smoothly.
    [[gnu::noinline]] void codeStep(const WireSlot& slot, Cell& cell, Code code, EntityId self) {
        FieldModel& probs = model_.fields[slot.fieldModel];
        if (slot.style == Style::Choice) {
            // The value that it held is ruled out, so a bool takes no bits.
            const auto rank = static_cast<std::uint64_t>(code - (code > cell.code ? 1 : 0));
            const auto found = static_cast<Code>(
                slot.span < 2 ? 0 : codeMagnitude(probs, model_.symbols[slot.firstSymbols], rank));
            settle(slot, cell, wrappingSum(found, found >= cell.code ? 1 : 0));
            return;
        }

        const bool refers = slot.style == Style::Reference;
        const Code likely = refers ? 0 : intoTurn(slot, wrappingSum(cell.code, cell.delta));
        const std::size_t context = (cell.miss == 0 ? 2U : 0U) | (cell.delta < 0 ? 1U : 0U);
        if (likely != cell.code && coder_.bit(probs.repeats[context], code == likely)) {
            settle(slot, cell, likely);
            cell.miss = 0;
            return;
        }
        const Code from = refers && cell.code == 0 ? static_cast<Code>(self.value + 1) : cell.code;
        const Code delta = codeDistance(slot, from, code);
        const bool falls = coder_.bit(probs.negative[context], delta < 0);
        const std::uint64_t size = codeMagnitude(
            probs, model_.symbols[slot.firstSymbols + (falls ? 1U : 0U)], magnitudeOf(delta));
        settle(slot, cell,
               intoTurn(slot, wrappingSum(from, static_cast<Code>(falls ? 0 - size : size))));
        cell.miss = 1;
    }

    Coder& coder_;
    ContextModel& model_;
    BitAccounting* accounting_;
};

} // namespace syncscope::netcore

#pragma once

// One entity's values, written or read. A writer passes the codes to send; a reader passes none.

#include "snapshot/cost_sheet.hpp"
#include "snapshot/prediction.hpp"

namespace syncscope::netcore {

template <class Coder>
class RowCoder {
public:
    RowCoder(Coder& coder, Model& model, CostSheet* sheet)
        : coder_(coder), model_(model), sheet_(sheet) {}

    /// Fills blank cells. `sibling`, if any, is a row of the same kind that may hold equal values.
    void codeWhole(std::span<const WireSlot> slots, std::span<const Cell> sibling,
                   const Code* codes, Cell* cells) {
        for (std::size_t at = 0; at < slots.size(); ++at) {
            const WireSlot& slot = slots[at];
            const Code code = given(codes, at);
            if (at < sibling.size() &&
                coder_.bit(model_.fields[slot.fieldOdds].likeSibling, code == sibling[at].code)) {
                cells[at].code = sibling[at].code;
            } else {
                cells[at].code = checked(slot, codeOutright(slot, code));
            }
            charge(coder_, sheet_, slot.account);
        }
    }

    /// Brings cells from the sample `before` to one `interval` ticks later.
    void codeChanges(const WireKind& kind, const PictureEntity& before, std::uint16_t interval,
                     const Code* codes, Cell* cells) {
        const std::span<const WireSlot> slots = kind.slotsFor(before.stay.access);
        const bool slowChanged =
            kind.firstSlow < slots.size() && coder_.bit(model_.kinds[before.stay.kind].slowChanged,
                                                        slowDiffers(slots, codes, cells));
        charge(coder_, sheet_, kind.account);

        const Stretch stretch(before.interval, interval);
        const int idleSamples = std::countr_zero(before.history);
        Lead lead = kNoChangeYet;
        for (std::size_t at = 0; at < slots.size(); ++at) {
            const WireSlot& slot = slots[at];
            if (slot.slow && !slowChanged) {
                continue;
            }
            Cell& cell = cells[at];
            const Code code = given(codes, at);
            const auto history = static_cast<std::uint8_t>(cell.history << idleSamples);
            Code heading = cell.code;
            if (slot.faces) {
                heading = headingOf(slot, cells[kind.groundSlots[0]], cells[kind.groundSlots[1]],
                                    cell.code);
                if (lead >= kNear) {
                    lead = leadOf(2 * codeDistance(slot, cell.code, heading));
                }
            }
            FieldOdds& odds = model_.fields[slot.fieldOdds];
            cell.history = history;
            const bool changed =
                coder_.bit(odds.changed[rhythmOf(history)][lead], code != cell.code);
            if (!changed) {
                lead = (history & 1U) != 0 ? kStopped : std::min(lead, kUnchanged);
            } else if (slot.style == Style::Motion) {
                codeMotion(slot, cell, code, {stretch, heading, lead});
                lead = leadOf(cell.miss);
            } else {
                codeStep(slot, cell, code, before.stay.id);
                lead = kOff;
            }
            cell.history = static_cast<std::uint8_t>(history << 1U | (changed ? 1 : 0));
            charge(coder_, sheet_, slot.account);
        }
    }

private:
    enum Predictor : std::uint8_t { kVelocity, kStandstill, kHeading };

    struct Clues {
        Stretch stretch;
        Code heading;
        Lead lead;
    };

    static Code given(const Code* codes, std::size_t at) { return Coder::kWrites ? codes[at] : 0; }

    static bool slowDiffers(std::span<const WireSlot> slots, const Code* codes, const Cell* cells) {
        for (std::size_t at = 0; Coder::kWrites && at < slots.size(); ++at) {
            if (slots[at].slow && codes[at] != cells[at].code) {
                return true;
            }
        }
        return false;
    }

    static Lead leadOf(Code miss) {
        const std::uint64_t size = magnitudeOf(miss);
        return size <= 1 ? kNear : size < 24 ? kOff : kFar;
    }

    static std::size_t missClassOf(const Cell& cell) {
        if ((cell.history & 1U) == 0) {
            return 0;
        }
        const std::uint64_t size = magnitudeOf(cell.miss);
        return size <= 1 ? 1 : size < 12 ? 2 : size < 64 ? 3 : 4;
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

    std::uint64_t codeMagnitude(FieldOdds& odds, WidthOdds& widths, std::uint64_t magnitude) {
        const int width = codeWidth(coder_, widths, widthOf(magnitude));
        if (width < 2 || width >= 2 + std::ssize(odds.topBits)) {
            return codeRest(coder_, width, magnitude);
        }
        auto& tree = odds.topBits[static_cast<std::size_t>(width - 2)];
        if (width == 2) {
            return coder_.bit(tree[0], magnitude == 3) ? 3 : 2;
        }
        const int rest = width - 3;
        const std::uint64_t top =
            4 + codeSymbol(coder_, tree, static_cast<unsigned>(magnitude >> rest) & 3U);
        return top << rest | codeBits(coder_, rest, magnitude);
    }

    /// Moves a cell to `code`, and keeps the change.
    void settle(const WireSlot& slot, Cell& cell, Code code) {
        code = checked(slot, code);
        const Code delta = codeDistance(slot, cell.code, code);
        cell.delta = magnitudeOf(delta) <= INT32_MAX ? static_cast<std::int32_t>(delta) : 0;
        cell.code = code;
    }

    void codeMotion(const WireSlot& slot, Cell& cell, Code code, const Clues& clues) {
        const Code travel = (cell.history & 1U) != 0 ? clues.stretch(cell.delta) : 0;
        const std::array<Code, 3> guesses{intoTurn(slot, wrappingSum(cell.code, travel)), cell.code,
                                          clues.heading};
        const Code guess = guesses[cell.predictor];

        FieldOdds& odds = model_.fields[slot.fieldOdds];
        const std::size_t missClass = missClassOf(cell);
        const std::size_t leadClass = std::max(clues.lead, kStopped) - kStopped;
        WidthOdds& widths = model_.widths[slot.firstWidth + missClass * kLeadClasses + leadClass];
        Code miss = codeDistance(slot, guess, code);
        const std::uint64_t size = codeMagnitude(odds, widths, magnitudeOf(miss));
        if (size != 0) {
            // Rounding makes small misses alternate; acceleration makes larger ones persist.
            const bool turns = coder_.bit(odds.negative[missClass], (miss < 0) != (cell.miss < 0));
            miss = static_cast<Code>(turns != (cell.miss < 0) ? 0 - size : size);
        } else {
            miss = 0;
        }
        settle(slot, cell, intoTurn(slot, wrappingSum(guess, miss)));
        cell.miss = static_cast<std::int16_t>(std::clamp<Code>(miss, -INT16_MAX, INT16_MAX));

        const auto missOf = [&](Predictor predictor) {
            return magnitudeOf(codeDistance(slot, guesses[predictor], cell.code));
        };
        Predictor best = missOf(kStandstill) < missOf(kVelocity) / 2 ? kStandstill : kVelocity;
        if (slot.faces && missOf(kHeading) <= missOf(best)) {
            best = kHeading;
        }
        cell.predictor = best;
    }

    /// A change in a slot that does not move smoothly.
    void codeStep(const WireSlot& slot, Cell& cell, Code code, EntityId self) {
        FieldOdds& odds = model_.fields[slot.fieldOdds];
        if (slot.style == Style::Choice) {
            // The value that it held is ruled out, so a bool takes no bits.
            const auto rank = static_cast<std::uint64_t>(code - (code > cell.code ? 1 : 0));
            const auto found = static_cast<Code>(
                slot.span < 2 ? 0 : codeMagnitude(odds, model_.widths[slot.firstWidth], rank));
            settle(slot, cell, wrappingSum(found, found >= cell.code ? 1 : 0));
            return;
        }

        const bool refers = slot.style == Style::Reference;
        const Code likely = refers ? 0 : intoTurn(slot, wrappingSum(cell.code, cell.delta));
        const std::size_t context = (cell.miss == 0 ? 2U : 0U) | (cell.delta < 0 ? 1U : 0U);
        if (likely != cell.code && coder_.bit(odds.repeats[context], code == likely)) {
            settle(slot, cell, likely);
            cell.miss = 0;
            return;
        }
        const Code from = refers && cell.code == 0 ? static_cast<Code>(self.value + 1) : cell.code;
        const Code delta = codeDistance(slot, from, code);
        const bool falls = coder_.bit(odds.negative[context], delta < 0);
        const std::uint64_t size = codeMagnitude(
            odds, model_.widths[slot.firstWidth + (falls ? 1U : 0U)], magnitudeOf(delta));
        settle(slot, cell,
               intoTurn(slot, wrappingSum(from, static_cast<Code>(falls ? 0 - size : size))));
        cell.miss = 1;
    }

    Coder& coder_;
    Model& model_;
    CostSheet* sheet_;
};

} // namespace syncscope::netcore

#pragma once

#include "snapshot/context_model.hpp"

#include <syncscope/netcore/snapshot/format.hpp>
#include <syncscope/netcore/snapshot/quantiser.hpp>
#include <syncscope/schema/records/traffic.hpp>

namespace syncscope::netcore {

/// How a slot's next value is told.
enum class Style : std::uint8_t {
    Motion,    ///< As the miss of a prediction from its velocity.
    Count,     ///< As a difference, which may repeat the one before.
    Choice,    ///< Outright.
    Reference, ///< As none, or the distance from the id that it held.
};

struct WireSlot {
    Quantiser quantiser;
    Code low = 0;
    std::uint64_t span = 0; ///< Codes run from `low` to `low + span`.
    int bits = 0;
    Style style = Style::Motion;
    bool slow = false;
    bool wraps = false;
    bool whole = false;   ///< The code is the value itself, clamped.
    bool asFloat = false; ///< With quantising off: the code is the bits of a float.
    bool faces = false;   ///< It is the facing, and follows the position in the row.
    std::uint16_t rowSlot = 0;
    std::uint16_t field = 0;
    std::uint16_t fieldModel = 0;   ///< An index into ContextModel::fields.
    std::uint16_t firstSymbols = 0; ///< An index into ContextModel::symbols.
    std::uint32_t account = 0;      ///< An index into WireFormat::accounts.
    double threshold = 0;
    std::uint64_t beyondThreshold = UINT64_MAX; ///< Codes further apart surely differ by more.

    [[nodiscard]] Code toCode(Value value) const {
        if (whole) {
            return std::clamp(value.asInteger(), low, quantiser.high());
        }
        if (asFloat) {
            return std::bit_cast<std::int32_t>(static_cast<float>(quantiser.snap(value).asReal()));
        }
        return quantiser.encode(value);
    }

    [[nodiscard]] Value toValue(Code code) const {
        if (whole) {
            return Value::integer(code);
        }
        if (asFloat) {
            return quantiser.snap(
                Value::real(std::bit_cast<float>(static_cast<std::int32_t>(code))));
        }
        return quantiser.decode(code);
    }
};

struct WireKind {
    Layout layout;
    /// Ordered by who may see them, so that each Access sees a prefix; server-only fields are
    /// absent. Within one Access the position and the facing lead.
    std::vector<WireSlot> slots;
    std::array<std::uint16_t, 3> slotsSeen{}; ///< By Access.
    std::uint16_t poseSlots = 0; ///< The position and facing that lead the row; then *the rest*.
    std::uint16_t firstSlow = UINT16_MAX;
    std::array<std::uint16_t, 2> groundSlots{}; ///< The position's two axes, if a slot `faces`.
    std::vector<std::uint16_t> references;      ///< The slots that hold entity ids.
    std::vector<Value> blankRow;                ///< What a client holds of fields it may not see.
    bool hasThreshold = false;
    std::uint32_t account = 0; ///< For its ids and flags.
    std::size_t minRoomBytes = 0;

    [[nodiscard]] std::span<const WireSlot> slotsFor(Access access) const {
        return {slots.data(), slotsSeen[static_cast<std::size_t>(access)]};
    }
};

/// What a datagram keeps free for ending early, whatever state the model is in.
inline constexpr std::size_t kCutBytes = 24;
/// The account for bits that belong to no kind.
inline constexpr std::uint32_t kProtocolAccount = 0;

struct WireFormat {
    CodecSettings settings;
    std::vector<WireKind> kinds;
    std::vector<Cost> accounts; ///< All that bits can be charged to.
    ContextModel freshModel;
    std::int64_t maxBaselineTicks = 0;
    std::int64_t removalNoticeTicks = 0; ///< For how long an unacknowledged removal is repeated.
    std::size_t minRoomBytes = 0;
    std::uint64_t hash = 0;
};

} // namespace syncscope::netcore

#include "snapshot/wire_format.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace syncscope::netcore {
namespace {

/// Changes whenever the same bytes would mean something else.
constexpr std::uint64_t kCodecVersion = 2;
/// The model is copied for each datagram, so in a huge description fields share their
/// probabilities.
constexpr std::size_t kMaxFieldModels = 256;
constexpr std::size_t kMaxSymbolModels = 1024;
constexpr std::size_t kMotionSymbols = kMissContexts + 2;
/// A datagram's header and one entity's id, kind and ticks, at their longest.
constexpr std::size_t kLeadInBytes = 48;
/// Longer than any silence that a connection survives.
constexpr double kRemovalNoticeSeconds = 30;

bool isPosition(Role role) {
    return role == Role::PositionX || role == Role::PositionY || role == Role::PositionZ;
}

bool isPose(Role role) {
    return isPosition(role) || role == Role::Facing;
}

Style styleOf(const Field& field) {
    if (field.type == FieldType::Entity) {
        return Style::Reference;
    }
    if (field.type == FieldType::Bool || field.type == FieldType::Enum) {
        return Style::Choice;
    }
    const bool moves = field.isReal() || isPosition(field.role);
    return moves && field.layer == SyncLayer::Dynamic ? Style::Motion : Style::Count;
}

/// Whether a float tells each of the field's steps from the next.
bool fitsFloat(const Field& field, const Quantiser& quantiser) {
    constexpr Code kFloatSteps = 1 << 22;
    return field.isReal() && field.step > 1e-20 && field.step < 1e20 &&
           quantiser.low() > -kFloatSteps && quantiser.high() < kFloatSteps;
}

WireSlot slotOf(const Field& field, const CodecSettings& settings) {
    const Quantiser quantiser(field);
    WireSlot slot{
        .quantiser = quantiser,
        .low = quantiser.low(),
        .span = static_cast<std::uint64_t>(wrappingDifference(quantiser.high(), quantiser.low())),
        .bits = quantiser.bits(),
        .style = styleOf(field),
        .slow = field.layer == SyncLayer::Slow,
        .wraps = quantiser.wraps(),
        .whole = field.type == FieldType::Integer || field.type == FieldType::Enum,
        .threshold = field.threshold};
    if (!settings.quantising && fitsFloat(field, quantiser)) {
        slot.asFloat = true;
        slot.wraps = false;
        slot.low = INT32_MIN;
        slot.span = UINT32_MAX;
        slot.bits = 32;
    } else if (field.type == FieldType::Real && field.threshold < field.step * 1e15) {
        slot.beyondThreshold = static_cast<std::uint64_t>(field.threshold / field.step);
    }
    return slot;
}

/// The indexes of the fields that may leave the server, in the order of the wire.
std::vector<std::size_t> wireOrder(const Layout& layout) {
    std::vector<std::size_t> order(layout.fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) {
        return layout.fields[index].visibility == Visibility::Server;
    });
    std::ranges::sort(order, {}, [&](std::size_t index) {
        const Field& field = layout.fields[index];
        const int rank = isPosition(field.role) ? 0 : field.role == Role::Facing ? 1 : 2;
        return std::tuple(field.visibility, field.layer, rank, index);
    });
    return order;
}

/// Lets the facing be predicted from the movement, where both axes come before it.
void linkFacing(WireKind& kind, Axis up) {
    const auto slotWith = [&](Role role) {
        const auto found = std::ranges::find(kind.slots, role, [&](const WireSlot& slot) {
            return kind.layout.fields[slot.field].role;
        });
        return static_cast<std::uint16_t>(found - kind.slots.begin());
    };
    const std::uint16_t facing = slotWith(Role::Facing);
    kind.groundSlots = {slotWith(Role::PositionX),
                        slotWith(up == Axis::Z ? Role::PositionY : Role::PositionZ)};
    if (facing < kind.slots.size() && std::ranges::max(kind.groundSlots) < facing) {
        kind.slots[facing].faces = kind.slots[facing].wraps;
    }
}

class FormatBuilder {
public:
    explicit FormatBuilder(WireFormat& format) : format_(format) {
        addAccount({.part = Part::Protocol});
    }

    void addKind(const Layout& layout, Axis up) {
        const auto index = static_cast<std::uint16_t>(format_.kinds.size());
        WireKind& kind = format_.kinds.emplace_back(WireKind{.layout = layout});
        kind.account = addAccount({.part = Part::Entity, .index = index});
        for (const Field& field : layout.fields) {
            const Value blank =
                field.type == FieldType::Entity ? Value::entity(kNoEntity) : Value{};
            kind.blankRow.insert(kind.blankRow.end(), field.count, blank);
        }
        for (const std::size_t field : wireOrder(layout)) {
            addField(kind, index, static_cast<std::uint16_t>(field));
        }
        linkFacing(kind, up);

        std::size_t bits = 0;
        for (const WireSlot& slot : kind.slots) {
            bits += static_cast<std::size_t>(slot.bits) + (slot.quantiser.isOpen() ? 7 : 0);
        }
        kind.minRoomBytes = kLeadInBytes + (bits + 7) / 8 + kCutBytes;
        format_.minRoomBytes = std::max(format_.minRoomBytes, kind.minRoomBytes);

        ContextModel& model = format_.freshModel;
        model.kinds.emplace_back();
        model.fields.resize(std::min(fieldModels_, kMaxFieldModels));
        model.symbols.resize(std::min(symbolModels_, kMaxSymbolModels + kMotionSymbols));
    }

private:
    void addField(WireKind& kind, std::uint16_t kindIndex, std::uint16_t fieldIndex) {
        const Field& field = kind.layout.fields[fieldIndex];
        WireSlot slot = slotOf(field, format_.settings);
        slot.field = fieldIndex;
        slot.rowSlot = static_cast<std::uint16_t>(kind.layout.firstSlot(fieldIndex));
        slot.account = addAccount({.part = Part::Field, .index = kindIndex, .field = fieldIndex});
        slot.fieldModel = static_cast<std::uint16_t>(fieldModels_++ % kMaxFieldModels);
        slot.firstSymbols = static_cast<std::uint16_t>(symbolModels_ % kMaxSymbolModels);
        symbolModels_ += slot.style == Style::Motion ? kMotionSymbols : 2;

        for (int element = 0; element < field.count; ++element, ++slot.rowSlot) {
            const auto place = static_cast<std::uint16_t>(kind.slots.size());
            if (slot.style == Style::Reference) {
                kind.references.push_back(place);
            }
            if (slot.slow) {
                kind.firstSlow = std::min(kind.firstSlow, place);
            }
            if (place == kind.poseSlots && isPose(field.role) && !slot.slow &&
                field.visibility == Visibility::Everyone) {
                ++kind.poseSlots;
            }
            kind.slots.push_back(slot);
        }
        kind.hasThreshold = kind.hasThreshold || field.threshold > 0;
        // Visibility and Access count alike.
        std::fill(kind.slotsSeen.begin() + static_cast<int>(field.visibility), kind.slotsSeen.end(),
                  static_cast<std::uint16_t>(kind.slots.size()));
    }

    std::uint32_t addAccount(Cost account) {
        format_.accounts.push_back(account);
        return static_cast<std::uint32_t>(format_.accounts.size() - 1);
    }

    WireFormat& format_;
    std::size_t fieldModels_ = 0;
    std::size_t symbolModels_ = 0;
};

} // namespace

SnapshotFormat::SnapshotFormat(const Description& description, const CodecSettings& settings) {
    validate(description);
    if (settings.maxBaselineAge <= Micros(0) || settings.maxBaselineAge > std::chrono::minutes(1)) {
        throw Error(fmt::format("the maximum baseline age is {} s; it must be above 0 "
                                "and at most 60 s",
                                toSeconds(settings.maxBaselineAge)));
    }
    auto format = std::make_shared<WireFormat>();
    format->settings = settings;
    format->minRoomBytes = kLeadInBytes + kCutBytes;
    format->maxBaselineTicks = static_cast<std::int64_t>(
        std::ceil(toSeconds(settings.maxBaselineAge) * description.tickRate));
    format->removalNoticeTicks =
        static_cast<std::int64_t>(std::ceil(kRemovalNoticeSeconds * description.tickRate));
    FormatBuilder builder(*format);
    for (const Layout& layout : description.kinds) {
        builder.addKind(layout, description.map.up);
    }

    format->hash = wireHash(description);
    const auto stir = [&](std::uint64_t word) {
        format->hash = std::rotl(format->hash ^ word, 29) * 0x9E3779B97F4A7C15;
    };
    stir(kCodecVersion);
    stir((settings.deltas ? 1U : 0U) | (settings.quantising ? 2U : 0U) |
         (settings.entropyCoding ? 4U : 0U));
    stir(static_cast<std::uint64_t>(format->maxBaselineTicks));
    // Roles and the up axis steer prediction, so here they are part of what the bytes mean.
    stir(static_cast<std::uint64_t>(description.map.up));
    for (const Layout& layout : description.kinds) {
        for (const Field& field : layout.fields) {
            stir(isPose(field.role) ? static_cast<std::uint64_t>(field.role) : 0);
        }
    }
    wire_ = std::move(format);
}

std::uint64_t SnapshotFormat::hash() const {
    return wire_->hash;
}

std::size_t SnapshotFormat::minRoomBytes() const {
    return wire_->minRoomBytes;
}

void SnapshotFormat::requireRoom(std::size_t roomBytes) const {
    if (roomBytes >= wire_->minRoomBytes) {
        return;
    }
    const auto widest = std::ranges::max_element(wire_->kinds, {}, &WireKind::minRoomBytes);
    const std::string what = widest == wire_->kinds.end()
                                 ? "a snapshot"
                                 : fmt::format("one entity of kind '{}'", widest->layout.name);
    throw Error(fmt::format("{} may take {} B, and a datagram has room for {} B; give its fields "
                            "ranges and steps, or split it",
                            what, wire_->minRoomBytes, roomBytes));
}

} // namespace syncscope::netcore

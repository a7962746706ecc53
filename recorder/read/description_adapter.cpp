#include "read/description_adapter.hpp"

#include <syncscope/schema/namer.hpp>

#include <algorithm>

namespace syncscope::recorder {
namespace {

void mixInto(std::uint64_t& hash, std::uint64_t bits) {
    hash = (hash + bits + 1) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
}

/// Replaces a list by a copy that may be changed.
template <class T>
std::span<T> editable(std::span<const T>& list, Arena& arena) {
    const std::span<T> copy = arena.allocate<T>(list.size());
    std::ranges::copy(list, copy.begin());
    list = copy;
    return copy;
}

template <class T>
const T* entryAt(const std::vector<T>& list, std::size_t index) {
    return index < list.size() ? &list[index] : nullptr;
}

NameSubject subjectOfType(FieldType type) {
    return type == FieldType::Text ? NameSubject::Text : NameSubject::Entity;
}

} // namespace

Value DescriptionAdapter::SlotMap::converted(Value value) const {
    if (value.isAbsent()) {
        return value;
    }
    if (!ofEnumerant.empty()) {
        return value.bits < ofEnumerant.size() ? ofEnumerant[value.bits] : value;
    }
    if (ownType == FieldType::Real || ownType == FieldType::Angle) {
        return scale == 1 ? value : Value::real(value.asReal() * scale);
    }
    if (type == FieldType::Real || type == FieldType::Angle) {
        return Value::real(static_cast<double>(value.asInteger()));
    }
    if (ownType == FieldType::Integer && (type == FieldType::Text || type == FieldType::Entity)) {
        return {keyOfName(subjectOfType(type), std::to_string(value.asInteger()))};
    }
    return value;
}

void DescriptionAdapter::LayoutMap::convert(std::span<const Value> values,
                                            std::span<Value> into) const {
    std::ranges::fill(into, Value::absent());
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        into[slots[slot].to] = slots[slot].converted(values[slot]);
    }
}

DescriptionAdapter::DescriptionAdapter(const Description& own, const Description& unified,
                                       const SideFit& fit,
                                       std::map<EntityId, std::size_t> fitOfEntity,
                                       bool keepsHashes)
    : fitOfEntity_(std::move(fitOfEntity)), kindsGoByEntity_(fit.kinds.size() > own.kinds.size()),
      keepsHashes_(keepsHashes), changes_(kindsGoByEntity_ || !keepsHashes) {
    for (const LayoutFit& each : fit.kinds) {
        kinds_.push_back(mapOf(own.kinds[each.from], unified.kinds[each.to], each));
    }
    for (const LayoutFit& each : fit.intents) {
        intents_.push_back(mapOf(own.intents[each.from], unified.intents[each.to], each));
    }
    for (const LayoutFit& each : fit.events) {
        events_.push_back(mapOf(own.events[each.from], unified.events[each.to], each));
    }
    for (const auto& [entity, index] : fitOfEntity_) {
        mixInto(signature_, entity.value);
        mixInto(signature_, index);
    }
    mixInto(signature_, keepsHashes ? 1 : 0);
}

DescriptionAdapter::LayoutMap DescriptionAdapter::mapOf(const Layout& own, const Layout& unified,
                                                        const LayoutFit& fit) {
    LayoutMap map{.to = static_cast<std::uint16_t>(fit.to), .width = unified.width()};
    changes_ = changes_ || fit.from != fit.to || own.width() != map.width;
    mixInto(signature_, fit.to * kMaxSlots + map.width);
    for (std::size_t index = 0; index < own.fields.size(); ++index) {
        const LayoutFit::Place& place = fit.fields[index];
        const Field& from = own.fields[index];
        const Field& to = unified.fields[place.field];
        SlotMap slot{.to =
                         static_cast<std::uint16_t>(unified.firstSlot(place.field) + place.element),
                     .ownType = from.type,
                     .type = to.type};
        if (from.type == FieldType::Angle) {
            slot.scale = (to.max - to.min) / (from.max - from.min);
        }
        for (std::size_t each = 0; from.type == FieldType::Enum && each < from.enumerants.size();
             ++each) {
            slot.ofEnumerant.push_back(
                {to.type == FieldType::Enum
                     ? place.enumerants[each]
                     : keyOfName(subjectOfType(to.type), from.enumerants[each])});
            changes_ = changes_ || slot.ofEnumerant.back().bits != each;
            mixInto(signature_, slot.ofEnumerant.back().bits);
        }
        changes_ = changes_ || slot.to != map.slots.size() || place.field != index ||
                   from.type != to.type || slot.scale != 1;
        mixInto(signature_, std::uint64_t{slot.to} << 8 | static_cast<std::uint64_t>(to.type));
        mixInto(signature_, Value::real(slot.scale).bits);
        map.fields.push_back(static_cast<std::uint16_t>(place.field));
        for (std::size_t each = 0; each < from.count; ++each, ++slot.to) {
            map.slots.push_back(slot);
        }
    }
    return map;
}

const DescriptionAdapter::LayoutMap* DescriptionAdapter::kindMap(EntityId entity,
                                                                 std::uint16_t kind) const {
    const auto found = kindsGoByEntity_ ? fitOfEntity_.find(entity) : fitOfEntity_.end();
    return entryAt(kinds_, found == fitOfEntity_.end() ? kind : found->second);
}

void DescriptionAdapter::adaptRow(const LayoutMap* map, std::uint16_t& type,
                                  std::span<const Value>& values, Arena& arena) {
    type = map != nullptr ? map->to : 0;
    if (map != nullptr && !values.empty()) {
        const std::span<Value> row = arena.allocate<Value>(map->width);
        map->convert(values, row);
        values = row;
    }
}

template <class R>
void DescriptionAdapter::change([[maybe_unused]] R& record, [[maybe_unused]] Arena& arena) const {
    if constexpr (requires { record.rows; }) {
        std::size_t width = 0;
        for (const EntityRow& row : record.rows) {
            width += kindMap(row.id, row.kind)->width;
        }
        std::span<const Value> from = record.values;
        std::span<Value> to = arena.allocate<Value>(width);
        record.values = to;
        for (EntityRow& row : editable(record.rows, arena)) {
            const LayoutMap& map = *kindMap(row.id, row.kind);
            row.kind = map.to;
            map.convert(from, to.first(map.width));
            from = from.subspan(map.slots.size());
            to = to.subspan(map.width);
        }
    }
}

void DescriptionAdapter::change(Packet& packet, Arena& arena) const {
    for (Cost& cost : editable(packet.costs, arena)) {
        if (cost.part == Part::Intent || cost.part == Part::IntentResend) {
            cost.index = intents_[cost.index].to;
        } else if (cost.part == Part::Event || cost.part == Part::EventResend) {
            cost.index = events_[cost.index].to;
        } else if (cost.part == Part::Field || cost.part == Part::Entity) {
            const LayoutMap& map = kinds_[cost.index];
            cost.index = map.to;
            cost.field = cost.part == Part::Field ? map.fields[cost.field] : cost.field;
        }
    }
}

void DescriptionAdapter::change(Intent& intent, Arena& arena) const {
    adaptRow(entryAt(intents_, intent.type), intent.type, intent.values, arena);
    adaptRow(kindMap(intent.claimedEntity, intent.claimedKind), intent.claimedKind, intent.claimed,
             arena);
}

void DescriptionAdapter::change(Event& event, Arena& arena) const {
    adaptRow(entryAt(events_, event.type), event.type, event.values, arena);
}

void DescriptionAdapter::change(Rewind& rewind, Arena& arena) const {
    adaptRow(kindMap(rewind.target, rewind.targetKind), rewind.targetKind, rewind.targetValues,
             arena);
}

void DescriptionAdapter::change(Reconcile& reconcile, Arena& arena) const {
    const LayoutMap* map = kindMap(reconcile.entity, reconcile.kind);
    for (Difference& each : editable(reconcile.differences, arena)) {
        const SlotMap& slot = map->slots[each.slot];
        each = {slot.to, slot.converted(each.predicted), slot.converted(each.server)};
    }
    adaptRow(map, reconcile.kind, reconcile.start, arena);
}

void DescriptionAdapter::change(Influence& influence, Arena& arena) const {
    const auto found = fitOfEntity_.find(influence.entity);
    if (found != fitOfEntity_.end()) {
        const std::vector<std::uint16_t>& fields = kinds_[found->second].fields;
        for (std::uint16_t& field : editable(influence.fields, arena)) {
            field = field < fields.size() ? fields[field] : field;
        }
    }
}

void DescriptionAdapter::change(Snapshot& snapshot, Arena& /*arena*/) const {
    snapshot.viewHash = keepsHashes_ ? snapshot.viewHash : std::nullopt;
}

void DescriptionAdapter::adapt(Record& record, Arena& arena) const {
    std::visit([&](auto& each) { change(each, arena); }, record);
}

} // namespace syncscope::recorder

#include "store/struct_reader.hpp"

#include <syncscope/schema/names.hpp>

namespace syncscope::recorder {
namespace {

/// The width and the bits of a field's default; no width for a pointer.
std::pair<unsigned, std::uint64_t> presetOf(capnp::schema::Value::Reader value) {
    using Type = capnp::schema::Value;
    switch (value.which()) {
    case Type::BOOL:
        return {1, value.getBool()};
    case Type::UINT8:
        return {8, value.getUint8()};
    case Type::UINT16:
        return {16, value.getUint16()};
    case Type::ENUM:
        return {16, value.getEnum()};
    case Type::UINT32:
        return {32, value.getUint32()};
    case Type::FLOAT32:
        return {32, scalar::toBits(value.getFloat32())};
    case Type::UINT64:
        return {64, value.getUint64()};
    case Type::INT64:
        return {64, scalar::toBits(value.getInt64())};
    case Type::FLOAT64:
        return {64, scalar::toBits(value.getFloat64())};
    default:
        return {0, 0};
    }
}

} // namespace

StructPlan::StructPlan(capnp::StructSchema schema)
    : dataWords(schema.getProto().getStruct().getDataWordCount()),
      pointers(schema.getProto().getStruct().getPointerCount()) {
    assert(dataWords <= DataWords().size());
    for (const auto field : schema.getFields()) {
        const auto slot = field.getProto().getSlot();
        const auto [bits, preset] = presetOf(slot.getDefaultValue());
        Place& place =
            places.emplace_back(Place{.name = snakeCase(toString(field.getProto().getName())),
                                      .bits = bits,
                                      .offset = slot.getOffset() * std::max(bits, 1U),
                                      .preset = preset});
        if (field.getType().isList() && field.getType().asList().getElementType().isStruct()) {
            place.element =
                std::make_shared<StructPlan>(field.getType().asList().getStructElementType());
        }
    }
}

} // namespace syncscope::recorder

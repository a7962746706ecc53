// A Description to and from its Cap'n Proto message.

#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/description.capnp.h>
#include <syncscope/schema/description.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope {
namespace {

constexpr std::size_t kMaxDescriptionBytes = 16'000'000;

template <class List>
capnp::uint lengthOf(const List& list) {
    return static_cast<capnp::uint>(list.size());
}

/// Narrows a stored enum so that a value from a newer version stays out of range for validate().
template <class Enum, class Stored>
Enum narrow(Stored value) {
    return static_cast<Enum>(std::min(static_cast<unsigned>(value), 255U));
}

void writeField(stored::Field::Builder out, const Field& field) {
    out.setName(toText(field.name));
    out.setType(static_cast<stored::FieldType>(field.type));
    out.setCount(field.count);
    out.setUnit(toText(field.unit));
    out.setMin(field.min);
    out.setMax(field.max);
    out.setStep(field.step);
    out.setTolerance(field.tolerance);
    out.setThreshold(field.threshold);
    out.setLayer(static_cast<stored::SyncLayer>(field.layer));
    out.setVisibility(static_cast<stored::Visibility>(field.visibility));
    out.setPredicted(field.predicted);
    out.setRole(static_cast<stored::Role>(field.role));
    if (field.ownerStep) {
        out.setOwnerStep(*field.ownerStep);
    }
    auto names = out.initEnumerants(lengthOf(field.enumerants));
    for (capnp::uint i = 0; i < names.size(); ++i) {
        names.set(i, toText(field.enumerants[i]));
    }
}

Field readField(stored::Field::Reader in) {
    Field field{.name = toString(in.getName()),
                .type = narrow<FieldType>(in.getType()),
                .count = in.getCount(),
                .unit = toString(in.getUnit()),
                .min = in.getMin(),
                .max = in.getMax(),
                .step = in.getStep(),
                .tolerance = in.getTolerance(),
                .threshold = in.getThreshold(),
                .layer = narrow<SyncLayer>(in.getLayer()),
                .visibility = narrow<Visibility>(in.getVisibility()),
                .predicted = in.getPredicted(),
                .role = narrow<Role>(in.getRole())};
    if (!std::isnan(in.getOwnerStep())) {
        field.ownerStep = in.getOwnerStep();
    }
    for (const auto name : in.getEnumerants()) {
        field.enumerants.push_back(toString(name));
    }
    return field;
}

void writeShape(stored::Shape::Builder out, const Shape& shape) {
    out.setType(static_cast<stored::ShapeType>(shape.type));
    out.setRadius(shape.radius);
    out.setHeight(shape.height);
    out.setLength(shape.length);
    out.setWidth(shape.width);
    out.setRaised(shape.raised);
}

Shape readShape(stored::Shape::Reader in) {
    return {narrow<ShapeType>(in.getType()),
            in.getRadius(),
            in.getHeight(),
            in.getLength(),
            in.getWidth(),
            in.getRaised()};
}

void writeLayouts(capnp::List<stored::Layout>::Builder out, const std::vector<Layout>& layouts) {
    for (capnp::uint i = 0; i < out.size(); ++i) {
        out[i].setName(toText(layouts[i].name));
        if (layouts[i].shape != Shape()) {
            writeShape(out[i].initShape(), layouts[i].shape);
        }
        auto fields = out[i].initFields(lengthOf(layouts[i].fields));
        for (capnp::uint field = 0; field < fields.size(); ++field) {
            writeField(fields[field], layouts[i].fields[field]);
        }
    }
}

std::vector<Layout> readLayouts(capnp::List<stored::Layout>::Reader in) {
    std::vector<Layout> layouts;
    for (const auto layout : in) {
        layouts.push_back(
            {.name = toString(layout.getName()), .shape = readShape(layout.getShape())});
        for (const auto field : layout.getFields()) {
            layouts.back().fields.push_back(readField(field));
        }
    }
    return layouts;
}

void writePolygon(capnp::List<stored::MapPoint>::Builder out, const Polygon& polygon) {
    for (capnp::uint i = 0; i < out.size(); ++i) {
        out[i].setX(polygon[i].x);
        out[i].setY(polygon[i].y);
    }
}

Polygon readPolygon(capnp::List<stored::MapPoint>::Reader in) {
    Polygon polygon;
    for (const auto point : in) {
        polygon.push_back({point.getX(), point.getY()});
    }
    return polygon;
}

void keepWirePart(std::vector<Layout>& layouts) {
    for (Layout& layout : layouts) {
        layout.shape = {};
        for (Field& field : layout.fields) {
            field.unit.clear();
            field.tolerance = 0;
            field.threshold = 0;
            std::ranges::fill(field.enumerants, std::string());
        }
    }
}

} // namespace

std::vector<std::byte> encodeDescription(const Description& description) {
    capnp::MallocMessageBuilder message;
    auto out = message.initRoot<stored::Description>();
    out.setName(toText(description.name));
    out.setTickRate(description.tickRate);
    writeLayouts(out.initKinds(lengthOf(description.kinds)), description.kinds);
    writeLayouts(out.initIntents(lengthOf(description.intents)), description.intents);
    writeLayouts(out.initEvents(lengthOf(description.events)), description.events);

    const MapOutline& outline = description.map;
    auto map = out.initMap();
    map.setUp(static_cast<stored::Axis>(outline.up));
    writePolygon(map.initBoundary(lengthOf(outline.boundary)), outline.boundary);
    auto obstacles = map.initObstacles(lengthOf(outline.obstacles));
    for (capnp::uint i = 0; i < obstacles.size(); ++i) {
        writePolygon(obstacles.init(i, lengthOf(outline.obstacles[i])), outline.obstacles[i]);
    }
    return pack(message);
}

Description decodeDescription(std::span<const std::byte> bytes) {
    Description description;
    unpack(bytes, "the game description", kMaxDescriptionBytes, [&](capnp::MessageReader& message) {
        const auto in = message.getRoot<stored::Description>();
        description.name = toString(in.getName());
        description.tickRate = in.getTickRate();
        description.kinds = readLayouts(in.getKinds());
        description.intents = readLayouts(in.getIntents());
        description.events = readLayouts(in.getEvents());
        description.map.up = narrow<Axis>(in.getMap().getUp());
        description.map.boundary = readPolygon(in.getMap().getBoundary());
        for (const auto obstacle : in.getMap().getObstacles()) {
            description.map.obstacles.push_back(readPolygon(obstacle));
        }
    });
    validate(description);
    return description;
}

std::uint64_t wireHash(const Description& description) {
    Description wire = description;
    wire.name.clear();
    wire.map = {};
    keepWirePart(wire.kinds);
    keepWirePart(wire.intents);
    keepWirePart(wire.events);

    std::uint64_t hash = 0xCBF29CE484222325; // FNV-1a
    for (const std::byte byte : encodeDescription(wire)) {
        hash = (hash ^ static_cast<std::uint64_t>(byte)) * 0x100000001B3;
    }
    return hash;
}

} // namespace syncscope

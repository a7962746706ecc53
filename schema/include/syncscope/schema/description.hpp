#pragma once

#include <syncscope/schema/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace syncscope {

// The enumerations follow description.capnp, which defines the stored form.

enum class FieldType : std::uint8_t { Real, Angle, Integer, Bool, Enum, Entity, Text };
enum class SyncLayer : std::uint8_t { Dynamic, Slow };
enum class Visibility : std::uint8_t { Everyone, Team, Owner, Server };
enum class Axis : std::uint8_t { Z, Y };

/// What a field means to a tool that knows nothing else of the game.
enum class Role : std::uint8_t {
    None,
    PositionX,
    PositionY,
    PositionZ,
    Facing, ///< An angle in the ground plane, from its first axis towards its second.
    Radius,
    Team,
    Label,
    Health,
    MaxHealth,
    Orientation, ///< Four reals: a unit quaternion, as x, y, z and w.
    /// A reference. While it names an entity, the position is relative to that entity's position,
    /// and turns with its orientation or facing.
    Parent,
};

struct Field {
    std::string name;
    FieldType type = FieldType::Real;
    /// More than 1 makes an array, with a slot for each element. A shorter list leaves the last
    /// slots absent.
    std::uint16_t count = 1;
    std::string unit;
    /// The range; equal bounds mean that it is not stated. An angle needs one: it is a full turn.
    double min = 0;
    double max = 0;
    double step = 0;      ///< The resolution of a real or an angle on the wire; 0 if unquantised.
    double tolerance = 0; ///< A prediction error up to this is not corrected.
    double threshold = 0; ///< A change below this need not be sent at once.
    SyncLayer layer = SyncLayer::Dynamic;
    Visibility visibility = Visibility::Everyone;
    bool predicted = false; ///< The owner's client predicts it.
    Role role = Role::None;
    std::vector<std::string> enumerants; ///< The names of an enum's values, from 0.
    /// The resolution at which the entity's owner gets it, if that is not `step`; 0 if exact.
    std::optional<double> ownerStep{};

    /// Whether its values hold a double.
    [[nodiscard]] bool isReal() const {
        return type == FieldType::Real || type == FieldType::Angle;
    }

    /// Any value of this field as a number, for charts and sums; NaN if it is absent.
    [[nodiscard]] double number(Value value) const;

    /// `to` less `from`; the short way round for an angle, and NaN if either is absent. Texts that
    /// differ do so by 1.
    [[nodiscard]] double difference(Value from, Value to) const;

    /// The value for people, without the unit: an enum by name, a real to the digits of its step.
    /// A text or a reference comes as its key; a match's Names has the words.
    [[nodiscard]] std::string text(Value value) const;

    friend bool operator==(const Field&, const Field&) = default;
};

enum class ShapeType : std::uint8_t { None, Sphere, Capsule, Box };

/// The body of a kind's entities, in the unit of positions. It turns with their orientation or
/// facing, and a field with the radius role overrides `radius`.
struct Shape {
    ShapeType type = ShapeType::None;
    double radius = 0; ///< Of a sphere or capsule.
    double height = 0; ///< Of a box, or of an upright capsule from tip to tip.
    double length = 0; ///< Of a box, along the first ground axis.
    double width = 0;  ///< Of a box, along the second.
    double raised = 0; ///< How far its centre lies above the position, as when that is the feet.

    friend bool operator==(const Shape&, const Shape&) = default;
};

/// The fields of an entity kind, an intent type or an event type. A *row* holds their values in
/// order, one *slot* for each scalar and each array element.
struct Layout {
    std::string name;
    std::vector<Field> fields;
    Shape shape{}; ///< Of an entity kind.

    /// The number of slots in a row.
    [[nodiscard]] std::size_t width() const;
    [[nodiscard]] std::optional<std::size_t> findField(std::string_view fieldName) const;
    [[nodiscard]] std::size_t firstSlot(std::size_t field) const;
    [[nodiscard]] std::optional<std::size_t> findSlot(Role role) const;

    friend bool operator==(const Layout&, const Layout&) = default;
};

/// A point in the ground plane, in the unit of positions.
struct MapPoint {
    double x = 0;
    double y = 0;

    friend bool operator==(const MapPoint&, const MapPoint&) = default;
};

using Polygon = std::vector<MapPoint>;

struct MapOutline {
    Polygon boundary;
    std::vector<Polygon> obstacles;
    Axis up = Axis::Z; ///< The ground plane is X-Y when Z is up, and X-Z when Y is.

    friend bool operator==(const MapOutline&, const MapOutline&) = default;
};

/// All that netcore, a recording and the inspector know of a game.
struct Description {
    std::string name;
    double tickRate = 20; ///< Ticks a second.
    std::vector<Layout> kinds;
    std::vector<Layout> intents;
    std::vector<Layout> events;
    MapOutline map;

    friend bool operator==(const Description&, const Description&) = default;
};

inline constexpr std::size_t kMaxLayouts = 1024; ///< Of kinds, of intents and of events.
inline constexpr std::size_t kMaxSlots = 1024;   ///< In one row.
inline constexpr double kMaxTickRate = 10'000;

/// Throws an Error that names the first layout or field that is wrong.
void validate(const Description& description);

/// The description as a packed Cap'n Proto message.
std::vector<std::byte> encodeDescription(const Description& description);

/// Reads and validates such a message. Throws an Error if it is malformed.
Description decodeDescription(std::span<const std::byte> bytes);

/// A hash of the part that decides what the bytes on the wire mean. Peers compare it.
std::uint64_t wireHash(const Description& description);

} // namespace syncscope

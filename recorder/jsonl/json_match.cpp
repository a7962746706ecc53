#include "jsonl/json_match.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/members.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

// One table of members for each struct both writes and reads it.

void describeMembers(Of<Field>, auto visit) {
    visit("name", &Field::name);
    visit("type", &Field::type);
    visit("count", &Field::count);
    visit("unit", &Field::unit);
    visit("min", &Field::min);
    visit("max", &Field::max);
    visit("step", &Field::step);
    visit("tolerance", &Field::tolerance);
    visit("threshold", &Field::threshold);
    visit("layer", &Field::layer);
    visit("visibility", &Field::visibility);
    visit("predicted", &Field::predicted);
    visit("role", &Field::role);
    visit("enumerants", &Field::enumerants);
    visit("owner_step", &Field::ownerStep);
}

void describeMembers(Of<Shape>, auto visit) {
    visit("type", &Shape::type);
    visit("radius", &Shape::radius);
    visit("height", &Shape::height);
    visit("length", &Shape::length);
    visit("width", &Shape::width);
    visit("raised", &Shape::raised);
}

void describeMembers(Of<Layout>, auto visit) {
    visit("name", &Layout::name);
    visit("fields", &Layout::fields);
    visit("shape", &Layout::shape);
}

void describeMembers(Of<MapOutline>, auto visit) {
    visit("boundary", &MapOutline::boundary);
    visit("obstacles", &MapOutline::obstacles);
    visit("up", &MapOutline::up);
}

void describeMembers(Of<Description>, auto visit) {
    visit("name", &Description::name);
    visit("tick_rate", &Description::tickRate);
    visit("kinds", &Description::kinds);
    visit("intents", &Description::intents);
    visit("events", &Description::events);
    visit("map", &Description::map);
}

void describeMembers(Of<SideInfo>, auto visit) {
    visit("match_id", &SideInfo::matchId);
    visit("role", &SideInfo::role);
    visit("supplies", &SideInfo::supplies);
    visit("byte_counting", &SideInfo::byteCounting);
    visit("transport", &SideInfo::transport);
    visit("tick_source", &SideInfo::tickSource);
    visit("build_label", &SideInfo::buildLabel);
    visit("settings", &SideInfo::settings);
    visit("description", &SideInfo::description);
}

void describeMembers(Of<Piece>, auto visit) {
    visit("side_uid", &Piece::sideUid);
    visit("writer_version", &Piece::writerVersion);
    visit("origin_us", &Piece::origin);
    visit("started_unix_us", &Piece::startedUnix);
    visit("whole_from_us", &Piece::wholeFrom);
    visit("only_clients", &Piece::onlyClients);
}

/// Members that a reader would infer, and that are therefore written even at their default.
template <class T>
bool isAlwaysWritten(std::string_view name) {
    return (std::is_same_v<T, SideInfo> && (name == "role" || name == "supplies")) ||
           (std::is_same_v<T, Description> && name == "tick_rate");
}

template <class T>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<std::vector<T>> = true;

using Settings = std::map<std::string, std::string>;

/// Names become keys, which JSON cannot hold in any other encoding.
void needUtf8Name(std::string_view name) {
    if (!isUtf8(name)) {
        throw Error(
            fmt::format("the name '{}' is not UTF-8, so JSON cannot hold it", excerpt(name)));
    }
}

template <class T>
void writeDescribed(JsonWriter& json, const T& value);

template <class T>
void writeDescribedMembers(JsonWriter& json, const T& value) {
    const T defaults{};
    describeMembers(Of<T>(), [&](std::string_view name, auto member) {
        if (isAlwaysWritten<T>(name) || !(value.*member == defaults.*member)) {
            writeDescribed(json.key(name), value.*member);
        }
    });
}

template <class T>
void writeDescribed(JsonWriter& json, const T& value) {
    if constexpr (kIsOptional<T>) {
        writeDescribed(json, *value);
    } else if constexpr (kIsVector<T>) {
        json.array([&] {
            for (const auto& element : value) {
                writeDescribed(json, element);
            }
        });
    } else if constexpr (std::is_same_v<T, std::string>) {
        writeText(json, value);
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
        json.value(std::to_string(value)); // An id that readers with only doubles must not round.
    } else if constexpr (std::is_arithmetic_v<T>) {
        json.value(value);
    } else if constexpr (std::is_enum_v<T>) {
        json.value(nameOf(value));
    } else if constexpr (std::is_same_v<T, Time>) {
        json.value(value.time_since_epoch().count());
    } else if constexpr (std::is_same_v<T, Micros>) {
        json.value(value.count());
    } else if constexpr (std::is_same_v<T, ClientId>) {
        json.value(value.value);
    } else if constexpr (std::is_same_v<T, RecordSet>) {
        writeBits(json, value.bits, namesOf(RecordKind()));
    } else if constexpr (std::is_same_v<T, MapPoint>) {
        json.values(std::array{value.x, value.y});
    } else if constexpr (std::is_same_v<T, Settings>) {
        json.object([&] {
            for (const auto& [name, text] : value) {
                needUtf8Name(name);
                writeText(json.key(name), text);
            }
        });
    } else {
        if constexpr (std::is_same_v<T, Field> || std::is_same_v<T, Layout>) {
            needUtf8Name(value.name);
        }
        json.object([&] { writeDescribedMembers(json, value); });
    }
}

template <class... T>
std::vector<std::string> describedNames() {
    std::vector<std::string> names;
    (describeMembers(Of<T>(), [&](std::string_view name, auto) { names.emplace_back(name); }), ...);
    return names;
}

template <class T>
T readDescribed(JsonValue json, UnknownMembers& unknown);

template <class T>
void readDescribedMembers(JsonObject& json, T& value, UnknownMembers& unknown) {
    describeMembers(Of<T>(), [&]<class M>(std::string_view name, M T::* member) {
        json.read(name, [&](JsonValue given) { value.*member = readDescribed<M>(given, unknown); });
    });
}

template <class T>
T readDescribed(JsonValue json, UnknownMembers& unknown) {
    T value{};
    if constexpr (kIsOptional<T>) {
        value = readDescribed<typename T::value_type>(json, unknown);
    } else if constexpr (kIsVector<T>) {
        for (const JsonValue element : json.elements()) {
            value.push_back(readDescribed<typename T::value_type>(element, unknown));
        }
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = readText(json);
    } else if constexpr (std::is_same_v<T, bool>) {
        value = json.boolean();
    } else if constexpr (std::is_same_v<T, double>) {
        value = readReal(json);
    } else if constexpr (std::is_integral_v<T>) {
        value = readUnsigned<T>(json);
    } else if constexpr (std::is_enum_v<T>) {
        value = readEnum<T>(json);
    } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, Micros>) {
        value = T(Micros(json.integer()));
    } else if constexpr (std::is_same_v<T, ClientId>) {
        value = {static_cast<std::uint32_t>(NameBook().keyOf(NameSubject::Client, json))};
    } else if constexpr (std::is_same_v<T, RecordSet>) {
        value = {readBits(json, namesOf(RecordKind()))};
    } else if constexpr (std::is_same_v<T, MapPoint>) {
        const std::vector<JsonValue> point = json.elements();
        if (point.size() != 2) {
            json.refuse("a point as [x, y]");
        }
        value = {point[0].number(), point[1].number()};
    } else if constexpr (std::is_same_v<T, Settings>) {
        const JsonObject object(json);
        for (const JsonObject::Member& setting : object.members()) {
            value[std::string(setting.name)] =
                withinMember(setting.name, [&] { return readText(setting.value); });
        }
    } else {
        JsonObject object(json);
        readDescribedMembers(object, value, unknown);
        unknown.note(object, describedNames<T>);
    }
    return value;
}

} // namespace

void writeMatchMembers(JsonWriter& json, const Piece& piece, const FindWords& findWords) {
    // Lines have only gained members and kinds of record since, which an older reader names.
    json.member("format", 1);
    writeDescribedMembers(json, piece);
    if (piece.info.client != kNoClient) {
        writeKey(json.key("client"), NameSubject::Client, piece.info.client.value, findWords);
    }
    writeDescribedMembers(json, piece.info);
}

void writeDescription(JsonWriter& json, const Description& description) {
    writeDescribed(json, description);
}

Description readDescription(JsonValue json, UnknownMembers& unknown) {
    return readDescribed<Description>(json, unknown);
}

JsonMatchLine readMatchMembers(JsonObject& json, UnknownMembers& unknown) {
    JsonMatchLine line;
    json.read("format", [&](JsonValue format) {
        if (format.integer() > kFormatVersion) {
            throw Error(fmt::format("this version reads formats up to {}; use a newer Syncscope",
                                    kFormatVersion));
        }
    });
    readDescribedMembers(json, line.piece, unknown);
    readDescribedMembers(json, line.piece.info, unknown);
    json.read("client", [&](JsonValue client) {
        line.piece.info.client = readDescribed<ClientId>(client, unknown);
        line.client = wordsOf(client);
    });
    json.read("end_follows", [&](JsonValue given) { line.endFollows = given.boolean(); });
    json.read("description", [&](JsonValue game) {
        line.hasDescription = true;
        line.hasTickRate = JsonObject(game).has("tick_rate");
    });
    line.isExported = json.has("format") && json.has("side_uid");
    line.hasRole = json.has("role");
    line.hasSupplies = json.has("supplies");
    line.hasTickSource = json.has("tick_source");
    unknown.note(json, [] {
        std::vector<std::string> names = describedNames<Piece, SideInfo>();
        names.insert(names.end(), {"client", "end_follows", "side"});
        return names;
    });
    return line;
}

} // namespace syncscope::recorder

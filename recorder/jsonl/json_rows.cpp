#include "jsonl/json_rows.hpp"

#include "jsonl/json_fields.hpp"

namespace syncscope::recorder {
namespace {

using JsonType = JsonValue::Type;

/// The member that names an entity. The spellings are in order of preference.
std::optional<std::string_view> idMemberOf(const JsonObject& json) {
    if (json.peek("id")) {
        return "id";
    }
    for (const std::string_view spelling : {"entity", "entityid", "id"}) {
        for (const JsonObject::Member& member : json.members()) {
            if (member.value.type() != JsonType::Object && squeezed(member.name) == spelling) {
                return member.name;
            }
        }
    }
    return std::nullopt;
}

bool hasPosition(const JsonObject& json, const std::string& prefix = {}) {
    return std::ranges::any_of(json.members(), [&](const JsonObject::Member& member) {
        const std::string path = prefix + squeezed(member.name);
        const JsonType type = member.value.type();
        if (type == JsonType::Object) {
            return hasPosition(JsonObject(member.value), path == "values" ? "" : path);
        }
        return axisOfPath(type == JsonType::Array ? path + 'x' : path) == 'x';
    });
}

/// Whether it is an array of entities, or an object of them by id.
bool holdsEntities(JsonValue json) {
    const auto isEntity = [](JsonValue each) {
        return each.type() == JsonType::Object && hasPosition(JsonObject(each));
    };
    if (json.type() == JsonType::Array) {
        return std::ranges::any_of(json.elements(), [&](JsonValue each) {
            return isEntity(each) && idMemberOf(JsonObject(each));
        });
    }
    if (json.type() != JsonType::Object) {
        return false;
    }
    const JsonObject object(json);
    return std::ranges::any_of(object.members(), isEntity, &JsonObject::Member::value) &&
           std::ranges::all_of(object.members(), [](const JsonObject::Member& member) {
               return member.value.type() == JsonType::Object;
           });
}

bool isEmptyList(JsonValue json) {
    return json.type() == JsonType::Array    ? json.elements().empty()
           : json.type() == JsonType::Object ? JsonObject(json).members().empty()
                                             : false;
}

/// Beside the fields, `flags`, `mode` and `age` are ours only where they could be.
JsonRow takeRowMembers(JsonObject& json, RecordKind kind, std::string_view key,
                       std::string_view list) {
    JsonRow row{.object = json, .key = key, .list = list};
    row.id = key.empty() ? json.need(idMemberOf(json).value_or("id")) : json.find("id");
    const auto take = [&](std::string_view name, auto couldBeOurs) -> std::optional<JsonValue> {
        const auto value = json.peek(name);
        if (!value || !(row.values || couldBeOurs(*value))) {
            return std::nullopt;
        }
        json.find(name);
        return value->isNull() ? std::nullopt : value;
    };
    row.values = take("values", [](JsonValue value) { return value.type() == JsonType::Object; });
    row.kind = take("kind", [](JsonValue) { return true; });
    row.flags = take("flags", [](JsonValue value) { return value.type() == JsonType::Array; });
    row.mode = take("mode", [&](JsonValue value) {
        return kind == RecordKind::Frame && value.isText() && parseName<DisplayMode>(value.text());
    });
    row.age = take("age", [](JsonValue) { return false; }); // A bullet's age is the likelier.
    return row;
}

void visitList(JsonValue list, std::string_view name, RecordKind kind,
               const std::function<void(const JsonRow&)>& visit) {
    const std::string_view own = name == "rows" || name == "entities" ? "" : name;
    withinMember(name, [&] {
        if (list.type() != JsonType::Object) {
            for (const JsonValue element : list.elements()) {
                JsonObject row(element);
                visit(takeRowMembers(row, kind, {}, own));
            }
            return;
        }
        const JsonObject byId(list);
        for (const JsonObject::Member& member : byId.members()) {
            JsonObject row(member.value);
            visit(takeRowMembers(row, kind, member.name, own));
        }
    });
}

} // namespace

void forEachJsonRow(JsonObject& line, RecordKind kind,
                    const std::function<void(const JsonRow&)>& visit) {
    if (const auto rows = line.find("rows")) {
        if (!rows->isNull()) {
            visitList(*rows, "rows", kind, visit);
        }
        return;
    }
    if (idOfEntityLine(line)) {
        visit(takeRowMembers(line, kind, {}, {}));
        return;
    }
    if (hasPosition(line)) {
        line.need("id");
    }
    for (const JsonObject::Member& member : line.members()) {
        if (!member.taken && (holdsEntities(member.value) || isEmptyList(member.value))) {
            visitList(line.need(member.name), member.name, kind, visit);
        }
    }
}

std::optional<JsonValue> idOfEntityLine(const JsonObject& line) {
    const auto id = line.peek("rows") ? std::nullopt : idMemberOf(line);
    const bool isOne =
        id && (hasPosition(line) ||
               std::ranges::none_of(line.members(), holdsEntities, &JsonObject::Member::value));
    return isOne ? line.peek(*id) : std::nullopt;
}

bool holdsNoEntities(const JsonObject& line) {
    return std::ranges::any_of(line.members(), isEmptyList, &JsonObject::Member::value) &&
           std::ranges::all_of(line.members(), [](const JsonObject::Member& member) {
               return member.taken || member.value.type() == JsonType::Number ||
                      isEmptyList(member.value);
           });
}

bool looksLikeState(const JsonObject& line) {
    return line.has("rows") || (idMemberOf(line) && hasPosition(line)) ||
           std::ranges::any_of(line.members(), holdsEntities, &JsonObject::Member::value);
}

char axisOfPath(std::string_view path) {
    if (path.empty() || path.back() < 'x' || path.back() > 'z') {
        return 0;
    }
    const std::string_view prefix = path.substr(0, path.size() - 1);
    return prefix.empty() || std::ranges::count(kPositionNames, prefix) > 0 ? path.back() : '\0';
}

} // namespace syncscope::recorder

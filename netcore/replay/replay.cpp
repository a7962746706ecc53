#include <syncscope/netcore/replay.hpp>

#include "wire/game_model.hpp"

#include <syncscope/schema/error.hpp>

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <ostream>

namespace syncscope::netcore {
namespace {

using Json = simdjson::dom::element;

/// Enums come by name, and as strings whatever JSON has no safe number for.
Value valueOfText(const Field& field, const std::string& text) {
    if (field.type == FieldType::Enum) {
        const auto found = std::ranges::find(field.enumerants, text);
        if (found == field.enumerants.end()) {
            throw Error(fmt::format("the field '{}' has no value '{}'", field.name, text));
        }
        return Value::integer(found - field.enumerants.begin());
    }
    return field.isReal()                    ? Value::real(std::stod(text))
           : field.type == FieldType::Entity ? Value{std::stoull(text)}
                                             : Value::integer(std::stoll(text));
}

Value valueOfJson(const Field& field, Json json) {
    return json.is_null()     ? Value::entity(kNoEntity)
           : json.is_string() ? valueOfText(field, std::string(json.get_string().value()))
           : json.is_bool()   ? Value::integer(json.get_bool().value() ? 1 : 0)
           : field.isReal()   ? Value::real(json.get_double())
                              : Value::integer(json.get_int64());
}

/// A field that the recorded build did not have stays as it is in `row`.
void readFields(Json json, const Layout& layout, Row row) {
    const simdjson::dom::object object = json.get_object();
    auto next = object.begin(); // The fields mostly come in order.
    for (const Field& field : layout.fields) {
        const Row slots = row.first(field.count);
        row = row.subspan(field.count);
        Json given;
        if (next != object.end() && next.key_equals(field.name)) {
            given = next.value();
            ++next;
        } else if (object.at_key(field.name).get(given) != simdjson::SUCCESS) {
            continue;
        }
        for (std::size_t slot = 0; slot < slots.size(); ++slot) {
            slots[slot] = valueOfJson(field, field.count == 1 ? given : given.at(slot).value());
        }
    }
}

std::string jsonString(std::string_view text) {
    std::string json = "\"";
    for (const char letter : text) {
        const bool isPlain =
            static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
        json += isPlain ? std::string(1, letter) : fmt::format("\\u{:04x}", int{letter});
    }
    return json + '"';
}

void appendValue(std::string& line, const Field& field, Value value) {
    const auto out = std::back_inserter(line);
    if (field.isReal() && std::isfinite(value.asReal())) {
        fmt::format_to(out, "{}", value.asReal());
    } else if (field.isReal()) {
        fmt::format_to(out, "\"{}\"", std::isnan(value.asReal()) ? NAN : value.asReal());
    } else if (field.type == FieldType::Entity) {
        fmt::format_to(out, "\"{}\"", value.bits);
    } else if (field.type == FieldType::Enum && value.bits < field.enumerants.size()) {
        line += jsonString(field.enumerants[value.bits]);
    } else {
        fmt::format_to(out, "{}", value.asInteger());
    }
}

/// The fields that a server takes from its step: those that are predicted, or that it changed.
void appendFields(std::string& line, const Layout& layout, ConstRow before, ConstRow after) {
    const char* separator = "";
    std::size_t slot = 0;
    for (const Field& field : layout.fields) {
        const ConstRow values = after.subspan(slot, field.count);
        const bool changed = !std::ranges::equal(values, before.subspan(slot, field.count));
        slot += field.count;
        if (field.visibility == Visibility::Server || !(field.predicted || changed)) {
            continue;
        }
        line +=
            std::exchange(separator, ",") + jsonString(field.name) + (field.count > 1 ? ":[" : ":");
        for (const Value& value : values) {
            line += &value == values.data() ? "" : ",";
            appendValue(line, field, value);
        }
        line += field.count > 1 ? "]" : "";
    }
}

std::string answerTo(const GameModel& model, Json step) {
    const std::vector<Layout>& kinds = model.description().kinds;
    const std::uint64_t id = step["id"];
    const std::string_view name = step["kind"];
    const auto kind =
        static_cast<std::uint16_t>(std::ranges::find(kinds, name, &Layout::name) - kinds.begin());
    if (kind == kinds.size()) {
        throw Error(fmt::format("the game has no kind '{}'", name));
    }
    std::vector<Value> before(model.kind(kind).blank().begin(), model.kind(kind).blank().end());
    readFields(step["state"], kinds[kind], before);
    model.kind(kind).snap(before);
    std::vector<Value> after = before;
    for (const Json input : step["inputs"].get_array()) {
        std::vector<Value> intent(model.idleIntent().begin(), model.idleIntent().end());
        readFields(input["values"], model.description().intents[0], intent);
        if (input["repeated"].is_bool()) {
            model.clearOneOffs(intent, false);
        }
        const auto tick = input["tick"].is_int64() ? input["tick"] : step["tick"];
        model.step(kind, after, intent, Tick{tick.get_int64()});
    }
    std::string fields;
    appendFields(fields, kinds[kind], before, after);
    return fields.empty() ? fmt::format("{{\"id\":{},\"skip\":true}}\n", id)
                          : fmt::format("{{\"id\":{},\"state\":{{{}}}}}\n", id, fields);
}

} // namespace

void answerReplay(const Game& game, std::istream& steps, std::ostream& answers) {
    const GameModel model(game);
    simdjson::dom::parser parser;
    std::string line;
    for (std::size_t number = 1; std::getline(steps, line); ++number) {
        try {
            answers << answerTo(model, parser.parse(line)) << std::flush;
        } catch (const std::exception& error) {
            throw Error(fmt::format("step {} of the replay: {}", number, error.what()));
        }
    }
}

} // namespace syncscope::netcore

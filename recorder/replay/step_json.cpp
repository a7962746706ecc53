#include "replay/step_json.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder::replay {
namespace {

/// A language that has only doubles would change a larger whole number.
constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;

const std::vector<std::string>& caveatNames() {
    static const auto names = [] {
        std::vector<std::string> all(kCaveats.size());
        std::ranges::transform(kCaveats, all.begin(), &CaveatWords::name);
        return all;
    }();
    return names;
}

class StepReader {
public:
    StepReader(StepGame& game, NameBook& book) : game_(game), book_(book) {}

    Step step(JsonValue json) {
        JsonObject object(json);
        Step step{body(object)};
        step.result = row(object, "result", game_.description.kinds[step.kind]);
        step.tick = need(object, "tick", tick);
        object.read("ticks",
                    [&](JsonValue given) { step.ticks = readUnsigned<std::uint32_t>(given); });
        object.read("client", [&](JsonValue given) {
            step.client = {static_cast<std::uint32_t>(book_.keyOf(NameSubject::Client, given))};
        });
        object.read("others", [&](JsonValue given) {
            for (const JsonValue element : given.elements()) {
                JsonObject other(element);
                step.others.push_back(body(other));
            }
        });
        object.read("caveats", [&](JsonValue given) {
            for (const JsonValue element : given.elements()) {
                step.caveats.add(static_cast<Caveat>(readChoice(element, caveatNames())));
            }
        });
        return step;
    }

private:
    template <class Read>
    static std::invoke_result_t<Read, JsonValue> need(JsonObject& object, std::string_view name,
                                                      Read read) {
        const JsonValue given = object.need(name);
        return withinMember(name, [&] { return read(given); });
    }

    static Tick tick(JsonValue json) {
        if (json.integer() > kLargestExact || json.integer() < -kLargestExact) {
            json.refuse("a tick");
        }
        return {json.integer()};
    }

    static std::uint16_t layout(JsonObject& object, std::string_view name,
                                const std::vector<Layout>& layouts) {
        return need(object, name, [&](JsonValue given) {
            const auto found = std::ranges::find(layouts, given.text(), &Layout::name);
            if (found == layouts.end()) {
                given.refuse("a name from 'description'");
            }
            return static_cast<std::uint16_t>(found - layouts.begin());
        });
    }

    Row row(JsonObject& object, std::string_view name, const Layout& layout) {
        return need(object, name, [&](JsonValue given) {
            const JsonObject fields(given);
            for (const JsonObject::Member& member : fields.members()) {
                if (!layout.findField(member.name)) {
                    throw Error(fmt::format("'{}' is no field of '{}'", excerpt(member.name),
                                            excerpt(layout.name)));
                }
            }
            Row values;
            UnknownMembers unread;
            FieldsReader(layout).read(fields, values, {book_, unread});
            if (!unread.warnings().empty()) {
                throw Error("a value nests more deeply than its field");
            }
            return values;
        });
    }

    StepInput input(JsonValue json) {
        JsonObject object(json);
        StepInput input{.type = layout(object, "type", game_.description.intents)};
        input.values = row(object, "values", game_.description.intents[input.type]);
        object.read("sequence", [&](JsonValue given) { input.sequence = {given.integer()}; });
        object.read("tick", [&](JsonValue given) { input.tick = tick(given); });
        object.read("intended_tick", [&](JsonValue given) { input.intendedTick = tick(given); });
        object.read("seconds", [&](JsonValue given) { input.seconds = given.number(); });
        object.read("view_tick", [&](JsonValue given) { input.viewTick = given.number(); });
        object.read("repeated", [&](JsonValue given) { input.repeated = given.boolean(); });
        return input;
    }

    Body body(JsonObject& object) {
        Body body{.kind = layout(object, "kind", game_.description.kinds)};
        body.entity = need(object, "entity", [&](JsonValue given) {
            return EntityId{book_.keyOf(NameSubject::Entity, given)};
        });
        body.state = row(object, "state", game_.description.kinds[body.kind]);
        need(object, "inputs", [&](JsonValue given) {
            for (const JsonValue element : given.elements()) {
                body.inputs.push_back(input(element));
            }
        });
        return body;
    }

    StepGame& game_;
    NameBook& book_;
};

} // namespace

StepWriter::StepWriter(JsonWriter& json, const StepGame& game)
    : json_(json), game_(game), findWords_([&game](NameSubject subject, std::uint64_t key) {
          return game.names.find(subject, key);
      }) {}

void StepWriter::entity(EntityId id) {
    if (id != kNoEntity && id.value > kLargestExact && !findWords_(NameSubject::Entity, id.value)) {
        json_.value(std::to_string(id.value));
    } else {
        writeKey(json_, NameSubject::Entity, id.value, findWords_);
    }
}

void StepWriter::client(ClientId id) {
    writeKey(json_, NameSubject::Client, id.value, findWords_);
}

void StepWriter::value(const Field& field, Value value) {
    if (value.isAbsent()) {
        json_.value(std::nullopt);
    } else if (field.type == FieldType::Entity) {
        entity(value.asEntity());
    } else if (field.type == FieldType::Integer &&
               (value.asInteger() > kLargestExact || value.asInteger() < -kLargestExact)) {
        json_.value(std::to_string(value.asInteger()));
    } else {
        writeValue(json_, field, value, findWords_);
    }
}

void StepWriter::row(const Layout& layout, std::span<const Value> values) {
    json_.object([&] {
        for (const Field& field : layout.fields) {
            std::span<const Value> given = values.first(field.count);
            values = values.subspan(field.count);
            while (!given.empty() && given.back().isAbsent()) {
                given = given.first(given.size() - 1);
            }
            if (field.count > 1) {
                json_.key(field.name).array([&] {
                    std::ranges::for_each(given, [&](Value each) { value(field, each); });
                });
            } else if (!given.empty()) {
                json_.key(field.name);
                value(field, given[0]);
            }
        }
    });
}

void StepWriter::input(const StepInput& input) {
    const Layout& type = game_.description.intents[input.type];
    if (input.sequence) {
        json_.member("sequence", input.sequence->value);
    }
    if (input.tick) {
        json_.member("tick", input.tick->value);
    }
    if (input.intendedTick) {
        json_.member("intended_tick", input.intendedTick->value);
    }
    if (input.seconds) {
        json_.member("seconds", *input.seconds);
    }
    if (input.viewTick) {
        json_.member("view_tick", *input.viewTick);
    }
    if (input.repeated) {
        json_.member("repeated", true);
    }
    json_.member("type", type.name);
    json_.key("values");
    row(type, input.values);
}

void StepWriter::body(const Body& body, std::span<const Value> state) {
    const Layout& kind = game_.description.kinds[body.kind];
    json_.key("entity");
    entity(body.entity);
    json_.member("kind", kind.name);
    json_.key("state");
    row(kind, state);
    json_.key("inputs").objects(body.inputs, [&](const StepInput& each) { input(each); });
}

void StepWriter::request(const Step& step, std::span<const Value> start) {
    json_.member("tick", step.tick.value);
    json_.member("ticks", step.ticks);
    json_.member("tick_rate", game_.description.tickRate);
    json_.key("client");
    client(step.client);
    body(step, start);
    json_.key("others").objects(step.others, [&](const Body& other) { body(other, other.state); });
}

void StepWriter::outcome(const Step& step) {
    const Layout& kind = game_.description.kinds[step.kind];
    json_.key("effects").objects(step.effects, [&](const StepEffect& effect) {
        json_.member("tick", effect.tick.value);
        json_.member("reason", effect.reason);
        json_.key("fields").array([&] {
            for (const std::uint16_t field : effect.fields) {
                if (field < kind.fields.size()) {
                    json_.value(kind.fields[field].name);
                }
            }
        });
        json_.member("distance", effect.distance);
        json_.key("source");
        entity(effect.source);
    });
    writeBits(json_.key("caveats"), step.caveats.bits, caveatNames());
    json_.key("result");
    row(kind, step.result);
    if (!step.predicted.empty()) {
        json_.key("predicted");
        row(kind, step.predicted);
    }
}

Step readStep(JsonValue json, StepGame& game, NameBook& book) {
    book.startRecord(0);
    Step step = StepReader(game, book).step(json);
    for (const NameEntry& entry : book.entries()) {
        game.names.add(entry);
    }
    return step;
}

AnswerReader::AnswerReader(const Description& game) : game_(game) {
    for (const Layout& kind : game.kinds) {
        kinds_.emplace_back(
            kind, [this](JsonValue given, const Field& field) { return readOne(given, field); });
    }
}

Value AnswerReader::readOne(JsonValue given, const Field& field) {
    if (given.isNull() && field.type != FieldType::Entity && field.count == 1) {
        throw Error("it is null, as JavaScript writes NaN; leave out a field that has no value");
    }
    if (field.type == FieldType::Integer && given.type() == JsonValue::Type::Number &&
        std::abs(given.number()) < kLargestExact) {
        hadFraction_ = hadFraction_ || given.number() != std::round(given.number());
        return Value::integer(std::llround(given.number()));
    }
    return readValue(given, field, book_);
}

Answer AnswerReader::read(std::string_view line, std::uint64_t id, std::uint16_t kind) {
    if (!trimmed(line).starts_with('{')) {
        throw Error("it is not a JSON object; print anything else to standard error");
    }
    if (!trimmed(line).ends_with('}')) {
        throw Error("it is not valid JSON by itself; write each answer on one line");
    }
    JsonObject object(parser_.parse(line));
    const JsonValue givenId = object.need("id");
    if (withinMember("id", [&] { return givenId.unsignedInteger(); }) != id) {
        throw Error(fmt::format("its id is not {}; answer every step once, and in order", id));
    }
    Answer answer;
    object.read("skip", [&](JsonValue given) { answer.skipped = given.boolean(); });
    if (answer.skipped) {
        return answer;
    }
    book_ = {};
    hadFraction_ = false;
    const JsonValue state = object.need("state");
    withinMember("state",
                 [&] { kinds_[kind].read(JsonObject(state), answer.state, {book_, passedOver_}); });
    answer.hadFraction = hadFraction_;
    if (std::ranges::all_of(answer.state, &Value::isAbsent)) {
        throw Error(
            fmt::format("'state' has no field of the kind '{}'", excerpt(game_.kinds[kind].name)));
    }
    return answer;
}

} // namespace syncscope::recorder::replay

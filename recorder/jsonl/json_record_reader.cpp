#include "jsonl/json_records.hpp"
#include "jsonl/json_rows.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/namer.hpp>
#include <syncscope/schema/record_log.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

template <class Owner>
std::vector<std::string> memberNamesOf() {
    std::vector<std::string> names;
    forEachMember(Of<Owner>(), [&](std::string_view name, auto) { names.emplace_back(name); });
    return names;
}

/// Without `values`, the members of these that are not our own are their fields.
template <class Owner>
constexpr bool kHasOwnFields = std::is_same_v<Owner, Intent> || std::is_same_v<Owner, Event>;

class RecordJsonReader {
public:
    RecordJsonReader(JsonSide& side, JsonReading reading, Arena& arena)
        : side_(side), reading_(reading), arena_(arena), context_(side.info.description) {}

    template <class Owner>
    Owner members(JsonObject& json) {
        Owner owner{};
        forEachMember(Of<Owner>(), [&]<class M>(std::string_view name, M Owner::* member) {
            M& value = owner.*member;
            if constexpr (std::is_same_v<M, std::span<const EntityRow>>) {
                return;
            } else if constexpr (std::is_same_v<M, std::span<const Value>>) {
                value = kIsBatch<Owner> ? value : row(json, name);
            } else if constexpr (std::is_unsigned_v<M> && !std::is_same_v<M, bool>) {
                value = static_cast<M>(integer(json, name, context_.meaningOf(owner, name), value,
                                               std::numeric_limits<M>::max(),
                                               isNeededMember(name, value)));
            } else if (name != "time_us") {
                plainMember(json, name, owner, value);
            }
        });
        if constexpr (kIsBatch<Owner>) {
            if (readRows(json, owner)) {
                return owner;
            }
        } else if constexpr (kHasOwnFields<Owner>) {
            if (readFieldsBeside(json, owner)) {
                return owner;
            }
        } else if constexpr (std::is_same_v<Owner, NameEntry>) {
            owner.key = json.has("key") ? owner.key : keyOfName(owner.subject, owner.text);
        }
        reading_.unknown.note(json, memberNamesOf<Owner>);
        return owner;
    }

private:
    template <class Owner, class M>
    void plainMember(JsonObject& json, std::string_view name, const Owner& owner, M& value) {
        const bool isTick = std::is_same_v<M, Tick> || name.ends_with("_tick");
        const bool needed =
            isNeededMember(name, value) && !(isTick && side_.info.tickSource != TickSource::Server);
        const auto given = json.find(name);
        if (given && !(side_.learnsClient && needed && name == "client" && given->isNull())) {
            if (!given->isNull() || needed) {
                value = withinMember(name, [&] { return read<M>(*given); });
            }
        } else if (!fillIn(owner, name, value) && needed) {
            throw Error(fmt::format("'{}' is missing{}", name,
                                    isTick ? "; if this side does not know the server's tick, add "
                                             R"("tick_source":"none" to its match line)"
                                           : ""));
        }
    }

    /// Gives a member that was left out the value that follows from its side.
    template <class Owner, class M>
    bool fillIn([[maybe_unused]] const Owner& owner, [[maybe_unused]] std::string_view name,
                [[maybe_unused]] M& value) const {
        [[maybe_unused]] const bool atClient = side_.info.role == SideRole::Client;
        if constexpr (std::is_same_v<M, ClientId>) {
            if (atClient && name == "client") {
                value = side_.info.client;
                return true;
            }
        } else if constexpr (std::is_same_v<M, Fate>) {
            value = atClient == (owner.direction == Direction::Up) ? Fate::Sent : Fate::Accepted;
        } else if constexpr (std::is_same_v<M, SnapshotOutcome>) {
            value = atClient ? SnapshotOutcome::Applied : SnapshotOutcome::Sent;
        }
        return false;
    }

    std::uint64_t integer(JsonObject& json, std::string_view name, Meaning meaning,
                          std::uint64_t value, std::uint64_t most, bool needed) {
        const auto given = needed || meaning == Meaning::Field ? json.need(name) : json.find(name);
        if (given && (needed || !given->isNull())) {
            value = withinMember(name, [&] { return numberOf(*given, meaning, most); });
        } else if (meaning == Meaning::Layout) {
            // Which of several it is matters as soon as there are values to read by it.
            const bool hasRow = name == "claimed_kind"  ? json.has("claimed")
                                : name == "target_kind" ? json.has("target_values")
                                                        : true;
            value = hasRow ? unnamedLayout(name, {}) : 0;
        }
        context_.note(meaning, value);
        return value;
    }

    [[nodiscard]] bool isInferred(const std::vector<Layout>& family) const {
        return std::ranges::count(side_.inferred, &family) > 0;
    }

    [[nodiscard]] std::optional<std::size_t> findLayout(std::string_view name) const {
        const std::vector<Layout>& family = context_.family();
        const auto found = std::ranges::find(family, name, &Layout::name);
        return found == family.end() ? std::nullopt
                                     : std::optional<std::size_t>(found - family.begin());
    }

    /// The layout that is meant where `member` is left out, in the game's own `list` if any.
    [[nodiscard]] std::size_t unnamedLayout(std::string_view member, std::string_view list) const {
        const std::vector<Layout>& family = context_.family();
        std::optional<std::size_t> index = family.size() <= 1 ? 0 : findLayout(list);
        if (!index && isInferred(family)) {
            index = findLayout(unnamedIn(family, side_.info.description));
        }
        if (!index) {
            throw Error(fmt::format("'{}' is missing", member));
        }
        return *index;
    }

    [[nodiscard]] std::uint64_t numberOf(JsonValue json, Meaning meaning,
                                         std::uint64_t most) const {
        std::optional<std::uint64_t> number;
        if (meaning == Meaning::RowFlags || meaning == Meaning::RecordKinds) {
            number = readBits(json, meaning == Meaning::RowFlags ? rowFlagNames()
                                                                 : namesOf(RecordKind()));
        } else if (meaning == Meaning::Layout && !json.isText() && isInferred(context_.family())) {
            number = findLayout(wordsOf(json));
        }
        if (!number) {
            number = meaning != Meaning::Number && json.isText() ? context_.indexOf(meaning, json)
                                                                 : json.unsignedInteger();
        }
        if (*number > most) {
            json.refuse("a number up to " + std::to_string(most));
        }
        return *number;
    }

    bool readFields(const JsonObject& json, const Layout& layout, std::vector<Value>& values) {
        return side_.readers.try_emplace(&layout, layout)
            .first->second.read(json, values, reading_);
    }

    std::span<const Value> row(JsonObject& json, std::string_view name) {
        std::vector<Value> values;
        json.read(name, [&](JsonValue given) {
            readFields(JsonObject(given), context_.layout(), values);
        });
        return arena_.copy<Value>(values);
    }

    /// These two say whether they read the members that were not yet taken.
    template <class Owner>
    bool readFieldsBeside(const JsonObject& json, Owner& owner) {
        const Description& game = side_.info.description;
        const auto& types = std::is_same_v<Owner, Intent> ? game.intents : game.events;
        std::vector<Value> values;
        if (json.has("values") || owner.type >= types.size()) {
            return false;
        }
        if (readFields(json, types[owner.type], values)) {
            owner.values = arena_.copy<Value>(values);
        }
        return true;
    }

    template <class Batch>
    bool readRows(JsonObject& json, Batch& batch) {
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        std::set<EntityId> listed;
        bool tookLine = false;
        if (std::is_same_v<Batch, Frame> && json.find("tick")) {
            reading_.unknown.note("tick", memberNamesOf<Frame>);
        }
        forEachJsonRow(json, kKindOf<Batch>, [&](const JsonRow& given) {
            rows.push_back(entityRow(given));
            if (!given.list.empty() && !listed.insert(rows.back().id).second) {
                throw Error("two entities have the same id; make ids unique across the lists");
            }
            tookLine = &given.object == &json;
            if (!given.values) {
                readFields(given.object, context_.layout(), values);
                return;
            }
            withinMember("values",
                         [&] { readFields(JsonObject(*given.values), context_.layout(), values); });
            reading_.unknown.note(given.object, memberNamesOf<EntityRow>);
        });
        batch.rows = arena_.copy<EntityRow>(rows);
        batch.values = arena_.copy<Value>(values);
        return tookLine;
    }

    EntityRow entityRow(const JsonRow& given) {
        EntityRow row;
        const auto take = [&]<class M>(std::string_view name, std::optional<JsonValue> json,
                                       M& value) {
            if (json) {
                value = withinMember(name, [&] {
                    if constexpr (std::is_unsigned_v<M>) {
                        return static_cast<M>(numberOf(*json, context_.meaningOf(row, name),
                                                       std::numeric_limits<M>::max()));
                    } else {
                        return read<M>(*json);
                    }
                });
            }
        };
        take("id", given.id, row.id);
        take("kind", given.kind, row.kind);
        take("flags", given.flags, row.flags);
        take("mode", given.mode, row.mode);
        take("age", given.age, row.age);
        if (!given.id) {
            row.id = {reading_.names.keyOf(NameSubject::Entity, given.key)};
        }
        const Meaning layout = context_.meaningOf(row, "kind");
        if (!given.kind) {
            row.kind = static_cast<std::uint16_t>(unnamedLayout("kind", given.list));
        }
        context_.note(layout, row.kind);
        return row;
    }

    template <class M>
    M read(JsonValue json) {
        if constexpr (kIsOptional<M>) {
            return read<typename M::value_type>(json);
        } else if constexpr (kIsSpan<M>) {
            using Element = typename M::value_type;
            const std::vector<JsonValue> given = json.elements();
            const std::span<Element> elements = arena_.allocate<Element>(given.size());
            for (std::size_t index = 0; index < given.size(); ++index) {
                std::construct_at(&elements[index], read<Element>(given[index]));
            }
            return elements;
        } else if constexpr (std::is_same_v<M, std::string_view>) {
            return arena_.copy(readText(json));
        } else if constexpr (std::is_same_v<M, bool>) {
            return json.boolean();
        } else if constexpr (std::is_floating_point_v<M>) {
            return static_cast<M>(readReal(json));
        } else if constexpr (std::is_same_v<M, std::int64_t>) {
            return json.integer();
        } else if constexpr (std::is_same_v<M, std::uint16_t>) {
            // Only an influence's fields are a list of these.
            return json.isText() && !decimalIn(json.text()) ? context_.fieldOfAnyKind(json)
                                                            : readUnsigned<M>(json);
        } else if constexpr (std::is_integral_v<M>) {
            return readUnsigned<M>(json);
        } else if constexpr (std::is_same_v<M, LogLevel>) {
            return readLogLevel(json);
        } else if constexpr (std::is_enum_v<M>) {
            return readEnum<M>(json);
        } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Micros>) {
            return M(Micros(json.integer()));
        } else if constexpr (std::is_same_v<M, Value>) {
            return readValue(json, context_.slotField(), reading_.names);
        } else if constexpr (std::is_same_v<M, ClientId> || std::is_same_v<M, EntityId>) {
            return M{static_cast<decltype(M::value)>(reading_.names.keyOf(kSubjectOf<M>, json))};
        } else if constexpr (requires { M::value; }) {
            return M{read<decltype(M::value)>(json)};
        } else {
            JsonObject object(json);
            return members<M>(object);
        }
    }

    /// Takes the words of the usual logging libraries too.
    static LogLevel readLogLevel(JsonValue json) {
        static const std::map<std::string, LogLevel> others{{"trace", LogLevel::Debug},
                                                            {"warn", LogLevel::Warning},
                                                            {"critical", LogLevel::Error},
                                                            {"fatal", LogLevel::Error}};
        const std::string word = lowerCase(wordsOf(json));
        const auto level = others.contains(word) ? others.at(word) : parseName<LogLevel>(word);
        return level ? *level : readEnum<LogLevel>(json);
    }

    JsonSide& side_;
    JsonReading reading_;
    Arena& arena_;
    MemberContext context_;
};

} // namespace

Record readRecordMembers(JsonObject& json, RecordKind kind, JsonSide& side, JsonReading reading,
                         Arena& arena) {
    RecordJsonReader reader(side, reading, arena);
    return std::visit([&]<class R>(const R&) { return Record(reader.members<R>(json)); },
                      blankRecord(kind));
}

} // namespace syncscope::recorder

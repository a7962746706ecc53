#include "jsonl/json_records.hpp"

#include <syncscope/schema/record_log.hpp>

namespace syncscope::recorder {
namespace {

class RecordJsonReader {
public:
    RecordJsonReader(const SideInfo& side, Arena& arena)
        : side_(side), arena_(arena), context_(side.description) {}

    template <class Owner>
    Owner members(JsonObject& json) {
        Owner owner{};
        forEachMember(Of<Owner>(), [&]<class M>(std::string_view name, M Owner::* member) {
            M& value = owner.*member;
            if constexpr (std::is_same_v<M, std::span<const Value>>) {
                value = kIsBatch<Owner> ? arena_.copy<Value>(batchValues_) : row(json, name);
            } else if constexpr (std::is_unsigned_v<M> && !std::is_same_v<M, bool>) {
                value = static_cast<M>(integer(json, name, context_.meaningOf(owner, name), value,
                                               std::numeric_limits<M>::max(),
                                               isNeededMember(name, value)));
            } else if (const auto given = json.find(name)) {
                if (!given->isNull() || isNeededMember(name, value)) {
                    value = withinMember(name, [&] { return read<M>(*given); });
                }
            } else if (!fillIn(owner, name, value) && isNeededMember(name, value)) {
                json.need(name);
            }
        });
        if constexpr (std::is_same_v<Owner, EntityRow>) {
            const JsonValue values = json.need("values");
            withinMember("values", [&] { readRow(values, context_.layout(), batchValues_); });
        }
        json.refuseOthers();
        return owner;
    }

private:
    /// Gives a member that was left out the value that follows from its side.
    template <class Owner, class M>
    bool fillIn([[maybe_unused]] const Owner& owner, [[maybe_unused]] std::string_view name,
                [[maybe_unused]] M& value) const {
        [[maybe_unused]] const bool atClient = side_.role == SideRole::Client;
        if constexpr (std::is_same_v<M, ClientId>) {
            if (atClient && name == "client") {
                value = side_.client;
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
        if (meaning == Meaning::Layout) {
            // Which of several it is matters as soon as there are values to read by it.
            const bool hasRow = name == "claimed_kind"  ? json.find("claimed").has_value()
                                : name == "target_kind" ? json.find("target_values").has_value()
                                                        : true;
            needed = context_.hasChoice() && hasRow;
        }
        const auto given = needed || meaning == Meaning::Field ? json.need(name) : json.find(name);
        if (given && (needed || !given->isNull())) {
            value = withinMember(name, [&] {
                const std::uint64_t number = numberOf(*given, meaning);
                if (number > most) {
                    given->refuse("a number up to " + std::to_string(most));
                }
                return number;
            });
        }
        context_.note(meaning, value);
        return value;
    }

    [[nodiscard]] std::uint64_t numberOf(JsonValue json, Meaning meaning) const {
        if (meaning == Meaning::RowFlags || meaning == Meaning::RecordKinds) {
            return readBits(json,
                            meaning == Meaning::RowFlags ? rowFlagNames() : namesOf(RecordKind()));
        }
        return meaning != Meaning::Number && json.isText() ? context_.indexOf(meaning, json)
                                                           : json.unsignedInteger();
    }

    std::span<const Value> row(JsonObject& json, std::string_view name) {
        std::vector<Value> values;
        json.read(name, [&](JsonValue given) { readRow(given, context_.layout(), values); });
        return arena_.copy<Value>(values);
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
        } else if constexpr (std::is_integral_v<M>) {
            return readUnsigned<M>(json);
        } else if constexpr (std::is_enum_v<M>) {
            return readEnum<M>(json);
        } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Micros>) {
            return M(Micros(json.integer()));
        } else if constexpr (std::is_same_v<M, Value>) {
            return readValue(json, context_.slotField());
        } else if constexpr (std::is_same_v<M, ClientId> || std::is_same_v<M, EntityId>) {
            using Rep = decltype(M::value);
            return M{json.isNull() ? std::numeric_limits<Rep>::max() : readUnsigned<Rep>(json)};
        } else if constexpr (requires { M::value; }) {
            return M{read<decltype(M::value)>(json)};
        } else {
            JsonObject object(json);
            return members<M>(object);
        }
    }

    const SideInfo& side_;
    Arena& arena_;
    MemberContext context_;
    std::vector<Value> batchValues_; ///< Those of the rows read so far.
};

} // namespace

Record readRecordMembers(JsonObject& json, RecordKind kind, const SideInfo& side, Arena& arena) {
    RecordJsonReader reader(side, arena);
    return std::visit([&]<class R>(const R&) { return Record(reader.members<R>(json)); },
                      blankRecord(kind));
}

} // namespace syncscope::recorder

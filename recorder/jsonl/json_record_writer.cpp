#include "jsonl/json_records.hpp"

namespace syncscope::recorder {
namespace {

class RecordJsonWriter {
public:
    RecordJsonWriter(JsonWriter& json, const SideInfo& side, const FindWords& findWords)
        : json_(json), findWords_(findWords), context_(side.description),
          atClient_(side.role == SideRole::Client) {}

    template <class Owner>
    void members(const Owner& owner) {
        if constexpr (kIsBatch<Owner>) {
            batchValues_ = owner.values;
        }
        static constexpr Owner kDefaults{};
        forEachMember(Of<Owner>(), [&]<class M>(std::string_view name, M Owner::* member) {
            const M& value = owner.*member;
            const bool needed = isNeededMember(name, kDefaults.*member);
            if constexpr (std::is_unsigned_v<M> && !std::is_same_v<M, bool>) {
                const Meaning meaning = context_.meaningOf(owner, name);
                integer(name, meaning, value,
                        needed || value != kDefaults.*member || name == "key" ||
                            (name == "claimed_kind" && claims(owner)));
            } else if constexpr (std::is_same_v<M, std::span<const Value>>) {
                if (!value.empty() && !kIsBatch<Owner>) {
                    writeRow(json_.key(name), context_.layout(), value, findWords_);
                }
            } else if (needed || !isDefault(value, kDefaults.*member) || std::is_same_v<M, Fate> ||
                       (name == "client" && atClient_) || std::is_same_v<M, SnapshotOutcome>) {
                // A reader would fill those three in from the side, so they are always written.
                json_.key(name);
                write(value);
            }
        });
        if constexpr (std::is_same_v<Owner, EntityRow>) {
            writeRow(json_.key("values"), context_.layout(), batchValues_, findWords_);
            batchValues_ = batchValues_.subspan(context_.layout().width());
        }
    }

private:
    static bool claims(const Intent& intent) { return !intent.claimed.empty(); }
    static bool claims(const auto& /*other*/) { return false; }

    template <class M>
    static bool isDefault(const M& value, [[maybe_unused]] const M& byDefault) {
        if constexpr (kIsSpan<M>) {
            return value.empty();
        } else if constexpr (std::is_floating_point_v<M>) {
            return Value::real(value) == Value::real(byDefault);
        } else {
            return value == byDefault;
        }
    }

    void integer(std::string_view name, Meaning meaning, std::uint64_t value, bool needed) {
        context_.note(meaning, value);
        if (meaning == Meaning::RowFlags || meaning == Meaning::RecordKinds) {
            if (needed) {
                writeBits(json_.key(name), static_cast<std::uint32_t>(value),
                          meaning == Meaning::RowFlags ? rowFlagNames() : namesOf(RecordKind()));
            }
            return;
        }
        const bool isNamed = meaning != Meaning::Number && (needed || name != "claimed_kind");
        if (const auto word = isNamed ? context_.nameAt(meaning, value) : std::nullopt) {
            json_.member(name, *word);
        } else if (needed) {
            json_.member(name, value);
        }
    }

    template <class M>
    void write(const M& value) {
        if constexpr (kIsOptional<M>) {
            write(*value);
        } else if constexpr (kIsSpan<M>) {
            json_.array([&] {
                for (const auto& element : value) {
                    write(element);
                }
            });
        } else if constexpr (std::is_same_v<M, std::string_view>) {
            writeText(json_, value);
        } else if constexpr (std::is_floating_point_v<M>) {
            writeReal(json_, value);
        } else if constexpr (std::is_integral_v<M>) {
            json_.value(value);
        } else if constexpr (std::is_enum_v<M>) {
            json_.value(nameOf(value));
        } else if constexpr (std::is_same_v<M, Time>) {
            json_.value(value.time_since_epoch().count());
        } else if constexpr (std::is_same_v<M, Micros>) {
            json_.value(value.count());
        } else if constexpr (std::is_same_v<M, Value>) {
            writeValue(json_, context_.slotField(), value, findWords_);
        } else if constexpr (std::is_same_v<M, ClientId> || std::is_same_v<M, EntityId>) {
            writeKey(json_, kSubjectOf<M>, value.value, findWords_);
        } else if constexpr (requires { value.value; }) {
            json_.value(value.value);
        } else {
            json_.object([&] { members(value); });
        }
    }

    JsonWriter& json_;
    const FindWords& findWords_;
    MemberContext context_;
    bool atClient_;
    std::span<const Value> batchValues_; ///< Those of the rows still to be written.
};

} // namespace

void writeRecordMembers(JsonWriter& json, const Record& record, const SideInfo& side,
                        const FindWords& findWords) {
    RecordJsonWriter writer(json, side, findWords);
    std::visit([&](const auto& each) { writer.members(each); }, record);
}

} // namespace syncscope::recorder

#pragma once

// The JSON form of records. It follows the tables of members.hpp, but gives by name what a record
// holds as an index into the game's description, and puts each entity's values in its row.

#include "jsonl/json_fields.hpp"

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/members.hpp>

namespace syncscope::recorder {

/// Writes the members of an object that the caller has opened.
void writeRecordMembers(JsonWriter& json, const Record& record, const SideInfo& side,
                        const FindWords& findWords);

/// What reading a side's records needs and keeps.
struct JsonSide {
    SideInfo info;
    /// The lists of the description that were inferred. There a number is a name, and no index.
    std::vector<const std::vector<Layout>*> inferred;
    bool learnsClient = false; ///< Its records with a null `client` came before it knew its id.
    std::map<const Layout*, FieldsReader> readers;
};

/// Reads all but the time. The record borrows from `arena`.
Record readRecordMembers(JsonObject& json, RecordKind kind, JsonSide& side, JsonReading reading,
                         Arena& arena);

template <class Id>
inline constexpr NameSubject kSubjectOf =
    std::is_same_v<Id, ClientId> ? NameSubject::Client : NameSubject::Entity;

template <class R>
inline constexpr bool kIsBatch = requires(R record) { record.rows; };

/// What a small integer member stands for.
enum class Meaning : std::uint8_t { Number, Layout, Field, Slot, RowFlags, RecordKinds };

/// Follows a record's members in order, as its type or kind says how to read those after it.
class MemberContext {
public:
    explicit MemberContext(const Description& game) : game_(game) {}

    /// Call it before each integer member of `owner`, whose earlier members must be set.
    template <class Owner>
    Meaning meaningOf([[maybe_unused]] const Owner& owner, std::string_view name) {
        if constexpr (std::is_same_v<Owner, Cost>) {
            return meaningInCost(owner.part, name);
        } else if constexpr (std::is_same_v<Owner, Difference>) {
            return Meaning::Slot;
        } else if constexpr (std::is_same_v<Owner, Gap>) {
            return name == "kinds" ? Meaning::RecordKinds : Meaning::Number;
        } else {
            if (name == "type") {
                return among(std::is_same_v<Owner, Intent> ? game_.intents : game_.events);
            }
            return name.ends_with("kind") ? among(game_.kinds)
                   : name == "flags"      ? Meaning::RowFlags
                                          : Meaning::Number;
        }
    }

    /// Call it with the member's value.
    void note(Meaning meaning, std::size_t index);

    /// The name that an index stands for; nothing if the description has none.
    [[nodiscard]] std::optional<std::string> nameAt(Meaning meaning, std::size_t index) const;
    [[nodiscard]] std::size_t indexOf(Meaning meaning, JsonValue name) const;
    /// The layouts that the current member could name.
    [[nodiscard]] const std::vector<Layout>& family() const { return *family_; }
    /// A field's index, where all kinds that have it agree.
    [[nodiscard]] std::uint16_t fieldOfAnyKind(JsonValue name) const;

    /// These throw if the record names none that the description has.
    [[nodiscard]] const Layout& layout() const;
    [[nodiscard]] const Field& slotField() const;

private:
    Meaning among(const std::vector<Layout>& family);
    Meaning meaningInCost(Part part, std::string_view name);

    const Description& game_;
    const std::vector<Layout>* family_ = nullptr;
    std::size_t layout_ = 0;
    std::size_t slot_ = 0;
};

/// Whether a member must be given, because no default would be a safe guess.
template <class M>
bool isNeededMember(std::string_view name, [[maybe_unused]] const M& byDefault) {
    if constexpr (std::is_same_v<M, ClientId>) {
        return byDefault != kNoClient;
    } else if constexpr (std::is_same_v<M, EntityId>) {
        return byDefault != kNoEntity;
    } else if constexpr (std::is_same_v<M, Time> || std::is_same_v<M, Value> ||
                         std::is_same_v<M, Tick> || std::is_same_v<M, IntentSeq> ||
                         std::is_same_v<M, EventId> || std::is_same_v<M, ActionId>) {
        return true;
    } else if constexpr (std::is_enum_v<M>) {
        return std::is_same_v<M, Direction> || std::is_same_v<M, Part> ||
               std::is_same_v<M, Decision> || std::is_same_v<M, ConnectionChange> ||
               std::is_same_v<M, ActionPhase> || std::is_same_v<M, Coverage>;
    } else {
        return name == "bytes" || name == "bits" || name == "slot" || name == "hit" ||
               name == "value" || name == "claimed_tick" || name == "used_tick";
    }
}

} // namespace syncscope::recorder

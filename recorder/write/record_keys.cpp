#include "write/record_keys.hpp"

#include <syncscope/schema/members.hpp>

namespace syncscope::recorder {

/// Replaces the keys of one record. Without an arena it only asks, and leaves lists as they are.
struct RecordKeys::Walk {
    const RecordKeys& keys;
    const Replace& replace;
    Arena* arena;

    template <class T, class Change>
    void changeEach(std::span<const T>& list, Change change) const {
        const std::span<T> changed =
            arena != nullptr && !list.empty() ? arena->allocate<T>(list.size()) : std::span<T>();
        for (std::size_t index = 0; index < list.size(); ++index) {
            T element = list[index];
            change(element, index);
            if (!changed.empty()) {
                std::construct_at(&changed[index], element);
            }
        }
        list = changed.empty() ? list : changed;
    }

    template <class T>
    void ids(T& member) const {
        if constexpr (std::is_same_v<T, EntityId>) {
            member.value =
                member == kNoEntity ? member.value : replace({NameSubject::Entity, member.value});
        } else if constexpr (std::is_same_v<T, ClientId>) {
            if (member != kNoClient) {
                member.value =
                    static_cast<std::uint32_t>(replace({NameSubject::Client, member.value}));
            }
        } else if constexpr (kIsSpan<T>) {
            using Element = typename T::value_type;
            if constexpr (std::is_same_v<Element, EntityId> || HasMembers<Element>) {
                changeEach(member, [this](Element& element, std::size_t) { this->ids(element); });
            }
        } else if constexpr (HasMembers<T>) {
            forEachMember(Of<T>(), [&, this](auto, auto pointer) { this->ids(member.*pointer); });
        }
    }

    void value(std::optional<NameSubject> subject, Value& held) const {
        if (subject && !held.isAbsent() &&
            held.bits != (subject == NameSubject::Text ? 0 : kNoEntity.value)) {
            held.bits = replace({*subject, held.bits});
        }
    }

    void row(const Subjects& layouts, std::size_t layout, std::span<const Value>& values) const {
        changeEach(values,
                   [&](Value& each, std::size_t slot) { value(layouts[layout][slot], each); });
    }

    void batch(std::span<const EntityRow> rows, std::span<const Value>& values) const {
        auto entity = rows.begin();
        std::size_t first = 0; // Of that entity's values.
        changeEach(values, [&](Value& each, std::size_t index) {
            while (index - first == keys.kinds_[entity->kind].size()) {
                first = index;
                ++entity;
            }
            value(keys.kinds_[entity->kind][index - first], each);
        });
    }

    template <class R>
    void operator()(R& record) const {
        ids(record);
        if constexpr (requires { record.rows; }) {
            batch(record.rows, record.values);
        } else if constexpr (std::is_same_v<R, Intent>) {
            row(keys.intents_, record.type, record.values);
            row(keys.kinds_, record.claimedKind, record.claimed);
        } else if constexpr (std::is_same_v<R, Event>) {
            row(keys.events_, record.type, record.values);
        } else if constexpr (std::is_same_v<R, Rewind>) {
            row(keys.kinds_, record.targetKind, record.targetValues);
        } else if constexpr (std::is_same_v<R, Reconcile>) {
            row(keys.kinds_, record.kind, record.start);
            changeEach(record.differences, [&](Difference& difference, std::size_t) {
                value(keys.kinds_[record.kind][difference.slot], difference.predicted);
                value(keys.kinds_[record.kind][difference.slot], difference.server);
            });
        }
    }
};

RecordKeys::Subjects RecordKeys::subjectsOf(const std::vector<Layout>& layouts) {
    Subjects all;
    for (const Layout& layout : layouts) {
        auto& subjects = all.emplace_back();
        for (const Field& field : layout.fields) {
            // A number that labels an entity is an id too, such as that of its player's account.
            const bool isId = field.type == FieldType::Entity ||
                              (field.type == FieldType::Integer && field.role == Role::Label);
            subjects.resize(subjects.size() + field.count,
                            field.type == FieldType::Text ? std::optional(NameSubject::Text)
                            : isId                        ? std::optional(NameSubject::Entity)
                                                          : std::nullopt);
        }
    }
    return all;
}

RecordKeys::RecordKeys(const Description& description)
    : kinds_(subjectsOf(description.kinds)), intents_(subjectsOf(description.intents)),
      events_(subjectsOf(description.events)) {}

void RecordKeys::forEach(const Record& record, const std::function<void(NameKey)>& visit) const {
    const Replace same = [&](NameKey key) {
        visit(key);
        return key.second;
    };
    Record copy = record;
    std::visit(Walk{*this, same, nullptr}, copy);
}

Record RecordKeys::replaced(Record record, Arena& arena, const Replace& replace) const {
    std::visit(Walk{*this, replace, &arena}, record);
    return record;
}

} // namespace syncscope::recorder

#pragma once

#include <syncscope/schema/arena.hpp>
#include <syncscope/schema/rows.hpp>

#include <functional>

namespace syncscope::recorder {

/// An entity's id, a client's id or a text value: what a NameEntry gives words to.
using NameKey = std::pair<NameSubject, std::uint64_t>;

inline NameKey nameKeyOf(const NameEntry& entry) {
    return {entry.subject, entry.key};
}

/// Finds the keys that a side's records use, in their members and in their rows. What stands for
/// nothing (no entity, no client, the empty text, an absent value) is no key, and a NameEntry uses
/// none. The records must fit the description.
class RecordKeys {
public:
    using Replace = std::function<std::uint64_t(NameKey)>;

    explicit RecordKeys(const Description& description);

    void forEach(const Record& record, const std::function<void(NameKey)>& visit) const;

    /// The record with other keys. It borrows from `record` and from `arena`.
    [[nodiscard]] Record replaced(Record record, Arena& arena, const Replace& replace) const;

private:
    struct Walk;
    /// For each layout, what each of its slots holds a key of.
    using Subjects = std::vector<std::vector<std::optional<NameSubject>>>;

    static Subjects subjectsOf(const std::vector<Layout>& layouts);

    Subjects kinds_;
    Subjects intents_;
    Subjects events_;
};

} // namespace syncscope::recorder

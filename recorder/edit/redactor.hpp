#pragma once

#include "edit/text_scrubber.hpp"
#include "write/record_keys.hpp"

#include <syncscope/recorder/match.hpp>

#include <unordered_map>

namespace syncscope::recorder {

/// Takes out of a clip what could identify a player: names, addresses, text values, and the ids and
/// hashes that follow from them. What was equal stays equal, so the clip analyses the same.
class Redactor {
public:
    /// `keys` are all that the clip uses, in the order of their first use.
    Redactor(const Match& match, std::span<const NameKey> keys);

    void redact(Piece& piece);
    /// A record of the piece that was redacted last; nothing if it is left out. The result borrows
    /// from `record`, from `arena` and from this.
    [[nodiscard]] std::optional<Record> redacted(const Record& record, Arena& arena);

private:
    void renumber(std::span<const NameKey> keys, const std::set<std::uint64_t>& telling);
    [[nodiscard]] std::uint64_t newKey(NameKey key) const;

    TextScrubber scrubber_;
    std::optional<RecordKeys> keys_;
    /// Clients and entities share these, so an entity with its client's id keeps that.
    std::map<std::uint64_t, std::uint64_t> ids_;
    std::map<std::uint64_t, std::string> texts_; ///< What stands in for each.
    std::map<std::string, std::string> labels_;
    std::unordered_map<std::uint32_t, std::uint32_t> viewHashes_;
};

} // namespace syncscope::recorder

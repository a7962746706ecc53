#pragma once

#include <syncscope/recorder/match.hpp>

#include <set>

namespace syncscope::recorder {

/// Takes players' names and addresses out of a match: from connections, and from free text.
class Redactor {
public:
    explicit Redactor(const Match& match);

    void redact(SideInfo& side) const;
    /// The result borrows from `record` and from `arena`.
    [[nodiscard]] Record redacted(const Record& record, Arena& arena) const;

private:
    [[nodiscard]] std::string scrubbed(std::string_view text) const;

    /// In lower case.
    std::set<std::string> secrets_;
};

} // namespace syncscope::recorder

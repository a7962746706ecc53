#pragma once

#include <syncscope/recorder/timeline.hpp>
#include <syncscope/schema/rows.hpp>

namespace syncscope::recorder {

/// Finds which of the server's states a client's values came from. Each value that changes votes
/// for the states that had it, so a wrong field or entity is outvoted, and stays wrong.
class StateMatcher {
public:
    struct Candidate {
        MatchTime time;
        Tick tick;
        const ServerState* state = nullptr; ///< Either may be null.
        const Snapshot* snapshot = nullptr;
    };

    struct Sample {
        std::span<const EntityRow> rows{};
        std::span<const Value> values{};
        std::optional<IntentSeq> lastIntent{};
        std::optional<std::uint32_t> viewHash{};
        bool predicted = false; ///< Only predicted fields count, and only if they are equal.
    };

    struct Fit {
        /// Those that fit best, ascending: several where nothing changed, and none if too little
        /// agrees with any.
        std::vector<std::size_t> candidates{};
        bool disputed = false; ///< Some values say otherwise.
    };

    /// The candidates ascend by time.
    StateMatcher(const RowReader& rows, std::vector<Candidate> candidates)
        : rows_(rows), candidates_(std::move(candidates)), entities_(candidates_.size()) {}

    [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

    /// Among the candidates around a moment.
    [[nodiscard]] Fit match(const Sample& sample, MatchTime expected);

private:
    struct Ballot;

    [[nodiscard]] Ballot vote(const Sample& sample, MatchTime expected, Micros reach);
    void voteOnEntity(EntityView entity, bool predicted, Ballot& ballot);
    [[nodiscard]] const EntityView* find(std::size_t candidate, const EntityRow& row);

    const RowReader& rows_;
    std::vector<Candidate> candidates_;
    std::vector<std::vector<EntityView>> entities_; ///< Of each candidate by id, once needed.
};

} // namespace syncscope::recorder

#pragma once

#include "analysis/causes/inquiry.hpp"

#include <deque>
#include <map>
#include <set>

namespace syncscope::recorder::causes {

/// One false bug costs more than a miss, so a detector says how sure it is.
enum class Certainty : std::uint8_t {
    Hint,   ///< It counts only beside a firm occurrence, whose start it may move earlier.
    Likely, ///< Several in a row make a firm one.
    Firm,
};

/// One sighting of a cause.
struct Occurrence {
    Cause cause = Cause::Unexplained;
    Certainty certainty = Certainty::Firm;
    TickRange ticks;
    MatchTime time;
    EntityId entity = kNoEntity;
    double size = 0;
    std::string unit;
    double impact = 1;      ///< 1 is a glitch that a player would just notice.
    bool continues = false; ///< It only prolongs one that was reported before.
    std::string text;       ///< It follows "Client 3, tick 8121: ".
    std::vector<Evidence> evidence;
    std::optional<IntentRef> intent;
    std::optional<Tick> judgedAt;
};

/// Gathers occurrences into episodes as they come, and episodes into findings at the end. It keeps
/// the texts of one occurrence an episode.
class Ledger {
public:
    explicit Ledger(const Match& match) : match_(match) {}

    void add(const Inquiry& inquiry, Occurrence occurrence,
             const std::optional<Correction>& correction = std::nullopt);

    [[nodiscard]] Diagnosis close(const DiagnosisOptions& options) &&;

private:
    struct Episode {
        ClientId client;
        Occurrence told;
        TickRange ticks;
        std::size_t occurrences = 0;
        std::size_t likely = 0;
        std::size_t corrections = 0;
        double impact = 0;
        bool firm = false;
        std::optional<std::size_t> root; ///< The episode that it follows from.
    };

    using Key = std::pair<ClientId, Cause>;

    void retire(Episode& episode);
    [[nodiscard]] bool mayHaveRoot(const Episode& episode) const;
    void followErrors(ClientId client, Occurrence& occurrence, Episode& episode);
    void trustRepeats();
    void blameCounters();
    void joinConsequences();
    [[nodiscard]] std::optional<std::size_t>
    leaderOf(const Episode& episode, const std::map<Key, std::vector<std::size_t>>& firm) const;
    [[nodiscard]] std::size_t rootOf(std::size_t episode) const;
    [[nodiscard]] Finding findingOf(const std::vector<std::size_t>& members) const;

    const Match& match_;
    std::deque<Episode> episodes_;
    std::map<Key, std::size_t> latest_;
    std::map<Key, std::multiset<double>> worstImpacts_; ///< Of retired episodes that stand alone.
    /// For each client, the ticks through which its prediction was wrong up to its last correction.
    std::map<ClientId, TickRange> standingErrors_;
    std::vector<std::pair<Correction, std::size_t>> corrections_; ///< Each with its episode.
};

} // namespace syncscope::recorder::causes

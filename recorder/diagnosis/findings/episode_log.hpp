#pragma once

#include "diagnosis/rules/rule.hpp"

#include <deque>
#include <set>

namespace syncscope::recorder::diagnosis {

/// How far a cause is established.
enum class Standing : std::uint8_t { None, Suspected, Established };

/// Occurrences, counted by their certainty.
struct Sightings {
    std::size_t likely = 0;
    std::size_t clear = 0;
    std::size_t firm = 0;

    [[nodiscard]] std::size_t all() const { return likely + clear + firm; }
    [[nodiscard]] bool suffice() const {
        return firm > 0 || clear >= kClearSightings || likely + clear >= kLikelySightings;
    }
    Sightings& operator+=(const Sightings& other) {
        likely += other.likely;
        clear += other.clear;
        firm += other.firm;
        return *this;
    }
};

/// Occurrences of one cause for one client, with no long pause between them.
struct Episode {
    /// Those of its occurrences that are in one family of fields.
    struct Strand {
        std::string family;
        std::size_t sightings = 0;
        std::shared_ptr<const Occurrence> told;
    };

    ClientId client;
    Cause cause = Cause::Unexplained;
    bool guess = false;
    TickRange ticks;
    std::vector<Strand> strands; ///< The first has the most sightings.
    std::map<std::string_view, Sightings> variants;
    Sightings undoubted;
    Sightings doubted;
    std::array<std::size_t, 2>
        counts{}; ///< Of those that are not `background`, and those that are.
    std::array<double, 2> impacts{};
    std::size_t mispredictions = 0;
    std::size_t corrections = 0;

    [[nodiscard]] const Occurrence& told() const { return *strands.front().told; }
    [[nodiscard]] Standing standing() const;
};

/// Whether an occurrence tells of its cause better than another.
bool tellsBetter(const Occurrence& candidate, const Occurrence& told);

/// Gathers occurrences into episodes as they come. It keeps the words of few of them.
class EpisodeLog {
public:
    void add(const AnalysisWindow& window, Occurrence occurrence);

    std::deque<Episode> episodes;
    std::deque<std::pair<Correction, std::size_t>> corrections; ///< Each with its episode.

private:
    using Key = std::tuple<ClientId, Cause, bool>;

    void retire(const AnalysisWindow& window, Episode& episode);
    [[nodiscard]] bool mayHaveRoot(const AnalysisWindow& window, const Episode& episode) const;
    void followErrors(Occurrence& occurrence, Episode& episode);

    std::map<Key, std::size_t> latest_;
    std::map<Key, std::multiset<double>> worstSizes_; ///< Of retired episodes that stand alone.
    /// For each client, the ticks through which its prediction was wrong up to its last correction.
    std::map<ClientId, TickRange> standingErrors_;
};

/// Joins a round's episodes to their roots, and words the findings. It fills in those, unranked,
/// and the corrections.
Diagnosis groupEpisodes(const Match& match, const EpisodeLog& log, const DiagnosisOptions& options);

} // namespace syncscope::recorder::diagnosis

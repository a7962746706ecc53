#pragma once

#include "diagnosis/facts/state_pairs.hpp"
#include "diagnosis/findings/episode_log.hpp"

namespace syncscope::recorder::diagnosis {

/// Which sides cannot be joined to the others, as far as their summaries show.
struct SideFits {
    explicit SideFits(const Match& match);

    std::map<SideId, Misfit> misfits;
    /// The server's ticks or clock go back after this, so that nothing later is judged.
    MatchTime until = kAllTime.last;
};

/// Takes a round through the four stages, a window at a time. A copy goes on by itself.
class Diagnoser {
public:
    enum class Depth : std::uint8_t { Model, Findings };

    Diagnoser(const Match& match, DiagnosisOptions options, Depth depth = Depth::Findings);

    /// Sees the facts of each client and window, at either depth, before any rule does.
    std::function<void(const Facts&)> observer;

    /// Judges the windows that end by a moment. If it is cancelled, that is between two windows.
    void advance(const Match& match, const SideFits& fits, MatchTime until,
                 const Progress& progress);
    /// At the depth of the model, it has only the netcode and the misfits.
    [[nodiscard]] Diagnosis result(const Match& match, const SideFits& fits) const;

    /// Everything before this has been judged.
    [[nodiscard]] MatchTime judgedUntil() const { return next_; }

private:
    void judgeWindow(RecordIndex& index, const SideFits& fits, TimeRange window,
                     const std::vector<ClientId>& clients);
    void judgePiece(const AnalysisWindow& window);
    void listUnjudged(const AnalysisWindow& window, bool atRoundChange = false);
    [[nodiscard]] bool isAsked(ClientId client) const;

    DiagnosisOptions options_;
    Depth depth_;
    MatchTime origin_;
    MatchTime next_;
    NetcodeModel model_;
    std::map<ClientId, Memory> memories_; ///< The match's own is kNoClient's.
    std::map<ClientId, PairTally> pairTallies_;
    EpisodeLog log_;
};

} // namespace syncscope::recorder::diagnosis

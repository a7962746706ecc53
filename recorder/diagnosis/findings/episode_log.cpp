#include "diagnosis/findings/episode_log.hpp"

#include "diagnosis/findings/wording.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

void addToStrand(Episode& episode, std::string family, Occurrence occurrence) {
    auto strand = std::ranges::find(episode.strands, family, &Episode::Strand::family);
    if (strand == episode.strands.end()) {
        strand = episode.strands.insert(strand, {.family = std::move(family)});
    }
    strand->sightings += occurrence.certainty == Certainty::Hint || occurrence.continues ? 0 : 1;
    if (!strand->told || tellsBetter(occurrence, *strand->told)) {
        strand->told = std::make_shared<const Occurrence>(std::move(occurrence));
    }
    if (strand->sightings > episode.strands.front().sightings) {
        std::swap(*strand, episode.strands.front());
    }
}

} // namespace

Standing Episode::standing() const {
    Sightings all = undoubted;
    all += doubted;
    return undoubted.suffice()              ? Standing::Established
           : all.suffice() || all.clear > 0 ? Standing::Suspected
                                            : Standing::None;
}

bool tellsBetter(const Occurrence& candidate, const Occurrence& told) {
    if (candidate.worsens && told.worsens) {
        return candidate.size > told.size;
    }
    if (candidate.continues != told.continues || candidate.background != told.background) {
        return std::pair(candidate.continues, candidate.background) <
               std::pair(told.continues, told.background);
    }
    if (!ruleOf(told.cause).isFault()) {
        return candidate.unit == told.unit && candidate.size != told.size
                   ? candidate.size > told.size
                   : candidate.impact > told.impact;
    }
    // Later occurrences of a fault may follow from the first.
    const auto rankOf = [](const Occurrence& each) {
        return std::tuple(each.certainty == Certainty::Hint, !each.doubt.empty(), each.ticks.first);
    };
    return rankOf(candidate) < rankOf(told);
}

void EpisodeLog::add(const AnalysisWindow& window, Occurrence occurrence) {
    occurrence.ticks.last = std::max(occurrence.ticks.first, occurrence.ticks.last);
    // A glitch's size comes from a stranger's file, and findings are sorted by its impact.
    constexpr double kMostImpact = 1000;
    occurrence.impact =
        std::isnan(occurrence.impact) ? 1 : std::clamp(occurrence.impact, 0.0, kMostImpact);
    occurrence.size = std::isfinite(occurrence.size) ? occurrence.size : 0;

    const Rule& rule = ruleOf(occurrence.cause);
    const ClientId client = occurrence.client.value_or(window.client);
    const std::int64_t pause =
        window.ticksIn(rule.pause.value_or(rule.isFault() ? kFaultPause : kOtherPause));
    const auto [latest, first] =
        latest_.try_emplace({client, occurrence.cause, occurrence.guess}, 0);
    if (first || !episodes[latest->second].ticks.overlaps(
                     {occurrence.ticks.first - pause, occurrence.ticks.last + pause})) {
        if (!first) {
            retire(window, episodes[latest->second]);
        }
        latest->second = episodes.size();
        episodes.push_back({.client = client,
                            .cause = occurrence.cause,
                            .guess = occurrence.guess,
                            .ticks = occurrence.ticks});
    }
    Episode& episode = episodes[latest->second];
    episode.ticks = {std::min(episode.ticks.first, occurrence.ticks.first),
                     std::max(episode.ticks.last, occurrence.ticks.last)};
    if (occurrence.mispredicted) {
        followErrors(occurrence, episode);
        ++episode.mispredictions;
    }
    if (occurrence.correction) {
        ++episode.corrections;
        corrections.emplace_back(*occurrence.correction, latest->second);
    }
    Sightings& sightings = occurrence.doubt.empty() ? episode.undoubted : episode.doubted;
    sightings.firm += occurrence.certainty == Certainty::Firm ? 1 : 0;
    if (!occurrence.continues) {
        ++episode.counts[occurrence.background ? 1 : 0];
        episode.impacts[occurrence.background ? 1 : 0] += occurrence.impact;
        sightings.likely += occurrence.certainty == Certainty::Likely ? 1 : 0;
        sightings.clear += occurrence.certainty == Certainty::Clear ? 1 : 0;
    }
    if (!occurrence.variant.empty()) {
        episode.variants[occurrence.variant] +=
            {.likely = occurrence.certainty == Certainty::Likely ? 1U : 0U,
             .clear = occurrence.certainty == Certainty::Clear ? 1U : 0U,
             .firm = occurrence.certainty == Certainty::Firm ? 1U : 0U};
    }
    std::string family = occurrence.field ? familyOf(window.match, *occurrence.field) : "";
    addToStrand(episode, std::move(family), std::move(occurrence));
}

/// Whether a cause that this one may follow from has been seen about its start, or since.
bool EpisodeLog::mayHaveRoot(const AnalysisWindow& window, const Episode& episode) const {
    const Tick since = episode.ticks.first - window.ticksIn(2s);
    for (const Rule& root : rules()) {
        for (const ClientId client : {episode.client, kNoClient}) {
            const auto seen = std::ranges::count(root.leadsTo, episode.cause) > 0
                                  ? latest_.find({client, root.cause, false})
                                  : latest_.end();
            if (seen != latest_.end() && episodes[seen->second].ticks.last >= since) {
                return true;
            }
        }
    }
    return false;
}

/// What is no fault is told by its worst episode, so one that many others outdo needs no evidence.
/// In a match of hours, that is most of the log's memory.
void EpisodeLog::retire(const AnalysisWindow& window, Episode& episode) {
    constexpr std::size_t kRivals = 64;
    const Occurrence& told = episode.told();
    if (ruleOf(episode.cause).isFault()) {
        return;
    }
    std::multiset<double>& worst = worstSizes_[{episode.client, episode.cause, told.background}];
    if (worst.size() == kRivals && told.size < *worst.begin()) {
        Occurrence brief = told;
        brief.evidence = std::vector<Citation>();
        brief.text = "one of many such.";
        episode.strands.front().told = std::make_shared<const Occurrence>(std::move(brief));
    } else if (!episode.guess && !told.continues && !mayHaveRoot(window, episode)) {
        worst.insert(told.size);
        if (worst.size() > kRivals) {
            worst.erase(worst.begin());
        }
    }
}

/// While one error stands, another that begins cannot be seen. So a divergence that shows right
/// after a correction began at any tick of that error, and the middle is the best guess.
void EpisodeLog::followErrors(Occurrence& occurrence, Episode& episode) {
    const auto [standing, first] = standingErrors_.try_emplace(episode.client, occurrence.ticks);
    const bool unbroken = !first && occurrence.ticks.first == standing->second.last + 1;
    const Tick since = unbroken ? standing->second.first : occurrence.ticks.first;
    if (unbroken && occurrence.cause == Cause::RulesDiverge && episode.mispredictions == 0) {
        episode.ticks.first =
            std::min(episode.ticks.first, since + (occurrence.ticks.first - since) / 2);
        occurrence.text +=
            say(" Another error hides whether it began earlier, from tick {} on.", since.value);
    }
    standing->second = {since, occurrence.ticks.last};
}

} // namespace syncscope::recorder::diagnosis

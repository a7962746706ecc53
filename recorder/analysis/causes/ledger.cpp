#include "analysis/causes/ledger.hpp"

#include "analysis/causes/precedence.hpp"

#include <cmath>

namespace syncscope::recorder::causes {
namespace {

using enum Cause;

/// Occurrences that are no farther apart are one episode.
Micros pauseOf(Cause cause) {
    if (cause == ActionOrphaned || cause == ChangeNeverRepaired || cause == CorrectionSkipped ||
        cause == RewindMismatch) {
        return 8s;
    }
    return isFault(cause) ? 1s : 250ms;
}

TickRange spanning(TickRange a, TickRange b) {
    return {std::min(a.first, b.first), std::max(a.last, b.last)};
}

} // namespace

void Ledger::add(const Inquiry& inquiry, Occurrence occurrence,
                 const std::optional<Correction>& correction) {
    occurrence.ticks.last = std::max(occurrence.ticks.first, occurrence.ticks.last);
    // A glitch's size comes from a stranger's file, and findings are sorted by its impact.
    constexpr double kMostImpact = 1000;
    occurrence.impact =
        std::isnan(occurrence.impact) ? 1 : std::clamp(occurrence.impact, 0.0, kMostImpact);

    const std::int64_t pause = ticksOfSpan(match_, pauseOf(occurrence.cause));
    const auto [latest, first] = latest_.try_emplace({inquiry.client, occurrence.cause}, 0);
    if (first || !episodes_[latest->second].ticks.overlaps(
                     {occurrence.ticks.first - pause, occurrence.ticks.last + pause})) {
        if (!first) {
            retire(episodes_[latest->second]);
        }
        latest->second = episodes_.size();
        episodes_.push_back(
            {.client = inquiry.client, .told = occurrence, .ticks = occurrence.ticks});
    }
    Episode& episode = episodes_[latest->second];
    episode.ticks = spanning(episode.ticks, occurrence.ticks);
    if (correction) {
        followErrors(inquiry.client, occurrence, episode);
    }
    if (!occurrence.continues) {
        ++episode.occurrences;
        episode.impact += occurrence.impact;
        episode.likely += occurrence.certainty == Certainty::Likely ? 1 : 0;
    }
    episode.firm = episode.firm || occurrence.certainty == Certainty::Firm ||
                   episode.likely >= kLikelyToBeFirm;
    if (correction) {
        ++episode.corrections;
        corrections_.emplace_back(*correction, latest->second);
    }
    if (tellsBetter(occurrence, episode.told)) {
        episode.told = std::move(occurrence);
    }
}

/// Whether a cause that this one may follow from has been seen about its start, or since.
bool Ledger::mayHaveRoot(const Episode& episode) const {
    const Tick since = episode.ticks.first - ticksOfSpan(match_, 2s);
    for (const auto& [root, followers] : consequenceTable()) {
        for (const ClientId client : {episode.client, kNoClient}) {
            const auto seen = latest_.find({client, root});
            if (seen != latest_.end() && episodes_[seen->second].ticks.last >= since &&
                std::ranges::count(followers, episode.told.cause) > 0) {
                return true;
            }
        }
    }
    return false;
}

/// What is no fault is told by its worst episode, so one that many others outdo needs no evidence.
/// In a match of hours, that is most of the ledger's memory.
void Ledger::retire(Episode& episode) {
    constexpr std::size_t kRivals = 64;
    if (isFault(episode.told.cause)) {
        return;
    }
    std::multiset<double>& worst = worstImpacts_[{episode.client, episode.told.cause}];
    if (worst.size() == kRivals && episode.told.impact <= *worst.begin()) {
        episode.told.evidence = std::vector<Evidence>();
        episode.told.text.shrink_to_fit();
    } else if (episode.firm && !episode.told.continues && !mayHaveRoot(episode)) {
        worst.insert(episode.told.impact);
        if (worst.size() > kRivals) {
            worst.erase(worst.begin());
        }
    }
}

/// While one error stands, another that begins cannot be seen. So a divergence that shows right
/// after a correction began at any tick of that error, and the middle is the best guess.
void Ledger::followErrors(ClientId client, Occurrence& occurrence, Episode& episode) {
    const auto [standing, first] = standingErrors_.try_emplace(client, occurrence.ticks);
    const bool unbroken = !first && occurrence.ticks.first == standing->second.last + 1;
    const Tick since = unbroken ? standing->second.first : occurrence.ticks.first;
    if (unbroken && occurrence.cause == RulesDiverge && episode.corrections == 0) {
        episode.ticks.first =
            std::min(episode.ticks.first, since + (occurrence.ticks.first - since) / 2);
        occurrence.text += fmt::format(
            " Another error hides whether it began earlier, from tick {} on.", since.value);
        episode.told = episode.told.certainty == Certainty::Hint || episode.occurrences == 0
                           ? occurrence
                           : episode.told;
    }
    standing->second = {since, occurrence.ticks.last};
}

} // namespace syncscope::recorder::causes

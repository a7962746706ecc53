// Closes the ledger: joins episodes to their roots, and words the findings.

#include "analysis/causes/detectors.hpp"
#include "analysis/causes/precedence.hpp"

#include <algorithm>
#include <utility>

namespace syncscope::recorder::causes {
namespace {

using enum Cause;

/// Trouble at a power of two is blamed on the counter if chance would put it there less often.
constexpr double kWrapChance = 0.001;

bool outranks(const Finding& a, const Finding& b) {
    return std::pair(isFault(a.cause), a.impact) > std::pair(isFault(b.cause), b.impact);
}

} // namespace

/// Doubtful sightings that are far apart still make a fault, if they are much of what goes wrong.
void Ledger::trustRepeats() {
    constexpr std::size_t kOneIn = 5;
    std::map<ClientId, std::size_t> corrections;
    std::map<Key, std::size_t> likely;
    for (const Episode& episode : episodes_) {
        corrections[episode.client] += episode.corrections;
        likely[{episode.client, episode.told.cause}] +=
            std::min(episode.likely, episode.corrections);
    }
    for (Episode& episode : episodes_) {
        const std::size_t sightings = likely[{episode.client, episode.told.cause}];
        episode.firm = episode.firm || (episode.likely > 0 && sightings >= kLikelyToBeFirm &&
                                        kOneIn * sightings >= corrections[episode.client]);
    }
}

/// A bug whose episodes each begin where a counter passes a power of two is that counter's.
void Ledger::blameCounters() {
    constexpr std::size_t kEpisodesTried = 3;
    std::map<Key, std::vector<Episode*>> bugs;
    for (Episode& episode : episodes_) {
        const Cause cause = episode.told.cause;
        if (episode.firm && !episode.root && classOf(cause) == CauseClass::Bug &&
            cause != CounterWrap) {
            bugs[{episode.client, cause}].push_back(&episode);
        }
    }
    for (const auto& [key, episodes] : bugs) {
        double chance = 1;
        std::string where;
        for (std::size_t index = 0;
             index < std::min(episodes.size(), kEpisodesTried) && chance > kWrapChance; ++index) {
            const auto wrap = wrapNear(match_, key.first, episodes[index]->ticks.first, key.second);
            if (!wrap) {
                break;
            }
            chance *= wrap->chance;
            where = where.empty() ? wrap->text : where;
        }
        for (Episode* episode : chance <= kWrapChance ? episodes : std::vector<Episode*>()) {
            episode->told.cause = CounterWrap;
            episode->told.text +=
                fmt::format(" This {} first shows where {}.", causeName(key.second), where);
        }
    }
}

std::optional<std::size_t>
Ledger::leaderOf(const Episode& episode,
                 const std::map<Key, std::vector<std::size_t>>& firm) const {
    // A root may be seen a moment after what follows from it, and its effects outlast it.
    // A blend is dated by its jump, which the screen shows well after.
    const std::int64_t early =
        ticksOfSpan(match_, episode.told.cause == TeleportBlended ? 1s : 100ms) + 1;
    for (const auto& [root, followers] : consequenceTable()) {
        if (std::ranges::count(followers, episode.told.cause) == 0) {
            continue;
        }
        const std::int64_t lasting = ticksOfSpan(match_, root == Stall ? 500ms : 1500ms);
        for (const ClientId client : {episode.client, kNoClient}) {
            const auto found = firm.find({client, root});
            if (found == firm.end()) {
                continue;
            }
            const auto after = std::ranges::upper_bound(
                found->second, episode.ticks.first + early, {},
                [&](std::size_t each) { return episodes_[each].ticks.first; });
            if (after != found->second.begin() &&
                episode.ticks.first <= episodes_[*(after - 1)].ticks.last + lasting) {
                return *(after - 1);
            }
        }
    }
    return std::nullopt;
}

void Ledger::joinConsequences() {
    std::map<Key, std::vector<std::size_t>> firm;
    for (std::size_t index = 0; index < episodes_.size(); ++index) {
        if (episodes_[index].firm) {
            firm[{episodes_[index].client, episodes_[index].told.cause}].push_back(index);
        }
    }
    for (auto& [key, indices] : firm) {
        std::ranges::stable_sort(indices, {},
                                 [&](std::size_t each) { return episodes_[each].ticks.first; });
    }
    for (Episode& episode : episodes_) {
        episode.root = leaderOf(episode, firm);
        // What is too doubtful to stand alone belongs to the same fault once that is established.
        const auto same = firm.find({episode.client, episode.told.cause});
        if (!episode.root && !episode.firm && same != firm.end() &&
            (episode.likely > 0 ||
             episodes_[same->second.front()].ticks.first < episode.ticks.first)) {
            episode.root = same->second.front();
        }
    }
}

std::size_t Ledger::rootOf(std::size_t episode) const {
    while (episodes_[episode].root) {
        episode = *episodes_[episode].root;
    }
    return episode;
}

Finding Ledger::findingOf(const std::vector<std::size_t>& members) const {
    const Episode* told = &episodes_[rootOf(members.front())];
    Finding finding{.cause = told->told.cause, .client = told->client, .occurrences = 0};
    std::map<Cause, std::size_t> followers;
    Tick last = told->ticks.last;
    for (const std::size_t index : members) {
        const Episode& episode = episodes_[index];
        finding.corrections += episode.corrections;
        finding.impact += episode.impact;
        last = std::max(last, episode.ticks.last);
        if (episode.told.cause == finding.cause) {
            finding.occurrences += episode.occurrences;
            finding.episodes.push_back(episode.ticks);
        } else if (episode.firm && episode.told.cause != Unexplained) {
            ++followers[episode.told.cause];
        }
        if (!episode.root && tellsBetter(episode.told, told->told)) {
            told = &episode;
        }
    }
    if (finding.episodes.empty()) {
        finding.episodes.push_back(told->ticks); // The filter kept only what follows from it.
    }
    std::ranges::sort(finding.episodes, {}, &TickRange::first);
    finding.ticks = {finding.episodes.front().first, last};
    finding.occurrences = std::max<std::size_t>(finding.occurrences, 1);

    const Occurrence& occurrence = told->told;
    finding.tick = occurrence.ticks.first;
    finding.time = occurrence.time;
    finding.entity = occurrence.entity;
    finding.size = occurrence.size;
    finding.unit = occurrence.unit;
    finding.evidence = occurrence.evidence;
    finding.intent = occurrence.intent;
    finding.judgedAt = occurrence.judgedAt;
    finding.summary = fmt::format(
        "{}, tick {}: {}",
        finding.client == kNoClient ? "Server" : fmt::format("Client {}", finding.client.value),
        finding.tick.value, occurrence.text);
    const char* separator = " It also led to: ";
    for (const auto& [cause, count] : followers) {
        finding.summary += std::exchange(separator, ", ") + std::string(causeName(cause));
    }
    finding.summary += followers.empty() ? "" : ".";
    return finding;
}

Diagnosis Ledger::close(const DiagnosisOptions& options) && {
    trustRepeats();
    joinConsequences();
    blameCounters();
    const auto asked = [&](TickRange ticks) {
        return !options.ticks || options.ticks->overlaps(ticks);
    };

    std::map<Key, std::vector<std::size_t>> groups;
    for (Episode& episode : episodes_) {
        if (!episode.root && !episode.firm && episode.corrections > 0) {
            episode.told.cause = Unexplained;
            episode.told.text +=
                " It happened too seldom, or from too unsure a start, to call it a bug.";
            episode.firm = true;
        }
    }
    for (std::size_t index = 0; index < episodes_.size(); ++index) {
        const Episode& root = episodes_[rootOf(index)];
        const bool wanted = options.classes.empty() ||
                            std::ranges::count(options.classes, classOf(root.told.cause)) > 0;
        if (root.firm && wanted && asked(episodes_[index].ticks)) {
            groups[{root.client, root.told.cause}].push_back(index);
        }
    }

    Diagnosis diagnosis;
    for (const auto& [key, members] : groups) {
        diagnosis.findings.push_back(findingOf(members));
    }
    std::ranges::stable_sort(diagnosis.findings, outranks);
    std::map<Key, std::size_t> ranks;
    for (const Finding& finding : diagnosis.findings) {
        ranks.emplace(Key{finding.client, finding.cause}, ranks.size());
    }
    for (auto& [correction, episode] : corrections_) {
        const Episode& root = episodes_[rootOf(episode)];
        correction.cause = root.told.cause;
        if (const auto rank = ranks.find({root.client, root.told.cause}); rank != ranks.end()) {
            correction.finding = rank->second;
        }
        if (asked({correction.tick, correction.tick})) {
            diagnosis.corrections.push_back(correction);
        }
    }
    std::ranges::stable_sort(diagnosis.corrections, {}, &Correction::time);
    return diagnosis;
}

} // namespace syncscope::recorder::causes

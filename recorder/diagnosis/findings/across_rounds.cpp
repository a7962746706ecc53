#include "diagnosis/findings/across_rounds.hpp"

#include "diagnosis/rules/rule.hpp"

#include <fmt/format.h>

#include <set>

namespace syncscope::recorder::diagnosis {
namespace {

/// As within a round: a fault by its first sure occurrence, and anything else by its worst.
bool tellsOfAllRounds(const Finding& later, const Finding& told) {
    if (later.suspect != told.suspect) {
        return told.suspect;
    }
    return !ruleOf(told.cause).isFault() && later.unit == told.unit && later.size > told.size;
}

void addRound(Finding& finding, Finding later) {
    if (tellsOfAllRounds(later, finding)) {
        std::swap(finding, later);
    }
    finding.occurrences += later.occurrences;
    finding.corrections += later.corrections;
    finding.impact += later.impact;
    std::ranges::copy(later.otherEpisodes, std::back_inserter(finding.otherEpisodes));
    for (const TickRange ticks : later.episodes) {
        finding.otherEpisodes.push_back({later.round, ticks});
    }
}

void nameOtherRounds(Finding& finding) {
    std::ranges::stable_sort(finding.otherEpisodes, {}, &RoundTicks::round);
    std::set<std::size_t> rounds;
    for (const RoundTicks& each : finding.otherEpisodes) {
        rounds.insert(each.round);
    }
    if (rounds.size() == 1) {
        finding.summary += fmt::format(" It also happens in round {}.", *rounds.begin());
    } else if (!rounds.empty()) {
        finding.summary += fmt::format(" It also happens in {} other rounds, from {} to {}.",
                                       rounds.size(), *rounds.begin(), *rounds.rbegin());
    }
}

void addNotes(Diagnosis& all, const Diagnosis& round) {
    const auto addNew = [](std::vector<std::string>& known, const std::vector<std::string>& more) {
        for (const std::string& sentence : more) {
            if (std::ranges::count(known, sentence) == 0) {
                known.push_back(sentence);
            }
        }
    };
    addNew(all.limits, round.limits);
    addNew(all.misfits, round.misfits);
    for (const NetcodeTrait& trait : round.netcode) {
        const auto known = std::ranges::find(all.netcode, trait.name, &NetcodeTrait::name);
        // These are what a round shows that is too short to show anything.
        const auto isBlank = [](const NetcodeTrait& each) {
            return each.value == "unknown" || each.value == "exact";
        };
        if (known == all.netcode.end()) {
            all.netcode.push_back(trait);
        } else if (isBlank(*known) && trait.value != "unknown") {
            *known = trait;
        }
    }
    all.correctionsRecorded = all.correctionsRecorded || round.correctionsRecorded;
    all.mispredictions += round.mispredictions;
}

} // namespace

Diagnosis joinRounds(std::vector<Diagnosis> rounds, const std::vector<CauseClass>& classes) {
    using Key = std::pair<ClientId, Cause>;
    Diagnosis all;
    std::map<Key, Finding> findings;
    std::vector<std::pair<Correction, std::optional<Key>>> corrections;
    for (Diagnosis& round : rounds) {
        addNotes(all, round);
        for (const Correction& each : round.corrections) {
            const Finding* finding = each.finding ? &round.findings[*each.finding] : nullptr;
            corrections.emplace_back(each, finding != nullptr
                                               ? std::optional(Key{finding->client, finding->cause})
                                               : std::nullopt);
        }
        for (Finding& finding : round.findings) {
            const Key key{finding.client, finding.cause};
            if (const auto known = findings.find(key); known != findings.end()) {
                addRound(known->second, std::move(finding));
            } else {
                findings.emplace(key, std::move(finding));
            }
        }
    }
    for (auto& [key, finding] : findings) {
        if (classes.empty() || std::ranges::count(classes, classOf(finding)) > 0) {
            nameOtherRounds(all.findings.emplace_back(std::move(finding)));
        }
    }
    std::ranges::stable_sort(all.findings, std::greater(), [](const Finding& each) {
        return std::tuple(ruleOf(each.cause).isFault() || each.suspect, !each.suspect, each.impact);
    });
    std::map<std::optional<Key>, std::size_t> ranks;
    for (const Finding& finding : all.findings) {
        ranks.emplace(Key{finding.client, finding.cause}, ranks.size());
    }
    for (auto& [correction, key] : corrections) {
        const auto rank = ranks.find(key);
        correction.finding = rank != ranks.end() ? std::optional(rank->second) : std::nullopt;
        all.corrections.push_back(correction);
    }
    std::ranges::stable_sort(all.corrections, {}, &Correction::time);
    return all;
}

} // namespace syncscope::recorder::diagnosis

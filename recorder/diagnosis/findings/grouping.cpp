// Makes a finding of each root cause and client.

#include "diagnosis/findings/odd_client.hpp"
#include "diagnosis/findings/root_causes.hpp"
#include "diagnosis/findings/wording.hpp"

#include <syncscope/recorder/internal/rounds.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::diagnosis {
namespace {

class Grouping {
public:
    Grouping(const Match& match, const EpisodeLog& log)
        : match_(match), log_(log), members_(findRootCauses(match, log)) {}

    [[nodiscard]] Diagnosis diagnosis(const DiagnosisOptions& options) const;

private:
    [[nodiscard]] Finding findingOf(const std::vector<const RootedEpisode*>& members) const;
    void tell(Finding& finding, const RootedEpisode& member) const;
    void suspectOddClient(std::vector<Finding>& findings, const OddClient& odd) const;
    [[nodiscard]] static std::string_view
    variantOf(const std::vector<const RootedEpisode*>& members, Cause cause);
    [[nodiscard]] static std::string_view
    usualFamilyOf(const std::vector<const RootedEpisode*>& members, Cause cause);

    const Match& match_;
    const EpisodeLog& log_;
    std::deque<RootedEpisode> members_;
};

void Grouping::tell(Finding& finding, const RootedEpisode& member) const {
    const Occurrence& told = member.episode->told();
    finding.tick = told.at.value_or(told.ticks.first);
    finding.round = match_.rounds().front().number;
    finding.time = told.time;
    finding.entity = told.entity;
    finding.size = told.size;
    finding.unit = told.unit;
    for (const Citation& each : told.evidence) {
        finding.evidence.push_back(
            {each.side, each.kind, each.order, each.time, textOf(match_, each.text)});
    }
    finding.intent = told.intent;
    finding.judgedAt = told.judgedAt;
    const bool ownCause = told.cause == finding.cause;
    finding.fix = told.advice.empty() || !ownCause ? usualFix(finding.cause) : told.advice;
    finding.fingerprint = causeName(finding.cause);
    if (told.field && ruleOf(finding.cause).isFault()) {
        finding.field = textOf(match_, say("{}", *told.field));
        finding.fingerprint += fmt::format(
            "/{}/{}", match_.description().kinds[told.field->kind].name, member.family());
    }
    Sentence text = told.text + member.note;
    if (finding.suspect) {
        text += " " + (!told.doubt.empty()
                           ? told.doubt
                           : "It was seen too seldom to rule out something that went unrecorded. A "
                             "longer recording would settle it.");
    }
    finding.summary = fmt::format(
        "{}, {}tick {}: {}",
        finding.client == kNoClient ? "Server" : "Client " + match_.names().of(finding.client),
        hasSeveralRounds(match_) ? fmt::format("round {}, ", finding.round) : "",
        finding.tick.value, textOf(match_, text));
}

/// One bug can look like another now and then, so it is the one that was surely seen most often.
std::string_view Grouping::variantOf(const std::vector<const RootedEpisode*>& members,
                                     Cause cause) {
    std::map<std::string_view, Sightings> totals;
    for (const RootedEpisode* member : members) {
        for (const auto& [variant, sightings] : member->episode->variants) {
            if (member->episode->cause == cause) {
                totals[variant] += sightings;
            }
        }
    }
    const auto most = std::ranges::max_element(totals, {}, [](const auto& each) {
        return std::pair(each.second.firm, each.second.all());
    });
    return most == totals.end() ? "" : most->first;
}

std::string_view Grouping::usualFamilyOf(const std::vector<const RootedEpisode*>& members,
                                         Cause cause) {
    std::map<std::string_view, std::size_t> totals;
    for (const RootedEpisode* member : members) {
        for (const Episode::Strand& strand : member->episode->strands) {
            if (member->episode->cause == cause && !strand.family.empty()) {
                totals[strand.family] += strand.sightings;
            }
        }
    }
    const auto most =
        std::ranges::max_element(totals, {}, [](const auto& each) { return each.second; });
    return most == totals.end() ? "" : most->first;
}

Finding Grouping::findingOf(const std::vector<const RootedEpisode*>& members) const {
    const RootedEpisode* told = &members.front()->top();
    Finding finding{.cause = told->cause, .client = told->episode->client, .occurrences = 0};
    // A stray sighting long before the fault began is not the one to tell of. Nor is an episode in
    // which another field led for once: that would give the same bug another fingerprint.
    const bool isFault = ruleOf(finding.cause).isFault();
    const std::string_view usual = usualFamilyOf(members, finding.cause);
    const auto weightOf = [&](const RootedEpisode& each) {
        return std::tuple(
            each.standing, isFault && each.family() == usual,
            isFault ? std::min(each.episode->strands.front().sightings, kClearSightings) : 0);
    };
    std::set<Cause> followers;
    std::array<std::size_t, 2> counts{};
    std::array<double, 2> impacts{};
    Tick last = told->episode->ticks.last;
    for (const RootedEpisode* member : members) {
        const Episode& episode = *member->episode;
        finding.corrections += episode.corrections;
        last = std::max(last, episode.ticks.last);
        for (std::size_t kind = 0; kind < counts.size(); ++kind) {
            impacts[kind] += episode.impacts[kind];
            counts[kind] += member->cause == finding.cause ? episode.counts[kind] : 0;
        }
        if (member->cause == finding.cause) {
            finding.episodes.push_back(episode.ticks);
        } else if (member->standing == Standing::Established && !episode.guess &&
                   classOf(member->cause) != CauseClass::Unknown) {
            followers.insert(member->cause);
        }
        if (member->root == nullptr &&
            (weightOf(*member) != weightOf(*told) ? weightOf(*member) > weightOf(*told)
             : member->cause == Cause::CounterWrap
                 ? episode.ticks.first < told->episode->ticks.first
             : episode.cause != told->episode->cause
                 ? episode.told().size > told->episode->told().size
                 : tellsBetter(episode.told(), told->episode->told()))) {
            told = member;
        }
    }
    if (finding.episodes.empty()) {
        finding.episodes.push_back(
            told->episode->ticks); // The filter kept only what follows from it.
    }
    std::ranges::sort(finding.episodes, {}, &TickRange::first);
    finding.ticks = {finding.episodes.front().first, last};
    finding.occurrences = std::max({counts[0], counts[1], std::size_t{1}});
    finding.impact = std::max(impacts[0], impacts[1]);
    finding.suspect = told->standing != Standing::Established;
    tell(finding, *told);
    if (const std::string_view variant = variantOf(members, finding.cause); !variant.empty()) {
        finding.fingerprint += fmt::format("/{}", variant);
    }
    const char* separator = " It also led to: ";
    for (const Cause cause : followers) {
        finding.summary += std::exchange(separator, ", ") + std::string(causeName(cause));
    }
    finding.summary += followers.empty() ? "" : ".";
    return finding;
}

/// Its largest finding without a cause becomes a suspect, unless it has a fault to look into.
void Grouping::suspectOddClient(std::vector<Finding>& findings, const OddClient& odd) const {
    Finding* largest = nullptr;
    for (Finding& each : findings) {
        if (each.client == odd.client && ruleOf(each.cause).isFault()) {
            return;
        }
        if (each.client == odd.client && classOf(each.cause) == CauseClass::Unknown &&
            (largest == nullptr || each.occurrences > largest->occurrences)) {
            largest = &each;
        }
    }
    largest->suspect = true;
    largest->summary += textOf(match_, odd.text);
}

Diagnosis Grouping::diagnosis(const DiagnosisOptions& options) const {
    const auto asked = [&](TickRange ticks) {
        return !options.ticks || options.ticks->overlaps(ticks);
    };
    const auto among = [](const auto& list, const auto& value) {
        return list.empty() || std::ranges::count(list, value) > 0;
    };
    Diagnosis diagnosis;
    std::map<ClientCause, std::vector<const RootedEpisode*>> groups;
    for (const RootedEpisode& member : members_) {
        const RootedEpisode& root = member.top();
        const ClientId client = root.episode->client;
        if (asked(member.episode->ticks) &&
            (client == kNoClient || among(options.clients, client))) {
            diagnosis.mispredictions +=
                member.episode->mispredictions - member.episode->corrections;
            if (root.standing != Standing::None) {
                groups[{client, root.cause}].push_back(&member);
            }
        }
    }
    std::map<ClientId, std::size_t> causeless;
    for (const auto& [key, members] : groups) {
        diagnosis.findings.push_back(findingOf(members));
        for (const RootedEpisode* each : members) {
            causeless[key.first] +=
                classOf(key.second) == CauseClass::Unknown ? each->episode->mispredictions : 0;
        }
    }
    if (const auto odd = oddClientOf(match_, options, causeless)) {
        suspectOddClient(diagnosis.findings, *odd);
    }
    std::map<ClientCause, std::size_t> ranks;
    for (const Finding& finding : diagnosis.findings) {
        ranks.emplace(ClientCause{finding.client, finding.cause}, ranks.size());
    }
    for (auto [correction, episode] : log_.corrections) {
        const RootedEpisode& root = members_[episode].top();
        correction.cause = root.cause;
        correction.round = match_.rounds().front().number;
        if (const auto rank = ranks.find({root.episode->client, root.cause}); rank != ranks.end()) {
            correction.finding = rank->second;
        }
        if (asked({correction.tick, correction.tick})) {
            diagnosis.corrections.push_back(correction);
        }
    }
    return diagnosis;
}

} // namespace

Diagnosis groupEpisodes(const Match& match, const EpisodeLog& log,
                        const DiagnosisOptions& options) {
    return Grouping(match, log).diagnosis(options);
}

} // namespace syncscope::recorder::diagnosis

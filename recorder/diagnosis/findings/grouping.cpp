// Joins episodes to their roots, and makes a finding of each root cause and client.

#include "diagnosis/facts/counters.hpp"
#include "diagnosis/findings/episode_log.hpp"
#include "diagnosis/findings/odd_client.hpp"
#include "diagnosis/findings/wording.hpp"

#include <syncscope/recorder/internal/rounds.hpp>

#include <fmt/format.h>

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

class Grouping {
public:
    Grouping(const Match& match, const EpisodeLog& log) : match_(match), log_(log) {
        for (const Episode& episode : log.episodes) {
            members_.push_back({&episode, episode.cause, episode.standing()});
        }
        trustRepeats();
        joinConsequences();
        joinTheDoubtful();
        blameCounters();
    }

    [[nodiscard]] Diagnosis diagnosis(const DiagnosisOptions& options) const;

private:
    /// What becomes of one episode.
    struct Member {
        const Episode* episode = nullptr;
        Cause cause = Cause::Unexplained;
        Standing standing = Standing::None;
        const Member* root = nullptr; ///< The one that it follows from.
        Sentence note;

        [[nodiscard]] const Member& top() const { return root != nullptr ? root->top() : *this; }
        [[nodiscard]] const std::string& family() const { return episode->strands.front().family; }
    };
    using Key = std::pair<ClientId, Cause>;
    using Leaders = std::map<Key, std::vector<const Member*>>;

    [[nodiscard]] std::int64_t ticksIn(Micros span) const {
        return std::llround(std::ceil(toSeconds(span) * match_.description().tickRate));
    }
    void trustRepeats();
    [[nodiscard]] Leaders leaders() const;
    [[nodiscard]] const Member* leaderOf(const Member& member, const Leaders& leaders) const;
    void joinConsequences();
    void joinTheDoubtful();
    void blameCounters();
    [[nodiscard]] Finding findingOf(const std::vector<const Member*>& members) const;
    void tell(Finding& finding, const Member& member) const;
    void suspectOddClient(std::vector<Finding>& findings, const OddClient& odd) const;
    [[nodiscard]] static std::string_view variantOf(const std::vector<const Member*>& members,
                                                    Cause cause);
    [[nodiscard]] static std::string_view usualFamilyOf(const std::vector<const Member*>& members,
                                                        Cause cause);

    const Match& match_;
    const EpisodeLog& log_;
    std::deque<Member> members_;
};

/// Sightings that are far apart still make a fault, if they are in one field, and are clear or much
/// of what goes wrong.
void Grouping::trustRepeats() {
    std::map<ClientId, std::size_t> errors;
    std::map<std::pair<Key, std::string>, std::array<Sightings, 2>> totals; // Undoubted, and all.
    for (const Member& member : members_) {
        const Episode& episode = *member.episode;
        errors[episode.client] += episode.mispredictions;
        if (ruleOf(episode.cause).isFault()) {
            auto& [undoubted, all] = totals[{{episode.client, episode.cause}, member.family()}];
            const auto counted = [&](Sightings each) {
                return Sightings{std::min(each.likely, episode.mispredictions), each.clear};
            };
            undoubted += counted(episode.undoubted);
            (all += counted(episode.undoubted)) += counted(episode.doubted);
        }
    }
    for (Member& member : members_) {
        const Episode& episode = *member.episode;
        const auto total = totals.find({{episode.client, episode.cause}, member.family()});
        if (total == totals.end() || episode.undoubted.all() + episode.doubted.all() == 0) {
            continue;
        }
        const auto suffice = [&](const Sightings& each) {
            return (each.clear >= kClearSightings &&
                    (episode.mispredictions == 0 ||
                     kClearShareOfErrors * each.clear >= errors[episode.client])) ||
                   (each.suffice() && kShareOfErrors * each.all() >= errors[episode.client]);
        };
        member.standing =
            std::max(member.standing, suffice(total->second[0])   ? Standing::Established
                                      : suffice(total->second[1]) ? Standing::Suspected
                                                                  : Standing::None);
    }
}

/// The episodes that stand by themselves, in order.
Grouping::Leaders Grouping::leaders() const {
    Leaders leaders;
    for (const Member& member : members_) {
        if (member.standing != Standing::None && !member.episode->guess) {
            leaders[{member.episode->client, member.cause}].push_back(&member);
        }
    }
    for (auto& [key, each] : leaders) {
        std::ranges::stable_sort(each, {},
                                 [](const Member* one) { return one->episode->ticks.first; });
    }
    return leaders;
}

const Grouping::Member* Grouping::leaderOf(const Member& member, const Leaders& leaders) const {
    const Episode& episode = *member.episode;
    // What has no cause of its own follows from any fault that leaves corrections.
    const bool loose = episode.guess || member.cause == Cause::Unexplained ||
                       (member.cause == Cause::NotEnoughEvidence && episode.mispredictions > 0);
    // A root may be seen a moment after what follows from it, and its effects outlast it.
    // A blend is dated by its jump, which the screen shows well after.
    const std::int64_t early = ticksIn(member.cause == Cause::TeleportBlended ? 1s : 100ms) + 1;
    for (const Rule& root : rules()) {
        if (std::ranges::count(root.leadsTo, loose ? Cause::Unexplained : member.cause) == 0 ||
            (episode.guess &&
             (!root.isFault() || std::ranges::count(root.leadsTo, Cause::BufferStarved) > 0))) {
            continue;
        }
        const std::int64_t lasting =
            episode.guess ? 0 : ticksIn(root.cause == Cause::Stall ? 500ms : 1500ms);
        for (const ClientId client : {episode.client, kNoClient}) {
            const auto found = leaders.find({client, root.cause});
            if (found == leaders.end()) {
                continue;
            }
            const auto after = std::ranges::upper_bound(
                found->second, episode.ticks.first + early, {},
                [](const Member* each) { return each->episode->ticks.first; });
            const Member* leader = after == found->second.begin() ? nullptr : *(after - 1);
            // A mere suspect hides nothing that stands by itself.
            if (leader != nullptr && episode.ticks.first <= leader->episode->ticks.last + lasting &&
                (leader->standing == Standing::Established || loose ||
                 member.standing == Standing::None)) {
                return leader;
            }
        }
    }
    return nullptr;
}

void Grouping::joinConsequences() {
    const Leaders standing = leaders();
    for (Member& member : members_) {
        member.root = leaderOf(member, standing);
    }
}

/// What is too doubtful to stand alone belongs to the same fault, once that is established in the
/// same field. Otherwise its corrections are left without that cause.
void Grouping::joinTheDoubtful() {
    const Leaders standing = leaders();
    for (Member& member : members_) {
        const Episode& episode = *member.episode;
        const auto same = standing.find({episode.client, member.cause});
        if (member.root != nullptr || member.standing == Standing::Established) {
            continue;
        }
        const Member* best = nullptr;
        bool outdone = false;
        // It takes a while for a contrast to show, and the run of errors before that is the same.
        const bool ledUpToIt =
            !episode.told().doubt.empty() && episode.mispredictions >= kLikelySightings;
        for (const Member* each :
             same == standing.end() ? std::span<const Member* const>() : same->second) {
            outdone = outdone || (each->standing > member.standing && each->root == nullptr);
            if (each->standing > (best != nullptr ? best->standing : member.standing) &&
                (each->family() == member.family() || each->family().empty() ||
                 member.family().empty()) &&
                (episode.undoubted.all() + episode.doubted.all() > 0 || ledUpToIt ||
                 each->episode->ticks.first < episode.ticks.first)) {
                best = each;
            }
        }
        member.root = best;
        if (best == nullptr && (outdone || member.standing == Standing::None)) {
            member.cause = episode.told().fallback;
            member.standing = episode.mispredictions > 0 ? Standing::Established : Standing::None;
            if (classOf(member.cause) == CauseClass::Unknown) {
                member.note =
                    " " +
                    (episode.told().doubt.empty()
                         ? "It happened too seldom, or from too unsure a start, to call it a bug."
                         : episode.told().doubt);
            }
        }
    }
}

/// A bug whose episodes each begin where one counter passes a power of two is that counter's.
void Grouping::blameCounters() {
    constexpr std::size_t kEpisodesTried = 3;
    std::map<Key, std::vector<Member*>> bugs;
    for (Member& member : members_) {
        if (member.standing == Standing::Established && member.root == nullptr &&
            classOf(member.cause) == CauseClass::Bug && member.cause != Cause::CounterWrap) {
            bugs[{member.episode->client, member.cause}].push_back(&member);
        }
    }
    for (const auto& [key, episodes] : bugs) {
        double chance = 1;
        std::optional<Wrap> first;
        for (std::size_t index = 0;
             index < std::min(episodes.size(), kEpisodesTried) && chance > kWrapChance; ++index) {
            const auto wrap =
                wrapNear(match_, key.first, episodes[index]->episode->ticks.first, key.second);
            if (!wrap || (first && first->counter != wrap->counter)) {
                break;
            }
            chance *= wrap->chance;
            first = first ? first : wrap;
        }
        for (Member* member : chance <= kWrapChance ? episodes : std::vector<Member*>()) {
            member->cause = Cause::CounterWrap;
            member->note =
                say(" This {} first shows where {}.", causeName(key.second), first->text);
        }
    }
}

void Grouping::tell(Finding& finding, const Member& member) const {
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
std::string_view Grouping::variantOf(const std::vector<const Member*>& members, Cause cause) {
    std::map<std::string_view, Sightings> totals;
    for (const Member* member : members) {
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

std::string_view Grouping::usualFamilyOf(const std::vector<const Member*>& members, Cause cause) {
    std::map<std::string_view, std::size_t> totals;
    for (const Member* member : members) {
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

Finding Grouping::findingOf(const std::vector<const Member*>& members) const {
    const Member* told = &members.front()->top();
    Finding finding{.cause = told->cause, .client = told->episode->client, .occurrences = 0};
    // A stray sighting long before the fault began is not the one to tell of. Nor is an episode in
    // which another field led for once: that would give the same bug another fingerprint.
    const bool isFault = ruleOf(finding.cause).isFault();
    const std::string_view usual = usualFamilyOf(members, finding.cause);
    const auto weightOf = [&](const Member& each) {
        return std::tuple(
            each.standing, isFault && each.family() == usual,
            isFault ? std::min(each.episode->strands.front().sightings, kClearSightings) : 0);
    };
    std::set<Cause> followers;
    std::array<std::size_t, 2> counts{};
    std::array<double, 2> impacts{};
    Tick last = told->episode->ticks.last;
    for (const Member* member : members) {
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
    std::map<Key, std::vector<const Member*>> groups;
    for (const Member& member : members_) {
        const Member& root = member.top();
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
        for (const Member* each : members) {
            causeless[key.first] +=
                classOf(key.second) == CauseClass::Unknown ? each->episode->mispredictions : 0;
        }
    }
    if (const auto odd = oddClientOf(match_, options, causeless)) {
        suspectOddClient(diagnosis.findings, *odd);
    }
    std::map<Key, std::size_t> ranks;
    for (const Finding& finding : diagnosis.findings) {
        ranks.emplace(Key{finding.client, finding.cause}, ranks.size());
    }
    for (auto [correction, episode] : log_.corrections) {
        const Member& root = members_[episode].top();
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

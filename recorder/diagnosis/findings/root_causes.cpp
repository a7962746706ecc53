#include "diagnosis/findings/root_causes.hpp"
#include "diagnosis/facts/counters.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

class RootFinder {
public:
    RootFinder(const Match& match, std::deque<RootedEpisode>& members)
        : match_(match), members_(members) {}

    void trustRepeats();
    void joinConsequences();
    void joinTheDoubtful();
    void blameCounters();

private:
    using Leaders = std::map<ClientCause, std::vector<const RootedEpisode*>>;

    [[nodiscard]] std::int64_t ticksIn(Micros span) const {
        return std::llround(std::ceil(toSeconds(span) * match_.description().tickRate));
    }
    [[nodiscard]] Leaders leaders() const;
    [[nodiscard]] const RootedEpisode* leaderOf(const RootedEpisode& member,
                                                const Leaders& leaders) const;

    const Match& match_;
    std::deque<RootedEpisode>& members_;
};

/// Sightings that are far apart still make a fault, if they are in one field, and are clear or much
/// of what goes wrong.
void RootFinder::trustRepeats() {
    std::map<ClientId, std::size_t> errors;
    std::map<std::pair<ClientCause, std::string>, std::array<Sightings, 2>>
        totals; // Undoubted, and all.
    for (const RootedEpisode& member : members_) {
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
    for (RootedEpisode& member : members_) {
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
RootFinder::Leaders RootFinder::leaders() const {
    Leaders leaders;
    for (const RootedEpisode& member : members_) {
        if (member.standing != Standing::None && !member.episode->guess) {
            leaders[{member.episode->client, member.cause}].push_back(&member);
        }
    }
    for (auto& [key, each] : leaders) {
        std::ranges::stable_sort(
            each, {}, [](const RootedEpisode* one) { return one->episode->ticks.first; });
    }
    return leaders;
}

const RootedEpisode* RootFinder::leaderOf(const RootedEpisode& member,
                                          const Leaders& leaders) const {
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
                [](const RootedEpisode* each) { return each->episode->ticks.first; });
            const RootedEpisode* leader = after == found->second.begin() ? nullptr : *(after - 1);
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

void RootFinder::joinConsequences() {
    const Leaders standing = leaders();
    for (RootedEpisode& member : members_) {
        member.root = leaderOf(member, standing);
    }
}

/// What is too doubtful to stand alone belongs to the same fault, once that is established in the
/// same field. Otherwise its corrections are left without that cause.
void RootFinder::joinTheDoubtful() {
    const Leaders standing = leaders();
    for (RootedEpisode& member : members_) {
        const Episode& episode = *member.episode;
        const auto same = standing.find({episode.client, member.cause});
        if (member.root != nullptr || member.standing == Standing::Established) {
            continue;
        }
        const RootedEpisode* best = nullptr;
        bool outdone = false;
        // It takes a while for a contrast to show, and the run of errors before that is the same.
        const bool ledUpToIt =
            !episode.told().doubt.empty() && episode.mispredictions >= kLikelySightings;
        for (const RootedEpisode* each :
             same == standing.end() ? std::span<const RootedEpisode* const>() : same->second) {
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
void RootFinder::blameCounters() {
    constexpr std::size_t kEpisodesTried = 3;
    std::map<ClientCause, std::vector<RootedEpisode*>> bugs;
    for (RootedEpisode& member : members_) {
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
        for (RootedEpisode* member :
             chance <= kWrapChance ? episodes : std::vector<RootedEpisode*>()) {
            member->cause = Cause::CounterWrap;
            member->note =
                say(" This {} first shows where {}.", causeName(key.second), first->text);
        }
    }
}

} // namespace

std::deque<RootedEpisode> findRootCauses(const Match& match, const EpisodeLog& log) {
    std::deque<RootedEpisode> members;
    for (const Episode& episode : log.episodes) {
        members.push_back({&episode, episode.cause, episode.standing()});
    }
    RootFinder finder(match, members);
    finder.trustRepeats();
    finder.joinConsequences();
    finder.joinTheDoubtful();
    finder.blameCounters();
    return members;
}

} // namespace syncscope::recorder::diagnosis

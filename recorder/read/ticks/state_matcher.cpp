#include "read/ticks/state_matcher.hpp"

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

/// Nearly all states lie within the first of where they are expected.
constexpr Micros kNearReach = std::chrono::milliseconds(200);
constexpr Micros kFarReach = std::chrono::seconds(3);
constexpr int kEnoughEntities = 8;
constexpr double kMajorityShare = 0.6;
/// A value with undeclared rounding must be this much nearer to one state than to any other.
constexpr double kLeastContrast = 3;
/// What keeping a real as a 32-bit float can change it by, as a share, over a few steps.
constexpr double kFloatShare = 1e-6;

double slackOf(const Field& field, Value value) {
    return field.isReal() ? std::max(field.step, field.ownerStep.value_or(0)) +
                                kFloatShare * std::max(1.0, std::abs(value.asReal()))
                          : 0;
}

} // namespace

struct StateMatcher::Ballot {
    std::size_t first = 0;    ///< The candidate that `votes` begins with.
    std::vector<int> votes{}; ///< The changing values that agree with each.
    int changing = 0;
    int steady = 0;      ///< Values that agree with every candidate.
    int steadyWrong = 0; ///< Those that never change, and differ.
    int entities = 0;
    std::vector<std::size_t> proven{}; ///< Those that alone have all values of some entity.

    /// Takes one value's distance from each candidate's, and returns the most that agrees.
    double cast(const std::vector<double>& gaps, double slack, bool nearSuffices) {
        const auto [least, most] = std::ranges::minmax(gaps);
        if (most - least <= slack / 2 || std::isinf(least)) {
            ++(least <= slack ? steady : steadyWrong);
            return slack;
        }
        ++changing;
        double second = HUGE_VAL;
        for (const double gap : gaps) {
            second = gap > least ? std::min(second, gap) : second;
        }
        const bool agrees = least <= slack || (nearSuffices && std::isfinite(second) &&
                                               kLeastContrast * least < second);
        const double bound = agrees ? std::max(least, slack / 2) : -1;
        for (std::size_t at = 0; at < gaps.size(); ++at) {
            votes[at] += gaps[at] <= bound ? 1 : 0;
        }
        return std::min(bound, slack);
    }

    [[nodiscard]] std::vector<std::size_t> leaders(double leastShare) const {
        std::vector<std::size_t> found;
        const int most = votes.empty() ? 0 : std::ranges::max(votes);
        const bool enough = changing > 0 ? most >= leastShare * changing : steady > steadyWrong;
        for (std::size_t at = 0; enough && at < votes.size(); ++at) {
            if (votes[at] == most) {
                found.push_back(first + at);
            }
        }
        return found;
    }
};

const EntityView* StateMatcher::find(std::size_t candidate, const EntityRow& row) {
    const auto idOf = [](const EntityView& entity) { return entity.row->id; };
    std::vector<EntityView>& sorted = entities_[candidate];
    if (const ServerState* state = candidates_[candidate].state;
        state != nullptr && sorted.empty()) {
        rows_.forEach(*state, [&](EntityView entity) { sorted.push_back(entity); });
        std::ranges::stable_sort(sorted, {}, idOf);
    }
    const auto after = std::ranges::upper_bound(sorted, row.id, {}, idOf);
    const EntityView* found = after == sorted.begin() ? nullptr : &*(after - 1);
    return found != nullptr && found->row->id == row.id && found->row->kind == row.kind ? found
                                                                                        : nullptr;
}

void StateMatcher::voteOnEntity(EntityView entity, bool predicted, Ballot& ballot) {
    const std::size_t count = ballot.votes.size();
    std::vector<const EntityView*> theirs(count);
    for (std::size_t at = 0; at < count; ++at) {
        theirs[at] = find(ballot.first + at, *entity.row);
    }
    if (std::ranges::count(theirs, nullptr) == std::ssize(theirs)) {
        return;
    }
    const int changingBefore = ballot.changing;
    std::vector<bool> equal(count, true);
    std::vector<double> gaps(count);
    const std::vector<Slot>& slots = rows_.slotsOfKind(entity.row->kind);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const Value value = entity.values[slot];
        const bool isPlace = field.role >= Role::PositionX && field.role <= Role::PositionZ;
        if (value.isAbsent() ||
            !(predicted ? field.predicted || isPlace : field.visibility == Visibility::Everyone)) {
            continue;
        }
        for (std::size_t at = 0; at < count; ++at) {
            const Value other = theirs[at] == nullptr ? Value::absent() : theirs[at]->values[slot];
            const double gap = other == value ? 0 : std::abs(field.difference(other, value));
            gaps[at] = std::isnan(gap) ? HUGE_VAL : gap;
        }
        const double bound = ballot.cast(gaps, slackOf(field, value), field.isReal() && !predicted);
        for (std::size_t at = 0; at < count; ++at) {
            equal[at] = equal[at] && gaps[at] <= bound;
        }
    }
    if (ballot.changing > changingBefore) {
        ++ballot.entities;
        if (std::ranges::count(equal, true) == 1) {
            ballot.proven.push_back(
                ballot.first +
                static_cast<std::size_t>(std::ranges::find(equal, true) - equal.begin()));
        }
    }
}

StateMatcher::Ballot StateMatcher::vote(const Sample& sample, MatchTime expected, Micros reach) {
    auto from = std::ranges::lower_bound(candidates_, expected - reach, {}, &Candidate::time);
    auto to = std::ranges::upper_bound(candidates_, expected + reach, {}, &Candidate::time);
    // However few states a second has, the neighbours show what changes.
    from -= std::min<std::ptrdiff_t>(2, from - candidates_.begin());
    to += std::min<std::ptrdiff_t>(2, candidates_.end() - to);
    Ballot ballot{.first = static_cast<std::size_t>(from - candidates_.begin()),
                  .votes = std::vector<int>(static_cast<std::size_t>(to - from))};
    if (to - from < 2) {
        return ballot;
    }
    rows_.forEach(sample, [&](EntityView entity) {
        if (entity.row->age == 0 && ballot.entities < kEnoughEntities) {
            voteOnEntity(entity, sample.predicted, ballot);
        }
    });
    const auto voteOnMember = [&](const auto& own, auto member) {
        std::vector<double> gaps;
        for (auto each = from; own && each != to; ++each) {
            gaps.push_back(each->snapshot != nullptr && each->snapshot->*member == own ? 0 : 1);
        }
        if (std::ranges::count(gaps, 0.0) > 0) {
            ballot.cast(gaps, 0, false);
        }
    };
    voteOnMember(sample.lastIntent, &Snapshot::lastIntent);
    voteOnMember(sample.viewHash, &Snapshot::viewHash);
    return ballot;
}

StateMatcher::Fit StateMatcher::match(const Sample& sample, MatchTime expected) {
    const Ballot near = vote(sample, expected, kNearReach);
    if (auto found = near.leaders(1);
        !found.empty() && (near.steadyWrong == 0 || near.entities > 0)) {
        return {std::move(found)};
    }
    // A player comes back to where it was, so a wrong prediction is right for some other time.
    const Ballot far = sample.predicted ? near : vote(sample, expected, kFarReach);
    if (sample.predicted && far.changing == 0) {
        return {};
    }
    if (auto found = far.leaders(1); !found.empty()) {
        return {std::move(found)};
    }
    if (far.proven.empty()) {
        return {far.leaders(sample.predicted ? 1 : kMajorityShare), true};
    }
    // Entities disagree, as when some are stale or wrongly decoded. Time says which to believe.
    const auto apart = [&](std::size_t each) {
        return std::chrono::abs(candidates_[each].time - expected);
    };
    return {{std::ranges::min(far.proven, {}, apart)}, true};
}

} // namespace syncscope::recorder

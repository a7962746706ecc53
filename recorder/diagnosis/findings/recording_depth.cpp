#include "diagnosis/findings/recording_depth.hpp"

#include "diagnosis/rules/rule.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::diagnosis {
namespace {

bool anyHolds(const Match& match, std::span<const SideId> sides, RecordKind kind) {
    return std::ranges::any_of(sides, [&](SideId side) {
        return std::ranges::any_of(match.side(side).slices, [&](const SliceSummary& slice) {
            return slice.count(kind) > 0;
        });
    });
}

void noteUnmet(std::vector<UnmetNeed>& unmet, UnmetNeed need, Cause cause, bool completes) {
    auto known = std::ranges::find_if(unmet, [&](const UnmetNeed& each) {
        return each.side == need.side && each.kind == need.kind;
    });
    known = known != unmet.end() ? known : unmet.insert(known, std::move(need));
    const std::size_t place = completes ? known->completes++ : known->causes.size();
    known->causes.insert(known->causes.begin() + static_cast<std::ptrdiff_t>(place), cause);
}

} // namespace

RecordingDepth depthOf(const Match& match, std::span<const SideId> clientSides) {
    const std::vector<SideId> server = serverSides(match);
    const auto sidesOf = [&](const Need& need) {
        return need.side == SideRole::Server ? std::span<const SideId>(server) : clientSides;
    };
    const bool predicts = anySupplies(match, clientSides, RecordKind::PredictedState) &&
                          anySupplies(match, server, RecordKind::ServerState);
    const bool onlyPredictions =
        predicts &&
        std::ranges::none_of(
            std::array{RecordKind::Snapshot, RecordKind::ReceivedState, RecordKind::Reconcile},
            [&](RecordKind kind) {
                return anySupplies(match, clientSides, kind) || anyHolds(match, clientSides, kind);
            });
    RecordingDepth depth;
    for (const Rule& rule : rules()) {
        std::vector<Need> lacking = rule.needs;
        if (onlyPredictions && rule.cause == Cause::RulesDiverge) {
            lacking.push_back({SideRole::Client, RecordKind::Snapshot, true});
        }
        std::erase_if(lacking, [&](const Need& need) {
            return anySupplies(match, sidesOf(need), need.kind);
        });
        const auto vital = std::ranges::count(lacking, false, &Need::onlyToProve);
        for (const Need& need : lacking) {
            noteUnmet(depth.unmet,
                      {.side = need.side,
                       .kind = need.kind,
                       .sideIsMissing = sidesOf(need).empty(),
                       .undeclared = anyHolds(match, sidesOf(need), need.kind)},
                      rule.cause, vital == (need.onlyToProve ? 0 : 1));
        }
        if (rule.causeClass != CauseClass::Unknown) {
            (vital > 0         ? depth.misses
             : lacking.empty() ? depth.finds
                               : depth.suspects)
                .push_back(rule.cause);
        }
    }
    // Where clients predict, nothing settles as much as knowing what each prediction was held
    // against, and after that what else acts on an entity.
    std::ranges::stable_sort(depth.unmet, std::greater(), [&](const UnmetNeed& each) {
        return std::tuple(
            onlyPredictions && each.side == SideRole::Client && each.kind == RecordKind::Snapshot,
            predicts && each.kind == RecordKind::Influence, each.completes, each.causes.size());
    });
    return depth;
}

std::string recordsText(const UnmetNeed& need) {
    return fmt::format("{} {} records", need.side == SideRole::Server ? "server's" : "clients'",
                       nameOf(need.kind));
}

} // namespace syncscope::recorder::diagnosis

#include "read/unify_sides.hpp"

#include "read/description_adapter.hpp"
#include "read/match_parts.hpp"

#include <syncscope/recorder/internal/imported_copy.hpp>
#include <syncscope/schema/error.hpp>
#include <syncscope/schema/namer.hpp>

#include <fmt/format.h>

#include <set>
#include <utility>

namespace syncscope::recorder {
namespace {

using KindOfEntity = std::map<EntityId, std::size_t>;

/// Calls `visit` with the rows of every layer in a slice.
template <class Visit>
void forEachRowIn(const MatchParts& match, SideId side, std::size_t slice, Visit visit) {
    const auto visitBlock = [&](const auto& block) {
        for (const auto& batch : block->records) {
            std::ranges::for_each(batch.rows, visit);
        }
    };
    visitBlock(match.block<ServerState>(side, slice));
    visitBlock(match.block<ReceivedState>(side, slice));
    visitBlock(match.block<PredictedState>(side, slice));
    visitBlock(match.block<Frame>(side, slice));
}

/// The kind that each of a side's entities has on the first side. An id may be used again for
/// another kind, so the search starts at the side's first tick.
KindOfEntity kindsOnFirstSide(const MatchParts& match, const Side& side) {
    std::set<EntityId> wanted;
    std::optional<Tick> start;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        forEachRowIn(match, side.id, slice, [&](const EntityRow& row) { wanted.insert(row.id); });
        start = start ? start : side.slices[slice].leastTick;
    }
    const std::vector<SliceSummary>& slices = match.sides[0].slices;
    const auto from = std::ranges::find_if(slices, [&](const SliceSummary& each) {
        return side.info.tickSource != TickSource::Server || each.greatestTick >= start;
    });
    KindOfEntity kinds;
    for (std::size_t step = 0; step < slices.size() && !wanted.empty(); ++step) {
        const std::size_t slice = (from - slices.begin() + step) % slices.size();
        forEachRowIn(match, match.sides[0].id, slice, [&](const EntityRow& row) {
            if (wanted.erase(row.id) > 0) {
                kinds[row.id] = row.kind;
            }
        });
    }
    return kinds;
}

/// An Influence names fields without their kind, so the kind is taken from the states beside it.
KindOfEntity kindsOfInfluenced(const MatchParts& match, const Side& side) {
    KindOfEntity kinds;
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        const auto influences = match.block<Influence>(side.id, slice);
        if (std::ranges::any_of(influences->records, [&](const Influence& each) {
                return !kinds.contains(each.entity);
            })) {
            forEachRowIn(match, side.id, slice,
                         [&](const EntityRow& row) { kinds.try_emplace(row.id, row.kind); });
        }
    }
    return kinds;
}

struct FittedSide {
    SideFit fit;
    KindOfEntity fitOfEntity;
};

FittedSide fitSide(const MatchParts& match, const Side& side, UnifiedDescription& unified) {
    const std::vector<Layout>& firstKinds = match.sides[0].info.description.kinds;
    FittedSide fitted;
    std::vector<std::string> standsFor;
    if (hasUnnamedKind(side.info.description) && firstKinds.size() > 1) {
        for (const auto& [entity, kind] : kindsOnFirstSide(match, side)) {
            const auto known = std::ranges::find(standsFor, firstKinds[kind].name);
            fitted.fitOfEntity[entity] = known - standsFor.begin();
            if (known == standsFor.end()) {
                standsFor.push_back(firstKinds[kind].name);
            }
        }
    }
    try {
        fitted.fit = unified.add(side.info, standsFor);
    } catch (const Error& error) {
        throw Error(fmt::format("{} and {}: {}", sourceNameOf(match.sides[0].files[0]),
                                sourceNameOf(side.files[0]), error.what()));
    }
    const bool movesFields = std::ranges::any_of(fitted.fit.kinds, [](const LayoutFit& kind) {
        return std::ranges::any_of(kind.fields, [&](const LayoutFit::Place& place) {
            return std::cmp_not_equal(place.field, &place - kind.fields.data());
        });
    });
    if (movesFields && standsFor.empty()) {
        fitted.fitOfEntity = kindsOfInfluenced(match, side);
    }
    return fitted;
}

/// The names of an enum that is now read as a text or a reference.
void addWords(Names& names, const std::vector<Layout>& own, const std::vector<Layout>& unified,
              const std::vector<LayoutFit>& fits) {
    for (const LayoutFit& fit : fits) {
        for (std::size_t index = 0; index < fit.fields.size(); ++index) {
            const FieldType type = unified[fit.to].fields[fit.fields[index].field].type;
            const auto subject = type == FieldType::Text ? NameSubject::Text : NameSubject::Entity;
            for (const std::string& word : own[fit.from].fields[index].enumerants) {
                if ((type == FieldType::Text || type == FieldType::Entity) &&
                    !isOwnKey(subject, word)) {
                    names.add({.subject = subject, .key = keyOfName(subject, word), .text = word});
                }
            }
        }
    }
}

} // namespace

void unifySides(MatchParts& match) {
    const Description first = match.sides[0].info.description;
    if (std::ranges::all_of(match.sides,
                            [&](const Side& side) { return side.info.description == first; })) {
        return;
    }
    UnifiedDescription unified;
    std::vector<FittedSide> fitted;
    for (const Side& side : match.sides) {
        fitted.push_back(fitSide(match, side, unified));
    }
    const Description& game = unified.get();
    const auto rowsHash = [](const Description& each) { return wireHash({.kinds = each.kinds}); };
    const std::uint64_t firstHash = rowsHash(first);
    for (Side& side : match.sides) {
        Description& own = side.info.description;
        auto& [fit, fitOfEntity] = fitted[side.id.value];
        auto adapter = std::make_shared<DescriptionAdapter>(own, game, fit, std::move(fitOfEntity),
                                                            rowsHash(own) == firstHash);
        if (adapter->changesRecords()) {
            match.adapt(side.id, std::move(adapter));
        }
        addWords(match.names, own.kinds, game.kinds, fit.kinds);
        addWords(match.names, own.intents, game.intents, fit.intents);
        addWords(match.names, own.events, game.events, fit.events);
        const double ownRate = own.tickRate;
        own = game;
        if (side.id != match.sides[0].id && side.info.tickSource == TickSource::Own) {
            own.tickRate = ownRate;
        }
    }
    match.rows.emplace(game);
}

} // namespace syncscope::recorder

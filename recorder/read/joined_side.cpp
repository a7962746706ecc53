#include "read/joined_side.hpp"

#include "store/late_client.hpp"
#include "store/record_times.hpp"
#include "store/summary.hpp"

#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <map>

namespace syncscope::recorder {
namespace {

using Sources = std::vector<SliceSource>;

/// The orders of a slice's records, less the bookmarks that a clip has put after them.
Range<std::uint64_t> ownOrdersOf(const SliceSource& source) {
    const SliceSummary& summary = source.slice->summary;
    if (summary.lastOrder < kFirstBookmarkOrder || summary.firstOrder >= kFirstBookmarkOrder) {
        return {summary.firstOrder, summary.lastOrder};
    }
    Range<std::uint64_t> orders{summary.firstOrder, summary.firstOrder};
    try {
        const RecordLog log = source.file->read(*source.slice);
        for (const Record& record : log.records()) {
            orders.last = orderOf(record) < kFirstBookmarkOrder ? orderOf(record) : orders.last;
        }
    } catch (const Error&) {
        return orders; // Whoever asks for its records is told.
    }
    return orders;
}

void addStretches(const Piece& piece, const Sources& sources, std::vector<CoveredSpan>& stretches) {
    bool open = false;
    for (const SliceSource& source : sources) {
        const SliceSummary& summary = source.slice->summary;
        if (!open && piece.wholeFrom && summary.end < *piece.wholeFrom) {
            continue;
        }
        const Range<std::uint64_t> orders = ownOrdersOf(source);
        if (open && !source.slice->followsDamage) {
            Range<Time>& time = stretches.back().time;
            time.last = std::max(time.last, summary.end);
            if (orders.first < kFirstBookmarkOrder) {
                stretches.back().orders.last = orders.last;
            }
        } else {
            const bool fromClipStart = piece.wholeFrom && !source.slice->followsDamage;
            stretches.push_back(
                {{fromClipStart ? *piece.wholeFrom : summary.start, summary.end}, &piece, orders});
        }
        open = true;
    }
}

/// Whether one piece's slices hold all that another's do.
bool includes(const Sources& outer, const Sources& inner) {
    const Piece& piece = outer.front().piece();
    const SliceSummary& first = outer.front().slice->summary;
    return piece.onlyClients.empty() && (!piece.wholeFrom || *piece.wholeFrom <= first.start) &&
           first.firstOrder <= inner.front().slice->summary.firstOrder &&
           outer.back().slice->summary.lastOrder >= inner.back().slice->summary.lastOrder;
}

void addSlice(JoinedSide& side, const SliceSource& source) {
    side.slices.push_back(source.slice->summary);
    side.sources.push_back(source);
    side.sourceStarts.push_back(static_cast<std::uint32_t>(side.sources.size()));
}

/// Adds slices that overlap, of which each entry of `copies` is what one piece has.
void addOverlapping(JoinedSide& side, const std::vector<Sources>& copies, Arena& arena) {
    const auto best = std::ranges::find_if(copies, [&](const Sources& outer) {
        return std::ranges::all_of(copies, [&](const Sources& inner) {
            return &inner == &outer || includes(outer, inner);
        });
    });
    if (best != copies.end()) {
        for (const SliceSource& source : *best) {
            addSlice(side, source);
        }
        return;
    }
    for (const Sources& copy : copies) {
        side.sources.insert(side.sources.end(), copy.begin(), copy.end());
    }
    side.sourceStarts.push_back(static_cast<std::uint32_t>(side.sources.size()));
    const RecordLog log = side.read(side.slices.size(), RecordSet::all());
    const SliceSummary& any = copies.front().front().slice->summary;
    side.slices.push_back(
        log.empty() ? any : summarise(log.records(), any.second, side.pieces.front()->info, arena));
}

/// Slices are matched by their orders, since a clock that steps back has some seconds twice.
void addInOrder(JoinedSide& side, const std::vector<std::pair<const Piece*, Sources>>& pieces,
                Arena& arena) {
    struct Placed {
        Range<std::uint64_t> orders;
        std::size_t piece = 0;
        SliceSource source;
    };
    std::vector<Placed> all;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        for (const SliceSource& source : pieces[piece].second) {
            all.push_back({ownOrdersOf(source), piece, source});
        }
    }
    std::ranges::stable_sort(all, {}, [](const Placed& each) { return each.orders.first; });
    for (auto next = all.begin(); next != all.end();) {
        std::map<std::size_t, Sources> byPiece;
        for (std::uint64_t reach = next->orders.last;
             next != all.end() && (byPiece.empty() || next->orders.first <= reach); ++next) {
            reach = std::max(reach, next->orders.last);
            byPiece[next->piece].push_back(next->source);
        }
        std::vector<Sources> copies;
        for (auto& [piece, sources] : byPiece) {
            copies.push_back(std::move(sources));
        }
        addOverlapping(side, copies, arena);
    }
}

JoinedSide join(const std::vector<std::pair<const Piece*, Sources>>& pieces, Arena& arena) {
    JoinedSide side;
    for (const auto& [piece, sources] : pieces) {
        side.pieces.push_back(piece);
        side.slices.reserve(sources.size());
        side.sources.reserve(sources.size());
        addStretches(*piece, sources, side.stretches);
    }
    const auto earliest = std::ranges::min_element(
        side.stretches, {}, [](const CoveredSpan& each) { return each.orders.first; });
    side.origin = (earliest == side.stretches.end() ? side.pieces[0] : earliest->piece)->origin;
    std::ranges::sort(side.stretches, {}, [](const CoveredSpan& each) { return each.time.first; });
    if (pieces.size() > 1) {
        addInOrder(side, pieces, arena);
        return side;
    }
    for (const SliceSource& source : pieces[0].second) {
        addSlice(side, source);
    }
    return side;
}

} // namespace

RecordLog JoinedSide::read(std::size_t slice, RecordSet kinds) const {
    const auto all = sourcesOf(slice);
    RecordLog log = all.front().file->read(*all.front().slice, kinds);
    for (const SliceSource& source : all.subspan(1)) {
        const RecordLog more = source.file->read(*source.slice, kinds);
        for (const Record& record : more.records()) {
            log.add(record);
        }
        log.sortByOrder();
    }
    return log;
}

std::vector<JoinedSide> joinSides(const std::vector<RecordingFile>& files, Arena& arena) {
    struct Gathered {
        std::vector<std::pair<const Piece*, Sources>> pieces;
        std::vector<std::filesystem::path> files;
    };
    std::map<std::tuple<SideRole, ClientId, std::uint64_t>, Gathered> gathered;
    const std::map<std::uint64_t, ClientId> late = lateClientsOf(files);
    for (const RecordingFile& file : files) {
        std::vector<Sources> sources(file.pieces().size());
        for (const StoredSlice& slice : file.slices()) {
            sources[slice.piece].push_back({&file, &slice});
        }
        for (std::size_t number = 0; number < sources.size(); ++number) {
            const Piece& piece = file.pieces()[number];
            const ClientId client =
                lacksClientId(piece.info) ? late.at(piece.sideUid) : piece.info.client;
            Gathered& side = gathered[{piece.info.role, client, piece.sideUid}];
            side.pieces.emplace_back(&piece, std::move(sources[number]));
            if (side.files.empty() || side.files.back() != file.path()) {
                side.files.push_back(file.path());
            }
        }
    }
    std::vector<JoinedSide> sides;
    for (auto& [key, side] : gathered) {
        sides.push_back(join(side.pieces, arena));
        sides.back().client = std::get<ClientId>(key);
        sides.back().files = std::move(side.files);
    }
    return sides;
}

} // namespace syncscope::recorder

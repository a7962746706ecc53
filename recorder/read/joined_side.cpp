#include "read/joined_side.hpp"

#include "store/late_client.hpp"
#include "store/summary.hpp"

#include <algorithm>
#include <map>

namespace syncscope::recorder {
namespace {

using Sources = std::vector<SliceSource>;

void addStretches(const Piece& piece, const Sources& sources, std::vector<CoveredSpan>& stretches) {
    bool open = false;
    for (const SliceSource& source : sources) {
        const SliceSummary& summary = source.slice->summary;
        if (piece.wholeFrom && summary.end < *piece.wholeFrom) {
            continue;
        }
        if (open && !source.slice->followsDamage) {
            Range<Time>& time = stretches.back().time;
            time.last = std::max(time.last, summary.end);
        } else {
            const bool fromClipStart = piece.wholeFrom && !source.slice->followsDamage;
            stretches.push_back(
                {{fromClipStart ? *piece.wholeFrom : summary.start, summary.end}, &piece});
        }
        open = true;
    }
}

/// Whether one piece's slices of a second hold all that another's do.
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

/// Adds one second, of which each entry of `copies` is what one piece has.
void addSecond(JoinedSide& side, const std::vector<Sources>& copies, Arena& arena) {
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

JoinedSide join(const std::vector<std::pair<const Piece*, Sources>>& pieces, Arena& arena) {
    JoinedSide side;
    std::map<std::int64_t, std::vector<Sources>> seconds;
    for (const auto& [piece, sources] : pieces) {
        side.pieces.push_back(piece);
        side.slices.reserve(sources.size());
        side.sources.reserve(sources.size());
        addStretches(*piece, sources, side.stretches);
        for (const SliceSource& source : sources) {
            if (pieces.size() == 1) {
                addSlice(side, source);
                continue;
            }
            std::vector<Sources>& copies = seconds[source.slice->summary.second];
            if (copies.empty() || &copies.back().front().piece() != piece) {
                copies.emplace_back();
            }
            copies.back().push_back(source);
        }
    }
    std::ranges::sort(side.stretches, {}, [](const CoveredSpan& each) { return each.time.first; });
    for (const auto& [second, copies] : seconds) {
        addSecond(side, copies, arena);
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

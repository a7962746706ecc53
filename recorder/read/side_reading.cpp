// How a match reads its sides' slices: cut by order, through their adapters, into the cache.

#include "read/match_parts.hpp"
#include "store/state_kinds.hpp"
#include "store/summary.hpp"

#include <syncscope/schema/error.hpp>

namespace syncscope::recorder {
namespace {

/// Calls `take` with each of a slice's records of one kind, adapted. They borrow from `arena`.
void readAdapted(const MatchParts::SideIndex& side, const SliceSummary& summary, std::size_t slice,
                 RecordKind kind, std::optional<EntityId> only, Arena& arena,
                 const std::function<void(const Record&)>& take) {
    const auto visit = [&](Record record) {
        // A slice that was cut shares its source with its other part.
        if (Range<std::uint64_t>{summary.firstOrder, summary.lastOrder}.contains(orderOf(record))) {
            for (const auto& adapter : side.adapters) {
                adapter->adapt(record, arena);
            }
            take(record);
        }
    };
    if (const auto sources = side.joined.sourcesOf(slice); sources.size() == 1) {
        sources[0].file->read(*sources[0].slice, kind, only, arena, visit);
        return;
    }
    const RecordLog log = side.joined.read(slice, RecordSet::of({kind}));
    for (const Record& record : log.records()) {
        visit(copyInto(arena, record));
    }
}

std::span<const StrayRecord> straysIn(const MatchParts::SideIndex& side,
                                      const SliceSummary& slice) {
    return {std::ranges::lower_bound(side.strays, slice.firstOrder, {}, &StrayRecord::order),
            std::ranges::upper_bound(side.strays, slice.lastOrder, {}, &StrayRecord::order)};
}

/// A packet still counts, and only loses its tick.
template <class R>
void leaveOut(std::span<const StrayRecord> strays, std::vector<R>& records) {
    if (strays.empty()) {
        return;
    }
    const auto isStray = [&](const R& record) {
        return std::ranges::binary_search(strays, record.order, {}, &StrayRecord::order);
    };
    if constexpr (std::is_same_v<R, Packet>) {
        for (Packet& packet : records) {
            packet.snapshotTick = isStray(packet) ? std::nullopt : packet.snapshotTick;
        }
    } else {
        std::erase_if(records, isStray);
    }
}

std::shared_ptr<const AnyBlock> emptyBlock(RecordKind kind) {
    return std::visit(
        []<class R>(const R&) -> std::shared_ptr<const AnyBlock> {
            static const auto empty = std::make_shared<const Block<R>>();
            return empty;
        },
        blankRecord(kind));
}

} // namespace

std::shared_ptr<const AnyBlock> MatchParts::anyBlock(SideId id, std::size_t slice, RecordKind kind,
                                                     std::optional<EntityId> only,
                                                     bool withStrays) const {
    const SliceSummary& summary = sides[id.value].slices[slice];
    const SideIndex& index = indices[id.value];
    const BlockKey stored(sides[id.value].uid, summary, kind);
    if (stored.records == 0) {
        return emptyBlock(kind);
    }
    BlockKey key = stored;
    for (const auto& adapter : index.adapters) {
        key.adapters = (key.adapters + 1) * 0x9E3779B97F4A7C15 + adapter->signature(summary);
    }
    const auto strays = withStrays ? std::span<const StrayRecord>() : straysIn(index, summary);
    for (const StrayRecord& stray : strays) {
        key.adapters = (key.adapters + 1) * 0x9E3779B97F4A7C15 + stray.order;
    }
    if (auto cached = cache->find(key)) {
        return cached;
    }
    const bool leavesOut =
        kStateKinds.has(kind) || (kind == RecordKind::Packet && only == kNoEntity);
    key.only = leavesOut ? only : std::nullopt;
    if (auto cached = key.only ? cache->find(key) : nullptr) {
        return cached;
    }
    const auto load = [&]<class R>(const R&) -> std::shared_ptr<const AnyBlock> {
        auto block = std::make_shared<Block<R>>();
        block->records.reserve(std::min(key.records, 100'000U));
        readAdapted(index, summary, slice, kind, key.only, block->arena,
                    [&](const Record& record) { block->records.push_back(std::get<R>(record)); });
        leaveOut(strays, block->records);
        cache->put(key, block, block->arena.bytes() * 5 / 4 + block->records.size() * sizeof(R));
        return block;
    };
    try {
        return std::visit(load, blankRecord(kind));
    } catch (const Error& error) {
        if (options.onDamage == OnDamage::Refuse) {
            throw;
        }
        cache->noteDamage(stored, error.what());
        return emptyBlock(kind);
    }
}

RecordLog MatchParts::read(SideId id, std::size_t slice, RecordSet kinds) const {
    const SliceSummary& summary = sides[id.value].slices[slice];
    RecordLog log;
    for (std::size_t index = 0; index < kRecordKinds; ++index) {
        if (const auto kind = static_cast<RecordKind>(index);
            kinds.has(kind) && summary.count(kind) > 0) {
            Arena scratch;
            readAdapted(indices[id.value], summary, slice, kind, std::nullopt, scratch,
                        [&](const Record& record) { log.add(record); });
        }
    }
    log.sortByOrder();
    return log;
}

void MatchParts::adapt(SideId id, std::shared_ptr<const RecordAdapter> adapter) {
    for (SliceSummary& summary : sides[id.value].slices) {
        adapter->adapt(summary, arena);
    }
    indices[id.value].adapters.push_back(std::move(adapter));
}

void MatchParts::cutSlices(SideId id, std::span<const std::uint64_t> orders) {
    Side& side = sides[id.value];
    JoinedSide& joined = indices[id.value].joined;
    std::vector<SliceSummary> slices;
    std::vector<SliceSource> sources;
    std::vector<std::uint32_t> sourceStarts{0};
    for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
        const SliceSummary& whole = side.slices[slice];
        const auto add = [&](const SliceSummary& part) {
            slices.push_back(part);
            std::ranges::copy(joined.sourcesOf(slice), std::back_inserter(sources));
            sourceStarts.push_back(static_cast<std::uint32_t>(sources.size()));
        };
        auto cut = std::ranges::upper_bound(orders, whole.firstOrder);
        if (cut == orders.end() || *cut > whole.lastOrder) {
            add(whole);
            continue;
        }
        const RecordLog log = read(id, slice, RecordSet::all());
        for (std::span<const Record> rest = log.records(); !rest.empty();) {
            cut = std::ranges::upper_bound(orders, orderOf(rest.front()));
            const auto end = cut == orders.end()
                                 ? rest.end()
                                 : std::ranges::lower_bound(rest, *cut, {}, orderOf);
            add(summarise({rest.begin(), end}, whole.second, side.info, arena));
            rest = {end, rest.end()};
        }
    }
    side.slices = std::move(slices);
    joined.sources = std::move(sources);
    joined.sourceStarts = std::move(sourceStarts);
}

} // namespace syncscope::recorder

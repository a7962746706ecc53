#include <syncscope/recorder/internal/entity_list.hpp>

#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>

namespace syncscope::recorder {
namespace {

std::vector<SideId> sidesWithLayer(const Match& round, ClientId client, Layer layer) {
    const auto own = ownSides(round, client);
    return layer == Layer::Server ? serverSides(round) : std::vector(own.begin(), own.end());
}

} // namespace

EntityLives::EntityLives(const Match& round, ClientId client) : client_(client) {
    for (const auto& [layer, kind] : {std::pair(Layer::Predicted, RecordKind::PredictedState),
                                      std::pair(Layer::Displayed, RecordKind::Frame),
                                      std::pair(Layer::Received, RecordKind::ReceivedState),
                                      std::pair(Layer::Server, RecordKind::ServerState)}) {
        for (const SideId side : sidesWithLayer(round, client, layer)) {
            if (recordCounts(round.side(side))[static_cast<std::size_t>(kind)] > 0) {
                layer_ = layer;
            }
        }
    }
}

void EntityLives::update(const Match& round, const Progress& progress) {
    static constexpr std::array kReaders{
        &EntityLives::read<ServerState>, &EntityLives::read<ReceivedState>,
        &EntityLives::read<PredictedState>, &EntityLives::read<Frame>};
    if (layer_) {
        (this->*kReaders[static_cast<std::size_t>(*layer_)])(round, progress);
    }
}

template <class Batch>
void EntityLives::read(const Match& round, const Progress& progress) {
    for (const SideId id : sidesWithLayer(round, client_, *layer_)) {
        const Side& side = round.side(id);
        for (std::size_t& slice = slicesRead_[side.uid]; slice < side.slices.size(); ++slice) {
            advance(progress, slice, side.slices.size());
            const auto block = round.block<Batch>(id, slice);
            for (const Batch& batch : block->records) {
                const MatchTime time = side.clock.toMatch(batch.time);
                Tick tick;
                if constexpr (std::is_same_v<Batch, Frame>) {
                    tick = wholeTickAt(round, time);
                } else {
                    tick = batch.tick;
                }
                round.rows().forEach(batch,
                                     [&](EntityView entity) { note(round, entity, time, tick); });
                for (const std::uint32_t life : inLastBatch_) {
                    lives_[life].ended = true;
                }
                for (const std::uint32_t life : inThisBatch_) {
                    lives_[life].ended = false;
                }
                inLastBatch_.swap(inThisBatch_);
                inThisBatch_.clear();
            }
        }
    }
}

void EntityLives::note(const Match& round, EntityView entity, MatchTime time, Tick tick) {
    const EntityRow& row = *entity.row;
    auto known = livesOfId_.find(row.id);
    EntityLife* life = known == livesOfId_.end() ? nullptr : &lives_[known->second.back()];
    if (life != nullptr && (row.kind != life->kind || (row.flags & EntityRow::kSpawned) != 0)) {
        life->ended = true;
    }
    if (life == nullptr || life->ended) {
        if (lives_.size() == kMostEntityLives) {
            return;
        }
        livesOfId_[row.id].push_back(static_cast<std::uint32_t>(lives_.size()));
        life = &lives_.emplace_back(EntityLife{
            .id = row.id, .kind = row.kind, .time = {time, time}, .ticks = {tick, tick}});
    }
    life->time.last = time;
    life->ticks.last = tick;
    if (const auto slot = round.description().kinds[row.kind].findSlot(Role::Label)) {
        life->label = entity.values[*slot];
    }
    life->ended = (row.flags & EntityRow::kRemoved) != 0;
    if (!life->ended) {
        inThisBatch_.push_back(static_cast<std::uint32_t>(life - lives_.data()));
    }
}

std::optional<std::size_t> EntityLives::find(EntityId id, MatchTime time) const {
    const auto known = livesOfId_.find(id);
    if (known == livesOfId_.end()) {
        return std::nullopt;
    }
    const auto later = std::ranges::upper_bound(
        known->second, time, {}, [&](std::uint32_t life) { return lives_[life].time.first; });
    return later == known->second.begin() ? *later : *std::prev(later);
}

} // namespace syncscope::recorder

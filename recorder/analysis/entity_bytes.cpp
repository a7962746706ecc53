#include <syncscope/recorder/internal/entity_list.hpp>

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/facts.hpp>

#include <cmath>
#include <set>

namespace syncscope::recorder {
namespace {

/// What the server says of one snapshot.
struct SentView {
    bool full = false;
    std::set<EntityId> leftOut;
};

/// Counts how often each field of each entity changed from one batch to the next. In a full
/// snapshot all did.
class FieldChanges {
public:
    explicit FieldChanges(const Match& match) : match_(&match) {}

    void add(const auto& batch, const SentView& view) {
        match_->rows().forEach(batch, [&](EntityView entity) {
            if (!view.leftOut.contains(entity.row->id)) {
                add(entity, view.full);
            }
        });
        ++batches_;
    }

    [[nodiscard]] std::size_t batches() const { return batches_; }

    /// Shares bytes among a kind's entities. The number after the last field's stands for any.
    void share(std::uint16_t kind, std::size_t field, double bytes,
               std::unordered_map<EntityId, double>& into) {
        double changes = 0;
        double batches = 0;
        for (const auto& [id, entity] : kinds_[kind]) {
            changes += entity.changes[field];
            batches += entity.batches;
        }
        for (const auto& [id, entity] : kinds_[kind]) {
            into[id] +=
                bytes * (changes > 0 ? entity.changes[field] / changes : entity.batches / batches);
        }
    }

private:
    struct Counted {
        std::vector<Value> latest;
        std::vector<double> changes; ///< By field, and last for any field.
        double batches = 0;
    };

    void add(EntityView entity, bool full) {
        const std::vector<Slot>& slotList = match_->rows().slotsOfKind(entity.row->kind);
        Counted& counted = kinds_[entity.row->kind][entity.row->id];
        counted.changes.resize(match_->description().kinds[entity.row->kind].fields.size() + 1);
        const bool whole = full || (batches_ > 0 && counted.batches == 0);
        bool any = whole;
        for (std::size_t slot = 0; slot < slotList.size(); ++slot) {
            if (whole || (counted.batches > 0 && counted.latest[slot] != entity.values[slot])) {
                ++counted.changes[slotList[slot].fieldIndex];
                any = true;
            }
        }
        counted.changes.back() += any ? 1 : 0;
        counted.latest.assign(entity.values.begin(), entity.values.end());
        ++counted.batches;
    }

    const Match* match_;
    std::map<std::uint16_t, std::map<EntityId, Counted>> kinds_;
    std::size_t batches_ = 0;
};

/// By the ticks that were sent in a range, as they may arrive long after it.
FieldChanges changesSentTo(const Match& match, ClientId client, TimeRange range) {
    std::map<Tick, SentView> sent;
    forEachCovered<Snapshot>(match, serverSides(match), range,
                             [&](const Snapshot& each, MatchTime) {
                                 if (each.client != client) {
                                     return;
                                 }
                                 SentView& view = sent[each.tick];
                                 view.full |= each.full;
                                 for (const SnapshotEntry& entry : each.entities) {
                                     if (entry.coverage != Coverage::Sent) {
                                         view.leftOut.insert(entry.entity);
                                     }
                                 }
                             });
    FieldChanges changes(match);
    const auto add = [&](const auto& state) {
        if (const auto view = sent.find(state.tick); view != sent.end() || sent.empty()) {
            changes.add(state, sent.empty() ? SentView() : view->second);
        }
    };
    const TickRange ticks{wholeTickAt(match, range.first), wholeTickAt(match, range.last)};
    for (const SideId side : ownSides(match, client)) {
        match.forEach<ReceivedState>(side, ticks, add);
    }
    if (const auto server = match.server(); server && changes.batches() < 2) {
        changes = FieldChanges(match);
        match.forEach<ServerState>(*server, ticks, add);
    }
    return changes;
}

} // namespace

std::optional<std::unordered_map<EntityId, double>> entityBytes(const Match& match, ClientId client,
                                                                TimeRange range) {
    std::map<std::pair<std::uint16_t, std::size_t>, double> costs;
    forEachCovered<Packet>(match, serverSides(match), range, [&](const Packet& packet, MatchTime) {
        if (packet.client != client || packet.direction != Direction::Down) {
            return;
        }
        for (const Cost& cost : packet.costs) {
            if ((cost.part == Part::Field || cost.part == Part::Entity) &&
                std::isfinite(cost.bits) && cost.bits > 0) {
                const std::size_t any = match.description().kinds[cost.index].fields.size();
                costs[{cost.index, cost.part == Part::Field ? cost.field : any}] += cost.bits / 8.0;
            }
        }
    });
    if (costs.empty()) {
        return std::nullopt;
    }
    FieldChanges changes = changesSentTo(match, client, range);
    std::unordered_map<EntityId, double> bytes;
    for (const auto& [key, cost] : costs) {
        changes.share(key.first, key.second, cost, bytes);
    }
    return bytes;
}

} // namespace syncscope::recorder

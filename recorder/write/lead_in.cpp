#include <syncscope/recorder/lead_in.hpp>

#include <map>

namespace syncscope::recorder {
namespace {

// Bounds for one client, which only a long silence or a game that never acknowledges reaches.
constexpr std::size_t kMostIntents = 1024;
constexpr std::size_t kMostSnapshots = 64;
constexpr std::size_t kMostActions = 64;

struct KeptRecord {
    explicit KeptRecord(const Record& source) : record(copyInto(arena, source)) {}

    Arena arena;
    Record record;
};

/// The latest records by some counter.
template <class Key, std::size_t Most>
class Recent {
public:
    void put(Key key, const Record& record) {
        records_.insert_or_assign(key, KeptRecord(record));
        if (records_.size() > Most) {
            records_.erase(records_.begin());
        }
    }
    void erase(Key key) { records_.erase(key); }
    void eraseBefore(Key key) { records_.erase(records_.begin(), records_.lower_bound(key)); }

    /// For counters that only go back when they start again.
    void clearIfAllAfter(Key key) {
        if (!records_.empty() && key < records_.begin()->first) {
            records_.clear();
        }
    }

    void addTo(RecordLog& log) const {
        for (const auto& [key, kept] : records_) {
            log.add(kept.record);
        }
    }

private:
    std::map<Key, KeptRecord> records_;
};

/// What is in force for one client's epoch.
struct InForce {
    Epoch epoch;
    Recent<RecordKind, 2> session;
    Recent<IntentSeq, kMostIntents> intents;
    Recent<IntentSeq, kMostIntents> predictions;
    Recent<std::pair<Tick, std::uint16_t>, kMostSnapshots> snapshots;
    Recent<Tick, kMostSnapshots> views;
    Recent<ActionId, kMostActions> actions;

    void note(const auto& /*record*/) {}
    void note(const Connection& connection) { session.put(RecordKind::Connection, connection); }
    void note(const Control& control) { session.put(RecordKind::Control, control); }
    void note(const Intent& intent) { intents.put(intent.sequence, intent); }
    void note(const ReceivedState& state) {
        views.clearIfAllAfter(state.tick);
        views.put(state.tick, state);
    }

    void note(const PredictedState& state) {
        if (state.intent) {
            predictions.put(*state.intent, state);
        }
    }

    void note(const Snapshot& snapshot) {
        if (snapshot.outcome != SnapshotOutcome::Sent &&
            snapshot.outcome != SnapshotOutcome::Applied) {
            return;
        }
        snapshots.clearIfAllAfter({snapshot.tick, UINT16_MAX});
        snapshots.put({snapshot.tick, snapshot.part}, snapshot);
        if (snapshot.baseline) {
            snapshots.eraseBefore({*snapshot.baseline, 0});
            views.eraseBefore(*snapshot.baseline);
        }
        // The last processed intent stays: it is what a stand-in repeats.
        if (snapshot.lastIntent) {
            intents.eraseBefore(*snapshot.lastIntent);
            predictions.eraseBefore(*snapshot.lastIntent);
        }
    }

    void note(const Action& action) {
        if (action.phase == ActionPhase::Started) {
            actions.put(action.id, action);
        } else if (action.phase != ActionPhase::Confirmed) {
            actions.erase(action.id);
        }
    }
};

} // namespace

struct LeadIn::Impl {
    std::map<ClientId, InForce> clients;
    std::optional<KeptRecord> round;
};

LeadIn::LeadIn() : impl_(std::make_unique<Impl>()) {}
LeadIn::LeadIn(LeadIn&&) noexcept = default;
LeadIn& LeadIn::operator=(LeadIn&&) noexcept = default;
LeadIn::~LeadIn() = default;

RecordSet LeadIn::kinds() {
    return RecordSet::of({RecordKind::Connection, RecordKind::Control, RecordKind::Intent,
                          RecordKind::Snapshot, RecordKind::ReceivedState,
                          RecordKind::PredictedState, RecordKind::Action, RecordKind::Round});
}

void LeadIn::observe(const Record& record) {
    if (!kinds().has(kindOf(record))) {
        return;
    }
    if (kindOf(record) == RecordKind::Round) {
        impl_->round.emplace(record);
        for (auto& [id, client] : impl_->clients) {
            client.snapshots = {};
            client.views = {};
        }
        return;
    }
    std::visit(
        [&](const auto& each) {
            if constexpr (requires { each.epoch; }) {
                InForce& client = impl_->clients[each.client];
                const Connection* connection = std::get_if<Connection>(&record);
                const bool ends =
                    connection != nullptr && connection->change == ConnectionChange::Disconnected;
                if (ends && each.epoch != client.epoch) {
                    return; // The end of an epoch that another has already replaced.
                }
                if (ends || each.epoch != client.epoch) {
                    client = {.epoch = each.epoch};
                }
                client.note(each);
            }
        },
        record);
}

RecordLog LeadIn::inForce() const {
    RecordLog log;
    if (impl_->round) {
        log.add(impl_->round->record);
    }
    for (const auto& [id, client] : impl_->clients) {
        client.session.addTo(log);
        client.intents.addTo(log);
        client.predictions.addTo(log);
        client.snapshots.addTo(log);
        client.views.addTo(log);
        client.actions.addTo(log);
    }
    log.sortByOrder();
    return log;
}

} // namespace syncscope::recorder

#include "diagnosis/model/netcode_model.hpp"

#include <cmath>

namespace syncscope::recorder::diagnosis {
namespace {

void addMissing(std::vector<EntityId>& list, EntityId entity) {
    if (std::ranges::count(list, entity) == 0) {
        list.push_back(entity);
    }
}

/// Whether the server's entity changed its course abruptly in a tick, and a predicted step did too.
/// An old guess that goes straight on may happen to fit, so the prediction must turn as well.
bool foreseesTurn(const AnalysisWindow& window, EntityView earlier, EntityView from, EntityView to,
                  Tick tick) {
    std::array<std::span<const Value>, 4> server; // Newest first.
    for (std::size_t back = 0; back < server.size(); ++back) {
        const EntityView* then =
            window.states.find(to.row->id, tick - static_cast<std::int64_t>(back));
        if (then == nullptr || then->row->kind != to.row->kind) {
            return false;
        }
        server[back] = then->values;
    }
    // Platforms and bumps move a position, for everybody to see. So do walls stop a speed.
    const std::vector<Slot>& slots = window.slotsOf(to.row->kind);
    const auto isMotion = [](const Slot& slot) {
        return slot.field.predicted && slot.field.isReal() && !isPosition(slot.field);
    };
    const bool hasMotion = std::ranges::any_of(slots, isMotion);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Field& field = slots[slot].field;
        const auto changeAt = [&](std::size_t back) {
            return differenceOf(field, server[back + 1][slot], server[back][slot]);
        };
        const double turn = std::abs(changeAt(0) - changeAt(1));
        const double predicted = differenceOf(field, from.values[slot], to.values[slot]);
        if ((hasMotion ? isMotion(slots[slot]) : isPosition(field)) && server[0][slot] != Value() &&
            server[1][slot] != Value() &&
            turn > 5 * std::abs(changeAt(1) - changeAt(2)) + 6 * field.step +
                       100 * floatNoise(field, server[0][slot]) &&
            4 * std::abs(predicted - changeAt(0)) < turn &&
            2 * std::abs(predicted - differenceOf(field, earlier.values[slot], from.values[slot])) >
                turn) {
            return true;
        }
    }
    return false;
}

} // namespace

void ClientModel::take(const Control& control, std::optional<SideId> from) {
    const auto entities = control.entities.empty() ? control.owned : control.entities;
    inForce_.assign(entities.begin(), entities.end());
    // From a side that has named them before, none means none.
    if (!control.owned.empty() || from == saysOwned_) {
        ownedInForce_.assign(control.owned.begin(), control.owned.end());
        saysOwned_ = from;
    }
}

NetcodeModel::NetcodeModel(const Match& match)
    : precision(match), predicted_(match.rows().kindCount()), travel_(match.rows().kindCount()) {
    for (std::size_t kind = 0; kind < predicted_.size(); ++kind) {
        const std::vector<Slot>& slots = match.rows().slotsOfKind(static_cast<std::uint16_t>(kind));
        // A game that marks no field as predicted still means its positions.
        const bool marked =
            std::ranges::any_of(slots, [](const Slot& slot) { return slot.field.predicted; });
        for (const Slot& slot : slots) {
            predicted_[kind].push_back(marked ? slot.field.predicted : isPosition(slot.field));
        }
    }
    const auto& settings = match.side(match.server().value_or(SideId())).info.settings;
    const auto declaration = [&](const char* trait, const char* yes, const char* no) {
        const auto found = settings.find(std::string("netcode.") + trait);
        if (found == settings.end() || (found->second != yes && found->second != no)) {
            return std::optional<bool>();
        }
        declared.emplace_back(trait);
        return std::optional(found->second == yes);
    };
    inputs.declaredTickLocked = declaration("inputs", "tick-locked", "on-arrival");
    inputs.declaredConsecutive = declaration("input_numbers", "consecutive", "rising");
    inputs.declaredClientOwned = declaration("movement", "client", "server");
    for (const auto& [name, value] : settings) {
        if (name.starts_with("netcode.") &&
            std::ranges::count(declared, name.substr(name.find('.') + 1)) == 0) {
            ignored.emplace_back(name, value);
        }
    }
}

const ClientModel& NetcodeModel::of(ClientId client) const {
    static const ClientModel none;
    const auto found = clients_.find(client);
    return found == clients_.end() ? none : found->second;
}

double NetcodeModel::usualSpeed(std::uint16_t kind) const {
    return kind < travel_.size() && travel_[kind].second > 0
               ? travel_[kind].first / travel_[kind].second
               : 0;
}

double NetcodeModel::usualSpeed() const {
    double fastest = 0;
    for (std::size_t kind = 0; kind < travel_.size(); ++kind) {
        fastest = std::max(fastest, usualSpeed(static_cast<std::uint16_t>(kind)));
    }
    return fastest;
}

ClientId NetcodeModel::ownerOf(EntityId entity) const {
    if (const auto owner = ownedBy_.find(entity); owner != ownedBy_.end()) {
        return owner->second;
    }
    const auto found = listedBy_.find(entity);
    return found != listedBy_.end() && found->second.size() == 1 ? found->second.front()
                                                                 : kNoClient;
}

void NetcodeModel::learnControl(const AnalysisWindow& window) {
    if (!learnedUntil_ || window.window.first > *learnedUntil_ + kWindow) {
        unbrokenSince_ = window.window.first;
    }
    learnedUntil_ = window.window.last;
    ClientModel& client = clients_[window.client];
    // What was in force before is looked up only where earlier windows have not shown it.
    const bool missedSome = !client.learnedUntil_ || *client.learnedUntil_ < unbrokenSince_;
    const bool newSide = std::exchange(client.side_, window.own) != window.own;
    client.learnedUntil_ = window.window.last;
    const TimeRange before{kAllTime.first, window.window.first};
    const bool startsHere = missedSome && window.window.first < unbrokenSince_ + kWindow;
    for (const auto side : {startsHere ? window.server : std::nullopt,
                            newSide || missedSome ? window.own : std::nullopt}) {
        if (const auto inForce = window.last<Control>(side, before)) {
            client.take(*inForce, side);
        }
    }
    client.listed = client.inForce_;
    client.owned_ = client.ownedInForce_;
    for (const auto side : {window.server, window.own}) {
        for (const Control& each : window.read<Control>(side, window.window)) {
            client.take(each, side);
            for (const EntityId entity : client.inForce_) {
                addMissing(client.listed, entity);
            }
            for (const EntityId entity : each.owned) {
                addMissing(client.owned_, entity);
            }
        }
    }
    for (const EntityId entity : client.owned_) {
        ownedBy_[entity] = window.client;
    }
    for (const EntityId entity : client.listed) {
        std::vector<ClientId>& listers = listedBy_[entity];
        if (listers.size() < 2 && std::ranges::count(listers, window.client) == 0) {
            listers.push_back(window.client);
        }
    }
}

void NetcodeModel::learn(const AnalysisWindow& window) {
    ClientModel& client = clients_[window.client];
    client.showsState = client.showsState ||
                        window.supplies(window.own, RecordKind::ReceivedState) ||
                        window.supplies(window.own, RecordKind::PredictedState);
    learnPrediction(window, client);
    chooseDriven(window.client, client);
    inputs.learn(window, client.driven);
    learnSpeed(window, client);
    if (window.own) {
        // Views are bulky. Those of the start teach most, and a few later ones the later kinds.
        if (client.windows_ < 2 || client.windows_ % kPrecisionEvery == 0) {
            precision.learn(window, client.driven);
        }
        ++client.windows_;
    }
}

NetcodeModel NetcodeModel::movedTo(const AnalysisWindow& window) const {
    NetcodeModel moved = *this;
    moved.learnedUntil_.reset();
    ClientModel& client = moved.clients_[window.client];
    client.learnedUntil_.reset();
    client.inForce_.clear();
    client.ownedInForce_.clear();
    moved.learnControl(window);
    moved.learnPrediction(window, client);
    moved.chooseDriven(window.client, client);
    return moved;
}

void NetcodeModel::learnPrediction(const AnalysisWindow& window, ClientModel& client) {
    const auto predictions = window.read<PredictedState>(window.own, window.window);
    for (const PredictedState& each : predictions) {
        client.predicts = client.predicts || !each.rows.empty();
        client.replays = client.replays || each.replay;
        for (const EntityRow& row : each.rows) {
            addMissing(client.listed, row.id);
        }
    }
    for (const Reconcile& each : window.read<Reconcile>(window.own, window.window)) {
        client.predicts = true;
        client.corrects = client.corrects || each.isCorrection();
        addMissing(client.listed, each.entity);
    }
    client.corrects = client.corrects || client.replays;
    if (client.listed.size() > 1 && !client.saysOwned_) {
        countForeseen(window, predictions, client);
    }
}

/// A client knows its own inputs and only guesses the others'. So it foresees each turn of the
/// entity that it drives, and learns of the others' turns only afterwards.
void NetcodeModel::countForeseen(const AnalysisWindow& window,
                                 const Selection<PredictedState>& predictions,
                                 ClientModel& client) const {
    const RowReader& rows = window.match.rows();
    std::map<IntentSeq, Tick> ranAt;
    for (const IntentApplied& each :
         window.read<IntentApplied>(window.server, window.around(1s, 1s))) {
        if (each.source == IntentSource::Own && each.sequence) {
            ranAt[*each.sequence] = each.tick;
        }
    }
    for (std::size_t index = 2; index < predictions.size(); ++index) {
        const PredictedState& each = predictions[index];
        if (each.replay) {
            continue;
        }
        const auto ran = each.intent ? ranAt.find(*each.intent) : ranAt.end();
        const Tick tick = ran != ranAt.end() ? ran->second : each.tick;
        rows.forEach(each, [&](EntityView predicted) {
            const auto earlier = rows.find(predictions[index - 2], predicted.row->id);
            const auto from = rows.find(predictions[index - 1], predicted.row->id);
            if (earlier && from && earlier->row->kind == predicted.row->kind &&
                from->row->kind == predicted.row->kind) {
                client.foreseen_[predicted.row->id] +=
                    foreseesTurn(window, *earlier, *from, predicted, tick) ? 1 : 0;
            }
        });
    }
}

void NetcodeModel::chooseDriven(ClientId id, ClientModel& client) const {
    if (client.saysOwned_) {
        client.driven = client.owned_;
        client.drivenIsSure = true;
        return;
    }
    std::vector<EntityId> alone;
    for (const EntityId entity : client.listed) {
        const auto listers = listedBy_.find(entity);
        if (listers != listedBy_.end() && listers->second == std::vector{id}) {
            alone.push_back(entity);
        }
    }
    const bool othersKnown = listedBy_.size() > alone.size();
    if (client.listed.size() <= 1 || (othersKnown && !alone.empty())) {
        client.driven = client.listed.size() <= 1 ? client.listed : alone;
        client.drivenIsSure = true;
        client.foreseen_.clear();
        return;
    }
    std::vector<std::tuple<std::size_t, bool, EntityId>> ranks;
    for (const EntityId entity : client.listed) {
        // Where nothing else tells, many games give a player's entity the client's id.
        ranks.emplace_back(client.foreseen_[entity], entity.value == id.value, entity);
    }
    std::ranges::sort(ranks, std::greater());
    client.driven = {std::get<EntityId>(ranks[0])};
    client.drivenIsSure = 2 * std::get<0>(ranks[0]) >= 3 * std::get<0>(ranks[1]) + kLeastSamples;
}

void NetcodeModel::learnSpeed(const AnalysisWindow& window, const ClientModel& client) {
    const std::int64_t stride = window.ticksIn(kSpeedSample);
    for (const EntityId entity : client.driven) {
        for (Tick tick = window.tickAt(window.window.first);
             tick + stride <= window.tickAt(window.window.last); tick = tick + stride) {
            const double move = window.states.ownMove(entity, {tick, tick + stride}).value_or(0);
            if (move == 0) {
                continue;
            }
            auto& [covered, seconds] = travel_[window.states.find(entity, tick)->row->kind];
            const double span = toSeconds(window.spanOf({tick, tick + stride}));
            bool jumps = false;
            for (Tick each = tick + 1; each <= tick + stride; ++each) {
                const EntityView* then = window.states.find(entity, each);
                jumps = jumps || (then != nullptr && (then->row->flags & kJumpFlags) != 0);
            }
            if (!jumps && std::isfinite(move)) {
                covered += move;
                seconds += span;
            }
        }
    }
}

} // namespace syncscope::recorder::diagnosis

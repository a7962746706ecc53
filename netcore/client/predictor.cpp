#include "client/predictor.hpp"

#include <cmath>

namespace syncscope::netcore {

Predictor::Predictor(const GameModel& model, const ClientSettings& settings,
                     const InputHistory& intents, const Reporter& report)
    : model_(model), settings_(settings), intents_(intents), report_(report),
      ring_(intents.capacity(), model.maxKindWidth()), display_(settings.fadeTime) {}

void Predictor::store(Tick tick, Prediction prediction) {
    ring_.add(tick) = prediction;
    std::ranges::copy(work_, ring_.row(tick).begin());
    through_ = tick;
}

void Predictor::reportState(Time now, Tick tick, bool replay) const {
    const auto sequence = intents_.sequenceAt(tick);
    if (entity_ == kNoEntity || !sequence) {
        return;
    }
    const bool teleported = ring_.find(tick)->teleported;
    const EntityRow row{.id = entity_,
                        .kind = kind_,
                        .flags = teleported ? EntityRow::kTeleported : std::uint8_t{}};
    report_(PredictedState{.time = now,
                           .tick = tick,
                           .intent = sequence,
                           .replay = replay,
                           .rows = {&row, 1},
                           .values = rowAt(tick)});
}

bool Predictor::advance() {
    const Tick tick = intents_.newest();
    if (entity_ == kNoEntity || tick <= through_) {
        return false;
    }
    work_.assign(present().begin(), present().end());
    const bool teleported = model_.step(kind_, work_, intents_.row(tick), tick);
    store(tick, {.teleported = teleported});
    if (teleported != (shownTeleport_ == tick)) {
        display_.cut();
    }
    return true;
}

std::optional<Claim> Predictor::claim(Tick tick) const {
    if (entity_ == kNoEntity || tick != through_ || tick <= basis_ || !onBasis_) {
        return std::nullopt;
    }
    return Claim{kind_, tick - basis_};
}

bool Predictor::compare(Tick tick, ConstRow server, Reconcile& record) {
    const ConstRow predicted = rowAt(tick);
    differences_.clear();
    bool wrong = false;
    double squares = 0;
    for (std::size_t slot = 0; slot < server.size(); ++slot) {
        const Field& field = type().field(slot);
        if (!field.predicted || predicted[slot] == server[slot]) {
            continue;
        }
        differences_.push_back({static_cast<std::uint16_t>(slot), predicted[slot], server[slot]});
        const double error = field.difference(predicted[slot], server[slot]);
        // The slack is for the rounding in a difference of exactly the tolerance.
        wrong = wrong || !(std::abs(error) <= field.tolerance * (1 + 1e-9));
        squares += std::ranges::count(type().positionSlots(), slot) > 0 ? error * error : 0;
    }
    record.comparedIntent = record.ackedIntent;
    record.differences = differences_;
    record.magnitude = std::sqrt(squares);
    return wrong;
}

bool Predictor::replay(Tick tick, bool anew, Reconcile& record) {
    bool teleports = false;
    store(tick, {});
    for (Tick next = tick + 1; next <= intents_.newest(); ++next) {
        const bool teleported = model_.step(kind_, work_, intents_.row(next), next);
        const Prediction* old = anew ? nullptr : ring_.find(next);
        teleports = teleports || teleported || (old != nullptr && old->teleported);
        store(next, {.teleported = teleported,
                     .changed = old == nullptr || !std::ranges::equal(work_, rowAt(next))});
        if (const auto sequence = intents_.sequenceAt(next)) {
            record.firstReplayed = record.firstReplayed.value_or(*sequence);
            ++record.replayed;
        }
    }
    return teleports;
}

double Predictor::snapDistance() const {
    if (settings_.snapDistance > 0) {
        return settings_.snapDistance;
    }
    const auto slots = type().positionSlots();
    const double range =
        slots.empty() ? 0 : type().field(slots[0]).max - type().field(slots[0]).min;
    return range > 0 ? range / 10 : HUGE_VAL;
}

bool Predictor::teleportedSince(Tick first, Tick last) const {
    for (Tick tick = first + 1; tick <= std::min(last, through_); ++tick) {
        if (const Prediction* prediction = ring_.find(tick); prediction && prediction->teleported) {
            return true;
        }
    }
    return false;
}

std::optional<double> Predictor::reconcile(Time now, const ViewEntity& server,
                                           std::optional<IntentSeq> acked) {
    const Tick tick = server.sampled;
    const bool anew = server.id != entity_ || server.since != since_;
    if (!anew && tick <= basis_) {
        return std::nullopt;
    }
    if (intents_.newest() - tick >= intents_.capacity()) {
        stop();
        return std::nullopt;
    }
    const bool jumped = !anew && (server.jumped > basis_ || teleportedSince(basis_, tick));
    entity_ = server.id;
    kind_ = server.kind;
    since_ = server.since;
    basis_ = tick;

    Reconcile record{.time = now,
                     .tick = tick,
                     .entity = entity_,
                     .kind = kind_,
                     .ackedIntent = acked,
                     .decision = Decision::Adopted};
    work_.assign(server.values.begin(), server.values.end());
    const bool known = !anew && tick <= through_ && ring_.find(tick) != nullptr;
    onBasis_ = true;
    if (known && acked) {
        const bool wrong = compare(tick, server.values, record);
        record.decision = wrong ? Decision::Corrected : Decision::Matched;
        if (wrong && !settings_.switches.reconciliation) {
            record.decision = Decision::Skipped;
            onBasis_ = false;
            for (const Difference& difference : differences_) {
                work_[difference.slot] = difference.predicted;
            }
        }
    }
    if (known && std::ranges::equal(work_, rowAt(tick))) {
        report_(record);
        return std::nullopt;
    }

    oldPresent_.assign(present().begin(), present().end());
    const bool teleports = replay(tick, anew, record) || jumped;
    record.visibleJump = anew ? 0 : type().distance(oldPresent_, present());
    if (anew || record.visibleJump > (teleports ? 0 : snapDistance())) {
        display_.cut();
        record.decision = record.isCorrection() ? Decision::Snapped : record.decision;
    } else {
        display_.fade(now, type(), oldPresent_, present());
    }
    report_(record);
    for (Tick next = tick + 1; next <= through_; ++next) {
        if (ring_.find(next)->changed) {
            reportState(now, next, true);
        }
    }
    return record.isCorrection() ? std::optional(record.magnitude) : std::nullopt;
}

DisplayedRow Predictor::show(Time now, double clock, ConstRow input) {
    const Tick next = through_ + 1;
    work_.assign(present().begin(), present().end());
    const bool teleports = model_.step(kind_, work_, input, next);
    if (teleports != (shownTeleport_ == next)) {
        display_.cut();
    }
    shownTeleport_ = teleports ? std::optional(next) : std::nullopt;

    const auto shown =
        display_.show(now, clock, type(), through_, teleports ? ConstRow(work_) : present(), work_);
    return {.row = {.id = entity_,
                    .kind = kind_,
                    .flags = shown.cut ? EntityRow::kTeleported : std::uint8_t{},
                    .mode = shown.smoothed ? DisplayMode::Smoothed : DisplayMode::Predicted},
            .values = shown.values};
}

} // namespace syncscope::netcore

#include "server/controlled_entity.hpp"

#include <syncscope/schema/internal/shortened.hpp>

#include <algorithm>
#include <cmath>

namespace syncscope::netcore {
namespace {

constexpr std::size_t kMaxExplanationBytes = 200;

} // namespace

ControlledEntity::ControlledEntity(const GameModel& model) : model_(model) {
    for (auto* row : {&last_, &before_, &after_, &expected_, &current_}) {
        row->reserve(model.maxKindWidth());
    }
    changed_.reserve(model.maxKindWidth());
    reason_.reserve(kMaxExplanationBytes);
}

void ControlledEntity::assign(EntityId id) {
    id_ = id;
    forget();
}

bool ControlledEntity::step(Tick tick, std::uint16_t kind, std::span<const Binding> bindings,
                            void* object, ConstRow intent, ConstRow sent) {
    const RowType& type = model_.kind(kind);
    before_.resize(type.width());
    for (std::size_t slot = 0; slot < before_.size(); ++slot) {
        before_[slot] = bindings[slot].load(object);
    }
    type.snap(before_);
    after_ = before_;
    const bool teleported = model_.step(kind, after_, intent, tick);
    if (std::ranges::equal(intent, sent)) {
        expected_ = after_;
    } else {
        expected_ = before_;
        model_.step(kind, expected_, sent, tick);
    }
    steppedKind_ = kind;

    // What the step left alone keeps the game's own precision.
    for (std::size_t slot = 0; slot < after_.size(); ++slot) {
        const Field& field = type.field(slot);
        if (field.visibility != Visibility::Server &&
            (field.predicted || after_[slot] != before_[slot])) {
            bindings[slot].store(after_[slot], object);
        }
    }
    return teleported;
}

void ControlledEntity::explain(std::string_view reason, EntityId source) {
    if (source_ == kNoEntity) {
        source_ = source;
    }
    if (reason_.find(reason) == std::string::npos && reason_.size() + 2 < kMaxExplanationBytes) {
        reason_ += reason_.empty() ? "" : ", ";
        reason_ += shortened(reason, kMaxExplanationBytes - reason_.size());
    }
}

ConstRow ControlledEntity::settle(Time now, Tick tick, const EntityRow& published, ConstRow values,
                                  const Reporter& report) {
    const RowType& type = model_.kind(published.kind);
    current_.assign(values.begin(), values.end());
    type.snap(current_);
    if (report.isOn() && lastKind_ == published.kind) {
        if (steppedKind_ != published.kind) {
            before_ = last_;
            expected_ = last_;
        } else if (refused_) {
            expected_ = after_;
        }
        reportInfluence(now, tick, type, report);
    }
    last_ = current_;
    lastKind_ = published.kind;
    startTick();
    return last_;
}

void ControlledEntity::reportInfluence(Time now, Tick tick, const RowType& type,
                                       const Reporter& report) {
    changed_.clear();
    for (std::size_t slot = 0; slot < type.width(); ++slot) {
        const bool changed = before_[slot] != last_[slot] || current_[slot] != expected_[slot];
        if (changed && (changed_.empty() || changed_.back() != type.fieldIndex(slot))) {
            changed_.push_back(type.fieldIndex(slot));
        }
    }
    if (changed_.empty()) {
        return;
    }
    double squares = 0;
    for (const std::uint16_t slot : type.positionSlots()) {
        const double moved = (before_[slot].asReal() - last_[slot].asReal()) +
                             (current_[slot].asReal() - expected_[slot].asReal());
        squares += moved * moved;
    }
    report(Influence{.time = now,
                     .tick = tick,
                     .entity = id_,
                     .fields = changed_,
                     .distance = squares > 0 ? std::optional(std::sqrt(squares)) : std::nullopt,
                     .source = source_,
                     .reason = reason_});
}

void ControlledEntity::forget() {
    lastKind_.reset();
    startTick();
}

void ControlledEntity::startTick() {
    steppedKind_.reset();
    refused_ = false;
    reason_.clear();
    source_ = kNoEntity;
}

} // namespace syncscope::netcore

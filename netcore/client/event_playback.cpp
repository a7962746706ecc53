#include "client/event_playback.hpp"

namespace syncscope::netcore {

const ShownEntity* Scene::find(EntityId id) const {
    const auto found = std::ranges::lower_bound(entities, id, {}, &ShownEntity::id);
    return found != entities.end() && found->id == id ? &*found : nullptr;
}

void EventPlayback::addEvent(const Event& event) {
    waitingValues_.insert(waitingValues_.end(), event.values.begin(), event.values.end());
    waiting_.push_back({event, event.values.size()});
    waiting_.back().record.values = {};
}

void EventPlayback::startAction(const Reporter& report, const Action& record, ConstRow intent) {
    if (playing_.size() == kMaxPlaying) {
        endAction(record.time, report, playing_.front().id);
    }
    playing_.push_back(
        {.id = record.id, .started = record.time, .intent = {intent.begin(), intent.end()}});
    starts_.push_back(record);
    report(record);
}

void EventPlayback::change(Time now, const Reporter& report, const ActionUpdate& update,
                           std::optional<Tick> tick) {
    Action record{.id = update.id};
    const auto found = std::ranges::find(playing_, update.id, &PlayingAction::id);
    if (found != playing_.end()) {
        const auto start = starts_.begin() + (found - playing_.begin());
        record = *start;
        if (update.phase == ActionPhase::Confirmed) {
            found->confirmed = true;
        } else {
            playing_.erase(found);
            starts_.erase(start);
        }
    }
    record.time = now;
    record.phase = update.phase;
    record.tick = tick;
    record.reason = update.reason;
    report(record);
}

void EventPlayback::applyVerdict(Time now, const Reporter& report, const ActionVerdict& verdict) {
    if (updates_.size() == kMaxUpdates) {
        updates_.erase(updates_.begin());
    }
    updates_.push_back({verdict.id, verdict.phase, verdict.reason});
    const bool playing = std::ranges::count(playing_, verdict.id, &PlayingAction::id) > 0;
    if (playing || verdict.phase != ActionPhase::Ended) {
        change(now, report, updates_.back(), verdict.tick);
    }
}

void EventPlayback::endAction(Time now, const Reporter& report, ActionId id) {
    if (std::ranges::count(playing_, id, &PlayingAction::id) > 0) {
        change(now, report, {id, ActionPhase::Ended}, std::nullopt);
    }
}

void EventPlayback::endEpoch(Time now, const Reporter& report) {
    while (!playing_.empty()) {
        updates_.push_back({playing_.front().id, ActionPhase::Interrupted, "disconnected"});
        change(now, report, updates_.back(), std::nullopt);
    }
    overdue_ = waiting_.size();
}

void EventPlayback::present(Time now, Tap* tap, std::optional<double> renderTick, Scene& scene) {
    std::ptrdiff_t due = 0;
    std::ptrdiff_t dueValues = 0;
    for (; due < std::ssize(waiting_); ++due) {
        const bool reached = static_cast<double>(waiting_[due].record.tick.value) <= renderTick;
        if (!reached && static_cast<std::size_t>(due) >= overdue_) {
            break;
        }
        dueValues += static_cast<std::ptrdiff_t>(waiting_[due].width);
    }
    overdue_ = 0;
    shownValues_.assign(waitingValues_.begin(), waitingValues_.begin() + dueValues);
    shown_.clear();
    ConstRow values = shownValues_;
    for (const Waiting& waiting : std::span(waiting_).first(due)) {
        Event event = waiting.record;
        event.time = now;
        event.values = values.first(waiting.width);
        values = values.subspan(waiting.width);
        Reporter{tap, event.client, event.epoch}(event);
        shown_.push_back(
            {event.id, event.type, event.tick, event.values, event.action, event.late});
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + due);
    waitingValues_.erase(waitingValues_.begin(), waitingValues_.begin() + dueValues);

    shownUpdates_.clear();
    std::swap(shownUpdates_, updates_);
    scene.events = shown_;
    scene.actions = playing_;
    scene.actionUpdates = shownUpdates_;
}

} // namespace syncscope::netcore

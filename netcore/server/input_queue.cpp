#include "server/input_queue.hpp"

namespace syncscope::netcore {

InputQueue::InputQueue(const GameModel& model, const SessionSettings& settings, Tick taken)
    : reach_(model.wholeTicksIn(settings.timeout)), ring_(2 * reach_ + 2, model.intent().width()),
      fallback_(model, settings.repeatFor), taken_(taken) {
    late_.reserve(kMaxIntentsInPacket);
    due_.reserve(kMaxIntentsInPacket + 1);
}

QueuedInput& InputQueue::add(Time now, Tick tick, ConstRow values) {
    if (tick <= taken_) {
        late_.push_back(tick);
    } else {
        ++waiting_;
    }
    std::ranges::copy(values, ring_.row(tick).begin());
    return ring_.add(tick) = {.arrival = now};
}

DueInput InputQueue::take(Tick tick, IntentSource source) {
    const QueuedInput* queued = ring_.find(tick);
    fallback_.remember(tick, values(tick), queued->action.has_value());
    return {.source = source, .tick = tick, .values = values(tick), .queued = queued};
}

std::span<const DueInput> InputQueue::takeNext() {
    due_.clear();
    std::ranges::sort(late_);
    for (const Tick tick : late_) {
        due_.push_back(take(tick, IntentSource::Late));
    }
    late_.clear();

    ++taken_;
    if (has(taken_)) {
        --waiting_;
        due_.push_back(take(taken_, IntentSource::Own));
    } else {
        const auto repeats = fallback_.repeats(taken_);
        due_.push_back({.source = repeats ? IntentSource::Repeated : IntentSource::Idle,
                        .tick = taken_,
                        .values = fallback_.row(taken_),
                        .repeats = repeats});
    }
    return due_;
}

} // namespace syncscope::netcore

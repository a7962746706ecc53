#include <syncscope/netcore/sim/link.hpp>
#include <syncscope/schema/error.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace syncscope::netcore {
namespace {

void requireOfLink(bool holds, const char* rule) {
    if (!holds) {
        throw Error(std::string("a link's ") + rule);
    }
}

void checkLinkModel(const LinkModel& model) {
    for (const double chance : {model.loss, model.reorder, model.duplicate}) {
        requireOfLink(chance >= 0 && chance <= 1, "probabilities must be from 0 to 1");
    }
    for (const Micros time : {model.delay, model.jitter, model.reorderDelay, model.traceStart}) {
        requireOfLink(time >= Micros{0}, "times must not be negative");
    }
    requireOfLink(model.burst >= 1, "burst must be at least 1");
    requireOfLink(model.bytesPerSecond == 0 || model.bytesPerSecond >= 1,
                  "rate must be 0 or at least 1 byte a second");
    if (const auto& trace = model.delayTrace) {
        const auto& probes = trace->probes;
        requireOfLink(!probes.empty() && probes.front().sent == Micros{0} &&
                          probes.back().sent < trace->length &&
                          std::ranges::is_sorted(probes, {}, &DelayTrace::Probe::sent),
                      "delay trace must run in order from 0 to its length");
    }
    if (const auto& trace = model.capacityTrace) {
        const auto& moments = trace->moments;
        requireOfLink(!moments.empty() && moments.front() >= Micros{0} &&
                          moments.back() > Micros{0} && std::ranges::is_sorted(moments),
                      "capacity trace must be in order and end after 0");
    }
}

bool covers(const Outage& outage, Micros now) {
    if (now < outage.start) {
        return false;
    }
    const Micros since = now - outage.start;
    return (outage.period > Micros{0} ? since % outage.period : since) < outage.length;
}

std::optional<Micros> tracedDelay(const DelayTrace& trace, Micros time) {
    const auto after =
        std::ranges::upper_bound(trace.probes, time % trace.length, {}, &DelayTrace::Probe::sent);
    return std::prev(after)->delay;
}

Micros timeOfMoment(const CapacityTrace& trace, std::int64_t moment) {
    const std::int64_t perLap = std::ssize(trace.moments);
    return trace.moments.back() * (moment / perLap) + trace.moments[moment % perLap];
}

std::int64_t firstMomentFrom(const CapacityTrace& trace, Micros time) {
    // A time on the seam belongs to the lap that ends there.
    const std::int64_t lap = std::max(time - Micros{1}, Micros{0}) / trace.moments.back();
    const auto next = std::ranges::lower_bound(trace.moments, time - trace.moments.back() * lap);
    return lap * std::ssize(trace.moments) + (next - trace.moments.begin());
}

} // namespace

Link::Link(LinkModel model, std::uint64_t seed) : random_(seed) {
    setModel(std::move(model));
}

void Link::setModel(LinkModel model) {
    checkLinkModel(model);
    model_ = std::move(model);
    lostLast_ = false;
    moment_ = 0;
    momentBytesUsed_ = 0;
}

void Link::send(Micros now, std::span<const std::byte> datagram) {
    ++counters_.sent;
    if (inFlight_.size() >= model_.maxInFlight ||
        !hasRoomInQueue(now, datagram.size() + model_.headerBytes)) {
        ++counters_.overflowed;
        return;
    }
    const auto arrival = planArrival(now, datagram.size() + model_.headerBytes);
    if (!arrival) {
        ++counters_.lost;
        return;
    }
    enqueue(*arrival, datagram);
    if (random_.chance(model_.duplicate) && inFlight_.size() < model_.maxInFlight) {
        ++counters_.duplicated;
        enqueue(*arrival + Micros{random_.below(2'000)}, datagram);
    }
}

std::optional<Link::Delivery> Link::receive(Micros now) {
    if (inFlight_.empty() || inFlight_.front().arrival > now) {
        return std::nullopt;
    }
    std::ranges::pop_heap(inFlight_, arrivesLater);
    const Micros arrival = inFlight_.back().arrival;
    delivered_.swap(inFlight_.back().bytes);
    spareBuffers_.push_back(std::move(inFlight_.back().bytes));
    inFlight_.pop_back();
    ++counters_.delivered;
    return Delivery{arrival, delivered_};
}

bool Link::arrivesLater(const InFlight& a, const InFlight& b) {
    return std::tie(a.arrival, a.number) > std::tie(b.arrival, b.number);
}

/// Gilbert's two states, with the transitions set so that the long-run loss is the model's.
bool Link::drawLoss() {
    const double stay = std::max(1 - 1 / model_.burst, model_.loss);
    const double enter = model_.loss < 1 ? model_.loss * (1 - stay) / (1 - model_.loss) : 1;
    lostLast_ = random_.chance(lostLast_ ? stay : enter);
    return lostLast_;
}

bool Link::hasRoomInQueue(Micros now, std::size_t bytes) {
    for (; !queue_.empty() && queue_.front().departure <= now; queue_.pop_front()) {
        queuedBytes_ -= queue_.front().bytes;
    }
    return model_.queueBytes == 0 || queue_.empty() || queuedBytes_ + bytes <= model_.queueBytes;
}

/// When the last byte of a datagram leaves the queue.
Micros Link::waitForCapacity(Micros now, std::size_t bytes) {
    Micros departure = now;
    if (model_.bytesPerSecond > 0) {
        departure = std::max(now, steadyBusyUntil_) +
                    fromSeconds(static_cast<double>(bytes) / model_.bytesPerSecond);
        steadyBusyUntil_ = departure;
    }
    if (model_.capacityTrace) {
        departure = waitForTrace(departure, bytes);
    }
    busyUntil_ = std::max(busyUntil_, departure);
    if (model_.queueBytes > 0) {
        queue_.push_back({departure, bytes});
        queuedBytes_ += bytes;
    }
    return departure;
}

Micros Link::waitForTrace(Micros now, std::size_t bytes) {
    const CapacityTrace& trace = *model_.capacityTrace;
    const Micros traceTime = now + model_.traceStart;
    if (timeOfMoment(trace, moment_) < traceTime) {
        moment_ = firstMomentFrom(trace, traceTime);
        momentBytesUsed_ = 0;
    }
    momentBytesUsed_ += bytes;
    while (momentBytesUsed_ > CapacityTrace::kBytes) {
        momentBytesUsed_ -= CapacityTrace::kBytes;
        ++moment_;
    }
    return timeOfMoment(trace, moment_) - model_.traceStart;
}

std::optional<Micros> Link::planArrival(Micros now, std::size_t bytes) {
    const auto coversNow = [now](const Outage& outage) { return covers(outage, now); };
    if (drawLoss() || std::ranges::any_of(model_.outages, coversNow)) {
        return std::nullopt;
    }
    // A trace's delays are added as measured, even where they reorder.
    const std::optional<Micros> traced =
        model_.delayTrace ? tracedDelay(*model_.delayTrace, now + model_.traceStart) : Micros{0};
    if (!traced) {
        return std::nullopt;
    }
    const Micros departure = waitForCapacity(now, bytes);
    const Micros wobble = fromSeconds(toSeconds(model_.jitter) * random_.bell());
    latestInOrder_ = std::max({departure + model_.delay + wobble, departure, latestInOrder_});
    const Micros held = random_.chance(model_.reorder) ? model_.reorderDelay : Micros{0};
    return latestInOrder_ + *traced + held;
}

void Link::enqueue(Micros arrival, std::span<const std::byte> datagram) {
    InFlight entry{arrival, enqueued_++, {}};
    if (!spareBuffers_.empty()) {
        entry.bytes = std::move(spareBuffers_.back());
        spareBuffers_.pop_back();
    }
    entry.bytes.assign(datagram.begin(), datagram.end());
    inFlight_.push_back(std::move(entry));
    std::ranges::push_heap(inFlight_, arrivesLater);
}

} // namespace syncscope::netcore

// Says whose clock stepped, at which record and by how much, from the messages around the step.

#include "read/clock_steps.hpp"
#include "read/shared_steps.hpp"

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;
using Messages = std::span<const SharedMessage>;

/// A step is measured on this many places either side, so a live match soon settles on its size.
constexpr std::size_t kMeasuredPlaces = 3;
/// Times may be this coarse, as when a frame gives one time to all that it handles.
constexpr Micros kStampSlack = 20ms;

struct LeadChange {
    Micros size{};
    Micros uncertainty{}; ///< If the shortest delays are the same before and after.
    bool bothWays = false;
    bool proven = false; ///< Without a step, some message would have arrived before it left.
};

std::optional<LeadChange> leadChangeOf(Messages before, Messages after) {
    const LeadBounds a = LeadBounds::of(before);
    const LeadBounds b = LeadBounds::of(after);
    if (!a.most || !b.most) {
        return std::nullopt;
    }
    const Micros down = *b.most - *a.most;
    if (!a.least || !b.least) {
        // Nothing checks it, so it is as unsure as the promptest messages are unsteady.
        const auto half = LeadBounds::of(after.subspan(after.size() / 2)).most;
        return LeadChange{down, kStampSlack + (half ? *half - *b.most : Micros())};
    }
    const Micros up = *b.least - *a.least;
    const Micros apart = std::min(std::chrono::abs(after.back().onClient - before[0].onClient),
                                  std::chrono::abs(after.back().onServer - before[0].onServer));
    const Micros slack = kStampSlack + apart / 500; // The most that clocks drift.
    return LeadChange{(down + up) / 2, std::chrono::abs(down - up) / 2 + 1ms, true,
                      *b.least - *a.most > slack || *a.least - *b.most > slack};
}

/// Messages in the order of one of the two sides, whose clock is held to have stepped.
struct Suspect {
    Suspect(const SharedMessages& shared, const SideClockView& side, Messages all)
        : view(side), isClient(side.side.id == shared.client.side.id),
          messages(all.begin(), all.end()) {
        std::ranges::sort(messages, {}, [&](const SharedMessage& each) { return orderOf(each); });
    }

    [[nodiscard]] std::uint64_t orderOf(const SharedMessage& message) const {
        return isClient ? message.clientOrder : message.serverOrder;
    }

    [[nodiscard]] std::pair<Messages, Messages> splitAt(std::uint64_t order) const {
        const auto cut = std::ranges::partition_point(
            messages, [&](const SharedMessage& each) { return orderOf(each) < order; });
        return {{messages.begin(), cut}, {cut, messages.end()}};
    }

    /// The change across a record, by the messages of the second on either side of it.
    [[nodiscard]] std::optional<LeadChange> changeNear(std::uint64_t order) const {
        auto [before, after] = splitAt(order);
        const auto isFar = [&](const SharedMessage& a, const SharedMessage& b) {
            return std::chrono::abs(isClient ? a.onClient - b.onClient : a.onServer - b.onServer) >
                   1s;
        };
        while (!before.empty() && isFar(before.front(), before.back())) {
            before = before.subspan(1);
        }
        while (!after.empty() && isFar(after.front(), after.back())) {
            after = after.first(after.size() - 1);
        }
        return leadChangeOf(before, after);
    }

    const SideClockView& view;
    bool isClient;
    std::vector<SharedMessage> messages;
};

/// The orders between which a step keeps every message from arriving too early.
struct StepRoom {
    Range<std::uint64_t> orders; ///< After the first, up to the last.
    Micros excess{};             ///< By how much the promptest message still beats the others.
};

std::optional<StepRoom> roomFor(const Suspect& suspect, const LeadBounds& before, Micros change) {
    const std::vector<SharedMessage>& messages = suspect.messages;
    const auto excessOf = [&](const SharedMessage& message, Micros shift) {
        const Micros lead = message.lead() - shift;
        if (message.direction == Direction::Up) {
            return before.least ? lead - *before.least : Micros();
        }
        // With nothing on the way up, a message that is late by the whole step counts as well.
        return std::max(*before.most - lead,
                        before.least ? Micros()
                                     : std::min(lead - *before.most - std::chrono::abs(change) / 2,
                                                std::chrono::abs(change) / 8));
    };
    std::vector<Micros> excess(messages.size() + 1);
    for (std::size_t cut = messages.size(); cut-- > 0;) {
        excess[cut] = std::max(excess[cut + 1], excessOf(messages[cut], change));
    }
    Micros early{};
    for (std::size_t cut = 1; cut < messages.size(); ++cut) {
        early = std::max(early, excessOf(messages[cut - 1], Micros()));
        excess[cut] = std::max(excess[cut], early);
    }
    if (messages.size() < 2) {
        return std::nullopt;
    }
    StepRoom room{{UINT64_MAX, 0}, *std::min_element(excess.begin() + 1, excess.end() - 1)};
    for (std::size_t cut = 1; cut < messages.size(); ++cut) {
        if (excess[cut] <= room.excess + kStampSlack) {
            room.orders = {std::min(room.orders.first, suspect.orderOf(messages[cut - 1])),
                           suspect.orderOf(messages[cut])};
        }
    }
    return room;
}

struct StepFit {
    const Suspect* suspect = nullptr;
    std::uint64_t order = 0;
    ClockBridge::Step step;
    bool showsItself = false; ///< The side's own times leap there.
    Micros excess{};
};

/// The records in the room, or of a long room those at its ends and at its holes.
std::vector<TimeStamp> stampsIn(const SideClockView& view, Range<std::uint64_t> orders) {
    constexpr std::size_t kEndSlices = 8;
    const std::vector<SliceSummary>& slices = view.side.slices;
    const std::size_t first = view.sliceOf(orders.first);
    const std::size_t last = view.sliceOf(orders.last);
    std::vector<TimeStamp> stamps;
    for (std::size_t slice = first; slice <= last; ++slice) {
        const SliceSummary& summary = slices[slice];
        if (slice < first + kEndSlices || slice + kEndSlices > last) {
            std::ranges::copy_if(
                view.stamps(slice, slice + 1), std::back_inserter(stamps),
                [&](const TimeStamp& each) { return orders.contains(each.order); });
        } else {
            stamps.push_back({.order = summary.firstOrder, .time = summary.start});
            stamps.push_back({.order = summary.lastOrder, .time = summary.end});
        }
    }
    return stamps;
}

std::optional<StepFit> fitStep(const Suspect& suspect, const LeadBounds& before,
                               const LeadChange& change) {
    const auto room = roomFor(suspect, before, change.size);
    const Micros size = suspect.isClient ? change.size : -change.size;
    if (!room || room->excess > std::chrono::abs(size) / 3 ||
        (size > 0s && hasMonotonicClock(suspect.view.side))) {
        return std::nullopt;
    }
    const SideClockView& view = suspect.view;
    const std::vector<TimeStamp> stamps = stampsIn(view, room->orders);
    std::vector<Micros> gaps;
    for (std::size_t i = 1; i < stamps.size(); ++i) {
        gaps.push_back(view.even(stamps[i]) - view.even(stamps[i - 1]));
    }
    if (gaps.empty()) {
        return std::nullopt;
    }
    auto gap = size > 0s ? std::ranges::max_element(gaps) : std::ranges::min_element(gaps);
    const bool showsItself = size > 0s ? *gap >= size - change.uncertainty - 2ms
                                       : *gap < std::min<Micros>(size / 4, -kStampSlack);
    if (!showsItself) {
        if (size > 0s) {
            return std::nullopt;
        }
        // A clock that stood still leaves no trace. It did so when the side's frame had ended.
        gap = std::ranges::find_if(gaps, [](Micros each) { return each > 1ms; });
        gap = gap == gaps.end() ? gaps.begin() : gap;
    }
    const auto index = static_cast<std::size_t>(gap - gaps.begin());
    return StepFit{&suspect,
                   stamps[index + 1].order,
                   {size, stamps[index].time, stamps[index + 1].time},
                   showsItself,
                   room->excess};
}

/// Whether the lead also moves within some messages, in both directions alike, by more than
/// `limit`.
bool keepsMoving(Messages messages, Micros limit) {
    const std::size_t half = messages.size() / 2;
    const auto change = leadChangeOf(messages.first(half), messages.subspan(half));
    return change && std::chrono::abs(change->size) - change->uncertainty > limit &&
           change->bothWays;
}

/// A route may change so that one direction gains what the other loses, and a clock may run fast.
bool isConvincing(const StepFit& fit, const LeadChange& change) {
    const Micros size = std::chrono::abs(change.size);
    const auto near = fit.suspect->changeNear(fit.order);
    if (!near || (change.size > 0s ? near->size : -near->size) + near->uncertainty < size * 2 / 3) {
        return false;
    }
    const auto [before, after] = fit.suspect->splitAt(fit.order);
    if (keepsMoving(before, size / 5) || keepsMoving(after, size / 5)) {
        return false;
    }
    if (!change.bothWays) {
        return size >= (fit.showsItself ? kLeastOneWayStep : 5 * kLeastOneWayStep);
    }
    return size >= kLeastSharedStep &&
           (change.proven || (fit.showsItself && change.uncertainty < size / 8));
}

/// Sizes a step by the change across it. No record moves before the one that it follows.
void resize(const Suspect& suspect, std::uint64_t order, ClockBridge::Step& step,
            const LeadChange& change) {
    step.size += suspect.isClient ? change.size : -change.size;
    step.uncertainty = change.uncertainty;
    const Micros overshoot = step.size - (step.after - step.before);
    if (overshoot > 0s && overshoot <= change.uncertainty) {
        step.size -= overshoot;
    }
    suspect.view.bridge.steps[order] = step;
}

/// The change across a record that is left with the steps found so far.
std::optional<LeadChange> changeAcross(const SharedMessages& shared, const SideClockView& side,
                                       std::uint64_t order) {
    const std::size_t place = shared.placeOf(side, order);
    const Suspect suspect(
        shared, side,
        shared.at(place - std::min(place, kMeasuredPlaces), place + kMeasuredPlaces + 1));
    const auto [before, after] = suspect.splitAt(order);
    return leadChangeOf(before, after);
}

} // namespace

void measureSharedStep(const SharedMessages& shared, const SideClockView& side,
                       std::uint64_t order) {
    const Suspect suspect(shared, side, {});
    const auto change = changeAcross(shared, side, order);
    if (!change) {
        return;
    }
    ClockBridge::Step step = side.bridge.steps.at(order);
    // The side's own ticks are often the finer measure, and the messages then only confirm it.
    if (std::chrono::abs(change->size) <= change->uncertainty) {
        resize(suspect, order, step,
               {Micros(), change->uncertainty + std::chrono::abs(change->size)});
    } else if (change->bothWays || std::chrono::abs(change->size) < kLeastOneWayStep) {
        resize(suspect, order, step, *change);
    }
}

bool bridgeSharedStep(const SharedMessages& shared, std::size_t before, std::size_t after) {
    // A live side's last seconds may be the start of a backlog.
    const std::size_t count = shared.slices.size();
    const bool mayGrow = !shared.client.side.complete;
    for (const std::size_t reach : {kMeasuredPlaces, std::size_t{1}}) {
        const std::size_t from = before + 1 - std::min(before + 1, reach);
        const std::vector<SharedMessage> early = shared.at(from, before + 1);
        const auto rough = leadChangeOf(early, shared.at(after, after + reach));
        if (!rough || (!rough->proven && (reach == 1 || (mayGrow && after + reach > count)))) {
            continue;
        }
        const std::vector<SharedMessage> all = shared.at(from, after + reach);
        const std::array suspects{Suspect(shared, shared.client, all),
                                  Suspect(shared, shared.server, all)};
        std::optional<StepFit> best;
        for (const Suspect& suspect : suspects) {
            LeadBounds bounds = LeadBounds::of(early);
            bounds.least = rough->bothWays ? bounds.least : std::nullopt;
            const auto fit = fitStep(suspect, bounds, *rough);
            if (fit && (!best || fit->excess + kStampSlack < best->excess ||
                        (fit->excess < best->excess + kStampSlack && fit->showsItself &&
                         !best->showsItself))) {
                best = fit;
            }
        }
        if (!best) {
            continue;
        }
        const auto [earlier, later] = best->suspect->splitAt(best->order);
        const auto change = leadChangeOf(earlier, later);
        const ClockBridge& bridge = best->suspect->view.bridge;
        if (change && isConvincing(*best, *change) && bridge.steps.size() < kMostClockSteps) {
            const auto known = bridge.steps.find(best->order);
            best->step.size = known == bridge.steps.end() ? Micros() : known->second.size;
            // The search finds it by other places as the match grows, and its size must not follow.
            const auto settled = changeAcross(shared, best->suspect->view, best->order);
            const bool agrees = settled && std::chrono::abs(settled->size - change->size) <=
                                               settled->uncertainty + change->uncertainty;
            resize(*best->suspect, best->order, best->step, agrees ? *settled : *change);
            return true;
        }
    }
    return false;
}

} // namespace syncscope::recorder

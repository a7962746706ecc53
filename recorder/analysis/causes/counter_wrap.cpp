// counter-wrap: trouble begins where a counter passes a power of two.

#include "analysis/causes/detectors.hpp"

#include <bit>

namespace syncscope::recorder::causes {
namespace {

constexpr std::int64_t kSmallestWrap = 256;
/// So many newer things in a row are not discarded by chance.
constexpr std::size_t kDiscardedInARow = 4;

/// The greatest power of two, from kSmallestWrap, that divides a number above `after`, up to
/// `last`.
std::optional<std::int64_t> powerPassed(std::int64_t after, std::int64_t last) {
    if (after < 0 || last <= after) {
        return std::nullopt;
    }
    const auto power =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(after ^ last)));
    return power >= kSmallestWrap ? std::optional(power) : std::nullopt;
}

/// A packet, snapshot or intent as its receiver took it.
struct Receipt {
    Epoch epoch;
    std::int64_t number = 0;
    bool discarded = false;
    Tick tick;
    Evidence evidence;
};

/// Reports each run of newer things that were discarded from a power of two on.
void checkReceipts(const Inquiry& inquiry, const std::vector<Receipt>& receipts,
                   std::string_view what, Ledger& ledger) {
    const Receipt* taken = nullptr;
    for (auto each = receipts.begin(); each != receipts.end(); ++each) {
        if (!each->discarded) {
            taken = taken == nullptr || each->epoch != taken->epoch || each->number > taken->number
                        ? &*each
                        : taken;
            continue;
        }
        if (taken == nullptr || each->epoch != taken->epoch || each->number <= taken->number) {
            continue;
        }
        const auto end = std::find_if(each, receipts.end(), [&](const Receipt& one) {
            return one.epoch != each->epoch || (!one.discarded && one.number > taken->number);
        });
        const auto power = powerPassed(taken->number, each->number);
        const auto count = static_cast<std::size_t>(end - each);
        // After a long loss some power of two is always passed.
        if (power && count >= kDiscardedInARow && each->number - taken->number <= *power / 8 &&
            (end - 1)->evidence.time - each->evidence.time >= 100ms &&
            inquiry.window.contains(each->evidence.time)) {
            Evidence last = taken->evidence;
            Evidence first = each->evidence;
            last.text = fmt::format("{} {} is taken", what, taken->number);
            first.text = fmt::format("{} {} is discarded", what, each->number);
            ledger.add(inquiry,
                       {.cause = Cause::CounterWrap,
                        .ticks = {each->tick, (end - 1)->tick},
                        .time = first.time,
                        .size = static_cast<double>(count),
                        .impact = 20,
                        .text = fmt::format(
                            "from {} {} on, where the count passes a multiple of {}, newer ones "
                            "were discarded as if they were old: {} in a row or more.",
                            what, each->number, *power, count),
                        .evidence = {last, first}});
        }
        each = end - 1;
    }
}

/// Packets are many, so they are read only where a summary counts unusable ones.
void checkPackets(const Inquiry& inquiry, std::optional<SideId> side, Direction direction,
                  Ledger& ledger) {
    if (!side) {
        return;
    }
    const auto [from, to] = inquiry.match.slicesIn(*side, inquiry.around({}, 1s));
    bool suspicious = false;
    for (std::size_t slice = from; slice < to; ++slice) {
        for (const FlowSummary& flow : inquiry.match.side(*side).slices[slice].flows) {
            suspicious = suspicious ||
                         (flow.client == inquiry.client && flow.direction == direction &&
                          flow.unusable >= kDiscardedInARow && 2 * flow.unusable > flow.packets);
        }
    }
    std::vector<Receipt> receipts;
    for (const Packet& each :
         inquiry.read<Packet>(suspicious ? side : std::nullopt, inquiry.around(2s, kHorizon))) {
        if (each.direction != direction || each.purpose != Purpose::Play ||
            (!each.sequence && each.sequenceBits == 0) ||
            (each.fate == Fate::Refused && !each.sequence)) {
            continue;
        }
        // A receiver that wraps wrongly may have unwrapped wrongly too, so the wire's number leads.
        std::int64_t number = each.sequence.value_or(PacketSeq{each.rawSequence}).value;
        if (each.sequenceBits > 0 && each.sequenceBits <= 32 && !receipts.empty() &&
            receipts.back().epoch == each.epoch) {
            const std::int64_t turn = std::int64_t{1} << each.sequenceBits;
            const std::int64_t ahead =
                ((each.rawSequence - receipts.back().number) % turn + turn + turn / 2) % turn -
                turn / 2;
            number = std::max(number, receipts.back().number + ahead);
        }
        Evidence evidence = inquiry.cite(side, each, {});
        receipts.push_back({each.epoch, number, each.fate != Fate::Accepted,
                            each.snapshotTick.value_or(inquiry.tickAt(evidence.time)),
                            std::move(evidence)});
    }
    checkReceipts(inquiry, receipts, "packet", ledger);
}

void checkSnapshots(const Inquiry& inquiry, Ledger& ledger) {
    const auto stale = [](const Snapshot& each) { return each.outcome == SnapshotOutcome::Stale; };
    if (static_cast<std::size_t>(std::ranges::count_if(
            inquiry.read<Snapshot>(inquiry.own, inquiry.around({}, 1s)), stale)) <
        kDiscardedInARow) {
        return;
    }
    std::vector<Receipt> receipts;
    for (const Snapshot& each : inquiry.read<Snapshot>(inquiry.own, inquiry.around(2s, kHorizon))) {
        if (isApplied(each) || stale(each)) {
            receipts.push_back({each.epoch, each.tick.value, stale(each), each.tick,
                                inquiry.cite(inquiry.own, each, {})});
        }
    }
    checkReceipts(inquiry, receipts, "the snapshot of tick", ledger);
}

/// The server stops running a client's intents at a power of two, though they come in good time.
void checkIntents(const Inquiry& inquiry, Ledger& ledger) {
    const auto applied = inquiry.read<IntentApplied>(inquiry.server, inquiry.around({}, 1500ms));
    const auto ran = [](const IntentApplied& each) {
        return each.source == IntentSource::Own && each.sequence;
    };
    for (auto last = applied.begin(); last != applied.end(); ++last) {
        // The last few before the wrap may have been lost.
        const auto power = ran(*last)
                               ? powerPassed(last->sequence->value, last->sequence->value + 8)
                               : std::nullopt;
        const MatchTime time = power ? inquiry.onServer(last->time) : MatchTime();
        if (!power || !inquiry.judgesOnServer(last->time) ||
            std::any_of(last + 1, applied.end(), ran) ||
            !inquiry.recorded(inquiry.server, RecordKind::IntentApplied, {time, time + 1500ms})) {
            continue;
        }
        const IntentSeq wrap{(last->sequence->value + 8) / *power * *power};
        std::vector<Evidence> ignored;
        for (const Packet& each :
             inquiry.read<Packet>(inquiry.server, TimeRange{time - 200ms, time + 1s})) {
            const IntentSeq newest = each.firstIntent.value_or(IntentSeq()) + each.intentCount - 1;
            const bool tooLate = std::any_of(last, applied.end(), [&](const IntentApplied& one) {
                return one.sequence == newest && one.time < each.time;
            });
            if (each.direction == Direction::Up && each.fate == Fate::Accepted &&
                each.epoch == last->epoch && each.firstIntent && newest >= wrap && !tooLate) {
                ignored.push_back(
                    inquiry.cite(inquiry.server, each,
                                 fmt::format("intent {} arrives, and never runs", newest.value)));
            }
        }
        if (ignored.size() >= kDiscardedInARow &&
            ignored.back().time - ignored.front().time >= 500ms) {
            const Tick tick = std::max(last->tick, inquiry.tickAt(ignored.front().time) + 1);
            const auto resumed = inquiry.match.first<IntentApplied>(
                *inquiry.server, TimeRange{time + 1s, time + kHorizon},
                [&](const IntentApplied& each) {
                    return each.client == inquiry.client && ran(each);
                });
            ledger.add(
                inquiry,
                {.cause = Cause::CounterWrap,
                 .ticks = {tick, resumed ? resumed->tick
                                         : inquiry.tickAt(std::min(time + kHorizon,
                                                                   inquiry.match.range().last))},
                 .time = ignored.front().time,
                 .impact = 20,
                 .text = fmt::format(
                     "from intent {} on, where the count passes a multiple of {}, the server ran "
                     "none of this client's intents, though they came in time.",
                     wrap.value, *power),
                 .evidence = {inquiry.cite(inquiry.server, *last,
                                           fmt::format("intent {} runs", last->sequence->value)),
                              ignored.front()},
                 .intent = IntentRef{inquiry.client, last->epoch, wrap}});
        }
    }
}

} // namespace

void findCounterWraps(const Inquiry& inquiry, Ledger& ledger) {
    checkPackets(inquiry, inquiry.own, Direction::Down, ledger);
    checkPackets(inquiry, inquiry.server, Direction::Up, ledger);
    checkSnapshots(inquiry, ledger);
    checkIntents(inquiry, ledger);
}

std::optional<Wrap> wrapNear(const Match& match, ClientId client, Tick tick, Cause bug) {
    std::optional<Wrap> found;
    const auto consider = [&](std::string_view counter, const std::vector<std::int64_t>& values) {
        const auto [least, most] = values.empty() ? std::ranges::minmax_result<std::int64_t>{}
                                                  : std::ranges::minmax(values);
        if (const auto power = powerPassed(least - 1, most)) {
            // Several counters are tried, so even one that moves slowly has a few chances.
            const double chance = static_cast<double>(std::max<std::int64_t>(most - least + 1, 4)) /
                                  static_cast<double>(*power);
            if (chance < found.value_or(Wrap()).chance) {
                found =
                    Wrap{chance, fmt::format("the {} passes {}", counter, most / *power * *power)};
            }
        }
    };
    const TickRange near{tick - 2, tick + 1};
    consider("tick", {near.first.value, near.last.value});
    std::vector<std::int64_t> intents;
    std::vector<std::int64_t> packets;
    if (const auto server = match.server()) {
        match.forEach<IntentApplied>(*server, near, [&](const IntentApplied& each) {
            if (each.client == client && usesNumber(each)) {
                intents.push_back(each.sequence->value);
            }
        });
        match.forEach<Snapshot>(*server, near, [&](const Snapshot& each) {
            if (each.client == client && each.packet) {
                packets.push_back(each.packet->value);
            }
        });
    }
    const bool ofPrediction =
        bug == Cause::AckMismatch || bug == Cause::RulesDiverge || bug == Cause::CorrectionSkipped;
    if (ofPrediction || bug == Cause::StaleUpdateApplied) {
        consider("intent number", intents);
    }
    if (!ofPrediction && bug != Cause::TeleportBlended && bug != Cause::RewindMismatch) {
        consider("packet number", packets);
    }
    return found;
}

} // namespace syncscope::recorder::causes

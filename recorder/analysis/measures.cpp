#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/internal/pose.hpp>

#include "analysis/client_records.hpp"
#include "analysis/stream_stalls.hpp"

#include <syncscope/recorder/analysis/server_path.hpp>
#include <syncscope/recorder/internal/rounds.hpp>
#include <syncscope/recorder/internal/streams.hpp>

#include <cmath>
#include <map>
#include <numeric>

namespace syncscope::recorder {
namespace {

using TimedValues = std::vector<TimedValue>;

/// How far back the packet that a sample is paired with may lie.
constexpr Micros kPairing = std::chrono::seconds(1);
/// An ack that comes later than this gives no round trip.
constexpr Micros kLongestAckWait = std::chrono::seconds(10);

bool packetsOnBothSides(const Match& match, ClientId client) {
    return anySupplies(match, serverSides(match), RecordKind::Packet) &&
           anySupplies(match, ownSides(match, client), RecordKind::Packet);
}

TimedValues roundTripByTransits(ClientRecords& records, ClientId client, TimeRange range) {
    auto downs = passagesOf(records, client, Direction::Down, widened(range, kPairing, Micros(0)));
    std::erase_if(downs, [](const Passage& down) { return !down.transit(); });
    TimedValues values;
    for (const Passage& up : passagesOf(records, client, Direction::Up, range)) {
        const auto after = std::ranges::upper_bound(downs, up.time, {}, &Passage::time);
        if (up.transit() && after != downs.begin() && up.time - (after - 1)->time <= kPairing) {
            values.push_back({up.time, toMillis(*up.transit() + *(after - 1)->transit())});
        }
    }
    return values;
}

TimedValues roundTripByAcks(ClientRecords& records, ClientId client, TimeRange range) {
    enum class Named : std::uint8_t { Packet, Snapshot, Intent };
    using Key = std::tuple<Named, Epoch, std::int64_t>;

    const Match& match = records.match();
    const bool atServer = anySupplies(match, serverSides(match), RecordKind::Packet);
    const auto own = ownSides(match, client);
    const auto sides = atServer ? serverSides(match) : std::vector(own.begin(), own.end());
    const Direction outwards = atServer ? Direction::Down : Direction::Up;
    const TimeRange read = widened(range, kLongestAckWait, Micros(0));

    std::map<Key, MatchTime> unacked;
    records.forEachCovered<Packet>(sides, client, read, [&](const Packet& packet, MatchTime time) {
        if (packet.direction != outwards) {
            return;
        }
        if (packet.sequence) {
            unacked.emplace(Key{Named::Packet, packet.epoch, packet.sequence->value}, time);
        }
        if (packet.snapshotTick) {
            unacked.emplace(Key{Named::Snapshot, packet.epoch, packet.snapshotTick->value}, time);
        }
        if (packet.firstIntent && packet.intentCount > 0) {
            const IntentSeq newest = *packet.firstIntent + (packet.intentCount - 1);
            unacked.emplace(Key{Named::Intent, packet.epoch, newest.value}, time);
        }
    });

    TimedValues values;
    records.forEachCovered<Ack>(sides, client, read, [&](const Ack& ack, MatchTime time) {
        if (ack.direction == outwards) {
            return;
        }
        auto sent = unacked.end();
        if (ack.ackedPacket) {
            sent = unacked.find({Named::Packet, ack.epoch, ack.ackedPacket->value});
        } else if (ack.ackedSnapshot) {
            sent = unacked.find({Named::Snapshot, ack.epoch, ack.ackedSnapshot->value});
        } else if (ack.ackedIntent) {
            sent = unacked.find({Named::Intent, ack.epoch, ack.ackedIntent->value});
        }
        if (sent != unacked.end()) {
            if (range.contains(time) && time - sent->second <= kLongestAckWait) {
                values.push_back({time, toMillis(time - sent->second)});
            }
            unacked.erase(sent);
        }
    });
    return values;
}

TimedValues jitterValues(ClientRecords& records, ClientId client, Direction way, TimeRange range) {
    TimedValues values;
    std::optional<Passage> before;
    for (const Passage& each :
         passagesOf(records, client, way, widened(range, kPairing, Micros(0)))) {
        if (!each.transit()) {
            continue;
        }
        if (before && each.time - before->time <= kPairing && range.contains(each.time)) {
            values.push_back({each.time, std::abs(toMillis(*each.transit() - *before->transit()))});
        }
        before = each;
    }
    return values;
}

/// The whole seconds that start in a range.
TimeRange secondsStartingIn(TimeRange range) {
    using std::chrono::seconds;
    return {std::chrono::ceil<seconds>(range.first),
            std::chrono::floor<seconds>(range.last) + seconds(1) - Micros(1)};
}

TimedValues stallValues(ClientRecords& records, ClientId client, Direction way, TimeRange range) {
    using std::chrono::seconds;
    std::map<MatchTime, Micros> held;
    for (const Passage& each : passagesOf(records, client, way, secondsStartingIn(range))) {
        if (each.transit()) {
            held.try_emplace(std::chrono::floor<seconds>(each.time));
        }
    }
    for (const StreamStall& stall : stallsOf(records, client, way, secondsStartingIn(range))) {
        held[std::chrono::floor<seconds>(stall.head.time)] += stall.length();
    }
    TimedValues values;
    for (const auto& [second, length] : held) {
        values.push_back({second, toMillis(length)});
    }
    return values;
}

TimedValues lossValues(ClientRecords& records, ClientId client, Direction way, TimeRange range) {
    using std::chrono::seconds;
    if (isStream(records.match(), client)) {
        return {};
    }
    struct Tally {
        double known = 0;
        double lost = 0;
    };
    std::map<MatchTime, Tally> tallies;
    for (const Passage& each : passagesOf(records, client, way, secondsStartingIn(range))) {
        if (each.sequence && each.delivery != Delivery::Unknown) {
            Tally& tally = tallies[std::chrono::floor<seconds>(each.time)];
            tally.known += 1;
            tally.lost += each.delivery == Delivery::Lost ? 1 : 0;
        }
    }
    TimedValues values;
    for (const auto& [second, tally] : tallies) {
        values.push_back({second, 100 * tally.lost / tally.known, tally.known});
    }
    return values;
}

/// `value(record, time)` gives a number or nothing for each of the client's own records.
template <class R, class Evaluate>
TimedValues valuePerRecord(const Match& match, ClientId client, TimeRange range, Evaluate value) {
    TimedValues values;
    forEachCovered<R>(match, ownSides(match, client), range, [&](const R& record, MatchTime time) {
        if (const std::optional<double> number = value(record, time)) {
            values.push_back({time, *number});
        }
    });
    return values;
}

TimedValues bufferDepths(const Match& match, ClientId client, TimeRange range) {
    return valuePerRecord<Frame>(match.outline(), client, range, [](const Frame& frame, MatchTime) {
        return frame.bufferDepth ? std::optional(toMillis(*frame.bufferDepth)) : std::nullopt;
    });
}

TimedValues viewDelays(const Match& match, ClientId client, TimeRange range) {
    const auto delay = [&](const Frame& frame, MatchTime time) {
        return frame.renderTick
                   ? std::optional(toMillis(time - match.timeOfTick(*frame.renderTick)))
                   : std::nullopt;
    };
    return valuePerRecord<Frame>(match.outline(), client, range, delay);
}

TimedValues interpolationErrors(const Match& match, ClientId client, TimeRange range) {
    std::vector<EntityId> predicted = controlledBy(match, client, range.first);
    forEachCovered<Control>(
        match, ownSides(match, client), range, [&](const Control& control, MatchTime) {
            predicted.insert(predicted.end(), control.entities.begin(), control.entities.end());
        });
    ServerPath path(match);
    return valuePerRecord<Frame>(match, client, range, [&](const Frame& frame, MatchTime) {
        std::optional<double> worst;
        match.rows().forEach(frame, [&](EntityView entity) {
            const DisplayMode mode = entity.row->mode;
            if (!frame.renderTick || mode == DisplayMode::Predicted ||
                (mode == DisplayMode::Smoothed &&
                 std::ranges::count(predicted, entity.row->id) > 0)) {
                return;
            }
            const auto shown = worldPosition(match, frame, entity);
            const auto truth = path.position(entity.row->id, *frame.renderTick);
            if (shown && truth) {
                worst = std::max(worst.value_or(0), distance(*shown, *truth));
            }
        });
        return worst;
    });
}

MeasureBasis needsOwn(const Match& match, ClientId client, RecordKind kind, const char* what) {
    const auto own = ownSides(match, client);
    if (own.empty()) {
        return {false, "it needs this client's own file"};
    }
    if (!anySupplies(match, own, kind)) {
        return {false, std::string("this client does not record its ") + what};
    }
    return {true, ""};
}

MeasureBasis lossBasis(const Match& match, std::span<const SideId> senders,
                       std::span<const SideId> receivers) {
    if (anySupplies(match, receivers, RecordKind::Packet)) {
        return {true, ""};
    }
    if (anySupplies(match, senders, RecordKind::Packet) &&
        anySupplies(match, senders, RecordKind::Ack)) {
        return {true, "from acks, without the receiver's file"};
    }
    return {false, "it needs the receiver's packets, or the sender's acks"};
}

} // namespace

std::string_view measureName(Measure measure) {
    static constexpr std::array<std::string_view, 12> kNames{"round trip",
                                                             "jitter down",
                                                             "jitter up",
                                                             "loss down",
                                                             "loss up",
                                                             "buffer depth",
                                                             "view delay",
                                                             "interpolation error",
                                                             "correction magnitude",
                                                             "stalls down",
                                                             "stalls up",
                                                             "correction size"};
    return kNames[static_cast<std::size_t>(measure)];
}

std::string measureUnit(const Match& match, Measure measure) {
    if (measure == Measure::InterpolationError || measure == Measure::CorrectionMagnitude ||
        measure == Measure::CorrectionSize) {
        return positionUnitOf(match.description());
    }
    return measure == Measure::LossDown || measure == Measure::LossUp ? "%" : "ms";
}

MeasureBasis basisOf(const Match& match, ClientId client, Measure measure) {
    const auto server = serverSides(match);
    const auto own = ownSides(match, client);
    const MeasureBasis frames = needsOwn(match, client, RecordKind::Frame, "frames");
    const bool stream = isStream(match, client);
    const std::string noun = stream ? "message" : "packet";
    const std::string packets = noun + "s";
    switch (measure) {
    case Measure::RoundTrip:
        if (packetsOnBothSides(match, client)) {
            return {true, ""};
        }
        if (anySupplies(match, server, RecordKind::Ack) ||
            anySupplies(match, own, RecordKind::Ack)) {
            return {true, "from acks, so it includes the wait for the other end's next " + noun};
        }
        return {false, "it needs both sides' " + packets + ", or one side's acks"};
    case Measure::StallDown:
    case Measure::StallUp:
        if (!stream) {
            return {false, "only a stream has them"};
        }
        [[fallthrough]];
    case Measure::JitterDown:
    case Measure::JitterUp:
        return packetsOnBothSides(match, client)
                   ? MeasureBasis{true, ""}
                   : MeasureBasis{false, "it needs both sides' " + packets};
    case Measure::LossDown:
    case Measure::LossUp:
        if (stream) {
            return {false, "a stream loses nothing, and stalls instead"};
        }
        return measure == Measure::LossDown ? lossBasis(match, server, own)
                                            : lossBasis(match, own, server);
    case Measure::BufferDepth:
        break;
    case Measure::ViewDelay:
        if (frames.recorded && server.empty()) {
            return {true, "without the server's file it leaves out the transit"};
        }
        break;
    case Measure::InterpolationError:
        if (frames.recorded && !anySupplies(match, server, RecordKind::ServerState)) {
            return {false, "it needs the server's states"};
        }
        break;
    case Measure::CorrectionMagnitude:
    case Measure::CorrectionSize:
        return needsOwn(match, client, RecordKind::Reconcile, "reconciles");
    }
    return frames;
}

std::vector<TimedValue> measured(const Match& match, ClientId client, Measure measure,
                                 TimeRange range) {
    ClientRecords records(match, {client});
    return measured(records, client, measure, range);
}

std::vector<TimedValue> measured(ClientRecords& records, ClientId client, Measure measure,
                                 TimeRange range) {
    if (records.match().rounds().size() > 1) {
        return records.fromEachRound(
            range, [&](ClientRecords& round) { return measured(round, client, measure, range); });
    }
    if (measure == Measure::ViewDelay || measure == Measure::InterpolationError) {
        const TimeRange steady = steadyTimeOf(records.match(), client);
        range = {std::max(range.first, steady.first), std::min(range.last, steady.last)};
    }
    const Match& match = records.match();
    switch (measure) {
    case Measure::RoundTrip:
        return packetsOnBothSides(match, client) ? roundTripByTransits(records, client, range)
                                                 : roundTripByAcks(records, client, range);
    case Measure::JitterDown:
        return jitterValues(records, client, Direction::Down, range);
    case Measure::JitterUp:
        return jitterValues(records, client, Direction::Up, range);
    case Measure::LossDown:
        return lossValues(records, client, Direction::Down, range);
    case Measure::LossUp:
        return lossValues(records, client, Direction::Up, range);
    case Measure::StallDown:
        return stallValues(records, client, Direction::Down, range);
    case Measure::StallUp:
        return stallValues(records, client, Direction::Up, range);
    case Measure::BufferDepth:
        return bufferDepths(match, client, range);
    case Measure::ViewDelay:
        return viewDelays(match, client, range);
    case Measure::InterpolationError:
        return interpolationErrors(match, client, range);
    case Measure::CorrectionMagnitude:
    case Measure::CorrectionSize:
        break;
    }
    return valuePerRecord<Reconcile>(match, client, range, [&](const Reconcile& each, MatchTime) {
        const double size =
            measure == Measure::CorrectionSize ? correctionSize(each) : each.magnitude;
        return each.isCorrection() ? std::optional(size) : std::nullopt;
    });
}

ValueStats statsOf(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) {
        return {};
    }
    std::ranges::sort(values);
    const auto rank = [&](std::size_t percent) {
        return values[(values.size() * percent + 99) / 100 - 1];
    };
    return {.count = values.size(),
            .least = values.front(),
            .mean = std::accumulate(values.begin(), values.end(), 0.0) /
                    static_cast<double>(values.size()),
            .p50 = rank(50),
            .p95 = rank(95),
            .p99 = rank(99),
            .greatest = values.back()};
}

} // namespace syncscope::recorder

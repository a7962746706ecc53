#include "models/lanes.hpp"
#include "models/error_causes.hpp"
#include "models/lane_records.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>

#include <cmath>

namespace syncscope::inspector {
namespace {

using recorder::Delivery;
using recorder::Glance;

/// Up to this span the lanes show single records.
constexpr Micros kDetailedSpan = std::chrono::seconds(90);
/// From this depth on, a buffer is drawn at its lowest.
constexpr double kFullBufferMs = 250;
/// A buffer that is dry for this long stops the screen visibly.
constexpr double kNoticedDryMs = 250;
/// A frame stays on screen until the next, but is not drawn longer than this.
constexpr double kLongestFrameSeconds = 0.1;

constexpr LaneCell kEventCell{Tone::Fine, 0.6F};

LaneCell cellOf(Delivery delivery) {
    static constexpr std::array<LaneCell, 4> kCells{
        {{Tone::Sent, 0.2F}, {Tone::Fine, 0.4F}, {Tone::Fine, 0.7F}, {Tone::Trouble, 1}}};
    return kCells[static_cast<std::size_t>(delivery)];
}

/// Taller is worse here too, so that a column keeps its shallowest buffer.
LaneCell cellOfBuffer(double depthMs) {
    if (depthMs < 0) {
        return {depthMs < -kNoticedDryMs ? Tone::Warning : Tone::Trouble, 1};
    }
    return {Tone::Fine,
            static_cast<float>(0.15 + 0.55 * std::max(0.0, 1 - depthMs / kFullBufferMs))};
}

Tone toneOf(Gravity gravity) {
    constexpr std::array kTones{Tone::Fine, Tone::Trouble, Tone::Warning, Tone::Bad};
    return kTones[static_cast<std::size_t>(gravity)];
}

LaneCell cellOfSize(double magnitude, double largest, Tone tone = Tone::Fine) {
    const double share = magnitude > 0 && largest > 0 ? std::min(1.0, magnitude / largest) : 0;
    return {tone, static_cast<float>(0.3 + 0.7 * std::sqrt(share))};
}

std::span<const Glance> glancesIn(const recorder::ClientOverview& overview, TimeRange view) {
    const auto start = [](const Glance& glance) { return glance.when.first; };
    const auto first =
        std::ranges::lower_bound(overview.glances, view.first - std::chrono::seconds(2), {}, start);
    return {first, std::ranges::upper_bound(first, overview.glances.end(), view.last, {}, start)};
}

/// A slice's records end a little before the next one's begin.
TimeRange spanOfGlance(const Glance& glance) {
    return {glance.when.first, glance.when.last + std::chrono::milliseconds(50)};
}

void raiseDetail(ClientLanes& lanes, const Channels& channels, double largest) {
    for (const LaneChannel channel : {kDownChannel, kUpChannel}) {
        for (const ChartPoint& packet : channels[channel]) {
            (channel == kDownChannel ? lanes.down : lanes.up)
                .raise(timeAt(packet.x), cellOf(static_cast<Delivery>(static_cast<int>(packet.y))));
        }
    }
    const std::vector<ChartPoint>& frames = channels[kBufferChannel];
    for (std::size_t index = 0; index < frames.size(); ++index) {
        const double next = frames[std::min(index + 1, frames.size() - 1)].x;
        const double until = std::min(next, frames[index].x + kLongestFrameSeconds);
        lanes.buffer.raise({timeAt(frames[index].x), timeAt(until)}, cellOfBuffer(frames[index].y));
    }
    for (const ChartPoint& correction : channels[kCorrectionChannel]) {
        lanes.corrections.raise(timeAt(correction.x), cellOfSize(correction.y, largest));
    }
    for (const ChartPoint& event : channels[kEventChannel]) {
        lanes.events.raise(timeAt(event.x), event.y > 0 ? LaneCell{Tone::Trouble, 1} : kEventCell);
    }
    for (const ChartPoint& notice : channels[kNoticeChannel]) {
        lanes.notices.raise(timeAt(notice.x),
                            notice.y > 0 ? LaneCell{Tone::Warning, 1} : kEventCell);
    }
}

void raiseGlances(ClientLanes& lanes, std::span<const Glance> glances, double largest) {
    for (const Glance& glance : glances) {
        const TimeRange when = spanOfGlance(glance);
        const bool down = glance.direction == Direction::Down;
        if (glance.delivery != Delivery::Unknown) {
            (down ? lanes.down : lanes.up).raise(when, cellOf(glance.delivery));
        }
        if (glance.sent) {
            (down ? lanes.up : lanes.down).raise(when, cellOf(Delivery::Unknown));
        }
        if (glance.leastBufferDepth) {
            lanes.buffer.raise(when, cellOfBuffer(toMillis(*glance.leastBufferDepth)));
        }
        if (glance.largestCorrection) {
            lanes.corrections.raise(when, cellOfSize(*glance.largestCorrection, largest));
        }
        if (glance.events > 0) {
            lanes.events.raise(when, kEventCell);
        }
    }
}

/// Hatches the time for which none of the sides has a kind of record, or any.
void raiseUnrecorded(Lane& lane, const Match& match, std::span<const recorder::SideId> sides,
                     std::optional<RecordKind> kind) {
    std::vector<TimeRange> spans;
    for (const recorder::SideId id : sides) {
        if (const recorder::Side& side = match.side(id); !kind || side.info.supplies.has(*kind)) {
            spans.insert(spans.end(), side.coverage.begin(), side.coverage.end());
        }
    }
    std::ranges::sort(spans, {}, &TimeRange::first);
    MatchTime from = match.range().first;
    for (const TimeRange span : spans) {
        if (span.first > from) {
            lane.raise({from, span.first}, {Tone::Unrecorded, 1});
        }
        from = std::max(from, span.last);
    }
    if (from < match.range().last) {
        lane.raise({from, match.range().last}, {Tone::Unrecorded, 1});
    }
}

/// A game may record its frames without their buffer's depth.
bool statesBufferDepth(const Match& match, std::span<const recorder::SideId> sides) {
    const auto statesIt = [](const recorder::SliceSummary& slice) {
        return std::ranges::any_of(
            slice.play, [](const auto& play) { return play.leastBufferDepth.has_value(); });
    };
    return std::ranges::any_of(sides, [&](recorder::SideId id) {
        return std::ranges::any_of(match.side(id).slices, statesIt);
    });
}

void raiseMissing(ClientLanes& lanes, const Match& match, ClientId client) {
    const auto own = ownSides(match, client);
    std::vector<recorder::SideId> both = serverSides(match);
    both.insert(both.end(), own.begin(), own.end());
    raiseUnrecorded(lanes.down, match, both, RecordKind::Packet);
    raiseUnrecorded(lanes.up, match, both, RecordKind::Packet);
    raiseUnrecorded(lanes.buffer, match, statesBufferDepth(match, own) ? own : own.first(0),
                    RecordKind::Frame);
    raiseUnrecorded(lanes.corrections, match, own, RecordKind::Reconcile);
    const bool comparable = std::ranges::any_of(kLaneErrors, [&](recorder::ErrorType type) {
        return whyNoErrors(match, client, type).empty();
    });
    raiseUnrecorded(lanes.errors, match, comparable ? own : own.first(0), std::nullopt);
    raiseUnrecorded(lanes.events, match, both, RecordKind::Event);
    raiseUnrecorded(lanes.notices, match, both, RecordKind::Notice);
    for (const recorder::SideId id : both) {
        const recorder::Side& side = match.side(id);
        for (const Gap& gap : side.gaps) {
            lanes.gaps.raise({side.clock.toMatch(gap.time), side.clock.toMatch(gap.until)},
                             {Tone::Warning, 1});
        }
    }
}

/// The diagnosis gives each correction the tone of its cause.
void raiseDiagnosed(Lane& lane, const Session& session, double largest) {
    const recorder::Diagnosis& diagnosis = *session.diagnosis();
    const TimeRange view = session.view();
    for (auto each = std::ranges::lower_bound(diagnosis.corrections, view.first, {},
                                              &recorder::Correction::time);
         each != diagnosis.corrections.end() && each->time <= view.last; ++each) {
        if (each->client == session.client() && each->finding) {
            lane.raise(each->time,
                       cellOfSize(recorder::correctionSize(*each), largest,
                                  toneOf(gravityOf(diagnosis.findings[*each->finding]))));
        }
    }
}

/// An error takes the tone of its own cause.
void raiseErrors(Lane& lane, const Session& session, const Channels& channels) {
    const Match& match = session.match();
    const Micros length = fromSeconds(1.5 / match.description().tickRate); // Ticks are uneven.
    const ErrorCauses causes(session);
    double largest = 0;
    for (const recorder::ErrorType type : kLaneErrors) {
        for (const ChartPoint& error : channels[channelOfErrors(type)]) {
            largest = std::max(largest, error.y);
        }
    }
    for (const recorder::ErrorType type : kLaneErrors) {
        for (const ChartPoint& error : channels[channelOfErrors(type)]) {
            const MatchTime time = timeAt(error.x);
            const recorder::Finding* cause = causes.of(type, {std::llround(match.tickAt(time))});
            lane.raise({time, time + length},
                       cellOfSize(error.y, largest,
                                  cause != nullptr ? toneOf(gravityOf(*cause)) : Tone::Fine));
        }
    }
}

/// Zoomed out, for a client whose own events are not recorded.
void raiseServerEvents(Lane& lane, const Match& match, TimeRange view) {
    for (const recorder::SideId id : serverSides(match)) {
        const recorder::Side& side = match.side(id);
        const auto [from, to] = match.slicesIn(id, view);
        for (std::size_t index = from; index < to; ++index) {
            if (const recorder::SliceSummary& slice = side.slices[index];
                slice.count(RecordKind::Event) > 0) {
                lane.raise({side.clock.toMatch(slice.start), side.clock.toMatch(slice.end)},
                           kEventCell);
            }
        }
    }
}

} // namespace

Lane::Lane(TimeRange view, int columns)
    : view_(view),
      columnsPerMicro_(columns /
                       std::max(1.0, static_cast<double>((view.last - view.first).count()))),
      cells_(static_cast<std::size_t>(std::max(columns, 1))) {}

void Lane::raise(TimeRange when, LaneCell cell) {
    if (!when.overlaps(view_)) {
        return;
    }
    const auto columnOf = [&](MatchTime time) {
        const Micros offset = std::clamp(time, view_.first, view_.last) - view_.first;
        return std::min(
            static_cast<std::size_t>(static_cast<double>(offset.count()) * columnsPerMicro_),
            cells_.size() - 1);
    };
    const std::size_t last = columnOf(when.last);
    for (std::size_t column = columnOf(when.first); column <= last; ++column) {
        raiseColumn(column, cell);
    }
}

ClientLanes clientLanes(Session& session, int columns, const void* asker) {
    const Match& match = session.match();
    const ClientId client = session.client();
    const TimeRange view = session.view();
    const Lane empty(view, columns);
    const bool close = view.last - view.first <= kDetailedSpan;
    ClientLanes lanes{empty, empty, empty, empty, empty, empty, empty, empty, close};
    raiseMissing(lanes, match, client);
    const auto& overviews = session.loaded().overview;
    const auto overview = std::ranges::find(overviews, client, &recorder::ClientOverview::client);
    if (overview == overviews.end()) {
        return lanes;
    }
    const auto glances = glancesIn(*overview, view);
    double largest = 0;
    for (const Glance& glance : glances) {
        largest = std::max(largest, glance.largestCorrection.value_or(0));
    }

    // Summaries know of loss only at the receiver. Without its file, the acks have to be read.
    const LaneDetail level = close ? LaneDetail::All
                             : match.server() && ownSideSpans(match, client, view)
                                 ? LaneDetail::Notices
                                 : LaneDetail::LateAndLostPackets;
    const Micros margin = fromSeconds(kLongestFrameSeconds);
    // Comparing every entity of every snapshot would double the cost of a seek.
    const bool withReplication =
        close && std::ranges::any_of(findingsDuring(session, client, view),
                                     [](const recorder::Finding* each) {
                                         return gravityOf(*each) >= Gravity::Suspect;
                                     });
    SeriesStore::Fetched detail = session.series().fetch(
        asker,
        {QString("lanes %1/%2/%3")
             .arg(client.value)
             .arg(static_cast<int>(level))
             .arg(withReplication),
         [=, errors = session.errors()](const Match& from, TimeRange range) {
             return readLaneRecords(from, errors, client, range, level, withReplication);
         }},
        recorder::widened(view, margin, margin));
    detail.channels.resize(kLaneChannels);
    for (const ChartPoint& correction : detail.channels[kCorrectionChannel]) {
        largest = view.contains(timeAt(correction.x)) ? std::max(largest, correction.y) : largest;
    }
    if (!close || !detail.complete) {
        raiseGlances(lanes, glances, largest);
    }
    if (!close && !anySupplies(match, ownSides(match, client), RecordKind::Event)) {
        raiseServerEvents(lanes.events, match, view);
    }
    raiseDetail(lanes, detail.channels, largest);
    raiseErrors(lanes.errors, session, detail.channels);
    if (session.diagnosis() != nullptr) {
        raiseDiagnosed(lanes.corrections, session, largest);
    }
    return lanes;
}

void raiseEpisodes(Lane& lane, std::span<const Episode> episodes, ClientId client) {
    constexpr std::array kHeights{0.3F, 0.5F, 0.8F, 1.0F};
    for (const Episode& each : episodes) {
        if (each.client == client) {
            lane.raise(each.when,
                       {toneOf(each.gravity), kHeights[static_cast<std::size_t>(each.gravity)]});
        }
    }
}

void raiseActivity(Lane& lane, const recorder::ClientOverview& overview, TimeRange view) {
    for (const Glance& glance : glancesIn(overview, view)) {
        const bool uneven = glance.leastBufferDepth.value_or(Micros()) < Micros() ||
                            glance.largestCorrection || glance.delivery > Delivery::Arrived ||
                            glance.standIns > 0;
        lane.raise(spanOfGlance(glance), {Tone::Fine, uneven ? 0.3F : 0.15F});
    }
}

} // namespace syncscope::inspector

#include "models/lane_records.hpp"
#include "models/notices.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/analysis/passages.hpp>

namespace syncscope::inspector {

LaneChannel channelOfErrors(recorder::ErrorType type) {
    return type == recorder::ErrorType::Replication ? kReplicationChannel : kPredictionChannel;
}

bool ownSideSpans(const Match& match, ClientId client, TimeRange view) {
    const Micros ends = std::chrono::seconds(5);
    return std::ranges::any_of(ownSides(match, client), [&](recorder::SideId id) {
        const auto& coverage = match.side(id).coverage;
        return coverage.size() == 1 && coverage[0].first <= view.first + ends &&
               coverage[0].last >= view.last - ends;
    });
}

void forEachEvent(const Match& match, ClientId client, TimeRange range,
                  const std::function<void(const Event&, MatchTime)>& visit) {
    const auto own = ownSides(match, client);
    const bool presents = anySupplies(match, own, RecordKind::Event);
    recorder::forEachCovered<Event>(match, own, range, visit);
    if (presents && ownSideSpans(match, client, range)) {
        return;
    }
    recorder::forEachCovered<Event>(
        match, serverSides(match), range, [&](const Event& event, MatchTime time) {
            if (!presents || !covers(match.side(*match.sideOf(client, time)), time)) {
                visit(event, time);
            }
        });
}

Channels readLaneRecords(const Match& match, const recorder::ErrorReader& errors, ClientId client,
                         TimeRange range, LaneDetail level, bool withReplication) {
    Channels channels(kLaneChannels);
    channels[kNoticeChannel] = noticePoints(match, client, range);
    if (level == LaneDetail::Notices) {
        return channels;
    }
    for (const Direction direction : {Direction::Down, Direction::Up}) {
        for (const recorder::Passage& each : passagesOf(match, client, direction, range)) {
            if (level == LaneDetail::All || each.delivery > recorder::Delivery::Arrived) {
                channels[direction == Direction::Down ? kDownChannel : kUpChannel].push_back(
                    {secondsOf(each.time), static_cast<double>(each.delivery)});
            }
        }
    }
    if (level != LaneDetail::All) {
        return channels;
    }
    for (const auto& each : measured(match, client, recorder::Measure::BufferDepth, range)) {
        channels[kBufferChannel].push_back({secondsOf(each.time), each.value});
    }
    for (const auto& each : measured(match, client, recorder::Measure::CorrectionSize, range)) {
        channels[kCorrectionChannel].push_back({secondsOf(each.time), each.value});
    }
    for (const recorder::ErrorType type : kLaneErrors) {
        if (type == recorder::ErrorType::Replication && !withReplication) {
            continue;
        }
        for (const recorder::ErrorPoint& each : errors.series(type, {client, range})) {
            if (each.exceeds) {
                channels[channelOfErrors(type)].push_back({secondsOf(each.time), each.distance});
            }
        }
    }
    forEachEvent(match, client, range, [&](const Event& event, MatchTime time) {
        channels[kEventChannel].push_back({secondsOf(time), event.late ? 1.0 : 0.0});
    });
    return channels;
}

} // namespace syncscope::inspector

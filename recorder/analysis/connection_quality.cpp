#include "analysis/connection_quality.hpp"

#include "analysis/client_records.hpp"
#include "analysis/progress_steps.hpp"
#include "analysis/stream_stalls.hpp"
#include "analysis/traffic_shares.hpp"

#include <syncscope/recorder/analysis/connected_time.hpp>
#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Joining every packet and frame of a long match across its sides would take several times as
/// long as all the rest, so these figures come from evenly spread samples.
constexpr Micros kLongestReadWhole = 5min;
constexpr std::int64_t kLinkSamples = 12;
constexpr Micros kLinkSample = 10s;
/// The server's records of about this long are held at a time.
constexpr Micros kLinkStep = 10s;
/// How far before its span a measure usually reads.
constexpr Micros kLookBack = 12s;
constexpr std::int64_t kFrameSamples = 20;
constexpr Micros kFrameSample = 500ms;

/// `count` spans of a length, spread over a range; or all of it, if they would fill it.
std::vector<TimeRange> spansWithin(TimeRange range, std::int64_t count, Micros length) {
    const Micros all = range.last - range.first;
    std::vector<TimeRange> spans;
    if (all <= count * length) {
        for (MatchTime from = range.first; from <= range.last; from += length) {
            spans.push_back({from, std::min(from + length - Micros(1), range.last)});
        }
        return spans;
    }
    for (std::int64_t index = 0; index < count; ++index) {
        const MatchTime from = range.first + (all - length) / (2 * count) * (2 * index + 1);
        spans.push_back({from, from + length - Micros(1)});
    }
    return spans;
}

/// The part of a range in which both the client and the server recorded, where both did.
TimeRange sharedPartOf(const Match& match, ClientId client, TimeRange range) {
    std::optional<TimeRange> own;
    for (const SideId id : ownSides(match, client)) {
        for (const TimeRange span : match.side(id).coverage) {
            own = TimeRange{std::min(own.value_or(span).first, span.first),
                            std::max(own.value_or(span).last, span.last)};
        }
    }
    // A client that lacks only its first and last seconds keeps the spans that all share.
    if (!own || !own->overlaps(range) ||
        overlapOfSpans(*own, range) > (range.last - range.first) / 10 * 9) {
        return range;
    }
    // Loss is counted by whole seconds, and would miss a first one that began before the range.
    const MatchTime first = std::chrono::floor<std::chrono::seconds>(own->first);
    return {std::max(first, range.first), std::min(own->last, range.last)};
}

/// From the first to the last second in which any side has a record about each client.
std::map<ClientId, TimeRange> presenceOfClients(const Match& match) {
    std::map<ClientId, TimeRange> presence;
    for (const Side& side : match.sides()) {
        for (const SliceSummary& slice : side.slices) {
            const TimeRange span{side.clock.toMatch(slice.start), side.clock.toMatch(slice.end)};
            for (const PlaySummary& play : slice.play) {
                TimeRange& known =
                    presence.try_emplace(subjectOf(side, play.client), span).first->second;
                known = {std::min(known.first, span.first), std::max(known.last, span.last)};
            }
        }
    }
    return presence;
}

class LinkSampler {
public:
    LinkSampler(const Match& match, const Progress& progress)
        : match_(match), progress_(progress), presence_(presenceOfClients(match)) {}

    void plan(ClientId client, Measure measure, const std::vector<TimeRange>& spans) {
        const MeasureBasis basis = basisOf(match_, client, measure);
        if (!basis.note.empty()) {
            ++noted_[fmt::format("{} {}", measureName(measure),
                                 basis.recorded ? "is measured " : "is unknown: ") +
                     basis.note];
        }
        for (const TimeRange span : basis.recorded ? spans : std::vector<TimeRange>()) {
            // A loss is dated by the start of its second.
            const auto present = presence_.find(client);
            if (present == presence_.end() || widened(span, 1s, 1s).overlaps(present->second)) {
                work_.emplace_back(span.first, span.last, client, measure);
            }
        }
    }

    /// In the order of time, so that each slice is decoded once.
    void run() {
        std::ranges::sort(work_);
        ClientRecords records(match_, {});
        for (const auto& [first, last, client, measure] : work_) {
            advance(progress_, 0.0);
            records.moveOnTo(first - kLookBack);
            for (const TimedValue& each : measured(records, client, measure, {first, last})) {
                values_[{client, measure}].push_back(each.value);
                auto& [sum, weight] = sums_[{client, measure}];
                sum += each.weight * each.value;
                weight += each.weight;
            }
        }
    }

    std::optional<Spread> take(ClientId client, Measure measure) {
        return spreadOf(std::move(values_[{client, measure}]));
    }

    std::optional<double> weightedMean(ClientId client, Measure measure) {
        const auto [sum, weight] = sums_[{client, measure}];
        return weight > 0 ? std::optional(sum / weight) : std::nullopt;
    }

    [[nodiscard]] const std::map<std::string, std::size_t>& noted() const { return noted_; }

private:
    const Match& match_;
    const Progress& progress_;
    std::map<ClientId, TimeRange> presence_;
    std::vector<std::tuple<MatchTime, MatchTime, ClientId, Measure>> work_;
    std::map<std::pair<ClientId, Measure>, std::vector<double>> values_;
    std::map<std::pair<ClientId, Measure>, std::pair<double, double>> sums_;
    std::map<std::string, std::size_t> noted_; ///< For how many clients each note holds.
};

} // namespace

Quality meanQuality(const std::vector<Quality>& clients) {
    const auto meanOf = [&](auto figureOf) -> std::optional<double> {
        std::vector<double> values;
        for (const Quality& each : clients) {
            values.push_back(std::invoke(figureOf, each).value_or(NAN));
        }
        const ValueStats stats = statsOf(std::move(values));
        return stats.count > 0 ? std::optional(stats.mean) : std::nullopt;
    };
    Quality mean{.correctionsPerMinute = meanOf(&Quality::correctionsPerMinute),
                 .starvedPercent = meanOf(&Quality::starvedPercent)};
    for (const Direction way : kDirections) {
        mean.lossPercent[way] = meanOf([&](const Quality& each) { return each.lossPercent[way]; });
        for (const auto figure :
             {&Stalls::count, &Stalls::longestMs, &Stalls::heldSeconds, &Stalls::heldPercent}) {
            if (const auto value = meanOf([&](const Quality& each) {
                    return each.stalls[way] ? std::optional(*each.stalls[way].*figure)
                                            : std::nullopt;
                })) {
                mean.stalls[way].emplace(mean.stalls[way].value_or(Stalls())).*figure = *value;
            }
        }
    }
    for (const auto spread : {&Quality::roundTripMs, &Quality::jitterMs,
                              &Quality::correctionMagnitude, &Quality::viewDelayMs}) {
        for (const auto figure :
             {&Spread::mean, &Spread::p50, &Spread::p95, &Spread::p99, &Spread::peak}) {
            if (const auto value =
                    meanOf([&](const Quality& each) { return pick(each.*spread, figure); })) {
                (mean.*spread).emplace((mean.*spread).value_or(Spread())).*figure = *value;
            }
        }
    }
    return mean;
}

Qualities measureQualities(const Match& match, const ConnectedTimes& connected,
                           const QualityOptions& options, const Progress& progress) {
    const TimeRange range{std::max(options.range.first, match.range().first),
                          std::min(options.range.last, match.range().last)};
    Qualities result;
    LinkSampler sampler(match, progress);
    bool sampled = false;
    std::set<ClientId> streams;
    for (const ClientInfo& client : match.clients()) {
        if (!options.clients.empty() && std::ranges::count(options.clients, client.id) == 0) {
            continue;
        }
        advance(progress, 0.0);
        measurePlay(match, connected, client.id, range, result.byClient[client.id]);
        if (!options.measureLinks) {
            continue;
        }
        const TimeRange shared = sharedPartOf(match, client.id, range);
        const bool isLong = shared.last - shared.first > kLongestReadWhole;
        const auto spans = isLong ? spansWithin(shared, kLinkSamples, kLinkSample)
                                  : spansWithin(shared, kLongestReadWhole / kLinkStep, kLinkStep);
        sampled = sampled || isLong;
        sampler.plan(client.id, Measure::RoundTrip, spans);
        sampler.plan(client.id, Measure::JitterDown, spans);
        if (isStream(match, client.id)) {
            streams.insert(client.id);
        } else {
            sampler.plan(client.id, Measure::LossDown, spans);
            sampler.plan(client.id, Measure::LossUp, spans);
        }
        sampler.plan(client.id, Measure::ViewDelay,
                     spansWithin(shared, kFrameSamples, kFrameSample));
    }
    sampler.run();
    for (const auto& [client, stalls] : sumUpStalls(match, streams, range, progress)) {
        result.byClient[client].stalls = stalls;
    }
    const auto untimed = std::ranges::count_if(
        streams, [&](ClientId client) { return !result.byClient[client].stalls.down; });
    if (untimed > 0) {
        result.notes.push_back(
            fmt::format("For {}, stalls are unknown: they need both sides' messages, with sequence "
                        "numbers or from the start of the connection.",
                        counted(untimed, "client")));
    }

    bool hasViewDelay = false;
    for (auto& [client, quality] : result.byClient) {
        quality.roundTripMs = sampler.take(client, Measure::RoundTrip);
        quality.jitterMs = sampler.take(client, Measure::JitterDown);
        quality.viewDelayMs = sampler.take(client, Measure::ViewDelay);
        hasViewDelay = hasViewDelay || quality.viewDelayMs;
        for (const Direction way : kDirections) {
            quality.lossPercent[way] = sampler.weightedMean(
                client, way == Direction::Down ? Measure::LossDown : Measure::LossUp);
        }
    }
    if (sampled) {
        result.notes.push_back(fmt::format(
            "Round trip{} are from {} spans of {} s, spread evenly; a "
            "range of up to 5 minutes is read whole.",
            streams.size() == result.byClient.size() ? " and jitter" : ", jitter and loss",
            kLinkSamples, toSeconds(kLinkSample)));
    }
    if (hasViewDelay && range.last - range.first > kFrameSamples * kFrameSample) {
        result.notes.push_back(fmt::format("View delay is from {} spans of {} s, spread evenly.",
                                           kFrameSamples, toSeconds(kFrameSample)));
    }
    for (const auto& [note, clients] : sampler.noted()) {
        result.notes.push_back(fmt::format("For {}, {}.", counted(clients, "client"), note));
    }
    return result;
}

} // namespace syncscope::recorder

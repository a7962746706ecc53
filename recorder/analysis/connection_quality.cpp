#include "analysis/connection_quality.hpp"

#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/analysis/measures.hpp>
#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::recorder {
namespace {

using namespace std::chrono_literals;

/// Joining every packet and frame of a long match across its sides would take several times as
/// long as all the rest, so these figures come from evenly spread samples.
constexpr Micros kLongestReadWhole = 5min;
constexpr std::int64_t kLinkSamples = 12;
constexpr Micros kLinkSample = 10s;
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

Micros overlapOfSpans(TimeRange a, TimeRange b) {
    return std::max(std::min(a.last, b.last) - std::max(a.first, b.first), Micros(0));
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
    return {std::max(own->first, range.first), std::min(own->last, range.last)};
}

void measurePlay(const Match& match, ClientId client, TimeRange range, Quality& quality) {
    std::vector<double> magnitudes;
    Micros reconciled{};
    double frames = 0;
    double starved = 0;
    for (const SideId id : ownSides(match, client)) {
        const Side& side = match.side(id);
        const auto [from, to] = match.slicesIn(id, range);
        for (std::size_t slice = from; slice < to; ++slice) {
            const SliceSummary& summary = side.slices[slice];
            const bool isInRange = range.contains(
                side.clock.toMatch(summary.start + (summary.end - summary.start) / 2));
            std::uint32_t corrections = 0;
            for (const PlaySummary& play : summary.play) {
                corrections += play.corrections;
                frames += isInRange && play.leastBufferDepth ? play.frames : 0;
                starved += isInRange ? play.starvedFrames : 0;
            }
            if (corrections == 0) {
                continue;
            }
            const auto block = match.block<Reconcile>(id, slice);
            for (const Reconcile& each : block->records) {
                if (each.isCorrection() && range.contains(side.clock.toMatch(each.time))) {
                    magnitudes.push_back(each.magnitude);
                }
            }
        }
        if (side.info.supplies.has(RecordKind::Reconcile)) {
            for (const TimeRange span : side.coverage) {
                reconciled += overlapOfSpans(span, range);
            }
            for (const Gap& gap : side.gaps) {
                if (RecordSet{gap.kinds}.has(RecordKind::Reconcile)) {
                    reconciled -= overlapOfSpans(
                        {side.clock.toMatch(gap.time), side.clock.toMatch(gap.until)}, range);
                }
            }
        }
    }
    if (reconciled > Micros(0)) {
        quality.correctionsPerMinute =
            static_cast<double>(magnitudes.size()) * 60 / toSeconds(reconciled);
    }
    quality.correctionMagnitude = spreadOf(std::move(magnitudes));
    quality.starvedPercent = percentOf(starved, frames);
}

class LinkSampler {
public:
    LinkSampler(const Match& match, const Progress& progress)
        : match_(match), progress_(progress) {}

    void plan(ClientId client, Measure measure, const std::vector<TimeRange>& spans) {
        const MeasureBasis basis = basisOf(match_, client, measure);
        if (!basis.note.empty()) {
            ++noted_[fmt::format("{} {}", measureName(measure),
                                 basis.recorded ? "is measured " : "is unknown: ") +
                     basis.note];
        }
        for (const TimeRange span : basis.recorded ? spans : std::vector<TimeRange>()) {
            work_.emplace_back(span.first, span.last, client, measure);
        }
    }

    /// In the order of time, so that each slice is decoded once.
    void run() {
        std::ranges::sort(work_);
        for (const auto& [first, last, client, measure] : work_) {
            advance(progress_, 0.0);
            for (const TimedValue& each : measured(match_, client, measure, {first, last})) {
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
    std::vector<std::tuple<MatchTime, MatchTime, ClientId, Measure>> work_;
    std::map<std::pair<ClientId, Measure>, std::vector<double>> values_;
    std::map<std::pair<ClientId, Measure>, std::pair<double, double>> sums_;
    std::map<std::string, std::size_t> noted_; ///< For how many clients each note holds.
};

} // namespace

std::optional<double> percentOf(double part, double whole) {
    return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

Qualities measureQualities(const Match& match, const QualityOptions& options,
                           const Progress& progress) {
    const TimeRange range{std::max(options.range.first, match.range().first),
                          std::min(options.range.last, match.range().last)};
    Qualities result;
    LinkSampler sampler(match, progress);
    bool sampled = false;
    for (const ClientInfo& client : match.clients()) {
        if (!options.clients.empty() && std::ranges::count(options.clients, client.id) == 0) {
            continue;
        }
        advance(progress, 0.0);
        measurePlay(match, client.id, range, result.byClient[client.id]);
        if (!options.measureLinks) {
            continue;
        }
        const TimeRange shared = sharedPartOf(match, client.id, range);
        const bool isLong = shared.last - shared.first > kLongestReadWhole;
        const auto spans = isLong ? spansWithin(shared, kLinkSamples, kLinkSample)
                                  : spansWithin(shared, 5, kLongestReadWhole / 5);
        sampled = sampled || isLong;
        for (const Measure measure :
             {Measure::RoundTrip, Measure::JitterDown, Measure::LossDown, Measure::LossUp}) {
            sampler.plan(client.id, measure, spans);
        }
        sampler.plan(client.id, Measure::ViewDelay,
                     spansWithin(shared, kFrameSamples, kFrameSample));
    }
    sampler.run();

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
        result.notes.push_back(
            fmt::format("Round trip, jitter and loss are from {} spans of {} s, spread evenly; a "
                        "range of up to 5 minutes is read whole.",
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

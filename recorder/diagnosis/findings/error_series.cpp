// What is made of single errors: whether they count, their series, and where one begins.

#include <syncscope/recorder/internal/error_series.hpp>

#include "diagnosis/thresholds.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>

#include <cmath>
#include <map>

namespace syncscope::recorder {
namespace {

/// The slots beyond what they are allowed. One past any slot stands for a lone presence.
std::vector<std::size_t> slotsBeyond(const EntityError& error, double scale) {
    std::vector<std::size_t> beyond;
    for (const FieldError& each : error.fields) {
        if (each.exceeds(scale)) {
            beyond.push_back(each.slot);
        }
    }
    if (error.presence != Presence::BothSides) {
        beyond.push_back(kMaxSlots);
    }
    return beyond;
}

} // namespace

std::string_view errorName(ErrorType type) {
    constexpr std::array<std::string_view, 3> kNames{"replication", "prediction", "presentation"};
    return kNames[static_cast<std::size_t>(type)];
}

bool FieldError::exceeds(double scale) const {
    return std::isfinite(allowed) && std::abs(error) > allowed * scale;
}

bool EntityError::exceeds(double scale) const {
    return presence != Presence::BothSides ||
           std::ranges::any_of(fields, [&](const FieldError& each) { return each.exceeds(scale); });
}

bool EntityError::positionExceeds(double scale) const {
    return std::ranges::any_of(
        fields, [&](const FieldError& each) { return each.ofPosition && each.exceeds(scale); });
}

const FieldError* EntityError::find(std::size_t slot) const {
    const auto found = std::ranges::find(fields, slot, &FieldError::slot);
    return found == fields.end() ? nullptr : &*found;
}

const EntityError* findError(std::span<const EntityError> errors, Layer layer, EntityId entity) {
    const auto found = std::ranges::find_if(errors, [&](const EntityError& each) {
        return layerOf(each.type) == layer && each.entity == entity;
    });
    return found == errors.end() ? nullptr : &*found;
}

std::string whyNoErrors(const Match& match, ClientId client, ErrorType type) {
    const auto own = ownSides(match, client);
    const auto has = [&](RecordKind kind) { return anySupplies(match, own, kind); };
    const bool served = suppliesLayer(match, client, Layer::Server);
    if (own.empty()) {
        return "it needs this client's file";
    }
    if (type == ErrorType::Prediction) {
        return has(RecordKind::Reconcile)                 ? ""
               : !has(RecordKind::PredictedState)         ? "this client records no predictions"
               : served || has(RecordKind::ReceivedState) ? ""
                                                          : "it needs the server's state";
    }
    if (!has(RecordKind::ReceivedState)) {
        return "this client records no received state";
    }
    if (type == ErrorType::Replication) {
        return served ? "" : "it needs the server's state";
    }
    return has(RecordKind::Frame) ? "" : "this client records no frames";
}

std::vector<ErrorPoint> ErrorReader::series(ErrorType type, const ErrorQuery& query) const {
    struct Worst {
        ErrorPoint point;
        std::pair<bool, double> rank{false, -1};
    };
    std::map<MatchTime, Worst> byTime;
    forEach(type, query, [&](const EntityError& each) {
        Worst& worst = byTime[each.time];
        const double size = each.distance.value_or(0);
        const std::pair rank(each.exceeds(), std::isfinite(size) ? size : 0);
        worst.point = {each.time, std::max(worst.point.distance, rank.second),
                       worst.point.exceeds || rank.first,
                       rank > worst.rank ? each.entity : worst.point.entity};
        worst.rank = std::max(worst.rank, rank);
    });
    std::vector<ErrorPoint> points;
    points.reserve(byTime.size());
    for (const auto& [time, worst] : byTime) {
        points.push_back(worst.point);
    }
    return points;
}

std::optional<EntityError> ErrorReader::firstNew(const ErrorQuery& query, double scale,
                                                 const Progress& progress) const {
    using namespace diagnosis;
    std::map<std::pair<ErrorType, EntityId>, std::vector<std::size_t>> standing;
    std::optional<EntityError> first;
    const Visitor note = [&](const EntityError& each) {
        std::vector<std::size_t> now = slotsBeyond(each, scale);
        std::vector<std::size_t>& before = standing[{each.type, each.entity}];
        if (each.time >= query.range.first && !std::ranges::includes(before, now) &&
            (!first || each.time < first->time)) {
            first = each;
        }
        before = std::move(now);
    };
    // What is already wrong at the start is not new.
    const TimeRange all = widened(query.range, kFaultPause, {});
    for (MatchTime from = all.first; from <= all.last && !first; from += kWindow) {
        if (progress &&
            !progress(toSeconds(from - all.first) / toSeconds(all.last - all.first + 1us))) {
            throw Cancelled();
        }
        for (const ErrorType type : kErrorTypes) {
            forEach(type,
                    {query.client, {from, std::min(from + kWindow - 1us, all.last)}, query.entity},
                    note);
        }
    }
    return first;
}

} // namespace syncscope::recorder

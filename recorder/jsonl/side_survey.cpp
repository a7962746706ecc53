#include "jsonl/side_survey.hpp"

#include "jsonl/json_names.hpp"
#include "jsonl/line_kinds.hpp"

#include <syncscope/recorder/text/strings.hpp>

#include <fmt/format.h>

#include <utility>

namespace syncscope::recorder {
namespace {

/// Those with a tick of their own, the steadiest first.
constexpr std::array kTickedKinds{RecordKind::ServerState,    RecordKind::TickTiming,
                                  RecordKind::Snapshot,       RecordKind::ReceivedState,
                                  RecordKind::PredictedState, RecordKind::IntentApplied,
                                  RecordKind::Reconcile,      RecordKind::Influence,
                                  RecordKind::Rewind,         RecordKind::Event};

/// A log has all of these or none. Of the others a game may well log only the notable ones, such
/// as the reconciles that corrected something.
constexpr RecordSet kLoggedWhole =
    RecordSet::of({RecordKind::Connection, RecordKind::Control, RecordKind::TickTiming,
                   RecordKind::ServerState, RecordKind::ReceivedState, RecordKind::PredictedState,
                   RecordKind::Frame, RecordKind::Notice, RecordKind::Mark, RecordKind::Gap,
                   RecordKind::Round, RecordKind::Name, RecordKind::Log, RecordKind::Counter});

/// Their `client` may be another than the side's own.
constexpr RecordSet kAboutAnyClient =
    RecordSet::of({RecordKind::Notice, RecordKind::Mark, RecordKind::Log, RecordKind::Counter});

} // namespace

void SideSurvey::addEntityLine(RecordKind kind, std::string id) {
    constexpr std::size_t kMaxEntities = 100'000;
    std::set<std::string>& entities = steps_[kind].entities;
    if (entities.contains(id) || entities.size() == kMaxEntities) {
        entities.clear();
    }
    continuesBatch_ = !entities.empty();
    entities.insert(std::move(id));
}

void SideSurvey::add(const JsonObject& line, RecordKind kind, const std::optional<JsonTime>& time) {
    seen_.add(kind);
    const bool startsBatch = kStateKinds.has(kind) && !std::exchange(continuesBatch_, false);
    const bool isTicked = std::ranges::count(kTickedKinds, kind) > 0;
    needsTicks_ =
        needsTicks_ || isTicked || kind == RecordKind::Control || kind == RecordKind::Frame;
    for (const std::string_view member :
         {"tick", "from_tick", "render_tick", "predicted_tick", "snapshot_tick"}) {
        hasTicks_ =
            hasTicks_ || (line.has(member) && (kind != RecordKind::Frame || member != "tick"));
    }
    if (clients_.size() < 2 && !kAboutAnyClient.has(kind) && line.has("client")) {
        const std::string client = wordsOf(*line.peek("client"));
        if (!client.empty() && std::ranges::count(clients_, client) == 0) {
            clients_.push_back(client);
        }
    }
    if (kind == RecordKind::Packet && directions_.size() < 2 && line.has("direction")) {
        directions_.insert(wordsOf(*line.peek("direction")));
    }
    if (!time) {
        return;
    }
    addTime(*time);
    const long double count = time->count * time->unit.value_or(1);
    if (isTicked && line.has("tick")) {
        steps_[kind].ticks.add(withinMember("tick", [&] { return line.peek("tick")->integer(); }),
                               count);
    }
    const auto replay = kind == RecordKind::PredictedState ? line.peek("replay") : std::nullopt;
    if (startsBatch && !(replay && replay->spelling() == "true")) {
        Steps& steps = steps_[kind];
        steps.batches.add(steps.batchCount++, count);
    }
}

void SideSurvey::addTime(const JsonTime& time) {
    hasTimeInUnit_ = hasTimeInUnit_ || time.unit;
    if (!time.unit && !firstCount_) {
        firstCount_ = time.count;
        countMember_ = time.member;
    }
    if (hasTimeInUnit_ && firstCount_) {
        throw Error(fmt::format("some of this side's times have a unit, and '{}' has none; rename "
                                "it to time_s, time_ms or time_us",
                                excerpt(countMember_)));
    }
}

std::optional<RecordKind> SideSurvey::recordOnlyAt(SideRole role) const {
    using Kinds = std::array<RecordKind, 4>;
    for (const RecordKind kind : role == SideRole::Server
                                     ? Kinds{RecordKind::ServerState, RecordKind::TickTiming,
                                             RecordKind::IntentApplied, RecordKind::Rewind}
                                     : Kinds{RecordKind::ReceivedState, RecordKind::PredictedState,
                                             RecordKind::Frame, RecordKind::Reconcile}) {
        if (seen_.has(kind)) {
            return kind;
        }
    }
    return std::nullopt;
}

std::optional<SideSurvey::Pace> SideSurvey::pace() const {
    for (const RecordKind kind : kTickedKinds) {
        const auto steps = steps_.find(kind);
        if (steps != steps_.end() && steps->second.ticks.timePerTick()) {
            return Pace{*steps->second.ticks.timePerTick(), true};
        }
    }
    for (const RecordKind kind : {RecordKind::ServerState, RecordKind::PredictedState,
                                  RecordKind::ReceivedState, RecordKind::Frame}) {
        if (const auto time = timePerBatch(kind)) {
            return Pace{*time, false};
        }
    }
    return std::nullopt;
}

std::optional<double> SideSurvey::timePerBatch(RecordKind kind) const {
    const auto steps = steps_.find(kind);
    return steps == steps_.end() ? std::nullopt : steps->second.batches.timePerTick();
}

RecordSet SideSurvey::supplies(bool isAlone) const {
    RecordSet kinds{seen_.bits & kLoggedWhole.bits};
    // A side that logs one direction would seem to have lost all that the other side sent.
    if (seen_.has(RecordKind::Packet) && (isAlone || directions_.size() == 2)) {
        kinds.add(RecordKind::Packet);
    }
    return kinds;
}

} // namespace syncscope::recorder

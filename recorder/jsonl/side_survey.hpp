#pragma once

// What a side's records tell of the side itself, for a match line that is short or missing.

#include "jsonl/json_time.hpp"

#include <map>
#include <set>

namespace syncscope::recorder {

class SideSurvey {
public:
    /// How one sort of record advances.
    struct Pace {
        double timePerStep = 0; ///< In the unit of the side's times, if that is not known yet.
        bool isOfTicks = false; ///< Else the steps are batches of state.
    };

    void add(const JsonObject& line, RecordKind kind, const std::optional<JsonTime>& time);
    /// Says which entity a line is about, in a log with one on each. Call it before add().
    void addEntityLine(RecordKind kind, std::string id);

    [[nodiscard]] bool empty() const { return seen_ == RecordSet(); }
    /// The kinds that only a side of that role writes.
    [[nodiscard]] std::optional<RecordKind> recordOnlyAt(SideRole role) const;
    /// The first two clients that its records are about.
    [[nodiscard]] const std::vector<std::string>& clients() const { return clients_; }
    /// Whether it has records that should have a tick, and no tick anywhere.
    [[nodiscard]] bool lacksTicks() const { return needsTicks_ && !hasTicks_; }

    [[nodiscard]] bool hasTimes() const { return hasTimeInUnit_ || firstCount_; }
    /// The first time that has no unit, and its member.
    [[nodiscard]] std::optional<long double> firstCount() const { return firstCount_; }
    [[nodiscard]] const std::string& countMember() const { return countMember_; }

    /// Of the records that show it best.
    [[nodiscard]] std::optional<Pace> pace() const;
    /// Of one kind's batches.
    [[nodiscard]] std::optional<double> timePerBatch(RecordKind kind) const;

    /// The kinds that it surely logs every time. `isAlone` says that there is no other side.
    [[nodiscard]] RecordSet supplies(bool isAlone) const;
    [[nodiscard]] RecordSet seen() const { return seen_; }

private:
    struct Steps {
        TickPace ticks;
        TickPace batches;
        std::int64_t batchCount = 0;
        std::set<std::string> entities; ///< Those of the batch that is being logged.
    };

    void addTime(const JsonTime& time);

    RecordSet seen_;
    std::set<std::string, std::less<>> directions_;
    std::vector<std::string> clients_;
    std::map<RecordKind, Steps> steps_;
    bool continuesBatch_ = false;
    bool needsTicks_ = false;
    bool hasTicks_ = false;
    bool hasTimeInUnit_ = false;
    std::optional<long double> firstCount_;
    std::string countMember_;
};

} // namespace syncscope::recorder

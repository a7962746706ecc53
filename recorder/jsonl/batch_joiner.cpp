#include "jsonl/batch_joiner.hpp"

#include "jsonl/json_records.hpp"

#include <syncscope/schema/record_log.hpp>

#include <fmt/format.h>

namespace syncscope::recorder {
namespace {

/// A batch that so many records have followed is taken to be whole.
constexpr std::size_t kMaxWaitingRecords = 20'000;
/// No record can hold more values, which the writer then says.
constexpr std::size_t kMaxJoinedValues = 16'000'000;

auto stepOf(const ServerState& state) {
    return state.tick;
}

auto stepOf(const ReceivedState& state) {
    return std::tuple(state.client, state.epoch, state.tick);
}

auto stepOf(const PredictedState& state) {
    return std::tuple(state.client, state.epoch, state.tick, state.intent, state.replay);
}

auto stepOf(const Frame& frame) {
    return std::tuple(frame.client, frame.epoch, frame.renderTick);
}

/// Lines that are sorted by entity, or shuffled, would pass for many short rounds.
void needOrder(const ServerState& before, const ServerState& next, bool hasTicks) {
    if (hasTicks && next.tick < before.tick && next.time < before.time) {
        throw Error(fmt::format("tick {} comes after tick {}; put the lines in the order of time, "
                                R"(or write {{"record":"round"}} where the ticks restart)",
                                next.tick.value, before.tick.value));
    }
}

} // namespace

void BatchJoiner::add(const Record& record) {
    open_[record.index()] = nullptr;
    if (kindOf(record) == RecordKind::Round) {
        open_ = {};
    }
    waiting_.empty() ? sink_(record) : void(hold(record));
    passOnWhatIsWhole();
}

void BatchJoiner::addName(NameEntry entry) {
    entry.time = waiting_.empty() ? entry.time : timeOf(waiting_.front().record);
    sink_(entry);
}

void BatchJoiner::addEntity(const Record& record, std::optional<Micros> within) {
    std::visit(
        [&]<class R>(const R& line) {
            if constexpr (kIsBatch<R>) {
                Waiting*& open = open_[record.index()];
                const EntityRow& row = line.rows.front();
                bool joins = false;
                if (open != nullptr) {
                    const R& batch = std::get<R>(open->record);
                    joins = stepOf(batch) == stepOf(line) &&
                            (!within || line.time - batch.time <= *within) &&
                            open->values.size() < kMaxJoinedValues;
                    const bool repeats = joins && open->entities.contains(row.id);
                    if constexpr (std::is_same_v<R, ServerState>) {
                        needOrder(batch, line, !within);
                        if (repeats && !within) {
                            throw Error(fmt::format(
                                "this entity is in tick {} twice; log it once after each tick, and "
                                "give other lines a 'record' of their own",
                                line.tick.value));
                        }
                    }
                    joins = joins && !repeats;
                }
                open = joins ? open : &hold(record);
                // An id may start a new life in the tick in which its last one ended.
                if ((row.flags & EntityRow::kRemoved) == 0) {
                    open->entities.insert(row.id);
                }
                open->rows.push_back(row);
                open->values.insert(open->values.end(), line.values.begin(), line.values.end());
            }
        },
        record);
    passOnWhatIsWhole();
}

void BatchJoiner::finish() {
    open_ = {};
    passOnWhatIsWhole();
}

BatchJoiner::Waiting& BatchJoiner::hold(const Record& record) {
    Waiting& held = waiting_.emplace_back();
    held.record = copyInto(held.arena, record);
    return held;
}

void BatchJoiner::passOnWhatIsWhole() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
        Waiting& first = waiting_.front();
        if (Waiting*& open = open_[first.record.index()]; open == &first) {
            if (waiting_.size() < kMaxWaitingRecords) {
                return;
            }
            open = nullptr;
        }
        std::visit(
            [&]<class R>(R& each) {
                if constexpr (kIsBatch<R>) {
                    if (!first.rows.empty()) {
                        each.rows = first.rows;
                        each.values = first.values;
                    }
                }
            },
            first.record);
        sink_(first.record);
    }
}

} // namespace syncscope::recorder

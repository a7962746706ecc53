#pragma once

#include "wire/game_model.hpp"

#include <syncscope/netcore/server.hpp>

namespace syncscope::netcore {

/// The events of the tick under way, merged as the game's rules say.
class EventLog {
public:
    EventLog(const GameModel& model, bool merging) : model_(model), merging_(merging) {
        entries_.reserve(256);
        values_.reserve(2048);
    }

    void add(std::uint16_t type, ConstRow row, const Audience& audience,
             const std::optional<ActionRef>& cause) {
        if (const auto& merge = model_.rules().merges[type]; merging_ && merge) {
            for (Entry& entry : entries_) {
                if (entry.type == type && entry.audience == audience && merge(rowOf(entry), row)) {
                    entry.cause = entry.cause ? entry.cause : cause;
                    return;
                }
            }
        }
        entries_.push_back({type, values_.size(), audience, cause});
        values_.insert(values_.end(), row.begin(), row.end());
    }

    /// Numbers the events, and calls `send(const Event&, const Audience&, Epoch)` for each with the
    /// epoch of its action.
    template <class Send>
    void flush(Time now, Tick tick, Send send) {
        for (const Entry& entry : entries_) {
            const auto& cause = entry.cause;
            send(Event{.time = now,
                       .id = ++lastId_,
                       .type = entry.type,
                       .tick = tick,
                       .values = rowOf(entry),
                       .actionClient = cause ? cause->client : kNoClient,
                       .action = cause ? std::optional(cause->id) : std::nullopt},
                 entry.audience, cause ? cause->epoch : Epoch{});
        }
        entries_.clear();
        values_.clear();
    }

private:
    struct Entry {
        std::uint16_t type = 0;
        std::size_t firstValue = 0;
        Audience audience;
        std::optional<ActionRef> cause;
    };

    Row rowOf(const Entry& entry) {
        return Row(values_).subspan(entry.firstValue, model_.event(entry.type).width());
    }

    const GameModel& model_;
    bool merging_;
    std::vector<Entry> entries_;
    std::vector<Value> values_;
    EventId lastId_;
};

} // namespace syncscope::netcore

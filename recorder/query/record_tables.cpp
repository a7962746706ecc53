#include "query/table_filler.hpp"

#include "analysis/progress_steps.hpp"

#include <syncscope/recorder/analysis/facts.hpp>

namespace syncscope::recorder {
namespace {

/// The columns of each kind of record, after those that all have.
struct OwnCells {
    const Match& match;
    TableRow& row;

    void ids(std::string_view name, std::span<const EntityId> entities) const {
        row.json(name, [&](JsonWriter& json) {
            json.array([&] {
                for (const EntityId entity : entities) {
                    json.value(static_cast<std::int64_t>(entity.value));
                }
            });
        });
    }

    void value(JsonWriter& json, const Slot& slot, Value held) const {
        writeJson(json, sqlValueOfField(match.names(), slot.field, held));
    }

    void fields(std::string_view name, std::uint16_t kind, std::span<const Value> values) const {
        row.json(name, [&](JsonWriter& json) {
            json.object([&] {
                for (std::size_t index = 0; index < values.size(); ++index) {
                    const Slot& slot = match.rows().slotsOfKind(kind)[index];
                    value(json.key(slot.name), slot, values[index]);
                }
            });
        });
    }

    void operator()(const Connection& record) const {
        row("epoch", record.epoch);
        row("change", record.change);
        row("player_name", record.playerName);
        row("address", record.address);
        row("reason", record.reason);
    }

    void operator()(const Control& record) const {
        row("epoch", record.epoch);
        ids("entities", record.entities);
        ids("owned", record.owned);
    }

    void operator()(const TickTiming& record) const {
        row("duration_us", record.duration);
        row.json("queues", [&](JsonWriter& json) {
            json.object([&] {
                for (const QueueDepth& queue : record.queues) {
                    json.member(std::to_string(queue.client.value), queue.intents);
                }
            });
        });
    }

    void operator()(const IntentApplied& record) const {
        row("epoch", record.epoch);
        row("sequence", record.sequence);
        row("source", record.source);
        row("repeated", record.repeated);
        row("arrival_us", record.arrival);
        row("verdict", record.verdict);
        row("reason", record.reason);
    }

    void operator()(const Influence& record) const {
        row("epoch", record.epoch);
        row("entity", record.entity);
        row.json("fields", [&](JsonWriter& json) { json.values(record.fields); });
        row("distance", record.distance);
        row("source", record.source);
        row("reason", record.reason);
        row("intent", record.intent);
    }

    void operator()(const Reconcile& record) const {
        row("epoch", record.epoch);
        row("entity", record.entity);
        row("acked_intent", record.ackedIntent);
        row("compared_intent", record.comparedIntent);
        row("decision", record.decision);
        row("first_replayed", record.firstReplayed);
        row("replayed", record.replayed);
        row("magnitude", record.magnitude);
        row("visible_jump", record.visibleJump);
        row.json("differences", [&](JsonWriter& json) {
            json.object([&] {
                for (const Difference& each : record.differences) {
                    const Slot& slot = match.rows().slotsOfKind(record.kind)[each.slot];
                    json.key(slot.name).object([&] {
                        value(json.key("predicted"), slot, each.predicted);
                        value(json.key("server"), slot, each.server);
                    });
                }
            });
        });
        fields("start", record.kind, record.start);
    }

    void operator()(const Frame& record) const {
        row("epoch", record.epoch);
        row("render_tick", record.renderTick);
        row("predicted_tick", record.predictedTick);
        row("buffer_depth_us", record.bufferDepth);
        row("buffer_mode", record.bufferMode);
        row("entity_count", record.rows.size());
    }

    void operator()(const Action& record) const {
        row("epoch", record.epoch);
        row("id", record.id);
        row("phase", record.phase);
        row("intent", record.intent);
        row("entity", record.entity);
        row("name", record.name);
        row("reason", record.reason);
    }

    void operator()(const Rewind& record) const {
        row("epoch", record.epoch);
        row("action", record.action);
        row("intent", record.intent);
        row("claimed_tick", record.claimedTick);
        row("used_tick", record.usedTick);
        row("clamp", record.clamp);
        row("target", record.target);
        fields("target_fields", record.targetKind, record.targetValues);
        row("hit", record.hit);
        row("margin", record.margin);
    }

    void operator()(const Notice& record) const {
        row("topic", record.topic);
        row("text", record.text);
        row("amount", record.amount);
    }

    void operator()(const Mark& record) const {
        row("source", record.source);
        row("text", record.text);
    }

    void operator()(const Gap& record) const {
        row("until_us", record.until);
        row.json("kinds", [&](JsonWriter& json) {
            json.array([&] {
                for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
                    if (RecordSet{record.kinds}.has(static_cast<RecordKind>(kind))) {
                        json.value(nameOf(static_cast<RecordKind>(kind)));
                    }
                }
            });
        });
        row("dropped", record.dropped);
        row("reason", record.reason);
    }

    void operator()(const RoundStart& record) const { row("name", record.name); }

    void operator()(const LogLine& record) const {
        row("entity", record.entity);
        row("level", record.level);
        row("category", record.category);
        row("text", record.text);
    }

    void operator()(const CounterSample& record) const {
        row("name", record.name);
        row("value", record.value);
        row("unit", record.unit);
    }
};

/// What the rows of one side have in common.
class SideCells {
public:
    SideCells(const Match& match, const Side& side)
        : side_(side), name_(sideName(match, side)), firstRound_(match.rounds().front().number) {
        // A client enters a round later than the server.
        for (const Round& round : std::span(match.rounds()).subspan(1)) {
            const Match part = match.round(round.number);
            if (const auto& coverage = part.side(side.id).coverage; !coverage.empty()) {
                entered_[coverage.front().first] = round.number;
            }
        }
    }

    template <class R>
    void give(const Match& match, TableRow& row, const R& record) const {
        const MatchTime time = side_.clock.toMatch(record.time);
        std::optional<Tick> tick;
        if constexpr (requires { record.tick; }) {
            tick = record.tick;
        } else if constexpr (std::is_same_v<R, Control>) {
            tick = record.fromTick;
        }
        const ClientId client = clientOf(record);
        row("recorded_by", side_.info.role);
        row("side_name", name_);
        row("time_us", record.time);
        row("seconds", time);
        row("tick", tick);
        row("client", client == kNoClient ? side_.info.client : client);
        OwnCells{match, row}(record);
        const auto later = entered_.upper_bound(time);
        row("round", later == entered_.begin() ? firstRound_ : std::prev(later)->second);
    }

private:
    const Side& side_;
    std::string name_;
    std::size_t firstRound_;
    std::map<MatchTime, std::size_t> entered_;
};

template <class R>
FilledTable tableOfRecords(const Match& match, std::string name) {
    const auto fill = [&match](TableRow& row, const Progress& progress) {
        for (const Side& side : match.sides()) {
            const SideCells cells(match, side);
            for (std::size_t slice = 0; slice < side.slices.size(); ++slice) {
                advance(progress, side.id.value * side.slices.size() + slice,
                        match.sides().size() * side.slices.size());
                const auto block = match.withStrays().block<R>(side.id, slice);
                for (const R& record : block->records) {
                    cells.give(match, row, record);
                    row.finish();
                }
            }
        }
    };
    return {std::move(name),
            [&match](TableRow& row) { SideCells(match, match.sides()[0]).give(match, row, R{}); },
            fill};
}

} // namespace

std::vector<FilledTable> recordTables(const Match& match) {
    return {tableOfRecords<Connection>(match, "connections"),
            tableOfRecords<Control>(match, "controls"),
            tableOfRecords<TickTiming>(match, "tick_timings"),
            tableOfRecords<IntentApplied>(match, "intents_applied"),
            tableOfRecords<Influence>(match, "influences"),
            tableOfRecords<Reconcile>(match, "reconciles"),
            tableOfRecords<Frame>(match, "frames"),
            tableOfRecords<Action>(match, "actions"),
            tableOfRecords<Rewind>(match, "rewinds"),
            tableOfRecords<Notice>(match, "notices"),
            tableOfRecords<Mark>(match, "marks"),
            tableOfRecords<Gap>(match, "gaps"),
            tableOfRecords<RoundStart>(match, "rounds"),
            tableOfRecords<LogLine>(match, "logs"),
            tableOfRecords<CounterSample>(match, "counters")};
}

} // namespace syncscope::recorder

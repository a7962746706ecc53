#include "models/record_text.hpp"

#include <syncscope/recorder/analysis/client_side.hpp>
#include <syncscope/recorder/internal/streams.hpp>
#include <syncscope/schema/members.hpp>

#include <QLocale>
#include <charconv>
#include <cmath>

namespace syncscope::inspector {
namespace {

/// Of the entities that one record names.
constexpr std::size_t kMostEntitiesTold = 12;
constexpr double kMostDecimals = 12;

/// A search words millions of records, so this appends to one string.
class RecordWording {
public:
    explicit RecordWording(const Match& match) : match_(match), game_(match.description()) {}

    std::string take() { return std::move(text_); }

    void operator()(const Connection& record) {
        part(record.change);
        given("player ", record.playerName);
        given("address ", record.address);
        given("", record.reason);
    }

    void operator()(const Control& record) {
        part("from tick ", record.fromTick, " predicts");
        entities(record.entities);
        if (!record.owned.empty()) {
            part("owns");
            entities(record.owned);
        }
    }

    void operator()(const TickTiming& record) { part("took ", record.duration); }

    void operator()(const Packet& record) {
        part(record.direction);
        if (record.sequence) {
            add(" #", *record.sequence);
        }
        add(" ", record.fate);
        part(record.bytes, " B");
        if (record.purpose != Purpose::Play) {
            part(record.purpose);
        }
        given("snapshot ", record.snapshotTick);
        if (record.firstIntent && record.intentCount > 0) {
            part("inputs #", *record.firstIntent, " to #",
                 *record.firstIntent + (record.intentCount - 1));
        }
        for (const EventId event : record.events) {
            part("event #", event);
        }
    }

    void operator()(const Intent& record) {
        part("#", record.sequence);
        row(game_.intents, record.type, record.values);
        given("lasts ", record.duration);
        given("seeing tick ", record.viewTick);
        given("claims a state of ", record.claimedEntity);
    }

    void operator()(const IntentApplied& record) {
        static constexpr std::array kSources{"ran", "missing: an earlier input stood in",
                                             "missing: an empty input stood in", "no input ran",
                                             "came late"};
        if (record.sequence) {
            add("#", *record.sequence, " ");
        }
        add(kSources[static_cast<std::size_t>(record.source)]);
        given("repeats #", record.repeated);
        if (record.verdict != Verdict::Accepted) {
            part(record.verdict);
        }
        given("", record.reason);
    }

    void operator()(const Influence& record) {
        given("", record.reason);
        part("on entity ", record.entity);
        given("by entity ", record.source);
        given("moved ", record.distance);
        given("with input #", record.intent);
    }

    void operator()(const Snapshot& record) {
        part(record.outcome);
        if (record.full) {
            part("full");
        }
        if (record.parts > 1) {
            part("part ", record.part + 1, " of ", record.parts);
        }
        given("baseline ", record.baseline);
        given("last input #", record.lastIntent);
        given("in #", record.packet);
    }

    void operator()(const Ack& record) {
        part(record.direction);
        given("of #", record.ackedPacket);
        given("of snapshot ", record.ackedSnapshot);
        given("of input #", record.ackedIntent);
        given("of event #", record.ackedEvent);
    }

    void operator()(const ServerState& record) { batch(record.rows); }
    void operator()(const ReceivedState& record) { batch(record.rows); }

    void operator()(const PredictedState& record) {
        given(record.replay ? "replayed input #" : "after input #", record.intent);
        batch(record.rows);
    }

    void operator()(const Frame& record) {
        given("render tick ", record.renderTick);
        given("buffer ", record.bufferDepth);
        batch(record.rows);
    }

    void operator()(const Reconcile& record) {
        part(record.decision, " entity ", record.entity);
        if (record.magnitude != 0) {
            const std::string unit(recorder::positionUnitOf(game_));
            add(" by ", amountText(record.magnitude).toStdString(), unit.empty() ? "" : " ", unit);
        }
        for (const Difference& each : record.differences) {
            const Slot& slot = match_.rows().slotsOfKind(record.kind)[each.slot];
            part(slot.name, " ");
            change(slot.field, each.predicted, each.server);
        }
        given("acked input #", record.ackedIntent);
        if (record.replayed > 0) {
            part("replayed ", record.replayed);
        }
    }

    void operator()(const Action& record) {
        part(record.name, " #", record.id, " ", record.phase);
        given("entity ", record.entity);
        given("input #", record.intent);
        given("", record.reason);
    }

    void operator()(const Rewind& record) {
        part("action #", record.action, record.hit ? " hit" : " missed");
        given("entity ", record.target);
        part("rewound to tick ", record.usedTick);
        if (record.clamp != Clamp::None) {
            part("claimed ", record.claimedTick, " and clamped by ", record.clamp);
        }
        given("margin ", record.margin);
    }

    void operator()(const Event& record) {
        part("#", record.id);
        row(game_.events, record.type, record.values);
        given("from action #", record.action);
        given("by client ", record.actionClient);
        if (record.late) {
            part("late");
        }
    }

    void operator()(const Notice& record) {
        part(record.topic);
        given("", record.amount);
        given("", record.text);
    }

    void operator()(const Mark& record) { part(record.source, ": ", record.text); }

    void operator()(const Gap& record) {
        part("the recorder dropped ", record.dropped, " in ", record.until - record.time);
        given("", record.reason);
    }

    void operator()(const RoundStart& record) { part(record.name); }

    void operator()(const NameEntry& record) {
        part(record.subject, " ", record.key, " is ", record.text);
    }

    void operator()(const LogLine& record) {
        add(record.level, record.category.empty() ? "" : " ", record.category, ": ", record.text);
    }

    void operator()(const CounterSample& record) {
        add(record.name, " ", record.value, record.unit.empty() ? "" : " ", record.unit);
    }

private:
    void add(const auto&... pieces) { (append(pieces), ...); }

    void part(const auto&... pieces) { add(text_.empty() ? "" : ", ", pieces...); }

    template <class T>
    void given(const char* label, const T& value) {
        if constexpr (kIsOptional<T>) {
            if (value) {
                part(label, *value);
            }
        } else if constexpr (std::is_same_v<T, std::string_view>) {
            if (!value.empty()) {
                part(label, value);
            }
        } else if (value.value != std::numeric_limits<decltype(value.value)>::max()) {
            part(label, value);
        }
    }

    template <class T>
    void append(const T& value) {
        if constexpr (std::is_same_v<T, EntityId> || std::is_same_v<T, ClientId>) {
            text_ += match_.names().of(value);
        } else if constexpr (std::is_same_v<T, Micros>) {
            add(toMillis(value), " ms");
        } else if constexpr (std::is_enum_v<T>) {
            text_ += nameOf(value);
        } else if constexpr (std::is_floating_point_v<T>) {
            constexpr int kDigits = 7; // What a 32-bit float holds.
            std::array<char, 32> digits{};
            text_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(),
                                                      value, std::chars_format::general, kDigits)
                                            .ptr);
        } else if constexpr (std::is_integral_v<T>) {
            text_ += std::to_string(value);
        } else if constexpr (std::is_convertible_v<T, std::string_view>) {
            text_ += value;
        } else {
            append(value.value);
        }
    }

    /// To the digits of the field's step, or else to as many as show two of the difference.
    void change(const Field& field, Value from, Value to) {
        const auto isNumber = [&](Value value) {
            return field.isReal() && !value.isAbsent() && std::abs(value.asReal()) < 1e15;
        };
        const double apart =
            isNumber(from) && isNumber(to) ? std::abs(to.asReal() - from.asReal()) : 0;
        const auto isOnStep = [&](Value value) {
            return field.step > 0 &&
                   std::abs(std::remainder(value.asReal(), field.step)) <= apart / 20;
        };
        if (apart == 0 || (isOnStep(from) && isOnStep(to))) {
            add(match_.names().of(field, from), " → ", match_.names().of(field, to));
            return;
        }
        const double decimals = std::ceil(-std::log10(apart / 10));
        const auto digits = [&](Value value) {
            return (decimals > kMostDecimals
                        ? QString::number(value.asReal(), 'g', QLocale::FloatingPointShortest)
                        : QString::number(value.asReal(), 'f',
                                          std::max(0, static_cast<int>(decimals))))
                .toStdString();
        };
        add(digits(from), " → ", digits(to));
    }

    void entities(std::span<const EntityId> ids) {
        for (const EntityId id : ids.first(std::min(ids.size(), kMostEntitiesTold))) {
            add(" ", id);
        }
        add(ids.empty() ? " nothing" : ids.size() > kMostEntitiesTold ? " and more" : "");
    }

    void row(const std::vector<Layout>& layouts, std::size_t type, std::span<const Value> values) {
        if (type >= layouts.size()) {
            return;
        }
        add(" ", layouts[type].name);
        std::size_t slot = 0;
        for (const Field& field : layouts[type].fields) {
            if (slot < values.size()) {
                part(field.name);
            }
            for (int element = 0; element < field.count && slot < values.size(); ++element) {
                const Value value = values[slot++];
                if (field.isReal() && field.step == 0 && !value.isAbsent()) {
                    add(" ", value.asReal());
                } else {
                    add(" ", match_.names().of(field, value));
                }
            }
        }
    }

    void batch(std::span<const EntityRow> rows) {
        part(rows.size(), rows.size() == 1 ? " entity" : " entities");
        for (const EntityRow& each : rows) {
            if (each.flags != 0) {
                part(game_.kinds[each.kind].name, " ", each.id,
                     (each.flags & EntityRow::kSpawned) != 0 ? " spawned" : "",
                     (each.flags & EntityRow::kTeleported) != 0 ? " teleported" : "",
                     (each.flags & EntityRow::kRemoved) != 0 ? " removed" : "");
            }
        }
    }

    const Match& match_;
    const Description& game_;
    std::string text_;
};

} // namespace

QString recordKindText(const Match& match, RecordKind kind) {
    switch (kind) {
    case RecordKind::Packet:
        return plainText(packetNoun(carrierOf(match)));
    case RecordKind::Intent:
        return "input";
    case RecordKind::IntentApplied:
        return "input applied";
    case RecordKind::Rewind:
        return "hit test";
    default:
        return spelledOut(nameOf(kind));
    }
}

std::string recordText(const Match& match, const Record& record) {
    RecordWording wording(match);
    std::visit(wording, record);
    return wording.take();
}

} // namespace syncscope::inspector

#include "store/view_rows.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>
#include <utility>

namespace syncscope::recorder {
namespace {

using Cell = std::optional<std::int64_t>;

/// A column of `runs`: the first value that the run's rows gave it.
class Base {
public:
    /// What a row stores for `value`.
    template <class Tag>
    Cell offset(std::optional<Counter<Tag>> value) {
        return value ? offset(*value) : Cell();
    }
    template <class Tag>
    Cell offset(Counter<Tag> value) {
        return value.value - settle(value.value);
    }
    Cell offset(Time time) {
        return time.time_since_epoch().count() - settle(time.time_since_epoch().count());
    }
    Cell flipped(std::uint64_t bits) {
        return static_cast<std::int64_t>(bits) ^ settle(static_cast<std::int64_t>(bits));
    }

    [[nodiscard]] Cell cell() const { return first_; }

private:
    std::int64_t settle(std::int64_t value) { return first_.emplace(first_.value_or(value)); }

    Cell first_;
};

/// A row of `message_rows`.
struct Message {
    Time time;
    std::optional<PacketSeq> sequence;
    const Packet* packet = nullptr;
    const Snapshot* snapshot = nullptr;
    const Ack* ack = nullptr;
};

struct Run {
    std::int64_t id = 0;
    Base time;
    Base packet;
    Base ackedPacket;
    Base ackedBefore;
    Base tick;
    Base intent;
    Base event;
    std::vector<Message> messages;

    /// Puts a record into the last row if that is of the same packet and lacks such a record.
    template <class R>
    void join(const R& record, std::optional<PacketSeq> sequence, const R* Message::* part) {
        if (!messages.empty()) {
            Message joined = messages.back();
            const bool vacant = std::exchange(joined.*part, &record) == nullptr;
            const bool oneTick = joined.packet == nullptr || joined.snapshot == nullptr ||
                                 joined.packet->snapshotTick == joined.snapshot->tick;
            if (vacant && oneTick && joined.time == record.time && joined.sequence == sequence) {
                messages.back() = joined;
                return;
            }
        }
        messages.emplace_back(Message{record.time, sequence}).*part = &record;
    }
};

template <class T>
Cell cellOf(T value) {
    return static_cast<std::int64_t>(value);
}

Cell clientCell(ClientId client) {
    return client == kNoClient ? Cell() : cellOf(client.value);
}

std::string valuesAsJson(const std::vector<std::vector<Slot>>& types, std::size_t type,
                         std::span<const Value> values) {
    std::string json = "[";
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
        const Field& field = types[type][slot].field;
        const Value value = values[slot];
        json += slot == 0 ? "" : ",";
        if (field.isReal() ? !std::isfinite(value.asReal())
                           : field.type == FieldType::Entity && value.asEntity() == kNoEntity) {
            json += "null";
            continue;
        }
        // Fifteen digits are what SQLite shows, and hide the noise of multiplying by a step.
        std::array<char, 32> digits{};
        const auto end = field.isReal()
                             ? std::to_chars(digits.begin(), digits.end(), value.asReal(),
                                             std::chars_format::general, 15)
                             : std::to_chars(digits.begin(), digits.end(), value.asInteger());
        json.append(digits.begin(), end.ptr);
    }
    return json + "]";
}

std::string namesAsJson(const std::vector<Slot>& columns) {
    std::string json = "[";
    for (const Slot& slot : columns) {
        json += json.size() == 1 ? "\"" : ",\"";
        for (const char letter : slot.name) {
            const auto code = static_cast<unsigned char>(letter);
            const bool plain = code >= ' ' && letter != '"' && letter != '\\';
            json += plain ? std::string(1, letter) : fmt::format("\\u{:04x}", code);
        }
        json += '"';
    }
    return json + "]";
}

} // namespace

/// The rows of one slice.
class ViewRows::SliceRows {
public:
    explicit SliceRows(ViewRows& tables) : tables_(tables) {}

    void add(const auto& /*record*/) {}

    void add(const Packet& packet) {
        runOf(packet, packet.direction).join(packet, packet.sequence, &Message::packet);
    }

    void add(const Snapshot& snapshot) {
        runOf(snapshot, Direction::Down).join(snapshot, snapshot.packet, &Message::snapshot);
    }

    void add(const Ack& ack) { runOf(ack, ack.direction).join(ack, ack.packet, &Message::ack); }

    void add(const Intent& intent) {
        Run& run = runOf(intent, Direction::Up);
        tables_.insertIntent_.run(run.id, run.time.offset(intent.time),
                                  run.intent.offset(intent.sequence), cellOf(intent.type),
                                  run.tick.offset(intent.tick),
                                  valuesAsJson(tables_.intentSlots_, intent.type, intent.values));
    }

    void add(const Event& event) {
        Run& run = runOf(event, Direction::Down);
        tables_.insertEvent_.run(run.id, run.time.offset(event.time), run.event.offset(event.id),
                                 cellOf(event.type), run.tick.offset(event.tick),
                                 cellOf(event.late), clientCell(event.actionClient),
                                 event.action ? cellOf(event.action->value) : Cell(),
                                 valuesAsJson(tables_.eventSlots_, event.type, event.values));
    }

    void add(const Reconcile& reconcile) {
        if (!reconcile.isCorrection()) {
            return;
        }
        Run& run = runOf(reconcile, Direction::Down);
        tables_.insertCorrection_.run(
            run.id, run.time.offset(reconcile.time), run.tick.offset(reconcile.tick),
            cellOf(reconcile.entity.value), run.intent.offset(reconcile.ackedIntent),
            cellOf(reconcile.decision == Decision::Snapped), reconcile.magnitude,
            reconcile.visibleJump, cellOf(reconcile.replayed));
    }

    void finish(std::int64_t piece) {
        for (auto& [key, run] : runs_) {
            for (const Message& message : run.messages) {
                insert(run, message);
            }
            const auto& [client, epoch, direction] = key;
            tables_.insertRun_.run(run.id, piece, clientCell(client), cellOf(epoch.value),
                                   cellOf(direction), run.time.cell(), run.packet.cell(),
                                   run.ackedPacket.cell(), run.ackedBefore.cell(), run.tick.cell(),
                                   run.intent.cell(), run.event.cell());
        }
    }

private:
    Run& runOf(const auto& record, Direction direction) {
        Run& run = runs_[{record.client, record.epoch, direction}];
        if (run.id == 0) {
            run.id = ++tables_.runs_;
        }
        return run;
    }

    void insert(Run& run, const Message& message) {
        const Packet packet = message.packet != nullptr ? *message.packet : Packet();
        const Snapshot snapshot = message.snapshot != nullptr ? *message.snapshot : Snapshot();
        const Ack ack = message.ack != nullptr ? *message.ack : Ack();
        const auto ofPacket = [&](auto value) {
            return message.packet != nullptr ? cellOf(value) : Cell();
        };
        const std::int64_t snapshotCode = static_cast<int>(snapshot.outcome) +
                                          (snapshot.full ? 4 : 0) + 8 * snapshot.part +
                                          std::int64_t{524288} * (snapshot.parts - 1);
        tables_.insertMessage_.run(
            run.id, run.time.offset(message.time), run.packet.offset(message.sequence),
            run.tick.offset(message.snapshot != nullptr ? snapshot.tick : packet.snapshotTick),
            ofPacket(static_cast<int>(packet.fate) + 8 * static_cast<int>(packet.purpose)),
            ofPacket(packet.bytes), run.intent.offset(packet.firstIntent),
            ofPacket(packet.intentCount), ofPacket(packet.events.size()),
            message.snapshot != nullptr ? snapshotCode : Cell(), run.tick.offset(snapshot.baseline),
            run.intent.offset(snapshot.lastIntent),
            message.ack != nullptr ? run.ackedBefore.flipped(ack.ackedBefore) : Cell(),
            run.ackedPacket.offset(ack.ackedPacket), run.tick.offset(ack.ackedSnapshot),
            run.intent.offset(ack.ackedIntent), run.event.offset(ack.ackedEvent));
    }

    ViewRows& tables_;
    std::map<std::tuple<ClientId, Epoch, Direction>, Run> runs_;
};

ViewRows::ViewRows(Database& database)
    : insertLayout_(database.prepare("INSERT OR REPLACE INTO layouts VALUES (?,?,?,?)")),
      insertRun_(database.prepare("INSERT INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?)")),
      insertMessage_(
          database.prepare("INSERT INTO message_rows VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")),
      insertIntent_(database.prepare("INSERT INTO intent_rows VALUES (?,?,?,?,?,?)")),
      insertEvent_(database.prepare("INSERT INTO event_rows VALUES (?,?,?,?,?,?,?,?,?)")),
      insertCorrection_(
          database.prepare("INSERT INTO correction_rows VALUES (?,?,?,?,?,?,?,?,?)")) {}

void ViewRows::describe(const Description& description) {
    const auto name = [&](std::string_view record, const std::vector<Layout>& layouts) {
        std::vector<std::vector<Slot>> types;
        for (const Layout& layout : layouts) {
            const Cell type = cellOf(types.size());
            types.push_back(slotsOf(layout));
            insertLayout_.run(record, type, layout.name, namesAsJson(types.back()));
        }
        return types;
    };
    intentSlots_ = name("intent", description.intents);
    eventSlots_ = name("event", description.events);
}

void ViewRows::write(std::int64_t piece, std::span<const Record> records) {
    SliceRows rows(*this);
    for (const Record& record : records) {
        std::visit([&](const auto& each) { rows.add(each); }, record);
    }
    rows.finish(piece);
}

} // namespace syncscope::recorder

#include "store/view_rows.hpp"

#include <syncscope/recorder/slice.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <utility>

namespace syncscope::recorder {
namespace {

template <class T>
Cell numberCell(T value) {
    return static_cast<std::int64_t>(value);
}

template <class Tag>
Cell counterCell(std::optional<Counter<Tag>> counter) {
    return counter ? Cell(counter->value) : Cell();
}

template <class T>
std::string bytesOf(std::span<const T> elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

std::string valuesAsJson(const std::vector<std::vector<Slot>>& types, std::size_t type,
                         std::span<const Value> values) {
    std::string json = "[";
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
        const Field& field = types[type][slot].field;
        const Value value = values[slot];
        json += slot == 0 ? "" : ",";
        if (field.isReal() ? !std::isfinite(value.asReal())
                           : value.isAbsent() || (field.type == FieldType::Entity &&
                                                  value.asEntity() == kNoEntity)) {
            json += "null";
            continue;
        }
        if (field.type == FieldType::Text) {
            json += value.bits == 0 ? "\"\"" : fmt::format("[{}]", value.asInteger());
            continue;
        }
        // Fifteen digits are what SQLite shows, and hide the noise of multiplying by a step.
        std::array<char, 32> digits{};
        char* const last = digits.data() + digits.size();
        const auto end = field.isReal() ? std::to_chars(digits.data(), last, value.asReal(),
                                                        std::chars_format::general, 15)
                                        : std::to_chars(digits.data(), last, value.asInteger());
        json.append(digits.data(), end.ptr);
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

/// A packet with its snapshot and its ack.
struct ViewRows::Message {
    Time time;
    std::optional<PacketSeq> sequence;
    const Packet* packet = nullptr;
    const Snapshot* snapshot = nullptr;
    const Ack* ack = nullptr;

    /// Takes in the one record of another message, if that is of the same packet and is lacking.
    bool join(const Message& other) {
        const Message joined{time, sequence, packet != nullptr ? packet : other.packet,
                             snapshot != nullptr ? snapshot : other.snapshot,
                             ack != nullptr ? ack : other.ack};
        const bool gained =
            joined.packet != packet || joined.snapshot != snapshot || joined.ack != ack;
        const bool oneTick = joined.packet == nullptr || joined.snapshot == nullptr ||
                             joined.packet->snapshotTick == joined.snapshot->tick;
        if (!gained || !oneTick || time != other.time || sequence != other.sequence) {
            return false;
        }
        *this = joined;
        return true;
    }
};

ViewRows::ViewRows(Database& database)
    : insertLayout_(database.prepare("INSERT OR REPLACE INTO layouts VALUES (?,?,?,?)")),
      insertName_(database.prepare("INSERT OR IGNORE INTO name_rows VALUES (?,?,?)")),
      insertShared_(database.prepare("INSERT INTO shared_values VALUES (?,?)")),
      insertCorrection_(
          database.prepare("INSERT INTO correction_rows VALUES (?,?,?,?,?,?,?,?,?,?,?)")),
      messages_(database, "message_runs", 17), intents_(database, "intent_runs", 4),
      events_(database, "event_runs", 7),
      lastSharedId_(database.integer("SELECT max(id) FROM shared_values")) {}

std::size_t ViewRows::Types::numberOf(std::int64_t piece, std::uint16_t type) const {
    const std::vector<std::size_t>& numbers = numbersOfPiece.at(static_cast<std::size_t>(piece));
    return type < numbers.size() ? numbers[type] : kMaxPieces * kMaxLayouts;
}

void ViewRows::describe(std::size_t piece, const Description& description) {
    const auto name = [&](std::string_view record, const std::vector<Layout>& own, Types& types) {
        std::vector<std::size_t>& numbers = types.numbersOfPiece[piece] = {};
        for (const Layout& layout : own) {
            numbers.push_back(std::ranges::find(types.layouts, layout) - types.layouts.begin());
            if (numbers.back() == types.layouts.size()) {
                types.layouts.push_back(layout);
                types.slots.push_back(slotsOf(layout));
            }
            insertLayout_.run(record, numberCell(numbers.back()), layout.name,
                              namesAsJson(types.slots[numbers.back()]));
        }
    };
    name("intent", description.intents, intentTypes_);
    name("event", description.events, eventTypes_);
}

template <class Make>
Cell ViewRows::sharedId(std::string key, Make make) {
    constexpr std::size_t kRecentValues = 1024;
    if (const auto known = sharedIds_.find(key); known != sharedIds_.end()) {
        return known->second;
    }
    if (sharedIds_.size() == kRecentValues) {
        sharedIds_.clear();
    }
    insertShared_.run(++lastSharedId_, make());
    return sharedIds_[std::move(key)] = lastSharedId_;
}

Cell ViewRows::share(const Types& types, std::size_t type, std::span<const Value> values) {
    const char* const category = &types == &intentTypes_ ? "i" : "e";
    return sharedId(category + bytesOf<std::size_t>({&type, 1}) + bytesOf(values),
                    [&] { return valuesAsJson(types.slots, type, values); });
}

void ViewRows::add(RunKey key, const Message& message) {
    static constexpr Packet kNoPacket;
    static constexpr Snapshot kNoSnapshot;
    static constexpr Ack kNoAck;
    const Packet& packet = message.packet != nullptr ? *message.packet : kNoPacket;
    const Snapshot& snapshot = message.snapshot != nullptr ? *message.snapshot : kNoSnapshot;
    const Ack& ack = message.ack != nullptr ? *message.ack : kNoAck;
    const auto ifThere = [](const void* record, int code) {
        return record != nullptr ? Cell(code) : Cell();
    };
    const Cell ackedBefore = message.ack == nullptr
                                 ? Cell()
                                 : sharedId(bytesOf<std::uint64_t>({&ack.ackedBefore, 1}),
                                            [&] { return numberCell(ack.ackedBefore); });
    messages_.add(
        key, message.time,
        {counterCell(message.sequence),
         message.snapshot != nullptr ? snapshot.tick.value : counterCell(packet.snapshotTick),
         ifThere(message.packet,
                 static_cast<int>(packet.fate) + 8 * static_cast<int>(packet.purpose)),
         packet.bytes, counterCell(packet.firstIntent), packet.intentCount,
         numberCell(packet.events.size()),
         ifThere(message.snapshot, static_cast<int>(snapshot.outcome) + (snapshot.full ? 4 : 0)),
         snapshot.part, snapshot.parts, counterCell(snapshot.baseline),
         counterCell(snapshot.lastIntent), ackedBefore, counterCell(ack.ackedPacket),
         counterCell(ack.ackedSnapshot), counterCell(ack.ackedIntent),
         counterCell(ack.ackedEvent)});
}

void ViewRows::add(std::int64_t piece, std::span<const Record> records) {
    std::map<RunKey, Message> open; // The last message of each run, which may still gain records.
    const auto gather = [&](RunKey key, const Message& message) {
        const auto [last, isFirst] = open.try_emplace(key, message);
        if (!isFirst && !last->second.join(message)) {
            add(key, std::exchange(last->second, message));
        }
    };
    for (const Record& record : records) {
        if (const auto* packet = std::get_if<Packet>(&record)) {
            gather({piece, packet->client, packet->epoch, packet->direction},
                   {.time = packet->time, .sequence = packet->sequence, .packet = packet});
        } else if (const auto* snapshot = std::get_if<Snapshot>(&record)) {
            gather({piece, snapshot->client, snapshot->epoch, Direction::Down},
                   {.time = snapshot->time, .sequence = snapshot->packet, .snapshot = snapshot});
        } else if (const auto* ack = std::get_if<Ack>(&record)) {
            gather({piece, ack->client, ack->epoch, ack->direction},
                   {.time = ack->time, .sequence = ack->packet, .ack = ack});
        } else if (const auto* intent = std::get_if<Intent>(&record)) {
            const std::size_t type = intentTypes_.numberOf(piece, intent->type);
            intents_.add({piece, intent->client, intent->epoch, Direction::Up}, intent->time,
                         {intent->sequence.value, numberCell(type), counterCell(intent->tick),
                          share(intentTypes_, type, intent->values)});
        } else if (const auto* event = std::get_if<Event>(&record)) {
            const std::size_t type = eventTypes_.numberOf(piece, event->type);
            events_.add({piece, event->client, event->epoch, Direction::Down}, event->time,
                        {event->id.value, numberCell(type), event->tick.value,
                         numberCell(event->late), cellOf(event->actionClient),
                         counterCell(event->action), share(eventTypes_, type, event->values)});
        } else if (const auto* name = std::get_if<NameEntry>(&record)) {
            insertName_.run(nameOf(name->subject), numberCell(name->key), name->text);
        } else if (const auto* fix = std::get_if<Reconcile>(&record); fix && fix->isCorrection()) {
            insertCorrection_.run(piece, fix->time.time_since_epoch().count(), cellOf(fix->client),
                                  numberCell(fix->epoch.value), fix->tick.value,
                                  numberCell(fix->entity.value), counterCell(fix->ackedIntent),
                                  nameOf(fix->decision), fix->magnitude, fix->visibleJump,
                                  numberCell(fix->replayed));
        }
    }
    for (const auto& [key, message] : open) {
        add(key, message);
    }
}

void ViewRows::afterRollback() {
    std::ranges::for_each(runs(), &RunTable::clear);
    sharedIds_.clear();
}

} // namespace syncscope::recorder

#pragma once

// A match in which everything has a name, some of them awkward.

#include <syncscope/recorder/recording_writer.hpp>
#include <syncscope/schema/namer.hpp>
#include <syncscope/schema/record_log.hpp>
#include <syncscope/schema/view_hash.hpp>

namespace syncscope::test {

/// 200 ticks at 20 Hz. Each client has a pilot whose `foe` is the other's, and has corrections at
/// ticks 50, 100 and 150. The second pilot has no `ammo`. The server has an event, a log line, a
/// counter and a notice at tick 100.
struct NamedMatch {
    static constexpr std::array kClients{"-o'Neil, <b>", "76561198000000042"};
    static constexpr std::array kPilots{"hero xQ", "76561198000000042"};
    static constexpr std::array kLabels{"Zelda", "=Yorick"};

    static void write(const std::filesystem::path& file) {
        recorder::RecordingWriter writer(file);
        for (const int client : {-1, 0, 1}) {
            MemoryTap tap;
            Namer namer(tap);
            SideInfo side{.matchId = "named", .description = game()};
            if (client >= 0) {
                side.role = SideRole::Client;
                side.client = namer.client({}, kClients.at(client));
            }
            for (std::int64_t tick = 0; tick < 200; ++tick) {
                play(tap, namer, side.client, {tick});
            }
            for (const Record& record : tap.records()) {
                side.supplies.add(kindOf(record));
            }
            const std::size_t piece = writer.addPiece({.info = side});
            for (const Record& record : tap.records()) {
                writer.append(piece, record);
            }
        }
        writer.finish();
    }

private:
    static Description game() {
        return {.name = "named",
                .kinds = {{"pilot",
                           {{.name = "x", .role = Role::PositionX},
                            {.name = "y", .role = Role::PositionY},
                            {.name = "nick", .type = FieldType::Text, .role = Role::Label},
                            {.name = "foe", .type = FieldType::Entity},
                            {.name = "ammo", .type = FieldType::Integer}}}},
                .events = {{"chat",
                            {{.name = "said", .type = FieldType::Text},
                             {.name = "channel", .type = FieldType::Integer}}}}};
    }

    static void play(Tap& tap, Namer& namer, ClientId own, Tick tick) {
        const bool isServer = own == kNoClient;
        const Time now(tick.value * Micros(50'000) + Micros(isServer ? 0 : 20'000));
        std::vector<EntityRow> rows;
        std::vector<Value> values;
        ViewHash hash;
        for (const int pilot : {0, 1}) {
            rows.push_back({namer.entity(now, kPilots.at(pilot))});
            values.insert(values.end(), {Value::real(static_cast<double>(tick.value)),
                                         Value::real(pilot * 9), namer.text(now, kLabels.at(pilot)),
                                         Value::entity(namer.entity(now, kPilots.at(1 - pilot))),
                                         pilot == 0 ? Value::integer(30) : Value::absent()});
            hash.add(rows.back().id, 0, std::span(values).last(5));
        }
        tap.record(isServer ? Record(ServerState{now, tick, rows, values})
                            : ReceivedState{now, own, {}, tick, rows, values});
        for (const int pilot : {0, 1}) {
            const ClientId client = isServer ? namer.client(now, kClients.at(pilot)) : own;
            if (client.value != keyOfName(NameSubject::Client, kClients.at(pilot))) {
                continue;
            }
            tap.record(Packet{.time = now,
                              .client = client,
                              .sequence = PacketSeq{tick.value},
                              .bytes = 100,
                              .fate = isServer ? Fate::Sent : Fate::Accepted,
                              .snapshotTick = tick});
            tap.record(
                Snapshot{.time = now,
                         .client = client,
                         .tick = tick,
                         .outcome = isServer ? SnapshotOutcome::Sent : SnapshotOutcome::Applied,
                         .viewHash = hash.value()});
            if (!isServer && tick.value > 0 && tick.value % 50 == 0) {
                tap.record(Reconcile{.time = now,
                                     .client = client,
                                     .tick = tick,
                                     .entity = rows.at(pilot).id,
                                     .decision = Decision::Corrected,
                                     .magnitude = 5});
            }
        }
        if (isServer && tick.value == 100) {
            const std::array chat{namer.text(now, "meet at \"Kings Road\""), Value::absent()};
            const ClientId first = namer.client(now, kClients[0]);
            tap.record(Event{.time = now, .tick = tick, .values = chat, .actionClient = first});
            tap.record(LogLine{now, first, rows[0].id, tick, LogLevel::Warning, "combat",
                               "ZELDA (hero xQ) shot steam76561198000000042 twice"});
            tap.record(CounterSample{.time = now, .name = "shots", .value = 2.5});
            tap.record(Notice{.time = now, .topic = "overtime"});
        }
    }
};

} // namespace syncscope::test

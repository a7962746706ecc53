#include "race.hpp"

#include <syncscope/recorder/recording_writer.hpp>

#include <algorithm>

namespace syncscope::test {
namespace {

using namespace std::chrono_literals;

constexpr EntityId kCar{7};
constexpr std::array kCarRow{EntityRow{kCar}};

std::array<Value, 2> carAt(std::int64_t tick) {
    return {Value::real(100.0 + static_cast<double>(tick)), Value::real(50)};
}

RecordLog raceServer(std::int64_t ticks) {
    RecordLog log;
    for (const ClientId client : {ClientId{1}, ClientId{2}}) {
        log.add(Connection{.client = client,
                           .playerName = client.value == 1 ? "Ada" : "Bo",
                           .address = "10.1.2.3:5000"});
    }
    for (std::int64_t n = 0; n < ticks; ++n) {
        const Time time(n * 50ms);
        const auto car = carAt(n);
        log.add(ServerState{time, {n}, kCarRow, car});
        for (const ClientId client : {ClientId{1}, ClientId{2}}) {
            log.add(IntentApplied{time, client, {}, {n}, IntentSeq{n}});
            log.add(Snapshot{.time = time, .client = client, .tick = {n}, .packet = PacketSeq{n}});
            log.add(Packet{.time = time,
                           .client = client,
                           .sequence = PacketSeq{n},
                           .bytes = 100,
                           .snapshotTick = Tick{n}});
            log.add(Packet{.time = time + 45ms,
                           .client = client,
                           .direction = Direction::Up,
                           .sequence = PacketSeq{n},
                           .bytes = 60,
                           .fate = Fate::Accepted});
        }
    }
    return log;
}

RecordLog raceClient(ClientId client, std::int64_t ticks) {
    RecordLog log;
    for (std::int64_t n = 0; n < ticks; ++n) {
        const Time time(3h + n * 50ms + 20ms);
        const auto car = carAt(n);
        const auto ahead = carAt(n + 1);
        log.add(Packet{.time = time,
                       .client = client,
                       .sequence = PacketSeq{n},
                       .bytes = 100,
                       .fate = Fate::Accepted,
                       .snapshotTick = Tick{n}});
        log.add(Snapshot{.time = time,
                         .client = client,
                         .tick = {n},
                         .packet = PacketSeq{n},
                         .baseline = Tick{n - 1},
                         .lastIntent = IntentSeq{n},
                         .outcome = SnapshotOutcome::Applied});
        log.add(ReceivedState{time, client, {}, {n}, kCarRow, car});
        log.add(Reconcile{time, client, {}, {n}, kCar});
        log.add(PredictedState{time, client, {}, {n + 1}, IntentSeq{n + 1}, false, kCarRow, ahead});
        log.add(Frame{.time = time,
                      .client = client,
                      .renderTick = static_cast<double>(n),
                      .rows = kCarRow,
                      .values = car});
        log.add(Packet{.time = time + 5ms,
                       .client = client,
                       .direction = Direction::Up,
                       .sequence = PacketSeq{n},
                       .bytes = 60});
        if (n == 100 && client.value == 1) {
            log.add(Mark{.time = time + 5ms,
                         .client = client,
                         .text = "ADA was hit by Bob from 192.168.0.9:77."});
        }
    }
    return log;
}

void writeRaceSide(const Race& race, recorder::RecordingWriter& writer, ClientId client) {
    const SideRole role = client == kNoClient ? SideRole::Server : SideRole::Client;
    const RecordLog log =
        role == SideRole::Server ? raceServer(race.ticks) : raceClient(client, race.ticks);
    SideInfo side{.matchId = "race",
                  .role = role,
                  .client = client,
                  .description = {.name = "race",
                                  .kinds = {{"car",
                                             {{.name = "x", .max = 400, .role = Role::PositionX},
                                              {.name = "y", .role = Role::PositionY}}}}},
                  .settings = {{"server_host", "games.example"}, {"laps", "3"}}};
    std::vector<Record> records = log.records();
    std::ranges::stable_sort(records, {}, timeOf);
    for (const Record& record : records) {
        side.supplies.add(kindOf(record));
    }
    if (race.declare) {
        race.declare(side);
    }
    const std::size_t piece = writer.addPiece({.info = side});
    Arena arena;
    for (Record& record : records) {
        if (!race.spoil || race.spoil(role, record, arena)) {
            writer.append(piece, record);
        }
    }
}

} // namespace

void Race::write(const std::filesystem::path& server, const std::filesystem::path& clients) const {
    recorder::RecordingWriter first(server, true);
    writeRaceSide(*this, first, kNoClient);
    first.finish();
    recorder::RecordingWriter second(clients, true);
    writeRaceSide(*this, second, ClientId{1});
    writeRaceSide(*this, second, ClientId{2});
    second.finish();
}

QStringList rowsOf(const std::filesystem::path& recording, const QString& sql) {
    const Outcome outcome =
        run("syncscope", {"query", argumentOf(recording), sql, "--format", "csv"});
    return outcome.exitCode == 0 || outcome.exitCode == 3 ? outcome.out.trimmed().split('\n').mid(1)
                                                          : QStringList(outcome.err.trimmed());
}

} // namespace syncscope::test

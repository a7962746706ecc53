#include "fixtures.hpp"

#include "support/program.hpp"

#include <syncscope/recorder/recorder.hpp>
#include <syncscope/schema/members.hpp>

#include <QDir>

namespace syncscope::test {
namespace {

template <class M>
QString textOf(const M& member) {
    QString text;
    if constexpr (kIsOptional<M>) {
        text = member ? textOf(*member) : "absent";
    } else if constexpr (kIsSpan<M> || std::is_same_v<M, std::string_view>) {
        for (const auto& element : member) {
            text += "[" + textOf(element) + "]";
        }
    } else if constexpr (HasMembers<M>) {
        forEachMember(Of<M>(), [&](const char* name, auto pointer) {
            text += QString(name) + "=" + textOf(member.*pointer) + " ";
        });
    } else {
        text = QByteArray(reinterpret_cast<const char*>(&member), sizeof member).toHex();
    }
    return text;
}

} // namespace

Description kiteGame() {
    const Field x{.name = "x", .min = -500, .max = 500, .step = 0.25, .role = Role::PositionX};
    const Field y{.name = "y", .min = 0.003, .max = 9, .step = 0.01, .role = Role::PositionY};
    return {
        .name = "kites",
        .tickRate = 10,
        .kinds = {{"kite", {x, y, {.name = "fuel"}, {.name = "target", .type = FieldType::Entity}}},
                  {"boat",
                   {x,
                    y,
                    {.name = "heading", .type = FieldType::Angle, .max = 360},
                    {.name = "cargo", .type = FieldType::Integer, .count = 2}}}},
        .intents = {{"steer", {{.name = "dx"}, {.name = "say \"hi\"", .type = FieldType::Bool}}}},
        .events = {{"splash", {{.name = "who", .type = FieldType::Entity}}}}};
}

SideInfo kiteServer() {
    return {.matchId = "m1", .description = kiteGame(), .supplies = RecordSet::all()};
}

SideInfo kiteClient(std::uint32_t client) {
    SideInfo side = kiteServer();
    side.role = SideRole::Client;
    side.client = {client};
    return side;
}

Time KiteLink::clientTime(Micros serverTime) const {
    return Time(offset + serverTime + fromSeconds(toSeconds(serverTime) * driftPpm / 1e6));
}

void playKites(Tap* server, Tap* client, std::int64_t first, std::int64_t last,
               const KiteLink& link) {
    const auto report = [&](Tap* tap, Micros serverTime, auto record) {
        if (tap != nullptr) {
            record.time = tap == server ? Time(serverTime) : link.clientTime(serverTime);
            tap->record(record);
        }
    };
    const ClientId id = link.client;
    for (std::int64_t n = first; n <= last; ++n) {
        const Micros now = n * 100ms;
        const std::array rows{EntityRow{.id = {7}}};
        const std::array values{Value::real(static_cast<double>(n) / 4), Value::real(1),
                                Value::real(0), Value::entity(kNoEntity)};
        if (n == 0) {
            for (Tap* tap : {server, client}) {
                report(tap, now, Connection{.client = id, .playerName = "kite one"});
                report(tap, now, Control{.client = id, .entities = std::array{EntityId{7}}});
            }
        }
        Packet down{.client = id, .sequence = PacketSeq{n}, .bytes = 100, .snapshotTick = Tick{n}};
        Snapshot snapshot{.client = id,
                          .tick = {n},
                          .packet = PacketSeq{n},
                          .baseline = Tick{n - 2},
                          .lastIntent = IntentSeq{n - 2}};
        Packet up{.client = id, .direction = Direction::Up, .sequence = PacketSeq{n}, .bytes = 60};
        const Intent intent{.client = id, .sequence = {n}};

        report(server, now, ServerState{.tick = {n}, .rows = rows, .values = values});
        report(server, now, down);
        report(server, now, snapshot);
        down.fate = Fate::Accepted;
        snapshot.outcome = SnapshotOutcome::Applied;
        report(client, now + link.down, down);
        report(client, now + link.down, snapshot);
        report(client, now + link.down,
               ReceivedState{.client = id, .tick = {n}, .rows = rows, .values = values});
        report(client, now + link.down, intent);
        report(client, now + link.down, up);
        up.fate = Fate::Accepted;
        report(server, now + link.down + link.up, up);
        report(server, now + link.down + link.up, intent);
    }
}

void recordSide(const std::filesystem::path& file, const SideInfo& side,
                const std::function<void(Tap&)>& play) {
    recorder::Recorder recorder(file, {.queue = {.waitWhenFull = true}});
    play(recorder.addSide(side));
}

std::vector<std::int64_t> serverTicks(const recorder::Match& match) {
    std::vector<std::int64_t> ticks;
    match.forEach<ServerState>(*match.server(), recorder::kAllTime, [&](const ServerState& state) {
        ticks.push_back(state.tick.value);
    });
    return ticks;
}

QString dump(const Record& record) {
    return std::visit([](const auto& each) { return textOf(each); }, record);
}

QString shell(const std::filesystem::path& file, const QString& sql) {
    const Outcome outcome = run("sqlite3", {QString::fromStdString(file), sql});
    return outcome.out.trimmed().replace('\n', ';') + outcome.err;
}

QStringList listing(const std::filesystem::path& folder) {
    return QDir(folder).entryList(QDir::Files | QDir::Hidden, QDir::Name);
}

} // namespace syncscope::test

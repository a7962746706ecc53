#include "recorder/styles/room_tap.hpp"

#include "recorder/styles/side.hpp"

#include <syncscope/schema/members.hpp>

namespace syncscope::styles {
namespace {

constexpr std::array<std::string_view, kPlayers> kSessions{"x7Kq_3fLp", "-Zr81bWc0", "004211937"};
constexpr std::array<std::string_view, kPlayers> kNicknames{"otter", "<heron>", "grèbe"};
constexpr std::uint32_t kIpAndUdpBytes = 28;

std::size_t playerOfClient(ClientId client) {
    return client.value - clientOfPlayer(0).value;
}

std::optional<std::size_t> playerOfSkiff(EntityId entity) {
    const std::size_t player = entity.value - skiffId(0).value;
    return player < kPlayers ? std::optional(player) : std::nullopt;
}

} // namespace

std::string_view sessionOf(std::size_t player) {
    return kSessions.at(player);
}

std::string_view nicknameOf(std::size_t player) {
    return kNicknames.at(player);
}

SideInfo roomSideOf(SideInfo side) {
    using Kind = RecordKind;
    side.transport = Transport::WebSocket;
    side.byteCounting = ByteCounting::Payload;
    side.supplies.bits &=
        ~RecordSet::of({Kind::Ack, Kind::Action, Kind::Rewind, Kind::Event, Kind::TickTiming}).bits;
    side.description.kinds[0].fields.push_back(
        {.name = "name", .type = FieldType::Text, .role = Role::Label});
    if (side.role == SideRole::Client) {
        side.tickSource = TickSource::None;
        side.client.value = static_cast<std::uint32_t>(
            keyOfName(NameSubject::Client, sessionOf(playerOfClient(side.client))));
    }
    return side;
}

RoomTap::RoomTap(const SideInfo& side, Tap& next)
    : rows_(side.description), room_(roomSideOf(side)), next_(next), namer_(next) {}

EntityId RoomTap::named(Time now, EntityId entity) {
    const auto player = playerOfSkiff(entity);
    return player ? namer_.entity(now, sessionOf(*player)) : entity;
}

template <class Batch>
void RoomTap::translateRows(Batch& batch) {
    std::vector<EntityRow> rows;
    std::vector<Value> values;
    rows_.forEach(batch, [&](EntityView entity) {
        rows.push_back(*entity.row);
        rows.back().id = named(batch.time, entity.row->id);
        values.insert(values.end(), entity.values.begin(), entity.values.end());
        if (const auto player = playerOfSkiff(entity.row->id)) {
            values.push_back(std::is_same_v<Batch, PredictedState>
                                 ? Value::absent()
                                 : namer_.text(batch.time, nicknameOf(*player)));
        }
    });
    batch.rows = arena_.copy<EntityRow>(rows);
    batch.values = arena_.copy<Value>(values);
}

template <class R>
void RoomTap::translate(R& record) {
    const bool atClient = room_.role == SideRole::Client;
    forEachMember(Of<R>(), [&]<class M>(const char* /*name*/, M R::* member) {
        M& value = record.*member;
        if constexpr (std::is_same_v<M, ClientId>) {
            value = value == kNoClient
                        ? value
                        : namer_.client(record.time, sessionOf(playerOfClient(value)));
        } else if constexpr (std::is_same_v<M, EntityId>) {
            value = named(record.time, value);
        } else if constexpr (std::is_same_v<M, std::optional<PacketSeq>>) {
            value.reset();
        } else if constexpr (std::is_same_v<M, Tick> || std::is_same_v<M, std::optional<Tick>>) {
            value = atClient ? M() : value;
        }
    });
    if constexpr (requires { record.rows; }) {
        translateRows(record);
    }
    if constexpr (std::is_same_v<R, Control>) {
        std::vector<EntityId> entities;
        for (const EntityId entity : record.entities) {
            entities.push_back(named(record.time, entity));
        }
        record.entities = arena_.copy<EntityId>(entities);
    } else if constexpr (std::is_same_v<R, Packet>) {
        record.bytes -= kIpAndUdpBytes;
        record.rawSequence = record.sequenceBits = 0;
        record.events = {};
    } else if constexpr (std::is_same_v<R, Snapshot>) {
        record.viewHash.reset();
    } else if constexpr (std::is_same_v<R, Frame>) {
        record.renderTick = record.predictedTick = std::nullopt;
    } else if constexpr (std::is_same_v<R, Intent>) {
        record.viewTick.reset();
    }
}

void RoomTap::record(const Record& record) noexcept {
    if (room_.supplies.has(kindOf(record))) {
        arena_.clear();
        Record translated = record;
        std::visit([this](auto& each) { translate(each); }, translated);
        next_.record(translated);
    }
}

} // namespace syncscope::styles

#include "fleet/collect/delivery.hpp"

#include "fleet/collect/limits.hpp"
#include "fleet/collect/refusal.hpp"
#include "store/headers.hpp"
#include "store/late_client.hpp"
#include "store/slice_list.hpp"
#include "store/summary.hpp"
#include "store/tables.hpp"
#include "store/unified_description.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/schema/names.hpp>

#include <fmt/format.h>

namespace syncscope::recorder::collect {
namespace {

constexpr RecordSet kOnlyAtServer =
    RecordSet::of({RecordKind::TickTiming, RecordKind::IntentApplied, RecordKind::ServerState,
                   RecordKind::Rewind});

[[noreturn]] void forbid(const std::string& why) {
    throw Refusal(Status::Forbidden, why);
}

std::vector<Piece> decodeHeaders(const Shipment& shipment) {
    // A reader opens no file whose sides describe more.
    constexpr std::size_t kMostDescribedSlots = 500'000;
    std::vector<Piece> pieces;
    std::size_t slots = 0;
    for (const Shipment::Header& header : shipment.headers) {
        const Piece& piece = pieces.emplace_back(decodePiece(header.piece));
        checkSameMatch(pieces.front().info, piece.info);
        for (const Layout& kind : piece.info.description.kinds) {
            slots += kind.width();
        }
        if (piece.sideUid == 0 || slots > kMostDescribedSlots) {
            throw Error("its list of sides is damaged");
        }
    }
    if (pieces.empty()) {
        throw Error("nothing was recorded in it");
    }
    return pieces;
}

RecordLog decodeAll(const EncodedSlice& slice, const RecordCheck& check) {
    RecordLog log;
    for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
        if (slice.chunks[kind].empty()) {
            continue;
        }
        Arena arena;
        for (const Record& record :
             ChunkReader(slice.chunks[kind], static_cast<RecordKind>(kind), check).read(0, arena)) {
            log.add(record);
        }
        if (log.bytes() > kMaxSliceBytes) {
            throw Error("it is larger than a slice may be");
        }
    }
    const std::size_t decoded = log.records().size();
    log.sortByOrder();
    if (log.empty() || log.records().size() != decoded) {
        throw Error("it has no records, or two in one place");
    }
    return log;
}

std::int64_t wholeSecond(Time time) {
    return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

} // namespace

Delivery::Delivery(Shipment arrived, const std::optional<Player>& player,
                   std::function<void()> work)
    : shipment(std::move(arrived)), work_(std::move(work)) {
    if (player && shipment.headers.size() > 1) {
        forbid("a player's upload holds one side, and this has several");
    }
    pieces_ = readingUpload([&] { return decodeHeaders(shipment); });
    checks_.resize(pieces_.size());
    if (player) {
        checkPlayersSide(*player);
    }
}

void Delivery::checkPlayersSide(const Player& player) {
    SideInfo& side = pieces_.front().info;
    player_ = player.id();
    adopts_ = lacksClientId(side);
    side.client = adopts_ ? *player_ : side.client;
    if (side.matchId != player.matchId) {
        forbid(fmt::format("the token is for match '{}', and the upload is of match '{}'",
                           excerpt(player.matchId), excerpt(side.matchId)));
    }
    if (side.role != SideRole::Client || side.client != *player_) {
        forbid(fmt::format("the token is for client '{}', and the upload is of {}",
                           excerpt(player.client),
                           side.role == SideRole::Client ? "another client" : "the server"));
    }
    // Readers would judge the whole match by a table's tolerances.
    if (side.settings.contains(kImportedFromSetting)) {
        forbid("a side that was imported from a table needs the full token");
    }
}

void Delivery::checkPlayersRecords(const SliceSummary& summary, const RecordLog& records,
                                   History& history) const {
    for (const Record& record : records.records()) {
        const RecordKind kind = kindOf(record);
        if (kOnlyAtServer.has(kind)) {
            forbid(fmt::format("it has a {} record, which only a server makes", nameOf(kind)));
        }
        const ClientId client = clientOf(record);
        if (client == kNoClient || client == player_) {
            continue;
        }
        if (kind != RecordKind::Log && kind != RecordKind::Counter) {
            forbid(
                fmt::format("it has a {} record of another client than the token's", nameOf(kind)));
        }
        if (!history.otherClients.contains(client) &&
            history.otherClients.size() == kPlayerOtherClients) {
            forbid(fmt::format("it names over {} other clients", kPlayerOtherClients));
        }
        history.otherClients.insert(client);
    }
    // The match's timeline spans all of its sides.
    const Time start = history.start.value_or(summary.start);
    for (const Time time : {summary.start, summary.end, pieces_[0].wholeFrom.value_or(start)}) {
        if (std::chrono::abs(time - start) > kPlayerSpan) {
            forbid(fmt::format("a player's recording spans at most {} hours", kPlayerSpan.count()));
        }
    }
    history.start = start;
}

Delivery::Unpacked Delivery::unpack(std::int64_t number, History& history) {
    work_();
    const auto& [piece, data] =
        shipment.slices.at(static_cast<std::size_t>(number - shipment.after - 1));
    Unpacked slice{piece};
    Arena arena;
    SliceSummary summary;
    try {
        if (piece >= pieces_.size()) {
            throw Error("it belongs to no side");
        }
        const SideInfo& side = pieces_[piece].info;
        std::optional<RecordCheck>& check = checks_[piece];
        slice.records = decodeAll(data, check ? *check : check.emplace(side.description));
        const SliceSummary claimed = decodeSummary(data.summary, arena);
        summary = summarise(slice.records.records(), claimed.second, side, arena);
        summary.second =
            std::clamp(summary.second, wholeSecond(summary.start), wholeSecond(summary.end) + 1);
        if (markOf(piece, summary) != markOf(piece, claimed)) {
            throw Error("its records do not agree with its summary");
        }
        // One that is too large would end all reading.
        if (listedBytes(summary) > kFullSliceBytes) {
            throw Error("its summary is larger than a slice's may be");
        }
    } catch (const Error& error) {
        throw Refusal(Status::Unreadable, fmt::format("slice {} is damaged: {}{}", number,
                                                      error.what(), kRecoverAdvice));
    }
    if (player_) {
        checkPlayersRecords(summary, slice.records, history);
    }
    if (adopts_) {
        RecordLog adopted;
        for (Record record : slice.records.records()) {
            adoptClient(record, *player_);
            adopted.add(record);
        }
        slice.records = std::move(adopted);
    }
    // A stranger's bytes never reach a pack, which other slices share.
    slice.data = encodeSlice(pieces_[piece].info, slice.records.records(), summary.second);
    return slice;
}

} // namespace syncscope::recorder::collect

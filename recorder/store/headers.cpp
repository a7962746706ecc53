#include "store/headers.hpp"

#include "store/ranges.hpp"
#include "store/scalar_bits.hpp"

#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/error.hpp>
#include <syncscope/schema/recording.capnp.h>

namespace syncscope::recorder {

namespace {

constexpr std::size_t kMaxPieceBytes = 20'000'000;

template <class T>
std::int64_t microsOrAbsent(std::optional<T> time) {
    return time ? static_cast<std::int64_t>(scalar::toBits(*time)) : stored::ABSENT;
}

template <class T>
std::optional<T> unlessAbsent(std::int64_t micros) {
    return micros == stored::ABSENT ? std::nullopt : std::optional(T(Micros(micros)));
}

} // namespace

Bytes encodePiece(const Piece& piece) {
    const SideInfo& info = piece.info;
    const Bytes description = encodeDescription(info.description);
    capnp::MallocMessageBuilder message;
    auto out = message.initRoot<stored::Match>();
    out.setMatchId(toText(info.matchId));
    out.setRole(static_cast<stored::SideRole>(info.role));
    out.setClient(info.client.value);
    out.setDescription({reinterpret_cast<const kj::byte*>(description.data()), description.size()});
    out.setSupplies(info.supplies.bits);
    out.setByteCounting(static_cast<stored::ByteCounting>(info.byteCounting));
    out.setBuildLabel(toText(info.buildLabel));
    auto settings = out.initSettings(static_cast<capnp::uint>(info.settings.size()));
    for (capnp::uint i = 0; const auto& [name, value] : info.settings) {
        settings[i].setName(toText(name));
        settings[i++].setValue(toText(value));
    }
    out.setTransport(static_cast<stored::Transport>(info.transport));
    out.setTickSource(static_cast<stored::TickSource>(info.tickSource));
    out.setSideUid(piece.sideUid);
    out.setWriterVersion(toText(piece.writerVersion));
    out.setOriginUs(microsOrAbsent(piece.origin));
    out.setStartedUnixUs(microsOrAbsent(piece.startedUnix));
    out.setWholeFromUs(microsOrAbsent(piece.wholeFrom));
    auto clients = out.initOnlyClients(static_cast<capnp::uint>(piece.onlyClients.size()));
    for (capnp::uint i = 0; i < clients.size(); ++i) {
        clients.set(i, piece.onlyClients[i].value);
    }
    return compress(pack(message));
}

Piece decodePiece(std::span<const std::byte> bytes) {
    constexpr std::string_view kWhat = "the match record";
    Piece piece;
    SideInfo& info = piece.info;
    unpack(decompress(bytes, kWhat, kMaxPieceBytes), kWhat, kMaxPieceBytes, [&](auto& message) {
        const stored::Match::Reader in = message.template getRoot<stored::Match>();
        info.matchId = toString(in.getMatchId());
        info.role = scalar::fromBits<SideRole>(scalar::toBits(in.getRole()));
        info.client = {in.getClient()};
        const auto description = in.getDescription();
        info.description =
            decodeDescription(std::as_bytes(std::span(description.begin(), description.size())));
        info.supplies = {in.getSupplies()};
        info.byteCounting = scalar::fromBits<ByteCounting>(scalar::toBits(in.getByteCounting()));
        info.buildLabel = toString(in.getBuildLabel());
        for (const auto setting : in.getSettings()) {
            info.settings[toString(setting.getName())] = toString(setting.getValue());
        }
        info.transport = scalar::fromBits<Transport>(scalar::toBits(in.getTransport()));
        info.tickSource = scalar::fromBits<TickSource>(scalar::toBits(in.getTickSource()));
        piece.sideUid = in.getSideUid();
        piece.writerVersion = toString(in.getWriterVersion());
        piece.origin = unlessAbsent<Time>(in.getOriginUs());
        piece.startedUnix = unlessAbsent<Micros>(in.getStartedUnixUs());
        piece.wholeFrom = unlessAbsent<Time>(in.getWholeFromUs());
        for (const std::uint32_t client : in.getOnlyClients()) {
            piece.onlyClients.push_back({client});
        }
    });
    checkPiece(piece);
    return piece;
}

void checkPiece(const Piece& piece) {
    const SideInfo& info = piece.info;
    if (!isInRange(info.role) || !isInRange(info.byteCounting) || !isInRange(info.transport) ||
        !isInRange(info.tickSource) || !isInRange(piece.origin) || !isInRange(piece.startedUnix) ||
        !isInRange(piece.wholeFrom)) {
        throw Error("the match record has a role, transport, way of counting bytes or ticks, or "
                    "time that is out of range");
    }
    if (info.matchId.empty()) {
        throw Error("a side needs a match id, the same on the server and on each client");
    }
    validate(info.description);
}

} // namespace syncscope::recorder

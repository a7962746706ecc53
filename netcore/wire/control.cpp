#include "wire/control.hpp"

#include <syncscope/schema/capnp.hpp>
#include <syncscope/schema/error.hpp>

#include <syncscope/netcore/wire/control.capnp.h>

#include <fmt/format.h>

#include <algorithm>

namespace syncscope::netcore {
namespace {

constexpr std::size_t kMaxControlBytes = 4096;
constexpr std::string_view kTokenPrefix = "ssn1.";
constexpr std::string_view kTokenName = "the connect token";

capnp::Data::Reader toData(Bytes bytes) {
    return {reinterpret_cast<const capnp::byte*>(bytes.data()), bytes.size()};
}

control::Token::Builder writeGrant(capnp::MessageBuilder& message, const ConnectToken& token) {
    auto root = message.initRoot<control::Token>();
    root.setMatchId(syncscope::toText(token.grant.matchId));
    root.setClient(token.grant.client.value);
    root.setPlayerName(syncscope::toText(token.grant.playerName));
    root.setExpiresUnixSeconds(token.grant.expiresUnixSeconds);
    root.setClientKey(toData(bytesOf(token.clientKey)));
    return root;
}

ConnectToken readToken(Bytes bytes) {
    ConnectToken token;
    unpack(bytes, kTokenName, kMaxControlBytes, [&token](capnp::MessageReader& message) {
        const auto root = message.getRoot<control::Token>();
        const auto key = root.getClientKey();
        const auto host = root.getServerHost();
        const auto sealed = root.getSealed();
        Address& server = token.grant.server;
        if (key.size() != token.clientKey.size() || host.size() > server.host.size() ||
            sealed.size() > kMaxSealedTokenBytes) {
            throw Error(fmt::format("{} is malformed", kTokenName));
        }
        token.grant.matchId = toString(root.getMatchId());
        token.grant.client = {root.getClient()};
        token.grant.playerName = toString(root.getPlayerName());
        token.grant.expiresUnixSeconds = root.getExpiresUnixSeconds();
        server.family = host.size() > 4 ? Address::Family::V6 : Address::Family::V4;
        server.port = root.getServerPort();
        std::copy(host.begin(), host.end(), server.host.begin());
        std::copy(key.begin(), key.end(), token.clientKey.begin());
        const Bytes sealedBytes = std::as_bytes(std::span(sealed.begin(), sealed.size()));
        token.sealed.assign(sealedBytes.begin(), sealedBytes.end());
    });
    return token;
}

void requireShortName(std::string_view what, const std::string& name) {
    if (name.size() > kMaxNameBytes) {
        throw Error(fmt::format("the {} takes {} bytes; the limit is {}", what, name.size(),
                                kMaxNameBytes));
    }
}

} // namespace

ConnectToken makeToken(const Key& serverKey, const Grant& grant) {
    requireShortName("match id", grant.matchId);
    requireShortName("player's name", grant.playerName);
    if (grant.client == kNoClient) {
        throw Error(fmt::format("the client id {} is reserved", kNoClient.value));
    }
    ConnectToken token{.grant = grant, .clientKey = randomKey()};
    capnp::MallocMessageBuilder message;
    writeGrant(message, token);
    token.sealed = sealBox(serverKey, pack(message));
    return token;
}

std::optional<ConnectToken> openToken(const Key& serverKey, Bytes sealed) {
    const auto plain = openBox(serverKey, sealed);
    try {
        return plain ? std::optional(readToken(*plain)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string toText(const ConnectToken& token) {
    capnp::MallocMessageBuilder message;
    auto root = writeGrant(message, token);
    const Address& server = token.grant.server;
    root.setServerHost(
        toData(bytesOf(server.host).first(server.family == Address::Family::V4 ? 4 : 16)));
    root.setServerPort(server.port);
    root.setSealed(toData(token.sealed));
    return std::string(kTokenPrefix) + toBase64(pack(message));
}

ConnectToken parseToken(std::string_view text) {
    constexpr std::string_view kSpaceOrByteOrderMark = " \t\r\n\xEF\xBB\xBF";
    text.remove_prefix(std::min(text.find_first_not_of(kSpaceOrByteOrderMark), text.size()));
    if (!text.starts_with(kTokenPrefix)) {
        throw Error(
            fmt::format("this is not a connect token: a token starts with '{}'", kTokenPrefix));
    }
    const auto bytes = text.size() <= kMaxControlBytes
                           ? fromBase64(text.substr(kTokenPrefix.size()))
                           : std::nullopt;
    if (!bytes) {
        throw Error(fmt::format("{} is malformed; copy all of it, and nothing else", kTokenName));
    }
    return readToken(*bytes);
}

std::vector<std::byte> encodeTerms(const SessionSettings& settings) {
    capnp::MallocMessageBuilder message;
    auto terms = message.initRoot<control::Terms>();
    terms.setSnapshotRate(settings.snapshotRate);
    terms.setTimeoutMicros(settings.timeout.count());
    terms.setMaxLeadMicros(settings.maxLead.count());
    terms.setMaxBufferMicros(settings.maxBuffer.count());
    terms.setRepeatForMicros(settings.repeatFor.count());
    terms.setMaxUploadBytes(static_cast<std::uint32_t>(settings.maxUploadBytes));
    terms.setUploadBytesPerSecond(static_cast<std::uint32_t>(settings.uploadBytesPerSecond));
    terms.setDeltas(settings.savings.deltas);
    terms.setQuantising(settings.savings.quantising);
    terms.setEntropyCoding(settings.savings.entropyCoding);
    return pack(message);
}

SessionSettings decodeTerms(Bytes bytes) {
    SessionSettings settings;
    unpack(bytes, "the server's challenge", kMaxControlBytes, [&](capnp::MessageReader& message) {
        const auto terms = message.getRoot<control::Terms>();
        settings = {.snapshotRate = terms.getSnapshotRate(),
                    .timeout = Micros(terms.getTimeoutMicros()),
                    .maxLead = Micros(terms.getMaxLeadMicros()),
                    .maxBuffer = Micros(terms.getMaxBufferMicros()),
                    .repeatFor = Micros(terms.getRepeatForMicros()),
                    .maxUploadBytes = terms.getMaxUploadBytes(),
                    .uploadBytesPerSecond = terms.getUploadBytesPerSecond(),
                    .savings = {.deltas = terms.getDeltas(),
                                .quantising = terms.getQuantising(),
                                .entropyCoding = terms.getEntropyCoding()}};
    });
    return settings;
}

} // namespace syncscope::netcore

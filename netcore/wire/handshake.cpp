#include "wire/handshake.hpp"

#include "wire/control.hpp"

#include <algorithm>

namespace syncscope::netcore {
namespace {

constexpr std::uint8_t kHelloMarker = 0x48;
constexpr std::uint8_t kReplyMarker = 0x52;

template <class Stream>
void serialiseMarker(Stream& stream, std::uint8_t expected) {
    std::uint8_t marker = expected;
    stream.fixed(marker, 8);
    stream.require(marker == expected);
}

/// A time since some start: under 150 years, so that sums of a few cannot overflow.
template <class Stream>
void serialiseMicros(Stream& stream, std::int64_t& micros) {
    constexpr std::int64_t kLongest = std::int64_t{1} << 52;
    stream.fixed(micros, 64);
    stream.require(micros > -kLongest && micros < kLongest);
}

template <class Stream>
void serialiseChallenge(Stream& stream, std::optional<Challenge>& challenge) {
    if (present(stream, challenge)) {
        stream.fixed(challenge->epoch.value, 32);
        serialiseMicros(stream, challenge->serverMicros);
        stream.bytes(challenge->cookie);
    }
}

template <class Stream>
void serialiseHello(Stream& stream, Hello& hello) {
    serialiseMarker(stream, kHelloMarker);
    stream.fixed(hello.version, 16);
    stream.text(hello.sealedToken, kMaxSealedTokenBytes);
    stream.bytes(hello.nonce);
    stream.fixed(hello.gameHash, 64);
    serialiseMicros(stream, hello.clientMicros);
    serialiseChallenge(stream, hello.challenge);
}

template <class Stream>
void serialiseReply(Stream& stream, Reply& reply) {
    serialiseMarker(stream, kReplyMarker);
    serialiseMicros(stream, reply.clientMicros);
    serialiseChallenge(stream, reply.challenge);
    stream.text(reply.text, kMaxReasonBytes);
}

Bytes withoutTag(Bytes datagram) {
    return datagram.first(datagram.size() - kTagBytes);
}

void sendHandshake(Time now, const Reporter& report, Outbox& outbox, const Address& to,
                   Direction direction, Bytes body, const Digest& tag) {
    const std::span<std::byte> datagram = outbox.add(to, body.size() + kTagBytes);
    std::ranges::copy(bytesOf(tag), std::ranges::copy(body, datagram.begin()).out);
    const std::array costs{
        Cost{.part = Part::IpUdp, .bits = static_cast<float>(to.headerBytes() * 8)},
        Cost{.part = Part::Protocol, .bits = static_cast<float>(datagram.size() * 8)}};
    report(Packet{.time = now,
                  .direction = direction,
                  .bytes = static_cast<std::uint32_t>(to.headerBytes() + datagram.size()),
                  .purpose = Purpose::Handshake,
                  .costs = costs});
}

} // namespace

void sendHello(Time now, const Reporter& report, Outbox& outbox, const Address& to, const Key& key,
               Hello hello) {
    BitWriter writer;
    serialiseHello(writer, hello);
    writer.padToByte();
    while (writer.written().size() < kHelloBytes - kTagBytes) {
        writer.put(0, 8);
    }
    sendHandshake(now, report, outbox, to, Direction::Up, writer.written(),
                  digest(key, "hello", {writer.written()}));
}

void sendReply(Time now, const Reporter& report, Outbox& outbox, const Address& to, const Key& key,
               const Digest& nonce, Reply reply) {
    BitWriter writer;
    serialiseReply(writer, reply);
    sendHandshake(now, report, outbox, to, Direction::Down, writer.written(),
                  digest(key, "reply", {bytesOf(nonce), writer.written()}));
}

std::optional<Hello> readHello(Bytes datagram) {
    if (datagram.size() != kHelloBytes) {
        return std::nullopt;
    }
    BitReader reader(withoutTag(datagram));
    Hello hello;
    serialiseHello(reader, hello);
    return reader.failed() ? std::nullopt : std::optional(std::move(hello));
}

bool isAuthenticHello(Bytes datagram, const Key& key) {
    return matches(digest(key, "hello", {withoutTag(datagram)}), datagram.last(kTagBytes));
}

std::optional<Reply> readReply(Bytes datagram, const Key& key, const Digest& nonce) {
    if (datagram.size() <= kTagBytes || datagram.size() > kHelloBytes ||
        !matches(digest(key, "reply", {bytesOf(nonce), withoutTag(datagram)}),
                 datagram.last(kTagBytes))) {
        return std::nullopt;
    }
    BitReader reader(withoutTag(datagram));
    Reply reply;
    serialiseReply(reader, reply);
    return reader.failed() ? std::nullopt : std::optional(std::move(reply));
}

void reportArrival(Time now, const Reporter& report, Direction direction, const Datagram& datagram,
                   Fate fate) {
    report(Packet{
        .time = now,
        .direction = direction,
        .bytes = static_cast<std::uint32_t>(datagram.peer.headerBytes() + datagram.bytes.size()),
        .fate = fate,
        .purpose = isHandshake(datagram.bytes) ? Purpose::Handshake : Purpose::Play});
}

SessionKeys sessionKeys(const Key& clientKey, const Digest& nonce, const Challenge& challenge) {
    return {.up = deriveKey(clientKey, "up", {bytesOf(nonce), bytesOf(challenge.cookie)}),
            .down = deriveKey(clientKey, "down", {bytesOf(nonce), bytesOf(challenge.cookie)})};
}

} // namespace syncscope::netcore

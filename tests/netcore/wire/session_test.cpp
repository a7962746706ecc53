#include "support/suite.hpp"
#include "wire/session.hpp"

#include <syncscope/netcore/sim/link.hpp>

using namespace syncscope;
using namespace syncscope::netcore;
using namespace std::chrono_literals;

namespace {

/// One end of a session, with a reliable channel of numbers each way.
struct End {
    End(Direction outgoing, const SessionKeys& keys)
        : session(Time{}, {}, outgoing, Address::loopback(1), keys, outbox) {}

    void push(std::uint64_t number) {
        BitWriter message;
        message.putVarying(number, 3);
        sender.push(message);
    }

    std::vector<std::byte> send(Time now = {}) {
        PacketWriter& packet = session.begin(now);
        session.send(now, {.messages = sender.write(packet, session.nextSequence(), kMaxBodyBits,
                                                    session.resendRule(now))});
        const Bytes bytes = outbox.next()->bytes;
        return {bytes.begin(), bytes.end()};
    }

    /// Refused if it is not authentic.
    Fate receive(Bytes bytes, Time now = {}) {
        auto packet = session.open(now, {Address::loopback(1), bytes});
        if (!packet) {
            return Fate::Refused;
        }
        session.settle(*packet);
        if (packet->record.fate == Fate::Accepted) {
            lastSequence = *packet->record.sequence;
            session.takeAcks(*packet, [this](const PacketContents& contents) {
                ++acked;
                sender.acknowledge(contents.messages);
            });
            receiver.read(packet->body);
            while (auto message = receiver.next()) {
                delivered.push_back(message->takeVarying(3));
            }
        }
        return packet->record.fate;
    }

    Outbox outbox;
    Session session;
    ChannelSender sender;
    ChannelReceiver receiver;
    std::vector<std::uint64_t> delivered;
    PacketSeq lastSequence;
    int acked = 0;
};

struct Ends {
    SessionKeys keys{randomKey(), randomKey()};
    End client{Direction::Up, keys};
    End server{Direction::Down, keys};
};

} // namespace

class SessionTest : public QObject {
    Q_OBJECT
private slots:
    void refusesEveryFlippedBit() {
        Ends ends;
        const auto packet = ends.client.send();
        for (std::size_t bit = 0; bit < packet.size() * 8; ++bit) {
            auto changed = packet;
            changed[bit / 8] ^= std::byte{1} << (bit % 8);
            QVERIFY(ends.server.receive(changed) == Fate::Refused);
        }
        QVERIFY(ends.client.receive(packet) == Fate::Refused);
        QVERIFY(ends.server.receive(packet) == Fate::Accepted);
    }

    void takesAPacketOnlyOnce() {
        Ends ends;
        const auto first = ends.client.send();
        const auto overtaken = ends.client.send();
        QVERIFY(ends.server.receive(first) == Fate::Accepted);
        QVERIFY(ends.server.receive(ends.client.send()) == Fate::Accepted);
        QVERIFY(ends.server.receive(overtaken) == Fate::Accepted);
        QVERIFY(ends.server.receive(overtaken) == Fate::Duplicate);
        for (int packet = 0; packet < 300; ++packet) {
            ends.server.receive(ends.client.send());
        }
        QVERIFY(ends.server.receive(first) == Fate::Stale);
    }

    void acknowledgesExactlyWhatCame() {
        Ends ends;
        for (int packet = 0; packet < 30; ++packet) {
            const auto bytes = ends.client.send();
            if (packet % 3 != 0) {
                ends.server.receive(bytes);
            }
        }
        ends.client.receive(ends.server.send());
        ends.client.receive(ends.server.send());
        QCOMPARE(ends.client.acked, 20);
    }

    void countersWrapOnTheWireButNoncesDoNot() {
        constexpr int kPackets = 70'000;
        Ends ends;
        const auto first = ends.client.send();
        for (int packet = 1; packet <= kPackets; ++packet) {
            ends.client.push(packet);
            ends.server.receive(ends.client.send());
            if (packet % 10 == 0) {
                ends.client.receive(ends.server.send());
            }
            if (packet == 32'767) {
                // Its sequence on the wire is now the very one that is expected.
                QVERIFY(ends.server.receive(first) == Fate::Refused);
            }
        }
        QCOMPARE(ends.server.lastSequence.value, kPackets);
        QCOMPARE(ends.client.acked, kPackets);
        QCOMPARE(ends.server.delivered.size(), kPackets);
        QCOMPARE(ends.server.delivered.back(), kPackets);
    }

    void messagesComeOnceAndInOrderOnAnAwfulLink() {
        const LinkModel awful{.delay = 200ms,
                              .jitter = 50ms,
                              .loss = 0.4,
                              .burst = 3,
                              .reorder = 0.3,
                              .duplicate = 0.2,
                              .outages = {{5s, 10s}}};
        Ends ends;
        Link up(awful, 1);
        Link down(awful, 2);
        std::vector<std::uint64_t> pushed;
        for (Micros now{}; now < 60s; now += 50ms) {
            for (int message = 0; message < 8 && now < 20s; ++message) {
                ends.server.push(pushed.emplace_back(pushed.size()));
            }
            down.send(now, ends.server.send(Time(now)));
            up.send(now, ends.client.send(Time(now)));
            while (const auto delivery = down.receive(now)) {
                ends.client.receive(delivery->bytes, Time(now));
            }
            while (const auto delivery = up.receive(now)) {
                ends.server.receive(delivery->bytes, Time(now));
            }
        }
        QVERIFY(ends.client.delivered == pushed);
        QCOMPARE(ends.server.sender.waiting(), 0U);
    }
};

SYNCSCOPE_SUITE(SessionTest)
#include "session_test.moc"

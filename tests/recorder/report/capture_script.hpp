#pragma once

// Writes pcapng files packet by packet.

#include "support/files.hpp"

#include <syncscope/recorder/convert/import.hpp>
#include <syncscope/recorder/report/report.hpp>

#include <QByteArray>
#include <QString>

namespace syncscope::test {

enum class CaptureLink : std::uint16_t {
    Loopback = 0,
    Ethernet = 1,
    RawIp = 101,
    Radio = 105,
    OldAny = 113,
    Any = 276
};

/// An IPv4 packet between the server, 10.0.0.1:7777, and a peer.
struct ScriptedPacket {
    bool down = true;
    std::uint32_t bytes = 100;
    std::uint32_t id = 1;
    std::uint32_t peer = 0x0A000002;
    std::uint32_t peerPort = 50'000;
    std::uint32_t server = 0x0A000001;
    std::uint32_t serverPort = 7777;
    std::uint32_t hops = 64;
    std::optional<std::uint32_t> tcpFlags; ///< With these it is TCP, with a header of 32 B.
    std::uint32_t device = 0;              ///< Within `any`.
    bool statesLength = true;
};

inline QByteArray bigEndian(std::uint64_t number, int bytes) {
    return QByteArray::fromHex(
        QByteArray::number(qulonglong{number}, 16).rightJustified(2 * qsizetype{bytes}, '0'));
}

/// A big-endian file whose times are in nanoseconds.
class CaptureScript {
public:
    explicit CaptureScript(std::vector<CaptureLink> links = {CaptureLink::Ethernet})
        : links_(std::move(links)) {
        addBlock(0x0A0D0D0A, QByteArray::fromHex("1a2b3c4d 0001 0000 ffffffffffffffff"));
        for (const CaptureLink link : links_) {
            addBlock(1, bigEndian(static_cast<std::uint16_t>(link), 2) +
                            QByteArray::fromHex("0000 00000080 0009 0001 09000000"));
        }
    }

    /// Only its headers are captured.
    void add(double seconds, const ScriptedPacket& packet, std::uint32_t interface = 0,
             qsizetype captured = 128) {
        const QByteArray link = linkHeader(links_[interface], packet.device);
        QByteArray frame = link + QByteArray::fromHex("4500") +
                           bigEndian(packet.statesLength ? packet.bytes : 0, 2) +
                           bigEndian(packet.id, 2) + bigEndian(0, 2) + bigEndian(packet.hops, 1) +
                           bigEndian(packet.tcpFlags ? 6 : 17, 1) + bigEndian(0, 2);
        const auto bothEnds = [&](std::uint32_t server, std::uint32_t peer, int bytes) {
            frame += bigEndian(packet.down ? server : peer, bytes) +
                     bigEndian(packet.down ? peer : server, bytes);
        };
        bothEnds(packet.server, packet.peer, 4);
        bothEnds(packet.serverPort, packet.peerPort, 2);
        frame += packet.tcpFlags ? bigEndian(0, 8) + bigEndian(0x8000 + *packet.tcpFlags, 2) +
                                       QByteArray(18, '\0')
                                 : bigEndian(0, 4);
        frame.truncate(captured);
        const auto nanos =
            static_cast<std::uint64_t>(1'700'000'000'000'000'000 + std::llround(1e9 * seconds));
        addBlock(6, bigEndian(interface, 4) + bigEndian(nanos, 8) +
                        bigEndian(static_cast<std::uint64_t>(frame.size()), 4) +
                        bigEndian(static_cast<std::uint64_t>(link.size()) + packet.bytes, 4) +
                        frame);
    }

    /// Twenty packets a second each way: 100 B down and 50 B up.
    void play(double from, int seconds, ScriptedPacket packet = {}, std::uint32_t interface = 0) {
        for (int n = 0; n < 40 * seconds; ++n) {
            packet.down = n % 2 == 0;
            packet.bytes = packet.down ? 100 : 50 + (packet.tcpFlags ? 2 : 0);
            add(from + n * 0.025, packet, interface);
        }
    }

    void addDropped(std::uint64_t packets) {
        addBlock(5,
                 QByteArray(12, '\0') + QByteArray::fromHex("0005 0008") + bigEndian(packets, 8));
    }

    struct Result {
        recorder::Report report;
        QString notes;
    };

    [[nodiscard]] Result imported(const recorder::ImportOptions& options = {
                                      .serverPort = 7777}) const {
        const Scratch scratch;
        const auto result =
            importRecording(std::array{scratch.write("game.pcapng", file.toStdString())},
                            scratch / "m.syncdb", options);
        return {buildReport(recorder::Match::open(scratch / "m.syncdb"),
                            {.depth = recorder::ReportDepth::Details}),
                QString::fromStdString(recorder::joined(result.notes, "\n"))};
    }

    QByteArray file;

private:
    static QByteArray linkHeader(CaptureLink link, std::uint32_t device) {
        switch (link) {
        case CaptureLink::Loopback:
            return bigEndian(2, 4);
        case CaptureLink::Ethernet:
            return QByteArray(12, '\0') + bigEndian(0x0800, 2);
        case CaptureLink::OldAny:
            return QByteArray(14, '\0') + bigEndian(0x0800, 2);
        case CaptureLink::Any:
            return bigEndian(0x08000000, 4) + bigEndian(device, 4) + QByteArray(12, '\0');
        default:
            return {};
        }
    }

    void addBlock(std::uint32_t type, QByteArray body) {
        body += QByteArray(-body.size() & 3, '\0');
        const QByteArray length = bigEndian(static_cast<std::uint64_t>(body.size()) + 12, 4);
        file += bigEndian(type, 4) + length + body + length;
    }

    std::vector<CaptureLink> links_;
};

} // namespace syncscope::test

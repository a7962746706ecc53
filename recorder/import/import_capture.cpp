#include "analysis/progress_steps.hpp"
#include "import/datagrams.hpp"
#include "import/importers.hpp"
#include "text/byte_source.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>
#include <pcap/pcap.h>

#include <algorithm>
#include <utility>

namespace syncscope::recorder {
namespace {

/// A peer that is silent for this long has left, so that the silence is not taken for a low rate.
constexpr Micros kPeerTimeout = std::chrono::seconds(30);
constexpr std::size_t kMaxPeers = 10'000;

/// Lets libpcap read a ByteSource, which may be compressed or a pipe.
struct CaptureStream {
    ByteSource source;
    std::string buffer;
    std::size_t used = 0;
    std::exception_ptr failure;

    static ssize_t read(void* cookie, char* into, std::size_t size) noexcept {
        auto& self = *static_cast<CaptureStream*>(cookie);
        try {
            if (self.used == self.buffer.size()) {
                self.buffer.clear();
                self.used = 0;
                self.source.readInto(self.buffer);
            }
        } catch (...) {
            self.failure = std::current_exception();
            return -1;
        }
        const std::size_t copied = self.buffer.copy(into, size, self.used);
        self.used += copied;
        return static_cast<ssize_t>(copied);
    }
};

/// Turns datagrams into the records of a server's side, with a client for each peer.
class PeerRecorder {
public:
    PeerRecorder(RecordingWriter& writer, std::size_t piece, std::uint16_t port,
                 std::optional<IpAddress> server)
        : writer_(writer), piece_(piece), port_(port), server_(server) {}

    void add(const CapturedDatagram& datagram, Time time) {
        if (time - swept_ > std::chrono::seconds(1)) {
            sweep(time - kPeerTimeout);
            swept_ = time;
        }
        if (!datagram.fragmentId) {
            record(datagram, *datagram.ports, time);
            return;
        }
        // Fragments may come in any order, and only the first says whose they are.
        Fragments& fragments =
            fragments_[{datagram.source, datagram.destination, *datagram.fragmentId}];
        fragments.latest = time;
        fragments.ports = datagram.ports ? datagram.ports : fragments.ports;
        fragments.waiting.emplace_back(datagram, time);
        if (fragments.ports) {
            for (const auto& [each, when] : std::exchange(fragments.waiting, {})) {
                record(each, *fragments.ports, when);
            }
        }
    }

    /// Ends the connections that have been silent since before a moment.
    void sweep(Time before) {
        std::erase_if(fragments_, [&](const auto& each) { return each.second.latest < before; });
        for (auto& [endpoint, peer] : peers_) {
            if (peer.heard && *peer.heard < before) {
                writer_.append(piece_, Connection{*peer.heard, peer.client, peer.epoch,
                                                  ConnectionChange::Disconnected});
                peer.heard.reset();
            }
        }
    }

    [[nodiscard]] std::string summary() const {
        if (packets_ == 0) {
            const auto busiest = std::ranges::max_element(
                otherPorts_, {}, [](const auto& each) { return each.second; });
            throw Error(fmt::format("it has no UDP packet of port {}{}", port_,
                                    busiest == otherPorts_.end()
                                        ? ""
                                        : fmt::format("; its busiest is {}", busiest->first)));
        }
        return fmt::format("{} of {}", counted(packets_, "packet"),
                           counted(peers_.size(), "client"));
    }

private:
    using Ports = std::pair<std::uint16_t, std::uint16_t>;

    struct Peer {
        ClientId client;
        Epoch epoch;
        std::optional<Time> heard; ///< Nothing while it is not connected.
    };

    struct Fragments {
        std::optional<Ports> ports;
        Time latest;
        std::vector<std::pair<CapturedDatagram, Time>> waiting;
    };

    void record(const CapturedDatagram& datagram, Ports ports, Time time) {
        const bool isDown = ports.first == port_ && (!server_ || datagram.source == *server_);
        const bool isUp = ports.second == port_ && (!server_ || datagram.destination == *server_);
        if (isDown && isUp) {
            throw Error(fmt::format(
                "both its ends use port {}; name the server's address with --server", port_));
        }
        if (!isDown && !isUp) {
            ++otherPorts_[ports.first];
            ++otherPorts_[ports.second];
            return;
        }
        if (datagram.bytes < datagram.headerBytes) {
            throw Error("its IP header states less than its own length; turn segmentation offload "
                        "off while capturing");
        }
        const Peer& peer = isDown ? peerAt(datagram.destination, ports.second, time)
                                  : peerAt(datagram.source, ports.first, time);
        const std::array costs{
            Cost{.part = Part::IpUdp, .bits = 8.0F * static_cast<float>(datagram.headerBytes)}};
        writer_.append(piece_, Packet{.time = time,
                                      .client = peer.client,
                                      .epoch = peer.epoch,
                                      .direction = isDown ? Direction::Down : Direction::Up,
                                      .bytes = datagram.bytes,
                                      .fate = isDown ? Fate::Sent : Fate::Accepted,
                                      .costs = costs});
        ++packets_;
    }

    const Peer& peerAt(const IpAddress& address, std::uint16_t port, Time time) {
        const ClientId next{static_cast<std::uint32_t>(peers_.size() + 1)};
        Peer& peer = peers_.try_emplace({address, port}, Peer{next}).first->second;
        if (peers_.size() > kMaxPeers) {
            throw Error(fmt::format(
                "it is from one more peer than the limit of {}; filter the capture", kMaxPeers));
        }
        if (!peer.heard) {
            ++peer.epoch.value;
            const std::string name = endpointText(address, port);
            writer_.append(piece_, Connection{.time = time,
                                              .client = peer.client,
                                              .epoch = peer.epoch,
                                              .playerName = name,
                                              .address = name});
        }
        peer.heard = std::max(time, peer.heard.value_or(time));
        return peer;
    }

    RecordingWriter& writer_;
    std::size_t piece_;
    std::uint16_t port_;
    std::optional<IpAddress> server_;
    std::map<std::pair<IpAddress, std::uint16_t>, Peer> peers_;
    std::map<std::tuple<IpAddress, IpAddress, std::uint32_t>, Fragments> fragments_;
    std::map<std::uint16_t, std::uint64_t> otherPorts_;
    Time swept_;
    std::uint64_t packets_ = 0;
};

using Capture = std::unique_ptr<pcap_t, decltype(&pcap_close)>;

Capture openCapture(CaptureStream& stream) {
    std::FILE* const file = fopencookie(&stream, "rb", {.read = CaptureStream::read});
    std::array<char, PCAP_ERRBUF_SIZE> cause{};
    Capture capture(file == nullptr ? nullptr : pcap_fopen_offline(file, cause.data()), pcap_close);
    if (!capture) {
        if (file != nullptr) {
            std::fclose(file);
        }
        throw Error(fmt::format("{}: {}", stream.source.name(), cause.data()));
    }
    if (const int type = pcap_datalink(capture.get()); !isKnownLinkType(type)) {
        throw Error(fmt::format("{}: its link type is {}; capture on Ethernet, loopback or 'any'",
                                stream.source.name(),
                                pcap_datalink_val_to_description_or_dlt(type)));
    }
    return capture;
}

} // namespace

bool startsCapture(std::string_view start) {
    constexpr std::array<std::string_view, 5> kMagic{"\xD4\xC3\xB2\xA1", "\xA1\xB2\xC3\xD4",
                                                     "\x4D\x3C\xB2\xA1", "\xA1\xB2\x3C\x4D",
                                                     "\x0A\x0D\x0D\x0A"};
    return std::ranges::count(kMagic, start.substr(0, 4)) > 0;
}

Imported importCapture(ByteSource source, const std::string& name, RecordingWriter& writer,
                       const ImportOptions& options) {
    const auto server = parseIpAddress(options.serverAddress);
    if (!options.serverPort || (!server && !options.serverAddress.empty())) {
        throw UsageError(options.serverPort ? "--server needs an IP address"
                                            : "a capture needs --port, the server's UDP port");
    }
    CaptureStream stream{std::move(source)};
    const Capture capture = openCapture(stream);
    const std::size_t piece = writer.addPiece(
        {.info = {.matchId = newMatchId(name),
                  .description = {.name = name,
                                  .tickRate = options.tickRate.value_or(Description().tickRate)},
                  .supplies = RecordSet::of({RecordKind::Connection, RecordKind::Packet}),
                  .buildLabel = options.buildLabel,
                  .settings = {{"capture_port", std::to_string(*options.serverPort)}}}});
    PeerRecorder peers(writer, piece, *options.serverPort, server);
    Imported imported;
    pcap_pkthdr* header = nullptr;
    const std::uint8_t* frame = nullptr;
    std::uint64_t number = 1;
    int result = 0;
    for (; (result = pcap_next_ex(capture.get(), &header, &frame)) == 1; ++number) {
        advance(number % 1024 == 0 ? options.progress : Progress(),
                stream.source.progress().value_or(0));
        try {
            if (const auto datagram =
                    datagramOfFrame(pcap_datalink(capture.get()), {frame, header->caplen})) {
                const std::chrono::seconds seconds(
                    std::clamp<std::int64_t>(header->ts.tv_sec, 0, std::int64_t{1} << 36));
                peers.add(*datagram, Time(seconds + Micros(header->ts.tv_usec)));
            }
        } catch (const Error& error) {
            throw Error(
                fmt::format("{}, packet {}: {}", stream.source.name(), number, error.what()));
        }
    }
    if (stream.failure) {
        std::rethrow_exception(stream.failure);
    }
    if (result == PCAP_ERROR) {
        const std::string cause = fmt::format("{}, packet {}: {}", stream.source.name(), number,
                                              pcap_geterr(capture.get()));
        if (cause.find("truncated") == std::string::npos) {
            throw Error(cause);
        }
        // A capture that was killed ends in the middle of a packet.
        imported = {.notes = {cause + "; what came before it is kept"}, .complete = false};
        writer.leaveUnended(piece);
    }
    peers.sweep(Time::max());
    try {
        imported.summary = peers.summary();
    } catch (const Error& error) {
        throw Error(stream.source.name() + ": " + error.what());
    }
    return imported;
}

} // namespace syncscope::recorder

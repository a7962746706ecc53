#include "analysis/import_notes.hpp"
#include "analysis/progress_steps.hpp"
#include "import/capture/capture_counts.hpp"
#include "import/capture/copy_filter.hpp"
#include "import/capture/port_survey.hpp"
#include "import/importers.hpp"

#include <syncscope/recorder/text/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace syncscope::recorder {
namespace {

/// One interface's packets are out of order by less than this. More is a step of the clock.
constexpr Micros kLongestDisorder = std::chrono::seconds(1);
/// How long a datagram's fragments are waited for, as Linux does.
constexpr Micros kReassemblyTime = std::chrono::seconds(30);
constexpr std::size_t kMostServerAddressesNamed = 3;

/// Sorts a capture's frames into the server's packets and the rest.
class FrameSorter {
public:
    FrameSorter(std::optional<std::uint16_t> port, std::optional<IpAddress> server)
        : port_(port), server_(server) {}

    void add(const CapturedFrame& frame) {
        ++counts.frames;
        if (!frame.time) {
            ++counts.untimed;
            return;
        }
        IpPacket packet;
        switch (readFrame(frame, packet)) {
        case FrameKind::Packet:
            addPacket({packet, frame.linkType, steadyTime(frame)});
            break;
        case FrameKind::OtherProtocol:
            ++counts.others;
            break;
        case FrameKind::UnknownLink:
            ++counts.ofUnknownLinks[frame.linkType];
            break;
        case FrameKind::CutOff:
            counts.firstCutOff = counts.cutOff++ == 0 ? counts.frames : counts.firstCutOff;
            break;
        case FrameKind::Malformed:
            ++counts.malformed;
            break;
        }
    }

    /// Gives up on the fragments whose first has not come by a moment.
    void forgetFragments(Time before) {
        std::erase_if(fragments_, [&](const auto& each) {
            const bool isOld = each.second.latest < before;
            counts.others += isOld ? each.second.waiting.size() : 0;
            return isOld;
        });
    }

    CaptureCounts counts;
    PortSurvey ports;
    PeerTraffic peers;

private:
    struct Sighted {
        IpPacket packet;
        int linkType = 0;
        Time time;
    };

    struct Fragments {
        std::optional<std::pair<std::uint16_t, std::uint16_t>> ports;
        Time latest;
        std::vector<Sighted> waiting;
    };

    /// How much time passed across a step back is unknown, so no second may span it.
    Time steadyTime(const CapturedFrame& frame) {
        Time time = *frame.time + stepped_;
        const auto own = latestOn_.find(frame.interface);
        if (own != latestOn_.end() && time < own->second - kLongestDisorder) {
            if (counts.clockSteps++ == 0) {
                counts.firstStep = own->second - time;
                counts.firstStepAt = counts.frames;
            }
            const Time resumed = latest_ + std::chrono::seconds(1);
            if (resumed.time_since_epoch() > 2 * std::chrono::seconds(kLatestCaptureSecond)) {
                throw Error(
                    "the capture's clock jumps to and fro; put it in order with reordercap");
            }
            stepped_ += resumed - std::exchange(time, resumed);
            latestOn_.clear();
            peers.endAll();
        }
        Time& latest = latestOn_[frame.interface];
        latest = std::max(latest, time);
        latest_ = std::max(latest_, time);
        return time;
    }

    void addPacket(const Sighted& sighted) {
        const IpPacket& packet = sighted.packet;
        if (sighted.time - swept_ > kReassemblyTime) {
            forgetFragments(sighted.time - kReassemblyTime);
            swept_ = sighted.time;
        }
        if (!packet.fragment) {
            addWithPorts(sighted);
            return;
        }
        // Fragments may come in any order, and only the first says whose they are.
        Fragments& fragments =
            fragments_[{packet.source.address, packet.destination.address, packet.fragment->id}];
        fragments.latest = sighted.time;
        if (packet.fragment->isFirst) {
            fragments.ports = {packet.source.port, packet.destination.port};
        }
        fragments.waiting.push_back(sighted);
        if (const auto known = fragments.ports) {
            for (Sighted& each : std::exchange(fragments.waiting, {})) {
                std::tie(each.packet.source.port, each.packet.destination.port) = *known;
                addWithPorts(each);
            }
        }
    }

    void addWithPorts(const Sighted& sighted) {
        const auto& [packet, linkType, time] = sighted;
        ports.add(packet, time);
        const auto isServer = [&](const Endpoint& end) {
            return end.port == port_ && (!server_ || end.address == *server_);
        };
        const bool isDown = isServer(packet.source);
        if (isDown == isServer(packet.destination)) {
            if (isDown) {
                throw Error(fmt::format(
                    "both its ends use port {}; name the server's address with --server",
                    packet.source.port));
            }
            ++counts.others;
            return;
        }
        const Endpoint& peer = isDown ? packet.destination : packet.source;
        if (copies_.isCopy(packet, peer, isDown, linkType, time)) {
            ++counts.copies;
            return;
        }
        peers.add(packet, peer, isDown, time);
        ++(packet.isTcp ? counts.tcp : counts.udp);
        counts.oversize += packet.bytes > kUsualMtu && !packet.fragment ? 1 : 0;
        counts.largest = std::max(counts.largest, packet.bytes);
        counts.firstFragments += packet.fragment && packet.fragment->isFirst ? 1 : 0;
        counts.lastFragments += packet.fragment && packet.fragment->isLast ? 1 : 0;
        if (!isDown && counts.serverAddresses.size() < kMostServerAddressesNamed) {
            counts.serverAddresses.insert(packet.destination.address);
        }
    }

    std::optional<std::uint16_t> port_;
    std::optional<IpAddress> server_;
    CopyFilter copies_;
    std::map<std::tuple<IpAddress, IpAddress, std::uint32_t>, Fragments> fragments_;
    Time swept_;
    std::map<std::uint32_t, Time> latestOn_; ///< By interface, as a file may hold them in batches.
    Time latest_;
    Micros stepped_{};
};

/// Returns why the file ends early, if it does.
std::optional<std::string> sortFrames(ByteSource& source, FrameSorter& sorter,
                                      const Progress& progress) {
    const auto file =
        source.peek(4).starts_with(kPcapngMagic) ? openPcapng(source) : openPcap(source);
    std::optional<std::string> cutOff;
    for (std::uint64_t number = 1; !cutOff; ++number) {
        if (number % 1024 == 0) {
            advance(progress, source.progress().value_or(0));
        }
        const auto placed = [&](const Error& error) {
            return fmt::format("{}, packet {}: {}", source.name(), number, error.what());
        };
        try {
            const auto frame = file->next();
            if (!frame) {
                break;
            }
            sorter.add(*frame);
        } catch (const CaptureCutOff& error) {
            cutOff = placed(error);
        } catch (const Error& error) {
            throw Error(placed(error));
        }
    }
    sorter.forgetFragments(Time::max());
    sorter.counts.dropped = file->dropped();
    return cutOff;
}

[[noreturn]] void refuseEmptyCapture(const std::string& name, const FrameSorter& sorter,
                                     std::optional<std::uint16_t> port) {
    const CaptureCounts& counts = sorter.counts;
    if (counts.others == 0 && counts.cutOff > 0) {
        throw Error(fmt::format("{}, packet {}: it is cut off before its ports; capture at least "
                                "128 bytes of each packet",
                                name, counts.firstCutOff));
    }
    if (counts.others == 0 && !counts.ofUnknownLinks.empty()) {
        throw Error(fmt::format("{}: its link type is {}; capture on Ethernet, loopback or 'any'",
                                name, linkTypeName(counts.ofUnknownLinks.begin()->first)));
    }
    if (!port) {
        throw UsageError(fmt::format("{}: a capture needs --port, the server's port; {}", name,
                                     sorter.ports.suggestion()));
    }
    throw Error(fmt::format("{}: it has no TCP or UDP packet of port {}; {}", name, *port,
                            sorter.ports.suggestion()));
}

} // namespace

Imported importCapture(ByteSource source, const std::string& name, RecordingWriter& writer,
                       const ImportOptions& options) {
    const auto server = parseIpAddress(options.serverAddress);
    if (!server && !options.serverAddress.empty()) {
        throw UsageError("--server needs an IP address");
    }
    FrameSorter sorter(options.serverPort, server);
    const auto cutOff = sortFrames(source, sorter, stageOf(options.progress, 0, 0.5));
    CaptureCounts& counts = sorter.counts;
    if (!options.serverPort || counts.udp + counts.tcp == 0) {
        if (cutOff && counts.frames == 0) {
            throw Error(*cutOff);
        }
        refuseEmptyCapture(source.name(), sorter, options.serverPort);
    }
    counts.peers = sorter.peers.findClients(options.allPeers);
    counts.likelierPort = sorter.ports.serverOfClientPort(*options.serverPort);

    Imported imported{fmt::format("{} of {}", counted(counts.udp + counts.tcp, "packet"),
                                  counted(counts.peers.clients, "client"))};
    Piece piece{
        .info = {.matchId = options.matchId.empty() ? newMatchId(name) : options.matchId,
                 .description = {.name = name,
                                 .tickRate = options.tickRate.value_or(Description().tickRate)},
                 .supplies = RecordSet::of({RecordKind::Connection, RecordKind::Packet}),
                 .buildLabel = options.buildLabel,
                 .settings = {{"capture_port", std::to_string(*options.serverPort)}}},
        .startedUnix = sorter.peers.earliest().time_since_epoch()};
    if (counts.tcp > 0) {
        piece.info.settings[kCaptureProtocolSetting] = counts.udp > 0 ? "TCP and UDP" : "TCP";
    }
    for (const CaptureNote& note : notesOnCapture(counts)) {
        imported.notes.push_back((note.isWarning ? "warning: " : "") + note.text);
        const std::string_view prefix = note.isWarning ? kImportWarningPrefix : kImportNotePrefix;
        piece.info.settings[std::string(prefix) + note.name] = "Import: " + note.text + ".";
    }
    const std::size_t number = writer.addPiece(piece);
    sorter.peers.write(writer, number, stageOf(options.progress, 0.5, 1));
    if (cutOff) {
        imported.notes.push_back(*cutOff + "; what came before it is kept");
        imported.complete = false;
        writer.leaveUnended(number);
    }
    return imported;
}

} // namespace syncscope::recorder

#pragma once

#include "import/capture/ip_packets.hpp"

#include <syncscope/recorder/analysis/progress.hpp>
#include <syncscope/recorder/recording_writer.hpp>

#include <cstdio>
#include <deque>
#include <map>

namespace syncscope::recorder {

/// Gathers a server's packets by peer, and writes them as the records of its side. Only the whole
/// capture shows which peers are players, so the packets wait in a temporary file.
class PeerTraffic {
public:
    PeerTraffic();

    void add(const IpPacket& packet, const Endpoint& peer, bool isDown, Time time);

    /// Ends every connection at its last packet, as where the clock was set.
    void endAll() { open_.clear(); }

    struct Tally {
        std::size_t clients = 0;
        std::size_t passersBy = 0;
        std::uint64_t passingPackets = 0;
        std::uint64_t passingBytes = 0;
        std::size_t returns = 0; ///< How often a client came back after a silence.
    };

    /// Decides which peers are clients, after the last add().
    Tally findClients(bool everyPeer);

    [[nodiscard]] Time earliest() const { return earliest_.time; }
    void write(RecordingWriter& writer, std::size_t piece, const Progress& progress);

private:
    /// A peer's packets with no long silence between them.
    struct Visit {
        Endpoint peer;
        Time first;
        Time last;
        std::uint64_t packets = 0;
        std::uint64_t bytes = 0;
        bool isClosed = false;
        ClientId client = kNoClient;
        Epoch epoch;
        std::uint64_t written = 0;
    };

    struct SpooledPacket {
        Time time;
        std::uint32_t visit = 0;
        std::uint32_t bytes = 0;
        std::uint32_t headerBytes = 0;
        std::uint32_t isDown = 0;
    };

    void writePacket(RecordingWriter& writer, std::size_t piece, const SpooledPacket& packet);

    struct CloseFile {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::unique_ptr<std::FILE, CloseFile> spool_;
    std::deque<Visit> visits_;
    std::map<Endpoint, std::size_t> open_; ///< Each peer's latest visit.
    std::uint64_t packets_ = 0;
    SpooledPacket earliest_;
    std::uint64_t earliestNumber_ = 0;
};

} // namespace syncscope::recorder

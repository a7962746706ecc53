#pragma once

#include <syncscope/schema/description.hpp>
#include <syncscope/schema/records.hpp>

#include <map>
#include <string>

namespace syncscope {

enum class SideRole : std::uint8_t { Server, Client };

/// What a packet's `bytes` counts.
enum class ByteCounting : std::uint8_t {
    Wire,    ///< The IP datagram, with its IP and UDP headers.
    Payload, ///< Only what the game handed to its transport.
};

/// What a Packet record stands for.
enum class Transport : std::uint8_t {
    Udp,       ///< A datagram.
    Tcp,       ///< A message on a stream, which loses and reorders nothing.
    WebSocket, ///< The same, in a WebSocket frame.
};

/// What the ticks of a side's records count.
enum class TickSource : std::uint8_t {
    Server, ///< The server's steps. A reader checks that, and treats a client that does not as Own.
    Own,    ///< A counter of this client's own. Readers place it among the server's ticks.
    None,   ///< Nothing: the side has only times, and readers give its records ticks.
};

/// The match record: what holds for all records of one side. A *side* is one run of a server or a
/// client, with one clock; a restarted client is another side with the same client id.
struct SideInfo {
    std::string matchId; ///< The same text on every side of a match.
    SideRole role = SideRole::Server;
    ClientId client = kNoClient; ///< On a client's side.
    Description description;
    /// The kinds that this side reports every time they occur. Only for these is the lack of a
    /// record evidence that nothing happened.
    RecordSet supplies;
    ByteCounting byteCounting = ByteCounting::Wire;
    std::string buildLabel;
    std::map<std::string, std::string> settings; ///< Shown to people. Never keys or secrets.
    Transport transport = Transport::Udp;
    TickSource tickSource = TickSource::Server;

    friend bool operator==(const SideInfo&, const SideInfo&) = default;
};

} // namespace syncscope

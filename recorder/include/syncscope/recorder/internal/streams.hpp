#pragma once

// Games over TCP or WebSocket, whose Packet records are messages.

#include <syncscope/recorder/analysis/traffic.hpp>

namespace syncscope::recorder {

/// Whether either end says that a client's connection is a stream.
bool isStream(const Match& match, ClientId client);

/// The server's word, or else that of all clients. Where they differ, it is datagrams.
Carrier carrierOf(const Match& match);

constexpr bool carriesMessages(Carrier carrier) {
    return carrier == Carrier::TcpMessages || carrier == Carrier::WebSocketMessages;
}

/// "packet", "message" or "segment", and the same with a capital.
std::string packetNoun(Carrier carrier, bool capital = false);

/// Such as "messages over TCP".
std::string_view carrierName(Carrier carrier);

/// The same as groupName(), but for the headers of TCP.
std::string_view groupName(PartGroup group, Carrier carrier);

/// The headers of RFC 6455 for messages of these sizes, if each is one uncompressed frame.
std::uint64_t webSocketFraming(const Histogram& sizes, Direction direction);

} // namespace syncscope::recorder

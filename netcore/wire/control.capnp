@0xb96c65419e159c75;
# The messages that set a connection up. docs/protocol.md says how they travel.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("syncscope::netcore::control");

struct Token {
  # A player holds one in the clear. Its `sealed` is a second one, without an address, that only
  # the server can open.
  matchId @0 :Text;
  client @1 :UInt32;
  playerName @2 :Text;
  expiresUnixSeconds @3 :Int64;
  clientKey @4 :Data;
  serverHost @5 :Data;  # 4 or 16 bytes
  serverPort @6 :UInt16;
  sealed @7 :Data;
}

struct Terms {
  # The server's SessionSettings, as far as a client needs them.
  snapshotRate @0 :Float64;
  timeoutMicros @1 :Int64;
  maxLeadMicros @2 :Int64;
  maxBufferMicros @3 :Int64;
  repeatForMicros @4 :Int64;
  maxUploadBytes @5 :UInt32;
  uploadBytesPerSecond @6 :UInt32;
  deltas @7 :Bool;
  quantising @8 :Bool;
  entropyCoding @9 :Bool;
}

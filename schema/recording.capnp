@0x984fd9018a210b31;
# What a recording stores about its sides and slices. recorder/'s slice.hpp explains each member.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("syncscope::stored");

using R = import "records.capnp";

enum SideRole { server @0; client @1; }
enum ByteCounting { wire @0; payload @1; }
enum Transport { udp @0; tcp @1; websocket @2; }
enum TickSource { server @0; own @1; none @2; }

struct Setting {
  name @0 :Text;
  value @1 :Text;
}

struct Match {
  # The match record of one side, or of the piece of it that a clip holds.

  matchId @0 :Text;
  role @1 :SideRole;
  client @2 :UInt32 = R.noClient;
  description @3 :Data;  # A packed Description.
  supplies @4 :UInt32;
  byteCounting @5 :ByteCounting;
  buildLabel @6 :Text;
  settings @7 :List(Setting);
  sideUid @8 :UInt64;
  writerVersion @9 :Text;
  originUs @10 :Int64 = R.absent;
  startedUnixUs @11 :Int64 = R.absent;
  wholeFromUs @12 :Int64 = R.absent;
  onlyClients @13 :List(UInt32);
  transport @14 :Transport;
  tickSource @15 :TickSource;
}

struct TickMark {
  tick @0 :Int64;
  timeUs @1 :Int64;
}

struct FlowSummary {
  client @0 :UInt32;
  epoch @1 :UInt32;
  direction @2 :R.Direction;
  packets @3 :UInt32;
  unusable @4 :UInt32;
  bytes @5 :UInt64;
  firstSequence @6 :Int64 = R.absent;
  lastSequence @7 :Int64 = R.absent;
}

struct PlaySummary {
  client @0 :UInt32;
  standIns @1 :UInt32;
  corrections @2 :UInt32;
  largestCorrection @3 :Float64;
  frames @4 :UInt32;
  starvedFrames @5 :UInt32;
  leastBufferDepthUs @6 :Int64 = R.absent;
}

struct SliceSummary {
  second @0 :Int64;
  startUs @1 :Int64;
  endUs @2 :Int64;
  firstOrder @3 :UInt64;
  lastOrder @4 :UInt64;
  leastTick @5 :Int64 = R.absent;
  greatestTick @6 :Int64 = R.absent;
  counts @7 :List(UInt32);
  ticks @8 :List(TickMark);
  flows @9 :List(FlowSummary);
  play @10 :List(PlaySummary);
}

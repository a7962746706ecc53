@0x8d4db3e49fa4b59a;
# The members of every record, which the headers in records/ explain. Format 1 stores these
# messages, and later formats store a column for each member, in this order.
#
# Members and enumerants are only ever added, at the end, so that old recordings stay readable.
# A member that may be missing has `absent` or `nan` as its default. A value of a row is 64 bits,
# which its field's type interprets.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("syncscope::stored");

const absent :Int64 = -9223372036854775808;
const noClient :UInt32 = 0xffffffff;
const noEntity :UInt64 = 0xffffffffffffffff;

enum ConnectionChange { connected @0; disconnected @1; }
enum MarkSource { player @0; server @1; correction @2; bookmark @3; }
enum Direction { down @0; up @1; }
enum Fate { sent @0; accepted @1; stale @2; duplicate @3; refused @4; }
enum Purpose { play @0; handshake @1; disconnect @2; upload @3; }
enum Part {
  ipUdp @0; protocol @1; acks @2; intent @3; intentResend @4; event @5; eventResend @6; field @7;
  entity @8; rounding @9; upload @10;
}
enum Coverage { sent @0; fog @1; rate @2; budget @3; threshold @4; }
enum SnapshotOutcome { sent @0; applied @1; stale @2; undecodable @3; }
enum IntentSource { own @0; repeated @1; idle @2; none @3; late @4; }
enum Verdict { accepted @0; refused @1; flagged @2; }
enum ActionPhase { started @0; confirmed @1; refused @2; interrupted @3; ended @4; }
enum Clamp { none @0; cap @1; roundTrip @2; history @3; }
enum DisplayMode { none @0; predicted @1; interpolated @2; extrapolated @3; smoothed @4; held @5; }
enum BufferMode { none @0; fixed @1; adaptive @2; aligned @3; fallback @4; }
enum Decision { matched @0; corrected @1; snapped @2; skipped @3; adopted @4; }
enum NameSubject { entity @0; client @1; text @2; }
enum LogLevel { debug @0; info @1; warning @2; error @3; }

struct Connection {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  change @3 :ConnectionChange;
  tick @4 :Int64 = .absent;
  playerName @5 :Text;
  address @6 :Text;
  reason @7 :Text;
  order @8 :UInt64;
}

struct Control {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  fromTick @3 :Int64;
  entities @4 :List(UInt64);
  order @5 :UInt64;
  owned @6 :List(UInt64);
}

struct QueueDepth {
  client @0 :UInt32;
  intents @1 :UInt32;
}

struct TickTiming {
  timeUs @0 :Int64;
  tick @1 :Int64;
  durationUs @2 :Int64;
  queues @3 :List(QueueDepth);
  order @4 :UInt64;
}

struct Notice {
  timeUs @0 :Int64;
  client @1 :UInt32 = .noClient;
  epoch @2 :UInt32;
  tick @3 :Int64 = .absent;
  topic @4 :Text;
  text @5 :Text;
  amount @6 :Float64 = nan;
  order @7 :UInt64;
}

struct Mark {
  timeUs @0 :Int64;
  client @1 :UInt32 = .noClient;
  tick @2 :Int64 = .absent;
  source @3 :MarkSource;
  text @4 :Text;
  order @5 :UInt64;
}

struct Gap {
  timeUs @0 :Int64;
  untilUs @1 :Int64;
  kinds @2 :UInt32;
  dropped @3 :UInt64;
  reason @4 :Text;
  order @5 :UInt64;
}

struct Cost {
  part @0 :Part;
  index @1 :UInt16;
  field @2 :UInt16;
  bits @3 :Float32;
}

struct Packet {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  direction @3 :Direction;
  sequence @4 :Int64 = .absent;
  rawSequence @5 :UInt32;
  sequenceBits @6 :UInt8;
  bytes @7 :UInt32;
  fate @8 :Fate;
  purpose @9 :Purpose;
  firstIntent @10 :Int64 = .absent;
  intentCount @11 :UInt16;
  snapshotTick @12 :Int64 = .absent;
  events @13 :List(Int64);
  costs @14 :List(Cost);
  order @15 :UInt64;
}

struct SnapshotEntry {
  entity @0 :UInt64;
  coverage @1 :Coverage;
}

struct Snapshot {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  tick @3 :Int64;
  packet @4 :Int64 = .absent;
  part @5 :UInt16;
  parts @6 :UInt16 = 1;
  full @7 :Bool;
  baseline @8 :Int64 = .absent;
  lastIntent @9 :Int64 = .absent;
  outcome @10 :SnapshotOutcome;
  viewHash @11 :Int64 = .absent;
  entities @12 :List(SnapshotEntry);
  order @13 :UInt64;
}

struct Ack {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  direction @3 :Direction;
  packet @4 :Int64 = .absent;
  ackedPacket @5 :Int64 = .absent;
  ackedBefore @6 :UInt64;
  ackedSnapshot @7 :Int64 = .absent;
  ackedIntent @8 :Int64 = .absent;
  ackedEvent @9 :Int64 = .absent;
  order @10 :UInt64;
}

struct Intent {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  sequence @3 :Int64;
  type @4 :UInt16;
  tick @5 :Int64 = .absent;
  inputTimeUs @6 :Int64 = .absent;
  viewTick @7 :Float64 = nan;
  durationUs @8 :Int64 = .absent;
  values @9 :List(UInt64);
  claimedEntity @10 :UInt64 = .noEntity;
  claimedKind @11 :UInt16;
  claimed @12 :List(UInt64);
  order @13 :UInt64;
}

struct IntentApplied {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  tick @3 :Int64;
  sequence @4 :Int64 = .absent;
  source @5 :IntentSource;
  repeated @6 :Int64 = .absent;
  arrivalUs @7 :Int64 = .absent;
  verdict @8 :Verdict;
  reason @9 :Text;
  order @10 :UInt64;
}

struct Influence {
  timeUs @0 :Int64;
  tick @1 :Int64;
  entity @2 :UInt64;
  fields @3 :List(UInt16);
  distance @4 :Float64 = nan;
  source @5 :UInt64 = .noEntity;
  reason @6 :Text;
  order @7 :UInt64;
  client @8 :UInt32 = .noClient;
  epoch @9 :UInt32;
  intent @10 :Int64 = .absent;
}

struct Action {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  id @3 :Int64;
  phase @4 :ActionPhase;
  intent @5 :Int64 = .absent;
  tick @6 :Int64 = .absent;
  entity @7 :UInt64 = .noEntity;
  name @8 :Text;
  reason @9 :Text;
  order @10 :UInt64;
}

struct Rewind {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  action @3 :Int64;
  intent @4 :Int64 = .absent;
  tick @5 :Int64;
  claimedTick @6 :Float64;
  usedTick @7 :Float64;
  clamp @8 :Clamp;
  target @9 :UInt64 = .noEntity;
  targetKind @10 :UInt16;
  targetValues @11 :List(UInt64);
  hit @12 :Bool;
  margin @13 :Float64 = nan;
  order @14 :UInt64;
}

struct Event {
  timeUs @0 :Int64;
  client @1 :UInt32 = .noClient;
  epoch @2 :UInt32;
  id @3 :Int64;
  type @4 :UInt16;
  tick @5 :Int64;
  values @6 :List(UInt64);
  actionClient @7 :UInt32 = .noClient;
  action @8 :Int64 = .absent;
  arrivalUs @9 :Int64 = .absent;
  late @10 :Bool;
  order @11 :UInt64;
}

struct EntityRow {
  id @0 :UInt64;
  kind @1 :UInt16;
  flags @2 :UInt8;
  mode @3 :DisplayMode;
  age @4 :UInt32;
}

struct ServerState {
  timeUs @0 :Int64;
  tick @1 :Int64;
  rows @2 :List(EntityRow);
  values @3 :List(UInt64);
  order @4 :UInt64;
}

struct ReceivedState {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  tick @3 :Int64;
  rows @4 :List(EntityRow);
  values @5 :List(UInt64);
  order @6 :UInt64;
}

struct PredictedState {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  tick @3 :Int64;
  intent @4 :Int64 = .absent;
  replay @5 :Bool;
  rows @6 :List(EntityRow);
  values @7 :List(UInt64);
  order @8 :UInt64;
}

struct Frame {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  renderTick @3 :Float64 = nan;
  predictedTick @4 :Float64 = nan;
  bufferDepthUs @5 :Int64 = .absent;
  bufferMode @6 :BufferMode;
  rows @7 :List(EntityRow);
  values @8 :List(UInt64);
  order @9 :UInt64;
}

struct Difference {
  slot @0 :UInt16;
  predicted @1 :UInt64;
  server @2 :UInt64;
}

struct Reconcile {
  timeUs @0 :Int64;
  client @1 :UInt32;
  epoch @2 :UInt32;
  tick @3 :Int64;
  entity @4 :UInt64;
  kind @5 :UInt16;
  ackedIntent @6 :Int64 = .absent;
  comparedIntent @7 :Int64 = .absent;
  decision @8 :Decision;
  firstReplayed @9 :Int64 = .absent;
  replayed @10 :UInt32;
  magnitude @11 :Float64;
  visibleJump @12 :Float64;
  differences @13 :List(Difference);
  order @14 :UInt64;
  start @15 :List(UInt64);
}

struct RoundStart {
  timeUs @0 :Int64;
  name @1 :Text;
  order @2 :UInt64;
}

struct NameEntry {
  timeUs @0 :Int64;
  subject @1 :NameSubject;
  key @2 :UInt64;
  text @3 :Text;
  order @4 :UInt64;
}

struct LogLine {
  timeUs @0 :Int64;
  client @1 :UInt32 = .noClient;
  entity @2 :UInt64 = .noEntity;
  tick @3 :Int64 = .absent;
  level @4 :LogLevel;
  category @5 :Text;
  text @6 :Text;
  order @7 :UInt64;
}

struct CounterSample {
  timeUs @0 :Int64;
  client @1 :UInt32 = .noClient;
  tick @2 :Int64 = .absent;
  name @3 :Text;
  value @4 :Float64;
  unit @5 :Text;
  order @6 :UInt64;
}

struct Records {
  # The records of one kind in one slice of format 1. A kind's number is its place in the union. A chunk
  # keeps `rows`, the `values` beside them and `costs` outside the message, by column.

  union {
    connection @0 :List(Connection);
    control @1 :List(Control);
    tickTiming @2 :List(TickTiming);
    packet @3 :List(Packet);
    intent @4 :List(Intent);
    intentApplied @5 :List(IntentApplied);
    influence @6 :List(Influence);
    snapshot @7 :List(Snapshot);
    ack @8 :List(Ack);
    serverState @9 :List(ServerState);
    receivedState @10 :List(ReceivedState);
    predictedState @11 :List(PredictedState);
    reconcile @12 :List(Reconcile);
    frame @13 :List(Frame);
    action @14 :List(Action);
    rewind @15 :List(Rewind);
    event @16 :List(Event);
    notice @17 :List(Notice);
    mark @18 :List(Mark);
    gap @19 :List(Gap);
    round @20 :List(RoundStart);
    name @21 :List(NameEntry);
    log @22 :List(LogLine);
    counter @23 :List(CounterSample);
  }
}

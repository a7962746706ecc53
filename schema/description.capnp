@0xfc944ea368a4a337;
# What a game says of itself. description.hpp explains each member.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("syncscope::stored");

enum FieldType { real @0; angle @1; integer @2; bool @3; enum @4; entity @5; text @6; }
enum SyncLayer { dynamic @0; slow @1; }
enum Visibility { everyone @0; team @1; owner @2; server @3; }
enum Axis { z @0; y @1; }
enum Role {
  none @0; positionX @1; positionY @2; positionZ @3; facing @4; radius @5; team @6; label @7;
  health @8; maxHealth @9; orientation @10; parent @11;
}
enum ShapeType { none @0; sphere @1; capsule @2; box @3; }

struct Field {
  name @0 :Text;
  type @1 :FieldType;
  count @2 :UInt16 = 1;
  unit @3 :Text;
  min @4 :Float64;
  max @5 :Float64;
  step @6 :Float64;
  tolerance @7 :Float64;
  threshold @8 :Float64;
  layer @9 :SyncLayer;
  visibility @10 :Visibility;
  predicted @11 :Bool;
  role @12 :Role;
  enumerants @13 :List(Text);
  ownerStep @14 :Float64 = nan;
}

struct Shape {
  type @0 :ShapeType;
  radius @1 :Float64;
  height @2 :Float64;
  length @3 :Float64;
  width @4 :Float64;
  raised @5 :Float64;
}

struct Layout {
  name @0 :Text;
  fields @1 :List(Field);
  shape @2 :Shape;
}

struct MapPoint {
  x @0 :Float64;
  y @1 :Float64;
}

struct MapOutline {
  boundary @0 :List(MapPoint);
  obstacles @1 :List(List(MapPoint));
  up @2 :Axis;
}

struct Description {
  name @0 :Text;
  tickRate @1 :Float64;
  kinds @2 :List(Layout);
  intents @3 :List(Layout);
  events @4 :List(Layout);
  map @5 :MapOutline;
}

-- The tables of a recording. They are private: programs read the views of views.sql.

-- One row, written last of all. A file without it is incomplete.
CREATE TABLE end_marker (slices INTEGER NOT NULL);

-- `header` is a compressed Match message (recording.capnp); the columns beside it repeat parts of it.
CREATE TABLE pieces (
  id INTEGER PRIMARY KEY, match_id TEXT NOT NULL, side_uid INTEGER NOT NULL, role TEXT NOT NULL,
  ended INTEGER NOT NULL, header BLOB NOT NULL);

-- Ids count from 1 with no holes. `summary` is a compressed SliceSummary message.
CREATE TABLE slices (id INTEGER PRIMARY KEY, piece INTEGER NOT NULL, summary BLOB NOT NULL);

-- The id is 32 times the slice's, plus the record kind. `data` is a compressed Records message.
CREATE TABLE chunks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The tables below repeat what the chunks hold, for the views.

-- The names of intent and event types, with their slots' names as a JSON array.
CREATE TABLE layouts (
  record TEXT, type INTEGER, name TEXT, slots TEXT, PRIMARY KEY (record, type)) WITHOUT ROWID;

-- What the rows of one slice, connection and direction share. Their times and counters are stored
-- as differences from these, which takes a byte or none instead of three to eight.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, piece, client, epoch, direction,
  time_us, packet, acked_packet, acked_before, tick, intent, event);

-- A packet with the snapshot and the ack that it carried; any of the three may be missing.
--   packet_code    fate + 8 * purpose
--   snapshot_code  outcome + 4 * full + 8 * part + 524288 * (parts - 1)
--   acked_before   exclusive-or with the run's
CREATE TABLE message_rows (
  run, time_us, packet, tick,
  packet_code, bytes, first_intent, intent_count, event_count,
  snapshot_code, baseline, last_intent,
  acked_before, acked_packet, acked_snapshot, acked_intent, acked_event);

CREATE TABLE intent_rows (run, time_us, intent, type, tick, slots);
CREATE TABLE event_rows (run, time_us, event, type, tick, late, action_client, action, slots);
CREATE TABLE correction_rows (
  run, time_us, tick, entity, intent, snapped, magnitude, visible_jump, replayed);

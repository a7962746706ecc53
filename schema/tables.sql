-- The tables of a recording. They are private: programs read the views of views.sql.

-- One row, written last of all. A file without it is incomplete.
CREATE TABLE end_marker (slices INTEGER NOT NULL);

-- `header` is a compressed Match message (recording.capnp); the columns beside it repeat parts of it.
CREATE TABLE pieces (
  id INTEGER PRIMARY KEY, match_id TEXT NOT NULL, side_uid INTEGER NOT NULL, role TEXT NOT NULL,
  ended INTEGER NOT NULL, header BLOB NOT NULL);

-- Ids count from 1 with no holes. `summary` is a compressed SliceSummary message.
CREATE TABLE slices (id INTEGER PRIMARY KEY, piece INTEGER NOT NULL, summary BLOB NOT NULL);

-- The id is 32 times the slice's, plus the record kind. `data` holds a Records message.
-- `piece` repeats the slice's, so that a slice whose row is lost can be made again.
CREATE TABLE chunks (id INTEGER PRIMARY KEY, piece INTEGER NOT NULL, data BLOB NOT NULL);

-- The tables below repeat what the chunks hold, for the views.

-- The names of intent and event types, with their slots' names as a JSON array.
CREATE TABLE layouts (
  record TEXT, type INTEGER, name TEXT, slots TEXT, PRIMARY KEY (record, type)) WITHOUT ROWID;

-- The words behind ids and text values. `subject` is 'entity', 'client' or 'text'.
CREATE TABLE name_rows (
  subject TEXT, key INTEGER, name TEXT, PRIMARY KEY (subject, key)) WITHOUT ROWID;

-- The id that a client's side learnt after it began. Its runs without a client are that client's.
CREATE TABLE late_clients (side INTEGER PRIMARY KEY, learnt INTEGER);

-- A row of these tables is a *run*: up to 100 messages of one slice, connection and direction.
-- That takes a third of the space of a row for each, and a fraction of the time to write.
--
-- A column `x` has a partner `x_more`, a text with one character for each message. The message's
-- value is `x` plus the character's code, or null if the character is a space. A text that is
-- shorter than `count` repeats its last character. A time is 1000 * ms + us.
--
-- A message is a packet with the snapshot and the ack that it carried; any of them may be missing.
--   packet_code    fate + 8 * purpose
--   snapshot_code  outcome + 4 * full
--   acked_before   an id of `shared_values`, as are `slots` below
CREATE TABLE message_runs (
  piece, client, epoch, direction, count,
  ms, ms_more, us, us_more, packet, packet_more, tick, tick_more, packet_code, packet_code_more,
  bytes, bytes_more, first_intent, first_intent_more, intent_count, intent_count_more,
  event_count, event_count_more, snapshot_code, snapshot_code_more, part, part_more,
  parts, parts_more, baseline, baseline_more, last_intent, last_intent_more,
  acked_before, acked_before_more, acked_packet, acked_packet_more,
  acked_snapshot, acked_snapshot_more, acked_intent, acked_intent_more,
  acked_event, acked_event_more);

CREATE TABLE intent_runs (
  piece, client, epoch, direction, count,
  ms, ms_more, us, us_more, intent, intent_more, type, type_more, tick, tick_more,
  slots, slots_more);

CREATE TABLE event_runs (
  piece, client, epoch, direction, count,
  ms, ms_more, us, us_more, event, event_more, type, type_more, tick, tick_more, late, late_more,
  action_client, action_client_more, action, action_more, slots, slots_more);

-- Acknowledgement bits, and rows of values as JSON arrays. Most occur many times. A text
-- value in a row is an array that holds its key.
CREATE TABLE shared_values (id INTEGER PRIMARY KEY, value);

-- From 1 to 100, to unfold the runs.
CREATE TABLE counting (n INTEGER PRIMARY KEY);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100)
INSERT INTO counting SELECT n FROM numbers;

CREATE TABLE correction_rows (
  piece, time_us, client, epoch, tick, entity, acked_intent, decision, magnitude, visible_jump,
  replayed);

-- The tables of a recording. They are private: programs read the views of views.sql.

-- One row, written last of all. A file without it is incomplete.
CREATE TABLE end_marker (slices INTEGER NOT NULL);

-- `header` is a compressed Match message (recording.capnp); the columns beside it repeat parts of it.
CREATE TABLE pieces (
  id INTEGER PRIMARY KEY, match_id TEXT NOT NULL, side_uid INTEGER NOT NULL, role TEXT NOT NULL,
  ended INTEGER NOT NULL, header BLOB NOT NULL);

-- A row for each pack of slices, under the id of its last. Slices' ids count from 1 with no holes.
CREATE TABLE slices (id INTEGER PRIMARY KEY, list BLOB NOT NULL);

-- The id is 32 * (4096 * pack + piece) + the record kind.
CREATE TABLE chunks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The tables below repeat what the chunks hold, for the views.

-- The names of intent and event types, with their slots' names as a JSON array.
CREATE TABLE layouts (
  record TEXT, type INTEGER, name TEXT, slots TEXT, PRIMARY KEY (record, type)) WITHOUT ROWID;

-- The words behind ids and text values. `subject` is 'entity', 'client' or 'text'.
CREATE TABLE name_rows (
  subject TEXT, key INTEGER, name TEXT, PRIMARY KEY (subject, key)) WITHOUT ROWID;

-- The id that a client's side learnt after it began. Its runs without a client are that client's.
CREATE TABLE late_clients (side INTEGER PRIMARY KEY, learnt INTEGER);

-- A row of these tables is a *run*: up to 100 messages of one pack, connection and direction.
-- That takes a fifth of the space of a row for each, and a fraction of the time to write.
--
-- The build writes out each at-sign and bracket as three columns: `x`, `x_step` and `x_more`. The
-- value of message n, from 1, is `x + n * x_step`. If `x_more` is not null, the code of its nth
-- character is added, or a space there makes the value null. A text that is shorter than `count`
-- repeats its last character. A time is 1000 * ms + us.
--
-- A message is a packet with the snapshot and the ack that it carried; any of them may be missing.
--   packet_code    fate + 8 * purpose
--   snapshot_code  outcome + 4 * full
--   acked_before   an id of `shared_values`, as are `slots` below
CREATE TABLE message_runs (
  piece, client, epoch, direction, count, @(ms), @(us), @(packet), @(tick), @(packet_code),
  @(bytes), @(first_intent), @(intent_count), @(event_count), @(snapshot_code), @(part), @(parts),
  @(baseline), @(last_intent), @(acked_before), @(acked_packet), @(acked_snapshot),
  @(acked_intent), @(acked_event));

CREATE TABLE intent_runs (
  piece, client, epoch, direction, count, @(ms), @(us), @(intent), @(type), @(tick), @(slots));

CREATE TABLE event_runs (
  piece, client, epoch, direction, count, @(ms), @(us), @(event), @(type), @(tick), @(late),
  @(action_client), @(action), @(slots));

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

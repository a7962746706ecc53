-- The views of a recording. The build writes out each at-sign and bracket as the expression that
-- reads that column of a run (tables.sql) for message n. With the word `client` or `entity` after
-- the at-sign, it is the expression for the name of the id in the bracket.
--
-- A UNION ALL that adds no row keeps SQLite from merging a view into the query that uses it. It
-- then builds an index for a join, where it would otherwise compare every pair of rows. Filters
-- are still applied to the runs. What is dear and seldom wanted stays outside the union.

-- These three are private: they unfold the runs.

CREATE VIEW message_rows AS
SELECT piece AS side, role AS recorded_by, epoch,
  coalesce(client, (SELECT learnt FROM late_clients WHERE side = piece)) AS client,
  CASE direction WHEN 0 THEN 'down' ELSE 'up' END AS direction,
  1000 * @(ms) + @(us) AS time_us,
  @(packet) AS packet, @(tick) AS tick, @(packet_code) AS packet_code, @(bytes) AS bytes,
  @(first_intent) AS first_intent, @(intent_count) AS intent_count, @(event_count) AS event_count,
  @(snapshot_code) AS snapshot_code, @(part) AS part, @(parts) AS parts, @(baseline) AS baseline,
  @(last_intent) AS last_intent, @(acked_before) AS acked_before, @(acked_packet) AS acked_packet,
  @(acked_snapshot) AS acked_snapshot, @(acked_intent) AS acked_intent,
  @(acked_event) AS acked_event, message_runs.direction = 0 AS has_snapshots
FROM message_runs CROSS JOIN pieces ON pieces.id = piece CROSS JOIN counting ON n <= count;

CREATE VIEW intent_rows AS
SELECT piece AS side, role AS recorded_by, epoch,
  coalesce(client, (SELECT learnt FROM late_clients WHERE side = piece)) AS client,
  1000 * @(ms) + @(us) AS time_us,
  @(intent) AS intent, @(type) AS type, @(tick) AS tick, @(slots) AS slots
FROM intent_runs CROSS JOIN pieces ON pieces.id = piece CROSS JOIN counting ON n <= count
UNION ALL SELECT 0,0,0,0,0,0,0,0,0 WHERE 0;

CREATE VIEW event_rows AS
SELECT piece AS side, role AS recorded_by, epoch,
  coalesce(client, (SELECT learnt FROM late_clients WHERE side = piece)) AS client,
  1000 * @(ms) + @(us) AS time_us,
  @(event) AS event, @(type) AS type, @(tick) AS tick, @(late) AS late,
  @(action_client) AS action_client, @(action) AS action, @(slots) AS slots
FROM event_runs CROSS JOIN pieces ON pieces.id = piece CROSS JOIN counting ON n <= count
UNION ALL SELECT 0,0,0,0,0,0,0,0,0,0,0,0 WHERE 0;

-- These are public, as docs/format.md describes them. Columns are only ever added.

CREATE VIEW names AS SELECT subject, key AS id, name FROM name_rows;

CREATE VIEW packets AS SELECT *, @client(client) AS client_name FROM (
SELECT side, recorded_by, time_us, client, epoch, direction, packet AS sequence, bytes,
  CASE packet_code % 8 WHEN 0 THEN 'sent' WHEN 1 THEN 'accepted' WHEN 2 THEN 'stale'
    WHEN 3 THEN 'duplicate' ELSE 'refused' END AS fate,
  CASE packet_code / 8 WHEN 0 THEN 'play' WHEN 1 THEN 'handshake' WHEN 2 THEN 'disconnect'
    ELSE 'upload' END AS purpose,
  first_intent, intent_count, tick AS snapshot_tick, event_count
FROM message_rows WHERE packet_code IS NOT NULL
UNION ALL SELECT 0,0,0,0,0,0,0,0,0,0,0,0,0,0 WHERE 0);

CREATE VIEW snapshots AS SELECT *, @client(client) AS client_name FROM (
SELECT side, recorded_by, time_us, client, epoch, tick, packet, part, parts,
  snapshot_code / 4 AS is_full, baseline, last_intent,
  CASE snapshot_code % 4 WHEN 0 THEN 'sent' WHEN 1 THEN 'applied' WHEN 2 THEN 'stale'
    ELSE 'undecodable' END AS outcome
FROM message_rows WHERE has_snapshots AND snapshot_code IS NOT NULL
UNION ALL SELECT 0,0,0,0,0,0,0,0,0,0,0,0,0 WHERE 0);

CREATE VIEW acks AS SELECT *, @client(client) AS client_name FROM (
SELECT side, recorded_by, time_us, client, epoch, direction, packet, acked_packet,
  (SELECT value FROM shared_values WHERE id = m.acked_before) AS acked_before,
  acked_snapshot, acked_intent, acked_event
FROM message_rows m WHERE m.acked_before IS NOT NULL
UNION ALL SELECT 0,0,0,0,0,0,0,0,0,0,0,0 WHERE 0);

CREATE VIEW intents AS
SELECT side, recorded_by, time_us, client, epoch, intent AS sequence, l.name AS type, tick,
  (SELECT json_group_object(k.value, CASE v.type WHEN 'array' THEN
       (SELECT name FROM name_rows WHERE subject = 'text' AND key = json_extract(v.value, '$[0]'))
     ELSE v.value END)
   FROM shared_values s, json_each(s.value) v JOIN json_each(l.slots) k ON k.key = v.key
   WHERE s.id = i.slots) AS fields,
  @client(client) AS client_name
FROM intent_rows i LEFT JOIN layouts l ON l.record = 'intent' AND l.type = i.type;

CREATE VIEW corrections AS
SELECT *, @client(client) AS client_name, @entity(entity) AS entity_name FROM (
  SELECT piece AS side, role AS recorded_by, time_us,
    coalesce(client, (SELECT learnt FROM late_clients WHERE side = piece)) AS client,
    epoch, tick, entity, acked_intent, decision, magnitude, visible_jump, replayed
  FROM correction_rows JOIN pieces ON pieces.id = piece);

CREATE VIEW events AS
SELECT side, recorded_by, time_us, client, epoch, event AS id, l.name AS type, tick, late,
  action_client, action,
  (SELECT json_group_object(k.value, CASE v.type WHEN 'array' THEN
       (SELECT name FROM name_rows WHERE subject = 'text' AND key = json_extract(v.value, '$[0]'))
     ELSE v.value END)
   FROM shared_values s, json_each(s.value) v JOIN json_each(l.slots) k ON k.key = v.key
   WHERE s.id = e.slots) AS fields,
  @client(client) AS client_name, @client(action_client) AS action_client_name
FROM event_rows e LEFT JOIN layouts l ON l.record = 'event' AND l.type = e.type;

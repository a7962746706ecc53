-- The views of a recording, which docs/format.md describes. Columns are only ever added.

CREATE VIEW packets AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + m.time_us AS time_us, r.client, r.epoch,
  CASE r.direction WHEN 0 THEN 'down' ELSE 'up' END AS direction,
  r.packet + m.packet AS sequence, m.bytes,
  CASE m.packet_code % 8 WHEN 0 THEN 'sent' WHEN 1 THEN 'accepted' WHEN 2 THEN 'stale'
    WHEN 3 THEN 'duplicate' ELSE 'refused' END AS fate,
  CASE m.packet_code / 8 WHEN 0 THEN 'play' WHEN 1 THEN 'handshake' WHEN 2 THEN 'disconnect'
    ELSE 'upload' END AS purpose,
  r.intent + m.first_intent AS first_intent, m.intent_count,
  r.tick + m.tick AS snapshot_tick, m.event_count
FROM message_rows m JOIN runs r ON r.id = m.run JOIN pieces p ON p.id = r.piece
WHERE m.packet_code IS NOT NULL;

CREATE VIEW snapshots AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + m.time_us AS time_us, r.client, r.epoch,
  r.tick + m.tick AS tick, r.packet + m.packet AS packet,
  m.snapshot_code / 8 % 65536 AS part, m.snapshot_code / 524288 + 1 AS parts,
  m.snapshot_code / 4 % 2 AS is_full, r.tick + m.baseline AS baseline,
  r.intent + m.last_intent AS last_intent,
  CASE m.snapshot_code % 4 WHEN 0 THEN 'sent' WHEN 1 THEN 'applied' WHEN 2 THEN 'stale'
    ELSE 'undecodable' END AS outcome
FROM message_rows m JOIN runs r ON r.id = m.run JOIN pieces p ON p.id = r.piece
WHERE m.snapshot_code IS NOT NULL;

CREATE VIEW acks AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + m.time_us AS time_us, r.client, r.epoch,
  CASE r.direction WHEN 0 THEN 'down' ELSE 'up' END AS direction,
  r.packet + m.packet AS packet, r.acked_packet + m.acked_packet AS acked_packet,
  (r.acked_before | m.acked_before) & ~(r.acked_before & m.acked_before) AS acked_before,
  r.tick + m.acked_snapshot AS acked_snapshot, r.intent + m.acked_intent AS acked_intent,
  r.event + m.acked_event AS acked_event
FROM message_rows m JOIN runs r ON r.id = m.run JOIN pieces p ON p.id = r.piece
WHERE m.acked_before IS NOT NULL;

CREATE VIEW intents AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + i.time_us AS time_us, r.client, r.epoch,
  r.intent + i.intent AS sequence, l.name AS type, r.tick + i.tick AS tick,
  (SELECT json_group_object(n.value, v.value)
   FROM json_each(l.slots) n JOIN json_each(i.slots) v ON v.key = n.key) AS fields
FROM intent_rows i JOIN runs r ON r.id = i.run JOIN pieces p ON p.id = r.piece
  LEFT JOIN layouts l ON l.record = 'intent' AND l.type = i.type;

CREATE VIEW corrections AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + c.time_us AS time_us, r.client, r.epoch,
  r.tick + c.tick AS tick, c.entity, r.intent + c.intent AS acked_intent,
  CASE c.snapped WHEN 0 THEN 'corrected' ELSE 'snapped' END AS decision,
  c.magnitude, c.visible_jump, c.replayed
FROM correction_rows c JOIN runs r ON r.id = c.run JOIN pieces p ON p.id = r.piece;

CREATE VIEW events AS
SELECT p.id AS side, p.role AS recorded_by, r.time_us + e.time_us AS time_us, r.client, r.epoch,
  r.event + e.event AS id, l.name AS type, r.tick + e.tick AS tick, e.late,
  e.action_client, e.action,
  (SELECT json_group_object(n.value, v.value)
   FROM json_each(l.slots) n JOIN json_each(e.slots) v ON v.key = n.key) AS fields
FROM event_rows e JOIN runs r ON r.id = e.run JOIN pieces p ON p.id = r.piece
  LEFT JOIN layouts l ON l.record = 'event' AND l.type = e.type;

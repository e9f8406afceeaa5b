-- What keeps an approval as it was shown and answered.

-- +goose Up

-- Whether the text or a definition has changed since the message was posted.
ALTER TABLE messages ADD COLUMN revised boolean NOT NULL DEFAULT false;

-- What the click that used the component counted as.
ALTER TABLE components ADD COLUMN used_choice text CHECK (used_choice IN ('once', 'session', 'always', 'deny'));

CREATE VIEW cards AS
SELECT m.id, m.revised,
  EXISTS (SELECT FROM components c WHERE c.message_id = m.id AND required_capability = 'approve_actions') AS approval,
  EXISTS (SELECT FROM interactions i WHERE i.message_id = m.id) AS answered
FROM messages m WHERE kind = 'card' AND deleted_at IS NULL;

-- Leaving the state active takes one version. Any further one may have been a new definition.
UPDATE messages SET revised = true
WHERE kind = 'card' AND (edited_at IS NOT NULL OR id IN (
  SELECT message_id FROM components WHERE version > CASE state WHEN 'active' THEN 1 ELSE 2 END));

-- A button that may have changed since its click is no witness of it. The audit is, if it has the click.
UPDATE components c SET used_choice = CASE
  WHEN required_capability = 'approve_actions' AND version > 2 THEN (
    SELECT details ->> 'choice' FROM audit_entries e
    WHERE e.resource_id = c.id AND e.seq IS NOT NULL AND e.action = 'interaction.create' AND e.decision = 'allow' LIMIT 1)
  WHEN version = 2 AND (definition ->> 'value' = 'deny'
    OR definition ->> 'value' IN ('once', 'session', 'always') AND required_capability = 'approve_actions') THEN definition ->> 'value'
  END
WHERE state = 'used' AND type = 'button';

-- A click that was not decided as an approval must not be signed as one.
UPDATE deliveries d SET request = (request::jsonb - 'choice')::json
FROM components c
WHERE c.id = (d.request ->> 'component_id')::uuid AND d.request ->> 'choice' <> 'deny'
  AND c.required_capability IS DISTINCT FROM 'approve_actions';

-- The job of a card fails the approvals that were not used in time.
INSERT INTO jobs (kind, subject_id, run_at, relay_at)
SELECT 'card.expire', c.message_id, min(c.expires_at), min(c.expires_at)
FROM deliveries d JOIN components c ON c.id = (d.request ->> 'component_id')::uuid
WHERE d.due_at IS NOT NULL AND c.required_capability = 'approve_actions' GROUP BY c.message_id
ON CONFLICT DO NOTHING;

-- No card outlasts the wait of its run.
UPDATE components c SET expires_at = j.run_at
FROM runs r JOIN jobs j ON j.kind = 'run.timeout' AND j.subject_id = r.id
WHERE c.run_id = r.id AND r.state = 'waiting_input' AND c.state = 'active' AND c.expires_at > j.run_at
  AND c.message_id = r.waiting_on_message_id;

-- Telling people that a card or a call waits for them.

-- +goose Up

CREATE TABLE notifiers (
  id            uuid PRIMARY KEY,
  channel_id    uuid NOT NULL REFERENCES channels,
  kind          text NOT NULL CHECK (kind IN ('slack', 'webhook')),
  host          text NOT NULL,
  sealed_url    text NOT NULL, -- Slack's URL is its credential
  sealed_secret text NOT NULL,
  last_failure  text NOT NULL DEFAULT '',
  failing_since timestamptz,
  disabled_at   timestamptz,
  created_at    timestamptz NOT NULL
);
CREATE INDEX ON notifiers (channel_id, id);

-- The secret before the current one, of an agent's webhook or of a notifier. It still signs for a while.
CREATE TABLE previous_webhook_secrets (
  owner_id   uuid PRIMARY KEY,
  sealed     text NOT NULL,
  expires_at timestamptz NOT NULL
);

-- Workers follow the events, so that a write which makes something wait pays nothing for its notices.
CREATE TABLE notice_cursor (
  singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
  seq       bigint NOT NULL
);
INSERT INTO notice_cursor (seq) SELECT head FROM event_log;

-- The cards and calls that were announced and still wait.
CREATE TABLE announcements (
  subject_id uuid PRIMARY KEY,
  data       json NOT NULL
);

CREATE TABLE notices (
  pos          bigint GENERATED ALWAYS AS IDENTITY,
  id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  recipient_id uuid NOT NULL, -- a person or a notifier
  subject_id   uuid NOT NULL,
  type         text NOT NULL,
  data         json NOT NULL,
  attempts     integer NOT NULL DEFAULT 0,
  created_at   timestamptz NOT NULL
);
CREATE INDEX ON notices (recipient_id, pos);
CREATE INDEX ON notices (subject_id);

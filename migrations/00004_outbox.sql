-- What a transaction leaves for others: events, deliveries to agents, audit entries and jobs.
-- Events and audit entries get their seq just after the commit, in batches. Taking it within the
-- transaction would either let a reader skip a late commit or put one hot row into every write.

-- +goose Up

CREATE TABLE events (
  pos          bigint GENERATED ALWAYS AS IDENTITY,
  id           uuid PRIMARY KEY,
  seq          bigint,
  occurred_at  timestamptz NOT NULL,
  feed_key     uuid, -- the place, or the one principal, whose feed has it; NULL if only in an inbox
  inbox_of     uuid,
  message_id   uuid, -- the message whose deletion erases the payload
  about_id     uuid, -- the facts that a decision on it needs: the author or starter,
  agent_id     uuid, -- the agent,
  thread_id    uuid, -- and the thread
  envelope     json NOT NULL,
  payload      json NOT NULL
);
CREATE UNIQUE INDEX ON events (seq) WHERE seq IS NOT NULL;
CREATE INDEX ON events (pos) WHERE seq IS NULL;
CREATE INDEX ON events (feed_key, seq) WHERE seq IS NOT NULL AND feed_key IS NOT NULL;
CREATE INDEX ON events (message_id) WHERE message_id IS NOT NULL;

CREATE TABLE event_log (
  singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
  head           bigint NOT NULL DEFAULT 0,
  pruned_through bigint NOT NULL DEFAULT 0
);
INSERT INTO event_log DEFAULT VALUES;

-- Numbers the committed events and wakes their readers. NOTIFY makes commits take turns, so it is
-- sent from here and not from each write.
-- +goose StatementBegin
CREATE FUNCTION number_events() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  last bigint;
  agents uuid[];
BEGIN
  PERFORM FROM events WHERE seq IS NULL ORDER BY pos LIMIT 1;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  SELECT head INTO last FROM event_log FOR UPDATE;
  WITH numbered AS (
    UPDATE events e SET seq = last + n.rank
    FROM (SELECT id, row_number() OVER (ORDER BY pos) AS rank FROM events WHERE seq IS NULL) n
    WHERE e.id = n.id
    RETURNING e.seq, e.inbox_of)
  SELECT max(seq), array_agg(DISTINCT inbox_of) FILTER (WHERE inbox_of IS NOT NULL) INTO last, agents FROM numbered;
  IF last IS NOT NULL THEN
    UPDATE event_log SET head = last;
    PERFORM pg_notify('assent', topic) FROM unnest(agents::text[] || 'feed'::text) topic;
  END IF;
END $$;
-- +goose StatementEnd

-- An event on its way to an agent. A lane is a thread, or a channel for events outside threads.
CREATE TABLE deliveries (
  pos              bigint GENERATED ALWAYS AS IDENTITY,
  event_id         uuid PRIMARY KEY REFERENCES events ON DELETE CASCADE,
  type             text NOT NULL,
  agent_id         uuid NOT NULL,
  lane             uuid NOT NULL,
  run_id           uuid,
  request          json, -- what the person asked for, to decide it again
  message_id       uuid, -- the person's message, or the card that they clicked
  interaction_id   uuid,
  state            text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'held', 'acknowledged', 'used', 'failed')),
  opens            boolean NOT NULL, -- whether it could still start or resume its run
  attempts         integer NOT NULL DEFAULT 0,
  failures         integer NOT NULL DEFAULT 0, -- of its webhook, since the last 2xx
  due_at           timestamptz,      -- when it is offered next; NULL for never
  token_expires_at timestamptz
);
CREATE INDEX ON deliveries (agent_id, lane, pos) WHERE due_at IS NOT NULL;
CREATE INDEX ON deliveries (agent_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON deliveries (run_id);

-- A delivery that is in the queue for its webhook, or on the wire. An agent's claims are its share of
-- the workers, so one lasts as long as its attempt does, even if the delivery is gone by then.
CREATE TABLE webhook_claims (
  event_id   uuid PRIMARY KEY,
  agent_id   uuid NOT NULL,
  lane       uuid NOT NULL,
  begun      boolean NOT NULL DEFAULT false,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON webhook_claims (agent_id);
CREATE INDEX ON principals (id) WHERE webhook_url IS NOT NULL;

CREATE TABLE audit_entries (
  pos            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  seq            bigint,
  occurred_at    timestamptz NOT NULL,
  actor_id       uuid,
  action         text NOT NULL,
  resource_kind  text NOT NULL,
  resource_id    uuid,
  decision       text NOT NULL CHECK (decision IN ('allow', 'deny')),
  deny_reason    text NOT NULL,
  count          bigint NOT NULL,
  policy_ids     text[] NOT NULL,
  policy_digest  text NOT NULL,
  correlation_id text NOT NULL,
  details        json NOT NULL,
  nonce          uuid NOT NULL, -- tells a copy from an entry that says the same
  after_seq      bigint NOT NULL, -- the head of the chain as its writer knew it
  mac            text NOT NULL, -- of the entry and the link at after_seq, made when it is written
  link           text           -- of the previous link, seq and mac
);
CREATE UNIQUE INDEX ON audit_entries (seq) WHERE seq IS NOT NULL;
CREATE INDEX ON audit_entries (pos) WHERE seq IS NULL;
CREATE INDEX ON audit_entries (nonce) WHERE seq IS NOT NULL;
CREATE INDEX ON audit_entries (action, seq) WHERE seq IS NOT NULL;
CREATE INDEX ON audit_entries (actor_id, seq) WHERE seq IS NOT NULL;
CREATE INDEX ON audit_entries (resource_id, seq) WHERE seq IS NOT NULL;

-- Counts the repeats of a denial until they become one audit entry.
CREATE TABLE denial_windows (
  key       text PRIMARY KEY,
  entry     json NOT NULL,
  mac       text NOT NULL,
  repeats   bigint NOT NULL DEFAULT 0,
  closes_at timestamptz NOT NULL
);
CREATE INDEX ON denial_windows (closes_at);

-- A job stays here until its handler commits, so Redis can lose it at no cost.
CREATE TABLE jobs (
  kind       text NOT NULL,
  subject_id uuid NOT NULL,
  run_at     timestamptz NOT NULL,
  relay_at   timestamptz NOT NULL, -- when it is next handed to the queue
  PRIMARY KEY (kind, subject_id)
);
CREATE INDEX ON jobs (relay_at);
CREATE INDEX ON jobs (run_at);

CREATE TABLE idempotency_keys (
  key          text PRIMARY KEY, -- a hash of principal, method, path and key
  request_hash text NOT NULL,
  answer       json NOT NULL,
  message_id   uuid, -- the message whose deletion erases the answer
  expires_at   timestamptz NOT NULL
);
CREATE INDEX ON idempotency_keys (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX ON idempotency_keys (expires_at);

-- For retention.
CREATE INDEX ON guesses (resets_at);
CREATE INDEX ON enrollment_codes (expires_at);
CREATE INDEX ON credentials (least(expires_at, revoked_at)) WHERE kind = 'session';

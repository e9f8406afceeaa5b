-- Tool calls: their tokens, the calls that are kept as evidence, and what decides about later ones.

-- +goose Up

-- A call token's principal is its requester, or the agent if that works for nobody.
ALTER TABLE credentials
  DROP CONSTRAINT credentials_kind_check,
  ADD CHECK (kind IN ('session', 'token', 'call_token')),
  ADD call_scope jsonb,
  ADD run_id uuid GENERATED ALWAYS AS ((call_scope ->> 'run_id')::uuid) STORED,
  ADD CHECK ((kind = 'call_token') = (call_scope IS NOT NULL));
CREATE UNIQUE INDEX ON credentials (run_id) WHERE run_id IS NOT NULL;

-- A call names its token, people and places without foreign keys: it outlives the token, the others
-- are never deleted, and each key would cost every call a lookup and a row lock.
CREATE TABLE calls (
  id                  uuid PRIMARY KEY,
  token_id            uuid NOT NULL,
  requester_id        uuid,
  agent_id            uuid NOT NULL,
  channel_id          uuid NOT NULL,
  thread_id           uuid,
  run_id              uuid,
  tool                text NOT NULL,
  description         text NOT NULL,
  digest              text NOT NULL,
  arguments           json, -- not jsonb, which rewrites numbers; NULL after calls.retention
  effective_arguments json, -- only where defaults make a difference
  note                text NOT NULL,
  state               text NOT NULL CHECK (state IN ('waiting', 'approved', 'allowed', 'denied', 'expired', 'withdrawn')),
  reason              text NOT NULL,
  needs               json NOT NULL,
  rememberable        boolean NOT NULL,
  unapprovable        boolean NOT NULL,
  outcome             text CHECK (outcome IN ('succeeded', 'failed', 'unknown')),
  created_at          timestamptz NOT NULL,
  expires_at          timestamptz, -- of the wait, of the approval, or of a person's denial
  ended_at            timestamptz
);
CREATE UNIQUE INDEX ON calls (token_id, digest) WHERE ended_at IS NULL;
CREATE INDEX ON calls (token_id, digest, expires_at) WHERE state = 'denied';
CREATE INDEX ON calls (channel_id, id) WHERE ended_at IS NULL;
CREATE INDEX ON calls (requester_id, id) WHERE ended_at IS NULL;
CREATE INDEX ON calls (channel_id, id);
CREATE INDEX ON calls (requester_id, id) WHERE requester_id IS NOT NULL;
CREATE INDEX ON calls (thread_id, id) WHERE thread_id IS NOT NULL;
CREATE INDEX ON calls (run_id) WHERE ended_at IS NULL AND run_id IS NOT NULL;
CREATE INDEX ON calls (created_at) WHERE arguments IS NOT NULL;

CREATE TABLE call_answers (
  call_id        uuid NOT NULL REFERENCES calls,
  person_id      uuid NOT NULL REFERENCES principals,
  choice         text NOT NULL CHECK (choice IN ('once', 'session', 'always', 'deny')),
  comment        text NOT NULL,
  step_up_millis bigint,
  created_at     timestamptz NOT NULL,
  PRIMARY KEY (call_id, person_id, choice)
);

CREATE TABLE remembered_approvals (
  id             uuid PRIMARY KEY,
  call_id        uuid NOT NULL REFERENCES calls,
  choice         text NOT NULL CHECK (choice IN ('session', 'always')),
  tool           text NOT NULL,
  requester_id   uuid,
  agent_id       uuid NOT NULL,
  channel_id     uuid NOT NULL,
  token_id       uuid, -- only for a session
  approver_id    uuid NOT NULL REFERENCES principals,
  step_up_millis bigint,
  expires_at     timestamptz,
  created_at     timestamptz NOT NULL
);
CREATE INDEX ON remembered_approvals (channel_id, agent_id, tool, requester_id);

-- Each row has the sum of all amounts up to it, so a window of any size costs two lookups.
CREATE TABLE call_totals (
  total      text NOT NULL,
  owner_id   uuid NOT NULL, -- the requester, agent, channel or token
  at         timestamptz NOT NULL,
  running    numeric NOT NULL,
  amount     bigint NOT NULL,
  keep_until timestamptz NOT NULL,
  PRIMARY KEY (total, owner_id, at, running)
);
CREATE INDEX ON call_totals (keep_until);

-- Runs and tokens end in many ways. These triggers have the workers look at their open calls at once.
-- +goose StatementBegin
CREATE FUNCTION review_calls() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE jobs SET run_at = now(), relay_at = now() WHERE kind = 'call.review' AND subject_id IN (
    SELECT id FROM calls WHERE ended_at IS NULL AND run_id = NEW.id
    UNION ALL
    SELECT id FROM calls WHERE ended_at IS NULL AND token_id = NEW.id);
  RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER review_calls AFTER UPDATE ON runs FOR EACH ROW
  WHEN (NEW.ended_at IS NOT NULL OR NEW.cancel_requested_at IS NOT NULL) EXECUTE FUNCTION review_calls();
CREATE TRIGGER review_calls AFTER UPDATE ON credentials FOR EACH ROW
  WHEN (NEW.call_scope IS NOT NULL AND NEW.revoked_at IS NOT NULL) EXECUTE FUNCTION review_calls();

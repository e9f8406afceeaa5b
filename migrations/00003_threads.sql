-- Threads and everything in them. Whoever changes a row of these tables holds its thread's lock.
-- Definitions and values are json rather than jsonb, which would reorder members and rewrite numbers.

-- +goose Up

CREATE TABLE threads (
  id          uuid PRIMARY KEY,
  channel_id  uuid NOT NULL REFERENCES channels,
  title       text NOT NULL,
  main        boolean NOT NULL,
  operator_id uuid REFERENCES principals, -- NULL for a main thread, which follows its channel
  last_seq    bigint NOT NULL DEFAULT 0,
  created_by  uuid REFERENCES principals,
  created_at  timestamptz NOT NULL
);
CREATE INDEX ON threads (channel_id, id);
CREATE INDEX ON threads (operator_id, channel_id) WHERE operator_id IS NOT NULL;

CREATE TABLE runs (
  id                        uuid PRIMARY KEY,
  thread_id                 uuid NOT NULL REFERENCES threads,
  channel_id                uuid NOT NULL,
  agent_id                  uuid NOT NULL REFERENCES principals,
  triggered_by              uuid NOT NULL REFERENCES principals,
  trigger_kind              text NOT NULL CHECK (trigger_kind IN ('message', 'interaction')),
  triggering_message_id     uuid,
  triggering_interaction_id uuid,
  state                     text NOT NULL CHECK (state IN ('queued', 'running', 'waiting_input', 'completed', 'failed', 'cancelled')),
  state_reason              text NOT NULL DEFAULT '',
  status_line               text NOT NULL DEFAULT '',
  summary                   text NOT NULL DEFAULT '',
  acts_for                  uuid[] NOT NULL, -- the starter, and whoever else was heard by the run
  token_id                  uuid,            -- the one token that may start, resume or be renewed
  token_event_id            uuid,            -- the event that it came with
  start_token_id            uuid,
  newest_card_id            uuid,
  waiting_on_message_id     uuid,
  input_closed              boolean NOT NULL DEFAULT false,
  idle_since                timestamptz NOT NULL,
  cancel_requested_at       timestamptz,
  created_at                timestamptz NOT NULL,
  ended_at                  timestamptz,
  version                   bigint NOT NULL DEFAULT 1,
  CONSTRAINT runs_message_trigger_check CHECK (triggering_message_id IS NULL OR trigger_kind = 'message'),
  CONSTRAINT runs_interaction_trigger_check CHECK (triggering_interaction_id IS NULL OR trigger_kind = 'interaction'),
  CONSTRAINT runs_ended_check CHECK ((ended_at IS NULL) = (state IN ('queued', 'running', 'waiting_input')))
);
CREATE INDEX ON runs (thread_id, id);
CREATE UNIQUE INDEX runs_one_active_key ON runs (thread_id) WHERE ended_at IS NULL;
CREATE INDEX ON runs (triggered_by) WHERE ended_at IS NULL;
CREATE INDEX ON runs (agent_id) WHERE ended_at IS NULL;
CREATE INDEX ON runs (channel_id) WHERE ended_at IS NULL;
CREATE INDEX ON runs (triggering_interaction_id) WHERE triggering_interaction_id IS NOT NULL;

CREATE TABLE messages (
  id                   uuid PRIMARY KEY,
  thread_id            uuid NOT NULL REFERENCES threads,
  thread_seq           bigint NOT NULL,
  author_id            uuid NOT NULL REFERENCES principals,
  client_msg_id        uuid NOT NULL,
  request_hash         text NOT NULL,
  origin               text NOT NULL CHECK (origin IN ('human', 'agent', 'app')),
  kind                 text NOT NULL CHECK (kind IN ('text', 'card')),
  content_md           text NOT NULL,
  trigger_state        text NOT NULL DEFAULT '',
  trigger_state_reason text NOT NULL DEFAULT '',
  triggered_run_id     uuid REFERENCES runs DEFERRABLE INITIALLY DEFERRED,
  created_at           timestamptz NOT NULL,
  edited_at            timestamptz,
  deleted_at           timestamptz,
  version              bigint NOT NULL DEFAULT 1,
  UNIQUE (thread_id, thread_seq),
  CONSTRAINT messages_client_id_key UNIQUE (author_id, client_msg_id)
);
CREATE INDEX ON messages (triggered_run_id) WHERE triggered_run_id IS NOT NULL;

CREATE TABLE components (
  id                  uuid PRIMARY KEY,
  message_id          uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
  channel_id          uuid NOT NULL,
  run_id              uuid REFERENCES runs ON DELETE SET NULL,
  position            integer NOT NULL,
  custom_id           text NOT NULL,
  type                text NOT NULL CHECK (type IN ('button', 'select', 'form')),
  definition          json NOT NULL,
  single_use          boolean NOT NULL,
  required_capability text CHECK (required_capability IN ('upload', 'approve_actions', 'export', 'manage')),
  restricted_to       text NOT NULL CHECK (restricted_to IN ('any', 'run_starter', 'owner')),
  state               text NOT NULL CHECK (state IN ('active', 'used', 'expired', 'disabled')),
  used_by             uuid REFERENCES principals ON DELETE RESTRICT,
  used_at             timestamptz,
  expires_at          timestamptz NOT NULL,
  version             bigint NOT NULL DEFAULT 1,
  UNIQUE (message_id, custom_id)
);
-- The thread's lock already lets only one click win. This holds even if a later change loses that.
CREATE UNIQUE INDEX components_one_winner_key ON components (message_id) WHERE state = 'used';
CREATE INDEX ON components (run_id) WHERE state = 'active';
CREATE INDEX ON components (channel_id, message_id) WHERE state = 'active';

CREATE TABLE interactions (
  id                    uuid PRIMARY KEY,
  component_id          uuid NOT NULL REFERENCES components ON DELETE CASCADE,
  message_id            uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
  principal_id          uuid NOT NULL REFERENCES principals ON DELETE RESTRICT,
  client_interaction_id uuid NOT NULL,
  run_id                uuid,
  "values"              json NOT NULL,
  state                 text NOT NULL CHECK (state IN ('received', 'dispatched', 'acknowledged', 'failed', 'rejected')),
  state_reason          text NOT NULL DEFAULT '',
  response              json,
  created_at            timestamptz NOT NULL,
  updated_at            timestamptz NOT NULL,
  CONSTRAINT interactions_client_id_key UNIQUE (principal_id, client_interaction_id)
);
CREATE INDEX ON interactions (component_id);
CREATE INDEX ON interactions (message_id);

ALTER TABLE runs ADD FOREIGN KEY (triggering_interaction_id) REFERENCES interactions ON DELETE SET NULL;

-- The next views have the members of the API's objects.

CREATE VIEW principal_refs AS SELECT id, kind, handle, display_name FROM principals;

CREATE VIEW message_objects AS
SELECT m.*,
  (SELECT p FROM principal_refs p WHERE p.id = m.author_id) AS author,
  array(SELECT c FROM components c WHERE c.message_id = m.id ORDER BY position) AS components
FROM messages m;

CREATE VIEW interaction_objects AS
SELECT i.*,
  (SELECT p FROM principal_refs p WHERE p.id = i.principal_id) AS principal,
  (SELECT thread_id FROM messages m WHERE m.id = i.message_id) AS thread_id,
  (SELECT custom_id FROM components c WHERE c.id = i.component_id) AS custom_id
FROM interactions i;

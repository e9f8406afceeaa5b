-- Who exists, where they can work, and what they were granted.

-- +goose Up

-- The keys that protect data at rest, sealed with secret_key.
CREATE TABLE keyring (
  singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
  sealed    text NOT NULL
);

CREATE TABLE principals (
  id                   uuid PRIMARY KEY,
  kind                 text NOT NULL CHECK (kind IN ('user', 'agent', 'app')),
  handle               text NOT NULL,
  display_name         text NOT NULL,
  status               text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'disabled')),
  labels               text[] NOT NULL DEFAULT '{}',
  external_id          text,
  linked_by            uuid REFERENCES principals, -- who set external_id on another's account, until it is first used
  owner_since          timestamptz CHECK (owner_since IS NULL OR kind = 'user'),
  enrolled             boolean NOT NULL DEFAULT false,
  billing_mode         text CHECK (billing_mode IN ('organization', 'personal')),
  credential_holder_id uuid REFERENCES principals,
  tool_class           text CHECK (tool_class IN ('chat', 'scoped', 'host')),
  reported_tool_class  text CHECK (reported_tool_class IN ('chat', 'scoped', 'host')),
  operator_config      jsonb,
  webhook_url          text,
  webhook_secret       text, -- sealed
  scopes               text[],
  created_at           timestamptz NOT NULL,
  version              bigint NOT NULL DEFAULT 1,
  CHECK ((kind = 'agent') = (billing_mode IS NOT NULL AND tool_class IS NOT NULL)),
  CHECK ((billing_mode = 'personal') = (credential_holder_id IS NOT NULL))
);
CREATE UNIQUE INDEX principals_handle_key ON principals (lower(handle));
CREATE UNIQUE INDEX principals_external_id_key ON principals (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX ON principals (kind, id);

-- Sessions and API tokens.
CREATE TABLE credentials (
  id            uuid PRIMARY KEY,
  kind          text NOT NULL CHECK (kind IN ('session', 'token')),
  principal_id  uuid NOT NULL REFERENCES principals,
  secret_hash   text NOT NULL,
  name          text NOT NULL DEFAULT '',
  stepped_up_at timestamptz,
  expires_at    timestamptz,
  revoked_at    timestamptz,
  created_at    timestamptz NOT NULL
);
CREATE INDEX ON credentials (principal_id, id);

CREATE TABLE logins (
  user_id         uuid PRIMARY KEY REFERENCES principals,
  password_hash   text NOT NULL,
  totp_secret     text NOT NULL, -- sealed
  used_totp_steps bigint[] NOT NULL DEFAULT '{}'
);

-- An account is a keyed hash of what was typed, so that unknown handles are counted like known ones.
CREATE TABLE guesses (
  account   text PRIMARY KEY,
  count     integer NOT NULL,
  resets_at timestamptz NOT NULL
);

CREATE TABLE enrollment_codes (
  code_hash  text PRIMARY KEY,
  user_id    uuid NOT NULL REFERENCES principals,
  issuer_id  uuid REFERENCES principals, -- NULL when issued on the command line
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON enrollment_codes (user_id);

CREATE TABLE groups (
  id         uuid PRIMARY KEY,
  name       text NOT NULL,
  created_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX groups_name_key ON groups (lower(name));

CREATE TABLE memberships (
  id         uuid PRIMARY KEY,
  group_id   uuid NOT NULL REFERENCES groups ON DELETE CASCADE,
  user_id    uuid NOT NULL REFERENCES principals,
  expires_at timestamptz,
  created_at timestamptz NOT NULL,
  UNIQUE (group_id, user_id)
);

CREATE TABLE spaces (
  id            uuid PRIMARY KEY,
  name          text NOT NULL,
  labels        text[] NOT NULL DEFAULT '{}',
  operator_mode text NOT NULL DEFAULT 'none' CHECK (operator_mode IN ('fixed', 'none')),
  operator_id   uuid REFERENCES principals,
  archived_at   timestamptz,
  created_at    timestamptz NOT NULL,
  version       bigint NOT NULL DEFAULT 1,
  CHECK ((operator_mode = 'fixed') = (operator_id IS NOT NULL))
);

CREATE TABLE channels (
  id              uuid PRIMARY KEY,
  space_id        uuid REFERENCES spaces,
  kind            text NOT NULL CHECK (kind IN ('text', 'forum', 'dm')),
  name            text NOT NULL,
  labels          text[] NOT NULL DEFAULT '{}',
  operator_mode   text NOT NULL DEFAULT 'inherit' CHECK (operator_mode IN ('fixed', 'none', 'inherit')),
  operator_id     uuid REFERENCES principals,
  read_only       boolean NOT NULL DEFAULT false,
  main_thread_id  uuid,
  participant_ids uuid[],
  archived_at     timestamptz,
  created_at      timestamptz NOT NULL,
  version         bigint NOT NULL DEFAULT 1,
  CHECK ((operator_mode = 'fixed') = (operator_id IS NOT NULL)),
  CHECK ((kind = 'dm') = (space_id IS NULL)),
  CHECK ((kind = 'dm') = (participant_ids IS NOT NULL))
);
CREATE INDEX ON channels (space_id);

-- Apart from channels, because its version is the settings_version, which moves on its own.
CREATE TABLE channel_settings (
  channel_id             uuid PRIMARY KEY REFERENCES channels,
  prompt                 text NOT NULL DEFAULT '',
  require_mention        boolean NOT NULL DEFAULT true,
  thread_require_mention boolean NOT NULL DEFAULT false,
  free_response          boolean NOT NULL DEFAULT false,
  allow_mentioned_agents boolean NOT NULL DEFAULT false,
  version                bigint NOT NULL DEFAULT 1
);

CREATE TABLE project_bindings (
  channel_id     uuid PRIMARY KEY REFERENCES channels,
  workspace_ref  text NOT NULL,
  repository_url text,
  default_branch text,
  runner_config  jsonb NOT NULL,
  ready          boolean NOT NULL DEFAULT false,
  created_by     uuid NOT NULL REFERENCES principals,
  created_at     timestamptz NOT NULL,
  version        bigint NOT NULL DEFAULT 1
);
CREATE UNIQUE INDEX project_bindings_workspace_ref_key ON project_bindings (lower(workspace_ref));

-- A grant is never edited or deleted. It stays on record after its group is gone.
CREATE TABLE grants (
  id              uuid PRIMARY KEY,
  subject_kind    text NOT NULL CHECK (subject_kind IN ('user', 'group', 'agent', 'app')),
  subject_id      uuid NOT NULL,
  target_kind     text NOT NULL CHECK (target_kind IN ('instance', 'space', 'channel')),
  target_id       uuid CHECK ((target_kind = 'instance') = (target_id IS NULL)),
  level           text NOT NULL CHECK (level IN ('read', 'write', 'trigger')),
  capabilities    text[] NOT NULL DEFAULT '{}' CHECK (capabilities <@ '{upload,approve_actions,export,manage}'),
  expires_at      timestamptz,
  expiry_reported boolean NOT NULL DEFAULT false,
  reason          text NOT NULL,
  created_by      uuid NOT NULL REFERENCES principals,
  created_at      timestamptz NOT NULL,
  revoked_at      timestamptz,
  revoked_by      uuid REFERENCES principals,
  revoke_reason   text
);
CREATE INDEX ON grants (subject_id, id);
CREATE INDEX ON grants (target_id, id);

CREATE TABLE signing_keys (
  id          uuid PRIMARY KEY,
  public_key  text NOT NULL,
  private_key text NOT NULL, -- sealed
  retires_at  timestamptz,
  created_at  timestamptz NOT NULL
);

-- The applied policy folder. Without a row the built-in rules are in force.
CREATE TABLE rule_sets (
  id         uuid PRIMARY KEY,
  folder     json NOT NULL,
  applied_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON rule_sets ((true));

-- Drops an update that changes nothing, and raises the version of one that does.
-- +goose StatementBegin
CREATE FUNCTION next_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW IS NOT DISTINCT FROM OLD THEN
    RETURN NULL;
  END IF;
  NEW.version := OLD.version + 1;
  RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER next_version BEFORE UPDATE ON principals FOR EACH ROW EXECUTE FUNCTION next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON spaces FOR EACH ROW EXECUTE FUNCTION next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON channels FOR EACH ROW EXECUTE FUNCTION next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON channel_settings FOR EACH ROW EXECUTE FUNCTION next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON project_bindings FOR EACH ROW EXECUTE FUNCTION next_version();

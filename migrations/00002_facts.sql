-- Every node keeps the directory in memory. The view facts is what it keeps, and triggers write each
-- change of it to fact_changes, so that no write can forget to, not even one made by hand.

-- +goose Up

CREATE VIEW facts (kind, id, image) AS
  SELECT 'principal', id, to_json(p) FROM principals p
UNION ALL
  SELECT 'credential', id, to_json(c) FROM credentials c
UNION ALL
  SELECT 'group', id, to_json(g) FROM groups g
UNION ALL
  SELECT 'membership', id, to_json(m) FROM memberships m
UNION ALL
  SELECT 'grant', id, to_json(g) FROM (
    SELECT id, subject_id, target_id, level, capabilities, expires_at
    FROM grants WHERE revoked_at IS NULL AND NOT expiry_reported) g
UNION ALL
  SELECT 'space', id, to_json(s) FROM (
    SELECT *, json_build_object('mode', operator_mode, 'agent_id', operator_id) AS operator FROM spaces) s
UNION ALL
  SELECT 'channel', id, to_json(c) FROM (
    SELECT c.*, s.settings_version, s AS behavior,
      json_build_object('mode', operator_mode, 'agent_id', operator_id) AS operator
    FROM channels c LEFT JOIN (
      SELECT s.*, s.version AS settings_version, b AS project_binding
      FROM channel_settings s LEFT JOIN project_bindings b USING (channel_id)) s ON s.channel_id = c.id) c
UNION ALL
  SELECT 'signing_key', id, to_json(k) FROM signing_keys k
UNION ALL
  SELECT 'rules', id, folder FROM rule_sets;

-- A node names its place in this log by version and time together, so it notices when a restored
-- backup has reused a version.
CREATE TABLE fact_changes (
  version    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  kind       text NOT NULL,
  ids        uuid[] NOT NULL
);
CREATE INDEX ON fact_changes (kind, version);
INSERT INTO fact_changes (kind, ids) VALUES ('rules', '{}');

-- Changes of facts take turns on this lock, which makes the order of versions the order of commits.
CREATE FUNCTION rights_lock() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN hashtextextended('assent.rights', 0);

-- Its arguments are the kind of fact and the column that holds its ID.
-- +goose StatementBegin
CREATE FUNCTION record_fact_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  changed uuid[] := '{}';
BEGIN
  IF TG_OP <> 'TRUNCATE' THEN
    EXECUTE format(CASE TG_OP
      WHEN 'INSERT' THEN 'SELECT array(SELECT %1$I FROM new_rows)'
      WHEN 'DELETE' THEN 'SELECT array(SELECT %1$I FROM old_rows)'
      ELSE 'SELECT array(SELECT %1$I FROM old_rows UNION SELECT %1$I FROM new_rows)' END, TG_ARGV[1]) INTO changed;
    IF changed = '{}' THEN
      RETURN NULL;
    END IF;
  END IF;
  PERFORM pg_advisory_xact_lock(rights_lock());
  IF TG_OP = 'TRUNCATE' THEN
    DELETE FROM fact_changes; -- a node that finds its place gone reads everything again
  END IF;
  INSERT INTO fact_changes (kind, ids) VALUES (TG_ARGV[0], changed);
  RETURN NULL;
END $$;

CREATE PROCEDURE watch_facts(source regclass, kind text, id_column text) LANGUAGE plpgsql AS $$
DECLARE
  fire text := format('FOR EACH STATEMENT EXECUTE FUNCTION record_fact_change(%L, %L)', kind, id_column);
BEGIN
  EXECUTE format('CREATE TRIGGER inserted AFTER INSERT ON %s REFERENCING NEW TABLE new_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER updated AFTER UPDATE ON %s REFERENCING OLD TABLE old_rows NEW TABLE new_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER deleted AFTER DELETE ON %s REFERENCING OLD TABLE old_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER truncated AFTER TRUNCATE ON %s %s', source, fire);
END $$;
-- +goose StatementEnd

CALL watch_facts('principals', 'principal', 'id');
CALL watch_facts('credentials', 'credential', 'id');
CALL watch_facts('groups', 'group', 'id');
CALL watch_facts('memberships', 'membership', 'id');
CALL watch_facts('grants', 'grant', 'id');
CALL watch_facts('spaces', 'space', 'id');
CALL watch_facts('channels', 'channel', 'id');
CALL watch_facts('channel_settings', 'channel', 'channel_id');
CALL watch_facts('project_bindings', 'channel', 'channel_id');
CALL watch_facts('signing_keys', 'signing_key', 'id');
CALL watch_facts('rule_sets', 'rules', 'id');

-- The entities of a site's own types, and the rules that run as a shadow with what they would change.

-- +goose Up

CREATE TABLE entities (
  type text COLLATE "C" NOT NULL CHECK (strpos(type, ' ') = 0),
  id   text COLLATE "C" NOT NULL,
  body json NOT NULL, -- attrs, parents and tags
  PRIMARY KEY (type, id)
);

-- Entities have no UUIDs. A change names them by type and ID, with a space between.
ALTER TABLE fact_changes ADD COLUMN entity_keys text[];

-- +goose StatementBegin
CREATE FUNCTION record_entity_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  changed text[];
BEGIN
  changed := '{}';
  IF TG_OP <> 'DELETE' THEN
    changed := array(SELECT type || ' ' || id FROM new_rows);
  END IF;
  IF TG_OP <> 'INSERT' THEN
    changed := array(SELECT type || ' ' || id FROM old_rows UNION SELECT unnest(changed));
  END IF;
  IF changed <> '{}' THEN
    PERFORM pg_advisory_xact_lock(rights_lock());
    INSERT INTO fact_changes (kind, ids, entity_keys) VALUES ('entity', '{}', changed);
  END IF;
  RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER inserted AFTER INSERT ON entities REFERENCING NEW TABLE new_rows FOR EACH STATEMENT EXECUTE FUNCTION record_entity_change();
CREATE TRIGGER updated AFTER UPDATE ON entities REFERENCING OLD TABLE old_rows NEW TABLE new_rows FOR EACH STATEMENT EXECUTE FUNCTION record_entity_change();
CREATE TRIGGER deleted AFTER DELETE ON entities REFERENCING OLD TABLE old_rows FOR EACH STATEMENT EXECUTE FUNCTION record_entity_change();
CREATE TRIGGER truncated AFTER TRUNCATE ON entities FOR EACH STATEMENT EXECUTE FUNCTION record_fact_change('entity', '');

CREATE TABLE shadows (
  id         uuid PRIMARY KEY,
  folder     json NOT NULL,
  digest     text NOT NULL,
  started_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON shadows ((true));

-- Nodes read the shadow's ID with the version of the log, so a new version is all that they need.
-- +goose StatementBegin
CREATE FUNCTION record_shadow_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(rights_lock());
  INSERT INTO fact_changes (kind, ids) VALUES ('shadow', '{}');
  RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON shadows FOR EACH ROW EXECUTE FUNCTION record_shadow_change();

CREATE TABLE shadow_counts (
  shadow_id uuid NOT NULL REFERENCES shadows ON DELETE CASCADE,
  key       text NOT NULL, -- a digest of result
  result    jsonb NOT NULL,
  count     bigint NOT NULL,
  examples  jsonb NOT NULL,
  PRIMARY KEY (shadow_id, key)
);

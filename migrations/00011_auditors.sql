-- An index for each filter of the audit log, and the rules that its entries name.

-- +goose Up

-- The channel, run, message or call that an entry refers to. It searches the text of the details, which
-- are flat: that is faster than parsing, and cannot fail on an escaped NUL and so stop the chain.
-- It is not in SQL, which would be inlined into four indexes, and so planned anew for every INSERT.
-- +goose StatementBegin
CREATE FUNCTION audit_reference(resource_kind text, resource_id uuid, details json, kind text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN CASE
  WHEN resource_kind = kind AND resource_id IS NOT NULL THEN resource_id::text
  ELSE nullif(left(split_part(replace(details::text, ' ', ''), '"' || kind || '_id":"', 2), 36), '')
END; END $$;
-- +goose StatementEnd

CREATE INDEX ON audit_entries (audit_reference(resource_kind, resource_id, details, 'channel'), seq)
  WHERE seq IS NOT NULL AND audit_reference(resource_kind, resource_id, details, 'channel') IS NOT NULL;
CREATE INDEX ON audit_entries (audit_reference(resource_kind, resource_id, details, 'run'), seq)
  WHERE seq IS NOT NULL AND audit_reference(resource_kind, resource_id, details, 'run') IS NOT NULL;
CREATE INDEX ON audit_entries (audit_reference(resource_kind, resource_id, details, 'message'), seq)
  WHERE seq IS NOT NULL AND audit_reference(resource_kind, resource_id, details, 'message') IS NOT NULL;
CREATE INDEX ON audit_entries (audit_reference(resource_kind, resource_id, details, 'call'), seq)
  WHERE seq IS NOT NULL AND audit_reference(resource_kind, resource_id, details, 'call') IS NOT NULL;
CREATE INDEX ON audit_entries (decision, seq) WHERE seq IS NOT NULL;
CREATE INDEX ON audit_entries ((seq / 2048), occurred_at) WHERE seq IS NOT NULL;

ALTER TABLE rule_sets ADD COLUMN applied_by text;

CREATE TABLE kept_rule_sets (
  digest        text PRIMARY KEY,
  files         json NOT NULL,
  builtin_files json NOT NULL,
  applied_at    timestamptz NOT NULL,
  applied_by    text
);

-- +goose Up
-- An archived forum keeps its binding on record, and gives the workspace up to the next forum that wants it.
ALTER TABLE project_bindings ADD COLUMN released boolean NOT NULL DEFAULT false;
DROP INDEX project_bindings_workspace_ref_key;
CREATE UNIQUE INDEX project_bindings_workspace_ref_key ON project_bindings (lower(workspace_ref)) WHERE NOT released;

-- Retention looks for the tokens that have ended at every sweep.

-- +goose Up

CREATE INDEX ON credentials (least(expires_at, revoked_at)) WHERE kind <> 'session' AND run_id IS NULL;

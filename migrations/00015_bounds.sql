-- Indexes that keep two frequent reads from walking their tables.

-- +goose Up

-- Retention looks for the tokens that have ended at every sweep.
CREATE INDEX ON credentials (least(expires_at, revoked_at)) WHERE kind <> 'session' AND run_id IS NULL;

-- A person's approvals pass over the cards that are meant for others.
CREATE INDEX ON components (channel_id, coalesce(required_capability, 'trigger'), restricted_to) WHERE state = 'active';

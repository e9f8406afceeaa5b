-- What was done with an account must not outlast the end of its ways in, as a thief may have done it.

-- +goose Up

ALTER TABLE principals
  ADD reset_at       timestamptz, -- approvals by and for the person from before it are void
  ADD link_withdrawn boolean NOT NULL DEFAULT false; -- external_id opens nothing until an owner sets it again
CREATE INDEX ON principals (linked_by) WHERE linked_by IS NOT NULL;

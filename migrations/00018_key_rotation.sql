-- A new secret_key replaces the root key too.

-- +goose Up

-- The keys of earlier stretches of the audit chain, each sealed together with the link at which it ends.
CREATE TABLE audit_keys (
  id     uuid PRIMARY KEY,
  sealed text NOT NULL
);

CREATE FUNCTION keys_lock() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN hashtextextended('assent.keys', 0);

-- Keeps the root key from being replaced until the commit, and fails if it has been.
-- +goose StatementBegin
CREATE FUNCTION hold_keys(expected text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(keys_lock());
  IF NOT EXISTS (SELECT FROM keyring WHERE sealed = expected) THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'secret_key was rotated';
  END IF;
END $$;
-- +goose StatementEnd

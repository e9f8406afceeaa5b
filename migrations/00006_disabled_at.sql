-- Disabling a person ends their ways in for good, so that enabling them revives none.

-- +goose Up

-- When a person was last disabled. ID tokens from before then buy no session.
ALTER TABLE principals ADD COLUMN disabled_at timestamptz;

UPDATE principals SET disabled_at = now() WHERE kind = 'user' AND status = 'disabled';
UPDATE credentials SET revoked_at = now()
WHERE revoked_at IS NULL AND principal_id IN (SELECT id FROM principals WHERE disabled_at IS NOT NULL);
DELETE FROM enrollment_codes c USING principals p WHERE p.disabled_at IS NOT NULL AND p.id IN (c.user_id, c.issuer_id);

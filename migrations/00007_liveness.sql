-- Who was there when: the process that serves each agent, and the API itself.

-- +goose Up

CREATE TABLE agent_leases (
  agent_id   uuid PRIMARY KEY REFERENCES principals,
  process_id uuid NOT NULL,
  expires_at timestamptz NOT NULL
);

-- The latest stretch of time in which some node served the API. It has no row until one does.
CREATE TABLE api_uptime (
  singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
  up_since  timestamptz NOT NULL,
  seen_at   timestamptz NOT NULL
);

-- Readiness checks write here, to learn whether the disk has room. No row is ever committed.

-- +goose Up

CREATE TABLE write_probes (filler text NOT NULL) WITH (fillfactor = 10);

-- What the command line needs: an address for each person, and a mark on its own sessions.

-- +goose Up

ALTER TABLE principals ADD COLUMN email text;
ALTER TABLE credentials ADD COLUMN command_line boolean NOT NULL DEFAULT false;

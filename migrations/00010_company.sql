-- People and groups that a company's identity provider manages, and sign-ins that may be repeated.

-- +goose Up

ALTER TABLE principals ADD COLUMN managed_by uuid REFERENCES principals;
ALTER TABLE groups ADD COLUMN managed_by uuid REFERENCES principals, ADD COLUMN external_id text;

-- What the app that manages a person has said of them.
CREATE TABLE provisioned_users (
  user_id uuid PRIMARY KEY REFERENCES principals,
  app_id  uuid NOT NULL REFERENCES principals,
  profile jsonb NOT NULL
);
CREATE UNIQUE INDEX provisioned_users_user_name_key ON provisioned_users (app_id, lower(profile ->> 'userName'));

-- A hash of the attempt that spent a TOTP code last, and of the code's time step.
ALTER TABLE logins ADD COLUMN last_use text;

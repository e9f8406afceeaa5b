SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.next_version() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF NEW IS NOT DISTINCT FROM OLD THEN
    RETURN NULL;
  END IF;
  NEW.version := OLD.version + 1;
  RETURN NEW;
END $$;
CREATE FUNCTION public.number_events() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  last bigint;
  agents uuid[];
BEGIN
  PERFORM FROM events WHERE seq IS NULL ORDER BY pos LIMIT 1;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  SELECT head INTO last FROM event_log FOR UPDATE;
  WITH numbered AS (
    UPDATE events e SET seq = last + n.rank
    FROM (SELECT id, row_number() OVER (ORDER BY pos) AS rank FROM events WHERE seq IS NULL) n
    WHERE e.id = n.id
    RETURNING e.seq, e.inbox_of)
  SELECT max(seq), array_agg(DISTINCT inbox_of) FILTER (WHERE inbox_of IS NOT NULL) INTO last, agents FROM numbered;
  IF last IS NOT NULL THEN
    UPDATE event_log SET head = last;
    PERFORM pg_notify('assent', topic) FROM unnest(agents::text[] || 'feed'::text) topic;
  END IF;
END $$;
CREATE FUNCTION public.record_fact_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
  changed uuid[] := '{}';
BEGIN
  IF TG_OP <> 'TRUNCATE' THEN
    EXECUTE format(CASE TG_OP
      WHEN 'INSERT' THEN 'SELECT array(SELECT %1$I FROM new_rows)'
      WHEN 'DELETE' THEN 'SELECT array(SELECT %1$I FROM old_rows)'
      ELSE 'SELECT array(SELECT %1$I FROM old_rows UNION SELECT %1$I FROM new_rows)' END, TG_ARGV[1]) INTO changed;
    IF changed = '{}' THEN
      RETURN NULL;
    END IF;
  END IF;
  PERFORM pg_advisory_xact_lock(rights_lock());
  IF TG_OP = 'TRUNCATE' THEN
    DELETE FROM fact_changes; -- a node that finds its place gone reads everything again
  END IF;
  INSERT INTO fact_changes (kind, ids) VALUES (TG_ARGV[0], changed);
  RETURN NULL;
END $_$;
CREATE FUNCTION public.rights_lock() RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN hashtextextended('assent.rights'::text, (0)::bigint);
CREATE PROCEDURE public.watch_facts(IN source regclass, IN kind text, IN id_column text)
    LANGUAGE plpgsql
    AS $$
DECLARE
  fire text := format('FOR EACH STATEMENT EXECUTE FUNCTION record_fact_change(%L, %L)', kind, id_column);
BEGIN
  EXECUTE format('CREATE TRIGGER inserted AFTER INSERT ON %s REFERENCING NEW TABLE new_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER updated AFTER UPDATE ON %s REFERENCING OLD TABLE old_rows NEW TABLE new_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER deleted AFTER DELETE ON %s REFERENCING OLD TABLE old_rows %s', source, fire);
  EXECUTE format('CREATE TRIGGER truncated AFTER TRUNCATE ON %s %s', source, fire);
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.audit_entries (
    pos bigint NOT NULL,
    seq bigint,
    occurred_at timestamp with time zone NOT NULL,
    actor_id uuid,
    action text NOT NULL,
    resource_kind text NOT NULL,
    resource_id uuid,
    decision text NOT NULL,
    deny_reason text NOT NULL,
    count bigint NOT NULL,
    policy_ids text[] NOT NULL,
    policy_digest text NOT NULL,
    correlation_id text NOT NULL,
    details json NOT NULL,
    nonce uuid NOT NULL,
    after_seq bigint NOT NULL,
    mac text NOT NULL,
    link text,
    CONSTRAINT audit_entries_decision_check CHECK ((decision = ANY (ARRAY['allow'::text, 'deny'::text])))
);
ALTER TABLE public.audit_entries ALTER COLUMN pos ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_entries_pos_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.channel_settings (
    channel_id uuid NOT NULL,
    prompt text DEFAULT ''::text NOT NULL,
    require_mention boolean DEFAULT true NOT NULL,
    thread_require_mention boolean DEFAULT false NOT NULL,
    free_response boolean DEFAULT false NOT NULL,
    allow_mentioned_agents boolean DEFAULT false NOT NULL,
    version bigint DEFAULT 1 NOT NULL
);
CREATE TABLE public.channels (
    id uuid NOT NULL,
    space_id uuid,
    kind text NOT NULL,
    name text NOT NULL,
    labels text[] DEFAULT '{}'::text[] NOT NULL,
    operator_mode text DEFAULT 'inherit'::text NOT NULL,
    operator_id uuid,
    read_only boolean DEFAULT false NOT NULL,
    main_thread_id uuid,
    participant_ids uuid[],
    archived_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT channels_check CHECK (((operator_mode = 'fixed'::text) = (operator_id IS NOT NULL))),
    CONSTRAINT channels_check1 CHECK (((kind = 'dm'::text) = (space_id IS NULL))),
    CONSTRAINT channels_check2 CHECK (((kind = 'dm'::text) = (participant_ids IS NOT NULL))),
    CONSTRAINT channels_kind_check CHECK ((kind = ANY (ARRAY['text'::text, 'forum'::text, 'dm'::text]))),
    CONSTRAINT channels_operator_mode_check CHECK ((operator_mode = ANY (ARRAY['fixed'::text, 'none'::text, 'inherit'::text])))
);
CREATE TABLE public.components (
    id uuid NOT NULL,
    message_id uuid NOT NULL,
    channel_id uuid NOT NULL,
    run_id uuid,
    "position" integer NOT NULL,
    custom_id text NOT NULL,
    type text NOT NULL,
    definition json NOT NULL,
    single_use boolean NOT NULL,
    required_capability text,
    restricted_to text NOT NULL,
    state text NOT NULL,
    used_by uuid,
    used_at timestamp with time zone,
    expires_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT components_required_capability_check CHECK ((required_capability = ANY (ARRAY['upload'::text, 'approve_actions'::text, 'export'::text, 'manage'::text]))),
    CONSTRAINT components_restricted_to_check CHECK ((restricted_to = ANY (ARRAY['any'::text, 'run_starter'::text, 'owner'::text]))),
    CONSTRAINT components_state_check CHECK ((state = ANY (ARRAY['active'::text, 'used'::text, 'expired'::text, 'disabled'::text]))),
    CONSTRAINT components_type_check CHECK ((type = ANY (ARRAY['button'::text, 'select'::text, 'form'::text])))
);
CREATE TABLE public.credentials (
    id uuid NOT NULL,
    kind text NOT NULL,
    principal_id uuid NOT NULL,
    secret_hash text NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    stepped_up_at timestamp with time zone,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT credentials_kind_check CHECK ((kind = ANY (ARRAY['session'::text, 'token'::text])))
);
CREATE TABLE public.deliveries (
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    type text NOT NULL,
    agent_id uuid NOT NULL,
    lane uuid NOT NULL,
    run_id uuid,
    request json,
    message_id uuid,
    interaction_id uuid,
    state text DEFAULT 'queued'::text NOT NULL,
    opens boolean NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    token_expires_at timestamp with time zone,
    CONSTRAINT deliveries_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'held'::text, 'acknowledged'::text, 'used'::text, 'failed'::text])))
);
ALTER TABLE public.deliveries ALTER COLUMN pos ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_pos_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.denial_windows (
    key text NOT NULL,
    entry json NOT NULL,
    mac text NOT NULL,
    repeats bigint DEFAULT 0 NOT NULL,
    closes_at timestamp with time zone NOT NULL
);
CREATE TABLE public.enrollment_codes (
    code_hash text NOT NULL,
    user_id uuid NOT NULL,
    issuer_id uuid,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.event_log (
    singleton boolean DEFAULT true NOT NULL,
    head bigint DEFAULT 0 NOT NULL,
    pruned_through bigint DEFAULT 0 NOT NULL,
    CONSTRAINT event_log_singleton_check CHECK (singleton)
);
CREATE TABLE public.events (
    pos bigint NOT NULL,
    id uuid NOT NULL,
    seq bigint,
    occurred_at timestamp with time zone NOT NULL,
    feed_key uuid,
    inbox_of uuid,
    message_id uuid,
    about_id uuid,
    agent_id uuid,
    thread_id uuid,
    envelope json NOT NULL,
    payload json NOT NULL
);
ALTER TABLE public.events ALTER COLUMN pos ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_pos_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.fact_changes (
    version bigint NOT NULL,
    changed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    kind text NOT NULL,
    ids uuid[] NOT NULL
);
ALTER TABLE public.fact_changes ALTER COLUMN version ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.fact_changes_version_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.grants (
    id uuid NOT NULL,
    subject_kind text NOT NULL,
    subject_id uuid NOT NULL,
    target_kind text NOT NULL,
    target_id uuid,
    level text NOT NULL,
    capabilities text[] DEFAULT '{}'::text[] NOT NULL,
    expires_at timestamp with time zone,
    expiry_reported boolean DEFAULT false NOT NULL,
    reason text NOT NULL,
    created_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    revoked_by uuid,
    revoke_reason text,
    CONSTRAINT grants_capabilities_check CHECK ((capabilities <@ '{upload,approve_actions,export,manage}'::text[])),
    CONSTRAINT grants_check CHECK (((target_kind = 'instance'::text) = (target_id IS NULL))),
    CONSTRAINT grants_level_check CHECK ((level = ANY (ARRAY['read'::text, 'write'::text, 'trigger'::text]))),
    CONSTRAINT grants_subject_kind_check CHECK ((subject_kind = ANY (ARRAY['user'::text, 'group'::text, 'agent'::text, 'app'::text]))),
    CONSTRAINT grants_target_kind_check CHECK ((target_kind = ANY (ARRAY['instance'::text, 'space'::text, 'channel'::text])))
);
CREATE TABLE public.groups (
    id uuid NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.memberships (
    id uuid NOT NULL,
    group_id uuid NOT NULL,
    user_id uuid NOT NULL,
    expires_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.principals (
    id uuid NOT NULL,
    kind text NOT NULL,
    handle text NOT NULL,
    display_name text NOT NULL,
    status text DEFAULT 'active'::text NOT NULL,
    labels text[] DEFAULT '{}'::text[] NOT NULL,
    external_id text,
    linked_by uuid,
    owner_since timestamp with time zone,
    enrolled boolean DEFAULT false NOT NULL,
    billing_mode text,
    credential_holder_id uuid,
    tool_class text,
    reported_tool_class text,
    operator_config jsonb,
    webhook_url text,
    webhook_secret text,
    scopes text[],
    created_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT principals_billing_mode_check CHECK ((billing_mode = ANY (ARRAY['organization'::text, 'personal'::text]))),
    CONSTRAINT principals_check CHECK (((owner_since IS NULL) OR (kind = 'user'::text))),
    CONSTRAINT principals_check1 CHECK (((kind = 'agent'::text) = ((billing_mode IS NOT NULL) AND (tool_class IS NOT NULL)))),
    CONSTRAINT principals_check2 CHECK (((billing_mode = 'personal'::text) = (credential_holder_id IS NOT NULL))),
    CONSTRAINT principals_kind_check CHECK ((kind = ANY (ARRAY['user'::text, 'agent'::text, 'app'::text]))),
    CONSTRAINT principals_reported_tool_class_check CHECK ((reported_tool_class = ANY (ARRAY['chat'::text, 'scoped'::text, 'host'::text]))),
    CONSTRAINT principals_status_check CHECK ((status = ANY (ARRAY['active'::text, 'disabled'::text]))),
    CONSTRAINT principals_tool_class_check CHECK ((tool_class = ANY (ARRAY['chat'::text, 'scoped'::text, 'host'::text])))
);
CREATE TABLE public.project_bindings (
    channel_id uuid NOT NULL,
    workspace_ref text NOT NULL,
    repository_url text,
    default_branch text,
    runner_config jsonb NOT NULL,
    ready boolean DEFAULT false NOT NULL,
    created_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL
);
CREATE TABLE public.rule_sets (
    id uuid NOT NULL,
    folder json NOT NULL,
    applied_at timestamp with time zone NOT NULL
);
CREATE TABLE public.signing_keys (
    id uuid NOT NULL,
    public_key text NOT NULL,
    private_key text NOT NULL,
    retires_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.spaces (
    id uuid NOT NULL,
    name text NOT NULL,
    labels text[] DEFAULT '{}'::text[] NOT NULL,
    operator_mode text DEFAULT 'none'::text NOT NULL,
    operator_id uuid,
    archived_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT spaces_check CHECK (((operator_mode = 'fixed'::text) = (operator_id IS NOT NULL))),
    CONSTRAINT spaces_operator_mode_check CHECK ((operator_mode = ANY (ARRAY['fixed'::text, 'none'::text])))
);
CREATE VIEW public.facts AS
 SELECT 'principal'::text AS kind,
    p.id,
    to_json(p.*) AS image
   FROM public.principals p
UNION ALL
 SELECT 'credential'::text AS kind,
    c.id,
    to_json(c.*) AS image
   FROM public.credentials c
UNION ALL
 SELECT 'group'::text AS kind,
    g.id,
    to_json(g.*) AS image
   FROM public.groups g
UNION ALL
 SELECT 'membership'::text AS kind,
    m.id,
    to_json(m.*) AS image
   FROM public.memberships m
UNION ALL
 SELECT 'grant'::text AS kind,
    g.id,
    to_json(g.*) AS image
   FROM ( SELECT grants.id,
            grants.subject_id,
            grants.target_id,
            grants.level,
            grants.capabilities,
            grants.expires_at
           FROM public.grants
          WHERE ((grants.revoked_at IS NULL) AND (NOT grants.expiry_reported))) g
UNION ALL
 SELECT 'space'::text AS kind,
    s.id,
    to_json(s.*) AS image
   FROM ( SELECT spaces.id,
            spaces.name,
            spaces.labels,
            spaces.operator_mode,
            spaces.operator_id,
            spaces.archived_at,
            spaces.created_at,
            spaces.version,
            json_build_object('mode', spaces.operator_mode, 'agent_id', spaces.operator_id) AS operator
           FROM public.spaces) s
UNION ALL
 SELECT 'channel'::text AS kind,
    c.id,
    to_json(c.*) AS image
   FROM ( SELECT c_1.id,
            c_1.space_id,
            c_1.kind,
            c_1.name,
            c_1.labels,
            c_1.operator_mode,
            c_1.operator_id,
            c_1.read_only,
            c_1.main_thread_id,
            c_1.participant_ids,
            c_1.archived_at,
            c_1.created_at,
            c_1.version,
            s.settings_version,
            s.*::record AS behavior,
            json_build_object('mode', c_1.operator_mode, 'agent_id', c_1.operator_id) AS operator
           FROM (public.channels c_1
             LEFT JOIN ( SELECT s_1.channel_id,
                    s_1.prompt,
                    s_1.require_mention,
                    s_1.thread_require_mention,
                    s_1.free_response,
                    s_1.allow_mentioned_agents,
                    s_1.version,
                    s_1.version AS settings_version,
                    b.*::public.project_bindings AS project_binding
                   FROM (public.channel_settings s_1
                     LEFT JOIN public.project_bindings b USING (channel_id))) s ON ((s.channel_id = c_1.id)))) c
UNION ALL
 SELECT 'signing_key'::text AS kind,
    k.id,
    to_json(k.*) AS image
   FROM public.signing_keys k
UNION ALL
 SELECT 'rules'::text AS kind,
    rule_sets.id,
    rule_sets.folder AS image
   FROM public.rule_sets;
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.guesses (
    account text NOT NULL,
    count integer NOT NULL,
    resets_at timestamp with time zone NOT NULL
);
CREATE TABLE public.idempotency_keys (
    key text NOT NULL,
    request_hash text NOT NULL,
    answer json NOT NULL,
    message_id uuid,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.interactions (
    id uuid NOT NULL,
    component_id uuid NOT NULL,
    message_id uuid NOT NULL,
    principal_id uuid NOT NULL,
    client_interaction_id uuid NOT NULL,
    run_id uuid,
    "values" json NOT NULL,
    state text NOT NULL,
    state_reason text DEFAULT ''::text NOT NULL,
    response json,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    CONSTRAINT interactions_state_check CHECK ((state = ANY (ARRAY['received'::text, 'dispatched'::text, 'acknowledged'::text, 'failed'::text, 'rejected'::text])))
);
CREATE TABLE public.messages (
    id uuid NOT NULL,
    thread_id uuid NOT NULL,
    thread_seq bigint NOT NULL,
    author_id uuid NOT NULL,
    client_msg_id uuid NOT NULL,
    request_hash text NOT NULL,
    origin text NOT NULL,
    kind text NOT NULL,
    content_md text NOT NULL,
    trigger_state text DEFAULT ''::text NOT NULL,
    trigger_state_reason text DEFAULT ''::text NOT NULL,
    triggered_run_id uuid,
    created_at timestamp with time zone NOT NULL,
    edited_at timestamp with time zone,
    deleted_at timestamp with time zone,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT messages_kind_check CHECK ((kind = ANY (ARRAY['text'::text, 'card'::text]))),
    CONSTRAINT messages_origin_check CHECK ((origin = ANY (ARRAY['human'::text, 'agent'::text, 'app'::text])))
);
CREATE VIEW public.principal_refs AS
 SELECT principals.id,
    principals.kind,
    principals.handle,
    principals.display_name
   FROM public.principals;
CREATE VIEW public.interaction_objects AS
 SELECT i.id,
    i.component_id,
    i.message_id,
    i.principal_id,
    i.client_interaction_id,
    i.run_id,
    i."values",
    i.state,
    i.state_reason,
    i.response,
    i.created_at,
    i.updated_at,
    ( SELECT p.*::public.principal_refs AS p
           FROM public.principal_refs p
          WHERE (p.id = i.principal_id)) AS principal,
    ( SELECT m.thread_id
           FROM public.messages m
          WHERE (m.id = i.message_id)) AS thread_id,
    ( SELECT c.custom_id
           FROM public.components c
          WHERE (c.id = i.component_id)) AS custom_id
   FROM public.interactions i;
CREATE TABLE public.jobs (
    kind text NOT NULL,
    subject_id uuid NOT NULL,
    run_at timestamp with time zone NOT NULL,
    relay_at timestamp with time zone NOT NULL
);
CREATE TABLE public.keyring (
    singleton boolean DEFAULT true NOT NULL,
    sealed text NOT NULL,
    CONSTRAINT keyring_singleton_check CHECK (singleton)
);
CREATE TABLE public.logins (
    user_id uuid NOT NULL,
    password_hash text NOT NULL,
    totp_secret text NOT NULL,
    used_totp_steps bigint[] DEFAULT '{}'::bigint[] NOT NULL
);
CREATE VIEW public.message_objects AS
 SELECT m.id,
    m.thread_id,
    m.thread_seq,
    m.author_id,
    m.client_msg_id,
    m.request_hash,
    m.origin,
    m.kind,
    m.content_md,
    m.trigger_state,
    m.trigger_state_reason,
    m.triggered_run_id,
    m.created_at,
    m.edited_at,
    m.deleted_at,
    m.version,
    ( SELECT p.*::public.principal_refs AS p
           FROM public.principal_refs p
          WHERE (p.id = m.author_id)) AS author,
    ARRAY( SELECT c.*::public.components AS c
           FROM public.components c
          WHERE (c.message_id = m.id)
          ORDER BY c."position") AS components
   FROM public.messages m;
CREATE TABLE public.runs (
    id uuid NOT NULL,
    thread_id uuid NOT NULL,
    channel_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    triggered_by uuid NOT NULL,
    trigger_kind text NOT NULL,
    triggering_message_id uuid,
    triggering_interaction_id uuid,
    state text NOT NULL,
    state_reason text DEFAULT ''::text NOT NULL,
    status_line text DEFAULT ''::text NOT NULL,
    summary text DEFAULT ''::text NOT NULL,
    acts_for uuid[] NOT NULL,
    token_id uuid,
    token_event_id uuid,
    start_token_id uuid,
    newest_card_id uuid,
    waiting_on_message_id uuid,
    input_closed boolean DEFAULT false NOT NULL,
    idle_since timestamp with time zone NOT NULL,
    cancel_requested_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    version bigint DEFAULT 1 NOT NULL,
    CONSTRAINT runs_ended_check CHECK (((ended_at IS NULL) = (state = ANY (ARRAY['queued'::text, 'running'::text, 'waiting_input'::text])))),
    CONSTRAINT runs_interaction_trigger_check CHECK (((triggering_interaction_id IS NULL) OR (trigger_kind = 'interaction'::text))),
    CONSTRAINT runs_message_trigger_check CHECK (((triggering_message_id IS NULL) OR (trigger_kind = 'message'::text))),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'waiting_input'::text, 'completed'::text, 'failed'::text, 'cancelled'::text]))),
    CONSTRAINT runs_trigger_kind_check CHECK ((trigger_kind = ANY (ARRAY['message'::text, 'interaction'::text])))
);
CREATE TABLE public.threads (
    id uuid NOT NULL,
    channel_id uuid NOT NULL,
    title text NOT NULL,
    main boolean NOT NULL,
    operator_id uuid,
    last_seq bigint DEFAULT 0 NOT NULL,
    created_by uuid,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.webhook_claims (
    event_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    lane uuid NOT NULL,
    begun boolean DEFAULT false NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
INSERT INTO public.audit_entries OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '2027-01-04 14:47:11.057+00', NULL, 'instance.bootstrap', 'user', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'allow', '', 1, '{}', '4af338bdd74e61ae5cbe21febcbbda291197cecf2ab684c40c2610bfb194d006', '01a2e12b-2595-77b2-a469-b8ce5f018f09', '{}', '01a2e12b-25e2-77b1-aea2-69cd2ffa496a', 0, 'db193e093fd13b2c403ec9f900e35ae532ff279faf13aa836b66faa7c8579437', 'aba83feafe5f7ac463a487042b09a11cf46d6d22065139ef6368cd6330012f0d'),
	(2, 2, '2027-01-04 14:47:11.47+00', NULL, 'policy.apply', 'instance', NULL, 'allow', '', 1, '{}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-276a-7c62-955b-2f1a85646b93', '{}', '01a2e12b-27ab-7d5f-bc0f-52398f25c55f', 1, 'ed50710c089e2c4ba292a96b2ce771161f1db1b5fcc300769fa2c98ea52b3b0f', 'a67dd77e955e5183003ac1eaf0aec412e12d7f2d3e357a3e105bd3f2b5666c7c'),
	(3, 3, '2027-01-04 14:47:11.996+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'auth.login', 'user', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-284f-7be1-9fed-dd50daff5789', '{"op":"enroll"}', '01a2e12b-299b-782b-9d64-5f027a2a8e66', 2, '5ff69fefaac25e5ba5599d84d864d19d74ebcfbac01da324c1143458ed6e5e58', '8824affedc2097b6cf5ec3077dc69eda9fdee15356bbc385b8d514438e947a1e'),
	(4, 4, '2027-01-04 14:47:12.049+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'auth.step_up', 'user', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-29a6-7431-b67d-285cfb679768', '{}', '01a2e12b-29cc-7111-b18a-f025bc49315a', 3, 'c04ee0d514fcc8c708581486c642cf4129ef342a4da8bb0ccc33390b433193f5', '4fce1ee832cab6049159d0bf0c22f98a42779eeb4f01110b9cc8dc4358fe1621'),
	(5, 5, '2027-01-04 14:47:12.103+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'agent.create', 'agent', '01a2e12b-29e8-7525-be47-8222510d5c37', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-29db-7c82-831d-6a946d9b6d76', '{"billing_mode":"organization","tool_class":"chat"}', '01a2e12b-29f5-783d-a994-56c5b3ac9da7', 3, '4f8011f40a1750e441c60c3a80fdde37815cc69225ed01c9fcc9fa835701d4c3', '06dc337186fcd4d23870d27bb35bca7a3c3a3fc17f17a65ab9d6caf26ee36d68'),
	(6, 6, '2027-01-04 14:47:12.155+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'token.create', 'token', '01a2e12b-2a1c-7087-820d-7f551f11d827', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2a00-7771-b949-b78ab33c4d2f', '{"subject_id":"01a2e12b-29e8-7525-be47-8222510d5c37","token_id":"01a2e12b-2a1c-7087-820d-7f551f11d827"}', '01a2e12b-2a1c-715a-b5b4-108fdb4965a3', 3, '703a721dce359f71aa4a03798f7899833f1fef708722313f22737895186d4de2', '9b5a21cb6c881e06c6775a8ea171bf6ee722a369b32259f2fe0a4014a8a9d763'),
	(7, 7, '2027-01-04 14:47:12.204+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'space.create', 'space', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2a23-7d4b-a811-74faa844a2bd', '{}', '01a2e12b-2a99-72b6-a541-60382fd77aef', 6, '1f09c122f585228dbb34b8702ffa4c9484f4385befa7bd782a4dc9b0b21a5a0a', '3e806ebc469deb829d06fc1ad5ef95fa210765e8181db0edd47fce869f60ffcd'),
	(8, 8, '2027-01-04 14:47:12.357+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'space.operator.set', 'space', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2a9e-73a9-b0c0-a1a6e30790eb', '{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","mode":"fixed","reason":"For a test"}', '01a2e12b-2af9-7375-a491-82854e1a8261', 7, 'c6803a12ede5554bc6c57018be7471d89a2db096e427f646f39923129ef2b538', 'f7b3e85a229929b361b97f708c3025091e1faafb6faacd2c8cf12e8232435dee'),
	(9, 9, '2027-01-04 14:47:12.393+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'user.create', 'user', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2b03-7c3e-a633-97d8864bc848', '{}', '01a2e12b-2b15-737d-b1bb-a834e8afb572', 7, '99570c0f01cada9c8cc994b8d7814b19d4424e8621c981a04c41f7b8dec470a0', 'fce4a046c7b28680e43afa21249f9ed6ff5002bfc6f899a001dca4022125a55c'),
	(10, 10, '2027-01-04 14:47:12.413+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'grant.create', 'grant', '01a2e12b-2b1d-7646-881f-467c18bf4492', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2b1a-7d59-a8f7-c5378bf0d42b', '{"capabilities":["approve_actions"],"grant_id":"01a2e12b-2b1d-7646-881f-467c18bf4492","level":"trigger","reason":"For a test","subject_id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","target_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"}', '01a2e12b-2b30-702b-8807-5dc1514a7b89', 9, '15d92e192f1f4b242c8ca1d715a09d79a59edf33f4cc27242d6cd4f6b672994b', '810763718df102f3f759f2bedebfa29734c9cafa9bedfb473b47c8901a7d7b73'),
	(11, 11, '2027-01-04 14:47:12.591+00', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'auth.login', 'user', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2b33-7142-ae09-c29fb236022f', '{"op":"enroll"}', '01a2e12b-2bd6-7179-b1e7-463a0eaf390d', 10, '1a73daeef6eae35f16378516550b7b1b1d4dc7526c27bfc09c0fbae99bc24fe5', '60e9b362e5ff5557eb51769cafa0710f595cabf6bcb0fb7901e079e0e4d94e63'),
	(12, 12, '2027-01-04 14:47:12.607+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'user.create', 'user', '01a2e12b-2bdf-7368-8140-5972f936d803', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2bde-707b-abb0-88d57ea9f779', '{}', '01a2e12b-2be1-71dd-b9e2-5dcd86b978cd', 10, '036d486bc9a10a9b6c34a3858ee851518c3a4419266fdb76e91509108c174534', 'f31c366f28ee7986e8a4f97c2159f8347c94ce85201a30734858d6107ddd6769'),
	(13, 13, '2027-01-04 14:47:12.62+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'grant.create', 'grant', '01a2e12b-2bec-71b9-9744-3dfba141d22f', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2beb-706e-aea1-435533519717', '{"capabilities":["approve_actions"],"grant_id":"01a2e12b-2bec-71b9-9744-3dfba141d22f","level":"trigger","reason":"For a test","subject_id":"01a2e12b-2bdf-7368-8140-5972f936d803","target_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"}', '01a2e12b-2bef-73cf-bcfd-899de1ffb562', 10, '68e5512a1e145c30e992f87a63119d3b19143c05a52db2fe588cfb9f3ffe9538', '723b1f3f53fcc55323376a74635ac68be1847b09b1ceadc5f39e0faa157f22e6'),
	(14, 14, '2027-01-04 14:47:12.928+00', '01a2e12b-2bdf-7368-8140-5972f936d803', 'auth.login', 'user', '01a2e12b-2bdf-7368-8140-5972f936d803', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2bf8-7b87-899e-20683886661c', '{"op":"enroll"}', '01a2e12b-2d23-7703-a5d4-d18b1ebe337c', 13, '08e5ca4a7ac068841e0651428f6e87a07d843ba15e8c76f0a5c3798ad4da08e1', 'd1e5f959a5811c9fce17150fa3ba9c59dbb6698b6dea3d9bec999b5cda421e7b'),
	(15, 15, '2027-01-04 14:47:12.948+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'user.create', 'user', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2d2a-73b0-96eb-f13a58b7b95f', '{}', '01a2e12b-2d38-7c6d-80b2-88ea398e0215', 14, '67c37f0a96a01b3c278c248dd408db2399bedafa2cbe601dd3225f492ddb43d9', 'd795afd48e9b87cfc142ea6a41808591b292ebb8b9dbe237fde3be8806fb7815'),
	(16, 16, '2027-01-04 14:47:12.967+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'grant.create', 'grant', '01a2e12b-2d47-7a8d-b466-3b4ba3309320', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2d41-7ab6-b2f6-beec7e5da084', '{"capabilities":["approve_actions"],"grant_id":"01a2e12b-2d47-7a8d-b466-3b4ba3309320","level":"trigger","reason":"For a test","subject_id":"01a2e12b-2d34-75d9-9005-59aaa99a294e","target_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"}', '01a2e12b-2d4a-70f9-97a2-3d3d5c109473', 14, 'eae3678e3df22b2d0829b967203f75a7fa4536ca10dda2cd61f1ab76663fec73', '8b1cefef5a6a1f6c6c7db4141cf1b5e0710017807c27d7e8c6c4bafddaf37bae'),
	(17, 17, '2027-01-04 14:47:13.215+00', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'auth.login', 'user', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2d54-7d94-aad0-f66a753c21f2', '{"op":"enroll"}', '01a2e12b-2e45-74b5-9f4b-c0a3a3b50917', 16, 'b5a1b965c832dba24a25ff63dd3068877b4c9175b94a126577eb0c39dabb661d', 'c18a9afb98a0c4532fe728e22a534b7e2fd62bf5dc351e67819da984af4c8ada'),
	(18, 18, '2027-01-04 14:47:13.234+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'user.disable', 'user', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2e4c-78c2-8fe8-6bc1555a0b5b', '{"reason":"For a test"}', '01a2e12b-2e5e-78dc-8192-efd60c24539e', 17, 'b63c1b8ee04edbef16022435645c07207966fef06ba7136e94fa349dbf37c1ca', '1c53995f4d9e4864363159b4bf60b4c13c54c588af44d56aa2e2d74c65f165c4'),
	(19, 19, '2027-01-04 14:47:13.257+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'channel.create', 'channel', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2e62-703e-9e06-0f8149d67d07', '{}', '01a2e12b-2e74-7f19-8c81-adfdd69b5fb7', 17, 'c78ac523b25e5acadaae4d8d8ddbfa92f34246bf5c2961f46becf354c9368f3c', '7b064642f2078ad37f91c17c48d56c382eb7ca62a4aecdda33159930794339b5'),
	(20, 20, '2027-01-04 14:47:13.423+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'channel.create', 'channel', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2f08-7ca1-bd34-f49352c2e3f0', '{}', '01a2e12b-2f1b-7f0e-9055-07d970e6d017', 19, '9aafcd33394dfe5becf0d39d1c3a4b4862cb301da0866ac63f229ae3dd577444', '060e289ef8d617c360c460b30a689f4fa72f9bf0e0ea2a0e6f6edf066a23ab50'),
	(21, 21, '2027-01-04 14:47:13.555+00', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'interaction.create', 'component', '01a2e12b-2f7a-74a1-b97c-f47f429fcac2', 'deny', 'own_run', 1, '{four-eyes}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2f8f-7815-bdd5-26abb25f1b17', '{}', '01a2e12b-2f9a-707e-bddb-fca8ab82be59', 20, 'fa2acd7d5f405cebbd0ed2fe499a500e3dbd4fff0f3329b124cb403645b868cf', '8a867937e6389d4ba36d0d4769417d24bbe6ae47e31ff87b0c873774b5fa9bec'),
	(22, 22, '2027-01-04 14:47:13.57+00', '01a2e12b-2bdf-7368-8140-5972f936d803', 'interaction.create', 'component', '01a2e12b-2f7a-74a1-b97c-f47f429fcac2', 'allow', '', 1, '{catalogued-actions,audit-approvals}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2fa0-7b67-8580-e6ec60e94830', '{"choice":"once","component_type":"button","interaction_id":"01a2e12b-2fa7-7d28-a6b2-b397680c32a2","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","required_capability":"approve_actions","restricted_to":"any","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5"}', '01a2e12b-2fa8-7192-a8c7-963c5d90fa7d', 20, '8a7ebe8b4804c60a278f2cd952936106c1ed3ce9c24bc112864077aeba42d438', 'f24dae087b7da47daee4604501a5656933904562824d6a478d2495159cef4d36'),
	(23, 23, '2027-01-04 14:47:13.596+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'audit.verify', 'instance', NULL, 'allow', '', 1, '{catalogued-actions,audit-administration}', '92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b', '01a2e12b-2fbc-75d9-bd85-755abbb7d1e9', '{}', '01a2e12b-2fdb-724f-a0d8-b0478240c6d5', 22, '9385623a2a78a716639f25be45ceb165d832454c665d25d0972218a4f8d21317', 'f865e9387d8c4e2cd7e0dcfe913f73f3143456e01d8fc1edaafd2cd9f170e82f');
INSERT INTO public.channel_settings VALUES
	('01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '', true, false, false, false, 1),
	('01a2e12b-2f0f-7d83-b25f-9a4008740edf', '', true, false, false, false, 1);
INSERT INTO public.channels VALUES
	('01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'text', 'General', '{}', 'inherit', NULL, false, '01a2e12b-2e6a-7625-93f5-cde607abdda6', NULL, NULL, '2027-01-04 14:47:13.257+00', 1),
	('01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'text', 'Escalations', '{}', 'inherit', NULL, false, '01a2e12b-2f0f-7d84-a24b-651db3329d99', NULL, NULL, '2027-01-04 14:47:13.423+00', 1);
INSERT INTO public.components VALUES
	('01a2e12b-2ee3-7096-b294-37e755a0cdaf', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', 1, 'once', 'button', '{"label":"Allow once","style":"primary","value":"once"}', true, 'approve_actions', 'any', 'active', NULL, NULL, '2027-01-05 14:47:13.379+00', 1),
	('01a2e12b-2ee3-75bd-a9de-7df9bf7563b4', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', 2, 'session', 'button', '{"label":"Allow for this session","style":"secondary","value":"session"}', true, 'approve_actions', 'run_starter', 'active', NULL, NULL, '2027-01-05 14:47:13.379+00', 1),
	('01a2e12b-2ee3-75e5-866a-a152fe4602dd', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', 3, 'always', 'button', '{"label":"Always allow","style":"secondary","value":"always"}', true, 'approve_actions', 'owner', 'active', NULL, NULL, '2027-01-05 14:47:13.379+00', 1),
	('01a2e12b-2ee3-75fd-9509-78bdff34e2f2', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', 4, 'deny', 'button', '{"label":"Deny","style":"danger","value":"deny"}', true, NULL, 'run_starter', 'active', NULL, NULL, '2027-01-05 14:47:13.379+00', 1),
	('01a2e12b-2f7a-74a1-b97c-f47f429fcac2', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', 1, 'once', 'button', '{"label":"Allow once","style":"primary","value":"once"}', true, 'approve_actions', 'any', 'used', '01a2e12b-2bdf-7368-8140-5972f936d803', '2027-01-04 14:47:13.57+00', '2027-01-05 14:47:13.53+00', 2),
	('01a2e12b-2f7a-7549-be8b-93e468ebe337', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', 2, 'session', 'button', '{"label":"Allow for this session","style":"secondary","value":"session"}', true, 'approve_actions', 'run_starter', 'disabled', NULL, NULL, '2027-01-05 14:47:13.53+00', 2),
	('01a2e12b-2f7a-756c-a6a2-e198236e3a1e', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', 3, 'always', 'button', '{"label":"Always allow","style":"secondary","value":"always"}', true, 'approve_actions', 'owner', 'disabled', NULL, NULL, '2027-01-05 14:47:13.53+00', 2),
	('01a2e12b-2f7a-7588-9b86-dccdc9ce5301', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', 4, 'deny', 'button', '{"label":"Deny","style":"danger","value":"deny"}', true, NULL, 'run_starter', 'disabled', NULL, NULL, '2027-01-05 14:47:13.53+00', 2);
INSERT INTO public.credentials VALUES
	('01a2e12b-299b-7629-8281-b971828176bf', 'session', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'bbf8517bc3fb48f0e35f45fbbe7bc9f238ac23c38140b794950a1f5e393c0ac2', '', '2027-01-04 14:47:12.073+00', '2027-02-03 14:47:11.996+00', NULL, '2027-01-04 14:47:11.996+00'),
	('01a2e12b-2a1c-7087-820d-7f551f11d827', 'token', '01a2e12b-29e8-7525-be47-8222510d5c37', '4f471ceb741f0679b64ec20b2f58810527682b5d173c51ce504a6825b37011c3', 'runtime', NULL, NULL, NULL, '2027-01-04 14:47:12.155+00'),
	('01a2e12b-2bd6-70b0-bf0f-18b93c7a6866', 'session', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '372710daea9cf7504d71227b467b4602ab26f1610c276196addc170f28c9cf56', '', NULL, '2027-02-03 14:47:12.591+00', NULL, '2027-01-04 14:47:12.591+00'),
	('01a2e12b-2d23-7647-9a4a-1c1a4007bae7', 'session', '01a2e12b-2bdf-7368-8140-5972f936d803', 'c3d5ca792052d3213a6d944bb11a72d878b0b82d7cff540671692438d762c1ee', '', NULL, '2027-02-03 14:47:12.928+00', NULL, '2027-01-04 14:47:12.928+00'),
	('01a2e12b-2e45-737d-916d-66dbb2a7e663', 'session', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'c2472dc5e34dee7479b8c4ab3d4d00f9243c3477a7e08349a07e68d48b339111', '', NULL, '2027-02-03 14:47:13.215+00', NULL, '2027-01-04 14:47:13.215+00');
INSERT INTO public.deliveries OVERRIDING SYSTEM VALUE VALUES
	(1, '01a2e12b-2e8d-7d16-9129-f0dc6dec3cc6', 'agent.invocation', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2e6a-7625-93f5-cde607abdda6', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', '{"person_id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","credential":"session","mentioned":true}', '01a2e12b-2e8d-7b72-976e-265c8723326f', NULL, 'used', false, 1, 0, NULL, '2027-01-04 14:48:13+00'),
	(2, '01a2e12b-2f2d-7503-be82-4c7a91688a40', 'agent.invocation', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', '{"person_id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","credential":"session","mentioned":true}', '01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', NULL, 'used', false, 1, 0, NULL, '2027-01-04 14:48:13+00'),
	(3, '01a2e12b-2fa8-7016-879d-9da45ec9c7a4', 'interaction.created', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', '{"person_id":"01a2e12b-2bdf-7368-8140-5972f936d803","credential":"session","mentioned":true,"component_id":"01a2e12b-2f7a-74a1-b97c-f47f429fcac2","choice":"once"}', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2fa7-7d28-a6b2-b397680c32a2', 'queued', true, 0, 0, '2027-01-04 14:47:13.57+00', NULL);
INSERT INTO public.denial_windows VALUES
	('636768f77d2b64763a1654abaf67f765a044dfa7d020509238f69279016410b6', '{"action":"interaction.create","actor_id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","correlation_id":"01a2e12b-2f8f-7815-bdd5-26abb25f1b17","count":1,"decision":"deny","deny_reason":"own_run","details":{},"occurred_at":"2027-01-04T14:47:13.555Z","policy_digest":"92cd31a00bd25c999bae7125083db341babb4f51f5c05cca491f23d7fa43516b","policy_ids":["four-eyes"],"resource":{"id":"01a2e12b-2f7a-74a1-b97c-f47f429fcac2","kind":"component"},"seq":0}', 'dbb1927539d10977f0cf1cc9bdd08eff58784cf925eb15189023b3b48dc8afec', 0, '2027-01-04 14:48:13.561+00');
INSERT INTO public.event_log VALUES
	(true, 30, 0);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES
	(1, '01a2e12b-25e7-794a-beaa-c7ee6acad733', 1, '2027-01-04 14:47:11.057+00', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', NULL, NULL, NULL, NULL, NULL, '{"correlation_id":"01a2e12b-2595-77b2-a469-b8ce5f018f09","id":"01a2e12b-25e7-794a-beaa-c7ee6acad733","occurred_at":"2027-01-04T14:47:11.057Z","payload":null,"resource":{"id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"ownership_changed","permission_version":4,"principal_id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5"}'),
	(2, '01a2e12b-2a97-7edc-a581-71915a63a298', 2, '2027-01-04 14:47:12.204+00', '01a2e12b-2a5c-7305-a587-03c41201ad1c', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2a23-7d4b-a811-74faa844a2bd","id":"01a2e12b-2a97-7edc-a581-71915a63a298","occurred_at":"2027-01-04T14:47:12.204Z","payload":null,"resource":{"id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","kind":"space","version":1},"scope":{"space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"},"seq":0,"type":"space.created"}', '{"space":{"created_at":"2027-01-04T14:47:12.204Z","id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","labels":[],"name":"Support","operator":{"mode":"none"},"version":1}}'),
	(3, '01a2e12b-2af7-7e12-a2ce-75680a70cb2d', 3, '2027-01-04 14:47:12.357+00', '01a2e12b-2a5c-7305-a587-03c41201ad1c', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2a9e-73a9-b0c0-a1a6e30790eb","id":"01a2e12b-2af7-7e12-a2ce-75680a70cb2d","occurred_at":"2027-01-04T14:47:12.357Z","payload":null,"resource":{"id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","kind":"space","version":2},"scope":{"space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"},"seq":0,"type":"space.updated"}', '{"space":{"created_at":"2027-01-04T14:47:12.204Z","id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","labels":[],"name":"Support","operator":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","mode":"fixed"},"version":2}}'),
	(4, '01a2e12b-2af7-7e77-bb74-9cd152531506', 4, '2027-01-04 14:47:12.357+00', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2a9e-73a9-b0c0-a1a6e30790eb","id":"01a2e12b-2af7-7e77-bb74-9cd152531506","occurred_at":"2027-01-04T14:47:12.357Z","payload":null,"resource":{"id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"operator_changed","permission_version":9,"principal_id":"01a2e12b-29e8-7525-be47-8222510d5c37"}'),
	(5, '01a2e12b-2b2f-7471-80ff-9f26080214de', 5, '2027-01-04 14:47:12.413+00', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2b1a-7d59-a8f7-c5378bf0d42b","id":"01a2e12b-2b2f-7471-80ff-9f26080214de","occurred_at":"2027-01-04T14:47:12.413Z","payload":null,"resource":{"id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"grant_added","grant_id":"01a2e12b-2b1d-7646-881f-467c18bf4492","permission_version":14,"principal_id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26"}'),
	(6, '01a2e12b-2bed-7a48-9b3e-840bcefd7a29', 6, '2027-01-04 14:47:12.62+00', '01a2e12b-2bdf-7368-8140-5972f936d803', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2beb-706e-aea1-435533519717","id":"01a2e12b-2bed-7a48-9b3e-840bcefd7a29","occurred_at":"2027-01-04T14:47:12.620Z","payload":null,"resource":{"id":"01a2e12b-2bdf-7368-8140-5972f936d803","kind":"user"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"grant_added","grant_id":"01a2e12b-2bec-71b9-9744-3dfba141d22f","permission_version":18,"principal_id":"01a2e12b-2bdf-7368-8140-5972f936d803"}'),
	(7, '01a2e12b-2d49-7511-ae2c-2e8889bd4cb7', 7, '2027-01-04 14:47:12.967+00', '01a2e12b-2d34-75d9-9005-59aaa99a294e', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2d41-7ab6-b2f6-beec7e5da084","id":"01a2e12b-2d49-7511-ae2c-2e8889bd4cb7","occurred_at":"2027-01-04T14:47:12.967Z","payload":null,"resource":{"id":"01a2e12b-2d34-75d9-9005-59aaa99a294e","kind":"user"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"grant_added","grant_id":"01a2e12b-2d47-7a8d-b466-3b4ba3309320","permission_version":22,"principal_id":"01a2e12b-2d34-75d9-9005-59aaa99a294e"}'),
	(8, '01a2e12b-2e56-7d23-b197-5d9f8f790f7a', 8, '2027-01-04 14:47:13.234+00', '01a2e12b-2d34-75d9-9005-59aaa99a294e', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2e4c-78c2-8fe8-6bc1555a0b5b","id":"01a2e12b-2e56-7d23-b197-5d9f8f790f7a","occurred_at":"2027-01-04T14:47:13.234Z","payload":null,"resource":{"id":"01a2e12b-2d34-75d9-9005-59aaa99a294e","kind":"user"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"status_changed","permission_version":25,"principal_id":"01a2e12b-2d34-75d9-9005-59aaa99a294e"}'),
	(9, '01a2e12b-2e6d-7986-a9d0-184ee8546576', 9, '2027-01-04 14:47:13.257+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2e62-703e-9e06-0f8149d67d07","id":"01a2e12b-2e6d-7986-a9d0-184ee8546576","occurred_at":"2027-01-04T14:47:13.257Z","payload":null,"resource":{"id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","kind":"channel","version":1},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"},"seq":0,"type":"channel.created"}', '{"channel":{"created_at":"2027-01-04T14:47:13.257Z","effective_operator_id":"01a2e12b-29e8-7525-be47-8222510d5c37","id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","kind":"text","labels":[],"main_thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","name":"General","operator":{"mode":"inherit"},"read_only":false,"settings_version":1,"space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","version":1}}'),
	(10, '01a2e12b-2e6d-79dd-8731-2debe6055466', 10, '2027-01-04 14:47:13.257+00', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2e62-703e-9e06-0f8149d67d07","id":"01a2e12b-2e6d-79dd-8731-2debe6055466","occurred_at":"2027-01-04T14:47:13.257Z","payload":null,"resource":{"id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"operator_changed","permission_version":25,"principal_id":"01a2e12b-29e8-7525-be47-8222510d5c37"}'),
	(11, '01a2e12b-2e8d-7c52-829e-3509edb611cc', 11, '2027-01-04 14:47:13.292+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, '01a2e12b-2e8d-7b72-976e-265c8723326f', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2e7e-7157-9464-83636eb917f7","id":"01a2e12b-2e8d-7c52-829e-3509edb611cc","occurred_at":"2027-01-04T14:47:13.292Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"message","version":1},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"message.created"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2e7d-7e0a-99f2-6b5e8c64245e","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"text","origin":"human","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","thread_seq":1,"trigger_state":"received","triggered_run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","version":1}}'),
	(12, '01a2e12b-2e8d-7ce8-8c31-a665d8ccfa89', 12, '2027-01-04 14:47:13.292+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2e7e-7157-9464-83636eb917f7","id":"01a2e12b-2e8d-7ce8-8c31-a665d8ccfa89","occurred_at":"2027-01-04T14:47:13.292Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","kind":"run","version":1},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","state":"queued","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2e8d-7b72-976e-265c8723326f","version":1}}'),
	(13, '01a2e12b-2e8d-7d16-9129-f0dc6dec3cc6', 13, '2027-01-04 14:47:13.292+00', NULL, '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, NULL, NULL, '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2e7e-7157-9464-83636eb917f7","id":"01a2e12b-2e8d-7d16-9129-f0dc6dec3cc6","occurred_at":"2027-01-04T14:47:13.292Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","kind":"run"},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"agent.invocation"}', '{"message_id":"01a2e12b-2e8d-7b72-976e-265c8723326f","run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","trigger_kind":"message","triggered_by":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"}}'),
	(14, '01a2e12b-2eb3-77b8-bff9-5a2c45a264a8', 14, '2027-01-04 14:47:13.324+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, '01a2e12b-2e8d-7b72-976e-265c8723326f', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"correlation_id":"01a2e12b-2ea6-75a3-8de3-f189aa2406c7","id":"01a2e12b-2eb3-77b8-bff9-5a2c45a264a8","occurred_at":"2027-01-04T14:47:13.324Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"message","version":2},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"message.updated"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2e7d-7e0a-99f2-6b5e8c64245e","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"text","origin":"human","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","thread_seq":1,"trigger_state":"queued","triggered_run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","version":2}}'),
	(15, '01a2e12b-2ec6-7502-b10a-62865e6ad1d1', 15, '2027-01-04 14:47:13.342+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2ebc-7458-baa1-9b9b08577a1d","id":"01a2e12b-2ec6-7502-b10a-62865e6ad1d1","occurred_at":"2027-01-04T14:47:13.342Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","kind":"run","version":2},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","state":"running","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2e8d-7b72-976e-265c8723326f","version":2}}'),
	(17, '01a2e12b-2ee4-7e7c-b9f2-3c8c328ad8f9', 17, '2027-01-04 14:47:13.379+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2ed6-78fd-9586-73bbffa886d8","id":"01a2e12b-2ee4-7e7c-b9f2-3c8c328ad8f9","occurred_at":"2027-01-04T14:47:13.379Z","payload":null,"resource":{"id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","kind":"message","version":1},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"message.created"}', '{"message":{"author":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"client_msg_id":"01a2e12b-2ed6-7554-8a94-40f4c9e398d1","components":[{"custom_id":"once","definition":{"label":"Allow once","style":"primary","value":"once"},"expires_at":"2027-01-05T14:47:13.379Z","id":"01a2e12b-2ee3-7096-b294-37e755a0cdaf","message_id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","position":1,"required_capability":"approve_actions","restricted_to":"any","run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"session","definition":{"label":"Allow for this session","style":"secondary","value":"session"},"expires_at":"2027-01-05T14:47:13.379Z","id":"01a2e12b-2ee3-75bd-a9de-7df9bf7563b4","message_id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","position":2,"required_capability":"approve_actions","restricted_to":"run_starter","run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"always","definition":{"label":"Always allow","style":"secondary","value":"always"},"expires_at":"2027-01-05T14:47:13.379Z","id":"01a2e12b-2ee3-75e5-866a-a152fe4602dd","message_id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","position":3,"required_capability":"approve_actions","restricted_to":"owner","run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"deny","definition":{"label":"Deny","style":"danger","value":"deny"},"expires_at":"2027-01-05T14:47:13.379Z","id":"01a2e12b-2ee3-75fd-9509-78bdff34e2f2","message_id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","position":4,"restricted_to":"run_starter","run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","single_use":true,"state":"active","type":"button","version":1}],"content_md":"Refund order 1042?","created_at":"2027-01-04T14:47:13.379Z","id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d","kind":"card","origin":"agent","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","thread_seq":2,"version":1}}'),
	(16, '01a2e12b-2eca-72ab-9ac2-97bbdcffb282', 16, '2027-01-04 14:47:13.342+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, '01a2e12b-2e8d-7b72-976e-265c8723326f', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2ebc-7458-baa1-9b9b08577a1d","id":"01a2e12b-2eca-72ab-9ac2-97bbdcffb282","occurred_at":"2027-01-04T14:47:13.342Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"message","version":3},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"message.updated"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2e7d-7e0a-99f2-6b5e8c64245e","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b72-976e-265c8723326f","kind":"text","origin":"human","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","thread_seq":1,"trigger_state":"working","triggered_run_id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","version":3}}'),
	(18, '01a2e12b-2efd-73f7-ad5e-56ee7b5d4755', 18, '2027-01-04 14:47:13.404+00', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2e6a-7625-93f5-cde607abdda6', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2ef1-77e2-9e1a-975aafaf26e0","id":"01a2e12b-2efd-73f7-ad5e-56ee7b5d4755","occurred_at":"2027-01-04T14:47:13.404Z","payload":null,"resource":{"id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","kind":"run","version":3},"scope":{"channel_id":"01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.292Z","id":"01a2e12b-2e8d-7b78-87b0-feb52adc0a4e","state":"waiting_input","thread_id":"01a2e12b-2e6a-7625-93f5-cde607abdda6","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2e8d-7b72-976e-265c8723326f","version":3,"waiting_on_message_id":"01a2e12b-2ee4-7d0f-942c-fc28015cda3d"}}'),
	(22, '01a2e12b-2f2d-74df-bf13-2bd1b18ad4d9', 22, '2027-01-04 14:47:13.452+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2f25-71e9-a50f-ea5bd5e590da","id":"01a2e12b-2f2d-74df-bf13-2bd1b18ad4d9","occurred_at":"2027-01-04T14:47:13.452Z","payload":null,"resource":{"id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","kind":"run","version":1},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","state":"queued","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","version":1}}'),
	(23, '01a2e12b-2f2d-7503-be82-4c7a91688a40', 23, '2027-01-04 14:47:13.452+00', NULL, '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, NULL, NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2f25-71e9-a50f-ea5bd5e590da","id":"01a2e12b-2f2d-7503-be82-4c7a91688a40","occurred_at":"2027-01-04T14:47:13.452Z","payload":null,"resource":{"id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","kind":"run"},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"agent.invocation"}', '{"message_id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","trigger_kind":"message","triggered_by":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"}}'),
	(26, '01a2e12b-2f63-71d7-afa7-04520442be1d', 26, '2027-01-04 14:47:13.502+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, '01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2f58-71ab-8854-62a1cda5923e","id":"01a2e12b-2f63-71d7-afa7-04520442be1d","occurred_at":"2027-01-04T14:47:13.502Z","payload":null,"resource":{"id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"message","version":3},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"message.updated"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2f24-7e86-bf10-50d2777774ce","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"text","origin":"human","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","thread_seq":1,"trigger_state":"working","triggered_run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","version":3}}'),
	(19, '01a2e12b-2f15-7501-964c-6293b4b67cbb', 19, '2027-01-04 14:47:13.423+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2f08-7ca1-bd34-f49352c2e3f0","id":"01a2e12b-2f15-7501-964c-6293b4b67cbb","occurred_at":"2027-01-04T14:47:13.423Z","payload":null,"resource":{"id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","kind":"channel","version":1},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c"},"seq":0,"type":"channel.created"}', '{"channel":{"created_at":"2027-01-04T14:47:13.423Z","effective_operator_id":"01a2e12b-29e8-7525-be47-8222510d5c37","id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","kind":"text","labels":[],"main_thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","name":"Escalations","operator":{"mode":"inherit"},"read_only":false,"settings_version":1,"space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","version":1}}'),
	(20, '01a2e12b-2f15-755a-938a-dfb1356e43ed', 20, '2027-01-04 14:47:13.423+00', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, NULL, NULL, NULL, NULL, '{"actor":{"display_name":"owner","handle":"owner","id":"01a2e12b-25d1-7a13-97f5-bc1052737cb5","kind":"user"},"correlation_id":"01a2e12b-2f08-7ca1-bd34-f49352c2e3f0","id":"01a2e12b-2f15-755a-938a-dfb1356e43ed","occurred_at":"2027-01-04T14:47:13.423Z","payload":null,"resource":{"id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"scope":{},"seq":0,"type":"access.changed"}', '{"cause":"operator_changed","permission_version":25,"principal_id":"01a2e12b-29e8-7525-be47-8222510d5c37"}'),
	(21, '01a2e12b-2f2d-7488-aff1-50e15e274b01', 21, '2027-01-04 14:47:13.452+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, '01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"correlation_id":"01a2e12b-2f25-71e9-a50f-ea5bd5e590da","id":"01a2e12b-2f2d-7488-aff1-50e15e274b01","occurred_at":"2027-01-04T14:47:13.452Z","payload":null,"resource":{"id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"message","version":1},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"message.created"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2f24-7e86-bf10-50d2777774ce","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"text","origin":"human","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","thread_seq":1,"trigger_state":"received","triggered_run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","version":1}}'),
	(24, '01a2e12b-2f48-71b0-8d21-923cf8bb4c31', 24, '2027-01-04 14:47:13.477+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, '01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"correlation_id":"01a2e12b-2f44-76be-a79d-8be48d2d7355","id":"01a2e12b-2f48-71b0-8d21-923cf8bb4c31","occurred_at":"2027-01-04T14:47:13.477Z","payload":null,"resource":{"id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"message","version":2},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"message.updated"}', '{"message":{"author":{"display_name":"alex","handle":"alex","id":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","kind":"user"},"client_msg_id":"01a2e12b-2f24-7e86-bf10-50d2777774ce","components":[],"content_md":"<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","kind":"text","origin":"human","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","thread_seq":1,"trigger_state":"queued","triggered_run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","version":2}}'),
	(25, '01a2e12b-2f5f-72b9-a08d-2ee2cd8351ae', 25, '2027-01-04 14:47:13.502+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2f58-71ab-8854-62a1cda5923e","id":"01a2e12b-2f5f-72b9-a08d-2ee2cd8351ae","occurred_at":"2027-01-04T14:47:13.502Z","payload":null,"resource":{"id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","kind":"run","version":2},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","state":"running","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","version":2}}'),
	(27, '01a2e12b-2f7a-7e50-a45f-c9998a526a40', 27, '2027-01-04 14:47:13.53+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2f73-7c94-aae2-a440e55553af","id":"01a2e12b-2f7a-7e50-a45f-c9998a526a40","occurred_at":"2027-01-04T14:47:13.530Z","payload":null,"resource":{"id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","kind":"message","version":1},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"message.created"}', '{"message":{"author":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"client_msg_id":"01a2e12b-2f72-7bb0-a32b-8f3f9be352d9","components":[{"custom_id":"once","definition":{"label":"Allow once","style":"primary","value":"once"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-74a1-b97c-f47f429fcac2","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":1,"required_capability":"approve_actions","restricted_to":"any","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"session","definition":{"label":"Allow for this session","style":"secondary","value":"session"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-7549-be8b-93e468ebe337","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":2,"required_capability":"approve_actions","restricted_to":"run_starter","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"always","definition":{"label":"Always allow","style":"secondary","value":"always"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-756c-a6a2-e198236e3a1e","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":3,"required_capability":"approve_actions","restricted_to":"owner","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"active","type":"button","version":1},{"custom_id":"deny","definition":{"label":"Deny","style":"danger","value":"deny"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-7588-9b86-dccdc9ce5301","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":4,"restricted_to":"run_starter","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"active","type":"button","version":1}],"content_md":"Refund order 1042?","created_at":"2027-01-04T14:47:13.530Z","id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","kind":"card","origin":"agent","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","thread_seq":2,"version":1}}'),
	(28, '01a2e12b-2f87-79bf-9fe0-e5bebdd095c3', 28, '2027-01-04 14:47:13.541+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, NULL, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"correlation_id":"01a2e12b-2f83-75f7-8fce-7d8a2d8928f1","id":"01a2e12b-2f87-79bf-9fe0-e5bebdd095c3","occurred_at":"2027-01-04T14:47:13.541Z","payload":null,"resource":{"id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","kind":"run","version":3},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"run.state_changed"}', '{"run":{"agent_id":"01a2e12b-29e8-7525-be47-8222510d5c37","created_at":"2027-01-04T14:47:13.452Z","id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","state":"waiting_input","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","trigger_kind":"message","triggered_by":"01a2e12b-2b0a-74c6-bec6-37ea393f6a26","triggering_message_id":"01a2e12b-2f2d-7437-bae8-d28c7c8fa72c","version":3,"waiting_on_message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a"}}'),
	(29, '01a2e12b-2fa8-709b-9ffe-884641e9d6b8', 29, '2027-01-04 14:47:13.57+00', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', NULL, '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"sam","handle":"sam","id":"01a2e12b-2bdf-7368-8140-5972f936d803","kind":"user"},"correlation_id":"01a2e12b-2fa0-7b67-8580-e6ec60e94830","id":"01a2e12b-2fa8-709b-9ffe-884641e9d6b8","occurred_at":"2027-01-04T14:47:13.570Z","payload":null,"resource":{"id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","kind":"message","version":2},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"message.updated"}', '{"message":{"author":{"display_name":"Pilot","handle":"pilot","id":"01a2e12b-29e8-7525-be47-8222510d5c37","kind":"agent"},"client_msg_id":"01a2e12b-2f72-7bb0-a32b-8f3f9be352d9","components":[{"custom_id":"once","definition":{"label":"Allow once","style":"primary","value":"once"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-74a1-b97c-f47f429fcac2","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":1,"required_capability":"approve_actions","restricted_to":"any","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"used","type":"button","used_at":"2027-01-04T14:47:13.570Z","used_by":"01a2e12b-2bdf-7368-8140-5972f936d803","version":2},{"custom_id":"session","definition":{"label":"Allow for this session","style":"secondary","value":"session"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-7549-be8b-93e468ebe337","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":2,"required_capability":"approve_actions","restricted_to":"run_starter","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"disabled","type":"button","version":2},{"custom_id":"always","definition":{"label":"Always allow","style":"secondary","value":"always"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-756c-a6a2-e198236e3a1e","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":3,"required_capability":"approve_actions","restricted_to":"owner","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"disabled","type":"button","version":2},{"custom_id":"deny","definition":{"label":"Deny","style":"danger","value":"deny"},"expires_at":"2027-01-05T14:47:13.530Z","id":"01a2e12b-2f7a-7588-9b86-dccdc9ce5301","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","position":4,"restricted_to":"run_starter","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","single_use":true,"state":"disabled","type":"button","version":2}],"content_md":"Refund order 1042?","created_at":"2027-01-04T14:47:13.530Z","id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","kind":"card","origin":"agent","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","thread_seq":2,"version":2}}'),
	(30, '01a2e12b-2fa8-7016-879d-9da45ec9c7a4', 30, '2027-01-04 14:47:13.57+00', NULL, '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', NULL, NULL, '01a2e12b-2f0f-7d84-a24b-651db3329d99', '{"actor":{"display_name":"sam","handle":"sam","id":"01a2e12b-2bdf-7368-8140-5972f936d803","kind":"user"},"correlation_id":"01a2e12b-2fa0-7b67-8580-e6ec60e94830","id":"01a2e12b-2fa8-7016-879d-9da45ec9c7a4","occurred_at":"2027-01-04T14:47:13.570Z","payload":null,"resource":{"id":"01a2e12b-2fa7-7d28-a6b2-b397680c32a2","kind":"interaction"},"scope":{"channel_id":"01a2e12b-2f0f-7d83-b25f-9a4008740edf","space_id":"01a2e12b-2a5c-7305-a587-03c41201ad1c","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99"},"seq":0,"type":"interaction.created"}', '{"interaction":{"client_interaction_id":"01a2e12b-2fa0-7077-bcbc-a41fcddabc67","component_id":"01a2e12b-2f7a-74a1-b97c-f47f429fcac2","created_at":"2027-01-04T14:47:13.570Z","custom_id":"once","id":"01a2e12b-2fa7-7d28-a6b2-b397680c32a2","message_id":"01a2e12b-2f7a-7d1b-956a-a105e6fbd68a","principal":{"display_name":"sam","handle":"sam","id":"01a2e12b-2bdf-7368-8140-5972f936d803","kind":"user"},"principal_id":"01a2e12b-2bdf-7368-8140-5972f936d803","run_id":"01a2e12b-2f2d-743c-8a75-c2a835077fe5","state":"received","thread_id":"01a2e12b-2f0f-7d84-a24b-651db3329d99","updated_at":"2027-01-04T14:47:13.570Z","values":{}}}');
INSERT INTO public.fact_changes OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-04 14:47:10.469342+00', 'rules', '{}'),
	(2, '2027-01-04 14:47:10.960353+00', 'signing_key', '{01a2e12b-2563-7053-a3cc-acb73ca79797}'),
	(3, '2027-01-04 14:47:11.059075+00', 'principal', '{01a2e12b-25d1-7a13-97f5-bc1052737cb5}'),
	(4, '2027-01-04 14:47:11.0776+00', 'principal', '{01a2e12b-25d1-7a13-97f5-bc1052737cb5}'),
	(5, '2027-01-04 14:47:11.484571+00', 'rules', '{01a2e12b-2773-77a7-8b78-9627371eb56e}'),
	(6, '2027-01-04 14:47:12.013061+00', 'principal', '{01a2e12b-25d1-7a13-97f5-bc1052737cb5}'),
	(7, '2027-01-04 14:47:12.032028+00', 'credential', '{01a2e12b-299b-7629-8281-b971828176bf}'),
	(8, '2027-01-04 14:47:12.083193+00', 'credential', '{01a2e12b-299b-7629-8281-b971828176bf}'),
	(9, '2027-01-04 14:47:12.105037+00', 'principal', '{01a2e12b-29e8-7525-be47-8222510d5c37}'),
	(10, '2027-01-04 14:47:12.159914+00', 'credential', '{01a2e12b-2a1c-7087-820d-7f551f11d827}'),
	(11, '2027-01-04 14:47:12.250899+00', 'space', '{01a2e12b-2a5c-7305-a587-03c41201ad1c}'),
	(12, '2027-01-04 14:47:12.363195+00', 'space', '{01a2e12b-2a5c-7305-a587-03c41201ad1c}'),
	(13, '2027-01-04 14:47:12.395159+00', 'principal', '{01a2e12b-2b0a-74c6-bec6-37ea393f6a26}'),
	(14, '2027-01-04 14:47:12.42091+00', 'grant', '{01a2e12b-2b1d-7646-881f-467c18bf4492}'),
	(15, '2027-01-04 14:47:12.594091+00', 'principal', '{01a2e12b-2b0a-74c6-bec6-37ea393f6a26}'),
	(16, '2027-01-04 14:47:12.598781+00', 'credential', '{01a2e12b-2bd6-70b0-bf0f-18b93c7a6866}'),
	(17, '2027-01-04 14:47:12.607613+00', 'principal', '{01a2e12b-2bdf-7368-8140-5972f936d803}'),
	(18, '2027-01-04 14:47:12.620972+00', 'grant', '{01a2e12b-2bec-71b9-9744-3dfba141d22f}'),
	(19, '2027-01-04 14:47:12.929103+00', 'principal', '{01a2e12b-2bdf-7368-8140-5972f936d803}'),
	(20, '2027-01-04 14:47:12.931766+00', 'credential', '{01a2e12b-2d23-7647-9a4a-1c1a4007bae7}'),
	(21, '2027-01-04 14:47:12.951778+00', 'principal', '{01a2e12b-2d34-75d9-9005-59aaa99a294e}'),
	(22, '2027-01-04 14:47:12.968951+00', 'grant', '{01a2e12b-2d47-7a8d-b466-3b4ba3309320}'),
	(23, '2027-01-04 14:47:13.218326+00', 'principal', '{01a2e12b-2d34-75d9-9005-59aaa99a294e}'),
	(24, '2027-01-04 14:47:13.223804+00', 'credential', '{01a2e12b-2e45-737d-916d-66dbb2a7e663}'),
	(25, '2027-01-04 14:47:13.238388+00', 'principal', '{01a2e12b-2d34-75d9-9005-59aaa99a294e}'),
	(26, '2027-01-04 14:47:13.260442+00', 'channel', '{01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf}'),
	(27, '2027-01-04 14:47:13.26084+00', 'channel', '{01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf}'),
	(28, '2027-01-04 14:47:13.424386+00', 'channel', '{01a2e12b-2f0f-7d83-b25f-9a4008740edf}'),
	(29, '2027-01-04 14:47:13.424544+00', 'channel', '{01a2e12b-2f0f-7d83-b25f-9a4008740edf}');
INSERT INTO public.goose_db_version VALUES
	(1, 0, true, '2027-01-04 14:47:10.217477'),
	(2, 1, true, '2027-01-04 14:47:10.23556'),
	(3, 2, true, '2027-01-04 14:47:10.449286'),
	(4, 3, true, '2027-01-04 14:47:10.478013'),
	(5, 4, true, '2027-01-04 14:47:10.652053');
INSERT INTO public.grants VALUES
	('01a2e12b-2b1d-7646-881f-467c18bf4492', 'user', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'space', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'trigger', '{approve_actions}', NULL, false, 'For a test', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', '2027-01-04 14:47:12.413+00', NULL, NULL, NULL),
	('01a2e12b-2bec-71b9-9744-3dfba141d22f', 'user', '01a2e12b-2bdf-7368-8140-5972f936d803', 'space', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'trigger', '{approve_actions}', NULL, false, 'For a test', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', '2027-01-04 14:47:12.62+00', NULL, NULL, NULL),
	('01a2e12b-2d47-7a8d-b466-3b4ba3309320', 'user', '01a2e12b-2d34-75d9-9005-59aaa99a294e', 'space', '01a2e12b-2a5c-7305-a587-03c41201ad1c', 'trigger', '{approve_actions}', NULL, false, 'For a test', '01a2e12b-25d1-7a13-97f5-bc1052737cb5', '2027-01-04 14:47:12.967+00', NULL, NULL, NULL);
INSERT INTO public.guesses VALUES
	('b58d1daad8bd21157ea8261026a2b4ec9ed6d43f92c7cc2244ca3186908ec729', 0, '2027-01-04 15:02:12.05+00');
INSERT INTO public.interactions VALUES
	('01a2e12b-2fa7-7d28-a6b2-b397680c32a2', '01a2e12b-2f7a-74a1-b97c-f47f429fcac2', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2bdf-7368-8140-5972f936d803', '01a2e12b-2fa0-7077-bcbc-a41fcddabc67', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', '{}', 'received', '', NULL, '2027-01-04 14:47:13.57+00', '2027-01-04 14:47:13.57+00');
INSERT INTO public.jobs VALUES
	('card.expire', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '2027-01-05 14:47:13.379+00', '2027-01-05 14:47:13.379+00'),
	('run.timeout', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', '2027-01-06 14:47:13.404+00', '2027-01-06 14:47:13.404+00'),
	('card.expire', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '2027-01-05 14:47:13.53+00', '2027-01-05 14:47:13.53+00'),
	('run.timeout', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', '2027-01-06 14:47:13.541+00', '2027-01-06 14:47:13.541+00');
INSERT INTO public.keyring VALUES
	(true, 'HZ6oAN5Pz+r8LVmeY+plVcNtQFDcR/fQtaC90BFwttyLaY2bdilRYD+7ETRjWc8kN25CAPlXY1I33VM2');
INSERT INTO public.logins VALUES
	('01a2e12b-25d1-7a13-97f5-bc1052737cb5', '$argon2id$v=19$m=19456,t=2,p=1$hH7mm06HNimCOOJK+1czKg$lvTFNCoIF9ae1x9jDWoKXMsQvDEM9KJLqfyELutq4LA', 'pqDLWJtj8seXRtmlsJtRdFqNxrvEPI+LcwWPeUOvzf2duW/aYlrGRJtpjM9r0ipRh3n8N4Vd0RK6t0am', '{59969134}'),
	('01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '$argon2id$v=19$m=19456,t=2,p=1$01FEZjkay4kiwSeekyPMaQ$x8ubCglk3mIH4Q6/PzLifmwP6hh/41i0UZ6YqbwK+bs', '4dy5PMGoPoW7vl6wgTi9PDYdYwRQw3nfg+SWgAL/7ftKdTdvejtbO/tQ7UwcGKbxsl+Y5bVhAU3/1Dgd', '{}'),
	('01a2e12b-2bdf-7368-8140-5972f936d803', '$argon2id$v=19$m=19456,t=2,p=1$jyThlX61NPNm+QCVntD+0g$4iaVTp/2BdgsDjSCKE5+l8PaUeJShg5YF13AJ/9ssOI', 'fdkQNiRwSQ4e2p1xCFzVw9I/v3LhXq50Ps0zvyki0WpdNZmdX47TnGwM0dj3PXP6bCRm0btVdZ8vPi/w', '{}'),
	('01a2e12b-2d34-75d9-9005-59aaa99a294e', '$argon2id$v=19$m=19456,t=2,p=1$lT9teTNnidTKMF0F9IsAng$By4lDGo2Rkd440rgzMaJgaGHMJAq0CwK46HWI5HTMQI', '1YBQG8rxk3EG/GIo74CG4qIrCR8yROCrxpD3BxgU/sABjv6ZBTpCHnIXfEAYipyZWaPy5+PUBNb4uo9D', '{}');
INSERT INTO public.messages VALUES
	('01a2e12b-2e8d-7b72-976e-265c8723326f', '01a2e12b-2e6a-7625-93f5-cde607abdda6', 1, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-2e7d-7e0a-99f2-6b5e8c64245e', '15fe50ec0797ad5c6019eb41acd45b85a9dbfd20648130f2d5c11765c2310948', 'human', 'text', '<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042', 'working', '', '01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', '2027-01-04 14:47:13.292+00', NULL, NULL, 3),
	('01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2e6a-7625-93f5-cde607abdda6', 2, '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2ed6-7554-8a94-40f4c9e398d1', '2d81154bbc2af82842b22b07e5fcad0dfdc8428ab12bb8872521a950fbb26dd5', 'agent', 'card', 'Refund order 1042?', '', '', NULL, '2027-01-04 14:47:13.379+00', NULL, NULL, 1),
	('01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', '01a2e12b-2f0f-7d84-a24b-651db3329d99', 1, '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', '01a2e12b-2f24-7e86-bf10-50d2777774ce', '15fe50ec0797ad5c6019eb41acd45b85a9dbfd20648130f2d5c11765c2310948', 'human', 'text', '<@01a2e12b-29e8-7525-be47-8222510d5c37> refund order 1042', 'working', '', '01a2e12b-2f2d-743c-8a75-c2a835077fe5', '2027-01-04 14:47:13.452+00', NULL, NULL, 3),
	('01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f0f-7d84-a24b-651db3329d99', 2, '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2f72-7bb0-a32b-8f3f9be352d9', '9e3818f41d80a8dcbc489139ce7882c976699bfabd9f5f3a5466f609cadf6347', 'agent', 'card', 'Refund order 1042?', '', '', NULL, '2027-01-04 14:47:13.53+00', NULL, NULL, 2);
INSERT INTO public.principals VALUES
	('01a2e12b-25d1-7a13-97f5-bc1052737cb5', 'user', 'owner', 'owner', 'active', '{}', NULL, NULL, '2027-01-04 14:47:11.057+00', true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 14:47:11.057+00', 3),
	('01a2e12b-29e8-7525-be47-8222510d5c37', 'agent', 'pilot', 'Pilot', 'active', '{}', NULL, NULL, NULL, false, 'organization', NULL, 'chat', NULL, '{"supports_components": true}', NULL, NULL, NULL, '2027-01-04 14:47:12.103+00', 1),
	('01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'user', 'alex', 'alex', 'active', '{}', NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 14:47:12.393+00', 2),
	('01a2e12b-2bdf-7368-8140-5972f936d803', 'user', 'sam', 'sam', 'active', '{}', NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 14:47:12.607+00', 2),
	('01a2e12b-2d34-75d9-9005-59aaa99a294e', 'user', 'robin', 'robin', 'disabled', '{}', NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 14:47:12.948+00', 3);
INSERT INTO public.rule_sets VALUES
	('01a2e12b-2773-77a7-8b78-9627371eb56e', '{"policy.yaml":"extends: builtin\n","site.cedar":"@id(\"four-eyes\")\n@reason(\"own_run\")\nforbid (\n  principal,\n  action == Action::\"agent.invoke\",\n  resource\n)\nwhen { context has component.run && context.component.run.starter == principal }\nunless { context.component has value && context.component.value == \"deny\" };\n\n@id(\"on-leave\")\n@reason(\"on_leave\")\nforbid (principal, action, resource)\nwhen { principal.labels.contains(\"on-leave\") };\n"}', '2027-01-04 14:47:11.47+00');
INSERT INTO public.runs VALUES
	('01a2e12b-2e8d-7b78-87b0-feb52adc0a4e', '01a2e12b-2e6a-7625-93f5-cde607abdda6', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'message', '01a2e12b-2e8d-7b72-976e-265c8723326f', NULL, 'waiting_input', '', '', '', '{01a2e12b-2b0a-74c6-bec6-37ea393f6a26}', NULL, NULL, NULL, '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', '01a2e12b-2ee4-7d0f-942c-fc28015cda3d', false, '2027-01-04 14:47:13.404+00', NULL, '2027-01-04 14:47:13.292+00', NULL, 3),
	('01a2e12b-2f2d-743c-8a75-c2a835077fe5', '01a2e12b-2f0f-7d84-a24b-651db3329d99', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '01a2e12b-29e8-7525-be47-8222510d5c37', '01a2e12b-2b0a-74c6-bec6-37ea393f6a26', 'message', '01a2e12b-2f2d-7437-bae8-d28c7c8fa72c', NULL, 'waiting_input', '', '', '', '{01a2e12b-2b0a-74c6-bec6-37ea393f6a26}', NULL, NULL, NULL, '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', '01a2e12b-2f7a-7d1b-956a-a105e6fbd68a', false, '2027-01-04 14:47:13.541+00', NULL, '2027-01-04 14:47:13.452+00', NULL, 3);
INSERT INTO public.signing_keys VALUES
	('01a2e12b-2563-7053-a3cc-acb73ca79797', 'xjf5T36a9RRIQoG0w1MMgR24ykPCfJG99eSi2XhE8dc=', '4Ggxgv8R0IZKMWbM7AcRhTQcWbpP0IwwK14hyhu0riX8QtNlJNLOwRWP2yki/EdLrK+ENZFOmiDyvFRbjRQ1obgftKcx6O3neK1aco7lp5+TL3IQIZWIPkxMsx4=', NULL, '2027-01-04 14:47:10.947+00');
INSERT INTO public.spaces VALUES
	('01a2e12b-2a5c-7305-a587-03c41201ad1c', 'Support', '{}', 'fixed', '01a2e12b-29e8-7525-be47-8222510d5c37', NULL, '2027-01-04 14:47:12.204+00', 2);
INSERT INTO public.threads VALUES
	('01a2e12b-2e6a-7625-93f5-cde607abdda6', '01a2e12b-2e6a-7622-9a83-a82dcf2cd7bf', '', true, NULL, 2, NULL, '2027-01-04 14:47:13.257+00'),
	('01a2e12b-2f0f-7d84-a24b-651db3329d99', '01a2e12b-2f0f-7d83-b25f-9a4008740edf', '', true, NULL, 2, NULL, '2027-01-04 14:47:13.423+00');
SELECT pg_catalog.setval('public.audit_entries_pos_seq', 23, true);
SELECT pg_catalog.setval('public.deliveries_pos_seq', 3, true);
SELECT pg_catalog.setval('public.events_pos_seq', 30, true);
SELECT pg_catalog.setval('public.fact_changes_version_seq', 29, true);
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 5, true);
ALTER TABLE ONLY public.audit_entries
    ADD CONSTRAINT audit_entries_pkey PRIMARY KEY (pos);
ALTER TABLE ONLY public.channel_settings
    ADD CONSTRAINT channel_settings_pkey PRIMARY KEY (channel_id);
ALTER TABLE ONLY public.channels
    ADD CONSTRAINT channels_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.components
    ADD CONSTRAINT components_message_id_custom_id_key UNIQUE (message_id, custom_id);
ALTER TABLE ONLY public.components
    ADD CONSTRAINT components_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.denial_windows
    ADD CONSTRAINT denial_windows_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.enrollment_codes
    ADD CONSTRAINT enrollment_codes_pkey PRIMARY KEY (code_hash);
ALTER TABLE ONLY public.event_log
    ADD CONSTRAINT event_log_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.fact_changes
    ADD CONSTRAINT fact_changes_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.groups
    ADD CONSTRAINT groups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.guesses
    ADD CONSTRAINT guesses_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_client_id_key UNIQUE (principal_id, client_interaction_id);
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (kind, subject_id);
ALTER TABLE ONLY public.keyring
    ADD CONSTRAINT keyring_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_group_id_user_id_key UNIQUE (group_id, user_id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_client_id_key UNIQUE (author_id, client_msg_id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_thread_id_thread_seq_key UNIQUE (thread_id, thread_seq);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.project_bindings
    ADD CONSTRAINT project_bindings_pkey PRIMARY KEY (channel_id);
ALTER TABLE ONLY public.rule_sets
    ADD CONSTRAINT rule_sets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.spaces
    ADD CONSTRAINT spaces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhook_claims
    ADD CONSTRAINT webhook_claims_pkey PRIMARY KEY (event_id);
CREATE INDEX audit_entries_action_seq_idx ON public.audit_entries USING btree (action, seq) WHERE (seq IS NOT NULL);
CREATE INDEX audit_entries_actor_id_seq_idx ON public.audit_entries USING btree (actor_id, seq) WHERE (seq IS NOT NULL);
CREATE INDEX audit_entries_nonce_idx ON public.audit_entries USING btree (nonce) WHERE (seq IS NOT NULL);
CREATE INDEX audit_entries_pos_idx ON public.audit_entries USING btree (pos) WHERE (seq IS NULL);
CREATE INDEX audit_entries_resource_id_seq_idx ON public.audit_entries USING btree (resource_id, seq) WHERE (seq IS NOT NULL);
CREATE UNIQUE INDEX audit_entries_seq_idx ON public.audit_entries USING btree (seq) WHERE (seq IS NOT NULL);
CREATE INDEX channels_space_id_idx ON public.channels USING btree (space_id);
CREATE INDEX components_channel_id_message_id_idx ON public.components USING btree (channel_id, message_id) WHERE (state = 'active'::text);
CREATE UNIQUE INDEX components_one_winner_key ON public.components USING btree (message_id) WHERE (state = 'used'::text);
CREATE INDEX components_run_id_idx ON public.components USING btree (run_id) WHERE (state = 'active'::text);
CREATE INDEX credentials_least_idx ON public.credentials USING btree (LEAST(expires_at, revoked_at)) WHERE (kind = 'session'::text);
CREATE INDEX credentials_principal_id_id_idx ON public.credentials USING btree (principal_id, id);
CREATE INDEX deliveries_agent_id_due_at_idx ON public.deliveries USING btree (agent_id, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX deliveries_agent_id_lane_pos_idx ON public.deliveries USING btree (agent_id, lane, pos) WHERE (due_at IS NOT NULL);
CREATE INDEX deliveries_run_id_idx ON public.deliveries USING btree (run_id);
CREATE INDEX denial_windows_closes_at_idx ON public.denial_windows USING btree (closes_at);
CREATE INDEX enrollment_codes_expires_at_idx ON public.enrollment_codes USING btree (expires_at);
CREATE INDEX enrollment_codes_user_id_idx ON public.enrollment_codes USING btree (user_id);
CREATE INDEX events_feed_key_seq_idx ON public.events USING btree (feed_key, seq) WHERE ((seq IS NOT NULL) AND (feed_key IS NOT NULL));
CREATE INDEX events_message_id_idx ON public.events USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX events_pos_idx ON public.events USING btree (pos) WHERE (seq IS NULL);
CREATE UNIQUE INDEX events_seq_idx ON public.events USING btree (seq) WHERE (seq IS NOT NULL);
CREATE INDEX fact_changes_kind_version_idx ON public.fact_changes USING btree (kind, version);
CREATE INDEX grants_subject_id_id_idx ON public.grants USING btree (subject_id, id);
CREATE INDEX grants_target_id_id_idx ON public.grants USING btree (target_id, id);
CREATE UNIQUE INDEX groups_name_key ON public.groups USING btree (lower(name));
CREATE INDEX guesses_resets_at_idx ON public.guesses USING btree (resets_at);
CREATE INDEX idempotency_keys_expires_at_idx ON public.idempotency_keys USING btree (expires_at);
CREATE INDEX idempotency_keys_message_id_idx ON public.idempotency_keys USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX interactions_component_id_idx ON public.interactions USING btree (component_id);
CREATE INDEX interactions_message_id_idx ON public.interactions USING btree (message_id);
CREATE INDEX jobs_relay_at_idx ON public.jobs USING btree (relay_at);
CREATE INDEX jobs_run_at_idx ON public.jobs USING btree (run_at);
CREATE INDEX messages_triggered_run_id_idx ON public.messages USING btree (triggered_run_id) WHERE (triggered_run_id IS NOT NULL);
CREATE UNIQUE INDEX principals_external_id_key ON public.principals USING btree (external_id) WHERE (external_id IS NOT NULL);
CREATE UNIQUE INDEX principals_handle_key ON public.principals USING btree (lower(handle));
CREATE INDEX principals_id_idx ON public.principals USING btree (id) WHERE (webhook_url IS NOT NULL);
CREATE INDEX principals_kind_id_idx ON public.principals USING btree (kind, id);
CREATE UNIQUE INDEX project_bindings_workspace_ref_key ON public.project_bindings USING btree (lower(workspace_ref));
CREATE UNIQUE INDEX rule_sets_expr_idx ON public.rule_sets USING btree ((true));
CREATE INDEX runs_agent_id_idx ON public.runs USING btree (agent_id) WHERE (ended_at IS NULL);
CREATE INDEX runs_channel_id_idx ON public.runs USING btree (channel_id) WHERE (ended_at IS NULL);
CREATE UNIQUE INDEX runs_one_active_key ON public.runs USING btree (thread_id) WHERE (ended_at IS NULL);
CREATE INDEX runs_thread_id_id_idx ON public.runs USING btree (thread_id, id);
CREATE INDEX runs_triggered_by_idx ON public.runs USING btree (triggered_by) WHERE (ended_at IS NULL);
CREATE INDEX runs_triggering_interaction_id_idx ON public.runs USING btree (triggering_interaction_id) WHERE (triggering_interaction_id IS NOT NULL);
CREATE INDEX threads_channel_id_id_idx ON public.threads USING btree (channel_id, id);
CREATE INDEX threads_operator_id_channel_id_idx ON public.threads USING btree (operator_id, channel_id) WHERE (operator_id IS NOT NULL);
CREATE INDEX webhook_claims_agent_id_idx ON public.webhook_claims USING btree (agent_id);
CREATE TRIGGER deleted AFTER DELETE ON public.channel_settings REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER deleted AFTER DELETE ON public.channels REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.credentials REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('credential', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.grants REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('grant', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.groups REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('group', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.memberships REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('membership', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.principals REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('principal', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.project_bindings REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER deleted AFTER DELETE ON public.rule_sets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('rules', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.signing_keys REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('signing_key', 'id');
CREATE TRIGGER deleted AFTER DELETE ON public.spaces REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('space', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.channel_settings REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER inserted AFTER INSERT ON public.channels REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.credentials REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('credential', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.grants REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('grant', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.groups REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('group', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.memberships REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('membership', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.principals REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('principal', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.project_bindings REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER inserted AFTER INSERT ON public.rule_sets REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('rules', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.signing_keys REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('signing_key', 'id');
CREATE TRIGGER inserted AFTER INSERT ON public.spaces REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('space', 'id');
CREATE TRIGGER next_version BEFORE UPDATE ON public.channel_settings FOR EACH ROW EXECUTE FUNCTION public.next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON public.channels FOR EACH ROW EXECUTE FUNCTION public.next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON public.principals FOR EACH ROW EXECUTE FUNCTION public.next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON public.project_bindings FOR EACH ROW EXECUTE FUNCTION public.next_version();
CREATE TRIGGER next_version BEFORE UPDATE ON public.spaces FOR EACH ROW EXECUTE FUNCTION public.next_version();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.channel_settings FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.channels FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.credentials FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('credential', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.grants FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('grant', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.groups FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('group', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.memberships FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('membership', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.principals FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('principal', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.project_bindings FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.rule_sets FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('rules', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.signing_keys FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('signing_key', 'id');
CREATE TRIGGER truncated AFTER TRUNCATE ON public.spaces FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('space', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.channel_settings REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER updated AFTER UPDATE ON public.channels REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.credentials REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('credential', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.grants REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('grant', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.groups REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('group', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.memberships REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('membership', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.principals REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('principal', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.project_bindings REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('channel', 'channel_id');
CREATE TRIGGER updated AFTER UPDATE ON public.rule_sets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('rules', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.signing_keys REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('signing_key', 'id');
CREATE TRIGGER updated AFTER UPDATE ON public.spaces REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.record_fact_change('space', 'id');
ALTER TABLE ONLY public.channel_settings
    ADD CONSTRAINT channel_settings_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES public.channels(id);
ALTER TABLE ONLY public.channels
    ADD CONSTRAINT channels_operator_id_fkey FOREIGN KEY (operator_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.channels
    ADD CONSTRAINT channels_space_id_fkey FOREIGN KEY (space_id) REFERENCES public.spaces(id);
ALTER TABLE ONLY public.components
    ADD CONSTRAINT components_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.components
    ADD CONSTRAINT components_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.components
    ADD CONSTRAINT components_used_by_fkey FOREIGN KEY (used_by) REFERENCES public.principals(id) ON DELETE RESTRICT;
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_principal_id_fkey FOREIGN KEY (principal_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_event_id_fkey FOREIGN KEY (event_id) REFERENCES public.events(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.enrollment_codes
    ADD CONSTRAINT enrollment_codes_issuer_id_fkey FOREIGN KEY (issuer_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.enrollment_codes
    ADD CONSTRAINT enrollment_codes_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_revoked_by_fkey FOREIGN KEY (revoked_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_component_id_fkey FOREIGN KEY (component_id) REFERENCES public.components(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_principal_id_fkey FOREIGN KEY (principal_id) REFERENCES public.principals(id) ON DELETE RESTRICT;
ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.groups(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_author_id_fkey FOREIGN KEY (author_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_triggered_run_id_fkey FOREIGN KEY (triggered_run_id) REFERENCES public.runs(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_credential_holder_id_fkey FOREIGN KEY (credential_holder_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_linked_by_fkey FOREIGN KEY (linked_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.project_bindings
    ADD CONSTRAINT project_bindings_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES public.channels(id);
ALTER TABLE ONLY public.project_bindings
    ADD CONSTRAINT project_bindings_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_triggered_by_fkey FOREIGN KEY (triggered_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_triggering_interaction_id_fkey FOREIGN KEY (triggering_interaction_id) REFERENCES public.interactions(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.spaces
    ADD CONSTRAINT spaces_operator_id_fkey FOREIGN KEY (operator_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES public.channels(id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.principals(id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_operator_id_fkey FOREIGN KEY (operator_id) REFERENCES public.principals(id);

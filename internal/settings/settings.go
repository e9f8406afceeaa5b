// Package settings declares every setting once, as a tagged struct field, and derives from that
// the defaults, the YAML keys, the environment variables, the checks and the reference page.
//
// The tags are key, default, doc (the meaning), max (an upper bound) and check (a name in checks).
// Numbers and durations must be positive, unless the tag zero:"ok" admits 0.
package settings

import (
	"cmp"
	"log/slog"
	"time"
)

//go:generate env UPDATE_DOCS=1 go test -count=1 .

// Settings is the whole configuration of a process. Get one from [Default] or [Load].
type Settings struct {
	Listen       string `key:"listen" default:"127.0.0.1:8080" check:"address" doc:"Address of the API, as host:port."`
	PublicURL    string `key:"public_url" check:"base_url" doc:"URL at which clients reach the API. It is the issuer of tokens and the base URL of the AuthZEN endpoints. If empty, the issuer is assent and the base URL uses the request's host."`
	SecretKey    string `key:"secret_key" check:"secret" doc:"Encrypts TOTP secrets, signing keys and webhook secrets at rest, and authenticates the audit chain. Must have at least 32 characters, and be the same on every node."`
	NewSecretKey string `key:"new_secret_key" check:"secret" doc:"The key with which rotate-secret-key replaces secret_key. A process that has it keeps working through the rotation, without a restart."`

	Database    Database    `key:"database"`
	Redis       Redis       `key:"redis"`
	HTTP        HTTP        `key:"http"`
	Ops         Ops         `key:"ops"`
	Log         Log         `key:"log"`
	DecisionLog DecisionLog `key:"decision_log"`
	Auth        Auth        `key:"auth"`
	SCIM        SCIM        `key:"scim"`
	Agent       Agent       `key:"agent"`
	Run         Run         `key:"run"`
	Component   Component   `key:"component"`
	Calls       Calls       `key:"calls"`
	Entities    Entities    `key:"entities"`
	Message     Message     `key:"message"`
	Project     Project     `key:"project"`
	Sync        Sync        `key:"sync"`
	Audit       Audit       `key:"audit"`
	Jobs        Jobs        `key:"jobs"`
	Webhook     Webhook     `key:"webhook"`
	Gateway     Gateway     `key:"gateway"`
	Notify      Notify      `key:"notify"`
	RateLimit   RateLimit   `key:"ratelimit"`
}

// Database says how to use PostgreSQL.
type Database struct {
	URL            string        `key:"url" check:"postgres_url" doc:"URL of PostgreSQL 15 or later, which holds all state."`
	MaxConnections int           `key:"max_connections" default:"20" doc:"Maximum number of connections in one process's pool."`
	TxRetryMax     int           `key:"tx_retry_max" default:"5" doc:"How many times a transaction is retried after a deadlock or a serialization failure."`
	Timeout        time.Duration `key:"timeout" default:"20s" doc:"Timeout for one round trip to PostgreSQL, including the wait for a free connection and for locks. A request that exceeds it gets 503."`
}

// Redis says how to reach Redis.
type Redis struct {
	URL string `key:"url" check:"redis_url" doc:"URL of Redis, which holds the job queue and rate limit counters. Flushing it loses no data."`
}

// HTTP holds the limits and the transport of the API.
type HTTP struct {
	MaxJSONBodyBytes     int           `key:"max_json_body_bytes" default:"1048576" doc:"Maximum size of a request body."`
	MaxJSONDepth         int           `key:"max_json_depth" default:"32" doc:"Maximum nesting depth of JSON in a request."`
	MaxBufferedBytes     int           `key:"max_buffered_bytes" default:"134217728" doc:"Memory budget for request bodies above 32 KiB, separately for a node's API, its console and a gateway. One principal may use a quarter of it, and half is reserved for principals with no other large body in progress."`
	BufferMaxWait        time.Duration `key:"buffer_max_wait" default:"5s" doc:"How long a request waits for space in http.max_buffered_bytes before it gets 503."`
	MaxPageBytes         int           `key:"max_page_bytes" default:"2097152" doc:"A page of a list, the feed or an inbox ends when it reaches this size."`
	MaxInFlight          int           `key:"max_in_flight" default:"1024" doc:"Maximum number of concurrent requests per node. Further requests get 503."`
	MaxPolls             int           `key:"max_polls" default:"50000" doc:"Maximum number of concurrent long polls per node. They do not count toward http.max_in_flight. Further polls get 503."`
	MaxPollsPerPrincipal int           `key:"max_polls_per_principal" default:"1000" doc:"Maximum number of waiting long polls per person, agent or app, on one node."`
	MaxWait              time.Duration `key:"max_wait" default:"60s" doc:"Maximum time that a long poll waits."`
	ShutdownGrace        time.Duration `key:"shutdown_grace" default:"15s" doc:"How long a node waits at shutdown for requests and jobs in progress."`
	TrustedProxies       []string      `key:"trusted_proxies" check:"network" doc:"Addresses or CIDR ranges of the proxies that are trusted to forward the client's address."`
	TLSCertFile          string        `key:"tls_cert_file" doc:"PEM certificate chain. If it and its key are set, the API serves HTTPS."`
	TLSKeyFile           string        `key:"tls_key_file" doc:"PEM private key of that certificate."`
}

// Ops configures the listener for operators.
type Ops struct {
	Listen string `key:"listen" check:"address" doc:"Address for metrics and health, on API nodes and workers. Empty means off."`
}

// Log configures the process's own log.
type Log struct {
	Level               slog.Level `key:"level" default:"info" doc:"Minimum log level: debug, info, warn or error."`
	MaxRepeatsPerMinute int        `key:"max_repeats_per_minute" default:"60" doc:"Maximum number of log lines of one kind per minute and process about one principal's refused requests. All unauthenticated requests share one such limit."`
}

// DecisionLog configures the record of decisions.
type DecisionLog struct {
	Path string `key:"path" doc:"File to which decisions are appended. Empty means off."`
}

// Auth configures sign-in and sessions.
type Auth struct {
	StepUpMaxAge        time.Duration `key:"step_up_max_age" default:"5m" doc:"How long a step-up counts as recent."`
	SessionMaxAge       time.Duration `key:"session_max_age" default:"720h" doc:"Lifetime of a session."`
	ClockLeeway         time.Duration `key:"clock_leeway" default:"10s" zero:"ok" doc:"Clock difference tolerated when a token's times are checked."`
	EnrollmentCodeTTL   time.Duration `key:"enrollment_code_ttl" default:"72h" doc:"Lifetime of an enrollment code."`
	PersonalTokenTTL    time.Duration `key:"personal_token_ttl" default:"2160h" doc:"Default lifetime of a person's API token."`
	MaxTokens           int           `key:"max_tokens" default:"1000" doc:"Maximum number of valid API tokens and call tokens per principal, and also of new ones per day. The tokens of runs do not count."`
	MaxSessions         int           `key:"max_sessions" default:"1000" doc:"Maximum number of sessions per person. Opening another ends the oldest."`
	EndedTokenRetention time.Duration `key:"ended_token_retention" default:"720h" doc:"How long a revoked or expired token is kept. If a revoked token is used during that time, the audit log names its holder."`
	MaxFailedAttempts   int           `key:"max_failed_attempts" default:"10" doc:"Maximum number of failed password or TOTP attempts per account within auth.failed_attempt_window."`
	FailedAttemptWindow time.Duration `key:"failed_attempt_window" default:"15m" doc:"Window in which failed attempts are counted."`
	PasswordMaxWait     time.Duration `key:"password_max_wait" default:"3s" doc:"How long a sign-in waits in the queue for password hashing before it gets 503."`
	OIDC                OIDC          `key:"oidc"`
}

// SCIM limits the requests of a provisioning app.
type SCIM struct {
	MaxResults     int `key:"max_results" default:"200" doc:"Maximum number of users or groups per page of a SCIM list."`
	MaxFilterBytes int `key:"max_filter_bytes" default:"1024" doc:"Maximum length of a SCIM filter or PATCH path."`
}

// OIDC names the provider whose ID tokens can be exchanged for sessions.
type OIDC struct {
	Issuer           string   `key:"issuer" check:"issuer_url" doc:"OpenID Connect issuer whose ID tokens can be exchanged for sessions. Empty means off."`
	Audience         string   `key:"audience" doc:"Client ID that those ID tokens must be issued to."`
	ClientSecret     string   `key:"client_secret" mask:"true" doc:"Secret of that client, with which the console signs people in. Empty for a public client."`
	SubjectClaim     string   `key:"subject_claim" default:"sub" doc:"ID token claim that holds a person's external_id. For Entra ID, use oid."`
	Name             string   `key:"name" default:"your company account" doc:"Name of the issuer in the console, shown after \"Sign in with\"."`
	TrustedAudiences []string `key:"trusted_audiences" doc:"Additional audiences that those ID tokens may name. A token that names any other audience is refused."`
}

// Agent holds the time limits of a hand-over to an agent.
type Agent struct {
	InvocationTokenTTL time.Duration `key:"invocation_token_ttl" default:"60s" doc:"Lifetime of the token that starts or resumes a run."`
	AckTimeout         time.Duration `key:"ack_timeout" default:"30s" doc:"How long an agent has to acknowledge a delivery before it is sent again."`
	CancelGrace        time.Duration `key:"cancel_grace" default:"30s" doc:"How long an agent has to finish a run after a request to cancel it."`
}

// Run says how long a run may stay in each state.
type Run struct {
	QueuedMaxAge  time.Duration `key:"queued_max_age" default:"1h" doc:"How long a run waits for its agent to start it before it fails."`
	WaitingMaxAge time.Duration `key:"waiting_max_age" default:"48h" doc:"How long a run waits for a person's answer before it fails."`
	OrphanTimeout time.Duration `key:"orphan_timeout" default:"15m" doc:"How long a running run may go without an API call or heartbeat before it fails. Time when the API is down does not count."`

	MaxRequeuedMessages int `key:"max_requeued_messages" default:"20" doc:"Maximum number of unhandled follow-ups that are requeued from a finished run to the next. The rest fail."`
}

// Component holds the limits of cards.
type Component struct {
	DefaultTTL       time.Duration `key:"default_ttl" default:"24h" doc:"Default lifetime of a button, select or form."`
	MaxPerMessage    int           `key:"max_per_message" default:"25" doc:"Maximum number of components per message."`
	CustomIDMaxChars int           `key:"custom_id_max_chars" default:"100" doc:"Maximum length of a component's custom_id."`
	FormMaxFields    int           `key:"form_max_fields" default:"10" doc:"Maximum number of fields per form."`
}

// Calls holds the limits of tool calls.
type Calls struct {
	MaxArgumentBytes     int           `key:"max_argument_bytes" default:"524288" doc:"Maximum size of a call's arguments."`
	MaxStoredBytesPerDay int           `key:"max_stored_bytes_per_day" default:"268435456" doc:"Maximum bytes of calls that one node stores per day for one requester and agent. Each call counts as its arguments and note plus 2 KiB. Further calls that need storing are denied."`
	MaxWaiting           int           `key:"max_waiting" default:"20" doc:"Maximum number of waiting calls per call token."`
	MaxWait              time.Duration `key:"max_wait" default:"24h" doc:"How long a call waits for answers."`
	ApprovalTTL          time.Duration `key:"approval_ttl" default:"15m" doc:"How long an approval stays valid. The agent must repeat the call within this time for it to be allowed."`
	DenialTTL            time.Duration `key:"denial_ttl" default:"10m" doc:"After a person denies a call, how long the same call is denied without asking again."`
	SessionMaxAge        time.Duration `key:"session_max_age" default:"8h" doc:"Maximum lifetime of an approval given with the choice session."`
	ReceiptTTL           time.Duration `key:"receipt_ttl" default:"60s" doc:"Lifetime of a receipt."`
	TokenTTL             time.Duration `key:"token_ttl" default:"720h" doc:"Default lifetime of a call token."`
	Retention            time.Duration `key:"retention" default:"9600h" doc:"How long a stored call keeps its arguments, note and comments."`
}

// Entities holds the limits of the entities of a site's own types.
type Entities struct {
	MaxBytes            int `key:"max_bytes" default:"65536" doc:"Maximum size of a stored entity, as JSON."`
	MaxSearchCandidates int `key:"max_search_candidates" default:"10000" doc:"Approximate number of entities of a custom type that a search evaluates per page."`
}

// Message holds the limits of messages.
type Message struct {
	MaxContentBytes int `key:"max_content_bytes" default:"262144" doc:"Maximum size of a message's content."`
	MaxNewDMsPerDay int `key:"max_new_dms_per_day" default:"200" doc:"Maximum number of DMs that one person can open per day on one node."`
}

// Project holds the limits of project bindings.
type Project struct {
	BindingTextMaxChars int `key:"binding_text_max_chars" default:"500" max:"650" doc:"Maximum length of each text in a project binding. workspace_ref has a unique index, and a PostgreSQL B-tree entry holds 2,704 bytes: 500 characters of up to 4 bytes each fit with room to spare."`
}

// Sync configures the event feed and repeated requests.
type Sync struct {
	EventPayloadMaxBytes int           `key:"event_payload_max_bytes" default:"65536" doc:"Maximum size of an event's payload."`
	EventRetention       time.Duration `key:"event_retention" default:"720h" doc:"How long events stay in the feed."`
	IdempotencyKeyTTL    time.Duration `key:"idempotency_key_ttl" default:"24h" doc:"How long the response to a request with an Idempotency-Key is kept."`
}

// Audit configures the audit log.
type Audit struct {
	DenyAggregateWindow time.Duration `key:"deny_aggregate_window" default:"60s" doc:"Repeats of a denial within this time become one entry with a count."`
	MaxDenialsPerHour   int           `key:"max_denials_per_hour" default:"300" doc:"Maximum number of denials per actor and hour that one node records individually. The limit applies separately inside and outside channels. Further denials are only counted, by action and reason."`
	ReasonMaxChars      int           `key:"reason_max_chars" default:"500" doc:"Maximum length of the reason that a person gives for a change."`
}

// Jobs configures the workers.
type Jobs struct {
	SweepInterval time.Duration `key:"sweep_interval" default:"5s" doc:"How often workers look in PostgreSQL for jobs that Redis has lost."`
	Concurrency   int           `key:"concurrency" default:"32" doc:"Maximum number of concurrent jobs per worker."`
}

// Webhook configures delivery by HTTP, to agents and notifiers. Its time limit and attempts also hold for e-mail.
type Webhook struct {
	AllowedHosts  []string      `key:"allowed_hosts" check:"host" doc:"Hosts that webhooks may be sent to."`
	Timeout       time.Duration `key:"timeout" default:"10s" doc:"Timeout for one delivery attempt."`
	MaxAttempts   int           `key:"max_attempts" default:"12" doc:"Number of consecutive failed attempts after which a delivery is marked as failed."`
	SecretOverlap time.Duration `key:"secret_overlap" default:"24h" zero:"ok" doc:"After a secret is rotated, how long webhooks are signed with both the old and the new one."`
	MaxPerAgent   int           `key:"max_per_agent" default:"16" doc:"Maximum number of concurrent attempts per agent, across all workers."`
	Concurrency   int           `key:"concurrency" default:"1024" doc:"Maximum number of concurrent attempts per worker. They do not count toward jobs.concurrency."`
}

// Gateway configures the MCP gateway.
type Gateway struct {
	Listen         string        `key:"listen" default:"127.0.0.1:8090" check:"address" doc:"Address of the gateway, as host:port. It serves HTTPS if http.tls_cert_file is set."`
	AllowedOrigins []string      `key:"allowed_origins" check:"origin" doc:"Origins that the gateway accepts, such as https://app.example.com. A request with any other Origin header is refused."`
	Hold           time.Duration `key:"hold" default:"50s" zero:"ok" doc:"How long the gateway holds a call that waits for approval, before it tells the agent to call again. Many clients give up after 60s."`
	MaxInFlight    int           `key:"max_in_flight" default:"10000" doc:"Maximum number of concurrent requests per gateway, including held calls. Further requests get 503."`
	MaxPerToken    int           `key:"max_per_token" default:"256" doc:"Maximum number of concurrent requests per call token on one gateway. Further requests get 429."`
	CallTimeout    time.Duration `key:"call_timeout" default:"1h" doc:"Timeout for a call to an MCP server. The call is then cancelled, and its outcome is unknown."`
	StartTimeout   time.Duration `key:"start_timeout" default:"30s" doc:"How long an MCP server may take to start, and to list its tools."`
	MaxSessions    int           `key:"max_sessions" default:"64" doc:"Maximum number of processes or sessions per MCP server on one gateway. At the limit, the one that has been idle longest is closed."`
	SessionIdle    time.Duration `key:"session_idle" default:"10m" doc:"How long an idle process or session is kept."`
	MaxResultBytes int           `key:"max_result_bytes" default:"268435456" doc:"Maximum size of a message from an MCP server. A message above 256 KiB is buffered in a file in TMPDIR."`
	CheckInterval  time.Duration `key:"check_interval" default:"10m" doc:"How often each server's tools are compared with the pinned ones."`
}

// Notify configures the e-mail that tells people of what waits for them.
type Notify struct {
	SMTPURL    string        `key:"smtp_url" check:"smtp_url" doc:"Mail server, as smtp://user:password@host:587 (STARTTLS) or smtps://. Set it on every worker. TLS is required except on loopback. Empty means no e-mail."`
	From       string        `key:"from" check:"mailbox" doc:"Sender address of notification e-mails."`
	EmailDelay time.Duration `key:"email_delay" default:"3s" doc:"How long one person's notifications are collected before they are sent as one e-mail."`
}

// BaseURL returns where people reach this instance, for links that go with no request.
func (s *Settings) BaseURL() string { return cmp.Or(s.PublicURL, s.HTTP.URL(s.Listen)) }

// URL returns the URL of a listener with these settings.
func (h *HTTP) URL(address string) string {
	if h.TLSCertFile != "" {
		return "https://" + address
	}
	return "http://" + address
}

// RateLimit holds the rate of each class of operations.
type RateLimit struct {
	Enabled bool        `key:"enabled" default:"true" doc:"Whether rate limits apply."`
	RL      RateClasses `key:"rl"`
}

// RateClasses lists the classes. Each default gives the fields of [Rate] in order.
type RateClasses struct {
	PublicAuth    Rate `key:"public_auth" default:"30/10"`
	BadCredential Rate `key:"bad_credential" default:"120/60"`
	Read          Rate `key:"read" default:"600/100"`
	Write         Rate `key:"write" default:"120/30"`
	Message       Rate `key:"message" default:"60/20"`
	Trigger       Rate `key:"trigger" default:"30/10"`
	Interaction   Rate `key:"interaction" default:"60/20"`
	Admin         Rate `key:"admin" default:"600/200"`
	AgentRuntime  Rate `key:"agent_runtime" default:"1200/200"`
	Call          Rate `key:"call" default:"1200/200"`
}

// Rate is a token bucket.
type Rate struct {
	PerMinute int `key:"per_minute" doc:"Sustained requests per minute and caller in this class."`
	Burst     int `key:"burst" doc:"Requests of this class that a caller may make at once."`
}

// Class returns the rate of a class as the OpenAPI document names it, such as "rl.read".
// An unknown class has the zero Rate.
func (r RateLimit) Class(name string) Rate {
	switch name {
	case "rl.public_auth":
		return r.RL.PublicAuth
	case "rl.bad_credential":
		return r.RL.BadCredential
	case "rl.read":
		return r.RL.Read
	case "rl.write":
		return r.RL.Write
	case "rl.message":
		return r.RL.Message
	case "rl.trigger":
		return r.RL.Trigger
	case "rl.interaction":
		return r.RL.Interaction
	case "rl.admin":
		return r.RL.Admin
	case "rl.call":
		return r.RL.Call
	case "rl.agent_runtime":
		return r.RL.AgentRuntime
	}
	return Rate{}
}

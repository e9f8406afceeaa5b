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
	PublicURL    string `key:"public_url" check:"base_url" doc:"URL at which clients reach the API: the issuer of tokens and the base of the AuthZEN endpoints. If empty, the issuer is assent and the base is the request's host."`
	SecretKey    string `key:"secret_key" check:"secret" doc:"Protects TOTP secrets, signing keys and webhook secrets at rest, and keys the audit chain. At least 32 characters, the same on every node."`
	NewSecretKey string `key:"new_secret_key" check:"secret" doc:"The key that rotate-secret-key puts in the place of secret_key. A process that has it goes on through the rotation."`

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
	MaxConnections int           `key:"max_connections" default:"20" doc:"Most connections in one process's pool."`
	TxRetryMax     int           `key:"tx_retry_max" default:"5" doc:"How often a transaction is tried again after a deadlock or a serialization failure."`
	Timeout        time.Duration `key:"timeout" default:"20s" doc:"Longest wait for PostgreSQL in one round trip, with the waits for a free connection and for locks. The request then gets 503."`
}

// Redis says how to reach Redis.
type Redis struct {
	URL string `key:"url" check:"redis_url" doc:"URL of Redis, which carries jobs and rate limits. It may be emptied at no loss."`
}

// HTTP holds the limits and the transport of the API.
type HTTP struct {
	MaxJSONBodyBytes     int           `key:"max_json_body_bytes" default:"1048576" doc:"Largest request body."`
	MaxJSONDepth         int           `key:"max_json_depth" default:"32" doc:"Deepest nesting of JSON in a request."`
	MaxBufferedBytes     int           `key:"max_buffered_bytes" default:"134217728" doc:"Most bytes of request bodies above 32 KiB that a node's API, its console or a gateway holds at once. One principal may have a quarter, and half is kept for those who have no other such body under way."`
	BufferMaxWait        time.Duration `key:"buffer_max_wait" default:"5s" doc:"How long such a body waits for room before it gets 503."`
	MaxPageBytes         int           `key:"max_page_bytes" default:"2097152" doc:"Size at which a page of a list, the feed or an inbox takes no further item."`
	MaxInFlight          int           `key:"max_in_flight" default:"1024" doc:"Most requests that one node serves at once. Further ones get 503."`
	MaxPolls             int           `key:"max_polls" default:"50000" doc:"Most long polls that one node holds at once, apart from http.max_in_flight. Further ones get 503."`
	MaxPollsPerPrincipal int           `key:"max_polls_per_principal" default:"1000" doc:"Most of those that one person, agent or app has waiting."`
	MaxWait              time.Duration `key:"max_wait" default:"60s" doc:"Longest that a long poll waits."`
	ShutdownGrace        time.Duration `key:"shutdown_grace" default:"15s" doc:"How long a stopping node waits for requests and jobs under way."`
	TrustedProxies       []string      `key:"trusted_proxies" check:"network" doc:"Addresses or CIDR ranges of the proxies whose forwarded client address is believed."`
	TLSCertFile          string        `key:"tls_cert_file" doc:"PEM certificate chain. With it and its key, the API speaks HTTPS."`
	TLSKeyFile           string        `key:"tls_key_file" doc:"PEM private key of that certificate."`
}

// Ops configures the listener for operators.
type Ops struct {
	Listen string `key:"listen" check:"address" doc:"Address for metrics and health, on API nodes and workers. Empty means off."`
}

// Log configures the process's own log.
type Log struct {
	Level               slog.Level `key:"level" default:"info" doc:"Least level that is logged: debug, info, warn or error."`
	MaxRepeatsPerMinute int        `key:"max_repeats_per_minute" default:"60" doc:"Most lines of one kind that a process logs in a minute about the refused requests of one principal, and about all requests of strangers."`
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
	PersonalTokenTTL    time.Duration `key:"personal_token_ttl" default:"2160h" doc:"Lifetime of a person's API token that is made without an expiry."`
	MaxTokens           int           `key:"max_tokens" default:"1000" doc:"Most live API tokens and call tokens of one principal, and most that are made for them within a day. Those of runs do not count."`
	MaxSessions         int           `key:"max_sessions" default:"1000" doc:"Most sessions of one person. A further one ends the oldest."`
	EndedTokenRetention time.Duration `key:"ended_token_retention" default:"720h" doc:"How long a revoked or expired token is kept. Until then, the audit names the holder of a revoked one that is used."`
	MaxFailedAttempts   int           `key:"max_failed_attempts" default:"10" doc:"Most guesses at the password or the TOTP code of an account within the window."`
	FailedAttemptWindow time.Duration `key:"failed_attempt_window" default:"15m" doc:"Window in which failed attempts are counted."`
	PasswordMaxWait     time.Duration `key:"password_max_wait" default:"3s" doc:"How long a sign-in waits for its turn to hash a password before it gets 503."`
	OIDC                OIDC          `key:"oidc"`
}

// SCIM limits the requests of a provisioning app.
type SCIM struct {
	MaxResults     int `key:"max_results" default:"200" doc:"Most users or groups on one page of a SCIM list."`
	MaxFilterBytes int `key:"max_filter_bytes" default:"1024" doc:"Longest SCIM filter or PATCH path."`
}

// OIDC names the provider whose ID tokens can be exchanged for sessions.
type OIDC struct {
	Issuer           string   `key:"issuer" check:"issuer_url" doc:"OpenID Connect issuer whose ID tokens can be exchanged for sessions. Empty means off."`
	Audience         string   `key:"audience" doc:"Client ID that those ID tokens must be issued to."`
	ClientSecret     string   `key:"client_secret" mask:"true" doc:"Secret of that client, with which the console signs people in. Empty for a public client."`
	SubjectClaim     string   `key:"subject_claim" default:"sub" doc:"Claim of the ID token that is a person's external_id. Entra ID needs oid."`
	Name             string   `key:"name" default:"your company account" doc:"What the console calls the issuer, after \"Sign in with\"."`
	TrustedAudiences []string `key:"trusted_audiences" doc:"Further audiences that those ID tokens may name. A token with any other is refused."`
}

// Agent holds the time limits of a hand-over to an agent.
type Agent struct {
	InvocationTokenTTL time.Duration `key:"invocation_token_ttl" default:"60s" doc:"Lifetime of the token that starts or resumes a run."`
	AckTimeout         time.Duration `key:"ack_timeout" default:"30s" doc:"How long an agent has to acknowledge an item before it is handed over again."`
	CancelGrace        time.Duration `key:"cancel_grace" default:"30s" doc:"How long an agent has to finish a run after a request to cancel it."`
}

// Run says how long a run may stay in each state.
type Run struct {
	QueuedMaxAge  time.Duration `key:"queued_max_age" default:"1h" doc:"How long a run waits for its agent to start it before it fails."`
	WaitingMaxAge time.Duration `key:"waiting_max_age" default:"48h" doc:"How long a run waits for a person's answer before it fails."`
	OrphanTimeout time.Duration `key:"orphan_timeout" default:"15m" doc:"How long a running run may go without a call or heartbeat, while the API is up, before it fails."`

	MaxRequeuedMessages int `key:"max_requeued_messages" default:"20" doc:"Most unserved follow-ups that pass from a finished run to the next. Later ones fail."`
}

// Component holds the limits of cards.
type Component struct {
	DefaultTTL       time.Duration `key:"default_ttl" default:"24h" doc:"Lifetime of a button, select or form that names no expiry."`
	MaxPerMessage    int           `key:"max_per_message" default:"25" doc:"Most components in one message."`
	CustomIDMaxChars int           `key:"custom_id_max_chars" default:"100" doc:"Longest custom_id of a component."`
	FormMaxFields    int           `key:"form_max_fields" default:"10" doc:"Most fields in one form."`
}

// Calls holds the limits of tool calls.
type Calls struct {
	MaxArgumentBytes     int           `key:"max_argument_bytes" default:"524288" doc:"Largest arguments of a call."`
	MaxStoredBytesPerDay int           `key:"max_stored_bytes_per_day" default:"268435456" doc:"Most bytes of calls that one node stores in a day for one requester and agent. A call counts as its arguments and note, and 2 KiB. Further ones are denied."`
	MaxWaiting           int           `key:"max_waiting" default:"20" doc:"Most calls that wait for one call token."`
	MaxWait              time.Duration `key:"max_wait" default:"24h" doc:"How long a call waits for answers."`
	ApprovalTTL          time.Duration `key:"approval_ttl" default:"15m" doc:"How long an approved call can be repeated, and so allowed."`
	DenialTTL            time.Duration `key:"denial_ttl" default:"10m" doc:"How long the same call is denied without asking, after a person denied it."`
	SessionMaxAge        time.Duration `key:"session_max_age" default:"8h" doc:"Longest that the answer session lasts."`
	ReceiptTTL           time.Duration `key:"receipt_ttl" default:"60s" doc:"Lifetime of a receipt."`
	TokenTTL             time.Duration `key:"token_ttl" default:"720h" doc:"Lifetime of a call token that names no expiry."`
	Retention            time.Duration `key:"retention" default:"9600h" doc:"How long a stored call keeps its arguments, note and comments."`
}

// Entities holds the limits of the entities of a site's own types.
type Entities struct {
	MaxBytes            int `key:"max_bytes" default:"65536" doc:"Largest stored entity, as JSON."`
	MaxSearchCandidates int `key:"max_search_candidates" default:"10000" doc:"About how many entities of a site's own type one page of a search tries."`
}

// Message holds the limits of messages.
type Message struct {
	MaxContentBytes int `key:"max_content_bytes" default:"262144" doc:"Largest content of a message."`
	MaxNewDMsPerDay int `key:"max_new_dms_per_day" default:"200" doc:"Most DMs that one person opens through one node in a day."`
}

// Project holds the limits of project bindings.
type Project struct {
	BindingTextMaxChars int `key:"binding_text_max_chars" default:"500" max:"650" doc:"Longest text in a project binding. workspace_ref has a unique index, and a PostgreSQL B-tree entry holds 2,704 bytes: 500 characters of up to 4 bytes each fit with room to spare."`
}

// Sync configures the event feed and repeated requests.
type Sync struct {
	EventPayloadMaxBytes int           `key:"event_payload_max_bytes" default:"65536" doc:"Largest payload of an event."`
	EventRetention       time.Duration `key:"event_retention" default:"720h" doc:"How long events stay in the feed."`
	IdempotencyKeyTTL    time.Duration `key:"idempotency_key_ttl" default:"24h" doc:"How long the answer to an Idempotency-Key is kept."`
}

// Audit configures the audit log.
type Audit struct {
	DenyAggregateWindow time.Duration `key:"deny_aggregate_window" default:"60s" doc:"Repeats of a denial within this time become one entry with a count."`
	MaxDenialsPerHour   int           `key:"max_denials_per_hour" default:"300" doc:"Most denials of one actor that one node records one by one in an hour, in channels and as many elsewhere. Further ones are counted by action and reason."`
	ReasonMaxChars      int           `key:"reason_max_chars" default:"500" doc:"Longest reason that a person may give for a change."`
}

// Jobs configures the workers.
type Jobs struct {
	SweepInterval time.Duration `key:"sweep_interval" default:"5s" doc:"How often workers look in PostgreSQL for jobs that Redis has lost."`
	Concurrency   int           `key:"concurrency" default:"32" doc:"Most jobs that one worker runs at once."`
}

// Webhook configures delivery by HTTP, to agents and notifiers. Its time limit and attempts also hold for e-mail.
type Webhook struct {
	AllowedHosts  []string      `key:"allowed_hosts" check:"host" doc:"Hosts to which webhooks may go."`
	Timeout       time.Duration `key:"timeout" default:"10s" doc:"Time limit of one attempt."`
	MaxAttempts   int           `key:"max_attempts" default:"12" doc:"Failed attempts in a row after which a delivery has failed."`
	SecretOverlap time.Duration `key:"secret_overlap" default:"24h" zero:"ok" doc:"How long the previous secret signs beside a new one."`
	MaxPerAgent   int           `key:"max_per_agent" default:"16" doc:"Most attempts under way to one agent, over all workers."`
	Concurrency   int           `key:"concurrency" default:"1024" doc:"Most attempts that one worker makes at once, apart from jobs.concurrency."`
}

// Gateway configures the MCP gateway.
type Gateway struct {
	Listen         string        `key:"listen" default:"127.0.0.1:8090" check:"address" doc:"Address of the gateway, as host:port. It speaks HTTPS with the certificate of http.tls_cert_file."`
	AllowedOrigins []string      `key:"allowed_origins" check:"origin" doc:"Origins, such as https://app.example.com, whose requests the gateway takes. One with any other Origin header is refused."`
	Hold           time.Duration `key:"hold" default:"50s" zero:"ok" doc:"How long the gateway holds a call that waits for approval, before it tells the agent to call again. Many clients give up after 60s."`
	MaxInFlight    int           `key:"max_in_flight" default:"10000" doc:"Most requests that one gateway serves or holds at once. Further ones get 503."`
	MaxPerToken    int           `key:"max_per_token" default:"256" doc:"Most of them for one call token. Further ones get 429."`
	CallTimeout    time.Duration `key:"call_timeout" default:"1h" doc:"How long a server may work on a call. The call is then cancelled, and its outcome is unknown."`
	StartTimeout   time.Duration `key:"start_timeout" default:"30s" doc:"How long a server may take to start, and to list its tools."`
	MaxSessions    int           `key:"max_sessions" default:"64" doc:"Most processes or sessions that one gateway has of one server. The one unused for longest makes room."`
	SessionIdle    time.Duration `key:"session_idle" default:"10m" doc:"How long an unused process or session is kept."`
	MaxResultBytes int           `key:"max_result_bytes" default:"268435456" doc:"Largest message from a server. One above 256 KiB passes through a file in TMPDIR."`
	CheckInterval  time.Duration `key:"check_interval" default:"10m" doc:"How often each server's tools are compared with the pinned ones."`
}

// Notify configures the e-mail that tells people of what waits for them.
type Notify struct {
	SMTPURL    string        `key:"smtp_url" check:"smtp_url" doc:"Mail server, on every worker, as smtp://user:password@host:587 (STARTTLS) or smtps://. Only loopback goes without TLS. Empty means no e-mail."`
	From       string        `key:"from" check:"mailbox" doc:"Sender of that e-mail."`
	EmailDelay time.Duration `key:"email_delay" default:"3s" doc:"How long notices for one person gather into one e-mail."`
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
	PerMinute int `key:"per_minute" doc:"Sustained requests a minute, per caller, in this class."`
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

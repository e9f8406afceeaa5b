package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// AuditFilter selects audit entries. Zero members select all.
type AuditFilter struct {
	Action, Decision string
	Actor, Channel   string // a handle, and SPACE/CHANNEL
	Run, Card, Call  string // IDs
	Since, Until     schemas.Time
}

// filtered returns a client that sends the filter with every call.
func (s *Session) filtered(ctx context.Context, f AuditFilter) (*client.Client, error) {
	query := map[string]string{"action": f.Action, "decision": f.Decision, "run_id": f.Run, "card_id": f.Card, "call_id": f.Call}
	if f.Actor != "" {
		id, err := s.principal(ctx, f.Actor)
		if query["actor_id"] = id.String(); err != nil {
			return nil, err
		}
	}
	if f.Channel != "" {
		id, err := s.channel(ctx, f.Channel)
		if query["channel_id"] = id.String(); err != nil {
			return nil, err
		}
	}
	for name, t := range map[string]schemas.Time{"since": f.Since, "until": f.Until} {
		if !t.IsZero() {
			query[name] = t.String()
		}
	}
	api := s.api
	for name, value := range query {
		if value != "" {
			api = api.With(client.Query(name, value))
		}
	}
	return api, nil
}

// ListAudit prints the newest entries.
func (s *Session) ListAudit(ctx context.Context, filter AuditFilter, limit int) error {
	api, err := s.filtered(ctx, filter)
	if err != nil {
		return err
	}
	var entries []schemas.AuditEntry
	for entry, err := range client.All(ctx, api.ListAudit, client.Query("limit", strconv.Itoa(limit))) {
		if err != nil {
			return err
		}
		if entries = append(entries, entry); len(entries) == limit {
			break
		}
	}
	return table(s.Terminal, entries, "SEQ TIME WHO ACTION RESOURCE DECISION REASON", func(e schemas.AuditEntry) []string {
		return []string{
			strconv.FormatInt(e.Seq, 10), localTime(e.OccurredAt), cmp.Or(e.ActorHandle, e.Details.AppliedBy, "-"), e.Action,
			strings.TrimSpace(e.Resource.Kind + " " + idText(e.Resource.ID)), string(e.Decision), cmp.Or(e.DenyReason, e.Details.Reason),
		}
	})
}

func idText(id schemas.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

// ShowRules prints the rules that an entry's policy_digest names.
func (s *Session) ShowRules(ctx context.Context, digest string) error {
	rules, err := s.api.GetRuleSet(ctx, client.Query("digest", digest))
	if schemas.IsProblem(err, schemas.CodeNotFound) {
		return fmt.Errorf("no rules with the digest %q are kept; give all of an entry's policy_digest", digest)
	} else if err != nil {
		return err
	}
	return s.print(rules, func(w io.Writer) {
		fmt.Fprintf(w, "// %s came into force at %s, applied by %s.\n", rules.Digest, rules.AppliedAt, printable(cmp.Or(rules.AppliedBy, "the server's start")))
		printFiles(w, "", rules.Files)
		printFiles(w, "built-in ", rules.BuiltinFiles)
	})
}

func printFiles(w io.Writer, kind string, files map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(w, "\n// ==> %s%s <==\n", kind, printable(name))
		for line := range strings.Lines(files[name]) {
			fmt.Fprintln(w, strings.TrimRight(printable(line), " "))
		}
	}
}

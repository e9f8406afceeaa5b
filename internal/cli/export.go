package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Export says which entries to write, and how.
type Export struct {
	AuditFilter
	After int64
	// Follow goes on waiting for new entries until the context ends.
	Follow bool
	CSV    bool
}

// ExportAudit writes entries oldest first. It holds at most three pages, and fetches one while it writes another.
func (s *Session) ExportAudit(ctx context.Context, export Export) error {
	api, err := s.filtered(ctx, export.AuditFilter)
	if err != nil {
		return err
	}
	pages, written := make(chan []schemas.AuditEntry, 1), export.After
	group, fetching := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(pages)
		return s.fetchPages(fetching, api, export, pages)
	})
	group.Go(func() error {
		out := bufio.NewWriterSize(s.Out, 1<<16)
		write := func(e *schemas.AuditEntry) error { return errors.Join(json.MarshalWrite(out, e), out.WriteByte('\n')) }
		if export.CSV {
			write = csvWriter(out)
		}
		for page := range pages {
			for i := range page {
				if err := write(&page[i]); err != nil {
					return err
				}
			}
			if err := out.Flush(); err != nil {
				return err
			}
			if len(page) > 0 {
				written = page[len(page)-1].Seq
			}
		}
		return nil
	})
	switch err := group.Wait(); {
	case export.Follow && ctx.Err() != nil:
		s.say("To go on: --after %d", written)
		return nil //nolint:nilerr // Ctrl-C is how following ends.
	case err != nil && written > export.After:
		return fmt.Errorf("%w\nTo go on: --after %d", err, written)
	default:
		return err
	}
}

func (s *Session) fetchPages(ctx context.Context, api *client.Client, export Export, pages chan<- []schemas.AuditEntry) error {
	api = api.With(client.Query("limit", "10000"))
	if export.Follow {
		api = api.With(client.Query("wait", "60"))
	}
	for after, reached := export.After, false; ; reached = true {
		page, err := api.ListAudit(ctx, client.Query("after", strconv.FormatInt(after, 10)))
		if export.Follow && reached && isOutage(err) && ctx.Err() == nil {
			s.say("Trying again: %v", err)
			if err = sleep(ctx, 2*time.Second); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		select {
		case pages <- page.Items:
		case <-ctx.Done():
			return ctx.Err()
		}
		if len(page.Items) > 0 {
			after = page.Items[len(page.Items)-1].Seq
		}
		if page.NextCursor == "" && !export.Follow {
			return nil
		}
	}
}

// isOutage reports whether the server is away, as in a restart.
func isOutage(err error) bool {
	if problem, ok := errors.AsType[*schemas.Problem](err); ok {
		return problem.Status >= http.StatusInternalServerError
	}
	_, own := errors.AsType[retryError](err)
	_, network := errors.AsType[*url.Error](err)
	return network && !own
}

// csvWriter writes the heading, and returns what writes a row.
func csvWriter(out *bufio.Writer) func(*schemas.AuditEntry) error {
	rows := csv.NewWriter(out) // it writes straight into out, which keeps any error for the flush
	_ = rows.Write(strings.Fields(`seq occurred_at actor_id actor_handle action resource_kind resource_id decision deny_reason
		count policy_ids policy_digest correlation_id details`))
	return func(e *schemas.AuditEntry) error {
		details, err := json.Marshal(&e.Details)
		if err != nil {
			return err
		}
		return rows.Write([]string{
			strconv.FormatInt(e.Seq, 10), e.OccurredAt.String(), idText(e.ActorID), escapeFormula(e.ActorHandle), escapeFormula(e.Action),
			escapeFormula(e.Resource.Kind), idText(e.Resource.ID), string(e.Decision), escapeFormula(e.DenyReason), strconv.Itoa(e.Count),
			escapeFormula(strings.Join(e.PolicyIDs, " ")), e.PolicyDigest, escapeFormula(e.CorrelationID),
			// JSON has a spelling of the semicolon that loses nothing.
			strings.ReplaceAll(string(details), ";", `\u003b`),
		})
	}
}

// formula matches where a formula would start: at the start of a cell, or after what some spreadsheets take for the end of one.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[-=+@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}])`)

// escapeFormula puts an apostrophe before whatever a spreadsheet could run.
func escapeFormula(cell string) string {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r <= ' ' || r > '~' || r == ';' || r == '"' }) && strings.IndexAny(cell, "-=+@") != 0 {
		return cell // most cells need no regular expression
	}
	return formula.ReplaceAllString(cell, "$1'$2")
}

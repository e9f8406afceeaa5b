package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"example.com/assent/internal/settings"
)

// measurePages asks for pages of 300 of the largest messages, several at once.
func measurePages(ctx context.Context, b *bench, n bounded) {
	message := must(n.say(ctx, strings.Repeat("x", settings.Default().Message.MaxContentBytes)))
	ok(b.exec(ctx, n.database, copies(message, 300)...))
	page, atRest := head(http.MethodGet, "/api/v1/threads/"+message.ThreadID.String()+"/messages?limit=300", n.bearers[n.owner]), n.peakMB()
	for _, readers := range []int{6, 60} {
		open := posting(n.process, always(page), func(body []byte, _ int) []byte { return body }, func(answer []byte, _ int) error {
			if len(answer) < settings.Default().HTTP.MaxPageBytes {
				return fmt.Errorf("a page has only %d bytes", len(answer))
			}
			return nil
		})
		must(load{connections: readers, requests: readers, open: open}.run(ctx))
		b.compare(fmt.Sprintf("Peak memory with %d pages of 300 large messages at once, MB", readers), n.peakMB(), "at rest", atRest, target{})
	}
}

// measureUploads has strangers begin the largest bodies and stall. A large message must get through beside them.
func measureUploads(ctx context.Context, b *bench, n bounded) {
	const sent = 200_000
	begun := fmt.Appendf(nil, "%s%d\r\n\r\n%*s", head(http.MethodPost, "/api/v1/groups", ""), settings.Default().HTTP.MaxJSONBodyBytes, sent, "")
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	atRest, stalled := n.peakMB(), 0
	for _, total := range []int{1_000, 10_000} {
		for ; stalled < total; stalled++ {
			conn := must(dial(ctx, n.process))
			_, _ = conn.Write(begun) // the node may have hung up already
		}
		must(n.say(ctx, strings.Repeat("x", sent)))
		b.compare("Peak memory with "+figure(float64(total))+" stalled uploads of strangers, MB", n.peakMB(), "at rest", atRest, target{})
	}
}

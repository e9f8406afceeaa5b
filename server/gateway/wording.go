package gateway

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/gateway/upstream"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/store/calls"
)

// A model reads these texts. Each says whether the tool ran, and what to do next.

const (
	textCancelled  = "The call was cancelled, and has not run."
	textIncomplete = "The server asked for more input, which Assent's gateway does not pass on. The call did not complete."
	textApproved   = notRun + "It is approved, but its server cannot be reached. Call again later with the same arguments."
	notRun         = "The call has not run. "
)

func needs(d schemas.CallDecision) string {
	texts := make([]string, len(d.Needs))
	for i, need := range d.Needs {
		texts[i] = fmt.Sprintf("%s (%s)", strings.TrimSuffix(need.Text, "."), need.Reason)
	}
	return strings.Join(texts, "; ")
}

func textHeld(d schemas.CallDecision, link string) string {
	return fmt.Sprintf("Waiting for approval at %s . It needs: %s.", link, needs(d))
}

func textWaiting(d schemas.CallDecision, link string) string {
	text := fmt.Sprintf("%sIt is waiting for approval, and needs: %s.\n", notRun, needs(d))
	if d.Unapprovable {
		text += "At present nobody has the right to give that approval, which an owner of Assent can change.\n"
	}
	return text + fmt.Sprintf("Give the user this link: %s\nThen call again with the same arguments. That runs it once it is approved, and asks nobody twice.", link)
}

func textEnded(state schemas.CallState) string {
	return fmt.Sprintf("%sIts request for approval is %s. Calling again would ask anew, so first check with the user.", notRun, state)
}

func textDenied(d schemas.CallDecision) string {
	switch {
	case d.Reason == calls.ReasonDeniedByPerson && d.Comment != "":
		return fmt.Sprintf("%sA person denied it (%s). Do not try it again, or in another way. Their comment: %s", notRun, d.Reason, d.Comment)
	case d.Reason == calls.ReasonDeniedByPerson:
		return fmt.Sprintf("%sA person denied it (%s). Do not try it again, or in another way.", notRun, d.Reason)
	case d.Reason == engine.ReasonUnknownTool:
		return fmt.Sprintf("%sIt was denied (%s): no tool of that name is offered here.", notRun, d.Reason)
	case d.Reason == engine.ReasonInvalidArguments, d.Reason == engine.ReasonAmbiguousPath:
		return fmt.Sprintf("%sIt was denied (%s): arguments%s %s. Correct that and call again.", notRun, d.Reason, d.Pointer, d.Detail)
	case d.Detail != "":
		return fmt.Sprintf("%sThe rules denied it (%s): %s. Tell the user, rather than try another way.", notRun, d.Reason, strings.TrimSuffix(d.Detail, "."))
	}
	return fmt.Sprintf("%sThe rules denied it (%s). Tell the user, rather than try another way.", notRun, d.Reason)
}

func textTooFast(wait time.Duration) string {
	return fmt.Sprintf("%sThis token makes calls too fast (rate_limited). Call again in %.0f s.", notRun, math.Ceil(wait.Seconds()))
}

// The causes of a server's failure can name its address or command, so only the log has them.
func textNotSent(err error) string {
	if errors.Is(err, upstream.ErrBusy) {
		return notRun + "Its server is busy. Call again shortly."
	}
	return notRun + "Its server could not be reached, or did not take it. Call again later."
}

func textUnknown(err error) string {
	cause := "no result came back"
	switch {
	case errors.Is(err, wire.ErrTooLarge):
		cause = "the server's answer was larger than gateway.max_result_bytes"
	case errors.Is(err, context.DeadlineExceeded):
		cause = "no result came within gateway.call_timeout"
	}
	return fmt.Sprintf("The call was sent, but %s, so its outcome is unknown. It may have run: find out before you call again.", cause)
}

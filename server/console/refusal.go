package console

import (
	"fmt"
	"net/http"

	"example.com/assent/schemas"
)

// The API gives one answer to every failed proof. These name what may have gone wrong and what helps,
// and are the same whoever asks.
var (
	badSignIn = schemas.Problem{
		Status: http.StatusForbidden, Title: "The handle, the password or the code is wrong",
		Detail: "A code works once, so wait for the next one. If you have lost your password or your authenticator, ask an owner for a new enrollment code.",
	}
	badStepUp = schemas.Problem{
		Status: http.StatusForbidden, Title: "That code is wrong, or has been used", Detail: "A code works once, so wait for the next one.",
	}
	badEnrollmentCode = schemas.Problem{
		Status: http.StatusForbidden, Title: "This enrollment code is wrong, used or expired",
		Detail: "If you have enrolled with it, sign in. Otherwise ask an owner for a new one.",
	}
	noAccount = schemas.Problem{
		Status: http.StatusForbidden, Title: "That account does not sign you in here", Detail: "Ask an owner, and give them the ID below.",
	}
	flowNotOurs = schemas.Problem{
		Status: http.StatusBadRequest, Title: "This sign-in is no longer open", Detail: "It was finished or begun anew, or began in another browser.",
	}
	issuerRefused     = schemas.Problem{Status: http.StatusForbidden, Title: "Company sign-in did not succeed"}
	issuerUnreachable = schemas.Problem{Status: http.StatusBadGateway, Title: "Company sign-in cannot be reached"}
)

// refusal says what a refused proof means on the form at hand.
func refusal(err error, wrong schemas.Problem) error {
	switch {
	case schemas.IsProblem(err, schemas.CodeUnauthenticated):
		wrong.CorrelationID = problemOf(err).CorrelationID
		return &wrong
	case schemas.IsProblem(err, schemas.CodeRateLimited):
		problemOf(err).Title = tooManyAttempts
	}
	return err
}

const tooManyAttempts = "Too many attempts"

func tooMany(seconds int) schemas.Problem {
	return schemas.Problem{Status: http.StatusTooManyRequests, Title: tooManyAttempts, Detail: tryAgainIn(seconds)}
}

func tryAgainIn(seconds int) string {
	const minute = 60
	switch {
	case seconds <= 1:
		return "Try again in a second."
	case seconds <= minute:
		return fmt.Sprintf("Try again in %d seconds.", seconds)
	}
	return fmt.Sprintf("Try again in %d minutes.", (seconds+minute-1)/minute)
}

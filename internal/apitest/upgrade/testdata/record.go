//go:build ignore

// Record runs a released binary, uses it as clients would, and saves what it stored in this folder.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/pquerna/otp/totp"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

const (
	secretKey = "a secret key that only the tests use"
	password  = "correct horse battery"
)

var ctx = context.Background()

func main() {
	binary, builtinRules, dir := os.Args[1], os.Args[2], must(os.MkdirTemp("", "record"))
	defer os.RemoveAll(dir)
	check(os.RemoveAll("decisions.jsonl"))
	server := exec.Command(binary, "dev", "--data", dir, "--listen", "127.0.0.1:0", "--policies", "rules")
	server.Env = append(os.Environ(), "ASSENT_SECRET_KEY="+secretKey, "ASSENT_DECISION_LOG_PATH=decisions.jsonl", "ASSENT_RATELIMIT_ENABLED=false")
	server.Stderr = os.Stderr
	check(server.Start())
	defer server.Wait()
	defer server.Process.Signal(os.Interrupt)

	var dev struct {
		URL  string            `json:"url"`
		Env  map[string]string `json:"env"`
		Code string            `json:"enrollment_code"`
	}
	for began := time.Now(); dev.URL == ""; time.Sleep(100 * time.Millisecond) {
		if info, err := os.ReadFile(filepath.Join(dir, "dev.json")); err == nil || time.Since(began) > time.Minute {
			check(json.Unmarshal(must(info, err), &dev))
		}
	}
	kept := use(client.New(dev.URL, ""), dev.Code)
	check(os.WriteFile("clients.json", append(must(json.MarshalIndent(kept, "", "  ")), '\n'), 0o644))
	database := dev.Env["ASSENT_DATABASE_URL"]
	dump("database.sql", database)

	apply := exec.Command(binary, "policy", "apply", builtinRules)
	apply.Env = append(server.Env, "ASSENT_DATABASE_URL="+database, "ASSENT_REDIS_URL="+dev.Env["ASSENT_REDIS_URL"])
	apply.Stderr = os.Stderr
	check(apply.Run())
	dump("standalone.sql", database, "--data-only", "--table=rule_sets")
}

// use leaves behind what the tests go on with, and returns what its clients would keep.
func use(public *client.Client, firstCode string) map[string]any {
	enroll := func(code string) schemas.Session {
		return must(public.Enroll(ctx, schemas.EnrollRequest{Code: code, Password: password}))
	}
	ownerSession := enroll(firstCode)
	owner := public.As(ownerSession.SessionToken)
	must(owner.StepUp(ctx, schemas.StepUpRequest{TOTPCode: must(totp.GenerateCode(ownerSession.TOTPSecret, time.Now()))}))

	const reason = "For a test"
	pilotID := must(owner.CreateAgent(ctx, schemas.AgentCreate{
		Handle: "pilot", DisplayName: "Pilot", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
	})).ID
	pilotToken := must(owner.CreateToken(ctx, pilotID, schemas.TokenCreate{Name: "runtime"})).Token
	space := must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Support"})).ID
	must(owner.SetSpaceOperator(ctx, space, schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: pilotID, Reason: reason}))
	join := func(handle string) schemas.Session {
		user := must(owner.CreateUser(ctx, schemas.UserCreate{Handle: handle, DisplayName: handle}))
		must(owner.CreateGrant(ctx, schemas.GrantCreate{
			Subject: schemas.Subject{Kind: schemas.SubjectUser, ID: user.ID}, Target: schemas.Target{Kind: schemas.TargetSpace, ID: space},
			Level: schemas.LevelTrigger, Capabilities: []schemas.Capability{schemas.CapabilityApproveActions}, Reason: reason,
		}))
		return enroll(user.EnrollmentCode)
	}
	alexSession, samSession, robinSession := join("alex"), join("sam"), join("robin")
	must(owner.DisableUser(ctx, robinSession.Principal.ID, schemas.ReasonBody{Reason: reason}))

	alex, sam, pilot := public.As(alexSession.SessionToken), public.As(samSession.SessionToken), public.As(pilotToken)
	buttons := schemas.ApprovalButtons()
	buttons[0].RestrictedTo = "any" // the site's rules want a second person
	ask := func(channel string) schemas.Message {
		thread := must(owner.CreateChannel(ctx, space, schemas.ChannelCreate{Name: channel, Kind: schemas.ChannelText})).MainThreadID
		run := must(alex.CreateMessage(ctx, thread, schemas.MessageCreate{
			ClientMsgID: schemas.NewID(), ContentMD: fmt.Sprintf("<@%s> refund order 1042", pilotID),
		})).TriggeredRunID
		var seen schemas.EventAck
		for _, event := range must(pilot.PollInbox(ctx)).Items {
			if seen.EventIDs = append(seen.EventIDs, event.ID); event.Type == schemas.EventAgentInvocation {
				must(pilot.StartRun(ctx, run, schemas.RunStart{InvocationToken: event.InvocationToken, BillingModeUsed: schemas.BillingOrganization}))
			}
		}
		check(pilot.AckEvents(ctx, seen))
		card := must(pilot.CreateMessage(ctx, thread, schemas.MessageCreate{
			ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "Refund order 1042?", RunID: run, Components: buttons,
		}))
		must(pilot.AwaitRunInput(ctx, run, schemas.RunAwait{}))
		return card
	}
	waiting, answered := ask("General"), ask("Escalations")
	if _, err := alex.CreateInteraction(ctx, answered.Components[0].ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}); err == nil {
		panic("the site's rules are not in force")
	}
	must(sam.CreateInteraction(ctx, answered.Components[0].ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}))

	return map[string]any{
		"owner": ownerSession, "alex": alexSession, "sam": samSession, "robin": robinSession, "pilot": pilotToken, "password": password,
		"waiting_card": waiting.ID, "answered_card": answered.ID, "audit": must(owner.VerifyAudit(ctx)), "time": schemas.At(time.Now()),
	}
}

// Comments, psql's own commands, and a setting that PostgreSQL 15 lacks.
var unportable = regexp.MustCompile(`(?m)^(--.*|\\.*|SET transaction_timeout.*|)\n`)

func dump(file, database string, options ...string) {
	command := exec.Command("pg_dump", append(options, "--no-owner", "--rows-per-insert=1000", database)...)
	command.Stderr = os.Stderr
	check(os.WriteFile(file, unportable.ReplaceAll(must(command.Output()), nil), 0o644))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

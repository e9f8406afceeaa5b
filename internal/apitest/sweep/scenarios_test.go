package sweep_test

import (
	"maps"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// request is one call of an operation.
type request struct {
	by                  *Actor
	method, path, query string
	ids                 []schemas.ID // in the path
	body                string
	headers             []string
}

func by(actor *Actor, ids ...schemas.ID) request { return request{by: actor, ids: ids} }

func (r request) with(body any) request {
	r.body = string(Must(json.Marshal(body)))
	return r
}

func (r request) send() Answer { return r.by.Do(r.method, r.path+r.query, r.body, r.headers...) }

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// valid makes a request that an operation accepts, with new things wherever it would use them up.
func (s *stage) valid(op *schemas.Operation) request {
	scenario := s.scenarios()[op.ID]
	Expect(scenario).NotTo(BeNil(), "%s has no scenario", op.ID)
	r, next := scenario(), -1
	r.method = op.Method
	r.path = pathParameter.ReplaceAllStringFunc(op.Path, func(string) string {
		next++
		return r.ids[next].String()
	})
	if op.RequiresIfMatch {
		r.headers = []string{"If-Match", `"1"`}
	}
	return r
}

func (s *stage) scenarios() map[string]func() request {
	nobody, owner, alex, pilot := s.With(""), s.owner, s.alex, s.pilot
	support, general := s.world["Support"], s.world["General"]
	always := func(r request) func() request { return func() request { return r } }
	labels := schemas.LabelsUpdate{Labels: []string{"red"}, Reason: reason}
	operator := schemas.OperatorUpdate{Mode: "fixed", AgentID: pilot.ID, ReassignThreads: true, Reason: reason}
	ask := func() request { return by(owner).with(s.question()) }
	message := func() schemas.Message { return alex.Say(s.thread(), text) }
	start := func(run schemas.ID, token string) request { return by(pilot, run).with(Using(token)) }

	scenarios := map[string]func() request{
		"getHealth": always(by(nobody)), "getReadiness": always(by(nobody)), "getOpenAPI": always(by(nobody)),
		"getJWKS": always(by(nobody)), "getAuthZENConfiguration": always(by(nobody)),
		"rotateSigningKey": func() request { return by(owner).with(schemas.KeyRotation{Mode: "scheduled", Reason: reason}) },

		"beginEnrollment": func() request { return by(nobody).with(schemas.EnrollmentCreate{Code: s.user().EnrollmentCode}) },
		"enroll": func() request {
			return by(nobody).with(schemas.EnrollRequest{Code: s.user().EnrollmentCode, Password: password})
		},
		"login": func() request {
			session, code := s.enrolled()
			return by(nobody).with(schemas.LoginRequest{Handle: session.Principal.Handle, Password: password, TOTPCode: code})
		},
		"stepUp": func() request {
			session, code := s.enrolled()
			return by(s.With(session.SessionToken)).with(schemas.StepUpRequest{TOTPCode: code})
		},
		"exchange":    func() request { return by(nobody).with(schemas.ExchangeRequest{IDToken: s.idToken()}) },
		"logout":      func() request { return by(s.as(alex.ID)) },
		"getMe":       always(by(alex)),
		"createToken": func() request { return by(owner, pilot.ID).with(schemas.TokenCreate{Name: "CI", ExpiresAt: s.later()}) },
		"listTokens":  always(by(owner, pilot.ID)),
		"revokeToken": func() request {
			return by(alex, Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "CI"})).ID)
		},

		"writeEntities": func() request {
			app := Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: s.name(), DisplayName: "App", Scopes: []schemas.AppScope{schemas.ScopeEntitiesWrite}}))
			return by(s.as(app.ID)).with(schemas.EntityBatch{Write: []schemas.SiteEntity{}, Delete: []schemas.EntityUID{}})
		},
		"listEntities": always(request{by: owner, query: "?type=Shop::Order"}),

		"createUser":           func() request { return by(owner).with(schemas.UserCreate{Handle: s.name(), DisplayName: "Robin"}) },
		"searchDirectory":      always(by(alex)),
		"listUsers":            always(by(alex)),
		"createEnrollmentCode": func() request { return by(owner, s.user().ID).with(because) },
		"updateUser": func() request {
			return by(owner, s.user().ID).with(schemas.UserUpdate{DisplayName: new("Robin"), Email: new("robin@example.com")})
		},
		"setExternalID": func() request {
			return by(owner, s.user().ID).with(schemas.ExternalIDUpdate{ExternalID: s.name(), Reason: reason})
		},
		"clearExternalID": func() request { return by(owner, s.user().ID) },
		"disableUser":     func() request { return by(owner, s.user().ID).with(because) },
		"enableUser":      func() request { return by(owner, Must(owner.DisableUser(ctx, s.user().ID, because)).ID).with(because) },
		"setUserLabels":   func() request { return by(owner, s.user().ID).with(labels) },
		"viewAs":          always(by(owner, alex.ID)),
		"listOwners":      always(by(alex)),
		"addOwner":        func() request { return by(owner).with(schemas.OwnerCreate{UserID: s.user().ID, Reason: reason}) },
		"revokeOwner": func() request {
			return by(owner, Must(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: s.user().ID, Reason: reason})).UserID).with(because)
		},

		"createGroup": func() request { return by(owner).with(schemas.GroupCreate{Name: s.name()}) },
		"listGroups":  always(by(owner)),
		"deleteGroup": func() request { return by(owner, s.group()) },
		"addGroupMember": func() request {
			return by(owner, s.group()).with(schemas.MembershipCreate{UserID: alex.ID, ExpiresAt: s.later()})
		},
		"listGroupMembers": always(by(owner, s.world["Readers"])),
		"removeGroupMember": func() request {
			return by(owner, Must(owner.AddGroupMember(ctx, s.group(), schemas.MembershipCreate{UserID: alex.ID})).GroupID, alex.ID)
		},

		"createAgent": func() request { return by(owner).with(s.agentBody()) },
		"listAgents":  always(by(alex)),
		"getAgent":    always(by(alex, pilot.ID)),
		"updateAgent": func() request {
			return by(owner, s.agent()).with(schemas.AgentUpdate{DisplayName: new("Other"), Reason: reason})
		},
		"disableAgent": func() request { return by(owner, s.agent()).with(because) },
		"enableAgent":  func() request { return by(owner, Must(owner.DisableAgent(ctx, s.agent(), because)).ID).with(because) },
		"putWebhook": func() request {
			return by(owner, s.agent()).with(schemas.WebhookUpdate{URL: s.outside.URL + "/" + binding})
		},
		"deleteWebhook": func() request {
			return by(owner, Must(owner.PutWebhook(ctx, s.agent(), schemas.WebhookUpdate{URL: s.outside.URL})).AgentID)
		},
		"createApp":  func() request { return by(owner).with(s.appBody()) },
		"listApps":   always(by(owner)),
		"disableApp": func() request { return by(owner, s.app()).with(because) },

		"createGrant":  func() request { return by(owner, general).with(s.grantBody()) },
		"previewGrant": func() request { return by(owner, general).with(s.grantBody()) },
		"applyChanges": func() request {
			return by(owner).with(schemas.Changes{Changes: []schemas.Change{{Operation: "createGrant", Body: Must(json.Marshal(s.grantBody()))}}})
		},
		"listGrants":        always(by(owner)),
		"revokeGrant":       func() request { return by(owner, Must(owner.CreateGrant(ctx, s.grantBody())).ID).with(because) },
		"listSpaceAccess":   always(by(owner, support)),
		"listChannelAccess": always(by(owner, general)),

		"createSpace":        func() request { return by(owner).with(schemas.SpaceCreate{Name: s.name()}) },
		"listSpaces":         always(by(alex)),
		"getSpace":           always(by(alex, support)),
		"updateSpace":        func() request { return by(owner, s.space()).with(schemas.SpaceUpdate{Name: new(s.name())}) },
		"archiveSpace":       func() request { return by(owner, s.space()).with(because) },
		"setSpaceOperator":   func() request { return by(owner, s.space()).with(operator) },
		"setSpaceLabels":     func() request { return by(owner, s.space()).with(labels) },
		"createChannel":      func() request { return by(owner, support).with(schemas.ChannelCreate{Name: s.name(), Kind: "text"}) },
		"listChannels":       always(by(alex, support)),
		"getChannel":         func() request { return by(alex, s.boundForum()) },
		"updateChannel":      func() request { return by(owner, s.forum()).with(schemas.ChannelUpdate{Name: new(s.name())}) },
		"archiveChannel":     func() request { return by(owner, s.forum()).with(because) },
		"setChannelOperator": func() request { return by(owner, s.forum()).with(operator) },
		"setChannelLabels":   func() request { return by(owner, s.forum()).with(labels) },
		"setChannelReadOnly": func() request {
			return by(owner, s.forum()).with(schemas.ReadOnlyUpdate{ReadOnly: true, Reason: reason})
		},
		"getChannelBehavior":   func() request { return by(owner, s.boundForum()) },
		"putChannelBehavior":   func() request { return by(owner, s.forum()).with(schemas.ChannelBehaviorUpdate{Prompt: binding}) },
		"putProjectBinding":    func() request { return by(owner, s.forum()).with(s.bindingBody()) },
		"deleteProjectBinding": func() request { return by(owner, s.boundForum()) },
		"createDM":             func() request { return by(alex).with(schemas.DMCreate{UserIDs: []schemas.ID{s.user().ID}}) },
		"listDMs":              always(by(alex)),

		"createThread":       func() request { return by(alex, general).with(schemas.ThreadCreate{Title: text}) },
		"listThreads":        always(by(alex, general)),
		"getThread":          func() request { return by(alex, s.thread()) },
		"createMessage":      func() request { return by(pilot, s.thread()).with(cardBody()) },
		"listThreadMessages": func() request { return by(alex, Must(alex.GetInteraction(ctx, s.interaction())).ThreadID) },
		"getThreadHistory":   func() request { return by(alex, Must(alex.GetInteraction(ctx, s.interaction())).ThreadID) },
		"getMessage":         func() request { return by(alex, message().ID) },
		"updateMessage": func() request {
			return by(pilot, pilot.Say(s.thread(), text).ID).with(schemas.MessageUpdate{ContentMD: text + "!"})
		},
		"deleteMessage": func() request { return by(owner, message().ID) },

		"createInteraction": func() request { return by(alex, s.form()).with(formBody()) },
		"updateComponent": func() request {
			return by(pilot, s.form()).with(schemas.ComponentUpdate{Definition: cardBody().Components[0].Definition, State: new(schemas.ComponentDisabled)})
		},
		"getInteraction": func() request {
			return by(alex, Must(pilot.RespondToInteraction(ctx, s.interaction(), respondBody)).ID)
		},
		"respondToInteraction": func() request { return by(pilot, s.interaction()).with(respondBody) },
		"listCards": func() request {
			return request{by: alex, query: "?ids=" + Must(alex.GetInteraction(ctx, s.interaction())).MessageID.String()}
		},
		"listApprovals": always(by(alex)),

		"listThreadRuns": func() request { return by(alex, s.running().ThreadID) },
		"getRun":         func() request { return by(alex, s.running().ID) },
		"cancelRun":      func() request { return by(alex, s.running().ID).with(struct{}{}) },
		"startRun":       func() request { return start(s.queued()) },
		"resumeRun":      func() request { return start(s.answered()) },
		"renewInvocationToken": func() request {
			run, token := s.queued()
			return by(pilot, run).with(schemas.TokenRenewal{InvocationToken: token})
		},
		"awaitRunInput": func() request {
			run := s.running()
			return by(pilot, run.ID).with(schemas.RunAwait{MessageID: s.card(run.ThreadID, run.ID).ID, StatusLine: text})
		},
		"finishRun": func() request {
			return by(pilot, s.running().ID).with(schemas.RunFinish{State: "completed", Summary: text})
		},

		"heartbeat": func() request {
			return by(pilot).with(schemas.Heartbeat{RunIDs: []schemas.ID{schemas.NewID()}, ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: s.boundForum(), Ready: true}}})
		},
		"pollInbox":              always(by(pilot)),
		"ackEvents":              func() request { return by(pilot).with(schemas.EventAck{EventIDs: []schemas.ID{schemas.NewID()}}) },
		"listServedChannels":     always(by(pilot)),
		"getServedChannelConfig": func() request { return by(pilot, s.boundForum()) },

		"listEvents": always(by(alex)), "listAudit": always(by(owner)), "verifyAudit": always(by(owner)),

		"getRuleSet": func() request {
			return request{by: owner, query: "?digest=" + Must(owner.GetReadiness(ctx)).PolicyDigest}
		},

		"evaluate": ask, "explainPolicy": ask, "searchSubjects": ask, "searchResources": ask, "searchActions": ask,
		"evaluateBatch": func() request {
			return by(owner).with(schemas.BatchRequest{Evaluations: []jsontext.Value{Must(json.Marshal(s.question()))}})
		},
	}
	maps.Copy(scenarios, s.callScenarios())
	maps.Copy(scenarios, s.notifierScenarios())
	return scenarios
}

var respondBody = schemas.InteractionRespond{State: "acknowledged", Response: &schemas.InteractionResponse{Text: response}}

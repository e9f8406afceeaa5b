package console

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/assent/schemas"
)

var wording = template.FuncMap{
	"because": because,
	"field":   fieldName,
	"visible": visible,
	"exact":   exact,
	"gave":    func(choice any) string { return gave[fmt.Sprint(choice)] },
	"shortID": shortID,
	"words":   words,
	"isTrue":  func(flag *bool) bool { return flag != nil && *flag },
	"list":    func(items ...string) []string { return items },
	"actions": suggestedActions,
}

// gave says what someone did who answered a card or a call with that choice.
var gave = map[string]string{"once": "allowed it once", "session": "allowed it for the session", "always": "allowed it for good", "deny": "denied it"}

var reasons = map[string]string{
	"access_revoked":                      "The right to trigger was taken away.",
	"agent_disabled":                      "The agent is disabled.",
	"agent_error":                         "The agent ran into an error.",
	"agent_not_reachable":                 "No agent can be reached here.",
	"agent_restarted":                     "The agent was restarted.",
	"agent_unavailable":                   "The agent did not pick this up.",
	"approval_expired":                    "The approval was not used before its card expired.",
	"approval_unused":                     "It was approved, but the agent did not make the call in time.",
	"billing_mode_personal_not_holder":    "This agent works only for the person who pays for it.",
	"capability_missing":                  "You lack the capability that this needs.",
	"channel_archived":                    "The channel is archived.",
	"channel_read_only":                   "The channel is read-only.",
	"call_closed":                         "This no longer waits for an answer.",
	"component_inactive":                  "This is no longer open.",
	"component_restricted":                "This is reserved for someone else.",
	"components_disabled":                 "An owner has switched off this agent's cards.",
	"credentials_ended":                   "The credentials of the person who answered have ended since.",
	"delegation_exceeds_own_capabilities": "You cannot pass on a capability that you lack.",
	"delegation_exceeds_own_level":        "You cannot pass on a higher level than your own.",
	"delegation_outlasts_own_grant":       "The grant must expire no later than your own.",
	"delegation_to_self":                  "You cannot grant to yourself.",
	"dev_environment_not_ready":           "Only owners may trigger in a bound project.",
	"i1_violation":                        "Only its holder may be able to trigger a personal agent.",
	"input_closed":                        "The agent got no answer to its question.",
	"level_insufficient":                  "Your level here is too low.",
	"message_deleted":                     "The message was deleted.",
	"multiple_agents_mentioned":           "A message may mention only one agent.",
	"no_grant":                            "You have no access here.",
	"no_trigger_right":                    "Triggering needs the level trigger.",
	"not_self":                            "This belongs to someone else.",
	"owner_only":                          "Only owners may do this.",
	"principal_inactive":                  "The account is disabled.",
	"project_not_ready":                   "The project is not ready yet.",
	"run_active":                          "The agent is already at work in this thread.",
	"run_active_other_agent":              "Another agent is at work in this thread.",
	"run_ended":                           "The run had ended.",
	"session_required":                    "This needs someone who is signed in to the console.",
	"subject_kind_not_allowed":            "This is not open to that kind of principal.",
	"superseded":                          "Something newer has taken its place.",
	"token_ended":                         "The run or the token that made the call has ended.",
	"too_much_stored":                     "This agent has made as many calls as can be kept in a day.",
	"too_many_waiting":                    "Too much is waiting already.",
	"tool_changed":                        "The tool has changed since the call was made.",
	"tool_class_owner_only":               "Only owners may use an agent with access to its host.",
	"unanswered":                          "It did not get its approvals in time.",
}

func words(code any) string { return strings.ReplaceAll(fmt.Sprint(code), "_", " ") }

// because puts a reason into a sentence. A site's own rules bring reasons that only they know.
func because(reason string) string { return cmp.Or(reasons[reason], "Reason: "+words(reason)+".") }

// shortID returns the end of an ID, which is its random part.
func shortID(id schemas.ID) string { return id.String()[28:] }

// fieldName puts the pointer of a finding into words: /display_name is "Display name".
func fieldName(pointer string) string {
	name := strings.TrimSuffix(pointer[strings.LastIndex(pointer, "/")+1:], "_id")
	if name = strings.ReplaceAll(strings.TrimPrefix(name, "totp_"), "_", " "); name == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

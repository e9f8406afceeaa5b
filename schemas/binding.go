package schemas

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// CheckReason checks the reason of an audited change, which a request has at /reason.
func CheckReason(reason string, maxChars int) error {
	var findings Findings
	findings.checkReason(reason, maxChars)
	return findings.Err()
}

func (f *Findings) checkReason(reason string, maxChars int) {
	f.report("/reason", cmp.Or(displayText(reason), within(reason, maxChars)))
}

// CheckProjectBinding returns everything that is wrong with a binding in one problem.
func CheckProjectBinding(in ProjectBindingUpdate, textMaxChars, reasonMaxChars int) error {
	var findings Findings
	check := func(pointer string, text *string, wellFormed func(string) bool, rule string) {
		if text != nil {
			findings.report(pointer, cmp.Or(
				plainLine(*text), within(*text, textMaxChars), unless(wellFormed(*text), fault{FindingInvalidFormat, rule})))
		}
	}
	const argumentRule = "must not be empty or start with -"

	findings.report("/workspace_ref", unless(in.WorkspaceRef != "", faultBlank))
	check("/workspace_ref", &in.WorkspaceRef, isWorkspaceRef,
		"must be a relative name without .. segments, white space around it, or ~ or - in front")
	check("/repository_url", in.RepositoryURL, isWebURL, "must be an http or https URL with a host and without credentials")
	check("/default_branch", in.DefaultBranch, isBranch, argumentRule+", and must hold neither white space nor ..")
	check("/runner_config/model", in.RunnerConfig.Model, isArgument, argumentRule)
	for i, tool := range in.RunnerConfig.AllowedTools {
		check(item("/runner_config/allowed_tools", i), &tool, isArgument, argumentRule)
	}
	findings.checkReason(in.Reason, reasonMaxChars)
	return findings.Err()
}

// isArgument reports whether a runner can pass text to a program without it being read as an option.
func isArgument(text string) bool { return text != "" && text[0] != '-' }

// leavesRoot matches a path that is absolute, or that climbs, on Unix or Windows.
var leavesRoot = regexp.MustCompile(`^([/\\~]|[A-Za-z]:)|(^|[/\\])\.\.($|[/\\])`)

func isWorkspaceRef(text string) bool {
	return isArgument(text) && text == strings.TrimSpace(text) && !leavesRoot.MatchString(text)
}

func isBranch(text string) bool {
	return isArgument(text) && !strings.Contains(text, "..") && !strings.ContainsFunc(text, unicode.IsSpace)
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && u.User == nil
}

package policycmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

// applied is the report of a folder that is now in force, or runs as a shadow.
type applied struct {
	Digest string `json:"digest"`
	Cases  int    `json:"cases"`
	// The names that rules test for and that nothing in the database has, which is often a typo.
	MissingLabels []string `json:"missing_labels"`
	MissingGroups []string `json:"missing_groups"`
}

// Apply puts a folder in force if it passes its checks, its cases and the proofs. Otherwise the
// rules stay as they are.
func Apply(ctx context.Context, out *Output, source Source, st *backend.Store) error {
	rules, cases, err := checkAndProve(ctx, out, source)
	if err != nil {
		return err
	}
	report, folder := applied{Digest: rules.Digest(), Cases: cases}, rules.Folder()
	if source == builtin {
		folder = nil
	}
	err = st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		err := directory.ApplyRules(ctx, u.Tx, u.Dir, folder)
		report.findMissing(rules, u.Dir)
		return err
	})
	if err != nil {
		return err
	}
	return out.Print(report, fmt.Sprintf("%s is in force, with the digest %s\n%s", source, report.Digest, report.remarks(source)))
}

func (report *applied) findMissing(rules *engine.Rules, dir *directory.View) {
	mentionedLabels, mentionedGroups := rules.Mentions()
	labels, groups := dir.Names()
	report.MissingLabels, report.MissingGroups = without(mentionedLabels, labels), without(mentionedGroups, groups)
}

func (report *applied) remarks(source Source) string {
	var text strings.Builder
	if source != builtin && report.Cases == 0 {
		text.WriteString("It has no cases, so its rules are untested.\n")
	}
	for _, label := range report.MissingLabels {
		fmt.Fprintf(&text, "A rule names the label %q, which nothing has yet.\n", label)
	}
	for _, group := range report.MissingGroups {
		fmt.Fprintf(&text, "A rule names the group %q, which does not exist yet.\n", group)
	}
	return text.String()
}

// checkAndProve loads a folder that may be served: its cases pass, and the required properties hold.
func checkAndProve(ctx context.Context, out *Output, source Source) (_ *engine.Rules, passed int, err error) {
	if source == builtin {
		return engine.Builtin(), 0, nil
	}
	rules, list, err := source.LoadCases(ctx)
	if err == nil {
		err = source.locate(rules.Servable())
	}
	if err != nil {
		return nil, 0, err
	}
	if failures := cases.Run(rules, list).Failures(); len(failures) > 0 {
		var text strings.Builder
		for _, failure := range failures {
			fmt.Fprintf(&text, "FAIL %s\n", failure.Summary())
		}
		report := struct {
			Failures cases.Results `json:"failures"`
		}{failures}
		return nil, 0, errors.Join(out.Print(report, text.String()), doesNotHold("%d of %s failed", len(failures), count(len(list), "case")))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, defaultTimeLimit, fmt.Errorf("the time limit of %s ran out", defaultTimeLimit))
	defer cancel()
	return rules, len(list), proveRequired(ctx, out, source, rules)
}

func without(names, present []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(present, name) })
}

package policycmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/shadow"
)

// ApplyShadow has a folder decide every request as well, if it passes what [Apply] asks of it.
func ApplyShadow(ctx context.Context, out *Output, source Source, st *backend.Store) error {
	rules, cases, err := checkAndProve(ctx, out, source)
	if err != nil {
		return err
	}
	report := applied{Digest: rules.Digest(), Cases: cases}
	err = st.Change(ctx, func(c *directory.Change) error {
		shadow.Start(c, rules)
		report.findMissing(rules, c.Dir)
		return nil
	})
	if err != nil {
		return err
	}
	return out.Print(report, fmt.Sprintf("%s runs as a shadow, with the digest %s\n"+
		"Nothing of it is enforced. `assent policy shadow` shows where it differs.\n%s", source, report.Digest, report.remarks(source)))
}

// ShowShadow prints where the shadow has differed, and then ends it if asked to.
func ShowShadow(ctx context.Context, out *Output, st *backend.Store, end bool) error {
	var report *shadow.Report
	var dir directory.View
	err := st.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
		if end {
			change, err := directory.Lock(ctx, u.Tx, u.Dir)
			if err != nil {
				return err
			}
			defer shadow.End(change)
		}
		report, err = shadow.Read(ctx, u.Tx)
		dir = *u.Dir
		return err
	})
	if err != nil {
		return err
	}
	if report == nil {
		return errors.New("no rules run as a shadow; `assent policy apply --shadow DIR` starts one")
	}
	text := describeShadow(report, dir)
	if end {
		text += "\nThe shadow has ended.\n"
	}
	return out.Print(report, text)
}

func describeShadow(report *shadow.Report, dir directory.View) string {
	var text strings.Builder
	sums := map[shadow.Kind]int{}
	for _, c := range report.Counts {
		sums[c.Kind] += int(c.Count)
	}
	fmt.Fprintf(&text, "Since %s, the shadow %.12s differs in %d of %s.\n",
		report.StartedAt.Format(time.RFC3339), report.Digest, sums[shadow.Different], count(sums[shadow.Same]+sums[shadow.Different], "decision"))
	if n := sums[shadow.Skipped]; n > 0 {
		fmt.Fprintf(&text, "It skipped %d more, for which a node had no time.\n", n)
	}
	for _, c := range report.Counts {
		switch c.Kind {
		case shadow.Different:
			fmt.Fprintf(&text, "\n%s, %s\n  in force: %s\n  shadow:   %s\n", c.Action, count(int(c.Count), "time"), describeVerdict(c.Enforced), describeVerdict(c.Shadow))
		case shadow.Unknown:
			fmt.Fprintf(&text, "\n%s, %s\n  not compared: the shadow needs a total that the rules in force do not keep for this tool\n", c.Action, count(int(c.Count), "time"))
		}
		for _, example := range c.Examples {
			fmt.Fprintf(&text, "    %s  %s at %s\n", example.Time.Format(time.RFC3339),
				cmp.Or(example.SiteSubject, principalName(dir, example.PrincipalID)), cmp.Or(example.SiteResource, placeName(dir, example.PlaceID)))
		}
	}
	return text.String()
}

func describeVerdict(v shadow.Verdict) string {
	text := v.State
	if v.Reason != "" {
		text += ", " + v.Reason
	}
	if v.Rule != "" {
		text += " (" + v.Rule + ")"
	}
	return text
}

func principalName(dir directory.View, id schemas.ID) string {
	if principal := dir.Principal(id); principal != nil {
		return principal.Handle
	}
	return "nobody"
}

func placeName(dir directory.View, id schemas.ID) string {
	switch channel := dir.Channel(id); {
	case id == directory.Instance:
		return "the instance"
	case dir.IsDM(id):
		return "a DM"
	case channel != nil:
		return placeName(dir, channel.SpaceID) + "/" + channel.Name
	case dir.Space(id) != nil:
		return dir.Space(id).Name
	}
	return "an unknown place"
}

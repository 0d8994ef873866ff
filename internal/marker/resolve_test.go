package marker

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/todosync/todosync/plan"
)

// versionOf reads steps that are parted by commas. "x A" is ticked, and "# A" a heading.
func versionOf(t *testing.T, steps string) *Version {
	t.Helper()
	var doc strings.Builder
	for step := range strings.SplitSeq(steps, ", ") {
		if rest, isDone := strings.CutPrefix(step, "x "); isDone {
			step = "- [x] " + rest
		} else if step[0] != '#' {
			step = "- [ ] " + step
		}
		doc.WriteString(step + "\n")
	}
	v, err := ParseVersion([]byte(doc.String()), plan.Options{Name: "the plan"})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// candidateOf reads versions that are parted by " > "; the last is today's. The
// text may begin with "weak:: ", "foreign:: ", "positions:: " or "unreadable:: ".
func candidateOf(t *testing.T, name, versions string) Candidate {
	kind, rest, hasKind := strings.Cut(versions, ":: ")
	if !hasKind {
		rest = versions
	}
	c := Candidate{Plan: name, Weak: kind == "weak", ByPosition: kind == "positions"}
	for steps := range strings.SplitSeq(rest, " > ") {
		steps, isUnseen := strings.CutPrefix(steps, "unseen ")
		c.Today = versionOf(t, steps)
		if !isUnseen {
			c.Seen = append(c.Seen, c.Today)
		}
	}
	switch kind {
	case "foreign":
		c.Today, c.Untouchable = nil, "it is not in use"
	case "unreadable":
		c.Unreadable = errors.New("the clone is shallow")
	}
	return c
}

func describeVerdict(v Verdict) string {
	var options []string
	for _, t := range v.Doubt {
		options = append(options, fmt.Sprint(t.Plan, t.OpenSteps()))
	}
	switch {
	case v.Chosen != nil:
		return fmt.Sprint("tick ", v.Chosen.Plan, v.Chosen.Steps, strings.Repeat(" and warn", len(v.Unknown)))
	case len(options) > 0:
		return "wait " + strings.Join(options, " ")
	}
	return "ignore: " + v.Reason.Error()
}

func TestResolve(t *testing.T) {
	const work, inserted = "Schema, Router, Docs", "Schema, Router, Docs > Linter, Schema, Router, Docs"
	const labelled, tasks = "1. Setup, 1.1 Dirs, 2. Tokens, 3. Styles", "# Task 1: Parser, Lex, Parse, # Task 2: Cache, Store, Evict"
	for _, test := range []struct{ message, a, b, want string }{
		{"[DONE:2]", work, "", "tick a[2]"},
		{"[DONE:1,3]", work, "", "tick a[1 3]"},
		{"[DONE:2-3]", work, "", "tick a[2 3]"},
		{"[DONE:1,9]", work, "", "tick a[1] and warn"},
		{"[DONE:9]", work, "", "ignore: the plan has no step 9"},
		{"[DONE:3-1]", work, "", "ignore: the range 3-1 runs backwards"},
		{"[DONE:1-999999999]", work, "", "ignore: the plan has no step 999999999"},
		{"Docs [DONE:2]", work, "", "tick a[2]"},

		// Versions.
		{"[DONE:2]", inserted, "", "wait a[3] a[2]"},
		{"Router wired [DONE:2]", inserted, "", "tick a[3]"},
		{"Schema is in [DONE:2]", inserted, "", "tick a[2]"},
		{"Schema and router [DONE:2]", inserted, "", "wait a[3] a[2]"},
		{"[DONE:4]", inserted, "", "tick a[4]"},
		{"Schema and router [DONE:1,2]", inserted, "", "tick a[2 3]"},
		{"[DONE:2]", work + " > " + work + ", Release", "", "tick a[2]"},
		{"[DONE:2]", work + " > unseen Docs, Schema, Router", "", "tick a[3]"},
		{"[DONE:1]", work + " > Router, Docs", "", "wait a[1]"},
		{"Schema [DONE:1]", work + " > Router, Docs", "", "ignore: its step, \"Schema\", is no longer"},
		{"[DONE:1]", "x Schema, Router > Linter, x Schema, Router", "", "wait a[1]"},
		{"[DONE:1]", "x Schema, x Router > x Router, x Schema", "", "ignore: no open step fits"},
		{"[DONE:2]", work + " > unseen Paint, Router, Dry", "", "ignore: it means \"Router\", and a has become another plan"},
		{"[DONE:2]", "unreadable:: " + work, "", "wait a[2]"},
		{"Router wired [DONE:2]", "unreadable:: " + work, "", "tick a[2]"},

		// Labels and headings.
		{"[DONE:1.1]", labelled, "", "tick a[2]"},
		{"[DONE:1]", labelled, "", "tick a[1]"},
		{"[DONE:3]", labelled, "", "wait a[3] a[4]"},
		{"Styles [DONE:3]", labelled, "", "tick a[4]"},
		{"[DONE:3]", "positions:: " + labelled, "", "tick a[3]"},
		{"[DONE:1.1]", "positions:: " + labelled, "", "tick a[2]"},
		{"[DONE:@3]", labelled, "", "tick a[3]"},
		{"[DONE:3.]", labelled, "", "tick a[4]"},
		{"[DONE:1-3]", labelled, "", "wait a[1 2 3] a[1 2 3 4]"},
		{"[DONE:1-3]", "1-1 Schema, 1-2 Queries, 1-3 Routes", "", "wait a[1 2 3] a[3]"},
		{"[DONE:T2-T3]", "T1 Schema, T2 Router, T3 Docs", "", "tick a[2 3]"},
		{"[DONE:1.1]", "1.1 Schema, 1.1 Router", "", "wait a[1] a[2]"},
		{"[DONE:2]", tasks, "", "wait a[2] a[3 4]"},
		{"Task 2 is complete [DONE:2]", tasks, "", "tick a[3 4]"},
		{"[DONE:3]", tasks, "", "tick a[3]"},

		// Plans.
		{"[DONE:2]", work, "Login, Logout", "wait a[2] b[2]"},
		{"[DONE:3]", work, "Login, Logout", "tick a[3]"},
		{"Logout works [DONE:2]", work, "Login, Logout", "tick b[2]"},
		{"[DONE:2]", work, "weak:: Login, Logout", "tick a[2]"},
		{"Logout works [DONE:2]", work, "weak:: Login, Logout", "tick b[2]"},
		{"Router wired [DONE:2]", work, "weak:: Login, Router", "wait a[2]"},
		{"[DONE:2]", "Schema", "weak:: Login, Logout", "ignore: "},
		{"[DONE:2]", work, "foreign:: Login, Logout", "wait a[2]"},
		{"Logout works [DONE:2]", work, "foreign:: Login, Logout", "ignore: it means \"Logout\", and it is not in use"},
	} {
		candidates := []Candidate{candidateOf(t, "a", test.a)}
		if test.b != "" {
			candidates = append(candidates, candidateOf(t, "b", test.b))
		}
		got := describeVerdict(Resolve(Find(test.message)[0], candidates, nil))
		if got != test.want && (!strings.HasPrefix(test.want, "ignore") || !strings.HasPrefix(got, test.want)) {
			t.Errorf("%s in %s | %s: got %s, want %s", test.message, test.a, test.b, got, test.want)
		}
	}
}

func TestADoubtMakesAClearReportWait(t *testing.T) {
	verdict := Resolve(Find("Router wired [DONE:2]")[0], []Candidate{candidateOf(t, "a", "Schema, Router")}, errors.New("no plan is current"))
	if got := describeVerdict(verdict); got != "wait a[2]" || verdict.Reason.Error() != "no plan is current" {
		t.Errorf("got %s: %v", got, verdict.Reason)
	}
}

func TestTickedBetween(t *testing.T) {
	for _, test := range [][4]string{
		{"2", "A, B", "A, x B", "[2] true"},
		{"2", "A, B", "New, A, x B", "[3] true"},
		{"3", "A, B", "New, A, x B", "[3] true"},
		{"1", "A, B", "A, x B", "[] false"},
		{"2", "A, x B", "A, x B, C", "[] false"},
		{"1-2", "A, B", "A, x B", "[1 2] false"},
		{"2", "# 1. One, A, B, # 2. Two, C, D", "# 1. One, A, B, # 2. Two, x C, D", "[] false"},
		{"2", "# 1. One, A, B, # 2. Two, x C, D", "# 1. One, A, B, # 2. Two, x C, x D", "[3 4] true"},
	} {
		if got := fmt.Sprint(TickedBetween(test[0], versionOf(t, test[1]), versionOf(t, test[2]))); got != test[3] {
			t.Errorf("%s from %s to %s: got %s, want %s", test[0], test[1], test[2], got, test[3])
		}
	}
}

func TestResolveChecksWordsPastAnExample(t *testing.T) {
	v, err := ParseVersion([]byte("- [ ] Schema\n```\n- [ ] Sample\n```\n- [ ] Router\n"), plan.Options{Name: "the plan"})
	if err != nil {
		t.Fatal(err)
	}
	candidates := []Candidate{{Plan: "p", Seen: []*Version{v}, Today: v, ChecksWords: true}}
	for words, want := range map[string]string{"": "tick p[1]", "Sample": "tick p[1]", "Router": "wait p[1] p[3]"} {
		if got := describeVerdict(Resolve(Marker{Addresses: []string{"1"}, Words: words}, candidates, nil)); got != want {
			t.Errorf("with the words %q: got %q, want %q", words, got, want)
		}
	}
}

package marker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A Candidate is a plan that a marker's writer can mean.
type Candidate struct {
	Plan string
	// Seen are the versions that the writer can have seen, oldest first.
	Seen []*Version
	// Unreadable says why a further version could not be read, if so.
	Unreadable error
	// Today is the plan as it is now. If it is nil, Untouchable says why its
	// steps cannot be ticked here.
	Today       *Version
	Untouchable string
	// Weak counts only if the marker's words point to it.
	Weak bool
	// ByPosition is set if the writer was given positions, so that a number is no label.
	ByPosition bool
	// Given holds the addresses of a briefing. If "3." is one, any other meaning of "3" is weak.
	Given []string
	// ChecksWords is set if the writer may have seen a version that is not known, so that the words of another step raise a doubt.
	ChecksWords bool
	// MayOmitCriteria is set if the writer may have counted only the steps that are no criteria.
	MayOmitCriteria bool
}

// A Target is what a marker can mean, in today's version of a plan.
type Target struct {
	Plan  string
	Today *Version
	// Steps are numbers of steps and sub-steps. It is empty if they are gone or cannot be ticked here, which Why then explains.
	Steps []int
	Why   string
	// Text is that of the steps, or of their heading, as the writer saw it.
	Text string
}

// OpenSteps returns those of the steps that are not ticked.
func (t Target) OpenSteps() []int { return slices.DeleteFunc(slices.Clone(t.Steps), t.Today.IsDone) }

// A Verdict is what is to become of a report. If it has neither Chosen nor
// Doubt, the report names nothing that can be ticked.
type Verdict struct {
	Chosen *Target
	// Doubt holds the open steps that the report may mean. The report waits.
	Doubt []Target
	// Reason says why nothing was chosen.
	Reason error
	// Unknown says, for each address that was left out, why it names no step.
	Unknown []error
}

// WithDoubt turns a verdict into a doubt that also holds targets: further meanings of the
// report, found by a caller that knew more versions. A verdict that has chosen a target
// stays as it is if any of targets is in another plan, since it has told the plans apart.
func (v Verdict) WithDoubt(targets []Target, reason error) Verdict {
	if len(targets) == 0 || v.Chosen != nil && slices.ContainsFunc(targets, func(t Target) bool { return t.Plan != v.Chosen.Plan }) {
		return v
	}
	if v.Chosen != nil && len(v.Chosen.OpenSteps()) > 0 {
		v.Doubt = []Target{*v.Chosen}
	}
	for _, t := range targets {
		if !slices.ContainsFunc(v.Doubt, func(other Target) bool { return other.key() == t.key() }) {
			v.Doubt, v.Reason = append(v.Doubt, t), reason
		}
	}
	v.Chosen, v.Reason = nil, cmp.Or(v.Reason, reason)
	return v
}

// A reading is a Target, and how it competes with the others.
type reading struct {
	Target
	competing Reading
}

// Resolve decides which steps a report means. If doubt is set, the report waits
// for that reason even if only one step fits.
func Resolve(m Marker, candidates []Candidate, doubt error) (v Verdict) {
	addresses, unknown := knownAddresses(m.Addresses, candidates)
	if len(addresses) > 0 {
		v.Unknown = unknown
	}
	var readings []reading
	var unreadable error
	for _, c := range candidates {
		for _, seen := range c.Seen {
			readings = append(readings, c.readings(seen, addresses)...)
		}
		if c.Unreadable != nil && !c.Weak {
			unreadable = c.Unreadable
			readings = append(readings, reading{competing: Reading{Target: "unreadable"}})
		}
	}
	other := otherStepInWords(m, candidates, readings)
	if other != nil && doubt == nil {
		readings = append(readings, *other)
		doubt = fmt.Errorf("its words are those of another step, %q", text.Shorten(other.Text, 50))
	}
	competing := make([]Reading, len(readings))
	for i := range readings {
		competing[i] = readings[i].competing
	}
	at, isClear := Choose(m.Words, competing)
	switch {
	case other != nil:
	case isClear && len(readings[at].Steps) > 0 && (doubt == nil || len(readings[at].OpenSteps()) == 0):
		v.Chosen = &readings[at].Target
		return v
	case isClear && readings[at].Why != "" && doubt == nil:
		v.Reason = problem.New("%s", readings[at].Why).Hint("if a step of today's plan is finished, tick it by its address")
		return v
	}

	var all []Target
	listed := map[string]bool{}
	for _, r := range readings {
		if !listed[r.competing.Target] && r.Plan != "" && !r.competing.Weak {
			all = append(all, r.Target)
			listed[r.competing.Target] = true
			if len(r.OpenSteps()) > 0 {
				v.Doubt = append(v.Doubt, r.Target)
			}
		}
	}
	switch {
	case len(all) == 0:
		v.Reason = cmp.Or(unreadable, cmp.Or(unknown...), doubt, errors.New("no version of the plan has that step"))
	case len(v.Doubt) == 0:
		v.Reason = fmt.Errorf("no open step fits: it may mean %s", describeTargets(all))
	case doubt != nil || unreadable != nil:
		v.Reason = cmp.Or(doubt, unreadable)
	case len(all) == 1:
		v.Reason = errors.New("its words fit a step of another plan as well")
	default:
		v.Reason = fmt.Errorf("it may mean %s", describeTargets(all))
	}
	return v
}

// otherStepInWords returns a step that the marker's words name although no reading of its
// address leads there, or nil. The words name a step if they are its whole text, or if they
// have exactly its terms and share none with any reading, as in "Done: wrote the manual".
func otherStepInWords(m Marker, candidates []Candidate, readings []reading) *reading {
	if len(m.Addresses) != 1 || len(readings) == 0 || slices.ContainsFunc(readings, func(r reading) bool { return isWholeText(m.Words, r.Text) }) {
		return nil
	}
	said := termsOf(withoutCheckResults(m.Words))
	if slices.ContainsFunc(readings, func(r reading) bool { return len(without(said, termsOf(r.Text))) < len(said) }) {
		said = nil
	}
	isCalled := func(words string, isDone bool) bool {
		// A finished step's text may be the first words of the step that is meant.
		return !isDone && isWholeText(m.Words, words) || len(said) > 0 && slices.Equal(said, termsOf(words))
	}
	for _, c := range candidates {
		for n := 1; c.ChecksWords && !c.Weak && c.Today != nil && n <= len(c.Today.Steps); n++ {
			if !c.Today.CanTick(n) {
				continue // a cancelled step, or an example, for which Box returns nil
			}
			isRead := func(r reading) bool { return r.Plan == c.Plan && slices.Contains(r.Steps, n) }
			if words := c.Today.Box(n).Text; isCalled(words, c.Today.IsDone(n)) && !slices.ContainsFunc(readings, isRead) {
				target := Target{Plan: c.Plan, Today: c.Today, Steps: []int{n}, Text: words}
				return &reading{target, Reading{Target: target.key(), Text: words}}
			}
		}
	}
	return nil
}

// knownAddresses returns the addresses that some version has, and an error for each of the others.
// In a marker with several addresses, an address that only a weak candidate has is not known.
func knownAddresses(addresses []string, candidates []Candidate) (known []string, unknown []error) {
	for _, name := range addresses {
		var reason error
		isKnown := false
		for _, c := range candidates {
			for _, seen := range c.Seen {
				_, err := seen.Book.Meanings(name, c.by())
				isKnown = isKnown || err == nil && (!c.Weak || len(addresses) == 1)
				if err != nil && !c.Weak && (reason == nil || c.Today != nil) {
					reason = err
				}
			}
		}
		if isKnown {
			known = append(known, name)
		} else if reason != nil {
			unknown = append(unknown, reason)
		}
	}
	return known, unknown
}

func (c Candidate) by() string {
	if c.ByPosition {
		return address.PreferPosition
	}
	return ""
}

// readings returns what a marker's addresses can mean in one version. Each reading takes all
// the addresses in the same way: as positions, as labels or as headings.
func (c Candidate) readings(seen *Version, addresses []string) (readings []reading) {
	all, ways := make([][]address.Meaning, len(addresses)), 0
	for i, name := range addresses {
		if all[i], _ = seen.Book.Meanings(name, c.by()); len(all[i]) == 0 {
			return nil
		}
		if c.MayOmitCriteria {
			all[i] = append(all[i], seen.positionsWithoutCriteria(name)...)
		}
		ways = max(ways, len(all[i]))
	}
	for way := range ways {
		var steps []int
		var texts []string
		isWeak := c.Weak
		for i, meanings := range all {
			m := meanings[min(way, len(meanings)-1)]
			isWeak = isWeak || c.wasGivenAnother(seen, addresses[i], m)
			boxes := seen.Book.Boxes(m)
			if kept := slices.DeleteFunc(slices.Clone(boxes), func(n int) bool { return !seen.CanTick(n) }); len(kept) > 0 {
				boxes = kept // a range does not report what its writer saw as cancelled
			}
			steps = append(steps, boxes...)
			if m.Heading != "" {
				texts = append(texts, m.Heading)
				continue
			}
			for _, n := range boxes[:min(len(boxes), 20)] {
				texts = append(texts, seen.Box(n).Text)
			}
		}
		target := c.follow(seen, steps, strings.Join(texts, "; "))
		readings = append(readings, reading{target, Reading{Target: target.key(), Text: target.Text, Weak: isWeak}})
	}
	return readings
}

// wasGivenAnother reports whether a briefing showed a number as "3." or "@3", and meant by it something other than m.
func (c Candidate) wasGivenAnother(seen *Version, number string, m address.Meaning) bool {
	var given []address.Meaning
	for _, form := range []string{number + ".", "@" + number} {
		if found, _ := seen.Book.Meanings(form, ""); slices.Contains(c.Given, form) {
			given = append(given, found...)
		}
	}
	return len(given) > 0 && !slices.ContainsFunc(given, func(g address.Meaning) bool { return g.First == m.First && g.Last == m.Last })
}

func (c Candidate) follow(seen *Version, steps []int, stepsText string) Target {
	t := Target{Plan: c.Plan, Today: c.Today, Text: stepsText}
	if c.Today == nil {
		t.Why = fmt.Sprintf("it means %q, and %s", text.Shorten(stepsText, 60), c.Untouchable)
		return t
	}
	became := seen.Follow(c.Today)
	for _, n := range steps {
		if c.Today.CanTick(became[n]) {
			t.Steps = append(t.Steps, became[n])
		}
	}
	t.Steps = slices.Compact(slices.Sorted(slices.Values(t.Steps)))
	switch {
	case len(became) == 0:
		t.Why = fmt.Sprintf("it means %q, and %s has become another plan", text.Shorten(stepsText, 60), c.Plan)
	case len(t.Steps) == 0 && len(steps) > 0 && c.Today.StateOf(became[steps[0]]) == provider.Dropped:
		t.Why = fmt.Sprintf("its step, %q, is cancelled", text.Shorten(stepsText, 60))
	case len(t.Steps) == 0:
		t.Why = fmt.Sprintf("its step, %q, is no longer in the plan", text.Shorten(stepsText, 60))
	}
	return t
}

// key is equal for targets that agree.
func (t Target) key() string {
	if len(t.Steps) == 0 {
		return t.Plan + "\x00" + match.Identity(t.Text)
	}
	return fmt.Sprint(t.Plan, "\x00", t.Steps)
}

func describeTargets(targets []Target) string {
	const listed = 3
	severalPlans := slices.ContainsFunc(targets, func(t Target) bool { return t.Plan != targets[0].Plan })
	var parts []string
	for _, t := range targets {
		part := fmt.Sprintf("%q", text.Shorten(t.Text, 50))
		if severalPlans {
			part += " of " + t.Plan
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if more := len(parts) - listed; more > 0 {
		parts = append(parts[:listed], fmt.Sprintf("%d more", more))
	}
	return strings.Join(parts, " or ")
}

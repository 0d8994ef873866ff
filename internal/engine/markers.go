package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// maxAppliedMarkers bounds the memory of applied markers; the oldest go first.
const maxAppliedMarkers = 20_000

// A Marker is one [DONE:n], which means the step that its writer saw.
type Marker struct {
	Step int
	// Key names the message or commit that holds it, for MarkRequest.Once.
	Key string
	// Seen is the plan as the writer saw it; nil means as it is now.
	Seen *Version
}

// A Version is a plan as it once was.
type Version struct {
	// Name says which, such as "commit 1a2b3c4".
	Name string
	// Read returns that version of the plan at path.
	Read func(path string) ([]byte, error)
	// Plannotator is set if the writer saw plannotator's numbers.
	Plannotator bool
}

func (m Marker) digest() string { return memory.Digest(m.Key, strconv.Itoa(m.Step)) }

// freshMarkers returns the markers to apply, and the memory of those applied before.
func (r *run) freshMarkers(req MarkRequest) (fresh []Marker, applied []string, err error) {
	if !req.Once || len(req.Markers) == 0 {
		return req.Markers, nil, nil
	}
	if err := r.guardMemory(); err != nil {
		return nil, nil, err
	}
	data, err := r.recall("markers")
	applied = append([]string{}, strings.Fields(string(data))...)
	known := make(map[string]bool, len(applied))
	for _, digest := range applied {
		known[digest] = true
	}
	return slices.DeleteFunc(slices.Clone(req.Markers), func(m Marker) bool { return known[m.digest()] }), applied, err
}

func (r *run) rememberMarkers(applied []string, fresh []Marker) error {
	if applied == nil || len(fresh) == 0 {
		return nil
	}
	keep := maxAppliedMarkers + len(fresh)
	for _, m := range fresh {
		applied = append(applied, m.digest())
	}
	return r.remember("markers", []byte(strings.Join(applied[max(len(applied)-keep, 0):], "\n")+"\n"))
}

// discardMarkers uses up markers for which no plan could be chosen. It returns
// cause, or nil if none of them was new.
func (r *run) discardMarkers(req MarkRequest, cause error) error {
	if !req.Once {
		return cause
	}
	fresh, applied, err := r.freshMarkers(req)
	if err != nil || len(fresh) == 0 || r.rehearsal {
		return err
	}
	if !errors.Is(cause, ErrNoPlan) && !errors.Is(cause, ErrSeveralPlans) {
		return cause
	}
	return cmp.Or(r.rememberMarkers(applied, fresh), cause)
}

// resolveMarkers returns the steps of today's plan that the markers mean.
func (r *run) resolveMarkers(file planFile, today *plan.Plan, markers []Marker) (numbers []int, warnings []provider.Warning) {
	versions := map[*Version]*pastPlan{}
	for _, m := range markers {
		number, name := m.Step, fmt.Sprintf("[DONE:%d]", m.Step)
		var err error
		if m.Seen != nil {
			if versions[m.Seen] == nil {
				versions[m.Seen] = r.pastPlan(file, m.Seen, today)
			}
			number, err = versions[m.Seen].today(m.Step)
			name += " of " + m.Seen.Name
		}
		if err == nil {
			_, err = today.Step(number)
		}
		if err == nil {
			numbers = append(numbers, number)
		} else if len(warnings) < 100 {
			warnings = append(warnings, provider.Warning{File: file.id, Message: "skipped " + name + ": " + err.Error(), Hint: problem.HintOf(err)})
		}
	}
	return numbers, warnings
}

// A pastPlan is an earlier version of a plan, matched to today's.
type pastPlan struct {
	plan   *plan.Plan
	became map[int]int
	err    error
}

func (r *run) pastPlan(file planFile, version *Version, today *plan.Plan) *pastPlan {
	opts := r.parsed[file.id].opts
	opts.Name, opts.Plannotator = "that version", opts.Plannotator || version.Plannotator
	data, err := version.Read(file.path)
	if err != nil {
		return &pastPlan{err: err}
	}
	past := &pastPlan{}
	if past.plan, past.err = plan.Parse(data, opts); past.err == nil {
		past.became = followSteps(past.plan, today)
	}
	return past
}

func (p *pastPlan) today(number int) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	step, err := p.plan.Step(number)
	if err != nil {
		return 0, err
	}
	if p.became[number] == 0 {
		return 0, problem.New("its step, %q, is no longer in the plan", step.Text).Hint(`if it was reworded, tick it with "todosync done"`)
	}
	return p.became[number], nil
}

// followSteps maps the step numbers of one version of a plan to those of a later one.
func followSteps(before, after *plan.Plan) map[int]int {
	from, to := before.List("").Items, after.List("").Items
	became := map[int]int{}
	for i, at := range match.Pair(matchItems(from), matchItems(to)) {
		if at != match.None {
			became[from[at].Number] = to[i].Number
		}
	}
	return became
}

func matchItems(items []provider.Item) []match.Item {
	count := map[string]int{}
	for _, item := range items {
		count[match.Identity(item.Text)]++
	}
	out := make([]match.Item, len(items))
	for i, item := range items {
		out[i] = match.Item{
			Text: item.Text, Alias: item.Alias, Heading: item.Heading, Key: item.Key, Details: item.Details,
			Done: item.State == provider.Done, Repeated: count[match.Identity(item.Text)] > 1,
		}
	}
	return out
}

package engine

import (
	"bytes"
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
	// Alias is remembered beside Key. The marker counts as applied if it was
	// under one of Formerly, as it is after a commit has been rewritten.
	Alias    string
	Formerly []string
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

func (m Marker) digest(key string) string { return memory.Digest(key, strconv.Itoa(m.Step)) }

// A ledger is the memory of applied markers, with those that a run adds to it.
type ledger struct {
	digests []string
	added   int
}

// freshMarkers returns the markers to apply, and the ledger as it is once they are.
func (r *run) freshMarkers(req MarkRequest) (fresh []Marker, after ledger, err error) {
	if !req.Once || len(req.Markers) == 0 {
		return req.Markers, after, nil
	}
	if err := r.guardMemory(); err != nil {
		return nil, after, err
	}
	data, err := r.recall("markers")
	after.digests = strings.Fields(string(data))
	known := make(map[string]bool, len(after.digests))
	for _, digest := range after.digests {
		known[digest] = true
	}
	for _, m := range req.Markers {
		applied := func(key string) bool { return known[m.digest(key)] }
		if !applied(m.Key) && !slices.ContainsFunc(m.Formerly, applied) {
			fresh = append(fresh, m)
		}
		for _, key := range []string{m.Key, cmp.Or(m.Alias, m.Key)} {
			if digest := m.digest(key); !known[digest] {
				known[digest], after.digests, after.added = true, append(after.digests, digest), after.added+1
			}
		}
	}
	return fresh, after, err
}

func (r *run) rememberMarkers(l ledger) error {
	if l.added == 0 {
		return nil
	}
	kept := l.digests[max(len(l.digests)-l.added-maxAppliedMarkers, 0):]
	return r.remember("markers", []byte(strings.Join(kept, "\n")+"\n"))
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
	return cmp.Or(r.rememberMarkers(applied), cause)
}

// resolveMarkers returns the steps of today's plan that the markers mean.
func (r *run) resolveMarkers(file planFile, today *plan.Plan, markers []Marker) (numbers []int, warnings []provider.Warning) {
	versions := map[*Version]*pastPlan{}
	last := &pastPlan{}
	for _, m := range markers {
		number, name := m.Step, fmt.Sprintf("[DONE:%d]", m.Step)
		var err error
		if m.Seen != nil {
			if versions[m.Seen] == nil {
				last = r.pastPlan(file, m.Seen, today, last)
				versions[m.Seen] = last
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
	parsedPlan
	became  map[int]int
	isToday bool
	err     error
}

// pastPlan reuses last if it is the same, as it is for most commits of a pull.
func (r *run) pastPlan(file planFile, version *Version, today *plan.Plan, last *pastPlan) *pastPlan {
	now := r.parsed[file.id]
	opts := now.opts
	opts.Name, opts.Plannotator = "that version", opts.Plannotator || version.Plannotator
	data, err := version.Read(file.path)
	if err != nil {
		return &pastPlan{err: err}
	}
	if last.plan != nil && last.opts == opts && bytes.Equal(last.data, data) {
		return last
	}
	past := &pastPlan{parsedPlan: parsedPlan{data: data, opts: opts}}
	if now.plan == today && now.opts.Plannotator == opts.Plannotator && bytes.Equal(now.data, data) {
		past.plan, past.isToday = today, true
	} else if past.plan, past.err = plan.Parse(data, opts); past.err == nil {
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
	if p.isToday {
		return number, nil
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

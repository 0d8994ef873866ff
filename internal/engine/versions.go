package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

const tickByHand = `if the step is finished, tick it with "todosync done"`

// A Version is a plan as it once was.
type Version struct {
	// Name says which, such as "commit 1a2b3c4".
	Name string
	// Read returns that version of the plan at path.
	Read func(path string) ([]byte, error)
	// Parent, if set, reads the plan as it was before this version's commit.
	Parent func(path string) ([]byte, error)
	// Later, if set, lists the versions from this one to today's. Their names are unique.
	Later func(path string) []*Version

	// plannotator is set if the writer saw plannotator's numbers.
	plannotator bool
	// rival, if set, reads another version that the writer may have seen instead.
	rival func(path string) ([]byte, error)
}

// A resolver follows markers to the steps of today's plan.
type resolver struct {
	file  planFile
	today parsedPlan
	// recent spares parsing the same text again, as most commits of a pull would.
	recent []*pastPlan
	// ticked holds today's numbers of the steps that a later version had ticked, by its name.
	ticked map[string]map[int]bool
}

// resolveMarkers returns the steps of today's plan that the markers mean.
func (r *run) resolveMarkers(file planFile, today *plan.Plan, markers []Marker) (numbers []int, warnings []provider.Warning) {
	res := resolver{file: file, today: r.parsed[file.id], ticked: map[string]map[int]bool{}}
	found := map[int]bool{}
	var seen *Version
	var past, parent, rival *pastPlan
	for _, m := range markers {
		number, name := m.Step, fmt.Sprintf("[DONE:%d]", m.Step)
		var err error
		if m.Seen != nil {
			if m.Seen != seen {
				seen = m.Seen
				past, parent, rival = res.load(seen, seen.Read), res.load(seen, seen.Parent), res.load(seen, seen.rival)
			}
			number, err = past.follow(m.Step, parent, rival)
			name += " of " + seen.Name
		}
		var step plan.Step
		if err == nil {
			step, err = today.Step(number)
		}
		if err == nil && !found[number] && step.State != provider.Done && res.wasTicked(m.Seen, number) {
			err = problem.New("its step, %q, has been ticked and reopened since", step.Text).Hint(tickByHand)
		}
		if err == nil {
			numbers, found[number] = append(numbers, number), true
		} else if len(warnings) < 100 {
			warnings = append(warnings, provider.Warning{File: file.id, Message: "skipped " + name + ": " + err.Error(), Hint: problem.HintOf(err)})
		}
	}
	return numbers, warnings
}

func (res *resolver) wasTicked(since *Version, number int) bool {
	if since == nil || since.Later == nil {
		return false
	}
	return slices.ContainsFunc(since.Later(res.file.path), func(v *Version) bool {
		if res.ticked[v.Name] == nil {
			res.ticked[v.Name] = map[int]bool{}
			past := res.load(v, v.Read)
			for from, to := range past.became {
				res.ticked[v.Name][to] = past.isDone(from)
			}
		}
		return res.ticked[v.Name][number]
	})
}

// A pastPlan is an earlier version of a plan, matched to today's.
type pastPlan struct {
	parsedPlan
	became map[int]int
	err    error
}

// load returns nil if there is nothing to read.
func (res *resolver) load(version *Version, read func(path string) ([]byte, error)) *pastPlan {
	if read == nil {
		return nil
	}
	now := res.today
	opts := now.opts
	opts.Name, opts.Plannotator = "that version", opts.Plannotator || version.plannotator
	data, err := read(res.file.path)
	if err != nil {
		return &pastPlan{err: err}
	}
	for _, past := range res.recent {
		if past.opts == opts && bytes.Equal(past.data, data) {
			return past
		}
	}
	past := &pastPlan{parsedPlan: parsedPlan{data: data, opts: opts}}
	if now.opts.Plannotator == opts.Plannotator && bytes.Equal(now.data, data) {
		past.plan, past.became = now.plan, map[int]int{}
		for i := range now.plan.Steps {
			past.became[i+1] = i + 1
		}
	} else if past.plan, past.err = plan.Parse(data, opts); past.err == nil {
		past.became = followSteps(past.plan, now.plan)
	}
	res.recent = append(res.recent[max(len(res.recent)-2, 0):], past)
	return past
}

// follow returns today's number for one of this version, unless the version
// before its commit, or a rival, leaves the number in doubt.
func (p *pastPlan) follow(number int, parent, rival *pastPlan) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	step, err := p.plan.Step(number)
	switch {
	case err != nil:
		return 0, err
	case p.became[number] == 0:
		return 0, problem.New("its step, %q, is no longer in the plan", step.Text).Hint(`if it was reworded, tick it with "todosync done"`)
	case rival != nil && rival.became[number] != p.became[number]:
		return 0, problem.New("the steps were renumbered at about that time, so it may not mean %q", step.Text).Hint(tickByHand)
	case p.contradicts(number, parent):
		return 0, problem.New("that commit renumbers the steps and ticks another, so it may not mean %q", step.Text).Hint(tickByHand)
	}
	return p.became[number], nil
}

// contradicts reports whether a commit gives the number to another step, leaves
// that open, and ticks a different one. A squash does, of a marker and a later edit.
func (p *pastPlan) contradicts(number int, parent *pastPlan) bool {
	if parent == nil || parent == p || parent.err != nil || number > len(parent.plan.Steps) || p.isDone(number) {
		return false
	}
	moved := followSteps(parent.plan, p.plan)
	wasDone := map[int]bool{}
	for from, to := range moved {
		wasDone[to] = parent.isDone(from)
	}
	return moved[number] != number && slices.ContainsFunc(p.plan.Steps, func(s plan.Step) bool {
		return !s.Example && s.State == provider.Done && !wasDone[s.Number]
	})
}

func (p *pastPlan) isDone(number int) bool { return p.plan.Steps[number-1].State == provider.Done }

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

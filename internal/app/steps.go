package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A StepRequest names steps to finish, reopen or skip.
type StepRequest struct {
	// Steps are addresses and todo ids, each perhaps after a plan's name and a colon.
	Steps []string
	// By says how to read a bare number.
	By string
	// Becomes is Done, Open or Dropped, and Why the reason for the last.
	Becomes provider.State
	Why     string
	// All takes in the sub-steps of each step.
	All bool
}

// A stepWord is one address or todo id, and the plan that it names, if any.
type stepWord struct{ plan, word string }

// words accepts "1,3", "step 1", "Task 2" and "auth:1,3" as well as "1 3".
func (req StepRequest) words() (words []stepWord) {
	var args []string
	isUnquotedName := false // as in: done Task 2 Step 1
	for _, arg := range req.Steps {
		switch isWord := address.IsStepWord(strings.ToLower(arg[strings.LastIndexByte(arg, ':')+1:])); {
		case isUnquotedName && !strings.Contains(arg, ":"):
			args[len(args)-1] += " " + arg
		case !strings.EqualFold(arg, "step"):
			args, isUnquotedName = append(args, arg), isWord
		}
	}
	for _, arg := range args {
		colon := strings.LastIndexByte(arg, ':')
		for _, word := range address.Join(strings.Fields(strings.ReplaceAll(arg[colon+1:], ",", " "))) {
			words = append(words, stepWord{arg[:max(colon, 0)], word})
		}
	}
	return words
}

// NamesSteps reports whether Steps holds more than blanks and commas.
func (req StepRequest) NamesSteps() bool { return len(req.words()) > 0 }

// runCommand carries out a command's steps and markers. It checks every step before it changes any.
func (r *run) runCommand(ev Event, own *message) error {
	entries, err := r.entriesFor(ev)
	if err != nil {
		return err
	}
	if ev.Session != nil {
		r.noteExecuting(ev.Session.Read, ev.Session.Path)
	}
	if own.Decision, err = r.decide(own); err != nil {
		return err
	}
	entries = append(entries, own.Decision.Entries...)
	for _, e := range entries {
		if changes := e.Becomes != "" && e.Becomes != e.Was && !e.NoTick; changes && e.Plan != entries[0].Plan {
			if err := disk.CheckWritable(r.planByID(e.Plan).Path); err != nil {
				return problem.File("write", e.Plan, err)
			}
		}
	}
	if _, err := r.apply(entries); err != nil {
		return err
	}
	if err := r.saveDecision(own); err != nil || r.snapshot.HasPlan("") {
		return err
	}

	// With nothing to tick, the command still shows the plan that it was about.
	p, err := r.current()
	if own.Speech != nil && own.Speech.ApprovedFile != "" && r.config.Plan == "" {
		p, err = r.planByID(own.Speech.ApprovedFile), nil
	}
	if err != nil && len(entries) > 0 {
		return nil
	}
	s, unreadable := r.loadSource(p)
	if err = cmp.Or(err, unreadable); err != nil {
		return err
	}
	return r.syncPlan(s, provider.Request{})
}

func (r *run) entriesFor(ev Event) (entries []journal.Entry, err error) {
	if ev.Steps == nil {
		return nil, nil
	}
	req := ev.Steps
	e := journal.Entry{Time: r.now, Action: journal.Ticked, By: journal.Writer{Kind: journal.Command, ID: "done"}, Becomes: req.Becomes, NoTick: ev.NoTick}
	switch req.Becomes {
	case provider.Open:
		e.Action, e.By.ID = journal.Reopened, "reopen"
	case provider.Dropped:
		e.Action, e.By.ID, e.Reason = journal.Skipped, "skip", req.Why
	}
	listed := map[journal.Step]bool{}
	for _, w := range req.words() {
		p, m, err := r.findSteps(w, req.By)
		if err != nil {
			return nil, err
		}
		today := r.loaded[p.ID]
		numbers := req.boxesOf(today, m)
		if err := cmp.Or(checkChange(today, numbers, e), r.catalog.History(p.ID).Note(today)); err != nil {
			return nil, err
		}
		for _, n := range numbers {
			e.ID, e.Step, e.Was, e.Why = journal.NewID(), stepOf(p.ID, today, n), today.StateOf(n), cmp.Or(req.Why, today.Box(n).Note)
			if !listed[e.Step] {
				entries, listed[e.Step] = append(entries, e), true
			}
		}
	}
	return entries, nil
}

// boxesOf returns the boxes to change for one address. A range or a heading leaves
// out those that are cancelled, and for a skip those that are done, unless all are.
func (req StepRequest) boxesOf(today *marker.Version, m address.Meaning) (numbers []int) {
	isLeftOut := func(n int) bool {
		if req.Becomes == provider.Dropped {
			return today.IsDone(n)
		}
		return today.StateOf(n) == provider.Dropped
	}
	named := today.Book.Boxes(m)
	if kept := slices.DeleteFunc(slices.Clone(named), isLeftOut); len(kept) > 0 {
		named = kept
	}
	for _, n := range named {
		numbers = append(numbers, n)
		if req.All {
			numbers = append(numbers, slices.DeleteFunc(today.Book.Descendants(n), isLeftOut)...)
		}
	}
	return numbers
}

// checkChange finds what would stop a change, before another plan has been changed.
func checkChange(today *marker.Version, numbers []int, e journal.Entry) error {
	if len(numbers) == 0 {
		return problem.New("that range of %s holds only examples", today.Name).Hint("%s", today.Book.StepsHint())
	}
	for _, n := range numbers {
		switch state := today.StateOf(n); {
		case e.NoTick && today.Book.Parent(n) > 0:
			return problem.New("sub-step %s has no todo for --no-tick to close", today.Book.Address(n)).Hint("leave out --no-tick")
		case state == provider.Dropped && e.Becomes == provider.Done, state == provider.Done && e.Becomes == provider.Dropped:
			_, err := today.Set(e.Becomes, e.Why, numbers...)
			return err
		}
	}
	return nil
}

// findSteps returns the steps that a word names, and their plan, which it has loaded.
func (r *run) findSteps(w stepWord, by string) (p catalog.Plan, m address.Meaning, err error) {
	id := strings.TrimPrefix(w.word, "#")
	if w.plan != "" {
		p, err = r.find(w.plan)
	} else {
		p, err = r.current()
	}
	if address.IsTodoID(id) && r.store != nil {
		plans, _ := r.catalog.InUse()
		if w.plan+r.config.Plan != "" || len(plans) == 0 {
			plans = []catalog.Plan{p}
			if err != nil {
				return p, m, err
			}
		}
		return r.findTodo(strings.TrimPrefix(strings.ToLower(id), "todo-"), plans)
	}
	if err != nil {
		return p, m, err
	}
	today, err := r.load(p)
	if err == nil {
		m, err = today.Book.Find(w.word, by)
	}
	return p, m, err
}

func (r *run) findTodo(id string, plans []catalog.Plan) (_ catalog.Plan, m address.Meaning, _ error) {
	for _, p := range plans {
		s, err := r.loadSource(p)
		if err == nil {
			list := s.List
			list.ID = cmp.Or(r.catalog.MovedFrom(p.ID), p.ID)
			s.Result, err = r.readTodos(list)
		}
		if err != nil && len(plans) == 1 {
			return p, m, err
		} else if err != nil {
			continue
		}
		if at := slices.IndexFunc(s.Todos, func(todo provider.Todo) bool { return todo.ID == id }); at >= 0 {
			return p, address.Meaning{First: s.List.Items[at].Number, Last: s.List.Items[at].Number}, nil
		}
	}
	return catalog.Plan{}, m, problem.New("no step of a mirrored plan has the todo %s", id).Hint(address.AllStepsHint)
}

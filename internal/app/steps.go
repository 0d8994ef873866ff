package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// A StepRequest names steps to finish or reopen.
type StepRequest struct {
	// Steps are addresses and todo ids, each perhaps after a plan's name and a colon.
	Steps []string
	// By says how to read a bare number.
	By     string
	Reopen bool
}

// A stepWord is one address or todo id, and the plan that it names, if any.
type stepWord struct{ plan, word string }

// words accepts "1,3", "step 1" and "auth:1,3" as well as "1 3".
func (req StepRequest) words() (words []stepWord) {
	for _, arg := range req.Steps {
		colon := strings.LastIndexByte(arg, ':')
		for word := range strings.FieldsSeq(strings.ReplaceAll(arg[colon+1:], ",", " ")) {
			if !strings.EqualFold(word, "step") {
				words = append(words, stepWord{arg[:max(colon, 0)], word})
			}
		}
	}
	return words
}

// NamesSteps reports whether Steps holds more than blanks and commas.
func (req StepRequest) NamesSteps() bool { return len(req.words()) > 0 }

// obey carries out a command's steps and markers. It checks every step before it changes any.
func (r *run) obey(ev Event, own *message) error {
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
	if err := r.keepBooks(own); err != nil || r.snapshot.HasPlan("") {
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
	e := journal.Entry{Time: r.now, Action: journal.Ticked, By: journal.Writer{Kind: journal.Command, ID: "done"}, Becomes: provider.Done, NoTick: ev.NoTick}
	if ev.Steps.Reopen {
		e.Action, e.By.ID, e.Becomes = journal.Reopened, "reopen", provider.Open
	}
	listed := map[journal.Step]bool{}
	for _, w := range ev.Steps.words() {
		p, numbers, err := r.findSteps(w, ev.Steps.By)
		if err != nil {
			return nil, err
		}
		today := r.loaded[p.ID]
		if err := r.catalog.History(p.ID).Note(today); err != nil {
			return nil, err
		}
		for _, n := range numbers {
			e.ID, e.Step, e.Was = journal.NewID(), stepOf(p.ID, today, n), today.Steps[n-1].State
			if !listed[e.Step] {
				entries, listed[e.Step] = append(entries, e), true
			}
		}
	}
	return entries, nil
}

// findSteps returns the steps that a word names, and their plan, which it has loaded.
func (r *run) findSteps(w stepWord, by string) (p catalog.Plan, numbers []int, err error) {
	id, isTodo := asTodoID(w.word)
	if w.plan != "" {
		p, err = r.find(w.plan)
	} else {
		p, err = r.current()
	}
	if isTodo && r.store != nil {
		plans, _ := r.catalog.InUse()
		if w.plan+r.config.Plan != "" || len(plans) == 0 {
			plans = []catalog.Plan{p}
			if err != nil {
				return p, nil, err
			}
		}
		return r.findTodo(id, plans)
	}
	if err != nil {
		return p, nil, err
	}
	today, err := r.load(p)
	if err == nil {
		numbers, err = today.Find(w.word, by)
	}
	return p, numbers, err
}

// asTodoID reads an id as pi does, with or without "#" and "TODO-".
func asTodoID(word string) (string, bool) {
	id := strings.TrimPrefix(strings.ToLower(strings.TrimPrefix(word, "#")), "todo-")
	return id, len(id) == 8 && strings.Trim(id, "0123456789abcdef") == ""
}

func (r *run) findTodo(id string, plans []catalog.Plan) (catalog.Plan, []int, error) {
	for _, p := range plans {
		s, err := r.loadSource(p)
		if err == nil {
			list := s.List
			list.ID = cmp.Or(r.catalog.MovedFrom(p.ID), p.ID)
			s.Result, err = r.readTodos(list)
		}
		if err != nil && len(plans) == 1 {
			return p, nil, err
		} else if err != nil {
			continue
		}
		if at := slices.IndexFunc(s.Todos, func(todo provider.Todo) bool { return todo.ID == id }); at >= 0 {
			return p, []int{s.List.Items[at].Number}, nil
		}
	}
	return catalog.Plan{}, nil, problem.New("no step of a mirrored plan has the todo %s", id).Hint(marker.StepsHint)
}

package mirror

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// A run is one call to Sync or Read.
type run struct {
	*Store
	input reconcile.Input
	query Query
	// matching is nil for a source that is forgotten.
	matching     *reconcile.Matching
	savedHistory []byte
	// leftBehind, if set, holds the only todos to take from the former source: those that its rename skipped.
	leftBehind map[string]bool

	result provider.Result
	// pendingDrops holds the todos that are to be dropped and could not be yet.
	pendingDrops []reconcile.Record
}

// Sync implements [provider.Store].
func (s *Store) Sync(ctx context.Context, req provider.Request) (provider.Result, error) {
	r, err := s.begin(req)
	if err != nil || r.result.Forgotten {
		return r.result, err
	}
	err = r.rereadUnreadable(func(files []*reconcile.Unreadable) error {
		var rereads []*job
		for _, u := range files {
			u.WasReread = true
			rereads = append(rereads, &job{id: u.ID})
		}
		return r.runAll(ctx, rereads)
	})
	if err != nil {
		return r.result, err
	}
	jobs := r.jobs()
	if h := r.matching.FirstHistory(); h != nil && len(jobs) > 0 && !s.opts.DryRun {
		err = s.histories.write(h, h.Encode())
	}
	if err == nil {
		err = r.runAll(ctx, jobs)
	}
	if err != nil {
		return r.result, err
	}
	slices.SortStableFunc(r.result.Changes, func(a, b provider.Change) int { return cmp.Compare(a.Number, b.Number) })
	return r.result, r.saveHistory()
}

// begin finds a source's todos and matches them to its items, unless the source is forgotten.
func (s *Store) begin(req provider.Request) (r *run, err error) {
	r, list := &run{Store: s}, &req.List
	if list.ID == "" || !slices.Contains([]provider.Kind{provider.Plan, provider.Session, provider.TaskList}, list.Kind) {
		return r, fmt.Errorf("cannot mirror a list of kind %q and id %q", list.Kind, list.ID)
	}
	if req.Forget {
		list.Items = nil
	}
	// JSON cannot hold such a name, so each sync would miss the last one's todos and make new ones.
	if !utf8.ValidString(list.ID) && len(list.Items) > 0 {
		return r, problem.New("cannot mirror %q, since its name is not UTF-8", list.ID).Hint("rename it")
	}
	r.result.Todos = make([]provider.Todo, len(list.Items))
	r.input = reconcile.Input{Request: &req, Root: s.histories.Root, Items: reconcile.ItemsOf(list, s.histories.Root)}
	r.query = Query{List: list, Items: r.input.Items}
	s.driver.Describe(list, r.input.Items)
	if err := r.readHistory(); err != nil {
		return r, err
	}
	isPartial, err := r.find()
	if err != nil {
		return r, err
	}
	r.result.Forgotten = r.input.IsForgotten() && !req.Revive && !req.Forget
	if r.result.Forgotten {
		return r, nil
	}
	r.match()
	if isPartial && r.matching.LacksTodos() {
		r.query.IsThorough = true // the todo that seems to be missing may be in a file that the index is wrong about
		s.driver.Describe(list, r.input.Items)
		_, err = r.find()
		r.match()
	}
	return r, err
}

func (r *run) readHistory() (err error) {
	list, formerID := r.query.List, r.input.Request.RenamedFrom
	if r.input.History, r.savedHistory, err = r.histories.read(r.histories.Name(list.Kind, list.ID)); err != nil {
		return err
	}
	if formerID != "" && formerID != list.ID {
		former, _, err := r.histories.read(r.histories.Name(list.Kind, formerID))
		if err != nil {
			return err
		}
		r.query.FormerID = formerID
		r.input.History = cmp.Or(former, r.input.History)
	}
	if r.input.History != nil {
		r.query.Rows = r.input.History.Rows
	}
	if r.query.FormerID == "" {
		r.resumeRename()
	}
	return nil
}

func (r *run) find() (isPartial bool, err error) {
	found, err := r.driver.Find(r.query)
	r.input.Todos = r.withoutNewSourceTodos(found.Todos)
	r.input.Unreadable = found.Unreadable
	r.query.FormerID = cmp.Or(r.query.FormerID, found.FormerID)
	return found.IsPartial, err
}

func (r *run) match() {
	r.matching = reconcile.Match(r.input)
	r.driver.Review(r.matching)
}

// rereadUnreadable has the unreadable files that matter to this source read again, and then matches
// again. It warns of each that is still unreadable and cannot be told apart from a missing todo.
func (r *run) rereadUnreadable(reread func([]*reconcile.Unreadable) error) error {
	if len(r.input.Unreadable) == 0 {
		return nil
	}
	lackedTodos := r.matching.LacksTodos()
	if err := reread(r.matching.ToReread()); err != nil {
		return err
	}
	if _, err := r.find(); err != nil {
		return err
	}
	r.match()
	for _, u := range r.matching.HoldBackCreation(lackedTodos) {
		r.warnUnreadable(u)
	}
	return nil
}

// saveHistory writes the history if it has changed. After a rename, it removes the former source's.
func (r *run) saveHistory() (err error) {
	if r.opts.DryRun {
		return nil
	}
	h := r.matching.NextHistory(&r.result, r.pendingDrops)
	if h == nil {
		return nil
	}
	r.noteLeftBehind(h)
	if data := h.Encode(); !bytes.Equal(data, r.savedHistory) {
		err = r.histories.write(h, data)
	}
	if err == nil && r.query.FormerID != "" && r.leftBehind == nil {
		err = r.histories.Folder.Remove(r.histories.Name(h.Kind, r.query.FormerID))
	}
	return err
}

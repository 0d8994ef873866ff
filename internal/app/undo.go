package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Undo takes back the entry with an id, or if that is empty, the newest change.
func (a *App) Undo(ctx context.Context, id string) (snapshot *view.Snapshot, undone journal.Entry, err error) {
	snapshot, err = a.write(ctx, func(r *run) (err error) {
		if undone, err = r.findUndoable(strings.ToLower(id)); err != nil || r.stateErr != nil {
			return cmp.Or(err, r.stateErr)
		}
		entries := make([]journal.Entry, 1)
		if entries[0], err = r.undoing(undone); err != nil {
			return err
		}
		for _, parent := range r.journal.Standing() {
			if parent.CausedBy == undone.ID && r.stateOf(parent.Step) == parent.Becomes {
				e, err := r.undoing(parent)
				if err != nil {
					return err
				}
				entries = append(entries, e)
			}
		}
		_, err = r.apply(entries)
		return err
	})
	return snapshot, undone, err
}

// undoing returns the entry that takes another back.
func (r *run) undoing(undone journal.Entry) (e journal.Entry, err error) {
	e = journal.Entry{
		ID: journal.NewID(), Time: r.now, Action: journal.Undone, Step: undone.Step, By: journal.Writer{Kind: journal.Command, ID: "undo"},
		Reason: "it takes back " + undone.ID, Undoes: undone.ID, Was: undone.Becomes, NoTick: undone.NoTick, Why: undone.Why,
	}
	if e.Plan != "" {
		e.Plan = r.planOf(undone.Step).ID
	}
	switch {
	case undone.Action == journal.Waiting:
		err = r.journal.Remember(map[string]string{cmp.Or(append(undone.Keys, undone.ID)...): ""})
	case undone.Action != journal.Reopened:
		e.Becomes = provider.Open
		if today := r.stateOf(undone.Step); today != undone.Becomes && (today == provider.Done || today == provider.Dropped) && !undone.NoTick {
			verb := "ticked"
			if today == provider.Dropped {
				verb = "skipped"
			}
			err = problem.New("%q has been %s since", undone.Text, verb).Hint(logHint)
		}
	case undone.Was == provider.Active:
		err = problem.New("%q was in progress before it was reopened, which only an edit can restore", undone.Text).Hint("put its mark back in %s", undone.Plan)
	case undone.Was == provider.Dropped:
		e.Becomes = provider.Dropped
	default: // if its step was open, only its todo had been closed
		e.Becomes, e.NoTick = provider.Done, undone.Was == provider.Open
	}
	return e, err
}

const logHint = `run "todosync log" to see the entries`

func (r *run) findUndoable(id string) (journal.Entry, error) {
	if id == "" {
		return r.newestChange()
	}
	undoable := r.journal.Standing()
	for _, w := range r.waiting() {
		undoable = append(undoable, w.Entry)
	}
	hasID := func(e journal.Entry) bool { return e.ID == id }
	undoable = append(undoable, r.delayed()...)
	at, all := slices.IndexFunc(undoable, hasID), r.journal.Entries()
	switch written := slices.IndexFunc(all, hasID); {
	case at >= 0 && r.isOnlyOnItsBranch(undoable[at]):
		branch := undoable[at].Branch
		return journal.Entry{}, problem.New("entry %s is a change on branch %s, which this branch lacks", id, branch).
			Hint(`run "git switch %s" first`, text.ShellWord(branch))
	case at >= 0:
		return undoable[at], nil
	case written < 0:
		return journal.Entry{}, problem.New("the journal has no entry %q", id).Hint(logHint)
	case all[written].Action == journal.Waiting:
		return journal.Entry{}, problem.New("the marker of entry %s no longer waits", id).Hint(logHint)
	case all[written].Action == journal.Ignored:
		return journal.Entry{}, problem.New("entry %s changed nothing", id).Hint(logHint)
	case all[written].Action == journal.Undone:
		return journal.Entry{}, problem.New("entry %s is itself an undo", id).Hint(`run "todosync done STEP" or "todosync reopen STEP" for its step`)
	}
	return journal.Entry{}, problem.New("entry %s is already undone", id).Hint(logHint)
}

// newestChange passes over the changes that are not here: those of other
// branches, of plans that were forgotten and are gone, and with --plan, of other plans.
func (r *run) newestChange() (journal.Entry, error) {
	var only catalog.Plan
	if r.config.Plan != "" {
		var err error
		if only, err = r.current(); err != nil {
			return journal.Entry{}, err
		}
	}
	standing := r.journal.Standing()
	for i, e := range standing {
		p := r.planByID(e.Plan)
		if only.ID != "" && p.ID != only.ID || p.IsMissing() && !r.catalog.IsInUse(p.ID) || r.isOnlyOnItsBranch(e) {
			continue
		}
		isWith := func(other journal.Entry) bool {
			return other.By == e.By && other.Time.Equal(e.Time) && other.CausedBy != e.ID
		}
		if slices.ContainsFunc(standing[i+1:], isWith) {
			r.snapshot.Remarks = append(r.snapshot.Remarks, `other steps were changed with this one; "todosync undo" takes back the next`)
		}
		return e, nil
	}
	return journal.Entry{}, problem.New("there is nothing to undo").Hint(logHint)
}

// isOnlyOnItsBranch reports whether a change was made on another branch, and is not in this one's plan.
func (r *run) isOnlyOnItsBranch(e journal.Entry) bool {
	isOfAnother := e.Branch != "" && e.Branch != r.catalog.Branch() && !e.NoTick && r.repo != nil
	if !isOfAnother || r.isAsChanged(e) {
		return false
	}
	tip, err := r.repo.BranchTree(r.ctx, e.Branch)
	return err == nil && !r.repo.Reaches(r.ctx, tip.Commit)
}

// isAsChanged reports whether this branch's plan has an entry's change. A step that is gone counts as open.
func (r *run) isAsChanged(e journal.Entry) bool {
	today := r.stateOf(e.Step)
	return today == e.Becomes || e.Becomes == provider.Open && today != provider.Done && today != provider.Dropped
}

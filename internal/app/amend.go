package app

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// An AmendRequest asks for ticks to be put into the commit that reports them.
type AmendRequest struct {
	// Obstacle, if set, is why that commit must stay as it is.
	Obstacle error
}

// A planBeforeTick is a plan's files as they were before a new commit's markers ticked it.
type planBeforeTick struct {
	id, path string
	version  *marker.Version
	// numbers are the steps and sub-steps that the markers report.
	numbers []int
	// todos holds the files of those steps' todos, if the commit has a todo directory.
	todos map[string][]byte
}

// applyAndAmend is apply. If the message asks for it, it then puts the ticks into the commit that reported them.
func (r *run) applyAndAmend(m *message, entries []journal.Entry) (isSettled bool, err error) {
	if m.amend == nil || len(entries) == 0 || r.mode != writing {
		return r.apply(entries)
	}
	head, err := r.repo.Tree(r.ctx, m.Commits.Head)
	if err != nil {
		return false, err
	}
	plans := r.plansBeforeTicks(head, entries)
	isSettled, err = r.apply(entries)
	r.amend(head, m.amend.Obstacle, slices.DeleteFunc(plans, func(p *planBeforeTick) bool { return bytes.Equal(r.loaded[p.id].Data, p.version.Data) }))
	return isSettled, err
}

func (r *run) plansBeforeTicks(head *git.Tree, entries []journal.Entry) (plans []*planBeforeTick) {
	for _, e := range entries {
		if e.Action != journal.Ticked || e.NoTick {
			continue
		}
		p := r.planByID(e.Plan)
		at := slices.IndexFunc(plans, func(known *planBeforeTick) bool { return known.id == p.ID })
		if at < 0 {
			version, err := r.load(p)
			if err != nil {
				continue // apply reports it
			}
			at, plans = len(plans), append(plans, &planBeforeTick{id: p.ID, path: r.pathInRepo(p.Path), version: version})
		}
		plans[at].numbers = append(plans[at].numbers, r.locate(e.Step, plans[at].version))
	}
	if _, err := head.Stat(r.pathInRepo(r.Dir)); err == nil && r.store != nil {
		for _, p := range plans {
			p.todos = r.todoFilesOf(p)
		}
	}
	return plans
}

func (r *run) pathInRepo(path string) string {
	rel, _ := filepath.Rel(r.WorkTree, project.Resolve(path))
	return filepath.ToSlash(rel)
}

func (r *run) todoFilesOf(p *planBeforeTick) map[string][]byte {
	s, err := r.loadSource(r.planByID(p.id))
	if err != nil || r.store == nil {
		return nil
	}
	files := map[string][]byte{}
	found, _ := r.readTodos(s.List) // the sync reports a failure
	for i, todo := range found.Todos {
		if todo.ID != "" && slices.ContainsFunc(p.numbers, func(n int) bool { return p.version.Book.Step(n) == s.List.Items[i].Number }) {
			file := fileOf(r.store, todo.ID)
			files[file] = r.readTodoFile(file)
		}
	}
	return files
}

func (r *run) readTodoFile(file string) []byte {
	data, _ := disk.From(r.ctx).Read(file, 16<<20) // no content matches no commit
	return data
}

// amend makes the plans' ticks in the commit head, and says what became of each.
func (r *run) amend(head *git.Tree, obstacle error, plans []*planBeforeTick) {
	var edits []git.Edit
	var inCommit, left []string
	leave := func(what string, why error) {
		left = append(left, fmt.Sprintf("%s stays in the work tree: %v", what, why))
	}
	for _, p := range plans {
		r.snapshot.Amending = append(r.snapshot.Amending, p.id)
		own, err := []git.Edit(nil), obstacle
		if err == nil {
			own, err = r.editsFor(head, p, leave)
		}
		if err != nil {
			leave("the tick of "+p.id, err)
			continue
		}
		edits, inCommit = append(edits, own...), append(inCommit, p.id)
	}
	amended, err := r.repo.Amend(r.ctx, head, edits, func(amended string) error {
		by := journal.Writer{Kind: journal.Commit, ID: amended}
		return r.journal.Add(journal.Entry{ID: journal.NewID(), Time: r.now, Action: journal.Reworded, By: by, Replaces: head.Commit})
	})
	switch {
	case err != nil:
		leave("the tick of "+strings.Join(inCommit, " and "), err)
	case amended != head.Commit:
		r.snapshot.Remarks = append(r.snapshot.Remarks, "the tick is in the commit, which is now "+git.Short(amended)+" instead of "+git.Short(head.Commit))
		for i, w := range r.snapshot.Warnings {
			r.snapshot.Warnings[i].Message = strings.ReplaceAll(w.Message, "commit "+git.Short(head.Commit), "commit "+git.Short(amended))
		}
	}
	r.snapshot.Remarks = append(r.snapshot.Remarks, left...)
}

// editsFor returns the edits that tick a plan and its todos in a commit. It calls leave for each part that it leaves out.
func (r *run) editsFor(head *git.Tree, p *planBeforeTick, leave func(what string, why error)) ([]git.Edit, error) {
	committed, err := head.BlobID(p.path)
	if err != nil {
		return nil, err
	} else if committed == "" {
		return nil, errors.New("the commit does not hold that plan")
	}
	unticked, err := r.repo.BlobOf(r.ctx, p.path, p.version.Data)
	if err != nil {
		return nil, err
	}
	edits := []git.Edit{{Path: p.path, Apply: func(blob string) (string, error) {
		// A version that equals the work tree's goes through git's filters, which may encrypt it.
		stored, filtersOf := p.version, p.path
		if blob != unticked {
			data, err := r.repo.Blob(r.ctx, blob)
			if err == nil {
				stored, err = marker.ParseVersion(data, r.parseOptions(p.id))
			}
			filtersOf = ""
			if err != nil {
				return "", fmt.Errorf("cannot read git's version of it: %w", err)
			}
		}
		numbers, missing := p.stepsIn(stored, r.loaded[p.id])
		for _, n := range missing {
			if blob == committed {
				leave(fmt.Sprintf("the tick of step %s of %s", p.version.Book.Address(n), p.id), errors.New("the commit does not hold that step"))
			}
		}
		data, err := stored.Set(provider.Done, "", numbers...)
		if err != nil {
			return "", err
		}
		return r.repo.WriteBlob(r.ctx, filtersOf, data)
	}}}

	for _, file := range slices.Sorted(maps.Keys(p.todos)) {
		path, after := r.pathInRepo(file), r.readTodoFile(file)
		blob, _ := head.BlobID(path)
		if blob == "" || after == nil || bytes.Equal(after, p.todos[file]) {
			continue
		}
		// A todo repeats its step's text and number, so it would bring the plan's other edits along.
		if unticked != committed || !r.wasUnedited(path, blob, p.todos[file], after) {
			leave("the change to "+r.Show(file), errors.New("that todo or its plan has other edits"))
			continue
		}
		edits = append(edits, git.Edit{Path: path, Apply: func(stored string) (string, error) {
			if stored != blob {
				return "", errors.New("its todo has staged edits")
			}
			return r.repo.WriteBlob(r.ctx, path, after)
		}})
	}
	return edits, nil
}

// wasUnedited reports whether a todo equalled a blob before a tick, but for a claim that the tick has ended.
func (r *run) wasUnedited(path, blob string, before, after []byte) bool {
	equalsBlob := func(data []byte) bool {
		id, _ := r.repo.BlobOf(r.ctx, path, data)
		return id == blob
	}
	store, ok := r.store.(claimStripper) // the store is nil if it has failed meanwhile
	isUnclaimed := ok && bytes.Equal(store.WithoutClaim(after), after)
	return equalsBlob(before) || isUnclaimed && equalsBlob(store.WithoutClaim(before))
}

// A claimStripper is a store that knows how a claim is written in a todo's file.
type claimStripper interface {
	WithoutClaim(file []byte) []byte
}

// stepsIn returns the numbers to tick in one of git's versions of the plan, and the
// reported ones that it lacks. A parent is ticked only if it is finished in both versions.
func (p *planBeforeTick) stepsIn(stored, ticked *marker.Version) (numbers, missing []int) {
	became := p.version.Follow(stored)
	for _, n := range p.numbers {
		if stored.CanTick(became[n]) {
			numbers = append(numbers, became[n])
		} else {
			missing = append(missing, n)
		}
	}
	for parent := range stored.Implied(provider.Done, numbers) {
		if ticked.IsDone(stored.Follow(ticked)[parent]) {
			numbers = append(numbers, parent)
		}
	}
	return numbers, missing
}

// writerNames returns a function that gives a writer's present name, since amending gives a commit another id.
func (r *run) writerNames() func(journal.Writer) journal.Writer {
	amended := map[string]journal.Writer{}
	for _, e := range r.journal.Entries() {
		if e.Replaces != "" {
			amended[e.Replaces] = e.By
		}
	}
	return func(by journal.Writer) journal.Writer {
		if now, found := amended[by.ID]; found {
			return now
		}
		return by
	}
}

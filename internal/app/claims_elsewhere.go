package app

import (
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// readClaimsOf adds another work tree's claims to all. With inFull, it also adds that
// tree's assignees to bare, and notes in s the steps that are finished there.
func (r *run) readClaimsOf(other *run, s *view.Source, inFull bool, all, bare map[int]placedClaim) {
	defer r.warnOfDamagedState(other)
	// The claims are read before the plan, since a step that is ticked then loses its claim.
	if !slices.Contains(r.plansClaimedIn(other), s.List.ID) && !inFull {
		return
	}
	copyID := r.catalog.CopyIn(other.catalog, s.List.ID)
	if copyID == "" {
		return
	}
	today, there := r.loaded[s.List.ID], other.catalog.ByID(copyID)
	delete(other.loaded, there.ID)
	theirs := other.readPlanAndTodos(there)
	for number, c := range other.claimsOn(there.ID, today, theirs) {
		if c.At.After(all[number].At) {
			all[number] = c
		}
	}
	if theirs == nil || !inFull {
		return
	}
	became := other.loaded[there.ID].FollowEitherWay(today)
	var finished []int
	for i, todo := range theirs.Todos {
		switch item := &theirs.List.Items[i]; {
		case became[item.Number] == 0:
		case todo.Closed && progress.IsOpen(item):
			finished = append(finished, became[item.Number])
		case todo.Assignee != "":
			bare[became[item.Number]] = placedClaim{claim{By: todo.Assignee}, other}
		}
	}
	// The plan is read again after the todos, since a tick that came in between has ended its claim there too.
	delete(other.loaded, there.ID)
	if newest, err := other.load(there); err == nil {
		finished = append(finished, overIn(newest, today)...)
	}
	for _, number := range r.withoutReopened(other, s.List.ID, finished) {
		s.Claims[number] = view.Claim{WorkTree: r.pathOf(other), IsFinished: true}
	}
}

// plansClaimedIn returns the plans on which another work tree has claims, by their ids here.
func (r *run) plansClaimedIn(other *run) (ids []string) {
	for _, id := range other.plansOfClaims() {
		ids = append(ids, other.catalog.CopyIn(r.catalog, id))
	}
	return ids
}

// readPlanAndTodos returns nil for a plan that cannot be read. Todos that cannot be read hold no claim.
func (r *run) readPlanAndTodos(p catalog.Plan) *view.Source {
	s, err := r.loadSource(p)
	if err != nil {
		return nil
	}
	if r.store == nil && r.Providers.Pi != nil {
		r.store, _ = r.Providers.Pi.Open(r.ctx, provider.Options{DryRun: true}) // a dry run holds nothing that needs closing
	}
	if r.store != nil {
		s.Result, _ = r.readTodos(s.List)
	}
	if len(s.Todos) != len(s.List.Items) {
		s.Todos = make([]provider.Todo, len(s.List.Items))
	}
	return s
}

// withoutReopened leaves out the steps that were already over in the last commit that two
// work trees share. Those have been reopened here, and the other work tree is only behind.
func (r *run) withoutReopened(other *run, id string, finished []int) []int {
	if len(finished) == 0 {
		return nil
	}
	tree, err := r.repo.SharedWith(r.ctx, other.repo)
	if err != nil {
		return finished
	}
	today := r.loaded[id]
	for _, idThen := range append(r.catalog.IDsAnywhere(id), r.catalog.CopyIn(other.catalog, id)) {
		blob, _ := tree.BlobID(r.catalog.RepoPath(idThen))
		data, _ := r.repo.Blob(r.ctx, blob)
		if shared, err := marker.ParseVersion(data, r.parseOptions(id)); err == nil && len(shared.FollowEitherWay(today)) > 0 {
			wasOver := map[int]bool{}
			for _, number := range overIn(shared, today) {
				wasOver[number] = true
			}
			return slices.DeleteFunc(finished, func(number int) bool { return wasOver[number] })
		}
	}
	return finished
}

// overIn returns the steps that have work left today, and none of that work in another version.
func overIn(v, today *marker.Version) (numbers []int) {
	for there, here := range v.FollowEitherWay(today) {
		item, own := &v.Box(there).Item, &today.Box(here).Item
		if own.Depth == 0 && (progress.Work(own) != nil && progress.Work(item) == nil || progress.HasWork(own) && !progress.HasWork(item)) {
			numbers = append(numbers, here)
		}
	}
	return numbers
}

package pitodos

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/todosync/todosync/provider"
)

// A syncing is one call to Sync or Read.
type syncing struct {
	*store
	*directory
	req   provider.Request
	tags  []string // of the source, and of what it was renamed from
	items []desired
	start time.Time

	history      *history // nil if there is none
	savedHistory []byte
	entries      []*entry
	paired, left []*candidate
	overwritten  map[*candidate]bool

	result provider.Result
	// owed holds the todos that are to be dropped and could not be yet.
	owed []record
	// unsure is set while a file that may be a todo of this source is unreadable
	// and the history cannot say for which item.
	unsure *unreadable
}

// begin reads a source's todos and matches them to its items, unless the source
// is forgotten.
func (s *store) begin(req provider.Request) (*syncing, error) {
	y := &syncing{store: s, req: req, start: s.now().Truncate(time.Millisecond)}
	list := &y.req.List
	if list.ID == "" || !slices.Contains([]provider.Kind{provider.Plan, provider.Session, provider.TaskList}, list.Kind) {
		return y, fmt.Errorf("cannot mirror a list of kind %q and id %q", list.Kind, list.ID)
	}
	if req.Forget {
		list.Items = nil
	}
	y.tags = []string{sourceTag(list.Kind, list.ID)}
	y.result.Todos = make([]provider.Todo, len(list.Items))
	if err := y.load(); err != nil {
		return y, err
	}
	if y.isForgotten() && !req.Revive && !req.Forget {
		y.result.Forgotten = true
		return y, nil
	}
	y.items = desiredTodos(list, s.root, s.shortTitles)
	y.match()
	if !y.isChecked && y.lacksTodos() {
		// The todo that seems to be missing may be in a file that the index is wrong about.
		if err := s.checkAll(); err != nil {
			return y, err
		}
		return s.begin(req)
	}
	for i, c := range y.paired {
		if c != nil && c.entry != nil {
			y.items[i].keepFormerContent(list, &list.Items[i], &c.entry.block)
		}
	}
	return y, nil
}

func (s *store) Sync(ctx context.Context, req provider.Request) (provider.Result, error) {
	y, err := s.begin(req)
	if err != nil || y.result.Forgotten {
		return y.result, err
	}
	if err := y.settleUnreadable(ctx); err != nil {
		return y.result, err
	}
	jobs := y.jobs()
	if err := y.run(ctx, jobs); err != nil {
		return y.result, err
	}
	slices.SortStableFunc(y.result.Changes, func(a, b provider.Change) int { return cmp.Compare(a.Number, b.Number) })
	return y.result, y.remember()
}

func (y *syncing) load() (err error) {
	list := &y.req.List
	if y.directory, err = y.scan(); err != nil {
		return err
	}
	if y.savedHistory, err = y.memory.Read(historyName(list.Kind, list.ID, y.root)); err != nil {
		return err
	}
	y.history = parseHistory(string(y.savedHistory))
	if old := y.req.RenamedFrom; old != "" && old != list.ID {
		y.tags = append(y.tags, sourceTag(list.Kind, old))
		data, err := y.memory.Read(historyName(list.Kind, old, y.root))
		if err != nil {
			return err
		}
		y.history = cmp.Or(parseHistory(string(data)), y.history)
	}
	if err := y.readOwned(y.tags, y.rows()); err != nil {
		return err
	}
	if old := y.restoredOwner(); old != "" && len(y.tags) == 1 {
		y.req.RenamedFrom, y.tags = old, append(y.tags, sourceTag(list.Kind, old))
		err = y.readOwned(y.tags, nil)
	}
	y.gather()
	return err
}

// restoredOwner returns the session or list from which this one took its todos, if
// an undo or git has since put back the files as they were. Plans are left to the
// caller, since their files go back too.
func (y *syncing) restoredOwner() string {
	list := &y.req.List
	for _, row := range y.rows() {
		if e := y.mirrors[row.todo]; e != nil && list.Kind != provider.Plan && e.block.kind == list.Kind && e.owner != y.tags[0] && y.isOurs(e) {
			return e.block.source
		}
	}
	return ""
}

// gather collects the source's todos.
func (y *syncing) gather() {
	y.entries = make([]*entry, 0, len(y.req.List.Items))
	for _, tag := range slices.Compact(slices.Clone(y.tags)) {
		for _, e := range y.owned[tag] {
			if y.isOurs(e) {
				y.entries = append(y.entries, e)
			}
		}
	}
	// A todo that has lost both its tags and its block is still known by its id.
	for _, row := range y.rows() {
		e := y.mirrors[row.todo]
		if e == nil && y.damaged[row.todo] == nil && row.todo != "" && y.has(row.todo) {
			var damaged *unreadable
			e, _, damaged = y.read(row.todo)
			y.note(row.todo, e, damaged)
		}
		if e != nil && e.owner == "" {
			y.setOwner(e, y.tags[0])
			y.entries = append(y.entries, e)
		}
	}
}

func (y *syncing) rows() []record {
	if y.history == nil {
		return nil
	}
	return y.history.rows
}

func (y *syncing) isForgotten() bool {
	if y.history != nil {
		return y.history.forgotten
	}
	return historyFromTodos(y.entries).forgotten
}

func (y *syncing) match() {
	y.entries = withoutExamples(y.entries, &y.req.List, y.items)
	y.numberRepeats()
	candidates := foldDuplicates(candidatesOf(y.entries, y.rows(), y.damaged), y.items)
	y.paired, y.left = pair(candidates, y.items)
	reunite(y.paired, y.left, y.items)
	y.overwritten = overwrittenByNumber(candidates, y.items)
}

// numberRepeats takes the numbers from the history while the texts are unchanged.
func (y *syncing) numberRepeats() {
	rows := y.rows()
	if !slices.EqualFunc(rows, y.items, func(row record, d desired) bool {
		return row.text == d.text && d.state != provider.Dropped && row.state != provider.Dropped
	}) {
		numberRepeats(y.items)
		return
	}
	for i := range rows {
		y.items[i].nth = rows[i].nth
	}
}

// needsTodo reports whether an item that has no todo is to get one. A done
// item's todo that was collected stays gone.
func (y *syncing) needsTodo(i int) bool {
	c := y.paired[i]
	switch state := y.items[i].state; {
	case state == provider.Dropped, c != nil && (c.entry != nil || c.damaged != nil):
		return false
	case state == provider.Done:
		return c == nil && (y.history != nil || len(y.entries) == 0) || y.req.AddNotes[y.items[i].number] != ""
	}
	return true
}

func (y *syncing) lacksTodos() bool {
	for i := range y.items {
		if y.needsTodo(i) {
			return true
		}
	}
	return false
}

// settleUnreadable reads again, under its lock, each damaged file that matters
// to this source, and then matches again.
func (y *syncing) settleUnreadable(ctx context.Context) error {
	if len(y.damaged) == 0 {
		return nil
	}
	var rereads []*job
	for _, u := range y.relevantUnreadable() {
		rereads = append(rereads, y.rereadJob(u))
	}
	if err := y.runAll(ctx, rereads); err != nil {
		return err
	}
	y.matchAroundUnreadable()
	return nil
}

// relevantUnreadable returns the damaged files that may be this source's todos
// and have not been read a second time.
func (y *syncing) relevantUnreadable() (relevant []*unreadable) {
	unmatched := false
	for i := range y.items {
		unmatched = unmatched || y.needsTodo(i) || y.paired[i] == nil && y.items[i].state != provider.Dropped
	}
	remembered := y.rememberedIDs()
	for id, u := range y.damaged {
		if !u.reread && (remembered[id] || slices.ContainsFunc(y.tags, u.hasTag) || unmatched && u.mayBeAnyones()) {
			relevant = append(relevant, u)
		}
	}
	return relevant
}

// matchAroundUnreadable matches again after damaged files were read a second time,
// and warns of each that is still damaged and cannot be told apart from a missing todo.
func (y *syncing) matchAroundUnreadable() {
	creating := y.lacksTodos()
	y.gather()
	y.match()

	remembered := y.rememberedIDs()
	for _, id := range slices.Sorted(maps.Keys(y.damaged)) {
		u := y.damaged[id]
		tagged := slices.ContainsFunc(y.tags, u.hasTag)
		if !remembered[id] && (tagged || creating && u.mayBeAnyones() && y.history == nil && len(y.entries) > 0) {
			y.unsure = u
			y.warnUnreadable(u)
		}
	}
}

// rememberedIDs returns the ids of the todos that the history lists.
func (y *syncing) rememberedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, row := range y.rows() {
		ids[row.todo] = true
	}
	return ids
}

// remember saves the history if it has changed.
func (y *syncing) remember() error {
	list := &y.req.List
	// Without a history the unreadable file stays suspect; with one it would pass for another's.
	if y.opts.DryRun || y.unsure != nil && y.history == nil || y.history == nil && len(y.entries)+len(y.items) == 0 && !y.req.Forget {
		return nil
	}
	h := history{kind: list.Kind, source: list.ID, root: y.root, forgotten: y.req.Forget}
	h.rows = make([]record, 0, len(y.items)+len(y.owed))
	skipped := map[string]bool{}
	for _, change := range y.result.Changes {
		if change.Action == provider.ActionSkipped {
			skipped[change.Todo] = true
		}
	}
	for i := range y.items {
		row := y.items[i].record
		if row.todo = y.result.Todos[i].ID; skipped[row.todo] && y.overwritten[y.paired[i]] {
			row.reason = reasonOverwritten
		}
		// A skipped todo still has its old status. If it has lost its block too, only this row says why.
		if c := y.paired[i]; skipped[row.todo] && c != nil && c.remembered && !c.dropped() && row.state != provider.Dropped {
			row.state = c.last.state
		}
		if row.state != provider.Dropped && (row.todo != "" || !y.needsTodo(i)) {
			h.rows = append(h.rows, row)
		}
	}
	h.rows = append(h.rows, y.owed...)
	var err error
	if data := h.encode(); !bytes.Equal(data, y.savedHistory) {
		err = y.writeHistory(historyName(list.Kind, list.ID, y.root), data)
	}
	if err == nil && len(y.tags) > 1 {
		err = y.memory.Remove(historyName(list.Kind, y.req.RenamedFrom, y.root))
	}
	return err
}

// beginHistory precedes a source's first todo. If the run dies, the next can
// then tell the done items that it never reached from collected ones.
func (y *syncing) beginHistory() error {
	if y.history != nil || len(y.entries) > 0 || !slices.ContainsFunc(y.items, func(d desired) bool { return d.state == provider.Done }) {
		return nil
	}
	h := history{kind: y.req.List.Kind, source: y.req.List.ID, root: y.root}
	return y.writeHistory(historyName(h.kind, h.source, h.root), h.encode())
}

func (s *store) writeHistory(name string, data []byte) error {
	if s.wrote = true; s.scanned.index != nil {
		delete(s.scanned.index.histories, name)
	}
	return s.memory.Write(name, data)
}

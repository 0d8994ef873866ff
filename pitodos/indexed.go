package pitodos

import (
	"maps"
	"slices"
	"sync"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// TrustIndex lets the store's scan pass over most todos without comparing their stamps, if
// nobody else has added, removed, renamed or locked a file since the index was saved.
// It can then miss an edit in place of a todo whose source it is not asked about.
func (s *store) TrustIndex() { s.trustsIndex = true }

// Fingerprint returns a number that changes whenever a source's todos or history do,
// or 0 if the store cannot tell. Call Names first, which notes the history's stamp.
func (s *store) Fingerprint(kind provider.Kind, id string) uint64 {
	d, err := s.scan()
	if err != nil || d.index == nil {
		return 0
	}
	tag := sourceTag(kind, id)
	history := s.histories.Name(kind, id)
	sum := d.index.histories[history].stamp
	if sum == 0 && kind == provider.Session && !disk.Exists(s.memory.Path(history)) {
		sum = 1 // a session that came with a clone has only its todos, and may never be mirrored here
	}
	for _, u := range d.damaged {
		if u.hasTag(tag) {
			return 0
		}
	}
	groups := d.index.unread[tag]
	if len(d.owned[tag]) > 0 {
		groups = slices.Concat(groups, s.stamped(groupsOf(maps.Values(d.owned[tag]))))
	}
	for _, g := range groups {
		if sum == 0 || g.stamp == 0 {
			return 0
		}
		sum += g.stamp
	}
	return sum
}

// readUnindexed lists the directory, and reads the todos that the saved index does not vouch for.
func (s *store) readUnindexed(d *directory, dir *disk.Dir, saved []byte, dirStamp uint64) (err error) {
	// The listing is most of a hook's cost in a large directory, so the other work is done meanwhile.
	var listing sync.WaitGroup
	listing.Go(func() { err = d.list(dir, len(saved)/len("12345678/")) })
	x := parseIndex(saved)
	if x != nil {
		d.isChecked = !s.trustsIndex || x.dirStamp != dirStamp
		x.compareStamps(dir, d.isChecked)
		s.forgetChangedHistories(x)
	}
	listing.Wait()
	if err != nil {
		return err
	}
	if x == nil {
		d.readAll(dir, dirStamp)
		return nil
	}
	d.index, x.dirStamp = x, dirStamp
	unknown, isSame := x.compareNames(d.listed)
	if !isSame && !d.isChecked {
		d.isChecked = true
		x.compareStamps(dir, true)
	}
	d.readFiles(dir, append(unknown, x.takeChanged()...))
	return nil
}

func (s *store) forgetChangedHistories(x *index) {
	maps.DeleteFunc(x.histories, func(name string, h historySummary) bool {
		return h.stamp == 0 || h.stamp != disk.StatusOf(s.memory.Path(name)).Stamp
	})
}

// checkAll compares the stamps that a scan has passed over because it trusted the index.
func (s *store) checkAll() error {
	d := s.scanned
	return s.inDir(func(dir *disk.Dir) {
		d.isChecked = true
		d.index.compareStamps(dir, true)
		d.readFiles(dir, d.index.takeChanged())
	})
}

// readOwned reads the todos that have one of these owners, and those that a history lists.
func (s *store) readOwned(owners []string, rows []reconcile.Record) error {
	d := s.scanned
	if d.index == nil {
		return nil
	}
	for _, owner := range owners {
		if err := s.readIDs(d.index.takeOf(owner, func(*group) bool { return true })); err != nil {
			return err
		}
	}
	unreadIDs := map[string]bool{}
	for _, row := range rows {
		if d.isUnparsed(row.Todo) {
			unreadIDs[row.Todo] = true
		}
	}
	if len(unreadIDs) == 0 {
		return nil
	}
	return s.readIDs(d.index.take(func(g *group) bool {
		return slices.ContainsFunc(slices.Collect(g.each()), func(id string) bool { return unreadIDs[id] })
	}))
}

// scanKind is scan for a caller that needs every todo of a kind of source, or for "", of all kinds.
func (s *store) scanKind(kind provider.Kind) (*directory, error) {
	d, err := s.scan()
	if err != nil || d.index == nil {
		return d, err
	}
	if !d.isChecked {
		if err := s.checkAll(); err != nil {
			return nil, err
		}
	}
	return d, s.readIDs(d.index.take(func(g *group) bool { return kind == "" || g.kind == kind }))
}

func (s *store) readIDs(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return s.inDir(func(dir *disk.Dir) { s.scanned.readFiles(dir, ids) })
}

// withTodo calls work under a todo's lock. Taking the lock changes the directory's stamp, so
// the index gets the new stamp, unless another writer had changed the directory before.
func (s *store) withTodo(id string, work func() error) error {
	s.wrote = true
	x := s.scanned.index
	if x == nil {
		return s.guard.WithTodo(id, work)
	}
	isAlone := x.dirStamp == disk.StatusOf(s.dir+"/.").Stamp
	err := s.guard.WithTodo(id, work)
	x.dirStamp = 0
	if isAlone && err == nil {
		x.dirStamp = disk.StatusOf(s.dir + "/.").Stamp
	}
	return err
}

// stamped sets the stamp of each group. This run must have read the groups' todos.
func (s *store) stamped(groups []*group) []*group {
	for _, g := range groups {
		g.stamp = g.sumOfStamps(func(name string) uint64 { return disk.StatusOf(s.dir + "/" + name).StampSince(s.scanned.began) })
	}
	return groups
}

// saveIndex does nothing in a run that has changed nothing, since such a run writes no file.
func (s *store) saveIndex() {
	if !s.wrote || s.scanned.index == nil {
		return
	}
	d := s.scanned
	d.parseWritten()
	read := groupsOf(maps.Values(d.mirrors))
	for _, id := range d.others {
		if d.mirrors[id] == nil && d.damaged[id] == nil {
			read = append(read, groupOfOne(id))
		}
	}
	s.stamped(read)
	for id := range d.damaged {
		read = append(read, groupOfOne(id))
	}
	for _, g := range read {
		d.index.unread[g.owner] = append(d.index.unread[g.owner], g)
	}
	// The old index is removed first, since some file systems flush a file that is renamed over
	// another. A failure only makes the next run read more.
	_ = s.memory.Remove(indexName)
	_ = s.memory.Write(indexName, d.index.encode())
}

func (s *store) beforeHistoryWrite(name string) {
	s.wrote = true
	if s.scanned.index != nil {
		delete(s.scanned.index.histories, name)
	}
}

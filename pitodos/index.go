package pitodos

import (
	"hash/maphash"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

const (
	indexName = "index"
	// Raise indexVersion if parseEntry would give some file another owner.
	indexVersion = "todosync-index-1"
	// minIndexed is how many reads of todos an index must save to be worth writing.
	minIndexed = 200
	// spotCheckEvery is how many scans that trust the index it takes, on average, to notice an edit in place of any todo.
	spotCheckEvery = 16
	// stampsPerRead is about how many stamps cost as much as reading one todo.
	stampsPerRead = 4
)

// An index records which source each todo belonged to, so that a run can leave other
// sources' todos unread. It is only a hint. Nothing in it is written into a todo, every
// run compares its ids with the directory's listing, and no todo is created until every
// file's stamp (see [disk.Status]) has been compared too.
type index struct {
	// dirStamp is the directory's stamp after the last run's own writes, or 0 if someone else
	// wrote during that run. git changes the stamp by replacing a file, and pi by taking a lock.
	dirStamp uint64
	// unread holds, by owner, the groups that this run has not read.
	unread    map[string][]*group
	histories map[string]historySummary // by file name
	savedSize int
}

// A group is the todos that have one origin. It is read as a whole or not at all.
type group struct {
	origin
	ids string // each followed by a slash
	// stamp is the sum of the files' stamps, or 0 if one is unknown.
	stamp uint64
	flags groupFlags
	// line is the group as it was saved, or empty for a new one.
	line string
}

// An origin is the source that a todo belongs to. It is empty for a file that mirrors nothing or is unreadable.
type origin struct {
	owner        string
	kind         provider.Kind
	source, root string
	hasBlock     bool
}

type groupFlags uint64

const (
	holdsLive      groupFlags = 1 << iota // a todo that is not dropped
	holdsForgotten                        // a todo that was dropped because its source was forgotten
	// alwaysChecked marks the todos that people are likely to edit in place: a plan's
	// open todos, and todos with no block, where editing a tag changes the source.
	alwaysChecked
)

// A historySummary is what a listing of the sources needs of a history.
type historySummary struct {
	stamp     uint64
	source    string
	forgotten bool
}

func newIndex(lines int) *index {
	return &index{unread: make(map[string][]*group, lines/2), histories: make(map[string]historySummary, lines/4)}
}

func (g *group) each() iter.Seq[string] { return strings.SplitSeq(strings.TrimSuffix(g.ids, "/"), "/") }

func (x *index) groups() iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for _, groups := range x.unread {
			for _, g := range groups {
				if !yield(g) {
					return
				}
			}
		}
	}
}

// take removes the groups for which isPicked is true, and returns their todos' ids.
func (x *index) take(isPicked func(*group) bool) (ids []string) {
	for owner := range x.unread {
		ids = append(ids, x.takeOf(owner, isPicked)...)
	}
	return ids
}

func (x *index) takeOf(owner string, isPicked func(*group) bool) (ids []string) {
	left := slices.DeleteFunc(x.unread[owner], func(g *group) bool {
		picked := isPicked(g)
		if picked {
			ids = slices.AppendSeq(ids, g.each())
		}
		return picked
	})
	if len(ids) > 0 {
		x.unread[owner] = left
	}
	return ids
}

// compareNames forgets each group that names a file that is not listed, and returns the
// listed ids that are in no group. isSame reports that the index names just the listed files.
func (x *index) compareNames(listed []string) (unknown []string, isSame bool) {
	// Comparing sums of hashes spares building a set in the usual case, where nothing differs.
	seed, difference := maphash.MakeSeed(), uint64(0)
	for _, id := range listed {
		difference += maphash.String(seed, id)
	}
	for g := range x.groups() {
		for id := range g.each() {
			difference -= maphash.String(seed, id)
		}
	}
	if difference == 0 {
		return nil, true
	}
	left := make(map[string]bool, len(listed))
	for _, id := range listed {
		left[id] = true
	}
	x.take(func(g *group) bool {
		for id := range g.each() {
			if !left[id] {
				return true
			}
		}
		for id := range g.each() {
			delete(left, id)
		}
		return false
	})
	return slices.Collect(maps.Keys(left)), false
}

// sumOfStamps returns the sum of the files' stamps, or 0 if one of them has none.
func (g *group) sumOfStamps(stamp func(name string) uint64) (sum uint64) {
	for id := range g.each() {
		own := stamp(id + ".md")
		if own == 0 {
			return 0
		}
		sum += own
	}
	return sum
}

// compareStamps sets the stamp to 0 in each group in which a file has changed. Unless all
// is set, it looks only at the groups that are alwaysChecked and a random few of the rest.
func (x *index) compareStamps(dir *disk.Dir, all bool) {
	var due []*group
	files := 0
	for g := range x.groups() {
		if g.stamp != 0 && (all || g.flags&alwaysChecked != 0 || rand.N(spotCheckEvery) == 0) {
			due = append(due, g)
			files += strings.Count(g.ids, "/")
		}
	}
	inShares(due, files/stampsPerRead, func(share []*group) {
		for _, g := range share {
			if g.stamp != g.sumOfStamps(func(name string) uint64 { return dir.StatusOf(name).Stamp }) {
				g.stamp = 0
			}
		}
	})
}

func (x *index) takeChanged() (ids []string) {
	return x.take(func(g *group) bool { return g.stamp == 0 })
}

// groupsOf sorts todos that have been read into groups, which have no stamps yet.
func groupsOf(entries iter.Seq[*entry]) (groups []*group) {
	byOrigin := map[origin][]*entry{}
	for e := range entries {
		if e.owner == "" || e.block.Kind == "" {
			groups = append(groups, groupOfOne(e.id))
			continue
		}
		byOrigin[e.origin()] = append(byOrigin[e.origin()], e)
	}
	for o, own := range byOrigin {
		g := &group{origin: o}
		var ids strings.Builder
		for _, e := range own {
			ids.WriteString(e.id)
			ids.WriteByte('/')
			g.flags |= e.groupFlags()
		}
		g.ids = ids.String()
		groups = append(groups, g)
	}
	return groups
}

// groupOfOne gives a file that belongs to no source a group of its own, so that a change
// to it makes the next run read no other file.
func groupOfOne(id string) *group { return &group{ids: id + "/", flags: alwaysChecked} }

func (e *entry) origin() origin {
	return origin{e.owner, e.block.Kind, e.block.Source, e.block.Root, e.hasBlock}
}

func (e *entry) groupFlags() (flags groupFlags) {
	switch {
	case !e.dropped():
		flags = holdsLive
	case e.block.Reason == provider.ReasonForgotten:
		flags = holdsForgotten
	}
	if !e.hasBlock || e.block.Kind == provider.Plan && !reconcile.IsClosed(e.status) {
		flags |= alwaysChecked
	}
	return flags
}

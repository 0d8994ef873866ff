package pitodos

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

const (
	indexName = "index"
	// Raise indexVersion if parseEntry would give some file another owner.
	indexVersion = "todosync-index-1"
	// minIndexed is how many todos an index must spare reading to pay for itself.
	minIndexed = 200
	// spotCheckEvery is how many hurried scans it takes, on average, to notice an edit in place of any todo.
	spotCheckEvery = 16
	// stampsPerRead is about how many stamps cost as much as reading one todo.
	stampsPerRead = 4
)

// An index says whose each todo was, so that a run can leave other sources' todos
// unread. It is a hint. It holds nothing that goes into a todo, its names are
// compared with the directory's in every run, and no todo is created until every
// file's stamp has been compared too.
type index struct {
	// dirStamp is the directory's stamp after the last run's own writes, or 0 if someone else
	// wrote during that run. git changes it, and so does pi, by the lock that it takes.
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

// An origin is whose a todo is. It is empty for a file that mirrors nothing or is unreadable.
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
	// open ones, and those with no block, which a new tag gives to another source.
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

// take removes the groups that a test picks, and returns their todos' ids.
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

// stampOf returns the sum of the files' stamps, or 0 if one of them has none.
func (g *group) stampOf(stamp func(name string) uint64) (sum uint64) {
	for id := range g.each() {
		own := stamp(id + ".md")
		if own == 0 {
			return 0
		}
		sum += own
	}
	return sum
}

// compareStamps takes the stamp from each group in which a file has changed.
// Unless all is set, it looks only at those that are always checked.
func (x *index) compareStamps(dir *disk.Dir, all bool) {
	var due []*group
	files := 0
	for g := range x.groups() {
		if g.stamp != 0 && (all || g.flags&alwaysChecked != 0 || rand.N(spotCheckEvery) == 0) {
			due, files = append(due, g), files+strings.Count(g.ids, "/")
		}
	}
	inShares(due, files/stampsPerRead, func(share []*group) {
		for _, g := range share {
			if g.stamp != g.stampOf(func(name string) uint64 { return dir.StatusOf(name).Stamp }) {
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

// groupOfOne is for a file that is no source's, so that a change to it has no other read again.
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

// encode writes a header, a line for each group and history, and a checksum of all that.
func (x *index) encode() []byte {
	hex := func(n uint64) string { return strconv.FormatUint(n, 16) }
	out := appendFields(make([]byte, 0, x.savedSize+4096), indexVersion, hex(x.dirStamp))
	for g := range x.groups() {
		if g.line != "" {
			out = append(out, g.line...)
			continue
		}
		out = appendFields(out, "todos", hex(g.stamp), g.ids, hex(uint64(g.flags)),
			quoteIfNeeded(g.owner), quoteIfNeeded(string(g.kind)), quoteIfNeeded(g.source), quoteIfNeeded(g.root), strconv.FormatBool(g.hasBlock))
	}
	for name, h := range x.histories {
		out = appendFields(out, "history", hex(h.stamp), name, quoteIfNeeded(h.source), strconv.FormatBool(h.forgotten))
	}
	return fmt.Appendf(out, "%08x", crc32.ChecksumIEEE(out))
}

func quoteIfNeeded(s string) string {
	if strings.HasPrefix(s, `"`) || strings.Contains(s, "\t") || strings.Contains(s, "\n") {
		return strconv.Quote(s)
	}
	return s
}

func unquoteIfNeeded(s string) string {
	if strings.HasPrefix(s, `"`) {
		s, _ = strconv.Unquote(s)
	}
	return s
}

// parseIndex returns nil for a file that is damaged or of another version. The caller gives up data.
func parseIndex(data []byte) *index {
	end := len(data) - 8
	if end < 0 || string(data[end:]) != fmt.Sprintf("%08x", crc32.ChecksumIEEE(data[:end])) || !bytes.HasPrefix(data, []byte(indexVersion+"\t")) {
		return nil
	}
	text := unsafe.String(&data[0], end) // a copy would cost a third of the parsing
	x := newIndex(strings.Count(text, "\n"))
	x.savedSize = len(data)
	for whole := range strings.Lines(text) {
		var f [9]string
		line := strings.TrimSuffix(whole, "\n")
		for i := range f {
			f[i], line, _ = strings.Cut(line, "\t")
		}
		stamp, _ := strconv.ParseUint(f[1], 16, 64)
		switch f[0] {
		case indexVersion:
			x.dirStamp = stamp
		case "todos":
			flags, _ := strconv.ParseUint(f[3], 16, 64)
			o := origin{unquoteIfNeeded(f[4]), provider.Kind(unquoteIfNeeded(f[5])), unquoteIfNeeded(f[6]), unquoteIfNeeded(f[7]), f[8] == "true"}
			x.unread[o.owner] = append(x.unread[o.owner], &group{o, f[2], stamp, groupFlags(flags), whole})
		case "history":
			x.histories[f[2]] = historySummary{stamp, unquoteIfNeeded(f[3]), f[4] == "true"}
		}
	}
	return x
}

func appendFields(out []byte, fields ...string) []byte {
	return append(append(out, strings.Join(fields, "\t")...), '\n')
}

package pitodos

import (
	"bytes"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
)

const (
	maxTodoSize = 16 << 20
	// filesPerReader is about where another goroutine starts to pay for itself.
	filesPerReader = 128
)

// A directory is what one scan found, kept current as the store writes.
type directory struct {
	began time.Time
	// listed holds the ids of the files that pi-todos lists and that can be locked.
	// otherNames holds the names of all other files.
	listed, otherNames []string
	taken              map[string]bool // the ids that have a file; built when first needed

	// Each file that has been read is in mirrors, others or damaged, by id.
	mirrors map[string]*entry            // the todos that mirror an item
	owned   map[string]map[string]*entry // the same, by owner first
	others  []string                     // the todos that mirror nothing; an id stays here if a later read finds otherwise
	damaged map[string]*unreadable
	// written holds todos to parse at the next scan, which most runs never make.
	written map[string][]byte

	// index describes the files that have not been read. It is nil for a small directory.
	index *index
	// isChecked is set once every unread file is known to be as the index says.
	isChecked bool
}

// scan lists the directory once, however many sources are synced. It reads
// every todo but those that the index vouches for.
func (s *store) scan() (*directory, error) {
	if d := s.scanned; d != nil {
		d.parseWritten()
		return d, nil
	}
	d := &directory{
		began: time.Now(), isChecked: true, mirrors: map[string]*entry{}, owned: map[string]map[string]*entry{},
		damaged: map[string]*unreadable{}, written: map[string][]byte{},
	}
	dir, err := s.files.OpenDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) && s.opts.DryRun {
		s.scanned = d
		return d, nil
	}
	if err != nil {
		return nil, problem.File("read", s.dir, err)
	}
	defer func() { _ = dir.Close() }()
	dirStamp := dir.StatusOf(".").Stamp
	if data, _ := s.memory.Read(indexName); data != nil && dirStamp != 0 { // without it, every todo is read
		err = s.readUnindexed(d, dir, data, dirStamp)
	} else if err = d.list(dir, 0); err == nil {
		d.readAll(dir, dirStamp)
	}
	if err != nil {
		return nil, problem.File("read", s.dir, err)
	}
	s.scanned = d
	return d, nil
}

func (d *directory) list(dir *disk.Dir, expected int) error {
	d.listed = make([]string, 0, expected)
	return dir.List(func(name string, isRegular bool) {
		if id, isMarkdown := strings.CutSuffix(name, ".md"); isMarkdown && isRegular && reconcile.IsPlainID(id) {
			d.listed = append(d.listed, id)
		} else {
			d.otherNames = append(d.otherNames, name)
		}
	})
}

// readAll reads every todo, and starts an index if one would pay for itself.
func (d *directory) readAll(dir *disk.Dir, dirStamp uint64) {
	d.mirrors, d.isChecked = make(map[string]*entry, len(d.listed)), true
	d.readFiles(dir, d.listed)
	if dirStamp != 0 && len(d.listed)-d.largestOwned() >= minIndexed {
		d.index = newIndex(0)
		d.index.dirStamp = dirStamp
	}
}

func (d *directory) largestOwned() (largest int) {
	for _, own := range d.owned {
		largest = max(largest, len(own))
	}
	return largest
}

func (d *directory) parseWritten() {
	for id, data := range d.written {
		e, _ := parseEntry(id, string(data))
		d.note(id, e, nil)
	}
}

func (s *store) inDir(work func(*disk.Dir)) error {
	dir, err := s.files.OpenDir(s.dir)
	if err != nil {
		return problem.File("read", s.dir, err)
	}
	defer func() { _ = dir.Close() }()
	work(dir)
	return nil
}

// inShares divides items among goroutines: one for each filesPerReader files, and at most eight.
func inShares[T any](items []T, files int, work func(share []T)) {
	workers := max(min(files/filesPerReader, runtime.GOMAXPROCS(0), 8), 1)
	size := len(items) / workers
	var running sync.WaitGroup
	for i := range workers - 1 {
		running.Go(func() { work(items[i*size : (i+1)*size]) })
	}
	work(items[(workers-1)*size:])
	running.Wait()
}

// readFiles reads todos that have not been read before.
func (d *directory) readFiles(dir *disk.Dir, ids []string) {
	var merging sync.Mutex
	inShares(ids, len(ids), func(share []string) {
		mirrors, others, damaged := readShare(dir, share)
		merging.Lock()
		defer merging.Unlock()
		for _, e := range mirrors {
			d.addMirror(e)
		}
		d.others = append(d.others, others...)
		for _, u := range damaged {
			d.damaged[u.ID] = u
		}
	})
}

func readShare(dir *disk.Dir, ids []string) (mirrors []*entry, others []string, damaged []*unreadable) {
	buf := make([]byte, 16<<10)
	for _, id := range ids {
		data, err := dir.Read(id+".md", buf, maxTodoSize)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			damaged = append(damaged, unreadableFor(id, err))
		case isPlainlyOthers(data):
			others = append(others, id)
		default:
			content := string(data)
			if e, ok := parseEntry(id, content); !ok {
				damaged = append(damaged, newUnreadable(id, content))
			} else if e.owner != "" {
				mirrors = append(mirrors, e)
			} else {
				others = append(others, id)
			}
		}
	}
	return mirrors, others, damaged
}

func (d *directory) addMirror(e *entry) {
	if d.owned[e.owner] == nil {
		d.owned[e.owner] = map[string]*entry{}
	}
	d.mirrors[e.id], d.owned[e.owner][e.id] = e, e
}

// setOwner gives a todo to a source, for as long as the todo is not read again.
func (d *directory) setOwner(e *entry, owner string) {
	delete(d.owned[e.owner], e.id)
	e.owner = owner
	d.addMirror(e)
}

// isPlainlyOthers reports, without decoding, that a todo has a whole header and
// mentions neither plannotator nor todosync, so that it cannot mirror an item.
func isPlainlyOthers(data []byte) bool {
	return bytes.HasPrefix(data, []byte("{\n")) && !bytes.Contains(data, []byte(planFamily)) &&
		!bytes.Contains(data, []byte(taskFamily)) && bytes.Contains(data, []byte("\n}"))
}

// isUnparsed reports whether a todo has a file, of which the run holds neither an entry nor a failure.
func (d *directory) isUnparsed(id string) bool {
	return id != "" && d.mirrors[id] == nil && d.damaged[id] == nil && d.has(id)
}

func (d *directory) has(id string) bool {
	if d.taken == nil {
		d.taken = make(map[string]bool, len(d.listed))
		for _, id := range d.listed {
			d.taken[id] = true
		}
		for _, name := range d.otherNames {
			if id, isMarkdown := strings.CutSuffix(name, ".md"); isMarkdown {
				d.taken[id] = true
			}
		}
	}
	return d.taken[id] || d.mirrors[id] != nil
}

// read reads one todo afresh. For a missing file both results are nil.
func (s *store) read(id string) (*entry, *unreadable) {
	data, info, err := s.files.ReadNoFollow(s.path(id), maxTodoSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, unreadableFor(id, err)
	}
	content := string(data)
	if e, ok := parseEntry(id, content); ok {
		e.info = info
		return e, nil
	}
	return nil, newUnreadable(id, content)
}

// note records what a fresh read or a write showed of a todo.
func (d *directory) note(id string, e *entry, u *unreadable) {
	delete(d.written, id)
	if old := d.mirrors[id]; old != nil {
		delete(d.owned[old.owner], id)
	}
	delete(d.mirrors, id)
	delete(d.damaged, id)
	switch {
	case e != nil:
		d.addMirror(e)
	case u != nil:
		d.damaged[id] = u
	case d.has(id):
		delete(d.taken, id)
	}
}

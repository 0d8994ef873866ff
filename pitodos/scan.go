package pitodos

import (
	"bytes"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"sync"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

const (
	maxTodoSize = 16 << 20
	// filesPerReader is about where another goroutine starts to pay for itself.
	filesPerReader = 128
)

// A directory is what one scan found, kept current as the store writes.
type directory struct {
	listing []fs.DirEntry
	mirrors map[string]*entry      // by id: the todos that mirror an item
	damaged map[string]*unreadable // by id
	names   map[string]bool        // built from listing when first needed
	// written holds todos to parse at the next scan, which most runs never make.
	written map[string][]byte
}

// An unreadable is a file that could not be read as a todo. It is not absent:
// pi truncates a todo before it writes it.
type unreadable struct {
	id    string
	cause error
	head  string // its first bytes, in which to look for tags
	// reread is set once it has been read again under its lock.
	reread bool
}

var (
	errEmpty    = errors.New("it is empty")
	errCutShort = errors.New("its header is cut short")
	errConflict = errors.New("it holds git conflict markers")
	errBadJSON  = errors.New("its header is not valid JSON")
	errNoHeader = errors.New("it has no JSON header")
	errTooLarge = errors.New("it would be over the limit of 16 MiB")
)

func newUnreadable(id, content string) *unreadable {
	u := &unreadable{id: id, cause: errBadJSON, head: strings.Clone(content[:min(len(content), 64<<10)])}
	switch {
	case content == "":
		u.cause = errEmpty
	case strings.Contains(u.head, "<<<<<<< "):
		u.cause = errConflict
	case content[0] != '{':
		u.cause = errNoHeader
	case headerEnd(content) < 0:
		u.cause = errCutShort
	}
	return u
}

// mayBeAnyones reports whether too little of the file is left to show its tags.
func (u *unreadable) mayBeAnyones() bool {
	_, tags, _ := strings.Cut(u.head, `"tags"`)
	return isID(u.id) && !errors.Is(u.cause, errNoHeader) && !strings.Contains(tags, "]")
}

func (u *unreadable) hasTag(tag string) bool {
	return strings.Contains(u.head, string(stringify(tag)))
}

// todoID returns the id of a file that pi-todos lists and that can be locked.
func todoID(file fs.DirEntry) (string, bool) {
	id, isMarkdown := strings.CutSuffix(file.Name(), ".md")
	return id, isMarkdown && file.Type().IsRegular() && isLockable(id)
}

func isLockable(id string) bool {
	odd := func(r rune) bool { return r < ' ' || r == '"' || r == '/' || r == '\\' || r == ':' }
	return id != "" && len(id) <= 250 && !strings.ContainsFunc(id, odd)
}

// scan reads the directory once, however many sources are synced.
func (s *store) scan() (*directory, error) {
	if d := s.scanned; d != nil {
		for id, data := range d.written {
			e, _ := parseEntry(id, string(data))
			d.note(id, e, nil)
		}
		return d, nil
	}
	d := &directory{mirrors: map[string]*entry{}, damaged: map[string]*unreadable{}, written: map[string][]byte{}}
	dir, err := s.files.OpenDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) && s.opts.DryRun {
		s.scanned = d
		return d, nil
	}
	if err == nil {
		defer func() { _ = dir.Close() }()
		d.listing, err = dir.Entries()
	}
	if err != nil {
		return nil, problem.File("read", s.dir, err)
	}

	var merging sync.Mutex
	read := func(files []fs.DirEntry) {
		mirrors, damaged := readFiles(dir, files)
		merging.Lock()
		defer merging.Unlock()
		for _, e := range mirrors {
			d.mirrors[e.id] = e
		}
		for _, u := range damaged {
			d.damaged[u.id] = u
		}
	}
	readers := max(min(len(d.listing)/filesPerReader, runtime.GOMAXPROCS(0), 8), 1)
	share := len(d.listing) / readers
	var running sync.WaitGroup
	for i := range readers - 1 {
		running.Go(func() { read(d.listing[i*share : (i+1)*share]) })
	}
	read(d.listing[(readers-1)*share:])
	running.Wait()
	s.scanned = d
	return d, nil
}

func readFiles(dir *disk.Dir, files []fs.DirEntry) (mirrors []*entry, damaged []*unreadable) {
	buf := make([]byte, 16<<10)
	for _, file := range files {
		id, ok := todoID(file)
		if !ok {
			continue
		}
		data, err := dir.Read(file.Name(), buf, maxTodoSize)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			damaged = append(damaged, &unreadable{id: id, cause: err})
		case isPlainlyOthers(data):
		default:
			content := string(data)
			if e, ok := parseEntry(id, content); !ok {
				damaged = append(damaged, newUnreadable(id, content))
			} else if e.owner != "" {
				mirrors = append(mirrors, e)
			}
		}
	}
	return mirrors, damaged
}

// isPlainlyOthers spares decoding a todo whose tags are all there and not ours.
func isPlainlyOthers(data []byte) bool {
	return bytes.HasPrefix(data, []byte("{\n")) && !bytes.Contains(data, []byte(planFamily)) &&
		!bytes.Contains(data, []byte(taskFamily)) && bytes.Contains(data, []byte("\n}"))
}

func (d *directory) has(id string) bool {
	if d.names == nil {
		d.names = make(map[string]bool, len(d.listing))
		for _, file := range d.listing {
			d.names[file.Name()] = true
		}
	}
	return d.names[id+".md"] || d.mirrors[id] != nil
}

// read reads one todo afresh. For a missing file both results are nil.
func (s *store) read(id string) (*entry, fs.FileInfo, *unreadable) {
	data, info, err := s.files.ReadNoFollow(s.path(id), maxTodoSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, &unreadable{id: id, cause: err}
	}
	content := string(data)
	if e, ok := parseEntry(id, content); ok {
		return e, info, nil
	}
	return nil, info, newUnreadable(id, content)
}

// note records what a fresh read or a write showed of a todo.
func (d *directory) note(id string, e *entry, u *unreadable) {
	delete(d.written, id)
	delete(d.mirrors, id)
	delete(d.damaged, id)
	switch {
	case e != nil:
		d.mirrors[id] = e
	case u != nil:
		d.damaged[id] = u
	case d.has(id):
		delete(d.names, id+".md")
	}
}

func (u *unreadable) reason() string {
	if pathErr := new(fs.PathError); errors.As(u.cause, &pathErr) {
		return pathErr.Err.Error()
	}
	return u.cause.Error()
}

package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// A Tree is the files of one commit, by their paths from the work tree's top. As
// an fs.FS it lists files and cannot open them; read one with [Repo.Blob].
// Directories that commits share are read once.
type Tree struct {
	Commit string
	// Parent is the first parent, even if a shallow clone lacks it; "" if there is none.
	Parent string

	ctx  context.Context
	repo *Repo
	root string
}

// Tree returns the files of a commit.
func (r *Repo) Tree(ctx context.Context, rev string) (*Tree, error) {
	if t := r.commits[rev]; t != nil {
		return t, nil
	}
	id, data, err := r.object(ctx, rev, "commit")
	switch {
	case errors.Is(err, fs.ErrNotExist) && r.IsShallow():
		return nil, fmt.Errorf(`this clone is shallow and lacks commit %s ("git fetch --unshallow" brings it)`, Short(rev))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("this clone lacks commit %s", Short(rev))
	case err != nil:
		return nil, err
	}
	t := &Tree{Commit: id, ctx: ctx, repo: r}
	_, _ = fmt.Sscanf(string(data[:min(len(data), 160)]), "tree %s\nparent %s", &t.root, &t.Parent)
	if r.commits == nil {
		r.commits, r.trees = map[string]*Tree{}, map[string][]treeEntry{}
	}
	r.commits[id] = t
	return t, nil
}

// Blob returns the content of a file of a Tree.
func (r *Repo) Blob(ctx context.Context, id string) ([]byte, error) {
	_, data, err := r.object(ctx, id, "blob")
	return data, explainPartial(err)
}

// explainPartial says why a file or a folder that a commit holds can be absent.
func explainPartial(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New(`this partial (blobless) clone has not fetched it ("git fetch --refetch --no-filter" does)`)
	}
	return err
}

// Sub returns the files under a directory, by their paths from it.
func (t *Tree) Sub(dir string) fs.FS {
	sub := *t
	if entry, _ := t.lookUp(dir); entry.IsDir() {
		sub.root = entry.id
	} else {
		sub.root = ""
	}
	return &sub
}

// BlobID returns the id of a regular file, or "" if the commit has none at that path.
func (t *Tree) BlobID(name string) (string, error) {
	entry, err := t.lookUp(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !entry.mode.IsRegular() {
		return "", nil
	}
	return entry.id, err
}

// A Change is a file that differs between two trees. An id is empty on the side that lacks the file.
type Change struct{ Path, Before, After string }

// ChangesSince lists the regular files that differ from an older tree, which may be nil.
func (t *Tree) ChangesSince(older *Tree) (changes []Change, err error) {
	var compare func(name string, before, after treeEntry)
	compare = func(name string, before, after treeEntry) {
		if before.id == after.id || err != nil {
			return
		}
		if before.blobID() != after.blobID() {
			changes = append(changes, Change{name, before.blobID(), after.blobID()})
		}
		var sides [2][]treeEntry
		for i, side := range []treeEntry{before, after} {
			if side.IsDir() && err == nil {
				sides[i], err = t.entries(side.id)
			}
		}
		for _, entry := range sides[1] {
			compare(path.Join(name, entry.name), entryNamed(sides[0], entry.name), entry)
		}
		for _, entry := range sides[0] {
			if entryNamed(sides[1], entry.name).id == "" {
				compare(path.Join(name, entry.name), entry, treeEntry{})
			}
		}
	}
	var before treeEntry
	if older != nil {
		before = older.rootEntry()
	}
	compare("", before, t.rootEntry())
	return changes, err
}

func (t *Tree) rootEntry() treeEntry { return treeEntry{".", t.root, fs.ModeDir} }

func (t *Tree) lookUp(name string) (treeEntry, error) {
	if name == "." {
		return t.rootEntry(), nil
	}
	dir, err := t.lookUp(path.Dir(name))
	if err != nil || !dir.IsDir() {
		return treeEntry{}, cmp.Or(err, fs.ErrNotExist)
	}
	entries, err := t.entries(dir.id)
	entry := entryNamed(entries, path.Base(name))
	if err == nil && entry.id == "" {
		err = fs.ErrNotExist
	}
	return entry, err
}

func entryNamed(sorted []treeEntry, name string) treeEntry {
	if at, found := slices.BinarySearchFunc(sorted, name, func(e treeEntry, name string) int { return strings.Compare(e.name, name) }); found {
		return sorted[at]
	}
	return treeEntry{}
}

// entries decodes a tree object: for each entry a mode, a space, a name, a NUL and a raw id.
func (t *Tree) entries(id string) ([]treeEntry, error) {
	if entries, known := t.repo.trees[id]; known || id == "" {
		return entries, nil
	}
	_, data, err := t.repo.object(t.ctx, id, "tree")
	if err != nil {
		return nil, explainPartial(err)
	}
	var entries []treeEntry
	for size := len(id) / 2; ; {
		head, rest, found := bytes.Cut(data, []byte{0})
		if !found || len(rest) < size {
			break
		}
		mode, name, _ := strings.Cut(string(head), " ")
		entry := treeEntry{name: name, id: hex.EncodeToString(rest[:size])}
		if mode == "40000" {
			entry.mode = fs.ModeDir
		} else if !strings.HasPrefix(mode, "100") {
			entry.mode = fs.ModeIrregular // a link or a submodule
		}
		entries = append(entries, entry)
		data = rest[size:]
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	t.repo.trees[id] = entries
	return entries, nil
}

// Open implements fs.FS, and always fails.
func (t *Tree) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) { return t.lookUp(name) }

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) (list []fs.DirEntry, err error) {
	dir, err := t.lookUp(name)
	if err != nil || !dir.IsDir() {
		return nil, err
	}
	entries, err := t.entries(dir.id)
	for _, entry := range entries {
		list = append(list, fs.FileInfoToDirEntry(entry))
	}
	return list, err
}

// A treeEntry is an fs.FileInfo. The zero value stands for no entry.
type treeEntry struct {
	name, id string
	mode     fs.FileMode
}

func (e treeEntry) Name() string       { return e.name }
func (e treeEntry) Size() int64        { return 0 }
func (e treeEntry) Mode() fs.FileMode  { return e.mode }
func (e treeEntry) ModTime() time.Time { return time.Time{} }
func (e treeEntry) IsDir() bool        { return e.mode.IsDir() }
func (e treeEntry) Sys() any           { return nil }

func (e treeEntry) blobID() string {
	if e.mode.IsRegular() {
		return e.id
	}
	return ""
}

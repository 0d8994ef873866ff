package tasklist

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
)

// Dir holds the lists, from the root.
const Dir = ".pi/todosync/lists"

const keptRequests = 100

// ErrRepeated is returned for a request that has changed the list before.
var ErrRepeated = errors.New("this request has already been applied")

// A Store is the lists of one project.
type Store struct {
	Project *project.Project
	// DryRun gives the result of each change, and writes nothing.
	DryRun bool
}

// A Change gives the result of an operation on a list. It must be pure, since
// it may be tried before the lock is taken.
type Change func(Snapshot) (Result, error)

// A Request is a change that another process asked for, and may withdraw.
type Request struct {
	ID string
	// Take is called once the lock is held. If it fails, nothing is changed.
	Take func() error
}

// Path returns the file of a list.
func (s Store) Path(name string) string {
	return filepath.Join(s.Project.Root, Dir, fileName(name))
}

// Exists reports whether a list has a file, sound or not.
func (s Store) Exists(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// IsKeptHere reports whether a list has been written in this project. A file that
// git checked out into a child's worktree is only a copy of the parent's list.
func (s Store) IsKeptHere(name string) bool {
	_, err := os.Lstat(s.keptFlagPath(name))
	return err == nil && s.Exists(name)
}

// keptFlagPath returns the empty file that says that a list was written in this project.
// It is beside the lock, in a folder that git ignores.
func (s Store) keptFlagPath(name string) string {
	return memory.In(context.Background(), s.home()).Path("kept-" + memory.Digest(name))
}

// home holds the lock and the lists' directory.
func (s Store) home() string { return filepath.Join(s.Project.Root, filepath.Dir(Dir)) }

// Names returns the lists, sorted.
func (s Store) Names(ctx context.Context) ([]string, error) {
	entries, err := disk.From(ctx).List(filepath.Join(s.Project.Root, Dir))
	if err != nil && !isAbsent(err) {
		return nil, problem.File("list", Dir, err)
	}
	var names []string
	for _, entry := range entries {
		if name := NameOfFile(entry.Name()); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Load reads a list. One that has no file is [Empty], and not found.
func (s Store) Load(ctx context.Context, name string) (list Snapshot, found bool, err error) {
	f, info, err := s.read(ctx, name)
	return f.Snapshot, info != nil, err
}

func (s Store) read(ctx context.Context, name string) (file, fs.FileInfo, error) {
	if err := checkName(name); err != nil {
		return file{}, nil, err
	}
	path := s.Path(name)
	data, info, err := disk.From(ctx).ReadNoFollow(path, MaxSize)
	switch {
	case isAbsent(err):
		return file{Snapshot: Empty(name)}, nil, nil
	case disk.IsRefusal(err):
		return file{}, nil, problem.New("cannot read %s: %w", s.Project.Show(path), err).Hint("move it away, or use another list")
	case err != nil:
		return file{}, nil, problem.File("read", s.Project.Show(path), err)
	}
	f, err := decodeFile(data, s.Project.Show(path))
	if err != nil {
		return file{}, nil, err
	}
	f.Name = name // a copied file is a list of its own
	return f, info, nil
}

// Apply carries out a call. One that only reads takes no lock.
func (s Store) Apply(ctx context.Context, name string, call Call) (Result, error) {
	s.DryRun = s.DryRun || !call.Action.Writes()
	return s.Change(ctx, name, func(list Snapshot) (Result, error) { return list.Apply(call) })
}

// Change reads a list under the lock, and saves what change makes of it.
func (s Store) Change(ctx context.Context, name string, change Change) (Result, error) {
	if s.DryRun || !s.Exists(name) {
		// A first call that fails, or changes nothing, leaves no directory behind.
		list, _, err := s.Load(ctx, name)
		if err != nil {
			return Result{}, err
		}
		if result, err := change(list); s.DryRun || err != nil || !result.Changed {
			return result, err
		}
	}
	return s.changeLocked(ctx, name, change, Request{})
}

// Answer carries out a request's call, at most once.
func (s Store) Answer(ctx context.Context, name string, call Call, request Request) (Result, error) {
	return s.changeLocked(ctx, name, func(list Snapshot) (Result, error) { return list.Apply(call) }, request)
}

func (s Store) changeLocked(ctx context.Context, name string, change Change, request Request) (Result, error) {
	path, home := s.Path(name), s.home()
	if err := cmp.Or(checkName(name), s.Project.CheckWrite(home), s.Project.CheckWrite(filepath.Dir(path))); err != nil {
		return Result{}, err
	}
	guard, err := takeLock(ctx, home, filepath.Dir(path), lockWait)
	if err != nil {
		return Result{}, err
	}
	saved := false
	defer func() {
		_ = guard.Release() // the change stands, and the kernel frees the lock
		if saved {
			syncDir(filepath.Dir(path))
		}
	}()

	if request.Take != nil {
		if err := request.Take(); err != nil {
			return Result{}, err
		}
	}
	f, info, err := s.read(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if request.ID != "" {
		if slices.Contains(f.Requests, request.ID) {
			return Result{Snapshot: f.Snapshot}, ErrRepeated
		}
		f.Requests = append(f.Requests[max(len(f.Requests)-keptRequests+1, 0):], request.ID)
	}
	result, err := change(f.Snapshot)
	if err != nil || !result.Changed {
		return result, err
	}
	// Without the flag, a child still reaches the list through its parent.
	if flag, err := disk.From(ctx).Create(s.keptFlagPath(name)); err == nil {
		_ = flag.Close()
	}
	f.Snapshot = result.Snapshot
	if err := write(ctx, f, disk.Replacement{Path: path, Temp: memory.In(ctx, home).Temp(), Like: info, Durable: true}); err != nil {
		return Result{}, problem.File("write", s.Project.Show(path), err)
	}
	saved = true
	return result, nil
}

func write(ctx context.Context, f file, target disk.Replacement) (err error) {
	if target.Data, err = f.encode(); err != nil {
		return err
	}
	files, dir := disk.From(ctx), filepath.Dir(target.Path)
	if target.Like == nil {
		err = files.MkdirAll(dir)
	} else {
		err = disk.CheckWritable(target.Path)
	}
	if err == nil {
		err = hideFromGit(files, dir, target.Temp)
	}
	if err != nil {
		return err
	}
	return files.Replace(target)
}

// hideFromGit keeps a stash or a checkout from rewinding a list that is in use.
// A .gitignore that the user has emptied stays empty.
func hideFromGit(files disk.Files, dir, temp string) error {
	path := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return files.Replace(disk.Replacement{Path: path, Data: []byte("*\n"), Temp: temp})
}

// syncDir makes a rename survive a power cut. Not every system can, and the change is made either way.
func syncDir(dir string) {
	if handle, err := os.Open(dir); err == nil {
		_ = handle.Sync()
		_ = handle.Close()
	}
}

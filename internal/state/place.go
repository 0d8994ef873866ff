package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
)

// Dir is a project's folder of state, from its root.
const Dir = ".pi/todosync/state"

// Open returns a project's state, and creates nothing. The folder is outside the
// project while that has no .pi, or one that is read-only or leads elsewhere.
func Open(ctx context.Context, p *project.Project) *Store {
	s := &Store{files: disk.From(ctx), home: filepath.Join(p.Root, Dir), version1: version1Folders(ctx, p)}
	s.dir = s.home
	if s.Exists() && p.CheckWrite(s.home) == nil {
		return s
	}
	outside := inUserDirs(ctx, filepath.Join(memory.Digest(p.Root), "state"))
	pi := filepath.Join(p.Root, ".pi")
	hasPi := disk.IsDir(pi) || p.Providers.Pi != nil && filepath.Dir(p.Dir) == pi // the provider is about to create it
	if !hasPi || !canCreate(pi) || p.CheckWrite(s.home) != nil {
		outside.version1 = s.version1
		return outside
	}
	if outside.Exists() {
		s.dir = outside.dir
	}
	return s
}

// OpenUser returns the state that belongs to no project. Hooks keep there what
// they need most when the project is what fails.
func OpenUser(ctx context.Context) *Store { return inUserDirs(ctx, hooksFolder) }

const hooksFolder = "hooks"

func tempBase() string { return filepath.Join(os.TempDir(), "todosync-"+strconv.Itoa(os.Getuid())) }

// inUserDirs prefers the cache directory. A sandbox often leaves only the temp directory.
func inUserDirs(ctx context.Context, name string) *Store {
	temp := tempBase()
	s := &Store{files: disk.From(ctx), base: temp}
	if cache, err := os.UserCacheDir(); err == nil {
		cache = filepath.Join(cache, "todosync")
		inTemp := isPrivate(temp) && isRealDir(filepath.Join(temp, name))
		if isRealDir(filepath.Join(cache, name)) || !inTemp && canCreate(cache) {
			s.base = cache
		}
	}
	s.home = filepath.Join(s.base, name)
	s.dir = s.home
	if s.base == temp && disk.Exists(temp) && !isPrivate(temp) {
		s.err = problem.New("%s is not this user's own directory", temp).Hint("delete it, or set XDG_CACHE_HOME")
	}
	return s
}

func canCreate(dir string) bool {
	for !disk.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return disk.IsDir(dir) && disk.CheckWritable(dir) == nil
}

// isPrivate reports whether dir is a real directory that only this user can write to.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && (runtime.GOOS == "windows" || info.Mode()&0o022 == 0) && disk.CheckWritable(dir) == nil
}

func isRealDir(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

// isRealFolder refuses links, which a cloned repository could point anywhere.
func (s *Store) isRealFolder(folder string) bool {
	return isRealDir(s.Path(folder)) && (folder == "." || s.isRealFolder(path.Dir(folder)))
}

// prepare creates the Store's folder, and a subfolder of it.
func (s *Store) prepare(folder string) error {
	if folder == "." {
		return s.create()
	}
	if err := s.prepare(path.Dir(folder)); err != nil {
		return err
	}
	return s.makeDir(s.Path(folder))
}

func (s *Store) makeDir(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.files.MkdirAll(dir)
	case err == nil && !info.IsDir():
		return problem.New("a link or a file is in the way").Hint("delete %s", dir)
	}
	return err
}

func (s *Store) create() error {
	if s.created || s.err != nil {
		return s.err
	}
	if s.base != "" {
		if err := os.MkdirAll(s.base, 0o700); err != nil {
			return err
		}
	}
	if s.dir != s.home {
		if err := s.moveHome(); err != nil {
			return err
		}
	}
	if err := s.makeDir(s.dir); err != nil {
		return err
	}
	if !s.Has(".gitignore") {
		// Racing runs write the same bytes, so the file needs no temp file, which git would see.
		if err := s.files.Append(s.Path(".gitignore"), []byte("*\n")); err != nil {
			return err
		}
	}
	s.created = true
	return nil
}

// moveHome brings the state into a project that has gained a .pi. It copies,
// because the cache directory is often on another file system.
func (s *Store) moveHome() error {
	if err := s.files.MkdirAll(filepath.Dir(s.home)); err != nil {
		return err
	}
	copied := s.home + tempPrefix + strconv.Itoa(os.Getpid())
	defer func() { _ = os.RemoveAll(copied) }()
	err := os.CopyFS(copied, os.DirFS(s.dir))
	if err == nil {
		err = os.Rename(copied, s.home)
	}
	if err != nil && !s.Exists() { // else another run has just moved it
		return err
	}
	_ = os.RemoveAll(s.dir)
	s.dir = s.home
	return nil
}

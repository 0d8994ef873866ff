package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
)

// stateDirs lists where hooks keep small files, best first; a sandbox often
// leaves only the second. They lie outside the project, because they are needed
// most when the guard or the todo directory fails.
func stateDirs() (dirs []string) {
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(cache, "todosync", "hooks"))
	}
	return append(dirs, filepath.Join(os.TempDir(), "todosync-hooks-"+strconv.Itoa(os.Getuid())))
}

// isPrivate reports whether dir is a real directory that only this user can write to.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && (runtime.GOOS == "windows" || info.Mode()&0o022 == 0) && disk.CheckWritable(dir) == nil
}

// statePath returns where to create a file.
func statePath(name string) (string, error) {
	for _, dir := range stateDirs() {
		if _ = os.MkdirAll(dir, 0o700); isPrivate(dir) {
			return filepath.Join(dir, name), nil
		}
	}
	return "", errors.New("neither the cache directory nor the temp directory can be written to")
}

// findState returns the paths at which a file exists.
func findState(name string) (paths []string) {
	for _, dir := range stateDirs() {
		if path := filepath.Join(dir, name); disk.Exists(path) && isPrivate(dir) {
			paths = append(paths, path)
		}
	}
	return paths
}

// listState returns the files whose names begin with prefix.
func listState(prefix string) (paths []string) {
	for _, dir := range stateDirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) && isPrivate(dir) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

func writeState(ctx context.Context, name string, data []byte) error {
	path, err := statePath(name)
	if err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(path), "."+name+"."+strconv.Itoa(os.Getpid()))
	return disk.From(ctx).Replace(disk.Replacement{Path: path, Data: data, Temp: temp})
}

func absolute(dir string) string {
	dir, _ = filepath.Abs(dir)
	return project.Resolve(dir)
}

// workTreeOf returns the top of the git work tree around dir, or "". It does
// without the project's settings, which may be what is broken.
func workTreeOf(dir string) string {
	for dir = absolute(dir); !project.IsWorkTree(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

package state

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/project"
)

// A releasedFolder is a place where format version 1 kept a project's records.
type releasedFolder struct {
	memory.Folder
	// suffix kept apart the projects that share a todo directory.
	suffix string
}

func releasedFolders(ctx context.Context, p *project.Project) (folders []releasedFolder) {
	switch {
	case p.Show(p.Dir) != p.Dir:
		folders = append(folders, releasedFolder{Folder: memory.In(ctx, p.Dir)})
	case p.DirIsNamed:
		folders = append(folders, releasedFolder{memory.In(ctx, p.Dir), "-" + memory.Digest(p.Root)})
	}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, releasedFolder{Folder: memory.In(ctx, filepath.Join(cache, "todosync", memory.Digest(p.Root)))})
	}
	return folders
}

// Released returns a record from where format version 1 kept it, or nil. A caller reads
// it only for as long as the record that replaces it is absent.
func (s *Store) Released(name string) []byte {
	for _, folder := range s.released {
		data, err := folder.Read(name + folder.suffix)
		s.noteFailure("read", name, err)
		if data != nil {
			return data
		}
	}
	return nil
}

// KeepSpare leaves a copy of a record in the todo directory, where [Store.Released]
// finds it after a loss of the state. The caller holds the provider's guard.
func (s *Store) KeepSpare(name string, data []byte) {
	if len(s.released) > 0 && !s.DryRun && s.released[0].Exists() {
		_ = s.released[0].Write(name+s.released[0].suffix, data) // the record itself is safe
	}
}

// RemoveReleased deletes a record of format version 1 that must not be imported twice.
func (s *Store) RemoveReleased(name string) {
	for _, folder := range s.released {
		if !s.DryRun && folder.Exists() {
			_ = folder.Remove(name + folder.suffix) // a folder that is read-only keeps it
		}
	}
}

// ReleasedHookFiles returns the paths of the files that version 1's hooks kept
// under names with a prefix.
func ReleasedHookFiles(prefix string) (paths []string) {
	dirs := []string{filepath.Join(os.TempDir(), "todosync-hooks-"+strconv.Itoa(os.Getuid()))}
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(cache, "todosync", "hooks"))
	}
	for _, dir := range dirs {
		entries, _ := disk.Files{}.List(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) && isPrivate(dir) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

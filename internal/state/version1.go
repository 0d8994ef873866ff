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

// A version1Folder is a place where format version 1 kept a project's records.
type version1Folder struct {
	memory.Folder
	// suffix kept apart the projects that share a todo directory.
	suffix string
}

func version1Folders(ctx context.Context, p *project.Project) (folders []version1Folder) {
	switch {
	case p.Show(p.Dir) != p.Dir:
		folders = append(folders, version1Folder{Folder: memory.In(ctx, p.Dir)})
	case p.DirIsNamed:
		folders = append(folders, version1Folder{memory.In(ctx, p.Dir), "-" + memory.Digest(p.Root)})
	}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, version1Folder{Folder: memory.In(ctx, filepath.Join(cache, "todosync", memory.Digest(p.Root)))})
	}
	return folders
}

// Version1Record returns a record from where format version 1 kept it, or nil. A caller reads
// it only for as long as the record that replaces it is absent.
func (s *Store) Version1Record(name string) []byte {
	for _, folder := range s.version1 {
		data, err := folder.Read(name + folder.suffix)
		s.noteFailure("read", name, err)
		if data != nil {
			return data
		}
	}
	return nil
}

// KeepSpare leaves a copy of a record in the todo directory, where [Store.Version1Record]
// finds it after a loss of the state. The caller holds the provider's guard.
func (s *Store) KeepSpare(name string, data []byte) {
	if len(s.version1) > 0 && !s.DryRun && s.version1[0].Exists() {
		_ = s.version1[0].Write(name+s.version1[0].suffix, data) // the record itself is safe
	}
}

// RemoveVersion1Record deletes a record of format version 1 that must not be imported twice.
func (s *Store) RemoveVersion1Record(name string) {
	for _, folder := range s.version1 {
		if !s.DryRun && folder.Exists() {
			_ = folder.Remove(name + folder.suffix) // a folder that is read-only keeps it
		}
	}
}

// Version1HookFiles returns the paths of the files that version 1's hooks kept
// under names with a prefix.
func Version1HookFiles(prefix string) (paths []string) {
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

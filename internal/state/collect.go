package state

import (
	"os"
	"path/filepath"
	"time"
)

// root records which project a folder of state belongs to, if the folder lies in the user's directories.
var root = Kind[string]{Name: "root", Version: 1}

// NoteRoot lets [CollectUser] tell when the project is gone. It reports whether the
// Store lies outside the project, and otherwise writes nothing.
func (s *Store) NoteRoot(projectRoot string) (isOutside bool) {
	if s.base != "" {
		_ = root.Save(s, "", projectRoot) // a failure only keeps the folder from being collected
	}
	return s.base != ""
}

// CollectUser removes from the user's directories what was last written before a time:
// the records of hooks, and the state of projects that are gone. It creates nothing.
func CollectUser(before time.Time) {
	var bases []string
	if temp := tempBase(); isPrivate(temp) {
		bases = append(bases, temp)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		bases = append(bases, filepath.Join(cache, "todosync"))
	}
	for _, base := range bases {
		entries, _ := os.ReadDir(base)
		for _, entry := range entries {
			switch dir := filepath.Join(base, entry.Name()); {
			case !entry.IsDir():
			case entry.Name() == hooksFolder:
				hooks := &Store{dir: dir, home: dir, created: true}
				for _, folder := range append(hooks.List("."), ".") {
					hooks.Collect(folder, before)
				}
			default:
				collectProject(dir, before)
			}
		}
	}
}

func collectProject(dir string, before time.Time) {
	s := &Store{dir: filepath.Join(dir, "state")}
	info, err := os.Lstat(s.dir)
	if os.IsNotExist(err) {
		if info, err := os.Lstat(dir); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(dir) // it goes only if it is empty, as after its state has moved into the project
		}
	}
	if err != nil || !info.IsDir() || !info.ModTime().Before(before) {
		return
	}
	if projectRoot, found := root.Load(s, ""); found {
		if _, err := os.Stat(projectRoot); os.IsNotExist(err) {
			_ = os.RemoveAll(dir) // the next collection tries again
		}
	}
}

package tasklist

import (
	"context"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/lock"
)

// Collect removes each of the named lists that was last written before a time and holds no note.
// It does not wait for the lock. names must not be empty.
func (s Store) Collect(ctx context.Context, names []string, before time.Time) error {
	if err := s.Project.CheckWrite(s.Path(names[0])); err != nil || s.DryRun {
		return err
	}
	guard, err := lock.Acquire(ctx, s.home(), 0)
	if err != nil {
		return err
	}
	for _, name := range names {
		f, info, _ := s.read(ctx, name) // a damaged list has no info, and stays
		if info == nil || !info.ModTime().Before(before) || slices.ContainsFunc(f.Tasks, func(t Task) bool { return t.Note != "" }) {
			continue
		}
		if files := disk.From(ctx); files.Remove(s.Path(name)) == nil {
			_ = files.Remove(s.keptFlagPath(name)) // it is empty, and means nothing without its list
		}
	}
	return guard.Release()
}

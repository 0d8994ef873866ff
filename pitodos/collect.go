package pitodos

import (
	"os"
	"time"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// MirroredAt returns when a sync last found a source's items changed, or zero if that is unknown.
func (s *store) MirroredAt(list provider.List) time.Time {
	return modified(s.memory.Path(s.histories.Name(list.Kind, list.ID)))
}

// TodoChangedAt returns when anyone last wrote a todo, or zero if it is gone.
func (s *store) TodoChangedAt(id string) time.Time { return modified(s.path(id)) }

// RemembersSince returns when the .todosync folder was made, or zero if there is none.
func (s *store) RemembersSince() time.Time { return modified(s.memory.Path(".gitignore")) }

// NoteEmpty records that a source which has no todos was mirrored as empty just now.
func (s *store) NoteEmpty(list provider.List) error {
	if s.opts.DryRun {
		return nil
	}
	h := reconcile.History{Kind: list.Kind, Source: list.ID, Root: s.root}
	return s.memory.Write(s.histories.Name(h.Kind, h.Source), h.Encode())
}

// EraseHistory removes what is remembered of a source, and changes no todo.
func (s *store) EraseHistory(list provider.List) error {
	if s.opts.DryRun {
		return nil
	}
	return s.memory.Remove(s.histories.Name(list.Kind, list.ID))
}

func modified(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

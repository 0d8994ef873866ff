package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/pitodos"
	"github.com/todosync/todosync/provider"
)

type piAdapter struct{ dir peer.Dir }

func newPiAdapter(dir string) adapter { return piAdapter{peer.Dir(dir)} }

func (a piAdapter) provider() provider.Provider          { return pitodos.Provider{Dir: string(a.dir)} }
func (a piAdapter) path(id string) string                { return a.dir.Path(id) }
func (a piAdapter) lock(id string) (func() error, error) { return a.dir.Lock(id) }

func (a piAdapter) locks() []string {
	paths, _ := filepath.Glob(a.dir.LockPath("*"))
	return paths
}

func (a piAdapter) list() (todos []todo) {
	for _, t := range a.dir.List() {
		if t.Title == "" {
			continue // pi shows a torn file as an untitled todo
		}
		status := cmp.Or(map[string]string{"in_progress": active, "closed": dropped}[t.Status], t.Status)
		shown := todo{id: t.ID, title: t.Title, status: status, assignee: t.Assignee, body: t.Body}
		for _, tag := range t.Tags {
			if source, ok := strings.CutPrefix(tag, "plannotator:plan:"); ok && status != dropped {
				shown.source = source
			}
		}
		todos = append(todos, shown)
	}
	return todos
}

func (a piAdapter) update(id string, e edit) error {
	return a.dir.Update(id, func(t *peer.Todo) {
		t.Status = cmp.Or(map[string]string{active: "in_progress"}[e.status], e.status, t.Status)
		t.Assignee = cmp.Or(e.assignee, t.Assignee)
		t.Append(e.note)
	})
}

func (a piAdapter) create(title string) (string, error) {
	return a.add(func(string) peer.Todo {
		return peer.Todo{Title: title, Status: open, CreatedAt: peer.Stamp(time.Now())}
	})
}

func (a piAdapter) duplicate(id string) (string, error) {
	content, err := os.ReadFile(a.path(id))
	if err != nil {
		return "", err
	}
	return a.add(func(copyID string) peer.Todo {
		t := peer.Parse(id, string(content))
		t.Assignee, t.Body = "", strings.ReplaceAll(notePattern.ReplaceAllString(t.Body, ""), id, copyID)
		return t
	})
}

func (a piAdapter) add(todoFor func(id string) peer.Todo) (string, error) {
	id := fmt.Sprintf("%08x", rand.Uint32())
	unlock, err := a.lock(id)
	if err != nil {
		return "", err
	}
	t := todoFor(id)
	t.ID = id
	return id, errors.Join(a.dir.Write(t), unlock())
}

func (a piAdapter) remove(id string) error {
	unlock, err := a.lock(id)
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(a.path(id)), unlock())
}

func (a piAdapter) collect() error {
	a.dir.Collect(time.Now().AddDate(1, 0, 0))
	return nil
}

package conformance

import (
	"cmp"
	"path/filepath"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/provider"
)

type claudeAdapter struct{ dir claudepeer.Dir }

func newClaudeAdapter(dir string) adapter { return claudeAdapter{claudepeer.Dir(dir)} }

func (a claudeAdapter) provider() provider.Provider {
	return claudetasks.Provider{Dir: string(a.dir), Root: "/project"}
}

func (a claudeAdapter) path(id string) string                { return a.dir.Path(id) }
func (a claudeAdapter) lock(id string) (func() error, error) { return a.dir.Lock(id) }
func (a claudeAdapter) create(title string) (string, error)  { return a.dir.Create(title) }
func (a claudeAdapter) remove(id string) error               { return a.dir.Delete(id) }
func (a claudeAdapter) collect() error                       { return a.dir.Collect() }

func (a claudeAdapter) locks() []string {
	paths, _ := filepath.Glob(filepath.Join(string(a.dir), "*.lock"))
	return paths
}

func (a claudeAdapter) list() (todos []todo) {
	for _, t := range a.dir.List() {
		status := map[string]string{"pending": open, "in_progress": active, "completed": done}[t.Status]
		mark, _ := t.Metadata["todosync"].(map[string]any)
		source, _ := mark["source"].(string)
		if t.IsHidden() && status == done {
			status, source = dropped, ""
		} else if t.IsHidden() {
			status += " and hidden"
		}
		todos = append(todos, todo{id: t.ID, source: source, title: t.Subject, status: status, assignee: t.Owner, body: t.Description})
	}
	return todos
}

func (a claudeAdapter) update(id string, e edit) error {
	return a.dir.Update(id, func(t *claudepeer.Task) {
		t.Status = cmp.Or(map[string]string{open: "pending", active: "in_progress", done: "completed"}[e.status], t.Status)
		t.Owner = cmp.Or(e.assignee, t.Owner)
		if e.note != "" {
			t.Description += "\n\n" + e.note
		}
	})
}

func (a claudeAdapter) duplicate(id string) (string, error) {
	t, err := a.dir.Get(id)
	if err == nil {
		t.ID, err = a.create("")
	}
	if err != nil {
		return "", err
	}
	t.Metadata["todosync"].(map[string]any)["task"] = t.ID
	t.Owner, t.Description = "", notePattern.ReplaceAllString(t.Description, "")
	return t.ID, a.dir.Write(t)
}

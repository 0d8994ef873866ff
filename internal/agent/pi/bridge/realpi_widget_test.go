package bridge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// closeTodo sets a todo's status as pi-todos does, under its lock.
func (p *project) closeTodo(title string) {
	path := p.todoOf(title)
	lock := strings.TrimSuffix(path, ".md") + ".lock"
	testkit.Write(p.t, lock, "{}")
	testkit.Write(p.t, path, strings.Replace(testkit.Read(p.t, path), `"status": "open"`, `"status": "closed"`, 1))
	if err := os.Remove(lock); err != nil {
		p.t.Fatal(err)
	}
}

func TestPiLeadsWithTheCurrentPlanAndOffersToTickAClosedTodo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Run("todosync", "init")
	p.write("docs/plans/it's old.md", "- [ ] One\n- [ ] Two\n- [ ] Three\n- [ ] Four\n- [ ] Five\n- [ ] Six\n- [ ] Seven\n")
	p.write("docs/plans/work.md", threeSteps)
	p.Run("todosync", "mirror", "docs/plans/it's old.md")
	r := startRPC(t, p.pi())
	r.Prompt("/todosync use work")
	equal(t, "the widget's first line", r.Widget()[:1], "docs/plans/work.md  0/3 done")

	p.closeTodo("Seven")
	const offer = `/todosync done "it's old:7"`
	eventually(t, "the widget", r.Widget,
		"docs/plans/work.md  0/3 done", "  ○ 1. Add the cache", "  ○ 2. Wire it in", "  ○ 3. Document it",
		"docs/plans/it's old.md  0/7 done", "  ○ 1. One", "  ○ 2. Two", "  ○ 7. Seven · closed in /todos", "       if it is finished: "+offer, "  … 4 more")
	r.Prompt(offer)
	contains(t, "the plan", p.read("docs/plans/it's old.md"), "- [ ] Six\n- [x] Seven")
	if widget := strings.Join(r.Widget(), "\n"); strings.Contains(widget, "closed") {
		t.Errorf("after the tick:\n%s", widget)
	}
}

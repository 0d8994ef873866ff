package bridge_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func TestAListThatGitRewindsIsRestored(t *testing.T) {
	c := newCaller(t)
	c.Run("git", "init", "-q")
	c.Run("todosync", "task", "create", "A", "--list", "s1")
	c.Run("git", "add", "-f", ".pi/todosync/lists/s1.json")
	c.Run("git", "commit", "-qm", "Track the list")
	c.Run("todosync", "task", "update", "1", "--status", "completed", "--list", "s1")
	c.Run("todosync", "task", "create", "A child's", "--list", "s1")
	c.quiet("start")

	c.Run("git", "stash", "-q")
	answer := c.send("poll")
	contains(t, "the notification", answer.Get("notify").Str, "git rm --cached")
	equal(t, "the widget", widgetOf(answer), "tasks  1/2 done", "  ✓ 1. A", "  ○ 2. A child's")

	// The transcript gets a call's result only later in the turn.
	result := c.tasks(`{"action": "create", "subject": "B"}`)
	c.Run("git", "checkout", "-q", ".")
	c.send("poll")
	c.add(`"type": "message", "message": {"role": "toolResult", "toolName": "tasks", "details": ` + result.Get("details").Raw + "}")
	c.send("sync")
	contains(t, "the next task", c.tasks(`{"action": "create", "subject": "C"}`).Get("text").Str, "#4 C")
	equal(t, "the todos", c.todos(), "done 1. A", "open 2. A child's", "open 3. B", "open 4. C")
}

func TestAChildAsksTheSessionDespiteAListInReach(t *testing.T) {
	for _, where := range []string{"a stray list in another project", "the tasks list beside rpiv-todo's"} {
		t.Run(where, func(t *testing.T) {
			c := newCaller(t)
			child := c.Project
			if strings.Contains(where, "rpiv-todo") {
				c.add(`"type": "custom", "customType": "rpiv-todo-state", "data": {"tasks": [], "nextId": 1}`)
			} else {
				child = testkit.NewProject(t)
				child.Env = c.Env
			}
			child.Run("todosync", "task", "create", "In reach", "--list", "s1")
			c.quiet("start")

			cmd := child.Command("todosync", "task", "create", "Asked", "--parent", "--list", "s1")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
			eventually(t, "the requests", func() []string {
				paths, _ := filepath.Glob(filepath.Join(c.tmp, "*/supervisor-channels/*/requests/*.json"))
				for i := range paths {
					paths[i] = "a request"
				}
				return paths
			}, "a request")
			if list := child.Run("todosync", "task", "list", "--list", "s1"); strings.Contains(list, "Asked") {
				t.Errorf("the list in reach was changed:\n%s", list)
			}
		})
	}
}

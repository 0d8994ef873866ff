package live_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A taskServer is "claude mcp serve", which offers Claude Code's task tools without a model.
type taskServer struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Scanner
}

func (c *claude) serveTasks() *taskServer {
	c.t.Helper()
	cmd := c.command(c.program, "mcp", "serve")
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_TASK_LIST_ID="+c.listName())
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { endWith(cmd, in) })
	s := &taskServer{t: c.t, in: in, out: bufio.NewScanner(out)}
	s.out.Buffer(nil, 1<<24)
	s.ask("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"}})
	fmt.Fprintln(in, toJSON(object{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return s
}

func (s *taskServer) ask(method string, params object) gjson.Result {
	s.t.Helper()
	id := newID("")
	fmt.Fprintln(s.in, toJSON(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
	for s.out.Scan() {
		if answer := gjson.Parse(s.out.Text()); answer.Get("id").Str == id {
			if answer.Get("error").Exists() || answer.Get("result.isError").Bool() {
				s.t.Fatalf("%s %s: %s", method, toJSON(params), answer)
			}
			return answer.Get("result")
		}
	}
	s.t.Fatalf("the server ended without answering %s: %v", method, s.out.Err())
	return gjson.Result{}
}

func (s *taskServer) call(tool string, args object) gjson.Result {
	s.t.Helper()
	result := gjson.Parse(s.ask("tools/call", object{"name": tool, "arguments": args}).Get("content.0.text").Str)
	if result.Get("success").Type == gjson.False {
		s.t.Fatalf("%s %s: %s", tool, toJSON(args), result)
	}
	return result
}

const racedSteps, racedEdits = 4, 40

// racedPlan is the plan after some edits. Each adds a step at the top and changes the
// details of the first steps, so that todosync creates one task and rewrites all others.
func racedPlan(edits int) string {
	var plan strings.Builder
	for n := edits; n > 0; n-- {
		fmt.Fprintf(&plan, "- [ ] Move table t%d\n", n)
	}
	for n := 1; n <= racedSteps; n++ {
		fmt.Fprintf(&plan, "- [ ] Review module m%d\n\n  Use revision %d.\n", n, edits)
	}
	return plan.String()
}

// editAndMirror makes every edit of racedPlan, and has two processes mirror each.
func (c *claude) editAndMirror() {
	for edits := 1; edits <= racedEdits; edits++ {
		if err := os.WriteFile(c.Path("PLAN.md"), []byte(racedPlan(edits)), 0o666); err != nil {
			c.t.Error(err)
		}
		var mirrors sync.WaitGroup
		for range 2 {
			mirrors.Go(func() {
				if out, err := c.Command("todosync", "mirror", "PLAN.md").CombinedOutput(); err != nil {
					c.t.Errorf("mirroring edit %d: %v\n%s", edits, err, out)
				}
			})
		}
		mirrors.Wait()
	}
}

func TestClaudesWritesRacingAMirrorLoseNothing(t *testing.T) {
	c := plainClaude(t, false)
	c.write("PLAN.md", racedPlan(0))
	c.Run("todosync", "hook", "install", "claude", "--tasks")
	c.Run("todosync", "mirror", "PLAN.md")
	server := c.serveTasks()

	edited := make(chan struct{})
	go func() {
		defer close(edited)
		c.editAndMirror()
	}()
	defer func() { <-edited }()

	subjects, statuses, notes := map[string]string{}, map[string]string{}, map[string][]string{}
	// wantIntact returns a task's description, which must hold each of its notes once.
	wantIntact := func(id string) string {
		task := server.call("TaskGet", object{"taskId": id}).Get("task")
		if status, isSet := statuses[id]; isSet && task.Get("status").Str != status {
			t.Fatalf("task %s is no longer %s: %s", id, status, task)
		}
		for _, note := range notes[id] {
			if n := strings.Count(task.Get("description").Str, note); n != 1 {
				t.Fatalf("task %s holds %q %d times: %s", id, note, n, task)
			}
		}
		return task.Get("description").Str
	}
	for round, isEditing := 0, true; isEditing || round < 3*racedSteps; round++ {
		subject := fmt.Sprintf("Own task %d", round)
		created := server.call("TaskCreate", object{"subject": subject, "description": "To do."}).Get("task.id").Str
		if subjects[created] != "" {
			t.Fatalf("the id %s was given twice", created)
		}
		subjects[created] = subject

		id, note := fmt.Sprint(round%racedSteps+1), fmt.Sprintf("Note %d.", round)
		description := wantIntact(id) + "\n" + note
		statuses[id], notes[id] = []string{"in_progress", "completed", "pending"}[round%3], append(notes[id], note)
		server.call("TaskUpdate", object{"taskId": id, "status": statuses[id], "description": description})
		select {
		case <-edited:
			isEditing = false
		default:
		}
	}

	c.Run("todosync", "mirror", "PLAN.md")
	for n := 1; n <= racedSteps; n++ {
		id := fmt.Sprint(n)
		c.wantText("the description of task "+id, wantIntact(id), fmt.Sprintf("Use revision %d.", racedEdits))
		subjects[id] = fmt.Sprintf("%d. Review module m%d", racedEdits+n, n)
	}
	added := map[string]int{}
	for _, task := range server.call("TaskList", object{}).Get("tasks").Array() {
		id, subject := task.Get("id").Str, task.Get("subject").Str
		if want, isKnown := subjects[id]; !isKnown {
			added[subject]++
		} else if subject != want {
			t.Errorf("task %s is %q, want %q", id, subject, want)
		}
		delete(subjects, id)
	}
	if len(subjects) > 0 || len(added) != racedEdits {
		t.Errorf("these tasks are lost: %v\nand these were added for %d steps: %v", subjects, racedEdits, added)
	}
	for n := 1; n <= racedEdits; n++ {
		if subject := fmt.Sprintf("%d. Move table t%d", racedEdits-n+1, n); added[subject] != 1 {
			t.Errorf("%d tasks are %q", added[subject], subject)
		}
	}
	c.wantBoxes("PLAN.md", strings.Repeat("-", racedEdits+racedSteps)) // a task's file is no report
}

package bridge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func TestWhatAnotherExtensionDrawsIsNotDrawnTwice(t *testing.T) {
	const (
		custom   = `"type": "custom", "customType": `
		executed = custom + `"plannotator-execute", "data": {"lastSubmittedPath": "plan.md"}`
		planMode = custom + `"plan-mode", "data": {"todos": [{"text": "Parse"}], "executing": true}`
		rpivList = custom + `"rpiv-todo-state", "data": {"tasks": [{"id": 1, "subject": "Parse", "status": "pending"}], "nextId": 2}`
	)
	type fields = map[string]any
	plannotator, rpiv := fields{"plannotator_submit_plan": nil}, fields{"todo": []string{"subject"}}
	for name, test := range map[string]struct {
		entry   string
		fields  fields
		isDrawn bool
	}{
		"plannotator executes":        {executed, fields{"tools": plannotator}, false},
		"plannotator is gone":         {executed, nil, true},
		"plannotator has handed over": {custom + `"plannotator-handoff", "data": {"planFilePath": "plan.md"}`, fields{"tools": plannotator}, true},
		"plan-mode executes":          {planMode, fields{"commands": []string{"plan"}}, false},
		"plan-mode is gone":           {planMode, nil, true},
		"rpiv-todo on a terminal":     {rpivList, fields{"tools": rpiv, "columns": 80}, false},
		"rpiv-todo in an editor":      {rpivList, fields{"tools": rpiv}, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t)
			c.write("plan.md", "- [ ] Parse\n")
			c.Run("todosync", "task", "create", "Ours", "--list", "s1")
			maps.Copy(c.fields, test.fields)
			c.add(test.entry)
			widget := strings.Join(widgetOf(c.quiet("start")), "\n")
			if strings.Contains(widget, "Parse") != test.isDrawn || !strings.Contains(widget, "Ours") || len(c.todos()) != 2 {
				t.Errorf("the todos are %q, and the widget is:\n%s", c.todos(), widget)
			}
		})
	}
}

func TestPlannotatorsOwnSettingKeepsItsPlanFromBeingMirrored(t *testing.T) {
	const off, inHome, inXDG = `{"todoProvider": "off"}`, "../home/.plannotator/config.json", "../home/data/plannotator/config.json"
	type files = map[string]string
	for name, test := range map[string]struct {
		files      files
		env        string
		isMirrored bool
	}{
		"off":                             {files: files{inHome: off}},
		"with a BOM and CRLF":             {files: files{inHome: "\uFEFF" + off + "\r\n"}},
		"in a named directory":            {files: files{"../home/p/config.json": off}, env: "PLANNOTATOR_DATA_DIR=~/p"},
		"in the XDG directory":            {files: files{inXDG: off}, env: "XDG_DATA_HOME=$HOME/data"},
		"in an unused XDG directory":      {files{inXDG: off, inHome: "{}"}, "XDG_DATA_HOME=$HOME/data", true},
		"in the used XDG directory":       {files: files{inXDG: off, inHome: "{}", "../home/data/plannotator/history": ""}, env: "XDG_DATA_HOME=$HOME/data"},
		"false, which is on":              {files{inHome: `{"todoProvider": false}`}, "", true},
		"overruled by our variable":       {files{inHome: off}, "TODOSYNC_PROVIDER=auto", true},
		"overruled by our setting":        {files{inHome: off, ".pi/todosync.json": `{"todoProvider": "auto"}`}, "", true},
		"overruled by its empty variable": {files{inHome: off}, "PLANNOTATOR_TODO_PROVIDER=", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t)
			for name, content := range test.files {
				c.write(name, content)
			}
			if test.env != "" {
				c.Env = append(c.Env, strings.ReplaceAll(test.env, "$HOME", c.Home))
			}
			c.write("PLAN.md", "- [ ] Ship it\n")
			c.approve("PLAN.md")
			c.quiet("start")
			c.tasks(`{"action": "create", "subject": "Tidy up"}`)
			session, _ := json.Marshal(c.entries)
			c.write("../session.json", string(session))
			c.Run("sh", "-c", "PI_SESSION_FILE=$PWD/../session.json todosync mirror")
			c.say("[DONE:1]")
			c.quiet("sync")
			c.add(`"type": "custom", "customType": "plannotator", "data": {"phase": "idle"}`)
			c.quiet("sync")
			want := []string{"done 1. Ship it", "open 1. Tidy up"}
			if !test.isMirrored {
				want = want[1:]
			}
			equal(t, "the todos and the plan", append(c.todos(), c.read("PLAN.md")), append(want, "- [x] Ship it\n")...)
		})
	}
}

func TestOurToolStaysBesideRpivTodoForAListThatItHasBegun(t *testing.T) {
	c := newCaller(t)
	c.fields["tools"], c.fields["activeTools"] = map[string][]string{"todo": {"subject"}}, []string{"todo"}
	offer := func() []string { return []string{c.quiet("start").Get("tools.0.[defaultActive,prompt]").Raw} }
	equal(t, "the offer", offer(), `[false,""]`)
	c.Run("todosync", "task", "create", "Mine", "--list", "s1")
	equal(t, "the offer with a list", offer(), `[true,""]`)
}

func TestResultsAreCutAtPisLimits(t *testing.T) {
	c := newCaller(t)
	c.Env = append(c.Env, "TODOSYNC_PROVIDER=off")
	c.tasks(fmt.Sprintf(`{"action": "create", "tasks": [{"subject": "Wide", "description": %q}, {"subject": "Tall", "description": %q}]}`,
		strings.Repeat("é", 30_000), strings.Repeat("a\n", 3000)))
	many := strings.Repeat(fmt.Sprintf(`,{"subject": %q}`, strings.Repeat("word ", 50)), 300)
	for _, params := range []string{`{"action": "get", "id": 1}`, `{"action": "get", "id": 2}`, `{"action": "create", "tasks": [` + many[1:] + `]}`} {
		result := c.tasks(params)
		got := result.Get("text").Str
		size, lines := len(got), strings.Count(got, "\n")+1
		if size > 50*1024 || lines > 2000 || size < 49*1024 && lines < 2000 || !strings.Contains(got, "\n[Cut after") || strings.Contains(got, "\uFFFD") {
			t.Errorf("%d bytes in %d lines end %q", size, lines, got[max(0, size-200):])
		}
		if kept := len(result.Get("details.tasks.0.description").Str); kept != 60_000 {
			t.Errorf("the details keep %d bytes of a description", kept)
		}
	}
}

func TestAChildIsSentToItsShellOnlyWhereThatWorks(t *testing.T) {
	c := newCaller(t)
	c.quiet("start") // the parent, s1
	c.Env = append(c.Env, "TODOSYNC_PI_SESSION=s1")
	instructions := func(tools string) string {
		payload := `{"version": 1, "mode": "print", "nested": true, "activeTools": [` + tools + `], "session": {"id": "s2", "entries": [{"type": "session", "id": "s2"}]}}`
		return c.raw([]byte(payload), "prompt").Get("instructions").Str
	}
	withNoList := instructions(`"bash"`)
	c.tasks(`{"action": "create", "subject": "Tidy up"}`)
	equal(t, "the instructions with no list, no shell, or the tool", []string{withNoList, instructions(`"read"`), instructions(`"bash", "todo_parent"`)}, "", "", "")
	contains(t, "the instructions", instructions(`"bash"`), `"todosync task list --parent"`)

	c.Env = append(c.Env, "PATH="+filepath.Join(c.tmp, "none"))
	contains(t, "the instructions with no todosync on the PATH", instructions(`"bash"`), filepath.Base(filepath.Dir(testkit.Binary(t))))

	c.Env = append(c.Env, "PI_SESSION_ID=s1")
	contains(t, "--parent in the parent's own shell", c.Try("todosync", "task", "list", "--parent").Stderr, "the parent session is unknown")
}

package bridge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/transcript"
)

const (
	tasksTool  = transcript.OwnTool
	parentTool = "todo_parent"
	// rpivTool is the name of rpiv-todo's tool, and of pi-todos' too.
	rpivTool = pi.TodoTool
)

// A tool is a definition for the extension to register.
type tool struct {
	Name        string          `json:"name"`
	Label       string          `json:"label"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Prompt is its part of the system prompt.
	Prompt string `json:"prompt"`
	// DefaultActive is false for a tool that the model gets only if the user names it.
	DefaultActive bool `json:"defaultActive"`
	// TimeoutMs is set for a tool that waits for another process.
	TimeoutMs int64 `json:"timeoutMs,omitempty"`
}

type toolResult struct {
	Text    string `json:"text"`
	Details any    `json:"details,omitempty"`
	IsError bool   `json:"isError,omitempty"`
}

func failed(err error) *toolResult { return &toolResult{Text: tasklist.ErrorText(err), IsError: true} }

// pi requires a tool to keep its result within these.
const (
	maxResultBytes = 50 * 1024
	maxResultLines = 2000
)

// cut shortens the text to pi's limits. The details, which the model never sees, stay whole.
func (r *toolResult) cut() *toolResult {
	if r == nil || len(r.Text) <= maxResultBytes && strings.Count(r.Text, "\n") < maxResultLines {
		return r
	}
	const notice = "\n[Cut after %d of %d bytes. List one status, or get one task; \"todosync task\" prints any of them whole.]"
	lines := strings.SplitN(r.Text[:min(len(r.Text), maxResultBytes-2*len(notice))], "\n", maxResultLines)
	// The last line is only a part of one. It stays if it is long, since it may be all that there is.
	if last := len(lines) - 1; last == maxResultLines-1 || len(lines[last]) < 1000 {
		lines = lines[:last]
	}
	kept := strings.ToValidUTF8(strings.Join(lines, "\n"), "")
	r.Text = kept + fmt.Sprintf(notice, len(kept), len(r.Text))
	return r
}

// These prompts cost tokens in every request, so a test in internal/live limits their length.
const (
	tasksPrompt = `Use the tasks tool for work of three or more steps, but never copy a plan's steps into it. Sub-agents may change the list.`

	parentPrompt = `You are a sub-agent. List your parent's tasks with todo_parent, change only those that you were given, and add what else you find. ` +
		`If a call times out, list before you repeat it.`
)

func (h *handler) isActive(tool string) bool { return slices.Contains(h.in.ActiveTools, tool) }

// hasRpivTodo tells rpiv-todo's tool from pi-todos', which has titles.
func (h *handler) hasRpivTodo() bool { return slices.Contains(h.in.Tools[rpivTool], "subject") }

// hasPlanMode knows pi's plan-mode example by its command, since it has no tool.
func (h *handler) hasPlanMode() bool { return slices.Contains(h.in.Commands, "plan") }

// offerTools offers the tools that pi does not have yet. A name that another extension has
// registered is left to it: pi-todo-parent's todo_parent reaches todosync just as well.
func (h *handler) offerTools() {
	schema := json.RawMessage(tasklist.Schema)
	tools := []tool{{Name: tasksTool, Label: "Tasks", Description: tasklist.Description, Parameters: schema, Prompt: tasksPrompt, DefaultActive: true}}
	// rpiv-todo tells the model to use its tool for the same work. todosync's tool then stays
	// active only in a session that already has a list of todosync's.
	if h.hasRpivTodo() && h.isActive(rpivTool) {
		tools[0].Prompt, tools[0].DefaultActive = "", h.app != nil && h.app.Lists().Exists(h.in.Session.ID)
	}
	if h.isChild() {
		tools = append(tools, tool{
			Name: parentTool, Label: "Parent's tasks", Parameters: schema, Prompt: parentPrompt, DefaultActive: true,
			Description: "Works on the list of the session that started you, without interrupting it. " + tasklist.Description,
			TimeoutMs:   parentTimeout.Milliseconds(),
		})
	}
	for _, t := range tools {
		if _, taken := h.in.Tools[t.Name]; !taken {
			h.out.Tools = append(h.out.Tools, t)
		}
	}
}

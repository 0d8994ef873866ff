package bridge

import (
	"encoding/json"

	"github.com/todosync/todosync/internal/tasks/tasklist"
)

const (
	tasksTool  = "tasks"
	parentTool = "todo_parent"
	// rpivTool is the name of rpiv-todo's tool, and of pi-todos' too.
	rpivTool = "todo"
)

// A tool is a definition for the extension to register.
type tool struct {
	Name          string          `json:"name"`
	Label         string          `json:"label"`
	Description   string          `json:"description"`
	PromptSnippet string          `json:"promptSnippet"`
	Parameters    json.RawMessage `json:"parameters"`
	// Prompt is its part of the system prompt.
	Prompt string `json:"prompt"`
	// TimeoutMs is set for a tool that waits for another process.
	TimeoutMs int64 `json:"timeoutMs,omitempty"`
}

type toolResult struct {
	Text    string `json:"text"`
	Details any    `json:"details,omitempty"`
	IsError bool   `json:"isError,omitempty"`
}

func failed(err error) *toolResult { return &toolResult{Text: tasklist.ErrorText(err), IsError: true} }

const tasksPrompt = `Use the tasks tool for work of three or more steps; skip it for anything smaller. The user watches this list.
- Create the tasks in one call before you begin.
- Set a task in_progress when you start on it, and completed as soon as its work is done and checked, not before.
- Delete a task that is no longer needed, and leave open one that you cannot finish. Either way, give a note that says why.
- Sub-agents may change the list, so list it again after one has run.`

const parentPrompt = `You are a sub-agent. The todo_parent tool reads and changes the task list of the session that started you.
- List it first, and change only the tasks that you were given. Add what else you find as new tasks.
- Complete a task only when its work is done and checked.
- If a call times out, list before you repeat it.`

// offerTools offers those that pi lacks. A name that another extension has
// taken stays its own: pi-todo-parent's todo_parent reaches us just as well.
func (v *visit) offerTools() {
	tools := []tool{{
		Name: tasksTool, Label: "Tasks", Description: tasklist.Description, Parameters: json.RawMessage(tasklist.Schema),
		PromptSnippet: "Keep a task list for work of several steps", Prompt: tasksPrompt,
	}}
	if v.isChild() {
		tools = append(tools, tool{
			Name: parentTool, Label: "Parent's tasks", Parameters: json.RawMessage(tasklist.Schema),
			Description:   "Works on the list of the session that started you, without interrupting it.\n" + tasklist.Description,
			PromptSnippet: "Read and change the task list of the session that started you", Prompt: parentPrompt,
			TimeoutMs: parentTimeout.Milliseconds(),
		})
	}
	for _, t := range tools {
		if _, taken := v.in.Tools[t.Name]; !taken {
			v.out.Tools = append(v.out.Tools, t)
		}
	}
}

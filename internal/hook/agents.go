package hook

import (
	agents "github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/install"
)

// An agent is a client whose hooks take one JSON object and give one.
type agent struct {
	format   string
	settings install.Settings
	// projectVariable names the directory in which the session began.
	projectVariable string
}

func agentNamed(kind string) agent {
	a, _ := agents.Named(kind)
	return agent{a.Name, *a.Hooks, a.ProjectVariable}
}

// otherEvents are known, and need nothing done. Someone may hook them by hand.
func otherEvents() []string {
	return []string{
		"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "PermissionRequest", "Notification",
		"SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted", "PreCompact", "BeforeTool", "BeforeAgent",
	}
}

package hook

import (
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/transcript"
)

// An agent is a client whose hooks take one JSON object and give one.
type agent struct {
	format   string
	settings install.Settings
	// projectVariable names the directory in which the session began.
	projectVariable string
}

func agentNamed(kind string) agent {
	return map[string]func() agent{"claude": claude, "codex": codex, "gemini": gemini}[kind]()
}

func claude() agent {
	return agent{format: transcript.Claude, projectVariable: "CLAUDE_PROJECT_DIR", settings: install.Settings{
		Kind: "claude", Path: ".claude/settings.json", Sign: "CLAUDE.md", Timeout: 10,
		AfterTool: "PostToolUse", AfterTurn: "Stop", Tools: []string{"TodoWrite", "TaskCreate", "TaskUpdate", "ExitPlanMode"},
		Note: "newer models get a todo tool only with CLAUDE_CODE_ENABLE_TODO_TOOLS=1; plans and markers work without one",
	}}
}

func codex() agent {
	return agent{format: transcript.Codex, settings: install.Settings{
		Kind: "codex", Path: ".codex/hooks.json", Timeout: 10,
		AfterTool: "PostToolUse", AfterTurn: "Stop", Tools: []string{"update_plan"},
		Note: "Codex skips a new or changed hook until you trust it: run /hooks there",
	}}
}

func gemini() agent {
	return agent{format: transcript.Gemini, settings: install.Settings{
		Kind: "gemini", Path: ".gemini/settings.json", Sign: "GEMINI.md", Timeout: 10_000, // milliseconds
		AfterTool: "AfterTool", AfterTurn: "AfterAgent", Tools: []string{"write_todos"},
	}}
}

// otherEvents are known, and need nothing done. Someone may hook them by hand.
func otherEvents() []string {
	return []string{
		"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "PermissionRequest", "Notification",
		"SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted", "PreCompact", "BeforeTool", "BeforeAgent",
	}
}

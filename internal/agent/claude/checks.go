package claude

import "github.com/todosync/todosync/internal/install"

func client() install.Client {
	return install.Client{Note: "newer models get a todo tool only with CLAUDE_CODE_ENABLE_TODO_TOOLS=1; plans and markers work without one"}
}

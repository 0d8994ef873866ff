package codex

import "github.com/todosync/todosync/internal/install"

func client() install.Client {
	return install.Client{Note: "Codex skips a new or changed hook until you trust it: run /hooks there"}
}

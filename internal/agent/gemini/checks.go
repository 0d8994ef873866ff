package gemini

import "github.com/todosync/todosync/internal/install"

func client() install.Client {
	return install.Client{}
}

package install

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const (
	agentsFile  = "AGENTS.md"
	agentsBegin = "<!-- todosync:begin -->"
	agentsEnd   = "<!-- todosync:end -->"
	agentsBlock = agentsBegin + `
## Working through the plan

- Run ` + "`todosync next`" + ` to get the next open step, and ` + "`todosync status`" + ` to see them all.
- When a step is really finished, run ` + "`todosync done N`" + `. It ticks the box and closes the todo.
- To add, reword or remove steps, edit the plan and run ` + "`todosync mirror`" + `. That can renumber them.
` + agentsEnd
)

// TeachAgents keeps todosync's block in AGENTS.md, and changes no other byte.
func TeachAgents(ctx context.Context, site Site) (Change, error) {
	path := filepath.Join(site.Root, agentsFile)
	old, err := site.read(ctx, path)
	if err != nil {
		return Change{}, err
	}
	file, err := text.Decode(old)
	if err != nil {
		return Change{}, problem.File("read", agentsFile, err)
	}
	start, end := strings.Index(file.Text, agentsBegin), strings.Index(file.Text, agentsEnd)
	edit := text.Edit{Start: start, End: end + len(agentsEnd), New: agentsBlock}
	switch lf := text.WithLF(file.Text); {
	case start < 0 && end < 0:
		gap := 2 - min(2, len(lf)-len(strings.TrimRight(lf, "\n")))
		if lf == "" {
			gap = 0
		}
		edit = text.Edit{Start: len(file.Text), End: len(file.Text), New: strings.Repeat("\n", gap) + agentsBlock + "\n"}
	case start < 0 || end < start || strings.Count(file.Text[:end], agentsBegin) > 1:
		return Change{}, problem.New("%s has only one of the lines %s and %s", agentsFile, agentsBegin, agentsEnd).
			Hint("delete what is left of that block, then run the command again")
	}
	if strings.Contains(file.Text, "\r\n") {
		edit.New = strings.ReplaceAll(edit.New, "\n", "\r\n")
	}
	return Change{Edits: []Edit{rewrite(path, old, file.Apply([]text.Edit{edit}))}}, nil
}

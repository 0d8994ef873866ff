package install

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

// AgentsFile is where most agents look for a project's instructions.
const AgentsFile = "AGENTS.md"

const (
	agentsBegin = "<!-- todosync:begin -->"
	agentsEnd   = "<!-- todosync:end -->"
	agentsHead  = agentsBegin + "\n## Working through the plan\n\n" +
		"- Run `todosync next` to get the next open step, and `todosync status` to see them all.\n" +
		"- When a step is really finished, run `todosync done N`. It ticks the box and closes the todo.\n"
	agentsTail = "- To add, reword or remove steps, edit the plan and run `todosync mirror`. That can renumber them.\n" + agentsEnd
	// The markers are placeholders, so a model that quotes the block ticks nothing.
	agentsBlock = agentsHead +
		"- Where todosync's hook is installed, a marker does the same: write the step's first words and `[DONE:n]`, with n its number, " +
		"on one line of your reply or commit message. Among several plans write `[DONE:name:n]`, with a name from `todosync plans`. " +
		"Never write a marker for a step that is not finished.\n" +
		"- Beside other agents, take your step with `todosync next --claim`. `todosync show` prints all about it.\n" + agentsTail
)

// knownBlocks are those that a version of todosync has written.
var knownBlocks = []string{agentsBlock, agentsHead + agentsTail}

// TeachAgents puts todosync's block into AGENTS.md. For an agent that does not read that file,
// it puts a copy into one that the agent does read. It changes no byte outside a block and
// the blank lines beside it.
func TeachAgents(ctx context.Context, site Site, clients []Client) (Change, error) {
	change, _, err := planBlocks(ctx, site, clients)
	return change, err
}

// ExamineBlocks returns a note for each file that TeachAgents would change, if AGENTS.md has the block.
func ExamineBlocks(ctx context.Context, site Site, clients []Client) (findings []Finding) {
	if !strings.Contains(site.ReadText(ctx, filepath.Join(site.Root, AgentsFile)), agentsBegin) {
		return nil
	}
	change, oldBlocks, err := planBlocks(ctx, site, clients)
	if err != nil {
		return []Finding{site.Finding(OutdatedBlock, "", err.Error(), problem.HintOf(err)).AsNote()}
	}
	for i, edit := range change.Edits {
		finding := site.Finding(OutdatedBlock, edit.Path, "todosync's block is from another version", site.RunIn(site.Root, "init --agents")).AsNote()
		finding.Update.Edits = []Edit{edit}
		switch old := oldBlocks[i]; {
		case edit.Action == Unchanged:
			continue
		case old == "":
			finding.Message = "an agent reads this file in place of " + AgentsFile + ", and it lacks todosync's block"
		case old == agentsBlock:
			finding.Message = "an agent reads todosync's block twice"
		case !slices.Contains(knownBlocks, old):
			finding.Message, finding.Update = "todosync's block has been edited, or is from a later version", Change{}
		}
		findings = append(findings, finding)
	}
	return findings
}

// planBlocks returns the change for TeachAgents and, for each edit, the block that its file holds now.
func planBlocks(ctx context.Context, site Site, clients []Client) (change Change, oldBlocks []string, err error) {
	var readers []Instructions
	for _, client := range clients {
		if client.Instructions != nil {
			readers = append(readers, client.Instructions(ctx, site))
		}
	}
	agents := filepath.Join(site.Root, AgentsFile)
	paths, needed := site.placeBlocks(ctx, agents, readers)
	for _, path := range paths {
		isNeeded := needed[project.Resolve(path)]
		if err := site.CheckWrite(path); err != nil && path != agents {
			if isNeeded {
				change.Notes = append(change.Notes, err.Error())
			}
			continue
		}
		edit, old, err := site.setBlock(ctx, path, isNeeded)
		if err != nil {
			return Change{}, nil, err
		}
		if isNeeded || edit.Action != Unchanged {
			change.Edits = append(change.Edits, edit)
			oldBlocks = append(oldBlocks, old)
		}
	}
	for _, reader := range readers {
		if reader.Note != "" {
			change.Notes = append(change.Notes, reader.Note)
		}
	}
	return change, oldBlocks, nil
}

// placeBlocks lists the distinct files that may hold a block. needed holds the resolved paths of
// those that must, chosen so that each agent reads the block, and if possible only once.
func (s Site) placeBlocks(ctx context.Context, agents string, readers []Instructions) (paths []string, needed map[string]bool) {
	paths, needed = []string{agents}, map[string]bool{project.Resolve(agents): true}
	read := make([]map[string]bool, len(readers))
	for i, reader := range readers {
		read[i] = s.withImports(ctx, reader)
		for _, file := range reader.Files {
			if !slices.ContainsFunc(paths, func(path string) bool { return project.Resolve(path) == project.Resolve(file) }) {
				paths = append(paths, file)
			}
		}
	}
	// An agent that imports another's file reads more files, so it is served later: the block
	// in the imported file may be enough for it.
	order := make([]int, len(readers))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(read[a]) - len(read[b]) })
	for _, i := range order {
		isServed := func(path string) bool { return needed[project.Resolve(path)] && read[i][project.Resolve(path)] }
		if len(readers[i].Files) > 0 && !slices.ContainsFunc(paths, isServed) {
			needed[project.Resolve(readers[i].Files[0])] = true
		}
	}
	return paths, needed
}

// withImports returns the resolved paths of a reader's files, and of all that they include.
func (s Site) withImports(ctx context.Context, reader Instructions) map[string]bool {
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	read := map[string]bool{}
	for queue := slices.Clone(reader.Files); len(queue) > 0; queue = queue[1:] {
		path := project.Resolve(queue[0])
		if read[path] {
			continue
		}
		read[path] = true
		if !s.Contains(path) {
			continue
		}
		// The bytes are not decoded, since a byte order mark hides an import from some agents.
		data, _ := s.readTrusted(ctx, path)
		for _, match := range reader.Import.FindAllStringSubmatch(code.ReplaceAllString(string(data), "code"), -1) {
			if filepath.IsAbs(match[1]) {
				queue = append(queue, match[1])
			} else if match[1] != "" {
				queue = append(queue, filepath.Join(filepath.Dir(queue[0]), match[1]))
			}
		}
	}
	return read
}

// setBlock puts the block into a file or takes it out, and returns the block that was there.
func (s Site) setBlock(ctx context.Context, path string, isNeeded bool) (_ Edit, oldBlock string, err error) {
	old, err := s.read(ctx, path)
	if err != nil {
		return Edit{}, "", err
	}
	file, err := text.Decode(old)
	if err != nil {
		return Edit{}, "", problem.File("read", s.Show(path), err)
	}
	start, end := strings.Index(file.Text, agentsBegin), strings.Index(file.Text, agentsEnd)
	edit := text.Edit{Start: start, End: end + len(agentsEnd), New: agentsBlock}
	switch lf := text.WithLF(file.Text); {
	case start < 0 && end < 0 && !isNeeded:
		return rewrite(path, old, old), "", nil
	case start < 0 && end < 0:
		gap := 2 - min(2, len(lf)-len(strings.TrimRight(lf, "\n")))
		if lf == "" {
			gap = 0
		}
		edit = text.Edit{Start: len(file.Text), End: len(file.Text), New: strings.Repeat("\n", gap) + agentsBlock + "\n"}
	case start < 0 || end < start || strings.Count(file.Text[:end], agentsBegin) > 1:
		return Edit{}, "", problem.New("%s has only one of the lines %s and %s", s.Show(path), agentsBegin, agentsEnd).
			Hint("delete what is left of that block, then run the command again")
	default:
		oldBlock = text.WithLF(file.Text[start:edit.End])
	}
	if !isNeeded {
		edit.End, edit.New = len(file.Text)-len(strings.TrimLeft(file.Text[edit.End:], "\r\n")), ""
	}
	if strings.Contains(file.Text, "\r\n") {
		edit.New = strings.ReplaceAll(edit.New, "\n", "\r\n")
	}
	return rewrite(path, old, append([]byte{}, file.Apply([]text.Edit{edit})...)), oldBlock, nil
}

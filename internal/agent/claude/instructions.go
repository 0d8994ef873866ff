package claude

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/project"
)

// instructions lists the files that Claude Code reads in place of AGENTS.md.
// The block is copied there, because an import would bring all of AGENTS.md,
// and is not followed after a start in a subdirectory.
func instructions(ctx context.Context, site install.Site) install.Instructions {
	found := install.Instructions{
		Files: instructionFiles(ctx, site, site.Root),
		// The first two alternatives pass over comments and indented code.
		Import: regexp.MustCompile(`(?s:<!--.*?-->)|(?:\A|\n\r?\n)(?: {4}|\t).*|(?:^|[\s\[*\x{FEFF}])@([^\s#\]*]*[^\s#\]*.,;:!?])`),
	}
	for _, dir := range install.Upward(site.Root)[1:] {
		if above := instructionFiles(ctx, site, dir); len(above) > 0 && len(found.Files) == 0 {
			found.Note = Title + " reads " + above[0] + " in place of " + install.AgentsFile + `: create a CLAUDE.md here with the line "@` + install.AgentsFile + `"`
		}
	}
	return found
}

// instructionFiles leaves out a file with nothing but comments, as Claude Code does.
func instructionFiles(ctx context.Context, site install.Site, dir string) (paths []string) {
	comments := regexp.MustCompile(`(?s)<!--.*?-->`)
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
		path := filepath.Join(dir, name)
		isUsers := project.Resolve(filepath.Dir(path)) == project.Resolve(userDir(site))
		if !isUsers && strings.TrimSpace(comments.ReplaceAllString(site.ReadText(ctx, path), "")) != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

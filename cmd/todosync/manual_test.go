package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/todosync/todosync/internal/testkit"
)

// The manuals are written from tests, which keeps their generators out of the binary.
var (
	updateDocs = flag.Bool("update", false, "rewrite docs/commands.md")
	manDir     = flag.String("man", "", "write the man pages to this directory")
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			eachCommand(sub, visit)
		}
	}
}

func rootForDocs() *cobra.Command {
	return newRoot(&program{getenv: func(string) string { return "" }})
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	eachCommand(rootForDocs(), func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, example, _ := strings.Cut(line, "todosync ")
			example, _, _ = strings.Cut(example, "  #")
			found, args, err := rootForDocs().Find(strings.Fields(example))
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("example %q: %v", line, err)
			}
		}
	})
}

func TestCommandsAreListedUnderTheirNames(t *testing.T) {
	for _, group := range commandGroups() {
		for name, build := range group.commands {
			if got := build(&program{getenv: os.Getenv}).Name(); got != name {
				t.Errorf("%s is listed as %s", got, name)
			}
		}
	}
}

func TestCommandsPageIsCurrent(t *testing.T) {
	const marker = "<!-- The rest is written by: go test ./cmd/todosync -run CommandsPage -update -->\n"
	path := filepath.Join(testkit.Root(), "docs", "commands.md")
	current := testkit.Read(t, path)
	introduction, _, _ := strings.Cut(current, marker)

	var page strings.Builder
	page.WriteString(introduction + marker)
	eachCommand(rootForDocs(), func(cmd *cobra.Command) {
		if cmd.Name() == "help" || cmd.HasParent() && cmd.Parent().Name() == "completion" {
			return
		}
		description := strings.TrimSpace(cmd.Long)
		if description == "" {
			description = cmd.Short + "."
		}
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		fmt.Fprintf(&page, "\n## `%s`\n\n%s\n\n```sh\n%s\n```\n", usage, description, strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		if flags := cmd.NonInheritedFlags().FlagUsages(); flags != "" {
			fmt.Fprintf(&page, "\n```text\n%s```\n", flags)
		}
	})
	if *updateDocs {
		testkit.Write(t, path, page.String())
	} else if page.String() != current {
		t.Error("docs/commands.md is out of date; run this test with -update")
	}
}

func TestManPages(t *testing.T) {
	dir := *manDir
	if dir == "" {
		dir = t.TempDir()
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := doc.GenManTree(rootForDocs(), &doc.GenManHeader{Section: "1", Source: "todosync", Manual: "todosync"}, dir); err != nil {
		t.Fatal(err)
	}
	if page := testkit.Read(t, filepath.Join(dir, "todosync-done.1")); !strings.Contains(page, "--no-tick") || !strings.Contains(page, "todosync done 2") {
		t.Errorf("the page of done lacks its flags or its example:\n%s", page)
	}
}

package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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
	file := filepath.Join(testkit.Root(), "docs", "commands.md")
	current := testkit.Read(t, file)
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
		testkit.Write(t, file, page.String())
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

// proseOf returns a page without its code blocks.
func proseOf(t *testing.T, page string) string {
	return regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(testkit.Read(t, page), "")
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(proseOf(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestAnchorsInTheManual(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([\w./-]*)#([^)]*)\)`)
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		for _, match := range link.FindAllStringSubmatch(proseOf(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if !slices.Contains(anchorsOf(t, target), match[2]) {
				t.Errorf("%s links to %s#%s, which is no heading", filepath.Base(page), match[1], match[2])
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	readme := testkit.Read(t, filepath.Join(testkit.Root(), "README.md"))
	pages, _ := fs.Glob(os.DirFS(testkit.Root()), "docs/*.md")
	for _, page := range pages {
		if !strings.Contains(readme, "]("+page+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
}

func TestArchitectureListsEveryPackageAndKindOfRecord(t *testing.T) {
	_, rest, _ := strings.Cut(testkit.Read(t, filepath.Join(testkit.Root(), "docs", "architecture.md")), "\n## Packages\n")
	packages, records, _ := strings.Cut(rest, "\n## State\n")
	kind := regexp.MustCompile(`Kind\[.*\]\{Name: "([^"]+)"`)
	files, missing := []string{}, map[string]bool{}
	for _, pattern := range []string{"*/*.go", "*/*/*.go", "*/*/*/*.go", "*/*/*/*/*.go"} {
		found, _ := fs.Glob(os.DirFS(testkit.Root()), pattern)
		files = append(files, found...)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, ".") || strings.Contains(file, "testdata/") {
			continue
		}
		if dir := path.Dir(file); !strings.Contains(packages, "`"+dir+"`") && !strings.Contains(packages, "`"+path.Base(dir)+"`") {
			missing["the package "+dir] = true
		}
		for _, match := range kind.FindAllStringSubmatch(testkit.Read(t, filepath.Join(testkit.Root(), file)), -1) {
			if !strings.Contains(records, "`"+match[1]+"`") && !strings.Contains(records, "`"+match[1]+"/`") {
				missing["the record "+match[1]] = true
			}
		}
	}
	for name := range missing {
		t.Errorf("docs/architecture.md does not list %s", name)
	}
}

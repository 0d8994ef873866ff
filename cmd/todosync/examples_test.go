//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// TestExamplesInTheManual runs each page's console blocks, in order, in a copy
// of example/, and compares what they print. Ids and stamps may differ.
func TestExamplesInTheManual(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	consoleBlock := regexp.MustCompile("(?s)```console\n(.*?)```")
	random := regexp.MustCompile(`\b[0-9a-f]{7,8}\b|\d{4}-\d\d-\d\d[T ][\d:.]+Z?`)
	ran := 0
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		p := testkit.NewProject(t)
		testkit.Write(t, p.Path("PLAN.md"), testkit.Read(t, filepath.Join(testkit.Root(), "example", "PLAN.md")))
		for _, block := range consoleBlock.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			for _, exchange := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				command, want, _ := strings.Cut(exchange, "\n")
				got := p.Try("sh", "-c", "exec 2>&1; "+command).Stdout
				if ran++; strings.TrimSpace(random.ReplaceAllString(got, "")) != strings.TrimSpace(random.ReplaceAllString(want, "")) {
					t.Errorf("%s: $ %s\nprinted:\n%s\nthe page says:\n%s", filepath.Base(page), command, got, want)
				}
			}
		}
	}
	if ran == 0 {
		t.Error("the manual has no example")
	}
}

func TestReadmesFirstCommand(t *testing.T) {
	_, line, _ := strings.Cut(testkit.Read(t, filepath.Join(testkit.Root(), "README.md")), "```sh\ngo run ./cmd/todosync ")
	line, _, _ = strings.Cut(line, "#")
	clone := testkit.NewProject(t)
	clone.Run("git", "init", "-q")
	must(t, os.CopyFS(clone.Path("example"), os.DirFS(filepath.Join(testkit.Root(), "example"))))
	if out := clone.Run("todosync", strings.Fields(line)...); len(todoFiles(t, clone)) != 5 {
		t.Errorf("todosync %s did not make five todos:\n%s", line, out)
	}
}

func TestLinksInTheManual(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([\w./-]+\.\w+)[)#]`)
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		for _, match := range link.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s: %v", filepath.Base(page), match[1], err)
			}
		}
	}
}

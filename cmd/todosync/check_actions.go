package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/actions"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A workflow is the GitHub Actions step that check runs in. A nil one does nothing.
type workflow struct {
	cli *program
	// commands is stderr under --json, where stdout is one object. The runner reads both.
	commands    io.Writer
	annotations []actions.Annotation
	summary     strings.Builder
}

// githubActions also keeps the runner from obeying whatever else is printed.
func (cli *program) githubActions() *workflow {
	if cli.getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	w := &workflow{cli: cli, commands: cli.stdout}
	if cli.json {
		w.commands = cli.stderr
	}
	cli.stdout, cli.stderr = actions.Defuse(cli.stdout, cli.json), actions.Defuse(cli.stderr, false)
	return w
}

// fail shows why nothing could be checked, and returns err.
func (w *workflow) fail(err error) error {
	if w != nil {
		message := strings.TrimSpace(err.Error() + "\n" + problem.HintOf(err))
		w.annotations = append(w.annotations, actions.Annotation{Level: actions.Error, Title: "todosync check", Message: message})
		fmt.Fprintf(&w.summary, "### todosync\n\n%s\n\n", actions.Markdown(message))
		w.flush()
	}
	return err
}

func (w *workflow) report(a *app.App, snapshot *view.Snapshot, complete bool) {
	if w == nil {
		return
	}
	// place gives a file as GitHub knows it: from the top of the work tree.
	place := func(file string) string {
		if file != "" && !filepath.IsAbs(file) {
			file = filepath.Join(a.Root, file)
		}
		rel, err := filepath.Rel(cmp.Or(a.WorkTree, a.Root), file)
		if err != nil || !filepath.IsLocal(rel) {
			return ""
		}
		return filepath.ToSlash(rel)
	}
	for _, s := range snapshot.Sources {
		file := ""
		if s.Plan != nil {
			file = place(s.List.ID)
		}
		w.addSource(s, file, complete)
	}
	if len(snapshot.Warnings) > 0 {
		w.summary.WriteString("### Warnings\n\n")
	}
	for _, warning := range snapshot.Warnings {
		w.annotations = append(w.annotations, actions.Annotation{
			Level: actions.Warning, File: place(warning.File), Line: warning.Line, Title: "todosync", Message: strings.TrimSpace(warning.Message + "\n" + warning.Hint),
		})
		fmt.Fprintf(&w.summary, "- %s\n", actions.Markdown(placeOf(warning)+warning.Message))
	}
	w.flush()
}

func (w *workflow) addSource(s *view.Source, file string, complete bool) {
	done, total := s.List.Progress()
	fmt.Fprintf(&w.summary, "### %s: %d/%d done\n\n", actions.Markdown(panel.Name(s.List)), done, total)
	if len(s.Changes) > 0 {
		fmt.Fprintf(&w.summary, "%s out of date; run `todosync mirror`:\n\n", plural(len(s.Changes), "todo"))
	}
	for _, c := range s.Changes {
		title, line := panel.Title(c.Number, c.Text), s.Line(c.Number)
		if c.Action == provider.ActionDropped {
			title, line = c.Text, 0 // its number is now another step's
		}
		message := fmt.Sprintf("%s (its todo would be %s)", title, c.Action)
		w.annotations = append(w.annotations, actions.Annotation{Level: actions.Error, File: file, Line: line, Title: "Todo out of date", Message: message})
		fmt.Fprintf(&w.summary, "- Step %s\n", actions.Markdown(message))
	}
	if len(s.Changes) > 0 && total > 0 {
		w.summary.WriteString("\nThe steps:\n\n")
	}
	for _, item := range s.List.Items {
		title := panel.Title(item.Number, item.Text)
		switch {
		case item.State == provider.Done:
			fmt.Fprintf(&w.summary, "- [x] %s\n", actions.Markdown(title))
		case view.IsOpen(item):
			fmt.Fprintf(&w.summary, "- [ ] %s\n", actions.Markdown(title))
			if complete {
				w.annotations = append(w.annotations, actions.Annotation{Level: actions.Error, File: file, Line: s.Line(item.Number), Title: "Open step", Message: title})
			}
		}
	}
	w.summary.WriteString("\n")
}

func (w *workflow) flush() {
	fmt.Fprint(w.commands, actions.Commands(w.annotations))
	if path := w.cli.getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := actions.AppendSummary(path, w.summary.String()); err != nil {
			w.cli.printWarnings([]provider.Warning{{Message: problem.File("write", "the step summary", err).Error()}})
		}
	}
}

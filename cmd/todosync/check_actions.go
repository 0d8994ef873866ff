package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/actions"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/provider"
)

// A workflow is the GitHub Actions step that check runs in. A nil one does nothing.
type workflow struct {
	app *app
	// commands is stderr under --json, where stdout is one object. The runner reads both.
	commands    io.Writer
	annotations []actions.Annotation
	summary     strings.Builder
}

// githubActions also keeps the runner from obeying whatever else is printed.
func (a *app) githubActions() *workflow {
	if a.getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	w := &workflow{app: a, commands: a.stdout}
	if a.json {
		w.commands = a.stderr
	}
	a.stdout, a.stderr = actions.Defuse(a.stdout, a.json), actions.Defuse(a.stderr, false)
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

func (w *workflow) report(e *engine.Engine, report *engine.Report, complete bool) {
	if w == nil {
		return
	}
	// place gives a file as GitHub knows it: from the top of the work tree.
	place := func(file string) string {
		if file != "" && !filepath.IsAbs(file) {
			file = filepath.Join(e.Root, file)
		}
		rel, err := filepath.Rel(cmp.Or(e.WorkTree, e.Root), file)
		if err != nil || !filepath.IsLocal(rel) {
			return ""
		}
		return filepath.ToSlash(rel)
	}
	for _, s := range report.Sources {
		file := ""
		if s.Plan != nil {
			file = place(s.List.ID)
		}
		w.addSource(s, file, complete)
	}
	if len(report.Warnings) > 0 {
		w.summary.WriteString("### Warnings\n\n")
	}
	for _, warning := range report.Warnings {
		w.annotations = append(w.annotations, actions.Annotation{
			Level: actions.Warning, File: place(warning.File), Line: warning.Line, Title: "todosync", Message: strings.TrimSpace(warning.Message + "\n" + warning.Hint),
		})
		fmt.Fprintf(&w.summary, "- %s\n", actions.Markdown(placeOf(warning)+warning.Message))
	}
	w.flush()
}

func (w *workflow) addSource(s *engine.Source, file string, complete bool) {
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
		case engine.IsOpen(item):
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
	if path := w.app.getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := actions.AppendSummary(path, w.summary.String()); err != nil {
			w.app.printWarnings([]provider.Warning{{Message: problem.File("write", "the step summary", err).Error()}})
		}
	}
}

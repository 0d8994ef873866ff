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
	// commands receives the annotations. Under --json it is stderr, because stdout
	// must hold one object. The runner reads both.
	commands    io.Writer
	annotations []actions.Annotation
	summary     strings.Builder
}

// githubActions returns nil outside GitHub Actions. Inside, it also wraps the program's
// streams, so that the runner takes no text from a plan for a command.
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

func (w *workflow) report(a *app.App, snapshot *view.Snapshot, obstacles [][]view.Obstacle) {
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
	for i, s := range snapshot.Sources {
		file := ""
		if s.Plan != nil {
			file = place(s.List.ID)
		}
		w.addSource(s, file, obstacles[i])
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

func (w *workflow) addSource(s *view.Source, file string, obstacles []view.Obstacle) {
	done, total := s.List.Progress()
	fmt.Fprintf(&w.summary, "### %s: %d/%d done\n\n", actions.Markdown(panel.Name(s.List)), done, total)
	drift := driftOf(s)
	if len(drift) > 0 {
		fmt.Fprintf(&w.summary, "%s out of date; run %s:\n\n", plural(len(drift), "todo"), actions.Markdown(`"`+mirrorCommand(s)+`"`))
	}
	for _, d := range drift {
		w.annotations = append(w.annotations, actions.Annotation{Level: actions.Error, File: file, Line: d.line, Title: "Todo out of date", Message: d.message})
		fmt.Fprintf(&w.summary, "- Step %s\n", actions.Markdown(d.message))
	}
	if len(drift) > 0 && total > 0 {
		w.summary.WriteString("\nThe steps:\n\n")
	}
	for _, item := range s.List.Items {
		for _, box := range append([]provider.Item{item}, item.Substeps...) {
			mark, standing := "[ ] ", panel.Standing(&box)
			if box.State == provider.Done {
				mark, standing = "[x] ", ""
			}
			if box.State != provider.Dropped && item.State != provider.Dropped {
				fmt.Fprintf(&w.summary, "%s- %s%s%s\n", strings.Repeat("  ", box.Depth), mark, actions.Markdown(s.Title(box.Number, box.Text)), standing)
			}
		}
	}
	for _, o := range obstacles {
		title := strings.ToUpper(string(o.Kind[:1])) + string(o.Kind[1:])
		w.annotations = append(w.annotations, actions.Annotation{Level: actions.Error, File: file, Line: o.Line, Title: title, Message: strings.TrimSpace(o.Text + "\n" + o.Hint)})
		if o.Kind == view.NearMiss || o.Kind == view.NoSteps {
			fmt.Fprintf(&w.summary, "\n%s\n", actions.Markdown(placeOf(provider.Warning{File: s.List.ID, Line: o.Line})+o.Text))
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

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/panel"
)

const (
	// The alternate screen, no cursor and no wrapping: a character that the
	// terminal draws wider than Unicode says must not scroll the panel.
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leaveScreen = "\x1b[2J\x1b[?7h\x1b[?25h\x1b[?1049l"

	spinnerPace = 100 * time.Millisecond
)

// A view is the newest status. After a failure it keeps the last sources.
type view struct {
	report *engine.Report
	err    error
}

// watchStatus keeps the panel live on a terminal. To a pipe it prints the plain
// panel whenever that differs from the last.
func (a *app) watchStatus(ctx context.Context, e *engine.Engine, opts statusOptions) error {
	if a.json || !a.terminal(a.stdout).Bars {
		return e.WatchStatus(ctx, opts.Selection, a.statusLog(opts.short))
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	defer a.readKeys(quit)()
	fmt.Fprint(a.stdout, enterScreen)
	defer fmt.Fprint(a.stdout, leaveScreen)

	views, ended := make(chan view), make(chan error, 1)
	go func() {
		ended <- e.WatchStatus(ctx, opts.Selection, func(report *engine.Report, err error) { views <- view{report, err} })
	}()
	resized := resizes(ctx)
	shown := view{report: &engine.Report{}}
	for frame := 1; ; {
		var spin <-chan time.Time
		if !opts.short && panel.Spins(shown.report.Sources) {
			spin = time.After(spinnerPace)
		}
		select {
		case err := <-ended:
			return err
		case next := <-views:
			if shown.err = next.err; next.err == nil {
				shown.report = next.report
			}
		case <-spin:
			frame++
		case <-resized:
		}
		a.draw(shown, opts.short, frame)
	}
}

func (a *app) draw(v view, short bool, frame int) {
	layout := a.terminal(a.stdout)
	layout.Short, layout.Frame, layout.Session = short, frame, a.getenv("PI_SESSION_ID")
	var footer []string
	switch warnings := v.report.Warnings; {
	case v.err != nil:
		footer = []string{panel.Line(v.err.Error(), panel.Red, layout), panel.Line(problem.HintOf(v.err), panel.Grey, layout)}
	case len(warnings) > 0:
		footer = []string{panel.Line(plural(len(warnings), "warning")+": "+placeOf(warnings[0])+warnings[0].Message, panel.Yellow, layout)}
	case v.report.Notice != "":
		footer = []string{panel.Line(v.report.Notice, panel.Grey, layout)}
	}
	if len(v.report.Sources) > 0 {
		footer = footer[:min(len(footer), layout.Height/4)]
	}
	footer = footer[:min(len(footer), layout.Height)]
	layout.Height -= len(footer)
	lines := slices.Concat(panel.Render(v.report.Sources, layout), footer)
	// Each line is cleared before it is drawn: clearing after would take the last column with it.
	var screen strings.Builder
	for i := range layout.Height + len(footer) {
		fmt.Fprintf(&screen, "\x1b[%dH\x1b[K", i+1)
		if i < len(lines) {
			screen.WriteString(lines[i])
		}
	}
	fmt.Fprint(a.stdout, screen.String())
}

// readKeys calls quit on q, Ctrl-C or Ctrl-D, and keeps other keys off the screen.
func (a *app) readKeys(quit func()) (restore func()) {
	file, ok := a.stdin.(*os.File)
	if !ok {
		return func() {}
	}
	saved, err := term.MakeRaw(int(file.Fd()))
	if err != nil {
		return func() {}
	}
	go func() {
		defer quit()
		for key := make([]byte, 1); strings.IndexByte("qQ\x03\x04\x1c", key[0]) < 0; {
			if _, err := file.Read(key); err != nil {
				return
			}
		}
	}()
	return func() { _ = term.Restore(int(file.Fd()), saved) }
}

func (a *app) statusLog(short bool) func(*engine.Report, error) {
	var last string
	return func(report *engine.Report, err error) {
		var out, remarks strings.Builder
		trial := *a
		trial.stdout, trial.stderr = &out, &remarks
		if err != nil {
			trial.printError(err)
		} else {
			_ = trial.printStatus(report, short) // --strict has no end to apply to
		}
		now := out.String() + remarks.String()
		if now == last {
			return
		}
		if last != "" && out.Len() > 0 && !a.json && !short {
			fmt.Fprintln(a.stdout)
		}
		last = now
		fmt.Fprint(a.stdout, out.String())
		fmt.Fprint(a.stderr, remarks.String())
	}
}

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
)

const (
	// The alternate screen, no cursor and no wrapping: a character that the
	// terminal draws wider than Unicode says must not scroll the panel.
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leaveScreen = "\x1b[2J\x1b[?7h\x1b[?25h\x1b[?1049l"

	spinnerPace = 100 * time.Millisecond
)

// A status is the newest status. After a failure it keeps the last sources.
type status struct {
	snapshot *view.Snapshot
	err      error
}

// watchStatus keeps the panel live on a terminal. To a pipe it prints the plain
// panel whenever that differs from the last.
func (cli *program) watchStatus(ctx context.Context, a *app.App, opts statusOptions) error {
	if cli.json || !cli.terminal(cli.stdout).Bars {
		return a.WatchStatus(ctx, opts.Selection, cli.statusLog(opts.short))
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	defer cli.readKeys(quit)()
	fmt.Fprint(cli.stdout, enterScreen)
	defer fmt.Fprint(cli.stdout, leaveScreen)

	views, ended := make(chan status), make(chan error, 1)
	go func() {
		ended <- a.WatchStatus(ctx, opts.Selection, func(snapshot *view.Snapshot, err error) { views <- status{snapshot, err} })
	}()
	resized := resizes(ctx)
	shown := status{snapshot: &view.Snapshot{}}
	for frame := 1; ; {
		var spin <-chan time.Time
		if !opts.short && panel.Spins(shown.snapshot.Sources) {
			spin = time.After(spinnerPace)
		}
		select {
		case err := <-ended:
			return err
		case next := <-views:
			if shown.err = next.err; next.err == nil {
				shown.snapshot = next.snapshot
			}
		case <-spin:
			frame++
		case <-resized:
		}
		cli.draw(shown, opts.short, frame)
	}
}

func (cli *program) draw(v status, short bool, frame int) {
	layout := cli.terminal(cli.stdout)
	layout.Short, layout.Frame, layout.Session = short, frame, cli.getenv("PI_SESSION_ID")
	var footer []string
	switch warnings := v.snapshot.Warnings; {
	case v.err != nil:
		footer = []string{panel.Line(v.err.Error(), panel.Red, layout), panel.Line(problem.HintOf(v.err), panel.Grey, layout)}
	case len(warnings) > 0:
		footer = []string{panel.Line(plural(len(warnings), "warning")+": "+placeOf(warnings[0])+warnings[0].Message, panel.Yellow, layout)}
	case v.snapshot.Waiting > 0:
		footer = []string{panel.Line(waitingLine(v.snapshot.Waiting), panel.Yellow, layout)}
	case v.snapshot.Notice != "":
		footer = []string{panel.Line(v.snapshot.Notice, panel.Grey, layout)}
	}
	if len(v.snapshot.Sources) > 0 {
		footer = footer[:min(len(footer), layout.Height/4)]
	}
	footer = footer[:min(len(footer), layout.Height)]
	layout.Height -= len(footer)
	lines := slices.Concat(panel.Render(v.snapshot.Sources, layout), footer)
	// Each line is cleared before it is drawn: clearing after would take the last column with it.
	var screen strings.Builder
	for i := range layout.Height + len(footer) {
		fmt.Fprintf(&screen, "\x1b[%dH\x1b[K", i+1)
		if i < len(lines) {
			screen.WriteString(lines[i])
		}
	}
	fmt.Fprint(cli.stdout, screen.String())
}

// readKeys calls quit on q, Ctrl-C or Ctrl-D, and keeps other keys off the screen.
func (cli *program) readKeys(quit func()) (restore func()) {
	file, ok := cli.stdin.(*os.File)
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

func (cli *program) statusLog(short bool) func(*view.Snapshot, error) {
	var last string
	return func(snapshot *view.Snapshot, err error) {
		var out, remarks strings.Builder
		trial := *cli
		trial.stdout, trial.stderr = &out, &remarks
		if err != nil {
			trial.printError(err)
		} else {
			_ = trial.printStatus(snapshot, short) // --strict has no end to apply to
		}
		now := out.String() + remarks.String()
		if now == last {
			return
		}
		if last != "" && out.Len() > 0 && !cli.json && !short {
			fmt.Fprintln(cli.stdout)
		}
		last = now
		fmt.Fprint(cli.stdout, out.String())
		fmt.Fprint(cli.stderr, remarks.String())
	}
}

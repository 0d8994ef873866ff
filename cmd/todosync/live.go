package main

import (
	"context"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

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
	// maxSpinningLines is how many lines may lie out of view while the spinner turns.
	maxSpinningLines = 1000
	// minScrollHeight leaves room for a header, a heading, an item and the keys.
	minScrollHeight = 4
)

// A livePanel is what "status --watch" shows on a terminal.
type livePanel struct {
	// snapshot is the last one that could be read. err is set if a later reading failed.
	snapshot *view.Snapshot
	err      error
	frame    int
	hasKeys  bool
	// isScrolled shows the whole panel from line top on. Otherwise the panel is cut to the items in flight.
	isScrolled bool
	top        int
	// pageStep is how far PgUp and PgDn scroll, and lastTop is the largest top. draw sets both.
	pageStep, lastTop int
}

// A statusUpdate is one result of WatchStatus.
type statusUpdate struct {
	snapshot *view.Snapshot
	err      error
}

// watchStatus keeps the panel live on a terminal. To a pipe it prints the plain
// panel whenever that differs from the last.
func (cli *program) watchStatus(ctx context.Context, a *app.App, opts statusOptions) error {
	if cli.json || !cli.isTerminal(cli.stdout) {
		return a.WatchStatus(ctx, opts.Selection, cli.statusLog(opts))
	}
	ctx, quit := signal.NotifyContext(ctx, syscall.SIGQUIT)
	defer quit()
	refuseToSuspend()
	keys, restoreKeys := readKeys(ctx, cli.stdin)
	fmt.Fprint(cli.stdout, enterScreen)
	restore := sync.OnceFunc(func() {
		fmt.Fprint(cli.stdout, leaveScreen)
		restoreKeys()
	})
	defer restore()

	updates, ended := make(chan statusUpdate), make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil { // a panic runs no other goroutine's deferred calls
				restore()
				panic(fault)
			}
		}()
		ended <- a.WatchStatus(ctx, opts.Selection, func(snapshot *view.Snapshot, err error) { updates <- statusUpdate{snapshot, err} })
	}()
	resized := resizes(ctx)
	live := livePanel{snapshot: &view.Snapshot{}, frame: 1, hasKeys: keys != nil, isScrolled: opts.all && keys != nil}
	for {
		var spin <-chan time.Time
		// Laying out a long page ten times a second would cost more than a spinner is worth.
		if !opts.short && live.lastTop < maxSpinningLines && panel.Spins(live.snapshot.Sources) {
			spin = time.After(spinnerPace)
		}
		select {
		case err := <-ended:
			return err
		case next := <-updates:
			live.err = next.err
			if next.err == nil {
				live.snapshot = next.snapshot
			}
		case k := <-keys:
			if k == keyQuit {
				quit()
			}
			live.press(k)
			if len(keys) > 0 {
				continue // draw once, after the last key that is waiting
			}
		case <-spin:
			live.frame++
		case <-resized:
		}
		fmt.Fprint(cli.stdout, live.draw(cli.layout(opts)))
	}
}

func (l *livePanel) press(k key) {
	switch k {
	case keyUp:
		l.top--
	case keyDown:
		l.top++
	case keyPageUp:
		l.top -= l.pageStep
	case keyPageDown:
		l.top += l.pageStep
	case keyTop, keyFollow:
		l.top = 0
	case keyBottom:
		l.top = l.lastTop
	default:
		return
	}
	if !l.isScrolled && k != keyBottom {
		l.top = 0 // the first key must not skip lines that the cut panel left out
	}
	l.isScrolled = k != keyFollow
	l.top = max(min(l.top, l.lastTop), 0)
}

// draw returns what paints the whole screen.
func (l *livePanel) draw(layout panel.Options) string {
	height, sources := layout.Height, l.snapshot.Sources
	footer := l.footer(layout)
	if len(sources) > 0 {
		footer = footer[:min(len(footer), height/4)]
	}
	footer = footer[:min(len(footer), height)]
	layout.Frame, layout.Height = l.frame, height-len(footer)
	page := panel.NewPage(sources, layout)
	length := page.Len()
	canScroll := l.hasKeys && length > layout.Height && layout.Height >= minScrollHeight
	if canScroll {
		layout.Height-- // for the line that names the keys
	}
	l.lastTop = max(length-layout.Height, 0)
	l.pageStep = max(layout.Height-panel.MaxContext, 1)
	l.top = min(l.top, l.lastTop)

	var lines []string
	help := "↑↓ PgUp PgDn scroll · q quits"
	if canScroll && l.isScrolled {
		lines = page.Window(l.top, layout.Height)
		help = fmt.Sprintf("%d-%d of %d · f follows the work · %s", l.top+1, l.top+layout.Height, length, help)
	} else {
		lines = panel.Render(sources, layout)
	}
	if canScroll {
		footer = append(footer, panel.Line(help, panel.Grey, layout))
	}
	lines = slices.Concat(lines, footer)
	// Each line is cleared before it is drawn: clearing after would take the last column with it.
	var screen strings.Builder
	for i := range height {
		fmt.Fprintf(&screen, "\x1b[%dH\x1b[K", i+1)
		if i < len(lines) {
			screen.WriteString(lines[i])
		}
	}
	return screen.String()
}

func (l *livePanel) footer(layout panel.Options) []string {
	switch warnings := l.snapshot.Warnings; {
	case l.err != nil:
		return []string{panel.Line(l.err.Error(), panel.Red, layout), panel.Line(problem.HintOf(l.err), panel.Grey, layout)}
	case len(warnings) > 0:
		return []string{panel.Line(plural(len(warnings), "warning")+": "+placeOf(warnings[0])+warnings[0].Message, panel.Yellow, layout)}
	case l.snapshot.Waiting > 0:
		return []string{panel.Line(waitingLine(l.snapshot.Waiting), panel.Yellow, layout)}
	case l.snapshot.Notice != "":
		return []string{panel.Line(l.snapshot.Notice, panel.Grey, layout)}
	}
	return nil
}

// statusLog returns a function that prints the status whenever it differs from the last one printed.
func (cli *program) statusLog(opts statusOptions) func(*view.Snapshot, error) {
	var last string
	return func(snapshot *view.Snapshot, err error) {
		var out, remarks strings.Builder
		buffered := *cli
		buffered.stdout, buffered.stderr = &out, &remarks
		if err != nil {
			buffered.printError(err)
		} else {
			_ = buffered.printStatus(snapshot, opts) // a watch goes on, even if --strict meets a warning
		}
		now := out.String() + remarks.String()
		if now == last {
			return
		}
		if last != "" && out.Len() > 0 && !cli.json && !opts.short {
			fmt.Fprintln(cli.stdout)
		}
		last = now
		fmt.Fprint(cli.stdout, out.String())
		fmt.Fprint(cli.stderr, remarks.String())
	}
}

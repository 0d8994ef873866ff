// Command todosync mirrors Markdown plans and agents' task lists into the todo
// directory that pi's /todos shows.
//
// This package holds the commands and all printing; internal/app does the work.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/todosync/todosync/internal/problem"
)

// The exit codes are a contract.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
	exitUnmet   = 3 // check failed, or --strict met a warning
)

// errUnmet ends a command that has already said what was not met.
var errUnmet = errors.New("unmet")

var errInterrupted = problem.New("interrupted").Hint("nothing is half written; run the command again to finish")

func main() {
	delayFirstCollection()
	cli := &program{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	os.Exit(cli.run(untilSignal(), os.Args[1:]))
}

// delayFirstCollection lets the heap grow to 16 MiB before it is first collected.
// Most runs end before that, and a collection would be a tenth of their work.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// untilSignal returns a context that a signal ends, so that a run stops between
// todos and leaves no lock.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel(errInterrupted)
	}()
	return ctx
}

// run carries out a command line and returns its exit code.
func (cli *program) run(ctx context.Context, args []string) int {
	root := newRoot(cli, args...)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case isHookCall(cmd, args):
		cli.refuseHookCall(ctx, cmd, usageError(cmd, err))
		return exitOK // agents read 2 as "block"
	case errors.Is(err, errUnmet):
		return exitUnmet
	case !cli.started:
		err = usageError(cmd, err)
		cli.json = cli.json || asksForJSON(args)
	case errors.Is(err, errInterrupted):
		err = errInterrupted
	}
	cli.printError(err)
	if problem.IsUsage(err) {
		return exitUsage
	}
	return exitFailure
}

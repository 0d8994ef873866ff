package main

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/todosync/todosync/internal/view"
)

const (
	progressAfter = time.Second
	progressPace  = 100 * time.Millisecond
)

// A writeCount is how many todos a sync has written, and how many it has to write.
type writeCount struct{ written, total int }

// countWrites is the App's progress function.
func (cli *program) countWrites(written, total int) {
	if cli.writes != nil {
		cli.writes.Store(&writeCount{written, total})
	}
}

// withProgress calls work, and on a terminal shows that it is under way once it
// has lasted a second: reading, waiting for another run, or writing todos.
func (cli *program) withProgress(work func() (*view.Snapshot, error)) (*view.Snapshot, error) {
	if cli.quiet || !cli.isTerminal(cli.stderr) {
		return work()
	}
	cli.writes = new(atomic.Pointer[writeCount])
	finished, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		for began, pause := time.Now(), progressAfter; ; pause = progressPace {
			select {
			case <-finished:
				if pause == progressPace { // a line has been drawn
					fmt.Fprint(cli.stderr, "\x1b[K")
				}
				return
			case <-time.After(pause):
			}
			if count := cli.writes.Load(); count != nil {
				fmt.Fprintf(cli.stderr, "writing todos: %d/%d\x1b[K\r", count.written, count.total)
			} else {
				fmt.Fprintf(cli.stderr, "working: %.0f s\x1b[K\r", time.Since(began).Seconds())
			}
		}
	}()
	defer func() { close(finished); <-cleared }()
	return work()
}

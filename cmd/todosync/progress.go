package main

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/todosync/todosync/internal/engine"
)

const (
	progressAfter = time.Second
	progressPace  = 100 * time.Millisecond
)

// countWrites is the engine's progress function.
func (a *app) countWrites(written, total int) {
	if a.writes != nil {
		a.writes.Store(&[2]int{written, total})
	}
}

// withProgress calls work, and on a terminal shows that it is under way once it
// has lasted a second: reading, waiting for another run, or writing todos.
func (a *app) withProgress(work func() (*engine.Report, error)) (*engine.Report, error) {
	if a.quiet || !a.terminal(a.stderr).Bars {
		return work()
	}
	a.writes = new(atomic.Pointer[[2]int])
	finished, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		for began, pause := time.Now(), progressAfter; ; pause = progressPace {
			select {
			case <-finished:
				if pause == progressPace {
					fmt.Fprint(a.stderr, "\x1b[K")
				}
				return
			case <-time.After(pause):
			}
			if count := a.writes.Load(); count != nil {
				fmt.Fprintf(a.stderr, "writing todos: %d/%d\x1b[K\r", count[0], count[1])
			} else {
				fmt.Fprintf(a.stderr, "working: %.0f s\x1b[K\r", time.Since(began).Seconds())
			}
		}
	}()
	defer func() { close(finished); <-cleared }()
	return work()
}

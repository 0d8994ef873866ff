package web

import (
	"bytes"
	"context"
	"sync"

	"github.com/todosync/todosync/internal/view"
)

// A feed watches the project while some page is open, and holds what it last found.
type feed struct {
	ctx   context.Context
	watch func(context.Context, func(*view.Board)) error

	mu      sync.Mutex
	readers int
	stop    context.CancelFunc
	// shown is nil until the watch's first result. changed is closed when shown is replaced.
	shown   *content
	changed chan struct{}
}

func newFeed(ctx context.Context, watch func(context.Context, func(*view.Board)) error) *feed {
	return &feed{ctx: ctx, watch: watch, changed: make(chan struct{})}
}

// join keeps the watch running until leave is called.
func (f *feed) join() (leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.readers++
	if f.readers == 1 {
		var ctx context.Context
		ctx, f.stop = context.WithCancel(f.ctx)
		go f.run(ctx)
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.readers--
		if f.readers == 0 {
			f.stop()
			f.shown = nil
		}
	}
}

func (f *feed) run(ctx context.Context) {
	var last *content
	show := func(board *view.Board) {
		last = newContent(board, last)
		f.publish(ctx, last)
	}
	if err := f.watch(ctx, show); err != nil {
		show(&view.Board{Snapshot: &view.Snapshot{}, Failure: err})
	}
}

func (f *feed) publish(ctx context.Context, c *content) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() == nil && (f.shown == nil || !bytes.Equal(f.shown.overview, c.overview)) {
		close(f.changed)
		f.shown, f.changed = c, make(chan struct{})
	}
}

func (f *feed) newest() (shown *content, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.shown, f.changed
}

// await returns the newest content, which is empty if ctx ends before there is any.
func (f *feed) await(ctx context.Context) *content {
	defer f.join()()
	for {
		shown, changed := f.newest()
		if shown != nil {
			return shown
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return &content{}
		}
	}
}

package conformance

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/provider"
)

// scenes prepare a world, and return the sync that is to be disturbed.
var scenes = map[string]func(*world) provider.Request{
	"a first mirror": func(*world) provider.Request {
		return with(plan("A", "x B", "x C"), func(r *provider.Request) { r.List.Items[0].BlockedBy = []int{3} })
	},
	"an edit": func(w *world) provider.Request {
		w.annotate()
		w.must(w.addForeign("Mine"))
		w.edit(1, edit{note: "«a»"})
		w.edit(3, edit{status: active})
		return plan("x B", "New", "C", "x Old")
	},
	"an edit among equal steps": func(w *world) provider.Request {
		w.run(plan("A", "Test", "B", "Test"))
		w.edit(2, edit{note: "«after A»"})
		w.edit(4, edit{note: "«after B»"})
		return plan("New", "Test", "A", "Test", "B", "Test")
	},
	"a rename": func(w *world) provider.Request {
		w.annotate()
		return renamed("B", "C", "x D")
	},
	"a duplicate": func(w *world) provider.Request {
		w.annotate()
		w.addDuplicate(2, edit{note: "«copy»"})
		return plan("B", "A", "C")
	},
	"forget": func(w *world) provider.Request {
		w.annotate()
		return with(plan(), forgetting)
	},
	"revive": func(w *world) provider.Request {
		w.annotate()
		w.run(with(plan(), forgetting))
		return with(plan("B", "D"), reviving)
	},
	"a new step after a collection": func(w *world) provider.Request {
		w.run(plan("A", "B"))
		w.run(plan("x A", "x B"))
		w.must(w.collect())
		return plan("x A", "New", "x B", "x Old")
	},
}

// atEachOperation calls play in a copy of the world once undisturbed, and then once for each
// file operation. The context calls disturb at that operation, and at each later one.
func (w *world) atEachOperation(name string, disturb func(w *world, isFirst bool) error, play func(context.Context, *world)) {
	var total atomic.Int32
	play(disk.WithFaults(w.t.Context(), func(string, string) error { total.Add(1); return nil }), w.clone(w.t))
	if total.Load() == 0 {
		w.t.Fatal("the provider's file operations do not go through package disk")
	}
	for at := int32(1); at <= total.Load() && !w.t.Failed(); at++ {
		w.t.Run(fmt.Sprint(name, " at ", at), func(t *testing.T) {
			clone := w.clone(t)
			var count atomic.Int32
			play(disk.WithFaults(t.Context(), func(op, path string) error {
				n := count.Add(1)
				if n == at && !testing.Verbose() { // only a failure is to print it
					t.Log("disturbed:", op, filepath.Base(path))
				}
				if n < at {
					return nil
				}
				return disturb(clone, n == at)
			}), clone)
		})
	}
}

func failOnce(err error) func(*world, bool) error {
	return func(_ *world, isFirst bool) error {
		if isFirst {
			return err
		}
		return nil
	}
}

// kill fails every later operation too, which leaves the disk as a kill would.
func kill(*world, bool) error { return syscall.ENOSPC }

func TestEveryFileOperationFails(t *testing.T) {
	scenarios := map[string]func(*world){}
	for name, scene := range scenes {
		scenarios[name] = func(start *world) {
			req, goal := scene(start), start.clone(start.t)
			goal.run(req)
			want := goal.lines()
			check := func(ctx context.Context, w *world) { w.checkFailure(ctx, req, want) }
			start.atEachOperation("failed once", failOnce(syscall.EIO), check)
			start.atEachOperation("killed", kill, check)
			if name == "an edit" { // drivers take a file that they may not open for an unreadable todo
				start.atEachOperation("denied once", failOnce(fs.ErrPermission), check)
			}
		}
	}
	forEachProvider(t, scenarios)
}

func (w *world) checkFailure(ctx context.Context, req provider.Request, want []string) {
	before := w.mirrored()
	result, err := w.try(ctx, provider.Options{}, req)
	after := w.mirrored()
	for _, old := range before {
		if !slices.ContainsFunc(after, func(t todo) bool { return t.id == old.id }) {
			w.t.Fatalf("the tool can no longer read %q", old.line())
		}
	}
	isOld := func(t todo) bool {
		return slices.ContainsFunc(before, func(old todo) bool { return old.line() == t.line() })
	}
	// A duplicate that cannot be opened, and that no history lists, passes for the tool's own.
	hasDuplicate := slices.ContainsFunc(before, func(t todo) bool { return slices.Contains(t.notes(), "«copy»") })
	for _, t := range after {
		if !isOld(t) && !slices.Contains(want, t.line()) && !hasDuplicate {
			w.t.Fatalf("%q is neither old nor new", t.line())
		}
	}
	if err == nil && len(result.Warnings) == 0 && !hasDuplicate {
		w.expectNow(want...)
	}
	w.ageLocks()
	w.run(req)
	w.expect(want...)
}

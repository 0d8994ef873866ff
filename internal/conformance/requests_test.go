package conformance

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
	"github.com/todosync/todosync/provider"
)

func TestRequests(t *testing.T) {
	forEachProvider(t, map[string]func(*world){
		"notes are added once, and reported": func(w *world) {
			w.annotate()
			w.sync(with(plan("A", "B", "x C", "D"), func(r *provider.Request) { r.AddNotes = map[int]string{2: "«more»", 3: "«c»", 4: "«d»"} }))
			w.expect("1. A open", "2. B open @ann «b» «more»", "3. C done «c»", "4. D open «d»")
			if todos := w.run(w.last).Todos; todos[0].Notes != "" || strings.TrimSpace(todos[1].Notes) != "«b»\n\n«more»" {
				w.t.Errorf("got %+v", todos)
			}
		},
		"close and reset": func(w *world) {
			w.annotate()
			if todo := w.expectActions(with(w.last, func(r *provider.Request) { r.Close = []int{2} }), "completed B").Todos[1]; !todo.Closed || !todo.Diverged {
				w.t.Errorf("got %+v", todo)
			}
			w.expect("1. A open", "2. B done «b»", "3. C open")
			w.sync(with(plan("A", "B", "C"), func(r *provider.Request) { r.Reset = []int{2} }))
			w.expect("1. A open", "2. B open «b»", "3. C open")
		},
		"only new, open todos are assigned": func(w *world) {
			w.annotate()
			w.sync(with(plan("A", "B", "C", "D", "x E"), func(r *provider.Request) { r.Assign = "bob" }))
			w.expect("1. A open", "2. B open @ann «b»", "3. C open", "4. D open @bob", "5. E done")
		},
		"a reassignment yields to a claim that came first": func(w *world) {
			w.sync(plan("A"))
			for _, c := range []struct{ from, to, want string }{{"", "ann", "ann"}, {"", "bob", "ann"}, {"bob", "", "ann"}, {"ann", "bob", "bob"}, {"bob", "", ""}} {
				result := w.sync(with(plan("A"), func(r *provider.Request) { r.Reassign = map[int]provider.Reassignment{1: {From: c.from, To: c.to}} }))
				if result.Todos[0].Assignee != c.want || w.list()[0].assignee != c.want {
					w.t.Fatalf("from %q to %q gives %+v and %s, want %q", c.from, c.to, result.Todos, w.view(), c.want)
				}
			}
		},
		"a dry run makes no directory, and a sync does": func(w *world) {
			w.must(os.Remove(w.dir))
			result, err := w.try(w.t.Context(), provider.Options{DryRun: true}, plan("A"))
			if _, missing := os.Stat(w.dir); err != nil || missing == nil || actions(result) != "created A" {
				w.t.Fatalf("got %q, %v; the directory gives %v", actions(result), err, missing)
			}
			w.run(plan("A"))
			w.expect("1. A open")
		},
		"a list without a kind, or an id that todos can hold, is refused": func(w *world) {
			for _, req := range []provider.Request{planAt("", "A"), planAt("caf\xe9.md", "A"), with(plan("A"), func(r *provider.Request) { r.List.Kind = "" })} {
				if _, err := w.try(w.t.Context(), provider.Options{}, req); err == nil {
					w.t.Errorf("%+v is accepted", req.List)
				}
			}
			w.expectNow()
		},
		"an open store keeps other syncs out, but no dry run": func(w *world) {
			store, err := w.provider().Open(w.t.Context(), provider.Options{})
			w.must(err)
			_, busy := w.try(w.t.Context(), provider.Options{}, plan("A"))
			_, err = w.try(w.t.Context(), provider.Options{DryRun: true}, plan("A"))
			w.must(errors.Join(err, store.Close()))
			if !errors.Is(busy, lock.ErrBusy) {
				w.t.Errorf("a second sync gives %v", busy)
			}
			w.expectActions(plan("A"), "created A")
		},
		"one store serves several syncs": func(w *world) {
			store, err := w.provider().Open(w.t.Context(), provider.Options{})
			w.must(err)
			for _, w.last = range []provider.Request{plan("A", "B"), planAt("b.md", "A"), plan("B", "x A", "C")} {
				_, err = store.Sync(w.t.Context(), w.last)
				w.must(err)
			}
			w.must(store.Close())
			w.expect("1. B open", "2. A done", "3. C open", "b.md:1. A open")
		},
		"a cancelled sync stops between todos": func(w *world) {
			ctx, cancel := context.WithCancel(w.t.Context())
			defer cancel()
			_, err := w.try(ctx, provider.Options{Progress: func(int, int) { cancel() }}, plan("A", "B"))
			if !errors.Is(err, context.Canceled) || len(w.locks()) > 0 {
				w.t.Errorf("got %v, and the locks %q", err, w.locks())
			}
			w.expectNow("1. A open")
			w.expectActions(plan("A", "B"), "created B")
		},
		"a read gives the todos that a sync would": func(w *world) {
			w.annotate()
			w.edit(3, edit{status: done})
			w.tear(w.idOf(1), 0)
			req, before := plan("New", "C", "~ B", "A"), testkit.Snapshot(w.t, w.dir)
			want, err := w.try(w.t.Context(), provider.Options{DryRun: true}, req)
			w.must(err)
			store, err := w.provider().Open(w.t.Context(), provider.Options{DryRun: true})
			w.must(err)
			got, err := store.(interface {
				Read(context.Context, provider.List) (provider.Result, error)
			}).Read(w.t.Context(), req.List)
			w.must(errors.Join(err, store.Close()))
			if want.Changes = nil; !reflect.DeepEqual(got, want) || testkit.Snapshot(w.t, w.dir) != before {
				w.t.Errorf("it writes, or gives\n%+v\nwant\n%+v", got, want)
			}
		},
	})
}

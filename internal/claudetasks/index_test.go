//go:build unix

package claudetasks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

const (
	crowdPlans = 6
	crowdSteps = 10
)

// crowdPlan has the tasks from n*crowdSteps+1 on.
func crowdPlan(n int) provider.List {
	var steps []string
	for step := range crowdSteps {
		steps = append(steps, fmt.Sprintf("Ship piece%d of plan%d", step, n))
	}
	list := plan(steps...)
	list.ID = fmt.Sprintf("plan%d.md", n)
	return list
}

// crowded returns a list whose index vouches for the tasks of every crowdPlan.
func crowded(t *testing.T) *world {
	w := newWorld(t)
	for n := range crowdPlans {
		w.syncList(crowdPlan(n))
	}
	w.saveIndex()
	return w
}

// saveIndex waits until every file has a stamp, and then gives a sync of PLAN.md something to write.
func (w *world) saveIndex() {
	probe := filepath.Join(w.t.TempDir(), "probe")
	testkit.Write(w.t, probe, "")
	w.must(disk.Retry(w.t.Context(), time.Now().Add(time.Minute), func() (bool, error) { return disk.StatusOf(probe).StampSince(time.Now()) != 0, nil }))
	list := plan("Prepare")
	list.Items[0].Details = probe // which is new each time
	w.syncList(list)
}

func (w *world) indexPath() string { return filepath.Join(w.Dir, ".todosync", indexName) }

func (w *world) look(ctx context.Context) *store {
	s, err := w.open(ctx, provider.Options{DryRun: true})
	w.must(err)
	return s
}

// answers returns all that a store says of the crowd's plans.
func (w *world) answers(ctx context.Context) (all []any) {
	sources, err := w.look(ctx).SourcesBesides(provider.Plan, nil)
	all = append(all, sources, err)
	for n := range crowdPlans {
		list, s := crowdPlan(n), w.look(ctx)
		all = append(all, s.Fingerprint(list.Kind, list.ID), w.Shows(ctx, list.ID))
		result, err := s.Sync(ctx, provider.Request{List: list})
		source, _ := w.SourceOf(ctx, strconv.Itoa(n*crowdSteps+1))
		all = append(all, result, err, source, s.HighestID())
	}
	return all
}

func (w *world) wantSameWithoutIndex(after string) {
	w.t.Helper()
	withoutIndex := disk.WithFaults(w.t.Context(), func(_, path string) error {
		if path == w.indexPath() {
			return os.ErrNotExist
		}
		return nil
	})
	got, want := w.answers(w.t.Context()), w.answers(withoutIndex)
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			w.t.Fatalf("after %s, answer %d is\n%+v\nand without the index\n%+v", after, i, got[i], want[i])
		}
	}
}

func TestASyncReadsOnlyItsOwnPlansTasksAndThoseThatChanged(t *testing.T) {
	w := crowded(t)
	w.complete("25")
	var read []int
	ctx := disk.WithFaults(t.Context(), func(op, path string) error {
		if n := number(strings.TrimSuffix(filepath.Base(path), ".json")); op == "open" && n > 0 && n <= crowdPlans*crowdSteps {
			read = append(read, (n-1)/crowdSteps)
		}
		return nil
	})
	s := w.look(ctx)
	sources, err := s.SourcesBesides(provider.Plan, []provider.Source{{List: plan()}})
	w.must(err)
	_, err = s.Sync(ctx, provider.Request{List: crowdPlan(4)})
	w.must(err)
	if plans := slices.Compact(read); !slices.Equal(plans, []int{2, 4}) {
		t.Errorf("it read the tasks of the plans %v", plans)
	}
	if len(sources) != crowdPlans || sources[0].Todos != crowdSteps {
		t.Errorf("the sources are %+v", sources)
	}
	if isMirror := KnownMirrors(t.Context(), w.Dir); !isMirror("1") || isMirror("25") {
		t.Error("KnownMirrors does not follow the index")
	}
}

func TestASyncThatChangesNothingWritesNoIndex(t *testing.T) {
	w := crowded(t)
	w.must(os.Remove(w.indexPath()))
	if w.syncList(crowdPlan(1)); disk.Exists(w.indexPath()) {
		t.Error("it wrote one")
	}
}

func TestTheIndexChangesNoAnswer(t *testing.T) {
	anyTask := func(w *world, r *rand.Rand) string {
		tasks := w.claude.List()
		return tasks[r.IntN(len(tasks))].ID
	}
	editInPlace := func(w *world, path, old, text string) {
		info, err := os.Stat(path)
		w.must(err)
		w.must(os.WriteFile(path, []byte(strings.Replace(testkit.Read(w.t, path), old, text, 1)), 0))
		w.must(os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	changes := []struct {
		name string
		do   func(w *world, r *rand.Rand)
	}{
		{"a completion", func(w *world, r *rand.Rand) { w.complete(anyTask(w, r)) }},
		{"a deletion", func(w *world, r *rand.Rand) { w.must(w.claude.Delete(anyTask(w, r))) }},
		{"a new task", func(w *world, _ *rand.Rand) { w.create("Mine") }},
		{"an edit that keeps size and time", func(w *world, r *rand.Rand) { editInPlace(w, w.claude.Path(anyTask(w, r)), "Ship", "Send") }},
		{"a lost mark", func(w *world, r *rand.Rand) { editInPlace(w, w.claude.Path(anyTask(w, r)), markKey, "somebody") }},
		{"a torn task", func(w *world, r *rand.Rand) { w.write(anyTask(w, r)+".json", "{") }},
		{"a dropped plan", func(w *world, r *rand.Rand) {
			w.syncList(provider.List{Kind: provider.Plan, ID: crowdPlan(r.IntN(crowdPlans)).ID})
		}},
		{"a repair", func(w *world, r *rand.Rand) { w.syncList(crowdPlan(r.IntN(crowdPlans))) }},
		{"a lost history", func(w *world, r *rand.Rand) {
			s := w.look(w.t.Context())
			_ = s.histories.Folder.Remove(s.histories.Name(provider.Plan, crowdPlan(r.IntN(crowdPlans)).ID)) // it may be lost already
		}},
		{"a whole plan's deletion", func(w *world, _ *rand.Rand) {
			for n := range crowdSteps {
				_ = w.claude.Delete(strconv.Itoa(3*crowdSteps + n + 1)) // some may be gone already
			}
		}},
		{"a wrong source in the index", func(w *world, _ *rand.Rand) { editInPlace(w, w.indexPath(), "plan1.md", "plan2.md") }},
		{"a wrong count in the index", func(w *world, _ *rand.Rand) { editInPlace(w, w.indexPath(), `"Live":10`, `"Live":11`) }},
		{"a cut index", func(w *world, _ *rand.Rand) { w.must(os.Truncate(w.indexPath(), 100)) }},
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, r := crowded(t), rand.New(rand.NewPCG(seed, 0))
			for _, i := range r.Perm(len(changes)) {
				changes[i].do(w, r)
				w.wantSameWithoutIndex(changes[i].name)
				w.saveIndex()
				w.wantSameWithoutIndex(changes[i].name + " and a write")
			}
		})
	}
}

func TestACollectionAfterTheScanBringsNoUnreadTaskBack(t *testing.T) {
	w := crowded(t)
	s, err := w.open(t.Context(), provider.Options{})
	w.must(err)
	w.must(s.driver.scan())
	for _, task := range w.claude.List() {
		w.complete(task.ID)
	}
	w.must(w.claude.Collect())
	_, err = s.Sync(t.Context(), provider.Request{List: crowdPlan(3)})
	w.must(err)
	w.must(s.Close())
	w.expect()
}

func TestAFileThatWasJustWrittenIsNotIndexed(t *testing.T) {
	w := crowded(t)
	if KnownMirrors(t.Context(), w.Dir)(strconv.Itoa(crowdPlans*crowdSteps + 1)) {
		t.Error("the index vouches for a file that another write in the same instant would leave with its stamp")
	}
}

func TestVacateKeepsAListForANoteInAnUnreadTask(t *testing.T) {
	w := crowded(t)
	w.update("1", func(task *claudepeer.Task) { task.Description += "\n\nMind the cache." })
	w.syncList(provider.List{Kind: provider.Plan, ID: crowdPlan(0).ID})
	w.saveIndex()
	if isKept, err := w.Vacate(t.Context(), provider.Options{}); !isKept || err != nil {
		t.Errorf("the list is deleted, or: %v", err)
	}
}

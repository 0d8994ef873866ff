//go:build unix

package app

import (
	"path/filepath"
	"testing"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/testkit"
)

func TestARunsOwnEditOutweighsWhatItRecalls(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "PLAN.md"), "- [x] A\n")
	a, err := New(t.Context(), Config{Options: project.Options{Cwd: dir, Getenv: func(string) string { return "" }}})
	if err != nil {
		t.Fatal(err)
	}
	r := a.newRun(t.Context(), previewing)
	p := r.catalog.ByID("PLAN.md")
	p.Stamp = 1
	r.planFacts().stored[r.factAbout(p, factFinished)] = true
	if !r.catalog.IsFinished(p) || len(r.loaded) > 0 {
		t.Fatal("the plan was not recalled")
	}
	if _, err := r.editPlan(p, func(*marker.Version) ([]byte, error) { return []byte("- [ ] A\n"), nil }); err != nil || r.catalog.IsFinished(p) {
		t.Errorf("a reopened plan is finished, or: %v", err)
	}
}

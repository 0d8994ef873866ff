package claudetasks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func TestDirName(t *testing.T) {
	for list, want := range map[string]string{"my proj/é.x_1": "my-proj---x_1", "Az-09_": "Az-09_", "../up": "---up", "a🙂b": "a--b", "": ""} {
		if got := DirName(list); got != want {
			t.Errorf("%q gives %q, want %q", list, got, want)
		}
	}
}

func TestNameForTellsProjectsOfOneNameApart(t *testing.T) {
	one, two := NameFor("/a/my app"), NameFor("/b/my app")
	if one == two || !strings.HasPrefix(one, "todosync-my-app-") || DirName(one) != one || !IsOwnName(one) || len(NameFor("/"+strings.Repeat("x", 300))) > 60 {
		t.Errorf("got %q and %q", one, two)
	}
}

func TestLocate(t *testing.T) {
	named := func(list string) string { return `{"env": {"` + ListVariable + `": "` + list + `"}}` }
	for name, c := range map[string]struct {
		local, shared, inherited string
		// variables lists those that are set, each to a folder of its own name.
		variables, want string
	}{
		"local settings first":       {named("a b"), named("b"), "c", "HOME", "HOME/.claude/tasks/a-b"},
		"shared settings next":       {"{", named("b"), "c", "HOME", "HOME/.claude/tasks/b"},
		"settings with a BOM":        {"\ufeff" + named("a"), "", "", "HOME", "HOME/.claude/tasks/a"},
		"the environment last":       {`{"env": {"` + ListVariable + `": 1}}`, "", "c", "USERPROFILE", "USERPROFILE/.claude/tasks/c"},
		"a configured directory":     {named("a"), "", "", "HOME CLAUDE_CONFIG_DIR", "CLAUDE_CONFIG_DIR/tasks/a"},
		"no name":                    {"", "", "", "HOME", "no task list is named for Claude Code here"},
		"another project's own name": {"", "", NameFor("/other"), "HOME", "no task list is named for Claude Code here"},
		"no home":                    {named("a"), "", "", "", "Claude Code's directory is unknown"},
	} {
		root := disk.Resolve(t.TempDir())
		testkit.Write(t, filepath.Join(root, LocalSettings), c.local)
		testkit.Write(t, filepath.Join(root, SharedSettings), c.shared)
		env := map[string]string{ListVariable: c.inherited}
		for variable := range strings.FieldsSeq(c.variables) {
			env[variable] = filepath.Join(root, variable)
		}
		p, err := Locate(t.Context(), root, func(key string) string { return env[key] })
		if err == nil && p != (Provider{Dir: filepath.Join(root, c.want), Root: root}) || err != nil && (err.Error() != c.want || problem.HintOf(err) == "") {
			t.Errorf("%s: got %+v, %v; want %s", name, p, err, c.want)
		}
	}
}

func TestAListHoldsThePlansOfOneProject(t *testing.T) {
	env := map[string]string{ListVariable: "team", "HOME": t.TempDir()}
	locate := func(root string) (Provider, error) {
		return Locate(t.Context(), root, func(key string) string { return env[key] })
	}
	first, second := disk.Resolve(t.TempDir()), disk.Resolve(t.TempDir())
	w := newWorld(t)
	w.Provider, _ = locate(first)
	w.sync("A")
	_, err := locate(first)
	w.must(err)
	if _, err := locate(second); err == nil || !strings.HasSuffix(err.Error(), `"team" holds the plans of `+first) {
		t.Errorf("got %v", err)
	}
	w.must(os.Remove(first))
	w.Provider, err = locate(second)
	w.must(err)
	if w.sync("A"); ProjectOf(t.Context(), w.Dir) != second {
		t.Error("the list of a project that is gone is not taken over")
	}
}

func TestSourceOf(t *testing.T) {
	w := finished(t)
	w.sync("A", "B", "C")
	w.create("Mine")
	noTasks := plan("x A")
	noTasks.ID = "finished.md"
	w.syncList(noTasks)
	before := testkit.Snapshot(t, w.Dir)
	for id, want := range map[string]string{"1": "PLAN.md", "3": "PLAN.md", "4": "", "5": "", "": "", "../3": ""} {
		if got, err := w.SourceOf(t.Context(), id); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", id, got, err, want)
		}
	}
	if testkit.Snapshot(t, w.Dir) != before {
		t.Error("something was written")
	}
	w.write("5.json", "[]")
	if _, err := w.SourceOf(t.Context(), "3"); !errors.Is(err, errUnknownShape) {
		t.Errorf("got %v", err)
	}
}

func TestVacate(t *testing.T) {
	const hidden = "#1 1. A completed hidden"
	for name, c := range map[string]struct {
		prepare func(*world)
		want    []string // nil if the list is deleted
	}{
		"nothing of the model's": {func(w *world) { w.complete("1") }, nil},
		"a task of the model's":  {func(w *world) { w.create("Mine") }, []string{hidden, "#2 Mine pending"}},
		"a note":                 {func(w *world) { w.update("1", func(t *claudepeer.Task) { t.Description = "Mine" }) }, []string{hidden}},
		"a torn file":            {func(w *world) { w.write("2.json", "{") }, []string{hidden}},
		"a name of the user's": {func(w *world) {
			dir := filepath.Join(filepath.Dir(w.Dir), "team")
			w.must(os.Rename(w.Dir, dir))
			w.Dir, w.claude = dir, claudepeer.Dir(dir)
		}, []string{hidden}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sync("A")
			c.prepare(w)
			before := testkit.Snapshot(t, w.Dir)
			for _, isDryRun := range []bool{true, false} {
				if testkit.Snapshot(t, w.Dir) != before {
					t.Error("a dry run writes")
				}
				if isKept, err := w.Vacate(t.Context(), provider.Options{DryRun: isDryRun}); err != nil || isKept != (c.want != nil) {
					t.Errorf("got %v, %v", isKept, err)
				}
			}
			w.expect(c.want...)
			if disk.Exists(w.Dir) != (c.want != nil) || ProjectOf(t.Context(), w.Dir) != "" {
				t.Error("the list is left, or still names the project")
			}
		})
	}
}

func TestVacateKeepsATaskThatIsMadeMeanwhile(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	if isKept, err := w.Vacate(w.before(1, w.claude.LockPath("1"), func() { w.create("Mine") }), provider.Options{}); err != nil || !isKept {
		t.Errorf("got %v, %v", isKept, err)
	}
	w.expect("#1 1. A completed hidden", "#2 Mine pending")
}

func TestVacateLeavesAListOfAnotherShapeAlone(t *testing.T) {
	for _, shape := range unknownShapes {
		w := newWorld(t)
		w.sync()
		w.write(shape[0], shape[1])
		before := testkit.Snapshot(t, w.Dir)
		isKept, err := w.Vacate(t.Context(), provider.Options{})
		if !isKept || !errors.Is(err, errUnknownShape) || testkit.Snapshot(t, w.Dir) != before {
			t.Errorf("%s: got %v, %v", shape[2], isKept, err)
		}
	}
}

package claudetasks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/conformance/claudepeer"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func TestTheNextID(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"an empty list":       {nil, "1"},
		"after the highest":   {map[string]string{"2.json": written, "10.json": written}, "11"},
		"an unreadable file":  {map[string]string{"7.json": ""}, "8"},
		"a higher mark":       {map[string]string{"2.json": written, ".highwatermark": "9"}, "10"},
		"a lower mark":        {map[string]string{"2.json": written, ".highwatermark": "1\r\n"}, "3"},
		"a mark being raised": {map[string]string{".highwatermark": ""}, "1"},
		"a mark of zero":      {map[string]string{".highwatermark": "0"}, "1"},
		"ignored names":       {map[string]string{"abc.json": "{}", ".tmp.json": written, "29.json.tmp": written, "sub/5.json": written, ".lock": ""}, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for name, content := range c.files {
				w.write(name, content)
			}
			if got := w.sync("A").Todos[0].ID; got != c.want || w.get(got).Subject != "1. A" {
				t.Errorf("got %q, want %q", got, c.want)
			}
			mark, err := os.ReadFile(filepath.Join(w.Dir, ".highwatermark"))
			if want, exists := c.files[".highwatermark"]; string(mark) != want || exists != (err == nil) {
				t.Errorf("a creation wrote the mark %q", mark)
			}
		})
	}
}

func TestIDsThatAreTakenAfterTheScan(t *testing.T) {
	w := newWorld(t)
	_, err := w.try(w.before(2, w.claude.LockPath(""), func() {
		w.must(w.claude.Delete(w.create("Deleted")))
		w.create("Mine")
	}), provider.Options{}, plan("A", "B"))
	w.must(err)
	w.expect("#1 1. A pending", "#3 Mine pending", "#4 2. B pending")
}

func TestNoIDIsGivenThatCannotBeReadBack(t *testing.T) {
	w := newWorld(t)
	w.write(".highwatermark", "1073741823")
	if _, err := w.try(t.Context(), provider.Options{}, plan("A")); !errors.Is(err, errUnknownShape) {
		t.Errorf("got %v", err)
	}
	w.expect()
}

func TestALockIsTakenOverOnlyOnceItHasExpired(t *testing.T) {
	for age, want := range map[time.Duration]string{-time.Hour: "skipped A, skipped B, skipped C", 12 * time.Second: "completed A, created B, created C"} {
		w := newWorld(t)
		w.sync("A")
		for _, id := range []string{"", "1"} {
			w.must(os.Mkdir(w.claude.LockPath(id), 0o777))
			w.must(os.Chtimes(w.claude.LockPath(id), time.Time{}, time.Now().Add(-age)))
		}
		got := actions(w.syncList(plan("x A", "B", "C")))
		if locks, _ := filepath.Glob(filepath.Join(w.Dir, "*.lock")); got != want || len(locks) != 2 && age < 0 || len(locks) != 0 && age > 0 {
			t.Errorf("at the age of %v: got %q and the locks %q", age, got, locks)
		}
	}
}

func TestNewTasksKeepTheirOrderBehindTheListsLock(t *testing.T) {
	w := newWorld(t)
	w.sync()
	unlock, err := w.claude.Lock("")
	w.must(err)
	_, err = w.try(w.before(2, w.claude.LockPath(""), func() { w.must(unlock()) }), provider.Options{LockWait: time.Minute}, plan("A", "B"))
	w.must(err)
	w.expect("#1 1. A pending", "#2 2. B pending")
}

func changed(old, to string) string { return strings.Replace(written, old, to, 1) }

// unknownShapes holds a file, its content, and the end of the message about it.
var unknownShapes = [][3]string{
	{"2.json", changed(`"in_progress"`, `"blocked"`), `2.json has the status "blocked"`},
	{"2.json", changed(`"2"`, `2`), "2.json has a JSON number in id"},
	{"2.json", changed(`"subject"`, `"title"`), "2.json has no subject"},
	{"2.json", changed(`"description"`, `"Description"`), "2.json has no description"},
	{"2.json", changed(`"blocks": [],`, ``), "2.json has no blocks"},
	{"2.json", changed(`[]`, `null`), "2.json has null for blocks"},
	{"2.json", changed(`"bob"`, `null`), "2.json has null for owner"},
	{"2.json", changed(`"1"`, `1`), "2.json has a JSON number in blockedBy"},
	{"2.json", changed(`"bob"`, `{}`), "2.json has a JSON object in owner"},
	{"2.json", "[" + written + "]", "2.json holds no object"},
	{"2.json", "null", "2.json has no id"},
	{"tasks.json", "[" + written + "]", "tasks.json holds a task, and its name is no number"},
	{"02.json", written, "02.json holds a task, and its name is no number"},
	{"a.json", inUTF16("\ufeff"+written, 1), "a.json holds a task, and its name is no number"},
	{".highwatermark", `{"id": 2}`, ".highwatermark holds no number"},
	{".highwatermark", "-1", ".highwatermark holds no number"},
	{".highwatermark", strings.Repeat("x", 100), ".highwatermark holds no number"},
	{".highwatermark/2", "", ".highwatermark holds no number"},
}

func TestAListOfAnotherShapeIsLeftAlone(t *testing.T) {
	for _, shape := range unknownShapes {
		for _, wasMirrored := range []bool{false, true} {
			w := newWorld(t)
			if wasMirrored {
				w.sync("A")
			}
			w.write(shape[0], shape[1])
			before := testkit.Snapshot(t, w.Dir)
			for _, isDryRun := range []bool{false, true} {
				result, err := w.try(t.Context(), provider.Options{DryRun: isDryRun}, plan("x A", "B"))
				want := "Claude Code's task list " + w.Dir + " is left alone, since its format is not the known one: " + shape[2]
				if err == nil || err.Error() != want || problem.HintOf(err) == "" || len(result.Warnings) > 0 {
					t.Errorf("got %v and %v, want %s", err, result.Warnings, shape[2])
				}
			}
			if testkit.Snapshot(t, w.Dir) != before {
				t.Errorf("%s: something was written", shape[2])
			}
		}
	}
}

func TestAListOfAnotherShapeStillNamesItsPlans(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	w.write("2.json", "[]")
	s, err := w.Open(t.Context(), provider.Options{DryRun: true})
	w.must(err)
	if sources, err := s.Sources(t.Context(), provider.Plan); err != nil || len(sources) != 1 || sources[0].List.ID != "PLAN.md" {
		t.Errorf("got %+v, %v", sources, err)
	}
	if _, err := s.Examine(t.Context(), false); !errors.Is(err, errUnknownShape) {
		t.Errorf("an examination gives %v", err)
	}
}

func TestATornTaskThatNamesThePlanHoldsCreationBack(t *testing.T) {
	for source, want := range map[string]string{"PLAN.md": "skipped B", "b.md": "created B"} {
		w := newWorld(t)
		w.sync("A")
		w.write("2.json", `{"metadata": {"todosync": {"source": "`+source+`", "nu`)
		if got := actions(w.syncList(plan("A", "B"))); got != want {
			t.Errorf("with a torn task of %s: got %q, want %q", source, got, want)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	t.Run("a huge step is cut", func(t *testing.T) {
		w, list := newWorld(t), plan(strings.Repeat(`"`, maxTaskSize))
		list.Items[0].Details = strings.Repeat("🙂", maxTaskSize)
		w.syncList(list)
		if task := w.get("1"); len([]rune(task.Subject)) > 200 || len([]rune(task.Description)) > 31_000 || !strings.HasSuffix(task.Description, "…"+footer) {
			t.Errorf("the subject has %d bytes, and the description %d", len(task.Subject), len(task.Description))
		}
	})
	for name, excess := range map[string]int{"a task over the limit is skipped": 1, "a task that would grow over the limit is skipped": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sync("A")
			note := strings.Repeat("n", maxTaskSize-len(w.read("1"))+excess)
			w.update("1", func(t *claudepeer.Task) { t.Description += note })
			before := w.read("1")
			result := w.syncList(plan("x A", "B"))
			if actions(result) != "skipped A, created B" || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "over the limit") || w.read("1") != before {
				t.Errorf("got %q, %+v", actions(result), result.Warnings)
			}
		})
	}
}

func TestARewriteKeepsPermissions(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	w.must(os.Chmod(w.claude.Path("1"), 0o600))
	before, err := os.Stat(w.claude.Path("1"))
	w.must(err)
	w.sync("x A")
	if after, err := os.Stat(w.claude.Path("1")); err != nil || after.Mode() != before.Mode() {
		t.Errorf("got %v, %v", after, err)
	}
}

func TestALinkInATasksPlaceIsSkipped(t *testing.T) {
	w := newWorld(t)
	w.sync("A")
	target := filepath.Join(t.TempDir(), "task")
	w.must(os.Rename(w.claude.Path("1"), target))
	if err := os.Symlink(target, w.claude.Path("1")); err != nil {
		t.Skip(err)
	}
	if got := actions(w.syncList(plan("x A"))); got != "skipped A" {
		t.Errorf("got %q", got)
	}
}

func TestAnExaminationPassesOverATaskThatIsBeingWritten(t *testing.T) {
	w := newWorld(t)
	w.write("1.json", "")
	w.write("2.json", "")
	w.must(os.Mkdir(w.claude.LockPath("1"), 0o777))
	s, err := w.Open(t.Context(), provider.Options{DryRun: true})
	w.must(err)
	if findings, err := s.Examine(t.Context(), false); err != nil || len(findings) != 1 || findings[0].File != w.claude.Path("2") {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestTheFingerprintFollowsOnlyTheSourcesTasks(t *testing.T) {
	w := newWorld(t)
	fingerprint := func() uint64 {
		s, err := w.open(t.Context(), provider.Options{DryRun: true})
		w.must(err)
		return s.Fingerprint(provider.Plan, "PLAN.md")
	}
	never := fingerprint()
	w.sync("A")
	first := fingerprint()
	w.create("Mine")
	beside := fingerprint()
	w.complete("1")
	if completed := fingerprint(); never != 0 || beside != first || first != 0 && completed == first {
		t.Errorf("got %d, %d, %d and %d", never, first, beside, completed)
	}
}

package app_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func filesUnder(t *testing.T, dir string) (names []string) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// collectAfter lets time pass, and makes a call that writes and leaves the plan as it was.
func (s *scene) collectAfter(wait time.Duration) {
	s.now = s.now.Add(wait)
	for _, becomes := range []provider.State{provider.Done, provider.Open} {
		s.handle(app.Event{Steps: &app.StepRequest{Becomes: becomes, Steps: []string{"PLAN.md:2"}}})
	}
}

// deleteClosedTodos does what pi's collector does.
func (s *scene) deleteClosedTodos() {
	todos, _ := filepath.Glob(s.path(".pi/todos/*.md"))
	for _, todo := range todos {
		if !strings.Contains(testkit.Read(s.t, todo), `"status": "open"`) {
			s.must(os.Remove(todo))
		}
	}
}

func TestNoStoreKeepsWhatIsGone(t *testing.T) {
	s := newScene(t)
	s.addTask("kept", "")
	s.handle(s.turn("kept", "[DONE:1]"))
	s.handle(s.turn("kept", "Once more"))
	s.deleteClosedTodos()
	s.collectAfter(0)
	before := filesUnder(t, s.path(".pi"))

	for i := range 5 {
		id := fmt.Sprint("gone", i)
		plan := ".pi/plans/" + id + ".md"
		input, err := app.ReadInput(t.Context(), strings.NewReader("- [ ] Paint "+id+"\n- [ ] Dry\n"), "standard input", "")
		s.must(err)
		s.handle(app.Event{Mirror: &app.MirrorRequest{Selection: app.Selection{Names: []string{"-"}, Stdin: input}, SaveAs: id}})
		_, err = s.app().Claim(t.Context(), app.ClaimRequest{StepRequest: app.StepRequest{Steps: []string{id + ":2"}}})
		s.must(err)
		s.addTask(id, "")
		s.piTurn(id)
		ev := s.turn("claude-"+id, "[DONE:"+id+":1]")
		ev.Session.CanTell, ev.Session.Briefing = true, app.BriefAlways
		s.handle(ev)
		for _, folder := range []string{"approvals", "list-names", "shared-lists", "lags", "queue"} {
			s.write(state.Dir+"/"+folder+"/"+id, "{}")
		}
		s.forget(app.ForgetRequest{Names: []string{plan}})
		s.remove(plan, id+".jsonl", "claude-"+id+".jsonl")
	}
	s.write(state.Dir+"/executing", fmt.Sprintf(`{"version": 1, "record": {"gone.md": %q}}`, s.path("gone.jsonl")))
	s.now = s.now.Add(10 * day)
	s.touch(tasklist.Dir + "/kept.json")
	s.forget(app.ForgetRequest{Stale: 5 * day})
	s.deleteClosedTodos()
	s.collectAfter(90 * day)

	added := slices.DeleteFunc(filesUnder(t, s.path(".pi")), func(name string) bool { return slices.Contains(before, name) })
	// A store that is one file stays, and must not mention them.
	for _, name := range added {
		if content := testkit.Read(t, s.path(".pi/"+name)); path.Dir(name) != "todosync/state" || strings.Contains(content, "gone") {
			t.Errorf("%s is left: %s", name, content)
		}
	}
}

func TestCollectionCausesNoTick(t *testing.T) {
	const edited = "- [ ] Linter\n- [ ] Schema\n- [ ] Router\n"
	s := newScene(t)
	s.handle(s.turn("s1", "Hello"))
	s.write("PLAN.md", edited)
	s.handle(app.Event{Mirror: &app.MirrorRequest{}})
	s.collectAfter(200 * day)
	s.collectAfter(200 * day)

	// The session can mean the schema, which it saw, or the linter.
	s.handle(s.turn("s1", "[DONE:1]"))
	if plan := testkit.Read(t, s.path("PLAN.md")); plan != edited || len(s.log(true)) != 1 {
		t.Errorf("%d markers wait, and the plan is\n%s", len(s.log(true)), plan)
	}
}

func TestAMissingPlanThatStillCountsIsNotCollected(t *testing.T) {
	s := newScene(t)
	s.write("old.md", "- [x] Paint\n")
	s.handle(app.Event{Mirror: &app.MirrorRequest{Selection: app.Selection{Names: []string{"old.md", "PLAN.md"}}}})
	s.remove("old.md")
	s.deleteClosedTodos()
	s.collectAfter(100 * day)
	if _, err := s.app().ShowPlan(t.Context(), ""); err == nil {
		t.Error("the collection made another plan current")
	}

	s.handle(app.Event{Mirror: &app.MirrorRequest{Selection: app.Selection{Names: []string{"PLAN.md"}}}})
	s.collectAfter(2 * day)
	if snapshot, err := s.app().Status(t.Context(), app.Selection{}); err != nil || len(snapshot.Warnings) > 0 {
		t.Errorf("after it has made way: %v, %v", err, snapshot.Warnings)
	}
}

func TestATickCanBeUndoneAfterItsVersionIsCollected(t *testing.T) {
	s := newScene(t)
	s.handle(s.turn("s1", "[DONE:1]"))
	s.write("PLAN.md", "- [x] Schema\n- [ ] Router\n- [ ] Docs\n")
	s.handle(app.Event{Mirror: &app.MirrorRequest{}})
	s.remove("s1.jsonl")
	s.collectAfter(31 * day)
	if versions := filesUnder(t, s.path(state.Dir+"/versions-1")); len(versions) != 1 {
		t.Errorf("versions: %q", versions)
	}
	entries := s.log(false)
	_, _, err := s.app().Undo(t.Context(), entries[len(entries)-1].ID)
	if plan := testkit.Read(t, s.path("PLAN.md")); err != nil || !strings.HasPrefix(plan, "- [ ] Schema") {
		t.Errorf("%v: %s", err, plan)
	}
}

func TestAListIsCollectedOnlyIfNothingNeedsIt(t *testing.T) {
	s := newScene(t)
	for name, fields := range map[string]string{"gone": "", "noted": `, "note": "Mind the gap"`, "resumable": "", "mirrored": ""} {
		s.addTask(name, fields)
		s.piTurn(name)
	}
	s.addTask("of-no-session", "")
	s.remove("gone.jsonl", "noted.jsonl", "mirrored.jsonl")
	s.now = s.now.Add(time.Hour)
	s.forget(app.ForgetRequest{Stale: time.Minute})
	s.addTask("mirrored", "")
	s.collectAfter(100 * day)
	if names, _ := s.app().Lists().Names(t.Context()); !slices.Equal(names, []string{"mirrored", "noted", "of-no-session", "resumable"}) {
		t.Errorf("lists: %q", names)
	}
}

func TestTheUsersCacheIsCollected(t *testing.T) {
	s := newScene(t)
	s.collectAfter(0)
	cache, err := os.UserCacheDir()
	s.must(err)
	for _, isGone := range []bool{true, false} {
		bare := &scene{t: t, dir: t.TempDir(), now: s.now}
		bare.write("PLAN.md", "- [ ] Schema\n- [ ] Router\n")
		if bare.collectAfter(0); isGone {
			bare.remove(".")
		}
	}
	for _, folder := range []string{"reported", "reminded", "reading", "opencode-1"} {
		s.must(state.OpenUser(t.Context()).Write(folder+"/old", nil))
	}
	left := func() string {
		projects, _ := filepath.Glob(filepath.Join(cache, "todosync/*/state"))
		records, _ := filepath.Glob(filepath.Join(cache, "todosync/hooks/*/old"))
		return fmt.Sprintf("%d projects, %d records", len(projects), len(records))
	}
	if s.collectAfter(80 * day); left() != "2 projects, 4 records" {
		t.Errorf("after 80 days: %s", left())
	}
	if s.collectAfter(20 * day); left() != "1 projects, 0 records" {
		t.Errorf("after 100 days: %s", left())
	}
}

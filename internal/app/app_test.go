package app_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

const day = 24 * time.Hour

// A scene is a project with a clock of its own, which moves on at every look.
type scene struct {
	t   *testing.T
	dir string
	now time.Time
	env map[string]string
}

func newScene(t *testing.T) *scene {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "TMPDIR"} { // a collection reaches these
		t.Setenv(name, t.TempDir())
	}
	s := &scene{t: t, dir: t.TempDir(), now: time.Now()}
	s.write(".pi/todos/settings.json", "{}")
	s.write("PLAN.md", "- [ ] Schema\n- [ ] Router\n")
	return s
}

func (s *scene) write(name, content string) { testkit.Write(s.t, filepath.Join(s.dir, name), content) }

func (s *scene) app() *app.App {
	a, err := app.New(s.t.Context(), app.Config{
		Options: project.Options{Cwd: s.dir, Getenv: func(name string) string { return s.env[name] }},
		Now:     func() time.Time { s.now = s.now.Add(time.Millisecond); return s.now },
	})
	s.must(err)
	return a
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) handle(ev app.Event) *view.Snapshot {
	s.t.Helper()
	snapshot, err := s.app().Handle(s.t.Context(), ev)
	s.must(err)
	return snapshot
}

// turn returns the event at the end of a turn in which a session has said something.
func (s *scene) turn(session, said string) app.Event {
	path := filepath.Join(s.dir, session+".jsonl")
	earlier, _ := os.ReadFile(path)
	s.write(session+".jsonl", string(earlier)+strings.Replace(agenttest.ClaudeUser("Go"), "s1", session, 1)+agenttest.ClaudeSays(said))
	read, err := s.app().ReadSession(s.t.Context(), path, transcript.Options{})
	s.must(err)
	return app.Event{Unattended: true, Plans: app.PlansInUseOrDefault, Session: &app.SessionEvent{Read: read, Path: path, Moment: app.AtTurnEnd}}
}

func (s *scene) log(onlyWaiting bool) []view.Entry {
	entries, err := s.app().Log(s.t.Context(), "", onlyWaiting)
	s.must(err)
	return entries
}

func TestAWaitEnds(t *testing.T) {
	for name, test := range map[string]struct {
		then  func(*scene)
		waits int
	}{
		"not after six days": {func(s *scene) { s.now = s.now.Add(6 * day) }, 1},
		"after a week":       {func(s *scene) { s.now = s.now.Add(7*day + time.Minute) }, 0},
		"at a tick by hand":  {func(s *scene) { s.write("PLAN.md", "- [x] Router\n- [ ] Linter\n- [ ] Schema\n") }, 0},
		"not at another step's tick": {func(s *scene) {
			s.handle(app.Event{Steps: &app.StepRequest{Becomes: provider.Done, Steps: []string{"1"}}})
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.handle(s.turn("s1", "Hello"))
			s.write("PLAN.md", "- [ ] Linter\n- [ ] Schema\n- [ ] Router\n")
			s.handle(s.turn("s1", "[DONE:2]"))
			test.then(s)
			if len(s.log(true)) != test.waits {
				t.Errorf("waiting: %+v", s.log(true))
			}
		})
	}
}

// handleUntil fails every file operation of a call from one on, as a kill would, and reports whether the call got that far.
func (s *scene) handleUntil(at int, ev app.Event) (reached bool) {
	count := 0
	dying := disk.WithFaults(s.t.Context(), func(string, string) error {
		if count++; count >= at {
			return syscall.EIO
		}
		return nil
	})
	_, _ = s.app().Handle(dying, ev)
	locks, _ := filepath.Glob(filepath.Join(s.dir, ".pi/todos/*.lock"))
	for _, lock := range locks { // time passes, so that nobody waits for an empty lock to fill
		s.must(os.Chtimes(lock, time.Time{}, time.Now().Add(-time.Minute)))
	}
	return count >= at
}

func TestAKilledCallLeavesAMovedPlanCurrent(t *testing.T) {
	for at, reached := 1, true; reached; at++ {
		s := newScene(t)
		_, _, err := s.app().Use(t.Context(), "PLAN.md")
		s.must(err)
		s.must(os.Rename(filepath.Join(s.dir, "PLAN.md"), filepath.Join(s.dir, "moved.md")))
		reached = s.handleUntil(at, s.turn("s1", "Hello"))
		s.handle(s.turn("s2", "[DONE:2]"))
		todos, _ := filepath.Glob(filepath.Join(s.dir, ".pi/todos/*.md"))
		if plan := testkit.Read(t, filepath.Join(s.dir, "moved.md")); plan != "- [ ] Schema\n- [x] Router\n" || len(todos) != 2 {
			t.Fatalf("after a kill at %d there are %d todos, and the plan is\n%s", at, len(todos), plan)
		}
	}
}

// Wherever a call dies, the next one ticks each reported step once, and no other.
func TestAKilledCallChangesNoMeaning(t *testing.T) {
	for at, reached := 1, true; reached; at++ {
		s := newScene(t)
		s.handle(s.turn("s1", "Hello"))
		s.write("other.md", "- [ ] Paint\n- [ ] Dry\n")
		reached = s.handleUntil(at, s.turn("s1", "[DONE:1]\n[DONE:other.md:1]"))
		s.handle(s.turn("s1", "[DONE:2]"))

		var ticks []string
		for _, e := range slices.Backward(s.log(false)) {
			if e.Action != journal.Ticked {
				t.Fatalf("after a kill at %d: %+v", at, e)
			}
			ticks = append(ticks, e.Text)
		}
		plans := testkit.Read(t, filepath.Join(s.dir, "PLAN.md")) + testkit.Read(t, filepath.Join(s.dir, "other.md"))
		if !slices.Equal(ticks, []string{"Schema", "Paint", "Dry"}) || plans != "- [x] Schema\n- [ ] Router\n- [x] Paint\n- [x] Dry\n" {
			t.Fatalf("after a kill at %d the journal has %q, and the plans are\n%s", at, ticks, plans)
		}
	}
}

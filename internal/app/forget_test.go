package app_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
)

func (s *scene) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scene) remove(names ...string) {
	for _, name := range names {
		s.must(os.RemoveAll(s.path(name)))
	}
}

// touch gives the files at or under a path the time of the scene's clock.
func (s *scene) touch(name string) {
	s.must(filepath.WalkDir(s.path(name), func(file string, _ fs.DirEntry, err error) error {
		s.must(err)
		return os.Chtimes(file, s.now, s.now)
	}))
}

// piTurn ends a turn of a pi session that has one task, and the list that todosync keeps if there is one.
func (s *scene) piTurn(id string) *view.Snapshot {
	s.write(id+".jsonl", strings.Replace(agenttest.PiChain(agenttest.PiList("Task of "+id)), "s1", id, 1))
	read, err := s.app().ReadSession(s.t.Context(), s.path(id+".jsonl"), transcript.Options{})
	s.must(err)
	return s.handle(app.Event{Unattended: true, Session: &app.SessionEvent{Read: read, Path: s.path(id + ".jsonl"), Moment: app.AtTurnEnd, List: id}})
}

func (s *scene) addTask(list, fields string) {
	call, err := tasklist.ParseCall([]byte(`{"action": "create", "subject": "Sweep"` + fields + "}"))
	s.must(err)
	_, _, err = s.app().ApplyTask(s.t.Context(), list, call)
	s.must(err)
}

func namesIn(snapshot *view.Snapshot) string {
	var names []string
	for _, source := range snapshot.Sources {
		names = append(names, string(source.List.Kind)+" "+source.List.ID)
	}
	return strings.Join(names, ", ")
}

func (s *scene) forget(req app.ForgetRequest) string {
	s.t.Helper()
	snapshot, err := s.app().Forget(s.t.Context(), req)
	s.must(err)
	return namesIn(snapshot)
}

func (s *scene) status() string {
	snapshot, err := s.app().Status(s.t.Context(), app.Selection{})
	s.must(err)
	return namesIn(snapshot)
}

func (s *scene) addNote(todo string) {
	s.write(todo, testkit.Read(s.t, s.path(todo))+"\nMind the gap.\n")
}

func todoOf(snapshot *view.Snapshot) string {
	return ".pi/todos/" + snapshot.Sources[0].Todos[0].ID + ".md"
}

func TestWhatIsStale(t *testing.T) {
	const spares = ".pi/todos/.todosync"
	for name, test := range map[string]struct {
		// then happens 40 days after the session's last turn.
		then    func(s *scene, todo string)
		isStale bool
	}{
		"a session that has been quiet": {func(*scene, string) {}, true},
		"not one that still writes":     {func(s *scene, _ string) { s.touch("s.jsonl") }, false},
		"not the caller's own":          {func(s *scene, _ string) { s.env = map[string]string{"PI_SESSION_ID": "s"} }, false},
		"not one with a new note":       {func(s *scene, todo string) { s.addNote(todo); s.touch(todo) }, false},
		"one with an old note":          {func(s *scene, todo string) { s.addNote(todo) }, true},
		"one that was mirrored late":    {func(s *scene, _ string) { s.touch(".pi") }, true},

		"one whose transcript is gone":          {func(s *scene, _ string) { s.remove("s.jsonl") }, true},
		"not if its todo has changed since":     {func(s *scene, todo string) { s.remove("s.jsonl"); s.touch(todo) }, false},
		"not if a hook has recorded it since":   {func(s *scene, _ string) { s.remove("s.jsonl"); s.touch(state.Dir) }, false},
		"a quiet one after a loss of state":     {func(s *scene, _ string) { s.remove(state.Dir) }, true},
		"not a live one after a loss of state":  {func(s *scene, _ string) { s.remove(state.Dir); s.touch("s.jsonl") }, false},
		"none just after all memories are lost": {func(s *scene, _ string) { s.loseAll(spares); s.touch(spares) }, false},
		"a quiet one long after that":           {func(s *scene, _ string) { s.loseAll(spares) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			todo := todoOf(s.piTurn("s"))
			s.now = s.now.Add(40 * day)
			test.then(s, todo)
			if got := s.forget(app.ForgetRequest{Stale: 30 * day}); (got == "session s") != test.isStale {
				t.Errorf("forgot %q", got)
			}
			if isOpen := strings.Contains(testkit.Read(t, s.path(todo)), `"status": "open"`); isOpen == test.isStale {
				t.Errorf("its todo is open: %v", isOpen)
			}
		})
	}
}

// loseAll removes the state and its spares, and has a command make their folders again.
func (s *scene) loseAll(spares string) {
	s.remove(state.Dir, spares)
	s.handle(app.Event{Mirror: &app.MirrorRequest{}})
}

func TestAListLivesAsLongAsItsSession(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"live", "dead", "edited"} {
		s.addTask(name, "")
		ev := s.turn(name, "Hello")
		ev.Session.List = name
		s.handle(ev)
	}
	s.now = s.now.Add(40 * day)
	s.touch("live.jsonl")
	s.touch(tasklist.Dir + "/edited.json")
	if got := s.forget(app.ForgetRequest{Stale: 30 * day}); got != "list dead" {
		t.Errorf("forgot %q", got)
	}
}

func TestOnlyWhatWasNamedStaysForgottenWhenItIsResumed(t *testing.T) {
	s := newScene(t)
	s.remove("PLAN.md")
	s.addTask("stale", "")
	s.piTurn("named")
	todo := todoOf(s.piTurn("stale"))
	s.addNote(todo)
	s.forget(app.ForgetRequest{Names: []string{"named"}})
	s.now = s.now.Add(40 * day)
	s.forget(app.ForgetRequest{Stale: 30 * day})
	if got := s.status() + s.forget(app.ForgetRequest{Stale: 30 * day}); got != "" {
		t.Errorf("still there: %s", got)
	}

	s.remove(state.Dir)
	s.piTurn("named")
	back := s.piTurn("stale")
	if got := s.status(); got != "session stale, list stale" {
		t.Errorf("after both were resumed: %s", got)
	}
	if got := back.Sources[0].Todos[0]; todoOf(back) != todo || got.Closed || got.Notes != "Mind the gap." {
		t.Errorf("%s came back as %+v", todo, got)
	}
}

func TestForgettingACrowdScansOnceAndReadsNoTranscript(t *testing.T) {
	operations := func(sessions int) int {
		s := newScene(t)
		for i := range sessions {
			s.piTurn(fmt.Sprint("s", i))
		}
		s.now = s.now.Add(40 * day)
		count := 0
		counting := disk.WithFaults(t.Context(), func(_, file string) error {
			if strings.HasSuffix(file, ".jsonl") && !strings.Contains(file, state.Dir) {
				t.Errorf("%s was read", file)
			}
			count++
			return nil
		})
		snapshot, err := s.app().Forget(counting, app.ForgetRequest{Stale: 30 * day})
		if s.must(err); slices.ContainsFunc(snapshot.Sources, func(s *view.Source) bool { return len(s.Changes) != 1 }) || len(snapshot.Sources) != sessions {
			t.Errorf("forgot %s", namesIn(snapshot))
		}
		return count
	}
	if few, many := operations(10), operations(40); many > 4*few {
		t.Errorf("10 sessions take %d file operations, and 40 take %d", few, many)
	}
}

//go:build unix

package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// There are enough todos for pi-todos to keep an index, without which nothing is reused.
const crowdPlans, crowdSteps, crowdSessions = 12, 20, 3

// A crowd is a large project with a watch on its board.
type crowd struct {
	*scene
	// side is another work tree.
	side   *scene
	random *rand.Rand
	// ahead is how far the readers' clock is put forward.
	ahead  atomic.Int64
	shown  atomic.Pointer[[]string]
	reused atomic.Int64
	// stale counts the stale sources of the newest board.
	stale atomic.Int64
}

func newCrowd(t *testing.T, seed uint64, withClaude bool) *crowd {
	c := &crowd{scene: newScene(t), random: rand.New(rand.NewPCG(seed, 0))}
	c.env = map[string]string{"HOME": os.Getenv("HOME")}
	if withClaude {
		c.write(".pi/todosync.json", `{"todoProvider": "auto,claude-tasks"}`)
		c.write(".claude/settings.json", `{"env": {"CLAUDE_CODE_TASK_LIST_ID": "team"}}`)
		_, err := c.app().StartSecondaries(t.Context())
		c.must(err)
	}
	var names []string
	for n := range crowdPlans {
		names = append(names, fmt.Sprintf("p%d.md", n))
		var plan strings.Builder
		for step := range crowdSteps {
			fmt.Fprintf(&plan, "- [ ] Part %d of plan %d\n", step, n)
		}
		c.write(names[n], plan.String())
	}
	for n := range crowdSessions {
		names = append(names, c.writeSession(n))
	}
	c.side = &scene{t: t, dir: filepath.Join(t.TempDir(), "side"), env: c.env}
	git := exec.Command("sh", "-ec", `git init -q; git add *.md; git commit -qm Plans; git worktree add -q "$0"`, c.side.dir)
	git.Dir, git.Env = c.dir, append(testkit.GitEnv(), "PATH="+os.Getenv("PATH"))
	c.must(git.Run())
	c.handle(app.Event{Mirror: &app.MirrorRequest{Selection: app.Selection{Names: names}}})
	c.watch()
	return c
}

func (c *crowd) writeSession(n int) (name string) {
	id := "s" + strconv.Itoa(n)
	c.write(id+".jsonl", strings.Replace(agenttest.PiChain(agenttest.PiList(c.words())), "s1", id, 1))
	return id + ".jsonl"
}

func (c *crowd) reader() *app.App {
	a, err := app.New(c.t.Context(), app.Config{
		Options: project.Options{Cwd: c.dir, Getenv: func(name string) string { return c.env[name] }},
		Now:     func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) },
	})
	c.must(err)
	return a
}

func (c *crowd) watch() {
	a, ended := c.reader(), make(chan error)
	var earlier []*view.Source
	go func() {
		ended <- a.WatchBoard(c.t.Context(), func(board *view.Board) {
			stale := int64(0)
			for _, s := range board.Sources {
				if s.IsStale {
					stale++
				}
				if slices.Contains(earlier, s) {
					c.reused.Add(1)
				}
			}
			earlier = board.Sources
			c.stale.Store(stale)
			c.shown.Store(new(describe(board.Snapshot, board.Failure)))
		})
	}()
	c.t.Cleanup(func() { c.must(<-ended) })
}

// describe returns a line for each fact of a status, in no order of its own.
func describe(snapshot *view.Snapshot, failure error) []string {
	lines := []string{fmt.Sprint("failure: ", failure)}
	add := func(facts ...any) {
		encoded, _ := json.Marshal(facts)
		lines = append(lines, string(encoded))
	}
	for _, w := range snapshot.Warnings {
		add(w)
	}
	for _, s := range snapshot.Sources {
		add(s.List.ID, s.Path, s.IsCurrent, s.Forgotten, s.Agent)
		for i, item := range s.List.Items {
			add(s.List.ID, item, s.Todos[i], s.Claims[item.Number])
			for _, other := range s.Secondaries {
				add(s.List.ID, item.Number, other.Name, other.TodoIn(i))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// awaitFresh waits until the watch shows what a new status does.
func (c *crowd) awaitFresh(after string) {
	c.t.Helper()
	fresh := describe(c.reader().Status(context.Background(), app.Selection{}))
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		shown := c.shown.Load()
		if shown != nil && slices.Equal(*shown, fresh) {
			return
		}
		if shown != nil && time.Now().After(deadline) {
			c.t.Fatalf("after %q the watch lacks\n%.1500s\nand still shows\n%.1500s", after, without(fresh, *shown), without(*shown, fresh))
		}
	}
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

func (c *crowd) words() string { return fmt.Sprintf("Work %06d", c.random.IntN(1e6)) }

func (c *crowd) plan() string { return fmt.Sprintf("p%d.md", c.random.IntN(crowdPlans)) }

func (c *crowd) step() app.StepRequest {
	return app.StepRequest{Steps: []string{fmt.Sprintf("%s:%d", c.plan(), 1+c.random.IntN(crowdSteps))}}
}

// file picks a file that fits a pattern. Without one it returns a name that is not there.
func (c *crowd) file(pattern ...string) string {
	paths, _ := filepath.Glob(filepath.Join(pattern...))
	if len(paths) == 0 {
		return filepath.Join(c.dir, "missing")
	}
	return paths[c.random.IntN(len(paths))]
}

// edit changes a file in place, if it is there, and leaves its time as it was.
func (c *crowd) edit(path, old, replacement string) {
	if info, err := os.Stat(path); err == nil {
		testkit.Write(c.t, path, strings.Replace(testkit.Read(c.t, path), old, replacement, 1))
		c.must(os.Chtimes(path, time.Time{}, info.ModTime()))
	}
}

// changes ignores the commands' refusals, since an earlier change may have taken a plan away.
func (c *crowd) changes() map[string]func() {
	ctx := c.t.Context()
	mark := func(state provider.State, noTick bool) {
		req := c.step()
		req.Becomes, req.Why = state, "unwanted"
		_, _ = c.app().Handle(ctx, app.Event{Steps: &req, NoTick: noTick})
	}
	mirror := func(names ...string) {
		_, _ = c.app().Handle(ctx, app.Event{Mirror: &app.MirrorRequest{Selection: app.Selection{Names: names}}})
	}
	plan := func() string { return filepath.Join(c.dir, c.plan()) }
	todo := func() string { return c.file(c.dir, ".pi/todos/*.md") }
	return map[string]func(){
		"a tick":           func() { mark(provider.Done, false) },
		"a skip":           func() { mark(provider.Dropped, false) },
		"a closed todo":    func() { mark(provider.Done, true) },
		"a tick by hand":   func() { c.edit(plan(), "[ ]", "[x]") },
		"a new step":       func() { c.edit(plan(), "- [", "- [ ] "+c.words()+"\n- [") },
		"a near miss":      func() { c.edit(plan(), "[ ]", "[?]") },
		"a mirror":         func() { mirror() },
		"a note":           func() { _, _ = c.app().AddNote(ctx, c.step(), c.words()) },
		"a claim":          func() { _, _ = c.app().Claim(ctx, app.ClaimRequest{StepRequest: c.step()}) },
		"an undo":          func() { _, _, _ = c.app().Undo(ctx, "") },
		"another plan":     func() { _, _, _ = c.app().Use(ctx, c.plan()) },
		"a forgotten plan": func() { _, _ = c.app().Forget(ctx, app.ForgetRequest{Names: []string{c.plan()}}) },
		"a plan's return": func() {
			name := c.plan()
			c.write(name, "- [ ] "+c.words()+"\n")
			mirror(name)
		},
		"a deleted plan": func() { _ = os.Remove(plan()) },
		"a claim and its release": func() {
			step := c.step()
			_, _ = c.app().Claim(ctx, app.ClaimRequest{StepRequest: step})
			c.awaitFresh("a claim")
			_, _ = c.app().Claim(ctx, app.ClaimRequest{StepRequest: step, Release: true})
		},
		"a claim in another work tree": func() {
			c.side.now = time.Now()
			_, _ = c.side.app().Claim(ctx, app.ClaimRequest{StepRequest: c.step()})
		},
		"a todo's status": func() { c.edit(todo(), `"open"`, `"done"`) },
		"a claim in pi":   func() { c.edit(todo(), `"status"`, `"assigned_to_session": "pi", "status"`) },
		"a damaged todo":  func() { c.edit(todo(), "{", "{{") },
		"a deleted todo":  func() { _ = os.Remove(todo()) },
		"a Claude task":   func() { c.edit(c.file(c.env["HOME"], ".claude/tasks/team/*.json"), `"pending"`, `"in_progress"`) },
		"a transcript":    func() { c.writeSession(c.random.IntN(crowdSessions)) },
		"a new session":   func() { mirror(c.writeSession(c.random.IntN(100))) },
		"a lost session":  func() { _ = os.Remove(c.file(c.dir, "*.jsonl")) },
		"a forgotten session": func() {
			_, _ = c.app().Forget(ctx, app.ForgetRequest{Names: []string{c.file(c.dir, "*.jsonl")}})
		},
		"a task": func() {
			_, _, err := c.app().ApplyTask(ctx, "chores", tasklist.Call{Action: "create", Fields: tasklist.Fields{Subject: new(c.words())}})
			c.must(err)
		},
		"a plan that plannotator takes over": func() {
			name := c.plan()
			c.edit(filepath.Join(c.dir, name), "- [", "+ [")
			c.awaitFresh("another bullet")
			c.write("run.jsonl", strings.Replace(agenttest.PiChain(agenttest.PiCustom("plannotator", `{"phase":"executing","lastSubmittedPath":"`+name+`"}`)), `"s1","cwd":"/proj"`, `"run","cwd":`+strconv.Quote(c.dir), 1))
			mirror("run.jsonl")
		},
		"a failure that passes": func() {
			lists := filepath.Join(c.dir, tasklist.Dir)
			c.must(os.RemoveAll(lists))
			c.must(os.Symlink(lists, lists))
			c.awaitFresh("a folder that cannot be read")
			c.must(os.Remove(lists))
		},
		"a provider that is turned off": func() {
			settings, _ := os.ReadFile(filepath.Join(c.dir, project.SettingsFile))
			c.write(project.SettingsFile, `{"todoProvider": "off"}`)
			c.awaitFresh("no provider")
			c.write(project.SettingsFile, "{"+strings.Trim(string(settings), "{}")+"}")
		},
	}
}

func TestAReusedSessionGrowsStale(t *testing.T) {
	c := newCrowd(t, 0, false)
	tick := func() {
		c.edit(filepath.Join(c.dir, "p0.md"), "[ ]", "[x]")
		c.awaitFresh("a tick")
	}
	for range 4 { // until the files are old enough for their stamps to count
		tick()
	}
	c.ahead.Store(int64(view.StaleAfter + day))
	c.edit(filepath.Join(c.dir, "p0.md"), "[ ]", "[x]")
	for deadline := time.Now().Add(20 * time.Second); c.stale.Load() != crowdSessions; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d sessions are stale", c.stale.Load())
		}
	}
}

func TestAWatchThatReusesSourcesShowsWhatAFreshStatusDoes(t *testing.T) {
	for seed, withClaude := range []bool{false, true} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := newCrowd(t, uint64(seed), withClaude)
			changes := c.changes()
			names := slices.Sorted(maps.Keys(changes))
			for range 2 {
				c.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
				for _, name := range names {
					c.now = time.Now()
					changes[name]()
					c.awaitFresh(name)
				}
			}
			if reused := c.reused.Load(); reused < int64(len(names)) {
				t.Errorf("only %d sources were reused, so the test shows little", reused)
			}
		})
	}
}

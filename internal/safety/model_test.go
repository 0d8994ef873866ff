package safety

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/safety/peer"
	"github.com/todosync/todosync/provider"
)

var seeds = flag.Uint64("seeds", 30, "how many histories TestModel plays")

// A modelStep keeps its identity through every edit, which todosync must infer.
type modelStep struct {
	label    string
	words    []string
	done     bool
	mayStray bool // it was reworded, so its notes may be on a dropped todo

	// As of the last mirror:
	todo string
	// status and claim are what a person has set, and a mirror must keep.
	status, claim string
}

func (s *modelStep) text() string { return s.label + strings.Join(s.words, " ") }

// A model plays a random history, and knows which step each note is about.
type model struct {
	*world
	random        *rand.Rand
	list, removed []*modelStep
	notes         map[string]*modelStep
	// approved is an earlier plan, which a plannotator may still be running.
	approved []*modelStep
	texts    []string
	serial   int
}

func TestModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &model{world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)), notes: map[string]*modelStep{}}
			for range 4 {
				m.list = append(m.list, m.newStep())
			}
			m.save()
			m.settle()
			for range 12 {
				m.round()
			}
		})
	}
}

func (m *model) log(format string, args ...any) {
	if !testing.Verbose() { // a failure prints the log; a verbose success would too
		m.t.Logf(format, args...)
	}
}

func (m *model) word() string {
	m.serial++
	return fmt.Sprintf("%c%c%cx", 'a'+m.serial%26, 'a'+m.serial/26%26, 'a'+m.random.IntN(26))
}

func (m *model) newStep() *modelStep {
	return &modelStep{words: []string{"Add", m.word(), m.word(), "to", m.word(), m.word()}, done: m.random.IntN(6) == 0}
}

func (m *model) save() {
	var lines []string
	for _, s := range m.list {
		lines = append(lines, map[bool]string{true: "x "}[s.done]+s.text())
	}
	m.log("plan %q", lines)
	m.plan(lines...)
}

func (m *model) round() {
	for range m.random.IntN(4) {
		m.annotate()
	}
	m.hazard()
	m.editPlan()
	for m.random.IntN(2) == 0 {
		failed, _, _ := m.tryWith(failure{at: 1 + m.random.IntN(70), err: syscall.EIO, fatal: m.random.IntN(3) > 0}, mirrorOf(app.MirrorRequest{}, m.planName))
		m.log("a mirror fails at %q, leaving\n%s", failed, m.view())
		for _, s := range m.list {
			// A step that returns cannot find a dropped todo that is unreadable just then.
			s.mayStray = s.mayStray || s.todo == "" && strings.HasPrefix(failed, "open") && strings.HasSuffix(failed, ".md")
		}
		if m.random.IntN(2) == 0 {
			m.editPlan()
		}
	}
	m.settle()
}

func (m *model) editPlan() {
	for range 1 + m.random.IntN(3) {
		gap := m.random.IntN(len(m.list) + 1)
		if gap == len(m.list) {
			m.list = slices.Insert(m.list, m.random.IntN(gap+1), m.newStep())
			continue
		}
		switch s := m.list[gap]; m.random.IntN(8) {
		case 0:
			m.list = slices.Insert(m.list, gap, m.newStep())
		case 1:
			m.list, m.removed = slices.Delete(m.list, gap, gap+1), append(m.removed, s)
			s.status, s.claim = anything, anything
		case 2:
			m.list = slices.Insert(slices.Delete(m.list, gap, gap+1), m.random.IntN(len(m.list)), s)
		case 3:
			s.label = fmt.Sprintf("%d.%d ", 1+m.random.IntN(3), gap)
		case 4:
			s.words[m.random.IntN(len(s.words))], s.mayStray = m.word(), true
			s.status, s.claim = anything, anything
		case 5:
			if last := len(m.removed) - 1; last >= 0 {
				m.list, m.removed = slices.Insert(m.list, gap, m.removed[last]), m.removed[:last]
			}
		default:
			s.done, s.status, s.claim = !s.done, anything, anything
		}
	}
	m.save()
}

// anything stands for a status or claim that an edit may or may not have ended.
const anything = "?"

func (m *model) mirroredStep() *modelStep {
	if len(m.list) > 0 {
		if s := m.list[m.random.IntN(len(m.list))]; s.todo != "" {
			return s
		}
	}
	return nil
}

func (m *model) annotate() {
	s := m.mirroredStep()
	if s == nil {
		return
	}
	m.must(m.todos.Update(s.todo, func(t *peer.Todo) {
		switch m.random.IntN(7) {
		case 0:
			t.Title = "A title of my own"
		case 1:
			if !t.Closed() {
				t.Assignee, s.claim = "pi", "pi"
			}
		case 2:
			if !s.done {
				t.Status, s.status = "blocked", "blocked"
			}
		default:
			note := "«" + m.word() + "»"
			t.Append(note)
			m.notes[note] = s
		}
		m.log("a person leaves %q %s @%s %s", t.Title, t.Status, t.Assignee, notesOf(*t))
	}))
}

// hazard takes away one piece of the evidence that a mirror goes by.
func (m *model) hazard() {
	switch s, kind := m.mirroredStep(), m.random.IntN(12); {
	case kind == 0:
		m.log("the memory is lost")
		m.loseMemory()
	case kind == 1:
		m.log("two weeks pass")
		m.age()
		for _, t := range m.collect() {
			m.forgetNotesOf(t)
		}
	case kind == 2:
		m.approved, m.texts = slices.Clone(m.list), nil
		for _, s := range m.list {
			m.texts = append(m.texts, s.text())
		}
	case kind <= 4 && m.approved != nil:
		m.runPlannotator()
	case s == nil:
	case kind == 5:
		m.log("the todo of %q is deleted", s.text())
		m.forgetNotesOf(m.todo(slices.Index(m.list, s) + 1))
		m.must(os.Remove(m.todos.Path(s.todo)))
		s.status, s.claim = "", ""
	case kind == 6:
		m.log("the block of %q is deleted", s.text())
		m.must(m.todos.Update(s.todo, func(t *peer.Todo) { t.Body = strings.Join(notesOf(*t), "\n\n") }))
	case kind == 7:
		note := "«" + m.word() + "»"
		m.log("%q gets a second todo, with %s", s.text(), note)
		m.copyTodo(m.todo(slices.Index(m.list, s)+1), fmt.Sprintf("%08x", m.random.Uint32()), note)
		m.notes[note] = s
	}
}

func (m *model) forgetNotesOf(t peer.Todo) {
	for _, note := range notesOf(t) {
		delete(m.notes, note)
	}
}

func (m *model) runPlannotator() {
	var steps []peer.Step
	for i, s := range m.approved {
		steps = append(steps, peer.Step{Text: m.texts[i], Done: s.done})
	}
	m.must(m.todos.Plannotator(m.planName, steps))
	m.log("plannotator runs %v, leaving\n%s", steps, m.view())
	// A status that it gave with no wrong title to show for it passes for a person's.
	shows := slices.ContainsFunc(m.list[:min(len(m.list), len(steps))], func(s *modelStep) bool {
		other := m.approved[slices.Index(m.list, s)]
		return s.todo != "" && other != s && other.todo != "" && !other.mayStray && slices.Contains(m.list, other)
	})
	for i, s := range m.list {
		if s.status, s.claim = anything, anything; i >= len(steps) && !shows {
			s.status = "closed?"
		}
	}
}

// settle mirrors, and checks the invariants.
func (m *model) settle() {
	m.mirror()
	m.log("a mirror leaves\n%s", m.view())
	m.checkSettled()
	found := map[string]bool{}
	for _, s := range slices.Concat(m.list, m.removed) {
		s.todo = ""
	}
	for _, t := range m.todos.List() {
		var s *modelStep
		if n := t.Step(m.planName); n > 0 {
			s = m.list[n-1]
			m.checkTodo(s, t)
		}
		for _, note := range notesOf(t) {
			owner, known := m.notes[note]
			if known && s != nil && s != owner {
				m.t.Fatalf("%s is on the wrong step, %q", note, t.Title)
			}
			found[note] = found[note] || known && (s == owner || owner.mayStray || !slices.Contains(m.list, owner))
		}
	}
	for note, s := range m.notes {
		if !found[note] {
			m.t.Fatalf("%s is lost, or has not followed %q", note, s.text())
		}
	}
}

func (m *model) checkTodo(s *modelStep, t peer.Todo) {
	switch {
	case s.done:
	case s.status == "closed?" && t.Closed():
		m.do(markOf(app.StepRequest{Becomes: provider.Open}, t.ID))
		t.Status = "open"
	case t.Closed():
		m.t.Fatalf("%q is stuck: its step is open", t.Title)
	case s.status == "blocked" && t.Status != s.status, s.claim == "pi" && t.Assignee != s.claim:
		m.t.Fatalf("%q has lost its status or claim", t.Title)
	}
	s.todo, s.status, s.claim = t.ID, t.Status, t.Assignee
}

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 12, "how many histories TestRandomEdits plays for each provider")

// A step keeps its identity through every edit, which todosync must infer.
type step struct {
	words  []string
	isDone bool
	// todo is as the tool should show it. Its status is empty until the step is mirrored.
	todo
	wasDone bool // when last mirrored
}

// A model plays random edits and writes of the tool's, and knows what each todo should then say.
type model struct {
	*world
	random         *rand.Rand
	steps, removed []*step
	serial         int
}

func TestRandomEdits(t *testing.T) {
	scenarios := map[string]func(*world){}
	for seed := range *seeds {
		scenarios[fmt.Sprint("seed ", seed)] = func(w *world) {
			m := &model{world: w, random: rand.New(rand.NewPCG(seed, 0))}
			for range 3 {
				m.insert(m.newStep())
			}
			for range 20 {
				m.syncAndCheck()
				m.actAsTool()
				m.actAsTool()
				m.editPlan()
			}
		}
	}
	forEachProvider(t, scenarios)
}

// word returns one that is like no other, so that only a rewording makes texts alike.
func (m *model) word() string {
	letters := make([]byte, 7)
	for i := range letters {
		letters[i] = byte('a' + m.random.IntN(26))
	}
	return string(letters)
}

func (m *model) newStep() *step {
	return &step{words: []string{m.word(), m.word(), m.word(), m.word(), m.word(), m.word()}}
}

func (m *model) insert(s *step) { m.steps = slices.Insert(m.steps, m.random.IntN(len(m.steps)+1), s) }

func (m *model) editPlan() {
	at := m.random.IntN(len(m.steps))
	switch s, choice := m.steps[at], m.random.IntN(6); {
	case choice == 0:
		s.words[m.random.IntN(len(s.words))] = m.word()
	case choice == 1:
		m.steps = slices.Delete(m.steps, at, at+1)
		m.insert(s)
	case choice == 2:
		s.isDone = !s.isDone
	case choice == 3 && len(m.steps) > 1:
		m.steps, m.removed = slices.Delete(m.steps, at, at+1), append(m.removed, s)
		if s.assignee = ""; s.status == active {
			s.status = open
		}
	case choice == 4 && len(m.removed) > 0:
		m.insert(m.removed[0])
		m.removed = m.removed[1:]
	default:
		m.insert(m.newStep())
	}
}

func (m *model) actAsTool() {
	m.serial++
	at := m.random.IntN(len(m.steps))
	switch s, choice := m.steps[at], m.random.IntN(6); {
	case choice == 0:
		m.must(m.addForeign(s.title))
	case choice == 1:
		m.loseHistory()
	case choice == 2 && !s.isDone && s.assignee == "":
		s.status = []string{open, active, done}[m.random.IntN(3)]
		m.edit(at+1, edit{status: s.status})
	case choice == 3 && s.status != done:
		s.assignee = fmt.Sprint("agent", m.serial)
		m.edit(at+1, edit{assignee: s.assignee})
	default:
		note := fmt.Sprintf("«%d»", m.serial)
		s.body += note
		m.edit(at+1, edit{note: note})
	}
}

func (m *model) syncAndCheck() {
	var texts, want []string
	for i, s := range m.steps {
		text := strings.Join(s.words, " ")
		s.source, s.title = planName, fmt.Sprintf("%d. %s", i+1, text)
		if s.isDone {
			text, s.status, s.assignee = "x "+text, done, ""
		} else if s.wasDone || s.status == "" {
			s.status = open
		}
		s.wasDone = s.isDone
		texts, want = append(texts, text), append(want, s.line())
	}
	for _, s := range m.removed {
		want = append(want, todo{title: s.title, status: dropped, body: s.body}.line())
	}
	m.sync(plan(texts...))
	m.expect(want...)
}

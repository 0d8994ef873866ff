package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A tally says what became of the earlier items, each taken to hold a note.
type tally struct {
	followed, removed int
	stranded          int // left on a dropped todo though the item remains
	misplaced         int
}

// add counts one edit. truth gives for each later item the earlier one, or None.
func (c *tally) add(earlier int, got, truth []int) {
	wentTo, became := make([]int, earlier), make([]int, earlier)
	for a := range got {
		if got[a] != None {
			wentTo[got[a]] = a + 1
		}
		if truth[a] != None {
			became[truth[a]] = a + 1
		}
	}
	for b := range earlier {
		switch {
		case wentTo[b] == 0 && became[b] == 0:
			c.removed++
		case wentTo[b] == 0:
			c.stranded++
		case wentTo[b] == became[b]:
			c.followed++
		default:
			c.misplaced++
		}
	}
}

func (c *tally) notes() int { return c.followed + c.removed + c.stranded + c.misplaced }

// An author writes and edits a plan, and knows which step is which.
type author struct {
	*rand.Rand
	tasks []*task
}

type task struct {
	title string
	steps []step
}

type step struct {
	text   string
	origin int
	stock  bool // every task has it
}

func (w *author) word() string {
	n := int(600 * w.Float64() * w.Float64()) // some words are far commoner than others
	syllables := strings.Fields("bal cor dum fik gon hap jul kem lor nit")
	return syllables[n%10] + syllables[n/10%10] + syllables[n/100]
}

func (w *author) sentence() string {
	words := []string{[]string{"Add", "Update", "Remove", "Test", "Document", "Wire"}[w.IntN(6)], "the"}
	for range 2 + w.IntN(8) {
		words = append(words, w.word())
	}
	return strings.Join(words, " ")
}

func (w *author) task() *task {
	t := &task{title: w.sentence(), steps: []step{{"Write the failing test", None, true}}}
	for range w.IntN(5) {
		t.steps = append(t.steps, step{text: w.sentence(), origin: None})
	}
	t.steps = append(t.steps, step{"Run the tests", None, true}, step{"Commit", None, true})
	return t
}

func (w *author) reword(text string) string {
	words := strings.Fields(text)
	switch at := 2 + w.IntN(len(words)-2); {
	case len(words) > 6 && w.IntN(2) == 0:
		words[at] = w.word()
	case len(words) > 4 && w.IntN(2) == 0:
		words = slices.Delete(words, at, at+1)
	default:
		words = slices.Insert(words, at+1, w.word())
	}
	return strings.Join(words, " ")
}

func (w *author) edit() {
	at := w.IntN(len(w.tasks))
	t := w.tasks[at]
	i := w.IntN(len(t.steps))
	s := t.steps[i]
	switch kind := w.IntN(10); {
	case kind == 0:
		w.tasks = slices.Insert(w.tasks, at, w.task())
	case kind == 1 && len(w.tasks) > 2:
		w.tasks = slices.Delete(w.tasks, at, at+1)
	case kind == 2:
		w.tasks = slices.Delete(w.tasks, at, at+1)
		w.tasks = slices.Insert(w.tasks, w.IntN(len(w.tasks)+1), t)
	case kind == 3:
		t.title = w.reword(t.title)
	case kind == 4:
		w.tasks[at] = w.task()
	case kind == 5:
		t.steps = slices.Insert(t.steps, i, step{text: w.sentence(), origin: None})
	case kind == 6 && len(t.steps) > 1:
		t.steps = slices.Delete(t.steps, i, i+1)
	case s.stock:
	case kind == 7 && len(t.steps) > 1:
		t.steps = slices.Delete(t.steps, i, i+1)
		to := w.tasks[w.IntN(len(w.tasks))]
		to.steps = slices.Insert(to.steps, w.IntN(len(to.steps)+1), s)
	default:
		t.steps[i].text = w.reword(s.text)
	}
}

// save numbers the plan afresh, and returns where each step stood at the last save.
func (w *author) save() (items []Item, origins []int) {
	for n, t := range w.tasks {
		for i := range t.steps {
			s := &t.steps[i]
			origins, s.origin = append(origins, s.origin), len(items)
			items = append(items, Item{Text: fmt.Sprintf("**Step %d: %s**", i+1, s.text), Heading: fmt.Sprintf("Task %d: %s", n+1, t.title)})
		}
	}
	return markRepeats(items), origins
}

func TestRandomEdits(t *testing.T) {
	var total tally
	for seed := range uint64(2000) {
		w := author{Rand: rand.New(rand.NewPCG(seed, 0))}
		for range 2 + w.IntN(7) {
			w.tasks = append(w.tasks, w.task())
		}
		before, _ := w.save()
		for range 1 + w.IntN(8) {
			w.edit()
		}
		after, truth := w.save()
		total.add(len(before), Pair(before, after), truth)
	}
	t.Logf("%d notes: %+v", total.notes(), total)
	if total.misplaced*1000 > total.notes() || total.stranded*200 > total.notes() {
		t.Error("want at most 1 in 1,000 misplaced and 1 in 200 stranded")
	}
}

// bulkEdits change every step of a plan, given a source of words and the step's index.
var bulkEdits = map[string]func(w *author, i int) (before, after string){
	"reworded": func(w *author, _ int) (string, string) {
		text := w.sentence() + " " + w.word() + " " + w.word()
		return text, w.reword(text)
	},
	"numbered": func(_ *author, i int) (string, string) {
		return fmt.Sprint("Implement feature number ", i), fmt.Sprintf("Ship the feature number %d today", i)
	},
	"small vocabulary": func(w *author, _ int) (string, string) {
		words := make([]string, 8)
		for i := range words {
			words[i] = strings.Fields("red green blue cyan pink grey gold teal plum lime rust sand")[w.IntN(12)]
		}
		return strings.Join(words, " "), strings.Join(words, " ") + " again"
	},
	"shared prefix": func(_ *author, i int) (string, string) {
		const prefix = "In the billing service, once the nightly import has finished and its report is sent, migrate table "
		return fmt.Sprint(prefix, i), fmt.Sprint(prefix, i, " carefully")
	},
	"result written": func(_ *author, i int) (string, string) {
		return fmt.Sprintf("Tests for unit%d (at least 5)", i), fmt.Sprintf("Tests for unit%d (all green, see the report from Monday) ✅", i)
	},
	"identical": func(*author, int) (string, string) { return "Commit", "Commit" },
}

// bulk also puts new steps first and last, so that position is no help.
func bulk(kind string, steps int) (before, after []Item, truth []int) {
	w := &author{Rand: rand.New(rand.NewPCG(1, 0))}
	after, truth = []Item{{Text: "Prepare"}}, []int{None}
	for i := range steps {
		earlier, later := bulkEdits[kind](w, i)
		before, after, truth = append(before, Item{Text: earlier}), append(after, Item{Text: later}), append(truth, i)
	}
	return markRepeats(before), markRepeats(append(after, Item{Text: "Finish"})), append(truth, None)
}

func TestEveryStepChanged(t *testing.T) {
	for kind := range bulkEdits {
		t.Run(kind, func(t *testing.T) {
			before, after, truth := bulk(kind, 20_000)
			var c tally
			c.add(len(before), Pair(before, after), truth)
			t.Logf("%+v", c)
			if c.misplaced > 0 || c.stranded*100 > c.notes() {
				t.Error("want none misplaced and at most 1 in 100 stranded")
			}
		})
	}
}

func BenchmarkEveryStepChanged(b *testing.B) {
	for kind := range bulkEdits {
		for _, steps := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(kind, "/", steps), func(b *testing.B) {
				before, after, _ := bulk(kind, steps)
				b.ReportAllocs()
				for b.Loop() {
					Pair(before, after)
				}
			})
		}
	}
}

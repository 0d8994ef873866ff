package ticks

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

var (
	seeds = flag.Uint64("seeds", 0, "how many histories each test plays; 0 is a few")
	first = flag.Uint64("first", 0, "the seed of the first history")
)

const actionsPerHistory = 40

func TestMain(m *testing.M) { testkit.Main(m) }

func TestSeveralPlans(t *testing.T) { playAll(t, false, 7) }

func TestOnePlainPlanNeverWaits(t *testing.T) { playAll(t, true, 3) }

// A history is one seed's project, and what its writers know.
type history struct {
	t       *testing.T
	project *testkit.Project
	random  *rand.Rand
	// isPlain is set for one unlabelled plan whose steps keep their numbers.
	isPlain bool
	story   []string
	tally   *tally
	serial  int

	plans       []*plan
	unusedTexts []string
	steps       map[string]*step // by every text that a step has had

	// trees have hooks. The first is the main work tree.
	trees     []*tree
	colleague *tree
	branches  []*branch
	commits   []*commit
	byHash    map[string]*commit
	sessions  []*session
}

func playAll(t *testing.T, isPlain bool, count uint64) {
	testkit.Binary(t) // go needs the real home for its cache
	// The calls that are made in this process must not read the user's settings.
	cache := t.TempDir()
	for _, variable := range append(testkit.GitEnv(), "HOME="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir(), "XDG_CACHE_HOME="+cache) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	if *seeds > 0 {
		count = *seeds
	}
	total := &tally{counts: map[outcome]int{}}
	t.Cleanup(func() { t.Logf("%d seeds, %s", count, total) })
	for seed := *first; seed < *first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{
				t: t, project: testkit.NewProject(t), random: rand.New(rand.NewPCG(seed, 0)), isPlain: isPlain, tally: total,
				steps: map[string]*step{}, byHash: map[string]*commit{},
			}
			h.project.Env = append(h.project.Env, "XDG_CACHE_HOME="+cache, "TMPDIR="+t.TempDir(), "GIT_EDITOR=true")
			defer func() {
				if t.Failed() {
					t.Logf("the story of seed %d:\n%s", seed, strings.Join(h.story, "\n"))
				}
			}()
			h.begin()
			for range actionsPerHistory {
				h.act()
			}
			for _, tr := range h.trees {
				h.catchUp(tr)
			}
		})
	}
}

// act plays one action in one work tree, and checks the invariants.
func (h *history) act() {
	actions := []struct {
		weight int
		play   func(*tree)
	}{
		{14, h.takeTurn}, {8, h.commitReport}, {6, h.colleagueWorks}, {5, h.receiveColleague},
		{7, h.editPlan}, {1, h.movePlan}, {3, h.choosePlan},
		{3, h.changeBranch}, {1, h.addWorkTree}, {5, h.mergeBranch},
		{1, h.tickByHand}, {4, h.reopen}, {1, h.loseState}, {1, h.catchUp},
	}
	var lots []func(*tree)
	for _, action := range actions {
		for range action.weight {
			lots = append(lots, action.play)
		}
	}
	pick(h, lots)(pick(h, h.trees))
	for _, tr := range h.trees {
		h.check(tr)
	}
}

func (h *history) tell(format string, args ...any) {
	h.story = append(h.story, fmt.Sprintf(format, args...))
}

func (h *history) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func (h *history) nextSerial() int {
	h.serial++
	return h.serial
}

// pick returns one of some choices, or the zero value if there is none.
func pick[T any](h *history, choices []T) (chosen T) {
	if len(choices) == 0 {
		return chosen
	}
	return choices[h.random.IntN(len(choices))]
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

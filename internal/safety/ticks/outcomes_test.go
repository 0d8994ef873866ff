package ticks

import (
	"fmt"
	"strings"
	"sync"
)

// An outcome is what became of a marker in one work tree. Anything else fails the test.
type outcome string

const (
	ticked outcome = "ticked by todosync"
	waits  outcome = "waits, with its step among the remedies"
	// A marker is listed as waiting only until one of its steps is ticked.
	waitEnded outcome = "waited, until the same call ticked another of its steps"

	alreadyDone outcome = "its step is already done, or its commit ticks it"
	gone        outcome = "its step is gone, or the plan has become another plan"

	// The design does not apply these reports.
	reopened        outcome = "its step has been reopened, and its writer did not know"
	planNotInUse    outcome = "a commit came in for a plan that is neither in use nor current"
	movedUnseen     outcome = "its plan has moved, and the state does not know the old path"
	lookalikeTicked outcome = "its commit itself ticks another step that has the address"
	lostWithState   outcome = "it was delayed when the state was lost"
	killedAtOnce    outcome = "its commit's hook crashed before it had saved anything"

	promise outcome = "a promise, which is no report"
)

// A tally counts the outcomes of all seeds.
type tally struct {
	mu     sync.Mutex
	counts map[outcome]int
}

func (t *tally) add(o outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[o]++
}

func (t *tally) String() string {
	var lines strings.Builder
	reports := -t.counts[promise]
	for _, o := range []outcome{ticked, waits, waitEnded, alreadyDone, gone, reopened, planNotInUse, movedUnseen, lookalikeTicked, lostWithState, killedAtOnce, promise} {
		reports += t.counts[o]
		fmt.Fprintf(&lines, "\n%6d  %s", t.counts[o], o)
	}
	share := 100 * float64(t.counts[waits]+t.counts[waitEnded]) / float64(max(reports, 1))
	return fmt.Sprintf("%d reports, of which %.1f%% wait:%s", reports, share, &lines)
}

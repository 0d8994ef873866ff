package safety_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func TestSixteenAgentsInFourWorkTreesFinishOnePlan(t *testing.T) {
	for name, setUp := range map[string]string{
		"committed todos": "todosync init && todosync mirror",
		"no provider":     "true",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const steps = 48
			p := testkit.NewProject(t)
			var plan strings.Builder
			for n := range steps {
				// git takes changes to neighbouring lines for a conflict, so the steps stand apart.
				fmt.Fprintf(&plan, "- [ ] Build part %d\n\n", n+1)
			}
			testkit.Write(t, p.Path("PLAN.md"), plan.String())
			p.Run("sh", "-ec", "git init -qb main; "+setUp+"; git add .; git commit -qm Plan; for t in 0 1 2 3; do git worktree add -q ../tree$t; done")

			var holders sync.Map
			var agents sync.WaitGroup
			for i := range 16 {
				agents.Go(func() {
					w := worker{p, fmt.Sprint("agent", i), p.Path(fmt.Sprint("../tree", i%4)), testkit.Binary(t), rand.New(rand.NewPCG(1, uint64(i)))}
					for step := w.next(t); step != ""; step = w.next(t) {
						if holder, wasTaken := holders.LoadOrStore(step, w.name); wasTaken && holder != w.name {
							t.Errorf("%s and %s were both given step %s", holder, w.name, step)
						}
						w.try(t, "done", step)
					}
				})
			}
			agents.Wait()
			// One mirror finishes what a killed "done" has left.
			p.Run("sh", "-ec", `for t in 0 1 2 3; do (cd ../tree$t; todosync mirror; git commit -qam Work --allow-empty); git merge -q --no-edit tree$t; done
				todosync check --complete; ! grep -rs assigned_to_session .pi/todos`)
		})
	}
}

// A worker is an agent that is killed now and then, and starts again under its name.
type worker struct {
	*testkit.Project
	name, dir, binary string
	random            *rand.Rand
}

func (w worker) try(t *testing.T, args ...string) (stdout []byte, wasKilled bool) {
	limit := time.Minute
	if w.random.IntN(3) == 0 {
		limit = time.Duration(w.random.IntN(150)) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, w.binary, append(args, "--json")...)
	cmd.Dir, cmd.Env = w.dir, w.Env
	stdout, err := cmd.Output()
	if err != nil && ctx.Err() == nil {
		t.Errorf("%s: %s: %v: %s", w.name, args, err, stdout)
	}
	return stdout, ctx.Err() != nil
}

func (w worker) next(t *testing.T) string {
	for {
		if out, wasKilled := w.try(t, "next", "--claim", "--as", w.name); !wasKilled {
			return gjson.GetBytes(out, "next.address").Str
		}
	}
}

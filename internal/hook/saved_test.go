package hook_test

import (
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

const savedCopy = ".pi/plans/shed.md"

// approve has Claude Code's user approve a plan, and returns the hook's notice.
func (p project) approve(id, plan string) string {
	result := object{"plan": plan, "filePath": "/elsewhere/shed.md"}
	reply := p.send(p.called(id, "ExitPlanMode", object{}, result), "claude")
	p.record(round(id, "ExitPlanMode", object{}, result))
	return reply.Notice
}

func TestEditsToASavedPlanSurvive(t *testing.T) {
	const approved, revised = "1. Sand\n2. Prime\n3. Paint\n", "1. Sand\n2. Prime\n3. Paint\n4. Varnish\n"
	for edit, edited := range map[string]string{
		"a note":         "1. [x] Sand\n2. [ ] Prime\n3. [ ] Paint\n\nUse the blue tin.\n",
		"a removed step": "1. [x] Sand\n3. [ ] Paint\n",
	} {
		for name, test := range map[string]struct {
			lose    string
			revises bool
		}{
			"a loss of state":     {lose: ".pi/todosync .pi/todos/.todosync"},
			"a revision":          {revises: true},
			"a revision after it": {lose: ".pi/todosync", revises: true},
		} {
			t.Run(edit+", "+name, func(t *testing.T) {
				p := newProject(t)
				p.record(prompt("Plan it"))
				p.approve("t1", approved)
				p.write(savedCopy, edited)
				p.sh("todosync mirror; echo 'A note.' >> $(grep -l '3. Paint\\|2. Paint' .pi/todos/*.md); rm -rf " + test.lose)
				if test.revises {
					p.approve("t2", revised)
				}
				p.send(p.stop("Bye"), "claude")
				if got := testkit.Read(t, p.Path(savedCopy)); got != edited && (test.lose == "" || !test.revises || edit == "a note") {
					t.Fatalf("the copy is now:\n%s", got)
				}
				status := p.sh("todosync status")
				if wantText(t, status, "✓ 1. Sand", "note: A note."); test.revises {
					wantText(t, status+p.sh("todosync done 4"), "4. Varnish", "2/4 done")
				}
			})
		}
	}
}

func TestARevisionReplacesACopyThatWasOnlyTicked(t *testing.T) {
	p := newProject(t)
	p.approve("t1", "1. Sand\n2. Prime\n3. Paint\n")
	p.send(p.stop("[DONE:1]"), "claude")
	wantSilence(t, p.approve("t2", "1. Wash\n2. Sand\n3. Paint\n"))
	p.send(p.stop("[DONE:3]"), "claude")
	p.wantTicked(savedCopy, "Sand", "Paint")
	wantSilence(t, p.sh("ls .pi/plans | grep -v '^shed.md$' || true"))
}

func TestATickedSubstepIsNoEditAndOutlastsARevision(t *testing.T) {
	p := newProject(t)
	p.approve("t1", "- [ ] Sand\n  - [ ] Door\n  - [ ] Roof\n- [ ] Paint\n")
	p.send(p.stop("[DONE:1.2]"), "claude")
	wantSilence(t, p.approve("t2", "- [ ] Wash\n- [ ] Sand\n  - [ ] Roof\n  - [ ] Door\n- [ ] Paint\n"))
	p.wantTicked(savedCopy, "Roof")
	p.send(p.stop("[DONE:2.2]"), "claude")
	p.wantTicked(savedCopy, "Sand", "Roof", "Door")
}

func TestARevisionKeepsASkipAndTakesOverTheJournal(t *testing.T) {
	p := newProject(t)
	p.approve("t1", "1. Sand\n2. Prime\n3. Paint\n")
	p.sh("todosync skip 2 --why 'about ~5 days'; todosync done 1")
	p.approve("t2", "1. Wash\n2. Sand\n3. Prime\n4. Paint\n")
	p.sh("todosync undo")
	wantText(t, p.sh("cat .pi/plans/shed-2.md"), "[ ] Sand\n3. [ ] ~~Prime~~ (about \\~5 days)\n")
}

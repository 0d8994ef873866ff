package hook_test

import "testing"

// enter makes a linked work tree, and returns a project whose payloads come from it.
func (p project) enter() (inTree func(event string, fields object)) {
	p.sh("git worktree add -q ../tree -b tree")
	p.Env = append(p.Env, "CLAUDE_PROJECT_DIR="+p.Dir)
	return func(event string, fields object) {
		fields["cwd"] = p.Path("../tree")
		p.send(p.event(event, fields), "claude")
	}
}

func newCommitted(t *testing.T) project {
	p := newMirrored(t, threeSteps)
	p.sh("git init -qb main; git add PLAN.md; git commit -qm Plan")
	return p
}

func TestAMarkerCountsInOneWorkTree(t *testing.T) {
	p := newCommitted(t)
	p.start()
	p.ask("Go")
	p.answer("[DONE:3]")
	p.ask("Go on")
	inTree := p.enter()
	p.record(said("[DONE:1]"))
	inTree("Stop", object{})
	p.wantTicked("../tree/PLAN.md", "Add the cache")

	p.ask("Come back")
	p.answer("[DONE:2]")
	p.wantTicked("PLAN.md", "Write tests", "Document it")
	inTree("Stop", object{})
	p.wantTicked("../tree/PLAN.md", "Add the cache")
}

func TestAWorkTreesOtherNumbersTickNoWrongStep(t *testing.T) {
	p := newCommitted(t)
	p.write("PLAN.md", "- [ ] Read the code\n"+threeSteps) // the work tree will lack this step
	p.start()
	p.ask("Go")
	inTree := p.enter()
	p.record(said("[DONE:2]\n\nWrite tests [DONE:3]"))
	inTree("Stop", object{})
	p.wantTicked("../tree/PLAN.md", "Write tests")
}

func TestAPlanThatIsOnlyAtHomeIsTickedThere(t *testing.T) {
	p := newCommitted(t)
	p.write("docs/auth.md", authPlan)
	p.sh("todosync forget PLAN.md; todosync mirror docs/auth.md")
	p.start()
	p.ask("Go")
	inTree := p.enter()
	p.record(said("[DONE:2]"))
	inTree("Stop", object{})
	p.wantAllTicked("..", "auth.md: Add logout")
}

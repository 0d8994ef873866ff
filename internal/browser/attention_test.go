//go:build unix

package browser

import "testing"

func TestThePrintedCommandSettlesAWaitingMarker(t *testing.T) {
	for command, done := range map[string]string{"todosync done": "1/4", "todosync undo": "0/4"} {
		t.Run(command, func(t *testing.T) {
			p := newProject(t, shortPlan)
			p.claudeSays("Hello")
			p.write("PLAN.md", "- [ ] Linter\n"+shortPlan)
			p.sh("todosync mirror")
			b := p.open("")
			p.claudeSays("[DONE:2]")
			b.shows(".attention p code", "[DONE:2]")
			b.shows("#sources .chip.amber", "1", "1")
			b.runCommand(p, command)
			b.shows(".attention, #sources .chip.amber")
			b.shows(progress, done)
		})
	}
}

func TestThePrintedCommandSettlesADifferingTodo(t *testing.T) {
	const closed = `todosync done "it's a plan.md:2" --no-tick`
	for name, test := range map[string]struct{ change, message, command, done string }{
		"finished":       {closed, `2 “Router” is open, and its todo says “done”`, "todosync done", "1/3"},
		"not finished":   {closed, `2 “Router” is open, and its todo says “done”`, "todosync reopen", "0/3"},
		"without a todo": {`echo '- [ ] Ship' >> "it's a plan.md"`, "1 open step has no todo", "todosync mirror", "0/4"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "- [ ] Paint\n- [ ] Dry\n")
			p.write("it's a plan.md", shortPlan)
			p.Run("todosync", "mirror", "it's a plan.md")
			b := p.open("#source=plan:it's a plan.md")
			p.sh(test.change)
			b.shows(".attention p", test.message)
			b.runCommand(p, test.command)
			b.shows(".attention, .chip.amber")
			b.shows(progress, test.done)
		})
	}
}

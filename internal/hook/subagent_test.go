package hook_test

import "testing"

const billing = "docs/plans/billing.md"

// newTwoPlanProject has PLAN.md in use, and a billing plan that is only found.
func newTwoPlanProject(t *testing.T) project {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.write(billing, "- [ ] Add invoices\n- [ ] Add refunds\n")
	p.sh("todosync mirror PLAN.md")
	return p
}

func TestASubagentsResultIsNoPrompt(t *testing.T) {
	p := newTwoPlanProject(t)
	p.send(p.submit("Go"), "claude")
	p.record(prompt("Go"))
	for _, result := range []string{"I saw " + billing, "It ends with </task-notification>, says " + billing} {
		notification := "<task-notification>\n<result>" + result + "</result>\n</task-notification>"
		wantEmpty(t, p.send(p.submit(notification), "claude"))
		p.record(prompt(notification))
	}
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "claude"))
	p.wantTicked("PLAN.md", "Add the cache")
}

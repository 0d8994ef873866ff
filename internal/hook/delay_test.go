package hook_test

import "testing"

func TestADelayedMarkerYieldsToALaterReopening(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.git("todosync use auth")
	release := p.holdGuard()
	wantText(t, p.git("work '[DONE:2]'"), "the markers are kept")
	release()
	p.git("todosync done 2; todosync reopen 2; work More")
	p.wantAllTicked(".")
	p.wantActions("ticked", "reopened", "ignored")
}

func TestWhatADelayedMarkerMeans(t *testing.T) {
	const login, logout, hash = "auth.md: Add login", "auth.md: Add logout", "auth.md: Hash passwords"
	const invoices, refunds, cards = "billing.md: Send invoices", "billing.md: Add refunds", "billing.md: Charge cards"
	const use, leave, back = "$ todosync mirror billing; todosync use auth", "$ git checkout -qb f", "$ git checkout -q main; work More"
	// An event is a command, or a message that ends a turn. With "busy", the guard delays its hook.
	for name, test := range map[string]struct {
		events []string
		ticked []string
	}{
		"its session's plan follows it": {
			[]string{use, "Starting.", "[DONE:1]", "busy", "[DONE:billing:1]", "$ work More", "[DONE:2]"}, []string{login, refunds, invoices}},
		"not the plan that its session took up on another branch": {
			[]string{use, "Starting.", "busy", "[DONE:2]", leave, "[DONE:billing:1]", back}, []string{invoices}},
		"its own plan, if its words say so": {
			[]string{use, "Starting.", "busy", "Logout added [DONE:2]", leave, "[DONE:billing:1]", back}, []string{logout, invoices}},
		"its step, if its session was first seen on another branch": {
			[]string{use, "busy", "[DONE:2]", leave, "$ echo '- [ ] Ship' >> docs/plans/auth.md; git commit -qam Edit", "Bye", back}, []string{logout}},
		"its session may go on with the plan from before": {
			[]string{use, "Starting.", "busy", "[DONE:billing:1]", leave, "[DONE:auth:1]", back, "[DONE:2]", "Passwords are hashed [DONE:3]"},
			[]string{login, hash, invoices}},
		"its session may go on with its plan": {
			[]string{use, "Starting.", "busy", "[DONE:billing:1]", leave, "Bye", back, "[DONE:2]", "Cards are charged [DONE:3]"},
			[]string{cards, invoices}},
		"its session may go on with its plan on another branch": {
			[]string{use, "Starting.", "busy", "[DONE:billing:1]", leave, "[DONE:2]", "Cards are charged [DONE:3]"}, []string{cards}},
		"its session may go on with its plan once its branch is gone": {
			[]string{use, "Starting.", leave, "busy", "[DONE:billing:1]", "$ git branch -m g", "[DONE:2]", "Cards are charged [DONE:3]"}, []string{cards}},
		"the plan that it mirrors is not that of the next commit": {
			[]string{"$ git mv docs/plans/auth.md PLAN.md; theirs git commit -qm Move", "busy", "$ work '[DONE:billing:1]'", "$ work '[DONE:2]'"},
			[]string{"PLAN.md: Add logout", invoices}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlansRepo(t, "docs/plans/")
			release := func() {}
			for _, event := range test.events {
				switch {
				case event == "busy":
					release = p.holdGuard()
					continue
				case event[0] == '$':
					p.git(event[2:])
				default: // Claude Code may call the hook before it has recorded the message
					p.record(prompt("Go on"))
					p.send(p.stop(event), "claude")
					p.saidNow(event)
				}
				release()
				release = func() {}
			}
			p.wantAllTicked(".", test.ticked...)
		})
	}
}

func TestADelayedMarkerWaitsOnceItsBranchIsGone(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.git("todosync use auth; git checkout -qb f")
	release := p.holdGuard()
	p.send(p.stop("[DONE:billing:2]"), "claude")
	release()
	wantText(t, p.git("git checkout -q main; todosync log --waiting"), "docs/plans/billing.md", "the next hook on the branch f")
	wantText(t, p.git("git branch -qd f; work More"), "the branch f, which is gone", "todosync done billing:2")
	p.wantAllTicked(".")
}

// afterAKilledHook has a session that has ended a turn on auth.md, and whose hook has saved nothing of it.
func afterAKilledHook(t *testing.T, message string) project {
	p := newPlansRepo(t, "docs/plans/")
	p.sh("todosync use auth")
	p.send(p.submit("Go"), "claude")
	p.record(prompt("Go"))
	p.saidNow(message)
	return p
}

func TestAMarkerThatIsReadLateLeavesTheNewCurrentPlanInReach(t *testing.T) {
	p := afterAKilledHook(t, "Login added [DONE:1]")
	p.sh("todosync use billing")
	p.send(p.submit("More"), "claude")
	p.record(prompt("More"))
	p.send(p.stop("[DONE:2]"), "claude")
	p.wantAllTicked(".", "auth.md: Add login")
}

func TestAMarkerThatIsReadLateYieldsToALaterReopening(t *testing.T) {
	p := afterAKilledHook(t, "[DONE:1,2]")
	p.sh("todosync done 1; todosync reopen 1")
	p.send(p.submit("More"), "claude")
	p.wantAllTicked(".", "auth.md: Add logout")
}

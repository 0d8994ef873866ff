package hook_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	authPlan    = "- [ ] Add login\n- [ ] Add logout\n- [ ] Hash passwords\n"
	billingPlan = "- [ ] Send invoices\n- [ ] Add refunds\n- [ ] Charge cards\n"
)

// newPlansRepo has auth.md and billing.md in a folder, and mirrors neither.
func newPlansRepo(t *testing.T, folder string) project {
	p := newProject(t)
	p.write(folder+"auth.md", authPlan)
	p.write(folder+"billing.md", billingPlan)
	p.sh("git init -qb main; echo .pi > .gitignore; git add .; git commit -qm Start; todosync hook install git")
	return p
}

// allTicked returns "file: text" for each step that is ticked under a directory.
func (p project) allTicked(dir string) []string {
	out := p.sh("cd " + dir + `; grep -r --include='*.md' --exclude-dir=todos -F '[x]' . | sed 's|^.*/||; s|^\([^:]*\):.*\[x\] |\1: |' | sort`)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}

func (p project) wantAllTicked(dir string, want ...string) {
	p.t.Helper()
	if got := p.allTicked(dir); !slices.Equal(got, want) {
		p.t.Fatalf("ticked %q, want %q\n%s", got, want, p.sh("cd "+dir+"; todosync log"))
	}
}

// A logEntry is an entry of "todosync log --json".
type logEntry struct {
	ID, Action, Plan, Text, Reason string
	By                             struct{ Kind, ID string }
	Remedies                       []struct{ Command string }
}

func (p project) log(args ...string) []logEntry {
	var out struct{ Entries []logEntry }
	decode(p.t, p.Run("todosync", append([]string{"log", "--json"}, args...)...), &out)
	return out.Entries
}

// wantActions checks the journal, oldest first.
func (p project) wantActions(want ...string) {
	p.t.Helper()
	var got []string
	for _, e := range slices.Backward(p.log()) {
		got = append(got, e.Action)
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("the journal has %q, want %q\n%s", got, want, p.sh("todosync log"))
	}
}

func TestWhichPlanACommitMeans(t *testing.T) {
	const auth, billing = "docs/plans/auth.md", "docs/plans/billing.md"
	const logout, refunds = "auth.md: Add logout", "billing.md: Add refunds"
	const away, pull = "theirs git checkout -qb f; ", "theirs git checkout -q main; git merge -q f"
	const tickRefunds = `perl -pi -e 's/\[ \] Add refunds/[x] Add refunds/' ` + billing + "; git add docs; "
	const carries = "todosync use billing; work '[DONE:2]'; todosync use auth; git add docs; "
	const tree, insert = "todosync use auth; git worktree add -q ../other -b f; cd ../other; ", "perl -pi -e 'print qq(- [ ] First\\n) if $. == 1' " + auth + "; "
	const pick = "todosync use auth; git clone -q . ../clone; (cd ../clone; perl -pi -e 's/Hash/Salt/' " + auth + "; theirs git commit -qam '[DONE:auth:2]'); " +
		insert + "perl -pi -e 's/Hash/Hide/' " + auth + "; git commit -qam Edit; git fetch -q ../clone main; ! git cherry-pick FETCH_HEAD; "
	const resolve = "git checkout --ours docs; echo x > x; git add .; GIT_EDITOR=true git cherry-pick --continue"
	const merge = "git commit -q --allow-empty -am Plan; cd ../project; git merge -q f"
	const rootPlan = "echo '- [ ] Paint\n- [ ] Dry' > PLAN.md; git add PLAN.md; git commit -qm Plan; "
	for name, test := range map[string]struct {
		script  string
		ticked  []string
		actions string
	}{
		"the chosen one":              {"todosync use auth; work '[DONE:2]'", []string{logout}, "ticked"},
		"the one that it names":       {"todosync use auth; work '[DONE:Billing:2]'", []string{refunds}, "ticked"},
		"one named by its path":       {"work '[DONE:docs/plans/billing.md:2]'", []string{refunds}, "ticked"},
		"a part of a name is no name": {"todosync use auth; work '[DONE:bill:2]'", nil, "ignored"},
		"none, with two mirrored":     {"todosync mirror auth billing; work 'Add refunds [DONE:2]'; work '[DONE:1]'", nil, "waiting waiting"},
		"none, with none in use":      {"work '[DONE:2]'", nil, "waiting"},
		"the only one where it is made": {
			"mkdir specs specs/pay; git mv " + billing + " specs/pay/tasks.md; git commit -qm Move; cd specs/pay; work '[DONE:2]'", []string{"tasks.md: Add refunds"}, "ticked"},
		"the one that it ticks itself":         {"todosync use auth; " + tickRefunds + "work 'Work [DONE:2]'", []string{refunds}, "ignored"},
		"not one whose tick it only carries":   {carries + "work 'Logout [DONE:2]'", []string{logout, refunds}, "ticked ticked"},
		"one whose tick it carries and names":  {carries + "work 'Refunds [DONE:2]'", []string{refunds}, "ticked ignored"},
		"in doubt over a tick that it carries": {carries + "work 'More [DONE:2]'", []string{refunds}, "ticked waiting"},
		"the one that its amended words name": {
			"todosync mirror auth billing; work '[DONE:2]'; git commit -q --amend -m 'Work [DONE:2]'; git commit -q --amend -m 'Refunds [DONE:2]'", []string{refunds}, "waiting waiting ticked"},
		"not a later plan from the same template": {
			"todosync use auth; git rm -q " + auth + "; git commit -qm Drop; git show HEAD^:" + auth + " > docs/new.md; echo '- [ ] More' >> docs/new.md; git add docs; work '[DONE:2]'", nil, "ignored"},

		"pulled, and ticks another plan itself": {"todosync mirror auth; " + away + tickRefunds + "theirs work 'Add refunds [DONE:2]'; " + pull, []string{refunds}, "ignored"},
		"pulled, with another plan's words":     {"todosync mirror auth; " + away + "theirs work 'Add refunds [DONE:2]'; " + pull, nil, "ignored"},
		"pulled, with this plan's words":        {"todosync mirror auth; " + away + "theirs work 'Logout works [DONE:2]'; " + pull, []string{logout}, "ticked"},
		"pulled, with another step's words":     {"todosync mirror auth; " + away + "theirs work 'Hash passwords [DONE:auth:2]'; " + pull, nil, "waiting"},
		"pulled, and bare":                      {"todosync mirror auth; " + away + "theirs work '[DONE:2]'; " + pull, nil, "waiting"},
		"pulled, and names a plan not in use":   {"todosync mirror auth; " + away + "theirs work '[DONE:billing:2]'; " + pull, nil, "ignored"},
		"pulled, beside a finished plan": {
			"echo '- [x] Old\n- [x] Older' > " + billing + "; git commit -qam Finish; todosync mirror auth; " + away + "theirs work '[DONE:2]'; " + pull,
			[]string{logout, "billing.md: Old", "billing.md: Older"}, "ticked"},
		"pulled, where PLAN.md is current": {rootPlan + away + "theirs work '[DONE:2]'; " + pull, []string{"PLAN.md: Dry"}, "ticked"},
		"pulled, with a weak plan's words": {rootPlan + away + "theirs work 'Add refunds [DONE:2]'; " + pull, nil, "ignored"},
		"pulled, with a tick in a weak plan": {
			rootPlan + away + tickRefunds + "theirs work Tick; theirs work '[DONE:1]'; " + pull, []string{refunds}, "waiting"},
		"pulled, and resolved in another work tree": {
			"todosync mirror auth billing; git worktree add -q ../other -b f; (cd ../other; todosync use billing; work '[DONE:2]'); git merge -q f", []string{refunds}, "ticked"},
		"pulled, and undone in another work tree":       {tree + "work '[DONE:2]'; todosync undo; " + merge, nil, "ignored"},
		"pulled, and reopened in another work tree":     {tree + "work '[DONE:auth:2]'; todosync reopen 2; " + merge, nil, "ignored"},
		"pulled, and meant another work tree's version": {tree + insert + "work 'Add login [DONE:2]'; " + merge, []string{"auth.md: Add login"}, "ignored"},
		"pulled, and waits in another work tree":        {tree + insert + "work '[DONE:2]'; " + merge, nil, "waiting"},
		"pulled, and resolved where the plan has moved": {
			"todosync use auth; " + away + "theirs work 'Logout [DONE:2]'; theirs git checkout -q main; git worktree add -q ../other -b g; " +
				"(cd ../other; git mv " + auth + " docs/login.md; git commit -qm Move; git merge -q --no-edit f); git merge -q f", []string{logout}, "ticked"},
		"pulled, and picked in a work tree that does not use the plan": {
			"git worktree add -q ../other -b g; " + away + "theirs " + insert + "theirs git commit -qam Edit; theirs work '[DONE:auth:2]'; theirs git checkout -q main; " +
				"(cd ../other; git cherry-pick f); todosync use auth; git merge -q g", []string{"auth.md: Add login"}, "ticked"},
		"pulled, and rebased in a work tree that does not use the plan": {
			"git worktree add -q ../other -b g; " + away + "theirs work '[DONE:auth:2]'; theirs git checkout -q main; (cd ../other; git merge -q f); " +
				insert + "git commit -qam Edit; (cd ../other; git rebase -q main); todosync use auth; git merge -q g", nil, "waiting"},
		"pulled, after its pick was merged and reopened": {
			"todosync use auth; " + away + "theirs work '[DONE:auth:2]'; theirs git checkout -q main; work Other; git worktree add -q ../other -b g; " +
				"(cd ../other; git cherry-pick f; git commit -qam Tick); theirs git merge -q g; todosync reopen 2; git commit -qam Reopen; git merge -q f", nil, "reopened ignored"},
		"picked with a conflict, after another pick": {
			"todosync use auth; " + away + "perl -pi -e 's/Hash/Salt/' " + auth + "; GIT_COMMITTER_DATE='1700000000 +0000' theirs git commit -qam '[DONE:auth:2]'; " +
				"theirs git checkout -qb g main; " + insert + "theirs git commit -qam Edit; theirs git cherry-pick f; theirs git checkout -q main; " +
				"perl -pi -e 's/Hash/Hide/' " + auth + "; git commit -qam Edit; ! git cherry-pick f; " + resolve, []string{logout}, "ticked"},
		"pulled, after a rebase past its step's removal": {
			tree + "work '[DONE:auth:2]'; git checkout docs; (cd ../project; perl -ni -e 'print if $. != 2' " + auth + "; git commit -qam Drop); git rebase -q main; " + merge, nil, "ignored"},
		"pulled, after an undo and a rewording":             {tree + "work '[DONE:2]'; todosync undo; git commit -q --amend -m 'Other [DONE:2]'; " + merge, nil, "ignored"},
		"pulled, and meant a step that was never committed": {tree + insert + "work 'First [DONE:1]'; git checkout docs; " + merge, nil, "ignored"},
		"pulled, reworded, and meant a step that was never committed": {
			tree + insert + "work 'First [DONE:1]'; git checkout docs; git commit -q --amend -m 'Other [DONE:1]'; " + merge, nil, "ignored"},
		"in the words of the plan that had the path before": {
			"todosync use auth; git mv " + auth + " docs/login.md; echo '- [ ] A\n- [ ] B' > " + auth + "; git add docs; git commit -qm New; work 'Add logout [DONE:2]'", nil, "ignored"},
		"copied from a fetched commit": {
			"todosync use auth; git clone -q . ../clone; (cd ../clone; " + insert + "theirs git commit -qam Edit; theirs work '[DONE:auth:3]'); " +
				"git fetch -q ../clone main; git cherry-pick -n FETCH_HEAD; git commit -q --no-edit", []string{logout}, "ticked"},
		"not a new file at a moved plan's path": {
			"todosync use auth; git mv " + auth + " docs/login.md; git commit -qm Move; echo '- [ ] A\n- [ ] B' > " + auth + "; work '[DONE:2]'", []string{"login.md: Add logout"}, "ticked"},
		"pulled again after an undo and a loss of state": {
			"todosync use auth; git checkout -qb f; work '[DONE:auth:2]'; todosync undo; git checkout -q main; rm -r .pi/todosync; git merge -q f", nil, ""},
		"pulled, by its name before a move": {
			"todosync use auth; " + away + "theirs work '[DONE:auth:2]'; theirs git checkout -q main; git mv " + auth + " docs/login.md; git commit -qm Move; git merge -q --no-edit f",
			[]string{"login.md: Add logout"}, "ticked"},
		"picked with a conflict, from no branch": {pick + resolve, []string{logout}, "ticked"},
		"picked, and its original is gone":       {pick + "rm .git/FETCH_HEAD; " + resolve, nil, "waiting"},
		"pulled, from before the plan moved": {
			"todosync use auth; " + away + "theirs work 'Logout [DONE:2]'; theirs git checkout -q main; git mv " + auth + " docs/login.md; git commit -qm Move; git merge -q --no-edit f",
			[]string{"login.md: Add logout"}, "ticked"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlansRepo(t, "docs/plans/")
			t.Log(p.git(test.script))
			p.wantAllTicked(".", test.ticked...)
			p.wantActions(strings.Fields(test.actions)...)
		})
	}
}

func TestAChecklistBesideAPlanInUseCanBeMeant(t *testing.T) {
	p := newPlansRepo(t, "")
	p.git("todosync mirror auth.md; theirs git checkout -qb f; theirs work 'One [DONE:1]'; theirs work 'Two [DONE:2]'; theirs git checkout -q main")
	out := p.git("git merge -q f")
	if wantText(t, out, "2 markers", "todosync log --waiting"); strings.Count(out, "\n") != 1 {
		t.Fatalf("a pull's waits take more than a line:\n%s", out)
	}
	p.wantAllTicked(".")

	p.git("git mv billing.md README.md; git commit -qm Rename; theirs git checkout -qb g; theirs work '[DONE:3]'; theirs git checkout -q main; git merge -q g")
	p.wantAllTicked(".", "auth.md: Hash passwords")
}

func TestEachWaitIsToldWithACommandThatSettlesIt(t *testing.T) {
	p := newPlansRepo(t, "it's/")
	p.git(`todosync mirror "it's/auth.md" "it's/billing.md"`)
	for n := 1; n <= 2; n++ {
		wantText(t, p.git(fmt.Sprintf("work '[DONE:%d]'", n)), "waits", fmt.Sprintf(`"todosync done billing:%d"`, n))
	}
	wantSilence(t, p.git("work Plain"))
	wantText(t, p.sh("todosync status; todosync status --json"), "2 markers wait", `"waiting":2`)

	waiting := p.log("--waiting")
	p.sh(waiting[0].Remedies[1].Command)
	p.wantAllTicked(".", "billing.md: Add refunds")
	p.sh("todosync reopen billing:2; todosync undo " + waiting[1].ID)
	if left := p.log("--waiting"); len(left) != 0 {
		t.Fatalf("still waiting: %+v", left)
	}
}

func TestWhichPlanABranchOrWorkTreeMeans(t *testing.T) {
	const logout, refunds = "auth.md: Add logout", "billing.md: Add refunds"
	const tree = "git worktree add -q ../other -b f; cd ../other; "
	const rootPlan = "echo '- [ ] Paint\n- [ ] Dry' > PLAN.md; git add PLAN.md; git commit -qm Plan; "
	for name, test := range map[string]struct {
		script, dir string
		ticked      []string
	}{
		"its own choice":                {"todosync use auth; git checkout -qb f; todosync use billing; git checkout -q main; work '[DONE:2]'", ".", []string{logout}},
		"the choice of its parent":      {"todosync use auth; git checkout -qb f; git checkout -qb g; work '[DONE:2]'", ".", []string{logout}},
		"the choice that it began with": {"todosync use auth; git branch f; todosync use billing; git checkout -q f; work '[DONE:2]'", ".", []string{logout}},
		"not a choice made after it":    {"git branch f; todosync use auth; git checkout -q f; work '[DONE:2]'", ".", nil},
		"its choice under a new name":   {"git checkout -qb f; todosync use billing; git branch -m g; work '[DONE:2]'", ".", []string{refunds}},
		"not a namesake's choice":       {"todosync use auth; git checkout -qb f; todosync use billing; git checkout -q main; work More; git branch -D f; git checkout -qb f; work '[DONE:2]'", ".", []string{logout}},
		"none after use --none":         {"todosync use auth; git checkout -qb f; todosync use --none; work '[DONE:2]'", ".", nil},
		"PLAN.md beside another's use":  {rootPlan + "git checkout -qb f; todosync use auth; git checkout -q main; work '[DONE:2]'", ".", []string{"PLAN.md: Dry"}},
		"a work tree, by use":           {"todosync use billing; " + tree + "work '[DONE:2]'", "../other", []string{refunds}},
		"a work tree, by the mirror":    {"todosync mirror auth; " + rootPlan + tree + "work '[DONE:2]'", "../other", []string{logout}},
		"a work tree, as it began":      {"todosync mirror auth; " + tree + "(cd ../project; todosync forget auth; todosync mirror billing); work '[DONE:2]'", "../other", []string{logout}},
		"a work tree has no PLAN.md":    {"todosync mirror auth billing; " + rootPlan + tree + "work '[DONE:2]'", "../other", nil},
		"a work tree's own work tree":   {"todosync use auth; " + tree + "todosync use billing; work More; git worktree add -q ../third -b g; cd ../third; work '[DONE:2]'", "../third", []string{refunds}},
		"a work tree whose origin has moved on": {
			"todosync use auth; git checkout -qb b; todosync use billing; (" + tree + "); git checkout -q main; cd ../other; work '[DONE:2]'", "../other", []string{refunds}},
		"a work tree of a branch's child": {"todosync use auth; git checkout -qb b; work More; git checkout -qb c; (" + tree + "); cd ../other; work '[DONE:2]'", "../other", []string{logout}},
		"a work tree of an older branch": {
			"todosync use auth; git checkout -qb b; todosync use billing; theirs git checkout -qb f; theirs git checkout -q main; git worktree add -q ../other f; cd ../other; work '[DONE:2]'", "../other", []string{refunds}},
		"a work tree, after a move": {
			"todosync use auth; git mv docs/plans/auth.md docs/plans/login.md; git commit -qm Move; " + tree + "work '[DONE:2]'", "../other", []string{"login.md: Add logout"}},
		"a branch whose work tree is gone": {"todosync use auth; (" + tree + "todosync use billing); git worktree remove ../other; git checkout -q f; work '[DONE:2]'", ".", []string{refunds}},
		"a work tree that is added detached": {
			"git checkout -qb f; todosync use auth; work More; git checkout -q main; todosync use billing; git worktree add -q --detach ../other f; cd ../other; work '[DONE:2]'", "../other", []string{logout}},
		"a work tree that is added detached at a new branch": {
			"todosync use auth; git checkout -qb f; todosync use billing; git checkout -q main; work More; " +
				"GIT_COMMITTER_DATE=2099-01-01T00:00:00Z git worktree add -q --detach ../other f; cd ../other; work '[DONE:2]'", "../other", []string{refunds}},
		"a branch that is detached":      {"todosync use auth; git checkout -qb f; todosync use billing; git checkout -q main; git checkout -q --detach f; work '[DONE:2]'", ".", []string{refunds}},
		"a branch from another worktree": {"todosync use auth; (" + tree + "todosync use billing; git checkout -q --detach); git checkout -q f; work '[DONE:2]'", ".", []string{refunds}},
	} {
		for _, refs := range refFormats {
			t.Run(name+", "+refs, func(t *testing.T) {
				p := newProject(t).withRefs(refs)
				p.write("docs/plans/auth.md", authPlan)
				p.write("docs/plans/billing.md", billingPlan)
				p.sh("git init -qb main; echo .pi > .gitignore; git add .; git commit -qm Start; todosync hook install git")
				t.Log(p.git(test.script))
				p.wantAllTicked(test.dir, test.ticked...)
			})
		}
	}
}

func TestAPlanThatIsOnlyOnAnotherBranchDoesNotCount(t *testing.T) {
	p := newProject(t)
	// The two plans come from one template, and must not be taken for one that has moved.
	p.git(`git init -qb main; echo .pi > .gitignore; git add .; git commit -qm Start; todosync hook install git
		for name in a b; do
			git checkout -qb $name main; printf -- "- [ ] Build $name\n- [ ] Test\n- [ ] Ship\n" > $name.md
			git add .; git commit -qm Plan; todosync mirror $name.md
		done
		git checkout -q a`)
	wantText(t, p.sh("todosync done 1 --strict"), "a.md  1/3 done")
	if len(p.todos()) != 6 {
		t.Fatalf("todos: %q", p.todos())
	}
}

func TestUndoTakesBackOnlyWhatIsHere(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.git(`todosync done auth:1-3; git commit -qam Tick; git checkout -qb f; todosync done billing:1; git commit -qam Tick; git checkout -q main`)
	wantText(t, p.sh("! todosync undo "+p.log()[0].ID), "git switch f")
	wantText(t, p.sh("todosync undo"), "Hash passwords", "other steps")
	p.sh("todosync done billing:2; todosync undo --plan auth")
	p.wantAllTicked(".", "auth.md: Add login", "billing.md: Add refunds")
	p.sh("todosync forget billing; rm docs/plans/billing.md; todosync undo")
	p.wantAllTicked(".")
}

func TestAnApprovalWithNoStepsLeavesOtherPlansAlone(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.sh("todosync mirror")
	p.send(p.approve("a1", "# Fix\n\nChange the constant, then rebuild.\n"), "claude")
	p.saidNow("Changed the constant [DONE:1]")
	p.send(p.stop("Changed the constant [DONE:1]"), "claude")
	p.wantTicked("PLAN.md")
	p.wantActions("waiting")
}

func TestAnArchivedPlanIsFollowed(t *testing.T) {
	for name, commit := range map[string]string{"staged": "", "committed": "git commit -qam Archive", "committed with no hook": "theirs git commit -qam Archive"} {
		t.Run(name, func(t *testing.T) {
			p := newPlansRepo(t, "docs/plans/")
			p.git(`cp docs/plans/auth.md docs/template.md; git add .; git commit -qm Template; todosync use auth; todosync done 1-3
				echo 'A note.' >> $(grep -l 'Add login' .pi/todos/*.md)
				mkdir docs/plans/completed; git mv docs/plans/auth.md docs/plans/completed/;` + commit)
			for _, command := range []string{"status", "next", "check --complete", "mirror", "check", "status"} {
				wantText(t, p.sh("todosync --strict "+command), "docs/plans/completed/auth.md")
			}
			wantText(t, p.sh("todosync status; todosync log auth"), "note: A note.", "ticked")
			p.wantTodos("1. Add login: done", "2. Add logout: done", "3. Hash passwords: done")
			p.sh("todosync undo")
			p.wantTicked("docs/plans/completed/auth.md", "Add login", "Add logout")
		})
	}
}

func TestAMovedPlanKeepsOneSetOfTodos(t *testing.T) {
	const move = "git mv docs/plans/auth.md docs/plans/login.md; "
	for name, play := range map[string]func(p project){
		"chosen again": func(p project) { p.git(move + "todosync use login; todosync done 2") },
		"moved back by a checkout": func(p project) {
			p.git("git checkout -qb f; " + move + "git commit -qm Move; git checkout -q main; git checkout -q f; work '[DONE:2]'")
		},
		"named in a prompt": func(p project) {
			p.git(move)
			p.send(p.submit("Work on docs/plans/login.md"), "claude")
			p.send(p.stop("[DONE:2]"), "claude")
		},
		"moved by a commit that is delayed": func(p project) {
			release := p.holdGuard()
			p.git(move + "git commit -qm '[DONE:2]'")
			release()
			p.git("work More")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlansRepo(t, "docs/plans/")
			p.git("todosync use auth")
			play(p)
			p.wantAllTicked(".", "login.md: Add logout")
			p.wantTodos("1. Add login: open", "2. Add logout: done", "3. Hash passwords: open")
		})
	}
}

func TestAPlanThatTwoBranchesUseUnderTwoPathsBecomesOneAtTheirMerge(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.git("git checkout -qb f; git mv docs/plans/auth.md docs/plans/login.md; git commit -qm Move; todosync mirror login")
	p.git("theirs git checkout -q main; todosync use docs/plans/auth.md; todosync note 2 Careful; git merge -q f; work '[DONE:2]'")
	p.wantAllTicked(".", "login.md: Add logout")
	wantText(t, p.git("todosync doctor; grep -l Careful .pi/todos/*.md | xargs cat"), "no problems", "login.md", `"done"`)
}

func TestUndoFollowsAPlanThatIsNotInUse(t *testing.T) {
	p := newPlansRepo(t, "docs/plans/")
	p.git("rm -r .pi/todos; todosync done auth:2; git mv docs/plans/auth.md docs/plans/login.md; todosync undo")
	p.wantAllTicked(".")
}

func TestWhichPlanASessionMeans(t *testing.T) {
	const login, logout, refunds = "auth.md: Add login", "auth.md: Add logout", "billing.md: Add refunds"
	finished := []string{login, logout, "auth.md: Hash passwords"}
	// An event is a prompt, a command, or a message that ends a turn.
	for name, test := range map[string]struct {
		events []string
		ticked []string
	}{
		"its own, after another is mirrored": {[]string{"$ todosync mirror auth", "> Go", "$ todosync mirror billing", "[DONE:2]"}, []string{logout}},
		"a recap, after another took over":   {[]string{"$ todosync mirror auth", "[DONE:1-3]", "$ todosync mirror billing", "> Recap", "Recap: login [DONE:1]"}, finished},
		"a bare one, after that":             {[]string{"$ todosync mirror auth", "[DONE:1-3]", "$ todosync mirror billing", "> Go", "[DONE:2]"}, finished},
		"words, and then bare ones": {
			[]string{"$ todosync mirror auth", "[DONE:1-3]", "$ todosync mirror billing", "> Go", "Refunds work [DONE:2]", "> More", "[DONE:3]"},
			append(slices.Clone(finished), refunds, "billing.md: Charge cards")},
		"the one that its prompt names":                {[]string{"$ echo '- [ ] Paint\n- [ ] Dry' > PLAN.md", "> Work through docs/plans/billing.md", "[DONE:2]"}, []string{refunds}},
		"in doubt between that and its own":            {[]string{"$ todosync use auth", "> Work through @docs/plans/billing.md", "[DONE:2]"}, nil},
		"by its words, between those":                  {[]string{"$ todosync use auth", "> Work through docs/plans/billing.md", "Added refunds. [DONE:2]"}, []string{refunds}},
		"not a README that its prompt names":           {[]string{"$ cp docs/plans/billing.md README.md; todosync use auth", "> See README.md", "[DONE:2]"}, []string{logout}},
		"the one that it last ticked":                  {[]string{"$ todosync use auth", "> Go", "[DONE:billing:1]", "> More", "[DONE:2]"}, []string{refunds, "billing.md: Send invoices"}},
		"in doubt after it named a step that was done": {[]string{"$ todosync use auth", "> Go", "$ todosync done billing:1", "[DONE:billing:1]", "> More", "[DONE:2]"}, []string{"billing.md: Send invoices"}},
		"its own after it named a finished plan":       {[]string{"$ todosync use billing", "> Go", "$ todosync done auth:1-3", "[DONE:auth:1]", "> More", "[DONE:2]"}, append(slices.Clone(finished), refunds)},
		"a former one, if its words say so":            {[]string{"$ todosync use auth", "> Go", "[DONE:billing:2]", "> More", "Login added [DONE:1]"}, []string{login, refunds}},
		"in doubt after another became current":        {[]string{"$ todosync use auth", "> Go", "$ todosync use billing", "[DONE:2]"}, nil},
		"none, with two mirrored":                      {[]string{"$ todosync mirror auth billing", "> Go", "[DONE:2]"}, nil},
		"no undone one, after a loss of state":         {[]string{"$ todosync use auth", "> Go", "[DONE:auth:2]", "$ todosync undo; rm -r .pi/todosync", "Bye"}, nil},
		"in doubt after a loss of state":               {[]string{"$ todosync use auth", "> Go", "[DONE:1]", "$ rm -r .pi/todosync; todosync use billing", "[DONE:2]"}, []string{login}},
		"no old one, after a loss of state":            {[]string{"$ todosync use auth", "> Go", "[DONE:2]", "$ todosync reopen 2; rm -r .pi/todosync", "> More", "Bye"}, nil},
	} {
		// The hooks of the first release have no entry for prompts.
		for _, hooksPrompts := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", ", hooksPrompts), func(t *testing.T) {
				p := newPlansRepo(t, "docs/plans/")
				events := test.events
				if !hooksPrompts && events[1] == "> Go" {
					events = slices.Insert(slices.Clone(events), 2, "Starting.")
				}
				for _, event := range events {
					switch event[0] {
					case '$':
						p.sh(event[2:])
					case '>':
						if hooksPrompts {
							p.send(p.submit(event[2:]), "claude")
						}
						p.record(prompt(event[2:]))
					default:
						p.saidNow(event)
						p.send(p.stop(event), "claude")
					}
				}
				p.wantAllTicked(".", test.ticked...)
			})
		}
	}
}

package hook_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// Shell functions for the scripts. "theirs" runs git as on another machine, with no hook.
const shorthands = `
work() { f=$(echo "$1" | cksum | cut -d' ' -f1); echo x >> "w$f"; git add "w$f"; git commit -qm "$1"; }
theirs() (export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null; "$@")
box() { perl -pi -e "s/\[.\] $2/[$1] $2/" PLAN.md; git commit -qm "Set a box" PLAN.md; }
insert() { { echo "- [ ] $1"; cat PLAN.md; } > new; mv new PLAN.md; git commit -qm "Plan more" PLAN.md; }
`

func newRepo(t *testing.T, flags ...string) project {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.sh("git init -qb main; echo .pi > .gitignore; git add .; git commit -qm Start; todosync mirror; todosync hook install git " + strings.Join(flags, " "))
	return p
}

func (p project) git(script string) string {
	p.t.Helper()
	return p.sh(shorthands + script)
}

func TestWhichStepsGitTicks(t *testing.T) {
	const cache, tests, docs = "Add the cache", "Write tests", "Document it"
	const feature = "git branch f; theirs git checkout -q f; theirs work 'Test [DONE:2]'; "
	const back = "theirs git checkout -q main; "
	const applied = "work 'Test [DONE:2]'; grep -q x. PLAN.md; todosync reopen 2; "
	const diverge = "git checkout -q main; work Other; git checkout -q f; "
	for name, test := range map[string]struct {
		script string
		want   []string
	}{
		"commit":                           {"work 'Cache [done: 1]'", []string{cache}},
		"commit means the work tree":       {"echo '- [ ] Ship' >> PLAN.md; work 'Ship [DONE:4]'", []string{"Ship"}},
		"the same words again":             {"export GIT_AUTHOR_DATE='1700000000 +0000'; " + applied + "work 'Test [DONE:2]'", []string{tests}},
		"the hook called again":            {applied + "todosync hook git post-commit", nil},
		"fast-forward":                     {feature + "theirs insert First; " + back + "git merge -q f", []string{tests}},
		"merge after the plan moved":       {feature + back + "insert First; git merge -q f -m 'Merge [DONE:4]'", []string{tests, docs}},
		"merge that lists subjects":        {feature + back + "insert First; git merge -q --log f", []string{tests}},
		"conflicted merge":                 {feature + "echo a > c; git add c; theirs git commit -qm c; " + back + "insert First; echo b > c; git add c; git commit -qm c; git merge f || :; git commit -qa --no-edit", []string{tests}},
		"merge of an applied marker":       {"git checkout -qb f; " + applied + "git checkout -q main; git merge -q f", nil},
		"squash, not yet committed":        {feature + back + "git merge -q --squash f", nil},
		"squash":                           {feature + back + "insert First; git merge -q --squash f; git commit -q --no-edit", []string{tests}},
		"pull":                             {feature + back + "insert First; git pull -q --no-rebase . f", []string{tests}},
		"pull --rebase":                    {feature + back + "insert First; git pull -q --rebase . f", []string{tests}},
		"pull --rebase, other backend":     {feature + back + "insert First; git -c rebase.backend=apply pull -q --rebase . f", []string{tests}},
		"rebase that only moves on":        {feature + back + "git rebase -q f; work Next", []string{tests}},
		"revert":                           {applied + "git revert --no-edit HEAD", nil},
		"merged with its revert":           {feature + "theirs git revert --no-edit HEAD; " + back + "git merge -q f", nil},
		"merged with a reverted revert":    {feature + "theirs git revert --no-edit HEAD; theirs git revert --no-edit HEAD; " + back + "git merge -q f", []string{tests}},
		"amend":                            {applied + "git commit -q --amend --no-edit; git commit -q --amend --reset-author -m 'Other words [DONE:2]'", nil},
		"amend that adds a marker":         {applied + "git commit -q --amend -m 'Test [DONE:2] [DONE:3]'", []string{docs}},
		"fixup":                            {applied + "git commit -q --allow-empty --fixup HEAD; git rebase -qi --autosquash HEAD~2", nil},
		"rebase":                           {"git checkout -qb f; " + applied + diverge + "git rebase -q main; git checkout -q main; git merge -q f", nil},
		"rebase that rewords":              {applied + `GIT_SEQUENCE_EDITOR="perl -pi -e s/^pick/reword/" GIT_EDITOR="echo 'New [DONE:2] [DONE:3]' >" git rebase -qi HEAD~`, []string{docs}},
		"rebase onto a moved plan":         {feature + back + "insert First; git checkout -q f; git rebase -q main", []string{tests}},
		"cherry-pick":                      {feature + back + "insert First; git cherry-pick f", []string{tests}},
		"cherry-pick of an applied one":    {"git checkout -qb f; " + applied + diverge + "git checkout -q main; git cherry-pick -x f", nil},
		"cherry-pick -n":                   {feature + back + "insert First; git cherry-pick -n f; git commit -q --no-edit --date=2020-01-01T00:00", []string{tests}},
		"cherry-pick -n of an applied one": {"git checkout -qb f; " + applied + "git checkout -q main; insert First; git cherry-pick -n f; git commit -q --no-edit --date=2020-01-01T00:00", nil},
		"reset, then commit -C":            {applied + "git reset -q --soft HEAD~; insert First; git commit -q -C ORIG_HEAD", nil},
		"thrown away and done again":       {applied + "git reset -q --hard HEAD~; GIT_AUTHOR_DATE='1700000000 +0000' work 'Test [DONE:2]'", []string{tests}},
		"same subject, other work":         {feature + back + "insert First; git commit -q --allow-empty --date=2020-01-01T00:00 -m 'Test [DONE:2]'", []string{cache}},
		"pulled squash that renumbers":     {feature + "theirs box x Write; theirs insert First; git reset -q --soft main; theirs git commit -qm 'All [DONE:2]'; " + back + "git merge -q f", []string{tests}},
		"pulled commit that renumbers":     {"theirs git checkout -qb f; theirs insert First; theirs git commit -q --amend -m 'Cache [DONE:2]'; " + back + "git merge -q f", []string{cache}},
		"ticked and reopened upstream":     {feature + "theirs box x Write; theirs insert First; theirs box ' ' Write; " + back + "git merge -q f", nil},
		"reopened and finished again":      {feature + "theirs box x Write; theirs box ' ' Write; theirs work 'Again [DONE:2]'; " + back + "git merge -q f", []string{tests}},
		"cherry-pick series":               {feature + "theirs insert First; theirs work 'Docs [DONE:4]'; " + back + "work Other; git cherry-pick main..f", []string{tests, docs}},
		"am series":                        {"theirs git checkout -qb f; theirs work '[DONE:2] Test'; theirs insert First; theirs work 'Docs [DONE:4]'; " + back + "git format-patch --stdout main..f > .pi/mail; git am -q .pi/mail", []string{tests, docs}},
		"forgotten plan":                   {"todosync forget PLAN.md; work 'Test [DONE:2]'", nil},
		"no provider":                      {"rm -r .pi; " + "work 'Test [DONE:2]'; test ! -e .pi", []string{tests}},
		"core.hooksPath":                   {"git config core.hooksPath \"my 'own' hooks\"; work 'Cache [DONE:1]'; todosync hook install git; work 'Test [DONE:2]'", []string{tests}},
		"done --git":                       {"theirs work 'Cache [DONE:1]'; theirs work 'Test [DONE:2]'; theirs work 'Docs [DONE:3]'; theirs git revert --no-edit HEAD; insert First; todosync done --git HEAD~4..HEAD", []string{tests}},
		"done --git with one commit":       {"theirs work 'Cache [DONE:1]'; theirs work 'Test [DONE:2]'; todosync done --git HEAD", []string{tests}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepo(t)
			t.Log(p.git(test.script))
			p.wantTicked("PLAN.md", test.want...)
		})
	}
}

func TestCommitSaysThatThePlanIsModified(t *testing.T) {
	p := newRepo(t)
	wantSilence(t, p.git("work Plain"))
	wantText(t, p.git("work 'Test [DONE:2] [DONE:9]'"), "✓ 2. Write tests", "PLAN.md is now modified in the work tree", "pull", "--no-tick", "skipped [DONE:9]")
	p.wantTodos("1. Add the cache: open", "2. Write tests: done", "3. Document it: open")
}

func TestNoTickLeavesTheWorkTreeClean(t *testing.T) {
	p := newRepo(t, "--no-tick")
	p.git("work 'Test [DONE:2]'; work Next")
	wantSilence(t, p.git("git status --porcelain"))
	if slices.Contains(p.todos(), "2. Write tests: open") {
		t.Fatal("the todo is open")
	}
}

func TestCheckoutMirrorsAgain(t *testing.T) {
	p := newRepo(t)
	p.git("git checkout -qb f; todosync done 1; git commit -qam Tick; git checkout -q main")
	p.wantTodos("1. Add the cache: open", "2. Write tests: open", "3. Document it: open")
	wantSilence(t, p.git("git checkout -qb bare; git rm -q PLAN.md; git commit -qm 'No plan'"))
	p.git("git checkout -q f")
	p.wantTodos("1. Add the cache: done", "2. Write tests: open", "3. Document it: open")
}

func TestNothingIsWrittenMidway(t *testing.T) {
	const conflict = `git branch f; echo a > c; git add c; git commit -qm ours
		theirs git checkout -q f; theirs insert First; theirs work 'Test [DONE:3]'; echo b > c; git add c; theirs git commit -qm theirs; theirs work Last; `
	for name, test := range map[string]struct{ prepare, start string }{
		"rebase":      {"", "git rebase main"},
		"cherry-pick": {"theirs git checkout -q main", "git cherry-pick main..f"},
	} {
		for end, want := range map[string][]string{"--continue": {"Write tests"}, "--abort": nil} {
			t.Run(name+end, func(t *testing.T) {
				p := newRepo(t)
				p.git(conflict + test.prepare)
				before := testkit.Snapshot(t, p.Path(".pi/todos"))
				p.git("if " + test.start + "; then exit 1; fi")
				if p.wantTicked("PLAN.md"); testkit.Snapshot(t, p.Path(".pi/todos")) != before {
					t.Fatal("todos were written")
				}
				p.git("git add c; git " + name + " " + end + "; work Next")
				p.wantTicked("PLAN.md", want...)
			})
		}
	}
}

func TestTickWaitsForAnAutostash(t *testing.T) {
	p := newRepo(t)
	p.git("echo '- [ ] Review\n- [ ] Ship' >> PLAN.md; git commit -qam More; git branch f; theirs git checkout -q f; theirs work 'Ship [DONE:5]'; theirs git checkout -q main; work 'Cache [DONE:1]'")
	p.git("git pull -q --rebase --autostash . f")
	p.await("the tick", func() bool { return len(p.ticked("PLAN.md")) == 2 })
	p.wantTicked("PLAN.md", "Add the cache", "Ship")
	wantSilence(t, p.git("git stash list"))
}

func TestMarkersWaitForABusyGuard(t *testing.T) {
	p := newRepo(t)
	p.git("git rm -q --cached PLAN.md; git commit -qm Untrack")
	release := p.holdGuard()
	wantText(t, p.git("work 'Test [DONE:2]'"), "another todosync is still at work")
	wantSilence(t, p.git("work 'Docs [DONE:3]'"))
	release()
	p.wantTicked("PLAN.md")
	p.write("PLAN.md", "- [ ] First\n"+threeSteps)
	p.git("work Next")
	p.wantTicked("PLAN.md", "Write tests", "Document it")
}

func TestMarkerOfACommitWithoutThePlanIsSkipped(t *testing.T) {
	p := newRepo(t)
	out := p.git("git rm -q --cached PLAN.md; git commit -qm Untrack; git checkout -qb f; theirs work 'Test [DONE:2]'; git checkout -q main; git merge -q f")
	wantText(t, out, "skipped [DONE:2] of commit", "does not hold the plan")
	p.wantTicked("PLAN.md")
}

func TestWorktreeHasItsOwnPlan(t *testing.T) {
	p := newRepo(t)
	p.git(`git worktree add -q "../it's other" -b f; cd "../it's other"; mkdir sub; cd sub; work 'Test [DONE:2]'`)
	p.wantTicked("../it's other/PLAN.md", "Write tests")
	p.wantTicked("PLAN.md")
	p.git("git merge -q f")
	p.wantTicked("PLAN.md", "Write tests")
}

func TestProjectBelowTheWorkTreesTop(t *testing.T) {
	p := newRepo(t)
	p.write("app/plan b.md", threeSteps)
	p.git("cd app; mkdir -p .pi/todos; todosync mirror 'plan b.md'; todosync hook install git --plan 'plan b.md'; cd ..; work 'Test [DONE:2]'")
	p.wantTicked("app/plan b.md", "Write tests")
	p.wantTicked("PLAN.md")
}

func TestGitFailureIsReportedOnceForAPlan(t *testing.T) {
	p := newRepo(t)
	const breakIt, mend = "rm -r .pi/todos/.todosync; echo > .pi/todos/.todosync; ", "rm .pi/todos/.todosync; "
	wantText(t, p.git(breakIt+"work 'One [DONE:1]'"), "todosync: cannot", "hint: ")
	wantSilence(t, p.git("work Two; git checkout -qb f"))
	wantText(t, p.git("cp PLAN.md old; echo '- [ ] Another plan' > PLAN.md; work Three; mv old PLAN.md"), "todosync: cannot")
	p.git(mend + "work Four")
	p.wantTicked("PLAN.md", "Add the cache")
	wantText(t, p.git(breakIt+"work Five"), "todosync: cannot")

	wantText(t, p.git(mend+"echo '{' > .pi/todosync.json; work 'Six [DONE:2]'"), "not valid JSON")
	wantSilence(t, p.git("work Seven"))
	p.git("rm .pi/todosync.json; work Eight")
	p.wantTicked("PLAN.md", "Add the cache", "Write tests")
}

func TestEventComesFromPreCommitsVariables(t *testing.T) {
	p := newRepo(t)
	p.git(`export PRE_COMMIT=1; theirs work 'Cache [DONE:1]'; todosync hook git
		theirs git checkout -qb f; theirs work 'Test [DONE:2]'; theirs work Last; theirs git checkout -q main; theirs git merge -q f
		PRE_COMMIT_IS_SQUASH_MERGE=0 todosync hook git`)
	p.wantTicked("PLAN.md", "Add the cache", "Write tests")
}

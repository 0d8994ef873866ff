package hook_test

import (
	"fmt"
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

func newRepo(t *testing.T, flags ...string) project { return newProject(t).asRepo(flags...) }

func (p project) asRepo(flags ...string) project {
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
		"at a rebase's break":              {`work One; GIT_SEQUENCE_EDITOR="echo break >>" git rebase -qi HEAD~; work 'Test [DONE:2]'; git diff --quiet; git rebase --continue; work More`, []string{tests}},
		"at a break, and aborted":          {`work One; GIT_SEQUENCE_EDITOR="echo break >>" git rebase -qi HEAD~; work 'Test [DONE:2]'; git rebase --abort; work More`, nil},
		"at a break, before a rewrite":     {`work One; GIT_SEQUENCE_EDITOR="perl -pi -e 'print qq(break\n) if 1..1'" git rebase -qi HEAD~; git commit -q --allow-empty -m 'Test [DONE:2]'; git rebase --continue`, []string{tests}},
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
		"a promise":                        {"work 'Start on the tests\n\nI will write [DONE:2] once they pass.'", nil},
		"the syntax explained":             {"work 'Describe markers\n\nA commit can say [DONE:2] to tick a step.'", nil},
		"a report with a negative":         {"work 'Fixed the crash when no config exists [DONE:2]'", []string{tests}},
		"every form":                       {"work 'All [ done : 1 ] [DONE:2-3]'", []string{cache, tests, docs}},
		"ticks it and inserts above":       {"todosync done 2; { echo '- [ ] First'; cat PLAN.md; } > new; mv new PLAN.md; git commit -qam 'Work [DONE:2]'", []string{tests}},
		"deletes the finished step":        {"sed 1d PLAN.md > new; mv new PLAN.md; git commit -qam 'Work [DONE:1]'", nil},
		"merge into another plan":          {feature + back + "echo '- [ ] Paint\n- [ ] Write tests\n- [ ] Dry' > PLAN.md; git commit -qam Other; git merge -q --no-edit f", nil},
		"a label that words point to":      {"echo '- [ ] 1. Setup\n- [ ] 1.1 Dirs\n- [ ] 2. Tokens\n- [ ] 3. Styles' > PLAN.md; git commit -qam Plan; work 'Styles [DONE:3]'; work '[DONE:2]'", []string{"3. Styles"}},
		"labels":                           {"echo '- [ ] 2.1 Dirs\n- [ ] T002 Tokens\n- [ ] Styles' > PLAN.md; git commit -qam Plan; work '[DONE:2.1]'; work '[DONE:t002]'", []string{"2.1 Dirs", "T002 Tokens"}},
		"a heading's label":                {"echo '### Task 1\n- [ ] A\n- [ ] B\n### Task 2\n- [ ] C\n- [ ] D' > PLAN.md; git commit -qam Plan; work '[DONE:1]'; work 'Task 2 is complete [DONE:2]'", []string{"C", "D"}},
		"squashed with another's revert":   {"work 'Cache (#7)\n\n* Add the cache [DONE:1]\n\n* Test [DONE:2]\n\n* Revert \"Test [DONE:2]\"\n\nThis reverts commit 0123456789abcdef.'", []string{cache}},
		"a revert in other words":          {applied + "git revert -n HEAD; git commit -qm \"Take back the test [DONE:2]\n\nThis reverts commit $(git rev-parse HEAD).\"", nil},
		"amend after a loss of state":      {applied + "rm -r .pi/todosync; git commit -q --amend --no-edit", nil},
		"forgotten plan":                   {"todosync forget PLAN.md; work 'Test [DONE:2]'", nil},
		"no provider":                      {"rm -r .pi; " + "work 'Test [DONE:2]'; test ! -e .pi", []string{tests}},
		"core.hooksPath":                   {"git config core.hooksPath \"my 'own' hooks\"; work 'Cache [DONE:1]'; todosync hook install git; work 'Test [DONE:2]'", []string{tests}},
		"done --git":                       {"theirs work 'Cache [DONE:1]'; theirs work 'Test [DONE:2]'; theirs work 'Docs [DONE:3]'; theirs git revert --no-edit HEAD; insert First; todosync done --git HEAD~4..HEAD", []string{tests}},
		"done --git with a picked commit":  {feature + back + "insert First; git cherry-pick f; todosync undo; todosync done --git HEAD", []string{tests}},
		"done --git with one commit":       {"theirs work 'Cache [DONE:1]'; theirs work 'Test [DONE:2]'; todosync done --git HEAD", []string{tests}},
	} {
		for _, refs := range refFormats {
			t.Run(name+", "+refs, func(t *testing.T) {
				p := newProject(t).withRefs(refs).asRepo()
				t.Log(p.git(test.script))
				p.wantTicked("PLAN.md", test.want...)
			})
		}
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

func TestACommitterGetsOneLineForAMarkerThatIsNoReport(t *testing.T) {
	p := newRepo(t)
	out := p.git("work 'I am holding back [DONE:2].'")
	if wantText(t, out, "[DONE:2]", "no report"); strings.Count(out, "\n") != 1 {
		t.Fatalf("want one line:\n%s", out)
	}
	p.wantActions("ignored")
	if status := p.sh("todosync status"); strings.Contains(status, "wait") {
		t.Fatalf("it is counted:\n%s", status)
	}
}

func TestARevertPrintsTheUndo(t *testing.T) {
	p := newRepo(t)
	p.git("git checkout -qb f; work 'Tests\n\n[DONE:2]'; git commit -qam Tick; git checkout -q main; work Other; git checkout -q f; git rebase -q main; insert First")
	_, command, found := strings.Cut(p.git("git revert --no-edit HEAD~2"), `run "`)
	if command, _, _ = strings.Cut(command, `"`); !found {
		t.Fatal("no undo was offered")
	}
	p.sh(command)
	p.git("git commit -qam Reopen; git checkout -q main; git merge -q f")
	p.wantTicked("PLAN.md")
}

func TestNoTickOutlastsAVisitToAnotherBranch(t *testing.T) {
	p := newRepo(t, "--no-tick")
	p.git("git checkout -qb f; insert First; work '[DONE:1]'; git checkout -q main; git checkout -q f")
	wantText(t, p.todos()[0], "1. First: done")
	p.sh("todosync undo")
	wantText(t, p.todos()[0], "1. First: open")
}

func TestDoneGitNamesWhatACloneLacks(t *testing.T) {
	for name, test := range map[string]struct{ flag, revs, cause string }{
		"shallow, one commit": {"--depth 1", "HEAD", "shallow"},
		"shallow, a range":    {"--depth 1", "HEAD~2..HEAD", "shallow"},
		"shallow, too wide":   {"--depth 2", "unrelated..HEAD", "cannot read the commits before"},
		"blobless":            {"--filter=blob:none", "HEAD~2", "blobless"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepo(t)
			p.git(`theirs work '[DONE:2]'; theirs insert First; theirs work 'More [DONE:9] [DONE:1]'; git config uploadpack.allowFilter true
				git clone -q ` + test.flag + ` "file://$PWD" ../clone; cd ../clone; git branch unrelated $(git commit-tree -m Other HEAD^{tree})`)
			wantText(t, p.sh("cd ../clone; todosync done --git "+test.revs+" || true"), test.cause)
			if name != "shallow, too wide" {
				p.wantTicked("../clone/PLAN.md")
			}
		})
	}
}

func TestAMergeOfManyMarkers(t *testing.T) {
	const steps, apart = 300, 100
	p := newProject(t)
	var plan, stream strings.Builder
	for n := 1; n <= steps*apart; n++ {
		message := "Work"
		if n%apart == 0 {
			message = fmt.Sprintf("Work [DONE:%d]", n/apart)
			fmt.Fprintf(&plan, "- [ ] Build part%d\n", n/apart)
		}
		fmt.Fprintf(&stream, "commit refs/heads/f\ncommitter test <test@example.com> %d +0000\ndata %d\n%s\n", 1_700_000_000+n, len(message), message)
		if n == 1 {
			stream.WriteString("from refs/heads/main\n")
		}
	}
	p.write("PLAN.md", plan.String())
	p.write("../stream", stream.String())
	p.sh("git init -qb main; git add PLAN.md; git commit -qm Start; todosync mirror; todosync hook install git; git fast-import --quiet < ../stream")
	release := p.holdGuard()
	p.sh("git merge -q f")
	release()
	p.git("work Next")
	p.await("the ticks", func() bool { return len(p.ticked("PLAN.md")) == steps })
	if left := p.log("--waiting"); len(left) > 0 {
		t.Fatalf("%d markers are still queued", len(left))
	}
}

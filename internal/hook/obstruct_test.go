package hook_test

import "testing"

// withCommittedTodos has a history in which the todos are behind the plan, so
// that a mirror of any commit would change a tracked file.
func withCommittedTodos(t *testing.T, refs string) project {
	p := newProject(t).withRefs(refs).asRepo()
	p.git(`git rm -q .gitignore; git add .; git commit -qm Todos
		for step in One Two Three Four; do theirs insert $step; done`)
	return p
}

func inEachRefFormat(t *testing.T, test func(t *testing.T, refs string)) {
	for _, refs := range refFormats {
		t.Run(refs, func(t *testing.T) { test(t, refs) })
	}
}

func TestBisectAndCheckoutsLeaveCommittedTodosAlone(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, refs string) {
		p := withCommittedTodos(t, refs)
		const isClean = `; test -z "$(git status --porcelain)"`
		p.git("git checkout -q HEAD~2" + isClean + "; theirs git checkout -q main")
		p.git("echo x >> PLAN.md; git restore ." + isClean)
		wantText(t, p.git("git bisect start HEAD HEAD~4; git bisect run sh -c '! grep Three PLAN.md'"+isClean), "first", "commit")
		p.git("git restore ." + isClean + "; git bisect reset")
	})
}

func TestABranchWithOtherTodosCanBeLeftAgain(t *testing.T) {
	p := withCommittedTodos(t, refFormats[0])
	p.git(`git branch stale; todosync mirror; git add .; git commit -qm Mirror
		git checkout -q stale; git checkout -q main
		git worktree add -q ../other stale; git worktree remove ../other`)
	wantSilence(t, p.sh("git status --porcelain"))
}

func TestATurnThatEndsInAConflictLeavesGitFree(t *testing.T) {
	for _, operation := range []string{"rebase", "merge", "cherry-pick", "revert"} {
		t.Run(operation, func(t *testing.T) {
			inEachRefFormat(t, func(t *testing.T, refs string) {
				p := withCommittedTodos(t, refs)
				p.send(p.submit("Go"), "claude")
				p.record(prompt("Go"))
				p.send(p.called("t1", "TodoWrite", todoWrite("pending"), object{}), "claude")
				target := map[bool]string{true: "HEAD~", false: "f"}[operation == "revert"]
				p.git(`export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null
					git add .; git commit -qm Tasks; git checkout -qb f; echo a > c; git add c; git commit -qm theirs
					git checkout -q main; echo b > c; git add c; git commit -qm ours; echo c > c; git commit -qam again`)
				p.git("! git " + operation + " " + target + "; echo d > c; git add c")

				p.send(p.called("t2", "TodoWrite", todoWrite("completed"), object{}), "claude")
				p.record(round("t2", "TodoWrite", todoWrite("completed"), object{}))
				wantText(t, p.send(p.stop("[DONE:1]"), "claude").Notice, "wait while git's "+operation)
				wantSilence(t, p.git("git diff --name-only"))
				wantText(t, p.sh("todosync log --waiting"), "delayed")

				p.git("git " + operation + " --continue || { git add c; git " + operation + " --continue; }")
				p.send(p.stop("Bye"), "claude")
				p.wantTicked("PLAN.md", "Four")
				wantText(t, p.sh("todosync status --all"), "✓ 1. Read")
			})
		})
	}
}

func TestTickWaitsForAnAutostash(t *testing.T) {
	for _, pull := range []string{"--rebase", "--no-rebase --no-edit", "--ff-only"} {
		t.Run(pull, func(t *testing.T) {
			inEachRefFormat(t, func(t *testing.T, refs string) {
				p := newProject(t).withRefs(refs).asRepo()
				p.git("theirs git checkout -qb f; theirs work 'Test [DONE:2]'; theirs git checkout -q main")
				if pull != "--ff-only" {
					p.git("work Other")
				}
				p.git("perl -pi -e 's/Document it/Document it well/' PLAN.md; git pull -q --autostash " + pull + " . f")
				p.await("the tick", func() bool { return len(p.ticked("PLAN.md")) == 1 })
				wantText(t, p.sh("cat PLAN.md"), "- [x] Write tests\n- [ ] Document it well\n")
				wantSilence(t, p.git("git stash list"))
			})
		})
	}
}

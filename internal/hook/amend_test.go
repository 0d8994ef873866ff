package hook_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// More shell functions. "before" puts a line into the hook ahead of todosync's, and "after" behind them.
const amendShorthands = `
edit() { perl -pi -e "$1" "${2:-PLAN.md}"; }
before() { { echo '#!/bin/sh'; echo "$1"; cat .git/hooks/post-commit; } > .git/new; cat .git/new > .git/hooks/post-commit; }
after() { echo "$1" >> .git/hooks/post-commit; }
hook() { printf '#!/bin/sh\n%s\n' "$2" > ".git/hooks/$1"; chmod +x ".git/hooks/$1"; }
plan() { printf -- "$1" > PLAN.md; git add PLAN.md; git commit -qm Plan; }
report() { work 'Test [DONE:2]'; }
same() { test "$1" = "$2" || { echo "got '$1', want '$2'"; exit 1; }; }
`

func (p project) amending(script string) string {
	p.t.Helper()
	return p.git(amendShorthands + script)
}

// wantPlanState checks the steps that are ticked in HEAD's plan, and what "git status" says of tracked files.
func (p project) wantPlanState(committed, status string) {
	p.t.Helper()
	got := p.sh(`git cat-file --filters HEAD:PLAN.md 2>/dev/null | sed -n 's/.* \[x\] \([A-Za-z]*\).*/\1/p' | xargs; git status --porcelain -uno | xargs`)
	if want := committed + "\n" + status + "\n"; got != want {
		p.t.Fatalf("committed ticks and status:\n%swant:\n%s", got, want)
	}
}

const wasAmended = "the tick is in the commit, which is now "

func TestAmendTakesOnlyTheTick(t *testing.T) {
	const inDiff = `same "$(git diff %s -U0 PLAN.md | grep '^[-+]- ')" '+- [ ] %s'`
	unstaged, staged := fmt.Sprintf(inDiff, "", "Unstaged"), fmt.Sprintf(inDiff, "--cached", "Staged")
	const family = `plan '- [ ] Parent\n  - [x] One\n  - [ ] Two\n- [ ] Other\n'; `
	for name, test := range map[string]struct{ script, committed, status string }{
		"plain":                  {"report; git diff-index --quiet HEAD", "Write", ""},
		"twice in one second":    {"export GIT_AUTHOR_DATE='1700000000 +0000'; report; box ' ' Write; report", "Write", ""},
		"commit -a":              {"echo '- [ ] Ship' >> PLAN.md; git commit -qam 'Ship [DONE:4] [DONE:1]'", "Add Ship", ""},
		"commit PATH":            {"echo a > a; echo b > b; git add a b; echo more >> .gitignore; git commit -qm '[DONE:2]' a", "Write", "M .gitignore A b"},
		"an empty commit":        {"git commit -q --allow-empty -m '[DONE:2]'", "Write", ""},
		"unstaged in the plan":   {"edit 's/^(?=.*Write)/- [ ] Unstaged\\n/'; work 'Write tests [DONE:3]'; " + unstaged, "Write", "M PLAN.md"},
		"staged and unstaged":    {"echo '- [ ] Staged' >> PLAN.md; git add PLAN.md; echo '- [ ] Unstaged' >> PLAN.md; git commit -qm '[DONE:2]' --allow-empty --only; " + staged + "; " + unstaged, "Write", "MM PLAN.md"},
		"a staged hunk":          {"echo '- [ ] Staged' >> PLAN.md; git add PLAN.md; echo '- [ ] Unstaged' >> PLAN.md; git commit -qm '[DONE:4]'; " + unstaged, "Staged", "M PLAN.md"},
		"another's tick":         {"todosync done 1; report", "Write", "M PLAN.md"},
		"a step that is new":     {"echo '- [ ] Ship' >> PLAN.md; work '[DONE:2] [DONE:4]' 2>&1 | tee .git/said; grep 'step 4 of PLAN.md stays' .git/said", "Write", "M PLAN.md"},
		"a parent":               {family + "work '[DONE:1.2]'", "Parent One Two", ""},
		"a parent done only now": {family + "edit 's/x/ /'; git commit -qam Open; todosync done 1.1; work '[DONE:1.2]'", "Two", "M PLAN.md"},
		"a parent with new work": {family + "edit 's/Two/Two\\n  - [ ] Three/'; work 'Two [DONE:1.2]'", "One Two", "M PLAN.md"},
		"commit --amend":         {"report; git commit -q --amend -m 'Test [DONE:2] [DONE:3]'; same $(git rev-list --count HEAD) 2", "Write Document", ""},
		"the root commit":        {"git checkout -q --orphan new; git commit -qm 'All [DONE:2]'; same $(git rev-list --count HEAD) 1", "Write", ""},
		"a detached HEAD":        {"git checkout -q --detach; report; same $(git rev-list --count main) 1; if git symbolic-ref -q HEAD; then exit 1; fi", "Write", ""},
		"a linked work tree":     {"git worktree add -q ../w; (cd ../w; report; git diff-index --quiet HEAD); git merge -q w", "Write", ""},
		"a squash":               {"theirs git checkout -qb f; theirs report; theirs git checkout -q main; git merge -q --squash f; git commit -q --no-edit", "Write", ""},
		"from a subdirectory":    {"mkdir s; (cd s; report)", "Write", ""},
		"a plan behind a link":   {"mkdir -p 'a b/c'; git mv PLAN.md 'a b/c/é*.md'; ln -s 'a b/c/é*.md' PLAN.md; chmod +x PLAN.md; git add .; git commit -qm Move; report; git grep -q 'x. Write' HEAD", "", ""},
		"CRLF":                   {`edit 's/\n/\r\n/'; git commit -qam CRLF; report`, "Write", ""},
		"autocrlf":               {`git config core.autocrlf true; rm PLAN.md; git checkout -q PLAN.md; report; same "$(git ls-files --eol PLAN.md | cut -c1-14 | xargs)" 'i/lf w/crlf'`, "Write", ""},
		"autocrlf, CRLF stored":  {`edit 's/\n/\r\n/'; git commit -qam CRLF; git config core.autocrlf true; report`, "Write", ""},
		"a filter":               {"git config filter.c.clean base64; git config filter.c.smudge 'base64 -d'; echo 'PLAN.md filter=c' > .gitattributes; git add --renormalize .; git commit -qm Hide; report", "Write", ""},
		"hooks around it":        {"before 'git rev-parse HEAD >> .git/seen'; after 'git rev-parse HEAD >> .git/seen'; for h in pre-commit post-rewrite; do hook $h 'echo $0 >> .git/seen'; done; report; same \"$(xargs < .git/seen)\" \".git/hooks/pre-commit $(git rev-parse HEAD@{1} HEAD | xargs)\"", "Write", ""},
		"a later hook pushes":    {"git init -q --bare ../r; after 'git push -q ../r main'; report; same $(git -C ../r rev-parse main) $(git rev-parse HEAD)", "Write", ""},
		"a later hook amends":    {"after '[ -n \"$IN\" ] || IN=1 git commit -q --amend -s --no-edit'; report", "Write", ""},
		"rebase and switch":      {"git branch f; report; git switch -q f; work Other; git switch -q main; git rebase -q f", "Write", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inEachRefFormat(t, func(t *testing.T, refs string) {
				p := newProject(t).withRefs(refs).asRepo("--amend")
				out := p.amending(test.script + "; git fsck --strict --no-dangling")
				if wantText(t, out, wasAmended); strings.Contains(out, "is now modified") {
					t.Error(out)
				}
				p.wantPlanState(test.committed, test.status)
			})
		})
	}
}

func TestAmendLeavesTheTickAndSaysWhy(t *testing.T) {
	const feature = "theirs git checkout -qb f; theirs report; theirs git checkout -q main; work Other; "
	const isForeign = "from elsewhere is never amended"
	const conflict = "theirs git checkout -qb f; echo a > c; git add c; theirs git commit -qm 'Test [DONE:2]'; theirs git checkout -q main; echo b > c; git add c; git commit -qm c; "
	for name, test := range map[string]struct{ script, why, status string }{
		"merge":                {feature + "git merge -q f -m 'Merge [DONE:2]'", isForeign, "M PLAN.md"},
		"merge by commit":      {conflict + "git merge f || :; git commit -qam 'Merge [DONE:2]'", isForeign, "M PLAN.md"},
		"an amended merge":     {"theirs git checkout -qb f; work F; git checkout -q main; git merge -q --no-ff f -m Merge; git commit -q --amend -m '[DONE:2]'", isForeign, "M PLAN.md"},
		"pull":                 {feature + "git reset -q --hard HEAD~; git pull -q --ff-only . f", isForeign, "M PLAN.md"},
		"rebase":               {feature + "git rebase -q f", "is now modified", "M PLAN.md"},
		"pick":                 {feature + "git cherry-pick f", isForeign, "M PLAN.md"},
		"pick by commit":       {conflict + "git cherry-pick f || :; git commit -qa --no-edit", isForeign, "M PLAN.md"},
		"pick -n":              {feature + "git cherry-pick -n f; git commit -q --no-edit", isForeign, "M PLAN.md"},
		"am":                   {feature + "git format-patch -1 --stdout f | git am -q", isForeign, "M PLAN.md"},
		"a commit inside am":   {conflict + "git format-patch -1 --stdout f | git am -q || :; work 'Mine [DONE:2]'", "am is under way", "M PLAN.md"},
		"under pre-commit":     {"export PRE_COMMIT=1; report", "hooks cannot amend", "M PLAN.md"},
		"pushed":               {"git init -q --bare ../r; git remote add origin ../r; before 'git push -q origin main'; report", "origin/main already has the commit", "M PLAN.md"},
		"tagged":               {"before 'git tag -am v1 v1'; report", "v1 already has the commit", "M PLAN.md"},
		"checked out":          {"before 'env -u GIT_INDEX_FILE git -c core.hooksPath=/dev/null worktree add -q --detach ../w'; report", "another work tree", "M PLAN.md"},
		"a note":               {"before 'git notes --ref=ci add -m ok'; report", "has a note", "M PLAN.md"},
		"a note to copy":       {"work Test; git notes add -m ok; git -c notes.rewriteRef=refs/notes/commits commit -q --amend -m '[DONE:2]'; git notes show", "has a note", "M PLAN.md"},
		"an untracked plan":    {"git rm -q --cached PLAN.md; report", "does not hold that plan", ""},
		"an ignored plan":      {"git rm -q --cached PLAN.md; echo PLAN.md >> .git/info/exclude; report", "does not hold that plan", ""},
		"a staged removal":     {"git rm -q --cached PLAN.md; git commit -q --only --allow-empty -m '[DONE:2]'", "the index has PLAN.md as removed", "D PLAN.md"},
		"skip-worktree":        {"git update-index --skip-worktree PLAN.md; report", "to be skipped", ""},
		"a locked index":       {"before ': > .git/index.lock'; report; rm .git/index.lock", "another git is using the index", "M PLAN.md"},
		"another index":        {"cp .git/index .git/mine; GIT_INDEX_FILE=$PWD/.git/mine git commit -q --allow-empty -m '[DONE:2]'", "another index", "M PLAN.md"},
		"a hook refuses":       {"before 'touch .git/no'; hook reference-transaction 'test ! -e .git/no'; report", "git would not move HEAD", "M PLAN.md"},
		"edits under a filter": {"git config filter.c.clean base64; git config filter.c.smudge 'base64 -d'; echo 'PLAN.md filter=c' > .gitattributes; git add --renormalize .; git commit -qm Hide; echo More >> PLAN.md; report", "stays in the work tree", "M PLAN.md"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachRefFormat(t, func(t *testing.T, refs string) {
				p := newProject(t).withRefs(refs).asRepo("--amend")
				wantText(t, p.amending(test.script+"; git diff --cached --quiet --diff-filter=M"), test.why)
				p.wantTicked("PLAN.md", "Write tests")
				p.wantPlanState("", test.status)
			})
		})
	}
}

func TestAmendNeedsAReflogToTellACommitFromAPick(t *testing.T) {
	p := newRepo(t, "--amend")
	wantText(t, p.amending("git config core.logAllRefUpdates false; rm -r .git/logs; report"), "without a reflog")
	p.wantPlanState("", "M PLAN.md")
}

func TestAmendLeavesASignedCommit(t *testing.T) {
	for program, setUp := range map[string]string{
		"ssh-keygen": `ssh-keygen -q -t ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key
			echo "test@example.com $(cat ~/key.pub)" > ~/signers; git config gpg.ssh.allowedSignersFile ~/signers`,
		// The agent's socket needs a short path.
		"gpg": `export GNUPGHOME=$(mktemp -d /tmp/gpg.XXXXXX); trap 'gpgconf --kill gpg-agent; rm -r "$GNUPGHOME"' EXIT
			gpg -q --batch --passphrase '' --quick-generate-key 'test <test@example.com>' ed25519`,
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program + " is not installed")
			}
			p := newRepo(t, "--amend")
			wantText(t, p.amending(setUp+"; git config commit.gpgSign true; report; git verify-commit HEAD"), "stays in the work tree: the commit is signed")
			p.wantPlanState("", "M PLAN.md")
		})
	}
}

func TestAmendKeepsEveryByteButTheTree(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		t.Run(hash, func(t *testing.T) {
			p := newProject(t)
			p.Env = append(p.Env, "GIT_DEFAULT_HASH="+hash, "GIT_AUTHOR_DATE=1600000000 -0730", "GIT_COMMITTER_DATE=1700000000 +0545")
			p.asRepo("--amend").amending(`printf 'Caf\351  [DONE:2] \n\n\n# kept\r\ngpgsig no end' > .git/message
				git -c i18n.commitEncoding=latin1 commit -q --allow-empty --cleanup=verbatim --author='An Other <o@example.com>' -F .git/message
				git cat-file commit HEAD@{1} | tail -n +2 > .git/old; git cat-file commit HEAD | tail -n +2 | cmp - .git/old
				same "$(git diff --numstat HEAD@{1} HEAD | xargs)" '1 1 PLAN.md'`)
		})
	}
}

func TestTheJournalNamesTheAmendedCommit(t *testing.T) {
	p := newRepo(t, "--amend")
	out := p.amending("work 'Test [DONE:2] [DONE:9]'")
	head := strings.TrimSpace(p.sh("git rev-parse HEAD"))
	wantText(t, out, wasAmended+head[:7], "[DONE:9] of commit "+head[:7])
	var log struct {
		Entries []struct{ By struct{ ID string } }
	}
	decode(t, p.sh("todosync log --json"), &log)
	if len(log.Entries) != 2 || log.Entries[0].By.ID != head || log.Entries[1].By.ID != head {
		t.Errorf("the log has %v, and HEAD is %s", log, head)
	}
	// A revert takes the tick back by itself, unless the user keeps it.
	wantText(t, p.amending("git revert -n HEAD; theirs git checkout -q HEAD PLAN.md; git commit -q --no-edit"), "the reverted commit "+head[:7])
	p.amending("todosync undo; git commit -qam Reopen; git checkout -qb f " + head + "; todosync reopen 2; todosync hook git post-commit --amend; git commit -q --amend -m 'Reworded [DONE:2]'")
	p.wantTicked("PLAN.md")
}

func TestRevertingAnAmendedCommitReopensItsStep(t *testing.T) {
	p := newRepo(t, "--amend")
	p.amending("report; git revert --no-edit HEAD")
	p.wantPlanState("", "")
	p.wantTodos("1. Add the cache: open", "2. Write tests: open", "3. Document it: open")
}

func TestAmendWithCommittedTodos(t *testing.T) {
	p := newRepo(t, "--amend")
	p.amending(`git rm -q .gitignore; git add .; git commit -qm Todos; report; git grep -q '"status": "done"' HEAD -- .pi/todos`)
	p.wantPlanState("Write", "")
	p.amending("todosync claim 1; work '[DONE:1]'")
	p.wantPlanState("Add Write", "")
	for _, edit := range []string{"export GIT_AUTHOR_DATE='1700000000 +0000'; todosync note 3 Private", "edit 's/Document it/Document it, Private/'"} {
		out := p.amending(edit + `; work '[DONE:3]'; git grep -q 'x. Document' HEAD PLAN.md; if git grep Private HEAD; then exit 1; fi
			grep -rq Private .pi/todos; theirs git reset -q --hard HEAD~`)
		wantText(t, out, wasAmended, "that todo or its plan has other edits")
	}
}

// withGitShim runs a line of shell before each git that todosync starts. $n counts them.
func (p project) withGitShim(line string) string {
	testkit.Write(p.t, p.Path(".git/shim/git"), "#!/bin/sh\nPATH=${PATH#*:}; echo >> .git/calls; n=$(wc -l < .git/calls)\n"+line+"\nexec git \"$@\"\n")
	return `chmod +x .git/shim/git; before 'PATH=$PWD/.git/shim:$PATH'; `
}

func TestAmendYieldsToARacingCommit(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, refs string) {
		p := newProject(t).withRefs(refs).asRepo("--amend")
		shim := p.withGitShim(`[ "$1" != update-ref ] || git -c core.hooksPath=/dev/null commit -q --allow-empty -m Racer`)
		wantText(t, p.amending(shim+`report; same "$(git log -1 --format=%s)" Racer; git diff --cached --quiet
			todosync log --json | grep -q $(git rev-parse HEAD~)`), "git would not move HEAD")
		p.wantPlanState("", "M PLAN.md")
	})
}

func TestAKillDuringAnAmendLosesNothing(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, refs string) {
		p := newProject(t).withRefs(refs).asRepo("--amend")
		// update-index gets its whole input before the kill, which else would race with todosync's writing of it.
		p.amending(p.withGitShim(`[ "$1" != update-index ] || { cat >.git/input; exec <.git/input; }
			[ $n != "$KILL_AT" ] || { touch .git/killed; kill -9 $PPID; git "$@" >/dev/null; touch .git/ended; exit; }`) + "cp -a . ../start")
		outcomes := map[string]bool{}
		for n := 1; ; n++ {
			out := p.amending(fmt.Sprintf(`cp -a ../start ../%[1]d; cd ../%[1]d; KILL_AT=%[1]d report
				test -e .git/killed || { echo survived; exit; }
				until test -e .git/ended && test -z "$(find .git -name '*.lock')"; do sleep 0.02; done
				echo "status=$(git status --porcelain PLAN.md)"; made=$(git rev-parse HEAD)
				todosync hook git post-commit; git commit -q --allow-empty -m Next; git commit -qa --allow-empty -m Rest
				git grep -q 'x. Write' HEAD PLAN.md; same "$(git log -p PLAN.md | grep -c '^+.*x. Write')" 1
				same "$(todosync log --json | grep -o "ticked[^}]*$made" | wc -l | xargs)" 1; git fsck --no-dangling`, n))
			if strings.Contains(out, "survived") {
				break
			}
			_, status, _ := strings.Cut(out, "status=")
			status, _, _ = strings.Cut(status, "\n")
			outcomes[status] = true
		}
		if len(outcomes) != 3 || !outcomes[""] || !outcomes[" M PLAN.md"] || !outcomes["M  PLAN.md"] {
			t.Errorf("the kills left %v", outcomes)
		}
	})
}

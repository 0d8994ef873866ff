//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/lock"
)

// formatVersion1 is the commit that released version 1 of the stored formats.
const formatVersion1 = "09163efd3361d0eb4d313a6d877a27886157842a"

// buildRelease builds a commit of this repository, and returns the program.
func buildRelease(t *testing.T, commit string) string {
	dir := t.TempDir()
	if exec.Command("git", "-C", testkit.Root(), "archive", "-o", filepath.Join(dir, "source.tar"), commit).Run() != nil {
		testkit.Missing(t, "the project's git history, back to commit "+commit)
	}
	build := exec.Command("sh", "-ec", "tar xf source.tar; go build -buildvcs=false -o todosync ./cmd/todosync")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, "todosync")
}

// An upgrade is a project whose todosync on the PATH can be exchanged.
type upgrade struct {
	*testkit.Project
	t       *testing.T
	program string
	calls   int
}

func (u *upgrade) install(binary string) {
	_ = os.Remove(u.program)
	must(u.t, os.Symlink(binary, u.program))
}

func (u *upgrade) sh(script string) string {
	u.t.Helper()
	return u.Run("sh", "-ec", "exec 2>&1\n"+script)
}

// turn adds a prompt and lines to a Claude Code session, and runs the Stop hook that is installed.
func (u *upgrade) turn(session string, lines ...string) string {
	u.t.Helper()
	path := filepath.Join(u.Home, session+".jsonl")
	earlier, _ := os.ReadFile(path)
	prompt := fmt.Sprintf(`{"type":"user","sessionId":%q,"message":{"content":"Go"}}`, session)
	testkit.Write(u.t, path, string(earlier)+strings.Join(append([]string{prompt}, lines...), "\n")+"\n")
	_, command, _ := strings.Cut(testkit.Read(u.t, u.Path(".claude/settings.json")), `"command": "`)
	command, _, _ = strings.Cut(command, "\",\n")
	return u.sh(fmt.Sprintf(`echo '{"hook_event_name":"Stop","session_id":%q,"transcript_path":%q}' | { %s; }`, session, path, command))
}

func (u *upgrade) said(text string) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"content":%q}}`, time.Now().Add(time.Second).UTC().Format(time.RFC3339Nano), text)
}

func (u *upgrade) called(tool, input, result string) string {
	u.calls++
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t%d","name":%q,"input":%s}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t%[1]d"}]},"toolUseResult":%[4]s}`, u.calls, tool, input, result)
}

// stored returns what the user has stored: plans, todos, lists and hooks.
func (u *upgrade) stored() string {
	return u.sh(`find *.md .pi/plans .pi/todos/*.md .pi/todosync/lists .pi/extensions .claude .git/hooks -type f | sort | xargs cksum`)
}

func (u *upgrade) wantTicked(want string) {
	u.t.Helper()
	if got := strings.Join(strings.Fields(u.sh(`grep -shF '[x]' work.md .pi/plans/*.md | sed 's/.*\] //'`)), " "); got != want {
		u.t.Fatalf("ticked %q, want %q\n%s", got, want, u.sh("todosync log || true"))
	}
}

// newUpgrade starts with the release of format version 1.
func newUpgrade(t *testing.T) *upgrade {
	u := &upgrade{Project: testkit.NewProject(t), t: t, program: filepath.Join(t.TempDir(), "todosync")}
	u.Env = append(u.Env, "PATH="+filepath.Dir(u.program)+string(os.PathListSeparator)+os.Getenv("PATH"), "TMPDIR="+t.TempDir(), "GIT_EDITOR=true")
	u.install(buildRelease(t, formatVersion1))
	return u
}

func TestUpgradeFromFormatVersion1(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	u.sh(`printf -- '- [ ] %s\n' Alpha Beta Gamma Delta Epsilon Zeta > work.md; echo '- [x] Finished' > old.md; echo .pi > .gitignore
		git init -qb main; git add .; git commit -qm Start; todosync init; todosync mirror old.md; todosync mirror work.md
		for kind in git claude pi; do todosync hook install $kind; done
		todosync task create Review Merge; echo 'A note.' >> $(grep -l Gamma .pi/todos/*.md)
		git checkout -qb f; git commit -q --allow-empty -m 'Alpha [DONE:1]'`)
	u.turn("s1", u.called("TodoWrite", `{"todos":[{"content":"Read","status":"pending"}]}`, "{}"), u.said("Beta [DONE:2]"))
	u.turn("s1", u.said("Beta once more [DONE:2]"), u.said("Beta is really in [DONE:2]"))
	u.wantTicked("Alpha Beta")
	u.sh("todosync reopen 1 2")
	// One marker is left behind by a busy guard, and one by a bisect.
	guard, err := lock.Acquire(t.Context(), u.Path(".pi/todos"), 0)
	must(t, err)
	u.sh("git commit -q --allow-empty -m 'Delta [DONE:4]'")
	must(t, guard.Release())
	u.sh(`git bisect start; todosync hook codex '{"type":"agent-turn-complete","thread-id":"c1","last-assistant-message":"[DONE:5]"}'
		git -c core.hooksPath=/dev/null bisect reset`)
	u.turn("s2", u.called("ExitPlanMode", "{}", `{"plan":"1. Sand\n2. Paint\n","filePath":"shed.md"}`), u.said("[DONE:1]"))
	u.sh("todosync reopen 1 --plan .pi/plans/shed.md; printf '\\nUse the blue tin.' >> .pi/plans/shed.md")
	u.wantTicked("")
	stored, status := u.stored(), u.sh("todosync status 2>/dev/null")

	u.install(testkit.Binary(t))
	if now := u.sh("todosync status --all 2>/dev/null"); now != status {
		t.Errorf("status was\n%s\nand is\n%s", status, now)
	}
	u.sh("todosync check; todosync doctor --strict; todosync mirror; todosync task mirror")
	for _, session := range []string{"s1", "s2"} {
		if out := u.turn(session); out != "{}\n" {
			t.Errorf("the hook of %s says %s", session, out)
		}
	}
	if now := u.stored(); now != stored {
		t.Fatalf("files were rewritten; before:\n%s\nafter:\n%s", stored, now)
	}

	// The finished plan has still made way, so the one that is left is current.
	u.sh("todosync forget shed; todosync next | grep Alpha; todosync mirror shed; todosync use work")
	u.sh(`todosync hook codex '{"type":"agent-turn-complete","thread-id":"c1","last-assistant-message":"Bye"}'`)
	u.wantTicked("Epsilon")
	u.sh("git commit -q --amend --allow-empty --no-edit; git checkout -q main; todosync use work; git merge -q f")
	u.wantTicked("Delta Epsilon")
	u.turn("s1", u.said("Gamma [DONE:3]"))
	u.turn("s2", u.said("[DONE:2]"))
	u.wantTicked("Gamma Delta Epsilon Paint")
	u.sh("todosync status | grep 'note: A note.'; grep blue .pi/plans/shed.md; todosync task create Ship | grep '3. Ship'")
	u.sh("for kind in git claude pi; do todosync hook uninstall $kind; done; test ! -e .claude; test ! -e .git/hooks/post-commit")
}

func TestDoctorUpdatesReleasedHooksAndKeepsTheirOptions(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	const install = `todosync init --agents; todosync hook install claude --nudge --plan 'my plan.md'; todosync hook install pi --nudge --no-tick
		todosync hook install gemini --no-tick; todosync hook install codex --no-tick; todosync hook install git --no-tick`
	const installed = "cat AGENTS.md CLAUDE.md GEMINI.md .claude/settings.json .gemini/settings.json .codex/hooks.json .pi/extensions/* .git/hooks/post-commit"
	const start = "git init -q; mkdir .gemini; echo '# Rules' > CLAUDE.md; echo '- [ ] Alpha' > 'my plan.md'\n"
	u.sh(start + install)
	codex := u.sh("cat .codex/hooks.json")

	u.install(testkit.Binary(t))
	before := testkit.Snapshot(t, u.Dir)
	out := u.sh("todosync doctor --strict --fix --dry-run")
	for _, want := range []string{
		`"todosync hook install claude --nudge --plan='my plan.md'"`, `"todosync hook install pi --nudge --no-tick"`,
		`"todosync hook install gemini --no-tick"`, `"todosync hook install codex --no-tick", and then trust`,
		"note: AGENTS.md: todosync's block is from another version", "note: CLAUDE.md", "no problems",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("doctor does not say %s:\n%s", want, out)
		}
	}
	if out := u.sh("todosync doctor --json"); !strings.Contains(out, `"findings":[],"notes":[{"code":"outdated-hook"`) || testkit.Snapshot(t, u.Dir) != before {
		t.Errorf("doctor wrote a file, or says %s", out)
	}

	// Codex would stop running an entry that was changed, so that update is the user's to make.
	if out := u.sh("todosync doctor --fix"); strings.Count(out, "fixed: ") != 6 || u.sh("cat .codex/hooks.json") != codex {
		t.Errorf("doctor --fix says\n%s", out)
	}
	u.sh("todosync hook install codex --no-tick")
	if out := u.sh("todosync doctor --json"); strings.Contains(out, "outdated") {
		t.Errorf("after the updates, doctor says %s", out)
	}
	updated := u.sh(installed)
	if fresh := u.sh("cd \"$TMPDIR\"; mkdir fresh; cd fresh; {\n" + start + install + "\n} >/dev/null\n" + installed); fresh != updated {
		t.Errorf("the updated files are\n%s\nand new ones\n%s", updated, fresh)
	}
}

func TestARecapAfterAnUpgradeTicksNoLaterPlan(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	u.sh("echo '- [ ] Login' > old.md; echo '- [ ] Invoices' > work.md; todosync init; todosync mirror old.md; todosync hook install claude")
	u.turn("s1", strings.Replace(u.said("[DONE:1]"), "timestamp", "untimed", 1))
	u.sh("grep -F '[x] Login' old.md; todosync mirror work.md")
	u.install(testkit.Binary(t))
	u.turn("s1", u.said("Recap: login [DONE:1]"))
	u.wantTicked("")
}

func TestAnUpgradeOutdatesNoTodoAndKeepsAnApprovalsNumbers(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	testkit.Write(t, u.Path("work.md"), "## Task 1: Store\n- [ ] Task 1: Store\n\nText.\n- [ ] Serve (depends on 1)\n  - [ ] Routes\n  - [ ] Errors\n- [ ]* Tune\n")
	u.sh("git init -q; todosync init; todosync mirror work.md; for kind in claude pi; do todosync hook install $kind; done")
	// That release took the checks for the steps, and told the agent so.
	u.turn("s1", u.called("ExitPlanMode", "{}", `{"plan":"## Changes\n### 1. Sand\n### 2. Paint\n## Verification\n1. Touch\n2. Look\n","filePath":"shed.md"}`))
	stored := u.stored()

	u.install(testkit.Binary(t))
	if u.sh("todosync check; todosync mirror"); u.stored() != stored {
		t.Fatalf("files were rewritten; before:\n%s\nafter:\n%s", stored, u.stored())
	}
	u.turn("s1", u.said("[DONE:2]"))
	u.wantTicked("Look")
	u.sh("todosync done work:2.1; grep -q 'Sub-steps (1/2); open: 2.2' .pi/todos/*.md")
}

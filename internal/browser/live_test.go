//go:build unix

package browser

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/todosync/todosync/internal/testkit"
)

func TestChangesKeepTheReadersPlace(t *testing.T) {
	p := newProject(t, steps("it", 0, 80))
	b := p.open("#source=plan:PLAN.md&step=40")
	b.shows(".row[aria-expanded=true] .address", "40")
	b.run(`window.held = document.activeElement; window.heldAt = held.getBoundingClientRect().top`)
	b.want(`scrollY > 500 && held === row("Build part 40 of it")`, true)
	for _, change := range []struct {
		name           string
		make           func()
		selector, text string
	}{
		{"a tick", func() { p.sh("todosync done 1") }, progress, "1/80"},
		{"a claim", func() { p.sh("todosync claim 2 --as pi") }, ".flight .who", "pi"},
		{"a note", func() { p.sh("todosync note 40 Careful") }, ".details .markdown", "Careful"},
		{"a new step above", func() { p.replace("PLAN.md", "- [x]", "## First\n- [ ] Prepare\n## Then\n- [x]") }, progress, "1/81"},
		{"a rewording", func() { p.replace("PLAN.md", "part 40 of it", "part 40 of it well") }, ":focus .text", "Build part 40 of it well"},
		{"a move from above to below", func() {
			p.write("PLAN.md", strings.Replace(testkit.Read(t, p.Path("PLAN.md")), "- [ ] Build part 9 of it\n", "", 1)+"- [ ] Build part 9 of it\n")
		}, ".item:last-child .text", "Build part 9 of it"},
		{"a deletion", func() { p.replace("PLAN.md", "- [ ] Build part 80 of it\n", "") }, progress, "1/80"},
		{"a session's hook", func() { p.claudeWrites(task{"Read", "Reading", "in_progress"}) }, `[href*="session:"] .doing`, "Reading"},
		{"a task list", func() { p.sh("todosync task create Sweep") }, `[href*="list:"] .count`, "0/1"},
		{"a task's update", func() { p.sh("todosync task update 1 --status in_progress --active-form Sweeping") }, `[href*="list:"] .doing`, "Sweeping"},
		{"a new plan", func() { p.write("new.md", shortPlan); p.sh("todosync mirror new.md") }, `[href*="new.md"] .count`, "0/3"},
		{"a new branch", func() { p.sh("git commit -qam Work && git switch -qc side") }, "#project span", "side"},
		{"a tick on it", func() { p.sh("todosync done PLAN.md:1 && git commit -qam More") }, progress, "2/80"},
		{"a branch switch", func() { p.sh("git switch -q main") }, progress, "1/80"},
	} {
		t.Log(change.name)
		change.make()
		b.shows(change.selector, change.text)
		b.want(`[held === document.activeElement, held.ariaExpanded, Math.abs(held.getBoundingClientRect().top - heldAt) < 2]`, []any{true, "true", true})
	}
}

func TestAPlanThatIsAwayForAMomentKeepsTheReadersPlace(t *testing.T) {
	plan := tallSteps(80)
	p := newProject(t, plan)
	b := p.open("#source=plan:PLAN.md&step=40")
	b.shows(":focus .address", "40")
	wantPlace := b.holdPlace("Build part 40 of it")
	for _, away := range []string{"rm PLAN.md", ": > PLAN.md", "echo '# Plan' > PLAN.md"} {
		p.sh(away)
		b.want(`one(".items")?.textContent ?? "It has no items."`, "It has no items.")
		p.write("PLAN.md", plan)
		b.shows(".row[aria-expanded=true]:focus .address", "40")
		wantPlace()
	}
}

func TestChangesKeepASearch(t *testing.T) {
	p := newProject(t, shortPlan)
	b := p.open("")
	b.press("/rout" + kb.ArrowLeft)
	b.shows(".hit .text", "Router")
	p.write("PLAN.md", shortPlan+"- [ ] Reroute\n")
	b.shows(".hit .text", "Router", "Reroute")
	b.want(`[document.activeElement.id, one("#search").value, one("#search").selectionStart]`, []any{"search", "rout", 3})
}

func TestAnotherWorkTreesClaimsAndTicksShow(t *testing.T) {
	for name, setUp := range map[string]string{"without todos": "true", "with todos": "todosync init && todosync use PLAN.md"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, shortPlan)
			b := p.open("")
			p.sh("git worktree add -q ../side && cd ../side && " + setUp + " && todosync claim 1 --as codex")
			b.shows(".flight .facts span", "codex", "in ../side")
			p.sh("cd ../side && todosync done 1")
			b.shows(".flight")
			b.shows(".row .chip", "finished in ../side")
			b.shows(".next", "2 Router")
		})
	}
}

func TestAWorkTreeThatIsCheckedOutSlowlyIsFollowed(t *testing.T) {
	p := newProject(t, shortPlan)
	// git makes a work tree's folder in .git first, and the file that leads to the work tree later.
	p.sh("git worktree add -q ../side && mv .git/worktrees/side/gitdir ../gitdir")
	b := p.open("")
	p.sh("mv ../gitdir .git/worktrees/side/gitdir && cd ../side && todosync claim 1 --as codex")
	b.shows(".flight .who", "codex")
}

func TestClaudeCodesTaskListShows(t *testing.T) {
	p := newProject(t, shortPlan)
	p.write(".claude/settings.json", `{"env": {"CLAUDE_CODE_TASK_LIST_ID": "team"}}`)
	p.sh("todosync hook install claude --tasks")
	b := p.open("")
	task, err := filepath.Rel(p.Dir, filepath.Join(p.Home, ".claude/tasks/team/2.json"))
	b.must(err)
	p.replace(task, `"status": "pending"`, `"status": "in_progress", "owner": "reviewer"`)
	b.shows(".flight strong, .flight .who", "Router", "reviewer")
	p.replace(task, `"in_progress"`, `"completed"`)
	b.shows(".flight")
	b.runCommand(p, "todosync done")
	b.shows(".attention")
	b.shows(progress, "1/3")
}

func TestAProjectThatStartsEmptyFillsIn(t *testing.T) {
	p := newEmptyProject(t)
	b := p.open("")
	b.shows("h1", "Nothing to show yet")
	p.write("PLAN.md", shortPlan)
	b.shows(rowTexts, "Schema", "Router", "Docs")
	p.sh("todosync init && todosync mirror && todosync note 1 Careful")
	b.shows(".row .chip", "notes")
}

func TestAHiddenPageHangsUpAndCatchesUp(t *testing.T) {
	p := newProject(t, shortPlan)
	b := p.open("")
	b.shows(progress, "0/3")
	b.run(`
		window.hide = (value) => { Object.defineProperty(document, "hidden", { value, configurable: true }); document.dispatchEvent(new Event("visibilitychange")) };
		window.streams = [];
		window.EventSource = class extends EventSource { constructor(url) { super(url); streams.push(this) } };
		hide(false); hide(true)`)
	b.want("streams.map((stream) => stream.readyState === EventSource.CLOSED)", []bool{true})
	p.sh("todosync done 1")
	b.run("hide(false)")
	b.shows(progress, "1/3")
}

func TestThePageSaysThatItIsDisconnectedAndRecovers(t *testing.T) {
	p := newProject(t, shortPlan)
	free := p.serve()
	free.stop()
	address, err := url.Parse(free.url)
	if err != nil {
		t.Fatal(err)
	}
	first := p.serve("--port", address.Port())
	b := openTab(t, first.url, "#source=plan:PLAN.md&step=2")
	b.allowFailedRequests()
	b.shows(":focus .text", "Router")
	b.shows("#connection:not(:empty)")

	first.stop()
	b.shows("#connection", "Disconnected. This is the last state that was seen; trying again… A server that restarts keeps its address only with --port.")
	b.shows(rowTexts, "Schema", "Router", "Docs")
	p.sh("todosync done 2")
	second := p.serve("--port", address.Port())
	b.shows("#connection:not(:empty)")
	b.shows(progress, "1/3")
	b.shows(".item:has(:focus) .history .chip", "ticked")

	second.stop()
	b.must(os.RemoveAll(p.Home))
	p.serve("--port", address.Port())
	b.shows("#connection", "Disconnected. The server has a new address: open the one that “todosync serve” has printed.")
}

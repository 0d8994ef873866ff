//go:build unix

package browser

import (
	"os"
	"testing"
	"time"
)

const (
	sidebarNames = "#sources section .line:first-child .name"
	rowTexts     = ".row .text"
	progress     = "main .progress strong"
	shortPlan    = "- [ ] Schema\n- [ ] Router\n- [ ] Docs\n"
)

func (p *project) age(name string, by time.Duration) {
	p.t.Helper()
	if err := os.Chtimes(p.Path(name), time.Time{}, time.Now().Add(-by)); err != nil {
		p.t.Fatal(err)
	}
}

func TestTheSidebarListsEachSourceAndFoldsTheFinished(t *testing.T) {
	p := newProject(t, steps("the router", 1, 4))
	p.write("old.md", steps("the parser", 0, 2))
	p.sh("todosync mirror old.md && todosync done old.md:1-2 && todosync task create --list chores Sweep Dust")
	p.claudeWrites(task{"Read", "Reading", "completed"}, task{"Write", "Writing", "pending"}, task{"Test", "Testing", "pending"})
	p.age("PLAN.md", 3*time.Hour+time.Minute)
	b := p.open("")
	b.shows("#project", "project main")
	b.shows("#sources .label", "PLANS 1", "SESSIONS 1", "LISTS 1", "FINISHED 1")
	b.shows(sidebarNames, "PLAN", "Claude Code s1", "chores")
	b.shows(".source .count", "1/4", "1/3", "0/2")
	b.want(`all(".source progress").map((bar) => bar.position)`, []float64{0.25, 1.0 / 3, 0})
	b.shows(".source[aria-current] time", "3h ago")

	b.click(`one(".fold")`)
	b.click(`one(".source.finished")`)
	b.shows("h1", "old finished")
	b.shows(rowTexts, "Build part 1 of the parser", "Build part 2 of the parser")
	b.click(`one(".source.overview")`)
	b.click(`one(".fold")`)
	b.shows(sidebarNames, "PLAN", "Claude Code s1", "chores")
	b.want(`all(".summary strong").map(words).sort()`, []string{"Claude Code s1", "PLAN", "chores"})
}

func TestTheTopShowsWhatIsInFlightAndNext(t *testing.T) {
	p := newProject(t, shortPlan)
	p.sh("todosync claim 1 --as codex")
	p.claudeWrites(task{"Write the tests", "Writing the tests", "in_progress"}, task{"Ship", "Shipping", "pending"})
	b := p.open("")
	b.shows(".flight strong, .flight .who", "Schema", "codex")
	b.shows(".next", "2 Router")
	b.want(`one(".flight .mark").getAnimations().map((a) => a.playState)`, []string{"running"})

	b.run(`{ const now = Date.now; Date.now = () => now() + 2 * 3600e3 }`)
	b.goTo("#source=session:s1")
	b.shows(".flight", "1 Writing the tests Write the tests Claude Code for 2h")
	b.shows(".next", "2 Ship")
	b.goTo("#overview")
	b.shows(".flight", "1 Schema PLAN codex for 2h", "1 Writing the tests Claude Code s1 Write the tests for 2h")
}

func TestItemsStandUnderTheirHeadings(t *testing.T) {
	p := newProject(t, `## Setup
- [x] T1 Schema
- [ ] T2 Router
  - [x] Parse
  - [ ] Match
  - [ ] ~~Cache~~ (too slow)
- [ ] T3 Telemetry
## Launch
- [ ] T4 Deploy (depends on T1, T2)
- [ ]* T5 Benchmarks
- [ ] T6 Obsolete
`)
	p.replace("PLAN.md", "- [ ] T6 Obsolete\n", "")
	p.sh("todosync skip T3 --why unwanted && todosync claim T2 --as pi && todosync task create Sweep Obsolete && todosync task delete 2")
	b := p.open("")
	b.shows(".heading, .row, .substeps .text",
		"Setup 1/2", "T1 Schema", "T2 Router pi 1/2", "Parse", "Match",
		"Launch 0/2", "T4 Deploy (depends on T1, T2) blocked by T2", "T5 Benchmarks optional")
	b.shows(progress, "1/4")
	b.want(`all(".items .mark").map((mark) => mark.ariaLabel)`, []string{"done", "in flight", "done", "open", "open", "open"})
	b.want(`new Set(["Schema", "Router"].map((text) => getComputedStyle(row(text).querySelector(".text")).color)).size`, 2)
	b.click(`one(".chip a")`)
	b.shows(".row[aria-expanded=true] .text", "Router")

	b.goTo("#source=list:default")
	b.shows(rowTexts, "Sweep")
	b.shows(progress, "0/1")
	for _, word := range []string{"Telemetry", "Obsolete", "Cache"} {
		b.run(`one("#search").value = ""`)
		b.click(`one("#search")`)
		b.press(word)
		b.shows("main header", "“"+word+"” 0 items")
	}
}

func TestAnItemOpensToItsDetailsNotesAndHistory(t *testing.T) {
	p := newProject(t, "# Plan\n\n- [ ] Schema\n- [ ] Router\n\n  Use a **trie**:\n\n  ```go\n  type node struct{}\n  ```\n\n  | Depth |\n  |--:|\n  | 3 |\n")
	p.sh("todosync note 2 'Tried a `map`' && todosync done 1 && git commit -qam 'Route [DONE:2]' && todosync hook git post-commit")
	b := p.open("")
	b.shows(".details")
	b.click(`row("Router")`)
	b.shows(".details .markdown :is(strong, code, td)", "trie", "type node struct{}", "3", "map")
	b.shows(".details .facts code", "PLAN.md:4")
	b.shows(".history .chip, .history code", "ticked", "[DONE:2]")

	p.replace("PLAN.md", "- [x] Schema", "- [ ] Linter\n- [x] Schema")
	p.sh("todosync reopen 3")
	b.shows(".details .facts code", "PLAN.md:5")
	b.shows(".history .chip", "reopened", "ticked")
	b.click(`row("Router")`)
	b.shows(".details")
}

func TestTheEmptyStateSaysWhatToDo(t *testing.T) {
	p := newEmptyProject(t)
	b := p.open("")
	b.shows("h1", "Nothing to show yet")
	b.runCommand(p, "todosync init")
	p.write("docs/plans/auth.md", shortPlan)
	b.runCommand(p, "todosync use")
	b.shows(rowTexts, "Schema", "Router", "Docs")
}

func TestAFailureShowsUntilItIsMended(t *testing.T) {
	p := newProject(t, shortPlan)
	b := p.open("")
	p.write(".pi/todosync.json", "{")
	b.want(`words(one(".failure")).includes("todosync.json")`, true)
	p.write(".pi/todosync.json", "{}")
	b.shows(".failure")
	b.shows(rowTexts, "Schema", "Router", "Docs")
}

//go:build unix

package browser

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func TestAStepFinishedInAnotherWorkTreeIsNeitherNextNorInFlight(t *testing.T) {
	p := newProject(t, shortPlan)
	p.write("other.md", steps("other", 0, 3))
	p.sh("todosync mirror other.md && git add other.md && git commit -qm Other && git worktree add -q ../side")
	b := p.open("#source=plan:other.md")
	b.shows(".next .address", "1")
	p.sh("todosync -C ../side done other.md:1")
	b.shows(".next .address", "2")

	p.sh("todosync claim other.md:2 --as pi")
	b.shows(".flight .address", "2")
	p.sh("todosync -C ../side done other.md:2")
	b.shows(".row .chip", "finished in ../side", "finished in ../side")
	b.shows(".flight")
}

func TestThePagesAddressFollowsItsStepAndItsPlan(t *testing.T) {
	p := newProject(t, steps("it", 0, 3))
	b := p.open("#source=plan:PLAN.md&step=2")
	b.shows(".row[aria-expanded=true] .address", "2")
	p.write("PLAN.md", "- [ ] Prepare\n"+steps("it", 0, 3))
	b.want("location.hash", "#source=plan:PLAN.md&step=3")

	// An answer about the old path comes only after the move.
	b.run(`{
		const fetchNow = fetch, held = Promise.withResolvers();
		window.answer = held.resolve;
		window.fetch = async (url) => {
			const response = await fetchNow(url);
			window.isHeld ||= url.startsWith("source") && response.status === 200;
			return held.promise.then(() => response);
		};
	}`)
	p.sh("todosync done 1")
	b.want("window.isHeld", true)
	p.sh("mkdir -p docs/plans && mv PLAN.md docs/plans/moved.md && todosync mirror")
	b.want("location.hash", "#source=plan:docs/plans/moved.md&step=3")
	b.run("answer()")
	p.sh("todosync done 2")
	b.shows(".item.done .address", "1", "2")
	b.shows(".row[aria-expanded=true]:focus .text", "Build part 2 of it")

	p.sh("mv docs/plans/moved.md docs/plans/tried.md")
	b.want("location.hash", "#source=plan:docs/plans/tried.md&step=3")
	p.sh("mv docs/plans/tried.md docs/plans/again.md")
	b.want("location.hash", "#source=plan:docs/plans/again.md&step=3")
	p.sh("mv docs/plans/again.md docs/plans/moved.md")
	b.want("location.hash", "#source=plan:docs/plans/moved.md&step=3")

	b.goTo("#overview")
	b.goTo("#source=plan:PLAN.md&step=3")
	b.want("location.hash", "#source=plan:docs/plans/moved.md&step=3")
	b.shows(":focus .text", "Build part 2 of it")
	p.replace("docs/plans/moved.md", "- [ ] Build part 2 of it\n", "")
	b.want("location.hash", "#source=plan:docs/plans/moved.md")
}

func TestATasksSubjectIsNotMarkdown(t *testing.T) {
	const subject = "Fix __init__.py for 2*3*4"
	p := newProject(t, shortPlan)
	p.claudeWrites(task{subject, "Drafting", "in_progress"})
	b := p.open("#source=session:s1")
	b.shows(".row .text", subject)
	b.press("/drafting")
	b.shows(".hit.active .text", subject)
}

func TestAQuietSessionDoesNotCountAsInFlight(t *testing.T) {
	p := newProject(t, shortPlan)
	p.claudeWrites(task{"Read", "Reading", "in_progress"})
	then := time.Now().Add(-7 * time.Hour)
	todos, _ := filepath.Glob(p.Path(".pi/todos/*.md"))
	for _, file := range append(todos, p.transcriptPath()) {
		if err := os.Chtimes(file, then, then); err != nil {
			t.Fatal(err)
		}
	}
	b := p.open("#source=session:s1")
	b.shows(".command code", "todosync forget s1")
	b.want(`all("main .mark.active").map((e) => getComputedStyle(e).animationName)`, []string{"none", "none"})
	b.shows(".doing, .overview .chip")
	b.press("/read")
	b.want(`getComputedStyle(one(".hit .mark.active")).animationName`, "none")
	b.press(kb.Escape)
	b.runCommand(p, "todosync forget")
	b.shows(`[href*="session:"]`)
}

//go:build unix

package browser

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// newTrap returns the address of a server that nothing may call.
func newTrap(t *testing.T) string {
	trap := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page asked for %s", r.URL) }))
	t.Cleanup(trap.Close)
	return trap.URL
}

func TestHostileTextStaysText(t *testing.T) {
	const tag = `<img src=x onerror=alert(1)>`
	trap := newTrap(t)
	hostile := `"'>` + tag + `<script>alert(2)</script> ![a](` + trap + `/image) [b](javascript:alert(3)) <iframe src=` + trap + `></iframe> <javascript:alert(4)> [c](//127.0.0.1/)`
	block := hostile + "\n\n<style>@import '" + trap + "';</style>\n\n<meta http-equiv=refresh content=0>\n\n```\"><script>alert(5)</script>\n" + tag + "\n```"
	p := newProject(t, shortPlan)
	name := tag + ".md"
	plan := "## " + hostile + "\n- [ ] One " + hostile + "\n  - [ ] Sub " + hostile + "\n\n  " + strings.ReplaceAll(block, "\n", "\n  ") + "\n- [ ] Two " + hostile + "\n- [ ] Three " + hostile + "\n- [?] " + tag + "\n"
	p.write(name, plan)
	p.Run("git", "switch", "-qc", "<img/src/onerror=alert(6)>")
	p.Run("todosync", "use", name)
	p.Run("todosync", "claim", "1", "--as", tag)
	p.Run("todosync", "note", "1", block)
	p.Run("todosync", "skip", "2", "--why", tag)
	p.Run("todosync", "reopen", "2")
	p.Run("todosync", "done", "3", "--no-tick")
	p.Run("todosync", "task", "create", hostile)
	p.Run("todosync", "task", "update", "1", "--status", "in_progress", "--active-form", hostile, "--owner", tag, "--description", block, "--note", block)
	p.claudeWrites(task{hostile, hostile, "in_progress"}, task{"Next " + hostile, "", "pending"})
	p.write(name, strings.Replace(plan, "- [ ] One", "- [ ] Zero "+tag+"\n- [ ] One", 1))
	p.claudeSays("[DONE:2]")

	b := p.open("")
	wantText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			b.want("all("+toJSON(selector)+").some((e) => e.textContent.includes("+toJSON(tag)+"))", true)
		}
		b.want(`all("body :is(img:not(#side > header > img), script, iframe, style, meta)").map((e) => e.outerHTML)`, []string{})
		b.want(`all("*").flatMap((e) => e.getAttributeNames()).filter((name) => name.startsWith("on"))`, []string{})
		b.want(`all("a").map((a) => a.getAttribute("href")).filter((to) => !to.startsWith("#") && !to.startsWith(`+toJSON(trap)+`))`, []string{})
	}
	b.shows("#project span", "<img/src/onerror=alert(6)>")
	b.want(`all(".row").length`, 4)
	b.run(`all(".row").forEach((row) => row.click())`)
	wantText("title", "h1", ".source .name", ".heading", ".row .text", ".row .chip", ".substeps .text", ".markdown p", ".markdown pre", ".history",
		".details .facts", ".flight strong", ".flight .who", ".next", ".attention p", ".remedies span", ".command", ".warning")
	b.goTo("#source=list:default&step=1")
	wantText(".flight .who", ".flight strong", ".markdown")
	b.goTo("#source=session:s1&step=2")
	b.shows("h1", "Claude Code s1")
	wantText(".flight strong", ".next", ".row .text")
	b.goTo("#overview")
	wantText(".summary strong", ".summary .hint", ".flight .of")
	b.goTo("#source=" + tag + tag)
	wantText("h1")
	b.press("/" + tag)
	wantText(".hit .text", ".hit .of", "h1")
}

func TestThePolicyStopsWhatCleaningMightMiss(t *testing.T) {
	trap := newTrap(t)
	b := newProject(t, shortPlan).open("")
	b.allowFaults()
	b.run(`
		window.refused = new Set();
		addEventListener("securitypolicyviolation", (event) => refused.add(event.effectiveDirective));
		one("main").innerHTML = '<img src="` + trap + `" onerror="window.ran = true"><link rel="stylesheet" href="` + trap + `">';
		fetch("` + trap + `").catch(() => {})`)
	b.want(`[...refused].sort()`, []string{"connect-src", "img-src", "script-src-attr", "style-src-elem"})
	b.want(`"ran" in window`, false)
}
